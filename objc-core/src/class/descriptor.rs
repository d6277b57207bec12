//! The constant descriptions that the macros emit, and that reflection hands out.
//!
//! The runtime trusts a descriptor's function pointers and offsets, so the constructors that take
//! them are `unsafe`.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{TypeId, type_name};
use std::panic::Location;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, ptr};

use super::Class;
use super::dispatch_table::{DETACHED, DispatchTable};
use super::handle_type::HandleType;
use super::protocol::Protocol;
use super::wrapper::Wrapper;
use crate::object::header::Object;
use crate::object::heap::{Allocation, InstanceHook};
use crate::object::id::Id;
use crate::object::traits::{KindOf, ObjcClass};
use crate::sync::static_ref::AtomicRef;
use crate::types::abi::Code;
use crate::types::signature::{Signature, TypedSel};
use crate::types::source::{About, Source, Visibility};
use crate::types::ty::{DropFn, drop_fn, without_paths};
use crate::types::type_map::DeclaredTypes;

/// Makes a `Default` value an object of the given class.
pub type Constructor = fn(Class) -> Id<Object>;

/// The [`Constructor`] of a class that is `Default`.
pub(crate) fn construct<T: ObjcClass + KindOf<Object> + Default>(class: Class) -> Id<Object> {
    Id::upcast(Id::with_class(T::default(), class))
}

/// Declares the methods of one `impl Resolve` or `impl Forward`.
pub type Hooks = fn() -> Vec<Declaration>;

/// The parts of a [`ClassDescriptor`] that cannot be derived from its type.
pub struct ClassParts {
    /// The struct itself.
    pub about: About,
    /// The module and the name.
    pub path: &'static str,
    /// `None` for a root.
    pub superclass: Option<&'static ClassDescriptor>,
    /// The classes whose loads run before this one's.
    pub after: &'static [&'static ClassDescriptor],
    /// The fields other than `base`.
    pub fields: &'static [Field],
    /// Whether the struct implements `Drop`.
    pub has_drop: bool,
    /// `None` if the struct is not `Default`.
    pub constructor: Option<Constructor>,
    /// The methods from `impl Resolve` and `impl Forward`.
    pub hooks: [Option<Hooks>; 2],
}

/// One `#[objc_class]`.
pub struct ClassDescriptor {
    pub(crate) parts: ClassParts,
    pub(crate) id: TypeId,
    pub(crate) layout: Layout,
    pub(crate) allocation: Allocation,
    /// Drops a whole value. Set where the struct implements `Drop`, and so cannot be taken apart.
    pub(crate) drop: Option<DropFn>,
    pub(crate) handles: &'static [HandleType; 4],
    class: OnceLock<Class>,
    /// The class's table, or `DETACHED`: one load for a send to `super`.
    pub(crate) table: AtomicRef<DispatchTable>,
}

impl ClassDescriptor {
    /// # Safety
    /// `parts` describes `T` truly, and the result is stored as `T::DESCRIPTOR`.
    pub const unsafe fn new<T: ObjcClass>(parts: ClassParts) -> Self {
        Self {
            id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            allocation: Allocation::of::<T>(),
            drop: if parts.has_drop { drop_fn::<T>() } else { None },
            handles: const { &HandleType::of_class::<T>() },
            class: OnceLock::new(),
            table: AtomicRef::new(DETACHED),
            parts,
        }
    }

    pub(crate) fn bind(&self, class: Class) {
        self.table.set(class.table());
        self.class.get_or_init(|| class);
    }

    /// The class, once start-up has attached it.
    #[inline(always)]
    pub(crate) fn registered(&self) -> Option<Class> {
        self.class.get().copied()
    }

    /// Whether both describe one type. A rebuilt bundle has descriptors of its own for its classes.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
            || self.registered().is_some_and(|class| other.registered() == Some(class))
    }
}

/// A field of a class other than `base`, or an ivar of a class that was built at run time.
#[doc(alias = "Ivar")]
#[derive(Clone)]
pub struct Field {
    about: About,
    type_name: fn() -> &'static str,
    pub(crate) offset: usize,
    pub(crate) drop: Option<DropFn>,
}

impl Field {
    #[doc(hidden)]
    pub const fn new<T>(about: About, offset: usize) -> Self {
        Self { about, type_name: type_name::<T>, offset, drop: drop_fn::<T>() }
    }

    /// The field's name, visibility, documentation and location.
    #[doc(alias = "ivar_getName")]
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The field's type, without module paths.
    #[doc(alias = "ivar_getTypeEncoding")]
    pub fn type_name(&self) -> String {
        without_paths((self.type_name)())
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.about.name, self.type_name())
    }
}

/// A method as it was written in the source.
#[doc(alias = "objc_method_description")]
pub struct Declaration {
    pub(crate) typed: TypedSel,
    /// `None` for a `#[dynamic]` method, and for one in a protocol.
    pub(crate) code: Option<Code>,
    about: About,
    parameter_names: &'static [&'static str],
    /// The path of the module that it was written in; empty if the runtime wrote it.
    pub(crate) module: &'static str,
    flags: u8,
    /// The number of its slot in a [`DispatchTable`].
    slot: AtomicUsize,
}

#[doc(hidden)]
impl Declaration {
    pub const CLASS_METHOD: u8 = 1;
    pub const PROPERTY: u8 = 2;
    pub const CUSTOM_SELECTOR: u8 = 4;
    pub const OPTIONAL: u8 = 8;
    pub const SENDS_TO_SUPER: u8 = 16;
    pub const OVERRIDES: u8 = 32;

