//! Panics from the user code that the runtime runs on the side: drops, clones and hooks.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use objc_core::prelude::*;
use objc_core::{Argument, AttachmentKey};

use crate::fixtures::{Dog, OnDrop, handler, owner};
use crate::support::{DropCounter, DropToken, panic_of, watchdog};

/// Counts as dropped, and panics.
type Bomb = (OnDrop<fn()>, DropToken);

fn bomb(drops: &DropCounter) -> Bomb {
    (OnDrop(|| panic!("bomb")), drops.token())
}

#[test]
fn every_part_of_an_object_is_dropped_though_each_panics() {
    static KEYS: [AttachmentKey<Bomb>; 2] = [const { AttachmentKey::new() }; 2];
    let drops = DropCounter::new();
    let object = owner(bomb(&drops));
    KEYS.iter().for_each(|key| _ = object.attach(key, || bomb(&drops)));
    let weak = Id::downgrade(&object);
    assert_eq!(panic_of(|| drop(object)).message, "bomb");
    assert_eq!((drops.count(), weak.upgrade()), (3, None));
}

#[test]
fn a_second_panic_whose_payload_panics_too_does_not_cut_deallocation_short() {
    static SECOND: AttachmentKey<OnDrop<fn()>> = AttachmentKey::new();
    static LAST: AttachmentKey<DropToken> = AttachmentKey::new();
    let drops = DropCounter::new();
    let object = owner(OnDrop(|| panic!("first")));
    // The last payload has no size, because it is leaked.
    object.attach(&SECOND, || OnDrop(|| panic::panic_any(OnDrop(|| panic::panic_any(())))));
    object.attach(&LAST, || drops.token());

    let payload = panic::catch_unwind(AssertUnwindSafe(|| drop(object))).unwrap_err();
    assert_eq!((payload.downcast_ref(), drops.count()), (Some(&"first"), 1));
}

#[test]
fn captures_that_panic_as_their_last_call_ends_leave_the_thread_able_to_send() {
    watchdog(|| {
        let (dog, drops) = (Id::new(Dog::default()), DropCounter::new());
        for round in 1..=100 {
            let guard = Arc::new(Ivar::new(None));
            let captures = (bomb(&drops), Arc::clone(&guard));
            let body = imp!(|_: &Dog| -> usize {
                let (_, guard) = &captures;
                guard.take().map_or(0, |_| 1)
            });
            guard.set(Some(dog.intercept(sel!(number), body).unwrap()));
            assert_eq!(panic_of(|| dog.number()).message, "bomb");
            assert_eq!((dog.number(), drops.count()), (8, round));
        }
    });
}

#[test]
fn an_argument_that_panics_as_it_is_replaced_is_dropped_once_and_so_is_the_new_one() {
    let drops = DropCounter::new();
    let source = drops.clone();
    let replacer = handler(move |it| it.set_argument(0, source.token()).unwrap());
    panic_of(|| msg_send![replacer, take: bomb(&drops) => ()]);
    assert_eq!(drops.count(), 2);

    let mut invocation = Invocation::new(sel!(take:));
    invocation.push(Argument::new(bomb(&drops)));
    panic_of(|| invocation.set_argument(0, drops.token()));
    drop(invocation);
    assert_eq!(drops.count(), 4);
}

#[test]
fn a_discarded_result_that_panics_is_dropped_once_on_the_first_send_and_on_later_ones() {
    let drops = DropCounter::new();
    let class = ClassBuilder::new("Bomber", Class::of::<Object>()).unwrap().register().unwrap();
    class
        .add_method(sel!(make:), imp!(|_: &Object, drops: &DropCounter| -> Bomb { bomb(drops) }))
        .unwrap();
    let object = class.instantiate().unwrap();
    for round in 1..=3 {
        panic_of(|| msg_send![object, make: &drops => ()]);
        assert_eq!(drops.count(), round);
    }
}

#[test]
fn a_clone_that_panics_or_writes_leaves_its_ivar_whole_and_unlocked() {
    static IVAR: Ivar<Option<Meddler>> = Ivar::new(None);

    struct Meddler(String);

    impl Clone for Meddler {
        fn clone(&self) -> Self {
            IVAR.set(None);
            Self(self.0.clone())
        }
    }

    watchdog(|| {
        IVAR.set(Some(Meddler("kept".into())));
        assert!(panic_of(|| IVAR.get()).message.contains("inside its own `with`"));
        assert_eq!(IVAR.take().unwrap().0, "kept");
    });
}

#[test]
fn an_attachment_that_attaches_itself_while_it_is_made_keeps_the_first_value() {
    static KEY: AttachmentKey<String> = AttachmentKey::new();
    let object = owner(());
    let mut inner = None;
    let outer = object.attach(&KEY, || {
        inner = Some(object.attach(&KEY, || "inner".into()));
        "outer".into()
    });
    assert_eq!([outer, inner.unwrap()], ["inner"; 2]);
}

/// Hands out tokens, and holds whatever it is given.
#[objc_class]
struct Mint {
    base: Object,
    drops: DropCounter,
    held: Option<OnDrop<fn()>>,
}

#[objc_methods]
impl Mint {
    fn token(&self) -> DropToken {
        self.drops.token()
    }
}

#[test]
fn a_forwarded_result_is_dropped_if_its_target_panics_as_it_dies() {
    #[objc_class]
    struct Front {
        base: Object,
        drops: DropCounter,
    }

    impl Forward for Front {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            let (drops, held) = (self.drops.clone(), Some(OnDrop((|| panic!("bomb")) as fn())));
            Some(Id::upcast(Id::new(Mint { base: Object::new(), drops, held })))
        }
    }

    let front = Id::new(Front { base: Object::new(), drops: DropCounter::new() });
    // The first send fills the caches, and the second uses them.
    for sends in 1..=2 {
        assert_eq!(panic_of(|| drop(msg_send![front, token => DropToken])).message, "bomb");
        assert_eq!(front.drops.count(), sends);
    }
}

#[test]
fn a_result_is_dropped_if_the_captures_of_a_removed_closure_panic_after_its_last_call() {
    let sends: [fn(&Mint); 3] = [
        |mint| drop(mint.token()),
        |mint| drop(mint.perform_with(sel!(token), &mut [])),
        |mint| drop(Invocation::new(sel!(token)).invoke_with_target(mint)),
    ];
    let class = ClassBuilder::new("OneShot", Class::of::<Mint>()).unwrap().register().unwrap();
    for (send, is_own) in sends.into_iter().flat_map(|send| [(send, false), (send, true)]) {
        let mint = Mint { base: Object::new(), drops: DropCounter::new(), held: None };
        let mint = class.instantiate_with(mint).unwrap();
        let guard = Arc::new(Ivar::new(None::<Interception>));
        let (own_guard, bomb) = (Arc::clone(&guard), OnDrop(|| panic!("bomb")));
        let once = imp!(|_: &Mint| -> DropToken {
            let _captured = &bomb;
            drop(own_guard.take());
            original!()
        });
        let added = if is_own {
            mint.intercept(sel!(token), once)
        } else {
            class.intercept(sel!(token), once)
        };
        guard.set(added.ok());

        assert_eq!(panic_of(|| send(&mint)).message, "bomb");
        assert_eq!(mint.drops.count(), 1);
    }
}
