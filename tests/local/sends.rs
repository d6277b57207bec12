//! No kind of send reaches a local object from another thread, however warm the caches are.

use std::cell::Cell;

use objc_core::prelude::*;
use objc_core::{Argument, ClassError, MethodError, SendErrorKind};

use crate::support::{assert_mentions, panic_of};
use crate::views::{Sized2d, View, elsewhere, untyped};

#[objc_class]
#[derive(Default)]
struct Meter {
    base: LocalObject,
    readings: Cell<u32>,
}

#[objc_methods]
impl Meter {
    pub fn read(&self) -> u32 {
        self.readings.update(|readings| readings + 1);
        self.readings.get()
    }

    fn description(&self) -> String {
        format!("meter at {}", self.read())
    }
}

impl Forward for Meter {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.set_result(self.read());
    }
}

#[objc_category(Tally)]
impl Object {
    pub fn tally(&self) -> u32 {
        self.downcast_ref::<Meter>().map_or(0, Meter::read)
    }
}

#[objc_class]
struct Relay {
    base: Proxy,
    target: Id<Object>,
    by_invocation: bool,
}

impl Forward for Relay {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        (!self.by_invocation).then(|| self.target.clone())
    }

    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.forward_to(&self.target);
    }
}

fn relay(target: &Object, by_invocation: bool) -> Id<Relay> {
    Id::new(Relay { base: Proxy::new(), target: target.to_id(), by_invocation })
}

type Send = fn(&Object) -> Result<(), SendError>;

/// Each of these makes a meter take one reading.
const SENDS: [Send; 14] = [
    |it| try_msg_send![it, read => u32].map(drop),
    |it| try_msg_send![it, read => ()],
    |it| try_msg_send![it, read; fn() -> u32].map(drop),
    |it| try_msg_send![it, description].map(drop),
    |it| try_msg_send![it, tally].map(drop),
    |it| try_msg_send![it.to_weak(), read => u32].map(drop),
    |it| try_msg_send![it, forwarded => u32].map(drop),
    |it| try_msg_send![relay(it, false), read => u32].map(drop),
    |it| try_msg_send![relay(it, true), read => u32].map(drop),
    |it| it.perform::<u32>(sel!(read), ()).map(drop),
    |it| it.perform_with(sel!(read), &mut []).map(drop),
    |it| it.perform_with(sel!(forwarded), &mut []).map(drop),
    |it| KeptInvocation::new(sel!(read)).with_target(it.to_id()).invoke().map(drop),
    |it| it.class().implementation(sel!(read)).unwrap().call::<u32>(it, sel!(read), ()).map(drop),
];

#[track_caller]
fn assert_only_this_thread_reaches(meter: &Meter) {
    let object = meter.as_object();
    for (index, send) in SENDS.into_iter().enumerate() {
        for _ in 0..20 {
            let before = meter.readings.get();
            send(object).unwrap();
            assert_eq!(meter.readings.get(), before + 1, "send {index}");
        }
        let before = meter.readings.get();
        let error = elsewhere(|| {
            // The other thread warms the caches that it shares with this one, too.
            send(Id::new(Meter::default()).as_object()).unwrap();
            send(object).unwrap_err()
        });
        assert_eq!(error.kind(), SendErrorKind::WrongThread, "send {index}");
        assert_mentions(error, &["local object of another thread", "channel"]);
        assert_eq!(meter.readings.get(), before);
    }
}

#[test]
fn every_kind_of_send_to_every_kind_of_method_is_refused_elsewhere() {
    let built = ClassBuilder::new("BuiltMeter", Class::of::<Meter>()).unwrap().register().unwrap();
    let meter = built.instantiate_with(Meter::default()).unwrap();
    assert_only_this_thread_reaches(&Id::new(Meter::default()));
    assert_only_this_thread_reaches(&meter);

    let pass_on = || -> Imp { imp!(|_: &Meter| -> u32 { original!() }) };
    let _own = meter.intercept(sel!(read), pass_on()).unwrap();
    assert_only_this_thread_reaches(&meter);
    let other = built.instantiate_with(Meter::default()).unwrap();
    let _class = built.intercept(sel!(read), pass_on()).unwrap();
    assert_only_this_thread_reaches(&other);
}

