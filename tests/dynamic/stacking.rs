//! Many interceptions: on one method, on one object, and from threads that come and go.

use std::sync::{Arc, Mutex};
use std::thread;

use objc_core::MethodError;
use objc_core::limits::MAX_INTERCEPTIONS;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{family, new, says, wraps};
use crate::support::{DropCounter, assert_mentions};

#[test]
fn one_interception_too_many_is_refused_until_another_ends() {
    family!();
    let object = new::<Base>();
    let on_class = |imp| Class::of::<Base>().intercept(sel!(a), imp);
    let on_object = |imp| object.intercept(sel!(a), imp);
    for intercept in [&on_class as &dyn Fn(Imp) -> _, &on_object] {
        let mut guards: Vec<_> =
            (0..MAX_INTERCEPTIONS).map(|_| intercept(says("x")).unwrap()).collect();
        let error = intercept(says("refused")).unwrap_err();
        assert!(matches!(error, MethodError::TooManyInterceptions { .. }));
        assert_mentions(error, &["-[Base a]", "drop the guards"]);
        assert_eq!(object.a(), "x");

        drop(guards.swap_remove(0));
        guards.push(intercept(says("newest")).unwrap());
        assert_eq!(object.a(), "newest");
        guards.clear();
        assert_eq!(object.a(), "a");
    }
}

#[test]
fn one_object_intercepts_thousands_of_selectors_and_lets_them_go_in_any_order() -> Outcome {
    family!();
    let (object, bystander) = (new::<Base>(), new::<Base>());
    let selectors: Vec<_> = (0..2000).map(|n| Sel::new(&format!("own_{n}"))).collect();
    let mut guards = Vec::new();
    for &selector in &selectors {
        Class::of::<Base>().add_method(selector, says("body"))?;
        guards.push(Some(object.intercept(selector, wraps("own"))?));
    }
    let mut random = fastrand::Rng::with_seed(1);
    for keep_one_in in [1, 3, 200, usize::MAX] {
        guards.iter_mut().filter(|_| random.usize(..keep_one_in) != 0).for_each(|it| *it = None);
        for (&selector, guard) in selectors.iter().zip(&guards) {
            let expected = if guard.is_some() { "own(body)" } else { "body" };
            assert_eq!(object.perform::<String>(selector, ())?, expected);
            assert_eq!(bystander.perform::<String>(selector, ())?, "body");
        }
    }
    Ok(())
}

#[test]
fn objects_with_more_sets_of_selectors_than_a_class_has_tables_each_run_their_own() -> Outcome {
    family!();
    let selectors: Vec<_> = (0..10).map(|n| Sel::new(&format!("bit_{n}"))).collect();
    for &selector in &selectors {
        Class::of::<Base>().add_method(selector, says("0"))?;
    }
    let mut objects = Vec::new();
    for number in 0..1 << selectors.len() {
        let object = new::<Base>();
        for (_, &selector) in selectors.iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1)
        {
            object.intercept(selector, says("1"))?.forever();
        }
        objects.push(object);
    }
    for (number, object) in objects.iter().enumerate() {
        let digit = |&selector| object.perform::<String>(selector, ()).unwrap();
        assert_eq!(selectors.iter().rev().map(digit).collect::<String>(), format!("{number:010b}"));
    }
    Ok(())
}

#[test]
fn a_thread_takes_its_mocks_with_it() {
    family!();
    let (class, drops) = (Class::of::<Base>(), DropCounter::new());
    let mock = |drops: &DropCounter| -> Imp {
        let token = drops.token();
        imp!(|_: &Base| -> String { format!("{token:?}") })
    };
    let _ours = class.intercept_on_this_thread(sel!(a), says("ours")).unwrap();
    let (forgotten, returned) = (mock(&drops), mock(&drops));
    let ended = thread::spawn(move || {
        class.intercept_on_this_thread(sel!(a), forgotten).unwrap().forever();
        class.intercept_on_this_thread(sel!(a), returned).unwrap()
    });
    let guard = ended.join().unwrap();
    assert_eq!((drops.count(), class.interceptions(sel!(a)).len()), (2, 1));
    drop(guard);
    assert_eq!(new::<Base>().a(), "ours");
}

#[test]
fn an_interception_ends_with_its_guard_during_deallocation_too() -> Outcome {
    #[objc_class]
    #[derive(Default)]
    struct File {
        base: Object,
        guard: Ivar<Option<Interception>>,
        heard: Arc<Mutex<Vec<String>>>,
    }

    #[objc_methods]
    impl File {
        fn write(&self) -> String {
            "body".into()
        }

        #[dealloc]
        fn close(&self) {
            let listen = || self.heard.lock().unwrap().push(self.write());
            listen();
            self.guard.take();
            listen();
            let late = self.intercept(sel!(write), wraps("late")).unwrap();
            listen();
            drop(late);
            listen();
        }
    }

    let file = new::<File>();
    let heard = Arc::clone(&file.heard);
    file.guard.set(Some(file.intercept(sel!(write), wraps("early"))?));
    drop(file);
    assert_eq!(*heard.lock().unwrap(), ["early(body)", "body", "late(body)", "body"]);
    Ok(())
}

#[test]
fn a_monitor_stays_in_front_and_follows_the_method_through_other_types() -> Outcome {
    family!();
    let (class, object) = (Class::of::<Base>(), new::<Base>());
    let (sender, results) = std::sync::mpsc::channel();
    let _monitor = object.monitor(sel!(size), move |message| {
        let done = message.proceed();
        sender.send(done.result().to_value()).unwrap();
        done
    })?;
    assert!(try_msg_send![object, size => String].is_err());

    class.add_method(sel!(size), says("large"))?;
    let _mock = object.intercept(sel!(size), says("mocked"))?;
    assert_eq!(msg_send![object, size => String], "mocked");
    class.remove_method(sel!(size))?;
    class.add_method(sel!(size), imp!(|_: &Base| -> u32 { 9 }))?;
    assert_eq!(msg_send![object, size => u32], 9);
    assert_eq!(results.try_iter().collect::<Vec<_>>(), ["mocked".into(), Value::Int(9)]);
    Ok(())
}
