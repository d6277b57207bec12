//! Classes: descriptors, method tables, protocols, the caches and the registry.

pub(crate) mod adapter;
mod additive;
pub(crate) mod cache;
pub(crate) mod chain;
pub(crate) mod descriptor;
pub(crate) mod dispatch_table;
pub(crate) mod error;
pub(crate) mod handle_type;
pub(crate) mod imp;
pub(crate) mod loading;
pub(crate) mod lookup;
pub(crate) mod methods;
pub(crate) mod own_chains;
pub(crate) mod patched;
pub(crate) mod protocol;
pub(crate) mod refusal;
pub(crate) mod roots;
pub(crate) mod runtime;
pub(crate) mod slot_numbers;
pub(crate) mod spellings;
pub(crate) mod wrapper;

use std::ops::Deref;
use std::{fmt, iter};

use self::descriptor::ClassDescriptor;
use self::dispatch_table::DispatchTable;
use self::error::ClassError;
use self::protocol::Adoption;
use crate::object::header::Object;
use crate::sync::init_once::InitOnce;
use crate::sync::list::List;
use crate::sync::static_ref::Identity;

/// A class or a metaclass. Classes live until the program exits, so this is `Copy`.
///
/// A class is an object too: it dereferences to [`Object`], takes messages, and is the only
/// instance of its [metaclass](Self::metaclass), which holds its class methods.
///
/// ```standalone_crate
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Dog { base: Object }
///
/// let class = Class::named("Dog")?;
/// assert_eq!(class, Class::of::<Dog>());
/// assert_eq!(class.superclass(), Some(Class::of::<Object>()));
/// assert_eq!(class.instantiate()?.class(), class);
/// # Ok::<(), objc_core::ClassError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Class(pub(crate) Identity<ClassData>);

/// What is read about a class without a lock. The rest is in [`runtime::ClassState`].
#[repr(C)]
pub(crate) struct ClassData {
    object: Object,
    /// The table of this class's instances.
    table: &'static DispatchTable,
    /// The position in the runtime's list of classes.
    index: u32,
    /// The number of ancestors.
    depth: u32,
    name: &'static str,
    path: &'static str,
    superclass: Option<Class>,
    /// For a metaclass, the class that it describes.
    instance: Option<Class>,
    /// The nearest ancestor, or the class itself, that is a Rust type.
    pub(crate) compiled: &'static ClassDescriptor,
    /// Those adopted by this very class. It grows under the runtime lock.
    pub(crate) protocols: List<Adoption>,
    pub(crate) initialization: InitOnce<ClassError>,
}

impl Class {
    /// The class's name, without its module. A metaclass has the name of its class.
    #[doc(alias("class_getName", "NSStringFromClass"))]
    #[inline]
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The class's name with its module, such as `game::pets::Dog`.
    pub fn path(self) -> &'static str {
        self.0.path
    }

    /// The superclass, or `None` for a root. The superclass of a root's metaclass is that root.
    #[doc(alias = "class_getSuperclass")]
    #[inline]
    pub fn superclass(self) -> Option<Self> {
        self.0.superclass
    }

    /// This class, then its superclass, and so on up to the root.
    pub fn ancestry(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |class| class.superclass())
    }

    /// The class of this class, which holds its class methods.
    #[doc(alias = "objc_getMetaClass")]
    #[inline]
    pub fn metaclass(self) -> Self {
        self.0.object.class()
    }

    /// Whether this is a metaclass.
    #[doc(alias = "class_isMetaClass")]
    #[inline]
    pub fn is_metaclass(self) -> bool {
        self.0.instance.is_some()
    }

    /// Whether this class is `other` or inherits from it. Takes the same time at any depth.
    #[doc(alias = "isSubclassOfClass")]
    #[inline]
    pub fn is_subclass_of(self, other: Self) -> bool {
        self.table().is_kind_of(other)
    }

    #[inline(always)]
    pub(crate) fn table(self) -> &'static DispatchTable {
        self.0.table
    }

    /// The class with no superclass that this one descends from.
    #[inline]
    pub(crate) fn root(self) -> Self {
        // The metaclass of every metaclass is that of its root.
        self.metaclass().metaclass().instance_side()
    }

    /// This class, or the class that this metaclass describes.
    #[inline]
    pub(crate) fn instance_side(self) -> Self {
        self.0.instance.unwrap_or(self)
    }

    /// Names one of this class's methods as Objective-C does: `-[Dog speak]` or `+[Dog kingdom]`.
    pub(crate) fn label(self, selector: impl fmt::Display) -> String {
        format!("{}[{self} {selector}]", if self.is_metaclass() { '+' } else { '-' })
    }
}

impl Deref for Class {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.0.object
    }
}

impl From<Class> for &'static Object {
    #[inline(always)]
    fn from(class: Class) -> Self {
        &class.0.get().object
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({self})", if self.is_metaclass() { "Metaclass" } else { "Class" })
    }
}
