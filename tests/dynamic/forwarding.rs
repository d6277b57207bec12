//! `Forward`: the order of its hooks, and forwarding to another target.

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{Account, failure, family, handler, invoker, new, relay, says};
use crate::support::{Log, assert_mentions, panic_of};

/// Declares the family, with every hook on `Base` logging in `STAGES` and then giving up.
macro_rules! logging_family {
    () => {
        family!();
        static STAGES: Log = Log::new();

        impl Resolve for Base {
            fn resolve_instance_method(class: Class, _: Sel) -> bool {
                STAGES.push(format!("-resolve {class}"));
                true
            }

            fn resolve_class_method(class: Class, _: Sel) -> bool {
                STAGES.push(format!("+resolve {class}"));
                true
            }
        }

        impl Forward for Base {
            fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
                STAGES.push(format!("-target {}", self.class()));
                None
            }

            fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
                STAGES.push("-invocation");
                msg_send![super(self), forward_invocation: invocation];
            }

            fn does_not_recognize(&self, selector: Sel) {
                STAGES.push(format!("-rejected {selector}"));
            }

            fn class_forwarding_target(class: Class, _: Sel) -> Option<Id<Object>> {
                STAGES.push(format!("+target {class}"));
                None
            }

            fn class_forward_invocation(class: Class, invocation: &mut Invocation<'_>) {
                STAGES.push("+invocation");
                msg_send![super(class), forward_invocation: invocation];
            }

            fn class_does_not_recognize(_: Class, selector: Sel) {
                STAGES.push(format!("+rejected {selector}"));
            }
        }
    };
}

#[test]
fn every_miss_goes_through_each_stage_once_in_order() {
    logging_family!();
    let object = new::<Sub>();
    let sends: [&dyn Fn() -> _; 2] =
        [&|| try_msg_send![object, fly => ()], &|| object.perform(sel!(fly), ())];
    for send in sends.repeat(2) {
        assert_eq!(failure(send()), SendErrorKind::Unrecognized);
        assert_eq!(STAGES.take(), ["-resolve Sub", "-target Sub", "-invocation", "-rejected fly"]);
    }
}

#[test]
fn a_class_uses_the_class_hooks_alone() {
    logging_family!();
    assert!(try_msg_send![Class::of::<Sub>(), fly => ()].is_err());
    assert_eq!(STAGES.take(), ["+resolve Sub", "+target Sub", "+invocation", "+rejected fly"]);
}

#[test]
fn a_super_send_resolves_on_the_superclass_and_forwards_on_the_receiver() {
    logging_family!();
    #[objc_methods]
    impl Sub {
        fn fly(&self) -> bool {
            try_msg_send![super(self), fly => bool].is_ok()
        }
    }
    assert!(!new::<Leaf>().fly());
    assert_eq!(STAGES.take(), ["-resolve Base", "-target Leaf", "-invocation", "-rejected fly"]);
}

#[test]
fn a_hook_that_is_left_out_falls_through_and_the_root_rejects_the_current_selector() {
    logging_family!();
    impl Forward for Sub {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_selector(sel!(swim));
            msg_send![super(self), forward_invocation: invocation];
        }
    }
    assert!(try_msg_send![new::<Sub>(), fly => ()].is_err());
    assert_eq!(STAGES.take(), ["-resolve Sub", "-target Sub", "-invocation", "-rejected swim"]);
}

#[test]
fn a_method_that_exists_is_never_forwarded_even_if_its_types_differ() {
    logging_family!();
    let object = Id::upcast::<Object>(new::<Leaf>());
    assert_eq!(msg_send![object, a => String], "a");
    assert!(object.description().starts_with("<Leaf"));
    assert_eq!(failure(try_msg_send![object, a => u8]), SendErrorKind::Mismatch);
    assert_eq!(STAGES.take(), [""; 0]);
}

#[test]
fn a_forwarded_selector_has_no_method_and_asking_runs_no_forwarding_hook() {
    logging_family!();
    let class = Class::of::<Base>();
    assert!(!new::<Base>().responds_to(sel!(fly)));
    assert!(class.method(sel!(fly)).is_none() && class.implementation(sel!(fly)).is_none());
    assert_eq!(STAGES.take(), ["-resolve Base"; 3]);
    assert!(!relay(&new::<Account>()).responds_to(sel!(deposit:)));
}

#[test]
fn overriding_responds_to_changes_no_dispatch() {
    family!();
    #[objc_methods]
    impl Base {
        fn responds_to(&self, selector: Sel) -> bool {
            selector == sel!(fly)
        }
    }
    let object = new::<Base>();
    assert!(object.responds_to(sel!(fly)) && !object.responds_to(sel!(a)));
    assert!(try_msg_send![object, fly => ()].is_err() && object.a() == "a");
}

