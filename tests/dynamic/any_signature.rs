//! `Imp::dynamic`, methods with no Rust types, and an invocation's parts as values.

use std::cell::{Cell, RefCell, RefMut};
use std::error::Error;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use objc_core::prelude::*;
use objc_core::{Argument, DynamicCall, SendErrorKind, Signature, ValueError};

use crate::Outcome;

type Returned = Result<Value, Box<dyn Error + Send + Sync>>;

#[derive(Default)]
struct Event(u32);

/// Is not `Clone`, and can be counted by its `Arc`.
struct Ticket(Arc<()>);

#[objc_class]
#[derive(Default)]
struct Gate {
    base: LocalObject,
    name: String,
    runs: Cell<u32>,
    log: RefCell<Vec<u32>>,
    #[property]
    pub level: Cell<u32>,
}

#[objc_methods]
impl Gate {
    pub fn greet(&self, who: &str, ending: String) -> String {
        self.runs.set(self.runs.get() + 1);
        format!("hello {who}{ending}")
    }

    pub fn handle(&self, event: &mut Event, other: &mut Event, amount: u32) {
        event.0 += amount;
        other.0 += 1;
    }

    pub fn punch(&self, ticket: Ticket) -> Ticket {
        ticket
    }

    pub fn issue(&self) -> Box<dyn Fn() -> u32> {
        let run = self.runs.replace(self.runs.get() + 1);
        Box::new(move || run)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn nickname(&self) -> Option<&str> {
        Some(&self.name)
    }

    pub fn log(&self) -> RefMut<'_, Vec<u32>> {
        self.log.borrow_mut()
    }

    pub fn longer<'a>(&self, first: &'a str, second: &'a str) -> &'a str {
        if first.len() >= second.len() { first } else { second }
    }

    pub fn first<'a>(&self, numbers: &'a mut [u32]) -> &'a mut u32 {
        &mut numbers[0]
    }

    pub fn open(&self, code: u32) -> io::Result<u32> {
        if code == 0 { Err(io::Error::new(io::ErrorKind::NotFound, "no code")) } else { Ok(code) }
    }
}

fn gate() -> Id<Gate> {
    Id::new(Gate { name: "north".into(), ..Gate::default() })
}

