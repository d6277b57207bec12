//! Hand-written impls of the safe traits, and hand calls of what only the macros should use.

use objc_core::__private::{self as hidden, Adopter, Probe, ProtocolDescriptor};
use objc_core::prelude::*;
use objc_core::{About, Argument, SendErrorKind, Source, Visibility};

use crate::fixtures::{Dog, Owner, owner};
use crate::support::{assert_mentions, panic_of, watchdog};

const ABOUT: About = About {
    name: "Forged",
    visibility: Visibility::Private,
    doc: "",
    source: Source { file: file!(), line: line!() },
};

#[objc_protocol]
trait Numbered {
    fn number(&self) -> usize;
}

/// No class, and yet it claims to adopt the protocol, as whichever object it likes.
struct Impostor(Id<Object>);

impl Adopter for Impostor {
    fn __object(&self) -> &Object {
        &self.0
    }
}

impl Numbered for Impostor {
    fn __adopt_with_objc_methods(&self) {}
}

#[test]
fn a_forged_adoption_only_ever_sends_checked_messages() {
    let impostor: &dyn Numbered = &Impostor(owner(()));
    let handle = impostor.to_id();
    assert_eq!(try_msg_send![handle, number].unwrap_err().kind(), SendErrorKind::Unrecognized);
    assert!(handle.downcast_ref::<Dog>().is_none());
    assert_eq!(Impostor(Id::upcast(Id::new(Dog::default()))).number(), 8);
}

#[test]
fn protocols_that_are_forged_to_include_each_other_can_be_asked_about() {
    static FIRST: ProtocolDescriptor =
        ProtocolDescriptor::new::<dyn Numbered>(ABOUT, &[SECOND.protocol()], &[], &[]);
    static SECOND: ProtocolDescriptor =
        ProtocolDescriptor::new::<dyn Numbered>(ABOUT, &[FIRST.protocol()], &[], &[]);

    watchdog(|| {
        assert!(FIRST.protocol().conforms_to(SECOND.protocol()));
        assert!(!FIRST.protocol().conforms_to(Protocol::of::<dyn Numbered>()));
    });
}

#[test]
fn a_constructor_refuses_a_class_of_another_layout() {
    let construct = Probe::<Dog>::CONSTRUCTOR.unwrap();
    for class in [Class::of::<Owner>(), Class::of::<Dog>().metaclass()] {
        assert_mentions(panic_of(|| construct(class)).message, &["laid out"]);
    }
}

#[test]
fn an_entry_sent_to_an_object_of_another_class_is_looked_up_there() {
    let (dog, other) = (Id::new(Dog::default()), owner(()));
    assert_eq!(dog.number(), 8);
    let (_, address) = hidden::open(&other, &mut None).unwrap();
    let message = hidden::To(address, dog.__send_number()).with(());
    assert_eq!(message.try_send(sel!(number)).unwrap_err().kind(), SendErrorKind::Unrecognized);
}

#[test]
fn a_send_to_super_refuses_an_unrelated_class() {
    let unrelated = Class::of::<Proxy>();
    let refusal = panic_of(|| hidden::open_super::<Dog, _>(unrelated).is_some());
    assert_mentions(refusal.message, &["unrelated class"]);
}

#[test]
fn type_ops_borrowed_from_another_type_do_not_duplicate_a_value() {
    struct Unique(#[expect(dead_code, reason = "held to be dropped")] Box<u8>);

    static FORGED: [hidden::TypeOps; 1] = [hidden::TypeOps::new::<Unique>(
        Probe::<u64>::COPY,
        Probe::<u64>::DEFAULT,
        [Probe::<u64>::BY_VALUE, Probe::<u64>::BY_REFERENCE],
        [Probe::<Option<u64>>::CODEC; 2],
        [None; 2],
        [Probe::<u64>::PARSE; 2],
        Probe::<u64>::DEBUG,
        Probe::<Result<u64, u64>>::RESULT,
    )];
    static CARRIER: ProtocolDescriptor =
        ProtocolDescriptor::new::<dyn Numbered>(ABOUT, &[], &[], &FORGED);
    hidden::inventory::submit!(hidden::Registration::Protocol(CARRIER.protocol()));

    let mut argument = Argument::new(Unique(Box::new(1)));
    assert!(argument.to_value().to_argument(argument.ty()).is_err());
    assert!(argument.ty().parse("1").unwrap().to_argument(argument.ty()).is_err());
    assert!(argument.take::<Unique>().is_some());
    assert!(argument.take::<Unique>().is_none());
}
