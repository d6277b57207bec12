//! No user code runs under a runtime lock, so any of it may use the whole runtime.

use std::sync::atomic::{AtomicUsize, Ordering};

use objc_core::prelude::*;

use crate::fixtures::{family, handler, new, says, wraps};
use crate::support::{DropCounter, DropToken, watchdog};

/// Interns 1,000 selectors, builds a class, adds a method and sends it.
fn use_the_runtime(class: Class) {
    static ROUND: AtomicUsize = AtomicUsize::new(0);
    let round = ROUND.fetch_add(1, Ordering::Relaxed);
    let selectors: Vec<_> = (0..1000).map(|n| Sel::new(&format!("reentry_{round}_{n}"))).collect();
    let built = ClassBuilder::new(&format!("Reentry{round}"), class).unwrap().register().unwrap();
    class.add_method(selectors[0], says("added")).unwrap();
    assert_eq!(built.instantiate().unwrap().perform::<String>(selectors[0], ()).unwrap(), "added");
}

struct BusyDrop(Class, #[expect(dead_code, reason = "counts the drop")] DropToken);

impl Drop for BusyDrop {
    fn drop(&mut self) {
        use_the_runtime(self.0);
    }
}

/// A body whose captures use the runtime when they are dropped.
fn busy_body(class: Class, drops: &DropCounter) -> Imp {
    let busy = BusyDrop(class, drops.token());
    imp!(|_: &Object| -> String {
        let _held = &busy;
        "busy".into()
    })
}

#[test]
fn a_method_a_resolver_and_a_handler_may_use_the_runtime() {
    family!();
    #[objc_methods]
    impl Base {
        fn work(&self) -> bool {
            use_the_runtime(self.class());
            true
        }
    }
    impl Resolve for Base {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            use_the_runtime(class);
            class.add_method(selector, says("resolved")).is_ok()
        }
    }
    watchdog(|| {
        assert!(new::<Base>().work());
        assert_eq!(msg_send![new::<Base>(), lazy => String], "resolved");
        msg_send![handler(|_| use_the_runtime(Class::of::<Base>())), anything => ()];
    });
}

#[test]
fn the_drop_of_a_body_that_was_installed_may_use_the_runtime() {
    family!();
    let drops = watchdog(|| {
        let (class, drops, object) = (Class::of::<Base>(), DropCounter::new(), new::<Leaf>());
        let busy = || busy_body(class, &drops);
        class.replace_method(sel!(a), busy()).unwrap();
        assert_eq!(object.a(), "busy");
        class.replace_method(sel!(a), busy()).unwrap();
        class.replace_method(sel!(a), wraps("outer")).unwrap();
        assert_eq!(object.a(), "outer(busy)");
        class.remove_method(sel!(a)).unwrap();

        let guards = [class.intercept(sel!(b), busy()), object.intercept(sel!(b), busy())];
        object.intercept(sel!(b), busy()).unwrap().forever();
        assert_eq!(object.b(), "busy");
        drop((guards, object));
        drops.count()
    });
    assert_eq!(drops, 5);
}

#[test]
fn the_drop_of_a_body_that_was_refused_may_use_the_runtime() {
    family!();
    let drops = watchdog(|| {
        let (class, drops) = (Class::of::<Base>(), DropCounter::new());
        let busy = || busy_body(class, &drops);
        assert!(class.add_method(sel!(a), busy()).is_err());
        assert!(class.replace_method(sel!(double:), busy()).is_err());
        assert!(class.intercept(sel!(absent), busy()).is_err());
        assert!(new::<Base>().intercept(sel!(absent), busy()).is_err());

        let mut builder = ClassBuilder::new("Beaten", class).unwrap();
        assert!(builder.add_method(sel!(double:), busy()).is_err());
        builder.add_method(sel!(a), busy()).unwrap();
        ClassBuilder::new("Beaten", class).unwrap().register().unwrap();
        assert!(builder.register().is_err());
        drops.count()
    });
    assert_eq!(drops, 6);
}