#[test]
fn an_unhandled_message_names_the_class_the_side_and_the_selector() {
    family!();
    let on_instance = panic_of(|| msg_send![new::<Sub>(), foo => ()]);
    let on_class = panic_of(|| msg_send![Class::of::<Sub>(), foo => ()]);
    assert!(on_instance.message.starts_with("-[Sub foo]: unrecognized selector"));
    assert!(on_class.message.starts_with("+[Sub foo]: unrecognized selector"));
    assert_eq!([on_instance.file, on_class.file], [file!(); 2]);
}

#[test]
fn the_target_gets_the_arguments_and_the_sender_gets_its_result() -> Outcome {
    let (account, note, mut balance) = (new::<Account>(), String::from("rent"), 0u32);
    let relay = relay(&account);
    assert_eq!(msg_send![relay, deposit_all: &[1u32, 2][..], note: note.as_str() => u32], 3);
    assert_eq!(relay.perform::<u32>(sel!(deposit:), (4u32,))?, 7);
    msg_send![relay, read_into: &mut balance => ()];
    assert_eq!((balance, account.notes.get()), (7, vec![note]));
    assert_eq!(msg_send![relay, itself => Id<Object>], account);
    assert_eq!(failure(try_msg_send![relay, deposit: 1u8 => u32]), SendErrorKind::Mismatch);
    Ok(())
}

#[test]
fn the_target_may_resolve_or_forward_in_turn() {
    family!();
    impl Resolve for Base {
        fn resolve_instance_method(class: Class, selector: Sel) -> bool {
            class.add_method(selector, says("resolved")).is_ok()
        }
    }
    let first = relay(&invoker(&relay(&new::<Base>())));
    assert_eq!(msg_send![first, lazy => String], "resolved");
}

#[test]
fn a_target_of_self_moves_on_to_the_handler() {
    family!();
    impl Forward for Base {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            Some(self.as_object().to_id())
        }

        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_result(7u8);
        }
    }
    assert_eq!(msg_send![new::<Base>(), fly => u8], 7);
}

#[test]
fn the_target_is_asked_for_on_every_send() {
    let accounts = [new::<Account>(), new::<Account>()];
    let relay = relay(&accounts[0]);
    for (amount, account) in (1u32..=4).zip(accounts.iter().cycle()) {
        relay.next.set(Some(Id::upcast(account.clone())));
        msg_send![relay, deposit: amount => ()];
    }
    assert_eq!(accounts.map(|account| account.balance.get()), [4, 6]);
}

#[test]
fn a_class_forwards_to_an_instance_and_an_instance_to_a_class() {
    family!();
    impl Forward for Base {
        fn class_forwarding_target(_: Class, selector: Sel) -> Option<Id<Object>> {
            (selector == sel!(deposit:)).then(|| Id::upcast(new::<Account>()))
        }

        fn class_forward_invocation(class: Class, invocation: &mut Invocation<'_>) {
            invocation.set_result(class);
        }
    }
    let class = Class::of::<Sub>();
    assert_eq!(msg_send![class, deposit: 2u32 => u32], 2);
    assert_eq!(msg_send![relay(&class), who => Class], class);
    assert!(try_msg_send![new::<Sub>(), deposit: 2u32 => u32].is_err());
}

#[test]
fn a_category_a_swizzle_or_one_objects_hook_can_supply_the_target() -> Outcome {
    family!();
    #[objc_category(Banking)]
    impl Sub {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            Some(Id::upcast(new::<Account>()))
        }
    }
    let send = |object: &Base| try_msg_send![object, deposit: 2u32 => u32].ok();
    let (sibling, base) = (new::<Sibling>(), new::<Base>());
    assert_eq!([send(&new::<Sub>()), send(&sibling), send(&base)], [Some(2), None, None]);

    let hook =
        imp!(|_: &Base, _: Sel| -> Option<Id<Object>> { Some(Id::upcast(new::<Account>())) });
    sibling.class().add_method(sel!(forwarding_target:), hook.clone())?;
    let _guard = base.intercept(sel!(forwarding_target:), hook)?;
    assert_eq!([send(&sibling), send(&base), send(&new::<Base>())], [Some(2), Some(2), None]);
    Ok(())
}

#[test]
fn a_result_that_borrows_is_never_forwarded() {
    let account = new::<Account>();
    for object in [relay(&account).as_object(), &invoker(&account), &handler(|_| unreachable!())] {
        let error = try_msg_send![object, currency; fn() -> &str].unwrap_err();
        assert_eq!(error.kind(), SendErrorKind::BorrowedResult);
        assert_mentions(error, &["currency", "never forwarded"]);
    }
    let erased = relay(&account).perform_with(sel!(currency), &mut []).map(drop);
    assert_eq!(failure(erased), SendErrorKind::BorrowedResult);
}