fn wrap(
    gate: &Gate,
    selector: Sel,
    body: impl Fn(&DynamicCall<'_>) -> Returned + 'static,
) -> Interception {
    let signature = gate.class().method_signature(selector).unwrap();
    gate.intercept(selector, Imp::dynamic_local(signature, body)).unwrap()
}

#[test]
fn one_closure_passes_every_method_through_untouched() {
    let gate = gate();
    let methods = Class::of::<Gate>().methods();
    let pass = |call: &DynamicCall<'_>| -> Returned { Ok(call.original(call.arguments())?) };
    let _inner: Vec<_> = methods.iter().map(|it| wrap(&gate, it.selector(), pass)).collect();
    let _outer: Vec<_> =
        methods.iter().map(|it| wrap(&gate, it.selector(), |call| Ok(call.proceed()?))).collect();

    assert_eq!(gate.greet("you", "!".into()), "hello you!");
    let (mut event, mut other) = (Event(1), Event(0));
    gate.handle(&mut event, &mut other, 4);
    assert_eq!((event.0, other.0), (5, 1));
    let counted = Arc::new(());
    assert!(Arc::ptr_eq(&gate.punch(Ticket(counted.clone())).0, &counted));
    assert_eq!(Arc::strong_count(&counted), 1);
    assert_eq!(gate.issue()(), 1);
    assert!(std::ptr::eq(gate.name(), gate.name.as_str()));
    gate.log().push(3);
    assert_eq!(*gate.log(), [3]);
    assert_eq!(gate.longer("a", &String::from("bb")), "bb");
    let mut numbers = [1, 2];
    *gate.first(&mut numbers) = 9;
    assert_eq!(numbers, [9, 2]);
    assert_eq!(gate.open(7).unwrap(), 7);
    assert_eq!(gate.open(0).unwrap_err().kind(), io::ErrorKind::NotFound);
}

#[test]
fn the_original_runs_any_number_of_times_with_any_arguments() {
    let gate = gate();
    let _thrice = wrap(&gate, sel!(greet:ending:), |call| {
        let changed = call.original(&["me".into(), "?".into()])?;
        Ok(format!("{} {changed} {}", call.proceed()?, call.proceed()?).into())
    });
    assert_eq!(gate.greet("you", "!".into()), "hello you! hello me? hello you!");
    let _never = wrap(&gate, sel!(greet:ending:), |_| Ok("no".into()));
    assert_eq!(gate.greet("you", "!".into()), "no");
    assert_eq!(gate.runs.get(), 3);
}

#[test]
fn a_stand_in_follows_its_argument_and_never_aliases_it() {
    let gate = gate();
    let _swap = wrap(&gate, sel!(handle:other:amount:), |call| {
        let [event, other, _] = call.arguments() else { panic!() };
        let twice = call.original(&[event.clone(), event.clone(), 1.into()]);
        assert_eq!(twice.unwrap_err().kind(), SendErrorKind::Consumed);
        let mut guard = call.argument_mut::<Event>(0)?;
        guard.0 += 100;
        assert!(call.proceed().unwrap_err().to_string().contains("in use"));
        drop(guard);
        Ok(call.original(&[other.clone(), event.clone(), 10.into()])?)
    });
    let (mut event, mut other) = (Event(0), Event(0));
    gate.handle(&mut event, &mut other, 4);
    assert_eq!((event.0, other.0), (101, 10));
}

#[test]
fn a_stand_in_means_nothing_to_another_call() {
    let gate = gate();
    let kept = Rc::new(RefCell::new(None));
    let _stale = wrap(&gate, sel!(handle:other:amount:), move |call| {
        let earlier = kept.replace(Some(call.arguments().to_vec()));
        Ok(call.original(earlier.as_deref().unwrap_or(call.arguments()))?)
    });
    let send =
        || try_msg_send![gate, handle: &mut Event(0), other: &mut Event(0), amount: 1u32 => ()];
    send().unwrap();
    assert_eq!(send().unwrap_err().kind(), SendErrorKind::Mismatch);
}

#[test]
fn what_cannot_be_cloned_is_passed_once_and_dropped_once() {
    let (gate, counted) = (gate(), Arc::new(()));
    let twice = wrap(&gate, sel!(punch:), |call| {
        let first = call.proceed()?;
        assert_eq!(call.proceed().unwrap_err().kind(), SendErrorKind::Consumed);
        Ok(first)
    });
    drop(gate.punch(Ticket(counted.clone())));
    drop(twice);
    let bodies: [fn(&DynamicCall<'_>) -> Returned; 4] = [
        |_| Err("before".into()),
        |call| call.proceed().map(|_| Err("after".into()))?,
        |call| call.proceed().map(|_| panic!("after"))?,
        |call| Ok(call.proceed().map(|_| 1.into())?),
    ];
    for body in bodies {
        let _guard = wrap(&gate, sel!(punch:), body);
        assert!(catch_unwind(AssertUnwindSafe(|| gate.punch(Ticket(counted.clone())))).is_err());
    }
    assert_eq!(Arc::strong_count(&counted), 1);
}

#[test]
fn an_earlier_result_can_be_returned_and_an_unwanted_one_is_let_go() {
    let gate = gate();
    let _first = wrap(&gate, sel!(issue), |call| {
        let first = call.proceed()?;
        call.proceed()?;
        call.proceed()?;
        Ok(first)
    });
    assert_eq!(gate.issue()(), 0);
    let _again = wrap(&gate, sel!(log), |call| {
        call.proceed()?;
        Ok(call.proceed()?)
    });
    assert!(gate.log().is_empty());
}

#[test]
fn nothing_borrows_from_a_value() {
    let gate = gate();
    let _name = wrap(&gate, sel!(name), |_| Ok("south".into()));
    let error = gate.call_by_name("name", &[]).unwrap_err();
    assert!(matches!(error.source().unwrap().downcast_ref(), Some(ValueError::Borrows(_))));
    let _nickname = wrap(&gate, sel!(nickname), |_| Ok(Value::Nil));
    assert_eq!(gate.nickname(), None);

    let _longer = wrap(&gate, sel!(longer:second:), |call| {
        let changed = call.original(&["a long one".into(), call.arguments()[1].clone()]);
        assert!(changed.unwrap_err().to_string().contains("linked"));
        call.proceed()?;
        Ok(call.proceed()?)
    });
    assert_eq!(gate.longer("a", "bb"), "bb");
    let _first = wrap(&gate, sel!(first:), |call| {
        let first = call.proceed()?;
        assert_eq!(call.proceed().unwrap_err().kind(), SendErrorKind::Consumed);
        Ok(first)
    });
    assert_eq!(*gate.first(&mut [4]), 4);
}

#[test]
fn a_failure_keeps_its_cause_and_observers_hear_nothing() -> Outcome {
    let gate = gate();
    let _observation = gate.observe("level", |_| panic!("nothing was set"))?;
    let failing = wrap(&gate, sel!(set_level:), |_| Err(io::Error::other("jammed").into()));
    let error = try_msg_send![gate, set_level: 1u32 => ()].unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Failed);
    assert_eq!(error.source().unwrap().downcast_ref::<io::Error>().unwrap().to_string(), "jammed");
    drop(failing);

    let _unfit = wrap(&gate, sel!(level), |_| Ok((-1).into()));
    let error = try_msg_send![gate, level => u32].unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::WrongResult);
    assert_eq!(error.to_string(), "-[Gate level]: in the result, -1 does not fit the type `u32`");
    assert!(error.source().unwrap().is::<ValueError>());
    Ok(())
}

