//! [`ClassBuilder`]: subclasses that are made at run time.

use std::fmt;
use std::panic::Location;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::patch::classes;
use super::patch::contents::Contents;
use super::patch::loading::BundleLoad;
use crate::class::descriptor::Field;
use crate::class::error::ClassError;
use crate::class::imp::Imp;
use crate::class::protocol::Protocol;
use crate::class::refusal::MethodError;
use crate::class::runtime::{self, Initializer, NewClass, Runtime};
use crate::class::{Class, lookup};
use crate::limits::MAX_DEPTH;
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::object::ivar::Ivar;
use crate::types::selector::Sel;
use crate::types::source::{About, Source, Visibility};

/// Every [`IvarKey`], held so that leak checkers know that they are still in use.
static KEYS: Mutex<Vec<&'static OnceLock<Class>>> = Mutex::new(Vec::new());

/// Makes a subclass of any class at run time.
///
/// Its objects are values of the nearest compiled ancestor's struct, so an existing object can be
/// moved to it with [`Object::set_class`]. Nothing can find the class, and its name is not
/// reserved, until it is [registered](Self::register). It then lives until the program exits.
/// One that is built in a `#[load]` of a bundle is [defined by](crate::Patch::define_class) its patch.
///
/// ```
/// use objc_core::prelude::*;
///
/// let mut builder = ClassBuilder::new("Counter", Class::of::<Object>())?;
/// let count = builder.add_ivar::<u32>("count")?;
/// builder.add_method(sel!(next), imp!(|this: &Object| -> u32 {
///     count.of(this).map_or(0, |count| count.update(|n| { *n += 1; *n }))
/// }))?;
/// let counter = builder.register()?.instantiate()?;
///
/// assert_eq!(msg_send![counter, next => u32], 1);
/// assert_eq!(msg_send![counter, next => u32], 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "objc_allocateClassPair")]
#[must_use = "the class does not exist until it is registered"]
pub struct ClassBuilder {
    name: String,
    superclass: Class,
    /// By the side of the superclass that each extends.
    methods: HashMap<(Class, Sel), Imp>,
    protocols: Vec<Protocol>,
    ivars: Vec<AddedIvar>,
    initializer: Option<Initializer>,
    /// Set in a `#[load]` of a bundle, whose patch then defines the class.
    in_bundle: Option<InBundle>,
}

struct InBundle {
    load: BundleLoad,
    class: Class,
    fields: Vec<&'static Field>,
}

struct AddedIvar {
    name: String,
    source: Source,
    describe: fn(About) -> Field,
    /// Where its [`IvarKey`] finds the class.
    owner: &'static OnceLock<Class>,
}

impl AddedIvar {
    /// Gives the ivar to `class`, and describes it.
    fn register(self, class: Class) -> Field {
        self.owner.get_or_init(|| class);
        let name = String::leak(self.name);
        (self.describe)(About {
            name,
            visibility: Visibility::Private,
            doc: "",
            source: self.source,
        })
    }
}

impl ClassBuilder {
    /// Starts a class.
    ///
    /// # Errors
    /// If the name is taken or unusable, `superclass` is a metaclass, or the hierarchy would be
    /// deeper than [`MAX_DEPTH`].
    pub fn new(name: &str, superclass: Class) -> Result<Self, ClassError> {
        check_definition(name, superclass)?;
        let in_bundle = match BundleLoad::current() {
            Some(load) => {
                let class = classes::claim_class(load.0.patch, name, superclass)?;
                Some(InBundle { load, class, fields: Vec::new() })
            }
            None => check_free(name).map(|()| None)?,
        };
        Ok(Self {
            in_bundle,
            name: name.to_owned(),
            superclass,
            methods: HashMap::default(),
            protocols: Vec::new(),
            ivars: Vec::new(),
            initializer: None,
        })
    }

    /// Adds an instance method. In an override, [`original!`](crate::original) is `super`.
    ///
    /// # Errors
    /// As [`Class::add_method`].
    #[doc(alias = "class_addMethod")]
    pub fn add_method(&mut self, selector: Sel, imp: Imp) -> Result<&mut Self, MethodError> {
        self.add(self.superclass, selector, imp)
    }

    /// Adds a class method.
    ///
    /// # Errors
    /// As [`Class::add_method`].
    pub fn add_class_method(&mut self, selector: Sel, imp: Imp) -> Result<&mut Self, MethodError> {
        self.add(self.superclass.metaclass(), selector, imp)
    }

    fn add(&mut self, side: Class, selector: Sel, imp: Imp) -> Result<&mut Self, MethodError> {
        if self.methods.contains_key(&(side, selector)) {
            return Err(MethodError::AddedTwice { selector });
        }
        runtime::lock().check_inherited(side, selector, &imp)?;
        self.methods.insert((side, selector), imp);
        Ok(self)
    }

    /// Declares that the class conforms to `protocol`.
    #[doc(alias = "class_addProtocol")]
    pub fn add_protocol(&mut self, protocol: Protocol) -> &mut Self {
        self.protocols.push(protocol);
        self
    }

