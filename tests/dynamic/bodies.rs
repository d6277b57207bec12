//! The forms of `imp!`, and calling a body directly.

use std::sync::atomic::{AtomicU32, Ordering};

use objc_core::prelude::*;
use objc_core::{Argument, SendErrorKind};

use crate::Outcome;
use crate::fixtures::{failure, family, new, says_selector, wraps};
use crate::support::{assert_mentions, panic_of};

#[test]
fn a_function_is_a_body() -> Outcome {
    family!();
    fn repeat(this: &Base, times: usize) -> String {
        this.a().repeat(times)
    }
    fn title(class: Class) -> String {
        class.name().to_uppercase()
    }
    let class = Class::of::<Base>();
    class.add_method(sel!(repeat:), imp!(repeat as fn(&Base, usize) -> String))?;
    class.metaclass().add_method(sel!(title), imp!(title as fn(Class) -> String))?;
    assert_eq!(msg_send![new::<Sub>(), repeat: 3usize => String], "aaa");
    assert_eq!(msg_send![Class::of::<Sub>(), title => String], "SUB");
    Ok(())
}

#[test]
fn clones_of_a_closure_share_its_captures() -> Outcome {
    family!();
    let calls = AtomicU32::new(0);
    let count = imp!(|_: &Base| -> u32 { calls.fetch_add(1, Ordering::Relaxed) });
    Class::of::<Sub>().add_method(sel!(count), count.clone())?;
    Class::of::<Sibling>().add_method(sel!(tally), count)?;
    assert_eq!(msg_send![new::<Sub>(), count => u32], 0);
    assert_eq!(msg_send![new::<Sibling>(), tally => u32], 1);
    Ok(())
}

#[test]
fn a_body_gets_the_receiver_and_the_selector_that_was_sent() -> Outcome {
    family!();
    let body = imp!(|this: &Base| -> (Id<Base>, Sel) { (this.to_id(), current_selector!()) });
    let object = new::<Leaf>();
    for selector in [sel!(c), sel!(d)] {
        Class::of::<Base>().add_method(selector, body.clone())?;
        let (receiver, sent) = object.perform::<(Id<Base>, Sel)>(selector, ())?;
        assert!(receiver == object && sent == selector);
    }
    Ok(())
}

#[test]
fn a_body_may_call_its_original_never_or_several_times() -> Outcome {
    family!();
    let body = imp!(|_: &Base, n: u32| -> u32 { (0..n).map(|step| original!(step)).sum() });
    Class::of::<Base>().replace_method(sel!(double:), body)?;
    assert_eq!([0, 4].map(|n| new::<Base>().double(n)), [0, 12]);
    Ok(())
}

#[test]
fn an_original_that_does_not_exist_is_a_panic_that_names_the_message() -> Outcome {
    family!();
    Class::of::<Base>().add_method(sel!(c), wraps("alone"))?;
    let panic = panic_of(|| msg_send![new::<Base>(), c => String]);
    assert_mentions(panic.message, &["-[Object c]", "of `Base`", "`original!`"]);
    Ok(())
}

#[test]
fn a_direct_call_checks_the_receiver_and_the_types() -> Outcome {
    family!();
    let (object, selector) = (new::<Sub>(), sel!(double:));
    let body = Class::of::<Base>().implementation(selector).unwrap();
    let doubled = body.call_with(&object, selector, &mut [Argument::new(4u32)])?;
    assert_eq!(doubled.get::<u32>(), Some(&8));
    assert_eq!(says_selector().call::<String>(&object, sel!(any), ())?, "any");

    let (stranger, detached) = (new::<Object>(), Base::default());
    assert_eq!(failure(body.call::<u32>(&stranger, selector, (4u32,))), SendErrorKind::WrongClass);
    assert_eq!(failure(body.call::<u32>(&detached, selector, (4u32,))), SendErrorKind::Detached);
    assert_eq!(failure(body.call::<u32>(&object, selector, (4u8,))), SendErrorKind::Mismatch);
    assert_eq!(failure(body.call::<u32>(&object, selector, ())), SendErrorKind::Mismatch);
    Ok(())
}