#[test]
fn typed_methods_of_object_and_of_protocols_panic_there() {
    let view = Id::new(View::default());
    let (object, sized) = (view.as_object(), Id::<dyn Sized2d>::from(&view));
    assert_eq!((sized.area(), object.is_proxy()), (0, false));
    elsewhere(|| {
        assert_mentions(panic_of(|| sized.area()).message, &["-[View area]", "another thread"]);
        assert_mentions(panic_of(|| object.is_proxy()).message, &["another thread"]);
        assert!(object.downcast_ref::<dyn Sized2d>().is_none());
    });
}

#[test]
fn printing_a_handle_there_runs_no_description() {
    let meter = Id::new(Meter::default());
    let any = Id::<Object>::from(&meter);
    assert!(elsewhere(|| any.to_string()).starts_with("<Meter: 0x"));
    assert_eq!(any.to_string(), "meter at 1");
}

#[test]
fn a_local_object_does_not_pass_as_its_class_there() {
    #[objc_class]
    #[derive(Default)]
    struct Inspector {
        base: Object,
    }

    #[objc_methods]
    impl Inspector {
        fn borrow(&self, view: &View) -> u32 {
            view.side()
        }

        fn own(&self, view: Id<View>) -> u32 {
            view.side()
        }

        fn echo(&self, any: Id<Object>) -> Id<Object> {
            any
        }
    }

    let inspector = Id::upcast::<Object>(Id::new(Inspector::default()));
    let view = untyped(Id::default());
    let send_all = || {
        [
            try_msg_send![inspector, borrow: &*view => u32].map(drop),
            try_msg_send![inspector, own: view.clone() => u32].map(drop),
            try_msg_send![inspector, echo: view.clone() => Id<View>].map(drop),
            inspector.perform_with(sel!(borrow:), &mut [Argument::new(view.clone())]).map(drop),
        ]
        .map(|outcome| outcome.map_err(|error| error.kind()))
    };
    for _ in 0..3 {
        assert_eq!(send_all(), [Ok(()); 4]);
        assert_eq!(elsewhere(send_all), [Err(SendErrorKind::WrongThread); 4]);
    }
    assert_eq!(Id::strong_count(&view), 1);
}

#[test]
fn it_cannot_be_changed_from_there() {
    let built = ClassBuilder::new("BuiltView", Class::of::<View>()).unwrap().register().unwrap();
    let view = untyped(Id::default());
    elsewhere(|| {
        assert_eq!(view.set_class(built), Err(ClassError::WrongThread));
        let mock = imp!(|_: &View| -> u32 { 1 });
        assert_eq!(view.intercept(sel!(area), mock).unwrap_err(), MethodError::WrongThread);
        let monitor = view.monitor(sel!(area), |message| message.proceed());
        assert_eq!(monitor.unwrap_err(), MethodError::WrongThread);
    });
    assert_eq!(view.set_class(built), Ok(Class::of::<View>()));
}

#[test]
fn an_object_whose_thread_has_ended_takes_no_messages() {
    // Such an object is never freed. Kept in a static, it is no leak to a leak checker.
    static ORPHAN: Ivar<Option<Id<Object>>> = Ivar::new(None);
    ORPHAN.set(Some(elsewhere(|| Id::upcast(Id::new(Meter::default())))));
    let orphan = ORPHAN.get().unwrap();
    for send in SENDS {
        assert_eq!(send(&orphan).unwrap_err().kind(), SendErrorKind::WrongThread);
        assert_eq!(elsewhere(|| send(&orphan)).unwrap_err().kind(), SendErrorKind::WrongThread);
    }
}