    /// Gives each instance an [`Ivar`], which starts as `T::default()` when it is first used.
    ///
    /// # Errors
    /// If this class has an ivar of that name already. An inherited name may be used again.
    #[doc(alias = "class_addIvar")]
    #[track_caller]
    pub fn add_ivar<T: Default + Send + Sync + 'static>(
        &mut self,
        name: &str,
    ) -> Result<IvarKey<T>, ClassError> {
        let mut fields = self.in_bundle.iter().flat_map(|it| &it.fields);
        if self.ivars.iter().any(|it| it.name == name) || fields.any(|it| it.about().name == name) {
            return Err(ClassError::DuplicateIvar(name.to_owned()));
        }
        if let Some(InBundle { class, fields, .. }) = &mut self.in_bundle {
            let (key, field) = classes::reserve_ivar(*class, name);
            fields.push(field);
            return Ok(key);
        }
        let key = IvarKey::new();
        self.ivars.push(AddedIvar {
            name: name.to_owned(),
            source: Source::at(Location::caller()),
            // It is an attachment, so nothing uses the offset.
            describe: |about| Field::new::<Ivar<T>>(about, 0),
            owner: &key.0.1,
        });
        Ok(key)
    }

    /// Gives the class an `#[initialize]` of its own, in place of the inherited one.
    pub fn set_initialize(
        &mut self,
        initialize: impl Fn(Class) + Send + Sync + 'static,
    ) -> &mut Self {
        self.initializer = Some(Arc::new(initialize));
        self
    }

    /// Makes the class. It gets no `#[load]`, and is initialized on first use like any other.
    ///
    /// # Errors
    /// If the name has been taken, or the superclass has gained a conflicting method, since the
    /// builder checked.
    #[doc(alias = "objc_registerClassPair")]
    pub fn register(self) -> Result<Class, ClassError> {
        if let Some(in_bundle) = &self.in_bundle {
            return self.register_in(in_bundle);
        }
        let Self { name, superclass, methods, protocols, ivars, initializer, .. } = self;
        let mut runtime = runtime::lock();
        check_free(&name)?;
        for (&(side, selector), imp) in &methods {
            runtime
                .check_inherited(side, selector, imp)
                .map_err(|error| ClassError::Method(Box::new(error)))?;
        }

        let class = runtime.create_subclass(name, superclass);
        runtime[class].initializer = initializer;
        runtime[class].methods.reserve(methods.len());
        for ((side, selector), imp) in methods {
            runtime.install(
                if side.is_metaclass() { class.metaclass() } else { class },
                selector,
                imp,
            );
        }
        for protocol in protocols {
            class.adopt(protocol);
        }
        if !ivars.is_empty() {
            let fields = ivars.into_iter().map(|ivar| ivar.register(class));
            class.attach(&lookup::ADDED_FIELDS, || fields.collect());
        }
        runtime.register(class);
        Ok(class)
    }

    fn register_in(&self, bundle: &InBundle) -> Result<Class, ClassError> {
        let &InBundle { load, class, ref fields } = bundle;
        for (&(side, selector), imp) in &self.methods {
            let side = if side.is_metaclass() { class.metaclass() } else { class };
            let added = load.add_method((side, selector), imp);
            added.map_err(|error| ClassError::Method(Box::new(error)))?;
        }
        let mut parts = Contents::new(load.0.patch);
        parts.classes.push(class);
        parts.fields.extend(fields.iter().map(|&field| (class, field)));
        parts.protocols.extend(self.protocols.iter().map(|&protocol| (class, protocol)));
        parts.initializers.extend(self.initializer.clone().map(|it| (class, it)));
        load.add_parts(&parts).map(|()| class)
    }
}

impl Runtime {
    /// Makes a class with nothing of its own, which is not yet registered.
    pub(super) fn create_subclass(&mut self, name: String, superclass: Class) -> Class {
        let name = String::leak(name);
        self.create(&NewClass {
            name,
            path: name,
            superclass: Some(superclass),
            compiled: superclass.0.compiled,
            blueprint: superclass.table().blueprint.expect("the superclass is no metaclass"),
            instance_slots: 0,
            class_slots: 0,
        })
    }
}

/// Whether a class could have this name and superclass, if no other has the name.
pub(super) fn check_definition(name: &str, superclass: Class) -> Result<(), ClassError> {
    if name.is_empty() || name.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"') {
        return Err(ClassError::InvalidName(name.to_owned()));
    }
    if superclass.is_metaclass() {
        return Err(ClassError::Metaclass(superclass));
    }
    if superclass.ancestry().count() >= MAX_DEPTH {
        return Err(ClassError::TooDeep(superclass));
    }
    Ok(())
}

fn check_free(name: &str) -> Result<(), ClassError> {
    if lookup::is_taken(name) { Err(ClassError::NameTaken(name.to_owned())) } else { Ok(()) }
}

impl fmt::Debug for ClassBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClassBuilder({}: {})", self.name, self.superclass)
    }
}

/// Reaches an ivar that was added with [`ClassBuilder::add_ivar`] or
/// [`Patch::add_ivar`](crate::Patch::add_ivar).
pub struct IvarKey<T: 'static>(&'static (AttachmentKey<Ivar<T>>, OnceLock<Class>));

impl<T> IvarKey<T> {
    /// A key whose class is not known yet.
    fn new() -> Self {
        let key: &'static _ = Box::leak(Box::new((AttachmentKey::new(), OnceLock::new())));
        KEYS.lock().push(&key.1);
        Self(key)
    }

    pub(super) fn for_class(class: Class) -> Self {
        let key = Self::new();
        key.0.1.get_or_init(|| class);
        key
    }
}

impl<T: Default + Send + Sync> IvarKey<T> {
    /// The object's ivar, if the object is a kind of the class that has it.
    #[doc(alias = "object_getIvar")]
    #[inline]
    pub fn of(self, object: &Object) -> Option<&Ivar<T>> {
        let (key, class) = self.0;
        object.table().is_kind_of(*class.get()?).then(|| object.attach(key, Ivar::default))
    }
}

impl<T> Clone for IvarKey<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for IvarKey<T> {}

impl<T> fmt::Debug for IvarKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IvarKey<{}>", std::any::type_name::<T>())
    }
}
