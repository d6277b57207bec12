//! Making objects, which first initializes their class.

use crate::class::Class;
use crate::class::descriptor::ClassDescriptor;
use crate::class::error::ClassError;
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::ObjcClass;

impl<T: ObjcClass> Id<T> {
    /// Makes `value` an object, and runs its `#[init]` hooks, superclass first.
    ///
    /// # Panics
    /// As [`Class::of`] does: this counts as a first message to the class.
    #[doc(alias("alloc", "class_createInstance"))]
    #[inline]
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self::with_class(value, Class::of::<T>())
    }
}

impl<T: ObjcClass + Default> Default for Id<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl Class {
    /// A new object of this class, from the `Default` value of its struct.
    ///
    /// # Errors
    /// If the struct is not `Default`, this is a metaclass, or the class failed to initialize.
    #[doc(alias("new", "class_createInstance"))]
    pub fn instantiate(self) -> Result<Id<Object>, ClassError> {
        self.prepare_instances(self.0.compiled)?;
        match self.table().blueprint.and_then(|blueprint| blueprint.latest().constructor) {
            Some(construct) => Ok(construct(self)),
            None => Err(ClassError::NotDefault(self)),
        }
    }

    /// Makes `value` an object of this class, which is `T` or was built on `T` at run time.
    ///
    /// # Errors
    /// If `T` is another type, this is a metaclass, or the class failed to initialize.
    pub fn instantiate_with<T: ObjcClass>(self, value: T) -> Result<Id<T>, ClassError> {
        self.prepare_instances(T::DESCRIPTOR)?;
        Ok(Id::with_class(value, self))
    }

    /// Checks that values of the type `compiled` can be instances, and initializes the class.
    #[inline]
    pub(crate) fn prepare_instances(self, compiled: &ClassDescriptor) -> Result<(), ClassError> {
        if self.is_metaclass() {
            return Err(ClassError::Metaclass(self));
        }
        if !self.0.compiled.is(compiled) {
            let (expected, found) = (self.0.compiled.parts.about.name, compiled.parts.about.name);
            return Err(ClassError::Layout { class: self, expected, found });
        }
        self.initialize().map(drop)
    }
}