#[test]
fn a_value_is_the_ok_of_a_result() {
    let gate = gate();
    let _retry = wrap(&gate, sel!(open:), |call| match call.proceed() {
        Ok(Value::Int(13)) => {
            Ok(call.typed_result(io::Result::<u32>::Err(io::Error::other("13")))?)
        }
        Ok(code) => Ok((code.to::<u32>()? + 1).into()),
        Err(error) => {
            assert_eq!(error.returned().unwrap().to_string(), "no code");
            assert!(call.with_result(io::Result::<u32>::is_err)?);
            Ok(call.original(&[5.into()])?)
        }
    });
    assert_eq!((gate.open(1).unwrap(), gate.open(0).unwrap()), (2, 5));
    assert_eq!(gate.open(13).unwrap_err().to_string(), "13");
}

#[test]
fn a_body_can_step_aside_without_running_anything_twice() {
    for runs_original_first in [false, true] {
        let gate = gate();
        let _guard = wrap(&gate, sel!(issue), move |call| {
            if runs_original_first {
                call.proceed()?;
            }
            assert!(call.original(&[Value::Nil]).is_err());
            Ok(call.last_outcome().unwrap_or_else(|| call.proceed())?)
        });
        assert_eq!((gate.issue()(), gate.runs.get()), (0, 1));
    }
}

#[test]
fn a_method_with_no_rust_types_takes_any_that_convert() -> Outcome {
    let class = ClassBuilder::new("UntypedEcho", Class::of::<Object>())?.register()?;
    let echo = Imp::dynamic(Signature::untyped(1).unwrap(), |call| {
        assert_eq!(call.proceed().unwrap_err().kind(), SendErrorKind::Unrecognized);
        Ok(call.arguments()[0].clone())
    });
    class.add_method(sel!(echo:), echo.clone())?;
    let object = class.instantiate()?;
    for _ in 0..2 {
        assert_eq!(msg_send![object, echo: 3u8 => f64], 3.0);
        assert_eq!(msg_send![object, echo: String::from("a").as_str() => String], "a");
        assert_eq!(msg_send![object, echo: &*object => Id<Object>], object);
        assert_eq!(msg_send![object, echo: Value::Nil => Option<u8>], None);
        msg_send![object, echo: String::from("a") => ()];
    }
    assert_eq!(object.call_by_name("echo", &[true.into()])?, true.into());
    assert_eq!(
        object.perform_for_value::<SendError>(sel!(echo:), &mut [Argument::new(1u8)])?,
        1.into()
    );
    assert_eq!(echo.call::<u64>(&object, sel!(echo:), (2i8,))?, 2);

    let unfit = try_msg_send![object, echo: 300 => u8].unwrap_err();
    assert_eq!(unfit.kind(), SendErrorKind::WrongResult);
    let formless = try_msg_send![object, echo: &mut Event(0) => ()].unwrap_err();
    assert!(formless.to_string().contains("in argument 0, a `&mut Event` cannot be a `Value`"));
    assert!(Signature::untyped(33).is_none());
    Ok(())
}

#[objc_class]
struct Shouter {
    base: Proxy,
    target: Id<Object>,
}

impl Forward for Shouter {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        let who = invocation.argument_value(0).unwrap().to_string().to_uppercase();
        assert!(invocation.set_argument_value(0, 1.into()).is_err());
        invocation.set_argument_value(0, who.into()).unwrap();
        invocation.forward_to(&self.target);
        let result = invocation.result_value().unwrap();
        assert!(invocation.set_result_value(true.into()).is_err());
        invocation.set_result_value(format!("{result}!").into()).unwrap();
    }
}

#[test]
fn an_invocation_is_read_and_set_as_values() {
    let proxy = Id::new(Shouter { base: Proxy::new(), target: gate().as_object().to_id() });
    let greeting = msg_send![proxy, greet: "you", ending: String::from("?") => String];
    assert_eq!(greeting, "hello YOU?!");
}
