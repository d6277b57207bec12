//! `Proxy`: the root class that forwards nearly everything.

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::{Account, Relay, failure, new, relay};
use crate::support::{Log, assert_mentions, panic_of};

#[objc_protocol]
trait Audited {}

#[objc_class]
#[derive(Default)]
struct Savings {
    base: Account,
}

#[objc_methods]
impl Audited for Savings {}

#[objc_category(Greeting)]
impl Object {
    fn greeting_from_a_category(&self) -> String {
        format!("hello from {}", self.class())
    }
}

#[objc_class]
#[derive(Default)]
struct Spy {
    base: Proxy,
    real: Id<Savings>,
    seen: Log,
}

impl Forward for Spy {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        self.seen.push(invocation.selector().name());
        invocation.forward_to(&self.real);
    }
}

#[test]
fn it_is_a_second_root_with_its_own_root_metaclass() {
    let (proxy, spy) = (Class::of::<Proxy>(), Class::of::<Spy>());
    assert_eq!((proxy.superclass(), proxy.metaclass().superclass()), (None, Some(proxy)));
    assert_eq!(spy.metaclass().metaclass(), proxy.metaclass());
    assert!(!spy.is_subclass_of(Class::of::<Object>()));
    assert!(spy.responds_to(sel!(description)) && spy.is_kind_of(proxy));
}

#[test]
fn a_category_on_object_does_not_reach_it() {
    assert!(!Class::of::<Proxy>().instances_respond_to(sel!(greeting_from_a_category)));
    assert_eq!(new::<Spy>().greeting_from_a_category(), "hello from Savings");
}

#[test]
fn without_hooks_every_unknown_message_fails() {
    let bare = new::<Proxy>();
    assert_eq!(failure(try_msg_send![bare, fly => ()]), SendErrorKind::Unrecognized);
    assert!(!bare.is_kind_of(Class::of::<Proxy>()));
    let panic = panic_of(|| msg_send![bare, is_kind_of: Class::of::<Proxy>()]);
    assert_mentions(panic.message, &["-[Proxy is_kind_of:]: unrecognized selector"]);
}

#[test]
fn questions_about_kind_describe_the_real_object() {
    let spy = new::<Spy>();
    assert!(spy.is_kind_of(Class::of::<Account>()) && !spy.is_kind_of(Class::of::<Spy>()));
    assert!(spy.is_member_of(Class::of::<Savings>()));
    assert!(spy.responds_to(sel!(deposit:)) && !spy.responds_to(sel!(fly)));
    assert!(spy.conforms_to(Protocol::of::<dyn Audited>()));
    assert_eq!(spy.seen.take().len(), 6);
}

#[test]
fn a_forwarding_target_serves_as_well_as_a_handler() {
    #[objc_class]
    #[derive(Default)]
    struct Double {
        base: Proxy,
        real: Id<Account>,
    }
    impl Forward for Double {
        fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
            Some(Id::upcast(self.real.clone()))
        }
    }
    let double = new::<Double>();
    assert!(double.is_member_of(Class::of::<Account>()));
    assert_eq!(msg_send![double, deposit: 3u32 => u32], 3);
}

#[test]
fn it_answers_for_its_own_class_identity_and_description() {
    let spy = new::<Spy>();
    assert!(spy.is_proxy() && !spy.real.is_proxy());
    assert_eq!(spy.class(), Class::of::<Spy>());
    assert!(spy.to_string().starts_with("<Spy: "));
    assert!(spy != spy.real && spy == spy.as_object().to_id());
    assert_eq!(spy.seen.take(), [""; 0]);
}

#[test]
fn it_never_passes_for_the_real_objects_rust_type() {
    let spy = new::<Spy>();
    assert!(spy.downcast_ref::<Account>().is_none());
    let outcome = try_msg_send![new::<Account>().as_object(), copy_from: spy.as_object() => u32];
    assert_eq!(failure(outcome), SendErrorKind::WrongClass);
}

#[test]
fn a_wrapper_that_is_an_object_describes_itself() {
    let wrapper = relay(&new::<Account>());
    assert!(
        wrapper.is_kind_of(Class::of::<Relay>()) && !wrapper.is_kind_of(Class::of::<Account>())
    );
    assert!(!wrapper.is_proxy());
    assert_eq!(wrapper.greeting_from_a_category(), "hello from Relay");
}

#[test]
fn the_real_object_returns_and_messages_itself_past_the_proxy() {
    let spy = new::<Spy>();
    assert_eq!(msg_send![spy, itself => Id<Object>], spy.real);
    assert_eq!(msg_send![spy, deposit_many: 2u32, times: 3u32 => u32], 6);
    assert_eq!(spy.seen.take(), ["itself", "deposit_many:times:"]);
}

#[test]
fn a_proxy_class_can_be_built_at_run_time() -> Outcome {
    let mut builder = ClassBuilder::new("BuiltProxy", Class::of::<Proxy>())?;
    let real = new::<Account>();
    let forward =
        imp!(|_: &Proxy, invocation: &mut Invocation<'_>| { invocation.forward_to(&real) });
    builder.add_method(sel!(forward_invocation:), forward)?;
    let proxy = builder.register()?.instantiate()?;
    assert!(proxy.is_proxy() && proxy.is_member_of(Class::of::<Account>()));
    assert_eq!(msg_send![proxy, deposit: 3u32 => u32], 3);
    Ok(())
}