    /// # Safety
    /// `code` is null, or a function with the typed selector's signature. Its receiver is a [`Class`] for a
    /// class method, and otherwise a reference to the class that the declaration is registered for.
    pub const unsafe fn new(
        typed: TypedSel,
        code: *const (),
        about: About,
        parameter_names: &'static [&'static str],
        flags: u8,
    ) -> Self {
        Self {
            typed,
            code: Code::new(code),
            about,
            parameter_names,
            module: "",
            flags,
            slot: AtomicUsize::new(0),
        }
    }
}

/// The [`Declaration`] of a method whose name stands where this function is called.
///
/// It is one flat call, because each nested call or struct costs compile time for every method.
///
/// # Safety
/// As for [`Declaration::new`], where the typed selector has `signature`.
#[expect(clippy::too_many_arguments)]
#[track_caller]
pub const unsafe fn declare(
    signature: &'static Signature,
    code: *const (),
    selector: &'static str,
    name: &'static str,
    visibility: Visibility,
    doc: &'static str,
    parameter_names: &'static [&'static str],
    module: &'static str,
    flags: u8,
) -> Declaration {
    let location = Location::caller();
    let source = Source { file: location.file(), line: location.line() };
    let about = About { name, visibility, doc, source };
    let typed = TypedSel::new(selector, signature);
    // SAFETY: `code` is null, or has `signature` and takes the receiver that `flags` names.
    let mut declaration = unsafe { Declaration::new(typed, code, about, parameter_names, flags) };
    declaration.module = module;
    declaration
}

impl Declaration {
    /// The name of the method's selector.
    pub const fn selector_name(&self) -> &'static str {
        self.typed.name
    }

    /// The types of the arguments and the result.
    pub fn signature(&self) -> &'static Signature {
        self.typed.signature
    }

    /// The method's Rust name, visibility, documentation and location.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The name of each parameter after the receiver; `_` where it has none.
    pub fn parameter_names(&self) -> &'static [&'static str] {
        self.parameter_names
    }

    /// Whether the receiver is a class.
    pub const fn is_class_method(&self) -> bool {
        self.flags & Self::CLASS_METHOD != 0
    }

    /// Whether this is the getter of a `#[property]`.
    pub fn is_property(&self) -> bool {
        self.flags & Self::PROPERTY != 0
    }

    /// Whether this is an `#[optional]` method of a protocol.
    pub const fn is_optional(&self) -> bool {
        self.flags & Self::OPTIONAL != 0
    }

    #[inline(always)]
    pub(super) fn slot(&self) -> usize {
        self.slot.load(Relaxed)
    }

    pub(super) fn set_slot(&self, number: usize) {
        self.slot.store(number, Relaxed);
    }

    /// Whether every body of this method counts, so that a category's does not displace the others.
    pub(crate) fn adds_up(&self) -> bool {
        self.is_class_method() && self.selector_name() == "keys_affecting:"
    }

    pub(crate) fn sends_to_super(&self) -> bool {
        self.flags & Self::SENDS_TO_SUPER != 0
    }

    pub(crate) fn is_marked_overrides(&self) -> bool {
        self.flags & Self::OVERRIDES != 0
    }

    pub(crate) fn has_custom_selector(&self) -> bool {
        self.flags & Self::CUSTOM_SELECTOR != 0
    }
}

impl fmt::Debug for Declaration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.typed.name, self.typed.signature, self.about.source)
    }
}

/// A named set of methods that was added to a class from outside. Compares by identity.
#[derive(Debug)]
pub struct Category {
    about: About,
    pub(crate) module: &'static str,
    pub(crate) after: &'static [fn() -> &'static Category],
}

impl Category {
    #[doc(hidden)]
    pub const fn new(
        about: About,
        module: &'static str,
        after: &'static [fn() -> &'static Category],
    ) -> Self {
        Self { about, module, after }
    }

    /// The category's name, visibility, documentation and location.
    pub fn about(&self) -> &About {
        &self.about
    }
}

impl PartialEq for Category {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Category {}

/// A function that the runtime calls, and that is no message.
#[derive(Clone, Copy)]
pub enum Hook {
    /// `#[load]`.
    Load(fn(Class)),
    /// `#[initialize]`.
    Initialize(fn(Class)),
    /// `#[init]`.
    Init(InstanceHook),
    /// `#[dealloc]`.
    Dealloc(InstanceHook),
    /// Describes a `#[wraps]` method. It is glue, and runs no user code.
    Wrap(fn() -> Wrapper),
}

/// The contents of a [`Block`].
pub struct BlockParts {
    /// The class that it adds to.
    pub class: &'static ClassDescriptor,
    /// `None` for the class's own methods.
    pub category: Option<&'static Category>,
    /// The protocol that it adopts.
    pub protocol: Option<Protocol>,
    /// Its instance and class methods.
    pub methods: &'static [&'static [Declaration]],
    /// Its hooks, each with its location.
    pub hooks: &'static [(Hook, Source)],
    /// What the types in its signatures can do.
    pub type_ops: &'static dyn DeclaredTypes,
    /// Where it starts.
    pub source: Source,
}

impl BlockParts {
    pub(crate) fn declarations(&self) -> impl Iterator<Item = &'static Declaration> {
        self.methods.iter().copied().flatten()
    }
}

/// One `#[objc_methods]` or `#[objc_category]` block.
pub struct Block(pub(crate) BlockParts);

impl Block {
    /// # Safety
    /// The instance methods and hooks take a reference to `parts.class`.
    pub const unsafe fn new(parts: BlockParts) -> Self {
        Self(parts)
    }
}

/// What a crate hands to start-up.
pub enum Registration {
    /// An `#[objc_class]`.
    Class(&'static ClassDescriptor),
    /// An `#[objc_methods]` or `#[objc_category]` block.
    Block(Block),
    /// An `#[objc_protocol]`.
    Protocol(Protocol),
}

inventory::collect!(Registration);
