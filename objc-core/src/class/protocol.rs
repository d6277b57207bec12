//! Protocols: named sets of messages that any class can adopt.

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use smallvec::SmallVec;

use super::Class;
use super::descriptor::Declaration;
use super::handle_type::HandleType;
use super::runtime::Runtime;
use crate::object::header::Object;
use crate::object::traits::{Conformer, ObjcClass, ObjectType};
use crate::sync::static_ref::Identity;
use crate::types::source::About;
use crate::types::type_map::DeclaredTypes;

/// A trait marked with [`#[objc_protocol]`](macro@crate::objc_protocol), as a run-time value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Protocol(Identity<ProtocolDescriptor>);

/// `dyn P`, for a trait `P` marked with [`#[objc_protocol]`](macro@crate::objc_protocol).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a protocol",
    note = "mark the trait with `#[objc_protocol]`; `Resolve` and `Forward` need no attribute on their `impl`"
)]
pub trait ProtocolType: ObjectType {
    #[doc(hidden)]
    const PROTOCOL: Protocol;
    /// Each required selector, and what to say if an adoption lacks it.
    #[doc(hidden)]
    const REQUIRED: &'static [(&'static str, &'static str)];
}

/// One `#[objc_protocol]`.
pub struct ProtocolDescriptor {
    about: About,
    includes: &'static [Protocol],
    methods: &'static [&'static Declaration],
    type_ops: &'static dyn DeclaredTypes,
    handles: &'static [HandleType; 2],
}

impl ProtocolDescriptor {
    /// Describes the protocol `P`.
    pub const fn new<P: ObjectType + ?Sized>(
        about: About,
        includes: &'static [Protocol],
        methods: &'static [&'static Declaration],
        type_ops: &'static dyn DeclaredTypes,
    ) -> Self {
        Self {
            about,
            includes,
            methods,
            type_ops,
            handles: const { &HandleType::owning::<P>(None) },
        }
    }

    /// The protocol that this describes.
    pub const fn protocol(&'static self) -> Protocol {
        Protocol(Identity::new(self))
    }
}

impl Protocol {
    /// The protocol `P`, written as `Protocol::of::<dyn Delegate>()`.
    #[doc(alias = "@protocol")]
    pub const fn of<P: ProtocolType + ?Sized>() -> Self {
        P::PROTOCOL
    }

    /// The trait's name.
    #[doc(alias = "protocol_getName")]
    pub fn name(self) -> &'static str {
        self.0.about.name
    }

    /// The trait's name, visibility, documentation and location.
    pub fn about(self) -> &'static About {
        &self.0.get().about
    }

    /// The protocols that this one names as supertraits.
    #[doc(alias = "protocol_copyProtocolList")]
    pub fn includes(self) -> &'static [Self] {
        self.0.includes
    }

    /// This protocol's own methods, required and optional, on both sides.
    #[doc(alias = "protocol_copyMethodDescriptionList")]
    pub fn methods(self) -> &'static [&'static Declaration] {
        self.0.methods
    }

    /// Whether this is `other`, or includes it however indirectly.
    #[doc(alias = "protocol_conformsToProtocol")]
    pub fn conforms_to(self, other: Self) -> bool {
        self == other || (!self.includes().is_empty() && self.closure().contains(&other))
    }

    /// This protocol and all that it includes, each once.
    pub(crate) fn closure(self) -> SmallVec<Self, 8> {
        let mut all: SmallVec<Self, 8> = SmallVec::from([self]);
        let mut next = 0;
        while let Some(&protocol) = all.get(next) {
            for included in protocol.includes() {
                if !all.contains(included) {
                    all.push(*included);
                }
            }
            next += 1;
        }
        all
    }

    pub(crate) fn handles(self) -> &'static [HandleType] {
        self.0.handles
    }

    pub(crate) fn type_ops(self) -> &'static dyn DeclaredTypes {
        self.0.type_ops
    }

    pub(crate) fn register(self, runtime: &mut Runtime) {
        self.handles().iter().for_each(HandleType::register);
        self.type_ops().register();
        runtime.protocols.push(self);
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Protocol({self})")
    }
}

impl Class {
    /// The protocols that this very class adopts, itself or by category.
    #[doc(alias = "class_copyProtocolList")]
    pub fn protocols(self) -> Vec<Protocol> {
        self.adopted().collect()
    }

    /// Whether this very class adopts `protocol`, or one that includes it.
    #[doc(alias = "class_conformsToProtocol")]
    pub fn adopts(self, protocol: Protocol) -> bool {
        self.adopted().any(|adopted| adopted.conforms_to(protocol))
    }

    /// Whether this class or a superclass [adopts](Self::adopts) `protocol`.
    #[doc(alias = "conformsToProtocol")]
    pub fn instances_conform_to(self, protocol: Protocol) -> bool {
        self.instance_side().ancestry().any(|class| class.adopts(protocol))
    }

    /// As [`adopts`](Self::adopts), leaving out what would go with a patch.
    pub(crate) fn adopts_for_good(self, protocol: Protocol) -> bool {
        let mut lasting =
            self.instance_side().0.get().protocols.iter().filter(|it| it.is_lasting());
        lasting.any(|adoption| adoption.protocol.conforms_to(protocol))
    }

    pub(crate) fn adopt(self, protocol: Protocol) {
        self.adoption(protocol).holders.fetch_or(Adoption::LASTING, Release);
    }

    /// Adopts `protocol` until [`give_up_for_patch`](Self::give_up_for_patch) is called.
    pub(crate) fn adopt_for_patch(self, protocol: Protocol) {
        self.adoption(protocol).holders.fetch_add(1, Release);
    }

    pub(crate) fn give_up_for_patch(self, protocol: Protocol) {
        self.adoption(protocol).holders.fetch_sub(1, Release);
    }

    fn adoption(self, protocol: Protocol) -> &'static Adoption {
        let unheld = Adoption { protocol, holders: AtomicUsize::new(0) };
        self.0.get().protocols.find_or_push(|adoption| adoption.protocol == protocol, unheld)
    }

    #[inline]
    fn adopted(self) -> impl Iterator<Item = Protocol> {
        let adoptions = self.instance_side().0.get().protocols.iter();
        adoptions.filter(|it| it.holders.load(Acquire) != 0).map(|it| it.protocol)
    }
}

/// A protocol that one class adopts, or once did.
pub(crate) struct Adoption {
    protocol: Protocol,
    /// How many patches adopt it, plus [`LASTING`](Self::LASTING) if the class does so for good.
    holders: AtomicUsize,
}

impl Adoption {
    const LASTING: usize = 1 << (usize::BITS - 1);

    fn is_lasting(&self) -> bool {
        self.holders.load(Acquire) >= Self::LASTING
    }
}

/// The supertrait through which a protocol's methods reach their receiver.
pub trait Adopter: 'static {
    /// The receiver.
    fn __object(&self) -> &Object;
}

impl<T: ObjcClass> Adopter for T {
    #[inline(always)]
    fn __object(&self) -> &Object {
        self.as_object()
    }
}

impl Adopter for Conformer {
    #[inline(always)]
    fn __object(&self) -> &Object {
        &self.0
    }
}
