//! Questions and optional methods that a proxy finds nobody to answer.

use objc_core::prelude::*;

use crate::support::{assert_mentions, panic_of};

#[objc_protocol]
trait Listener {
    #[optional]
    fn volume(&self) -> u32;
}

#[objc_class]
#[derive(Default)]
struct Radio {
    base: Object,
}

#[objc_methods]
impl Listener for Radio {
    fn volume(&self) -> u32 {
        11
    }
}

#[objc_class]
struct WeakProxy {
    base: Proxy,
    target: Weak<Radio>,
}

impl Forward for WeakProxy {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        if let Some(target) = self.target.upgrade() {
            invocation.forward_to(&target);
        }
    }
}

/// Claims every method, and sets no result for any.
#[objc_class]
struct Boaster {
    base: Proxy,
}

#[objc_methods]
impl Boaster {
    pub fn responds_to(&self, _selector: Sel) -> bool {
        true
    }

    pub fn conforms_to(&self, _protocol: Protocol) -> bool {
        true
    }
}

impl Forward for Boaster {
    fn forward_invocation(&self, _: &mut Invocation<'_>) {}
}

fn answers(object: &Object) -> [bool; 4] {
    [
        object.is_kind_of(Class::of::<Radio>()),
        object.is_member_of(Class::of::<Radio>()),
        object.responds_to(sel!(volume)),
        object.conforms_to(Protocol::of::<dyn Listener>()),
    ]
}

#[test]
fn a_proxy_answers_no_once_its_target_has_died() {
    let radio = Id::new(Radio::default());
    let proxy = Id::new(WeakProxy { base: Proxy::new(), target: radio.to_weak() });
    let listener = proxy.downcast_ref::<dyn Listener>().unwrap();
    assert_eq!((answers(&proxy), listener.volume()), ([true; 4], Some(11)));

    drop(radio);
    assert_eq!((answers(&proxy), listener.volume()), ([false; 4], None));
}

#[test]
fn an_optional_method_gives_none_if_the_handler_sets_no_result() {
    let boaster = Id::new(Boaster { base: Proxy::new() });
    assert_eq!(boaster.downcast_ref::<dyn Listener>().unwrap().volume(), None);
}

#[test]
fn a_value_outside_an_id_still_gets_its_advice() {
    let radio = Radio::default();
    for panic in [panic_of(|| answers(&radio)), panic_of(|| Listener::volume(&radio))] {
        assert_mentions(panic.message, &["not inside an `Id`"]);
    }
}
