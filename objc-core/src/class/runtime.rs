//! The runtime lock, and the state of every class that it guards.
//!
//! 1. Filling a cache, changing a class and reflection take the lock. A cached send never does.
//! 2. No user code runs under it. Dropping a body is user code, so whatever may hold the last
//!    reference to one is [retired](Locked::retire), to be dropped after the lock is released.
//! 3. It is taken before any other lock of this crate, and never while a [`CheckedLock`] is awaited.
//!
//! [`CheckedLock`]: crate::sync::checked_lock::CheckedLock

use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::descriptor::{Category, ClassDescriptor};
use super::isa::{Isa, Mode};
use super::methods::MethodTable;
use super::protocol::Protocol;
use super::{Class, ClassData};
use crate::object::header::Object;
use crate::object::heap::{self, Blueprint};
use crate::send::cache::Caches;
use crate::sync::hazard::Retired;
use crate::sync::init_once::InitOnce;
use crate::sync::list::List;

static RUNTIME: Mutex<Runtime> =
    Mutex::new(Runtime { classes: Vec::new(), protocols: Vec::new(), interceptions: 0 });

pub(crate) type Initializer = Arc<dyn Fn(Class) + Send + Sync>;

pub(crate) struct Runtime {
    classes: Vec<ClassState>,
    pub(crate) protocols: Vec<Protocol>,
    /// How many interceptions there have been.
    pub(crate) interceptions: u64,
}

pub(crate) struct ClassState {
    pub(crate) class: Class,
    /// False while the class is being made, and for good if that fails.
    pub(crate) registered: bool,
    pub(crate) methods: MethodTable,
    /// A root lists its own metaclass too.
    pub(crate) subclasses: Vec<Class>,
    pub(crate) categories: Vec<&'static Category>,
    pub(crate) initializer: Option<Initializer>,
    /// For the class's plain isa and its watched one, each from its first use.
    pub(crate) caches: Vec<Caches>,
}

/// The runtime, locked.
pub(crate) struct Locked {
    // Dropped in this order, by rule 2.
    runtime: MutexGuard<'static, Runtime>,
    garbage: Vec<Box<dyn Send>>,
    pinned: Retired,
}

#[inline]
pub(crate) fn lock() -> Locked {
    Locked { runtime: RUNTIME.lock(), garbage: Vec::new(), pinned: Retired::default() }
}

impl Locked {
    /// Drops `value` once the lock is released.
    pub(crate) fn retire(&mut self, value: impl Send + 'static) {
        self.garbage.push(Box::new(value));
    }

    /// The state, and where to put what leaves a [`Protected`](crate::sync::hazard::Protected).
    #[inline]
    pub(crate) fn split(&mut self) -> (&mut Runtime, &mut Retired) {
        (&mut self.runtime, &mut self.pinned)
    }
}

impl Deref for Locked {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        &self.runtime
    }
}

impl DerefMut for Locked {
    fn deref_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }
}

impl Index<Class> for Runtime {
    type Output = ClassState;

    #[inline]
    fn index(&self, class: Class) -> &ClassState {
        &self.classes[class.0.index as usize]
    }
}

impl IndexMut<Class> for Runtime {
    #[inline]
    fn index_mut(&mut self, class: Class) -> &mut ClassState {
        &mut self.classes[class.0.index as usize]
    }
}

/// What [`Runtime::create`] makes a class from.
pub(crate) struct Plan {
    pub(crate) name: &'static str,
    pub(crate) path: &'static str,
    pub(crate) superclass: Option<Class>,
    pub(crate) compiled: &'static ClassDescriptor,
    /// The blueprint of `compiled`.
    pub(crate) blueprint: &'static Blueprint,
}

impl Runtime {
    /// Makes a class and its metaclass, which nothing can find until they are
    /// [registered](Self::register).
    pub(crate) fn create(&mut self, plan: &Plan) -> Class {
        let index =
            u32::try_from(self.classes.len()).expect("fewer than 2^32 classes fit in memory");
        let new_isa = |above: Option<&Isa>, index, blueprint| -> &'static Isa {
            let lineage = [above.map_or(&[][..], |isa| isa.lineage), &[index]].concat();
            Box::leak(Box::new(Isa::new(Mode::Plain, lineage.leak(), blueprint)))
        };
        let super_meta = plan.superclass.map(Class::metaclass);
        let isa = new_isa(plan.superclass.map(Class::isa), index, Some(plan.blueprint));
        let meta_isa = new_isa(Some(super_meta.map_or(isa, Class::isa)), index + 1, None);
        let root_meta_isa = super_meta.map_or(meta_isa, |meta| meta.metaclass().isa());

        let class = self.push(plan, isa, meta_isa, plan.superclass, None);
        self.push(plan, meta_isa, root_meta_isa, super_meta.or(Some(class)), Some(class));
        class
    }

    fn push(
        &mut self,
        plan: &Plan,
        isa: &'static Isa,
        own_isa: &'static Isa,
        superclass: Option<Class>,
        instance: Option<Class>,
    ) -> Class {
        let data = ClassData {
            object: Object::new(),
            isa,
            index: self.classes.len() as u32,
            depth: isa.lineage.len() as u32 - 1,
            name: plan.name,
            path: plan.path,
            superclass,
            instance,
            compiled: plan.compiled,
            protocols: List::new(),
            initialization: InitOnce::new(),
        };
        let class = heap::allocate_class(data, own_isa);
        isa.bind(class);
        self.classes.push(ClassState {
            class,
            registered: false,
            methods: MethodTable::default(),
            subclasses: Vec::new(),
            categories: Vec::new(),
            initializer: None,
            caches: Vec::new(),
        });
        class
    }

    /// Makes a created class known to its superclass and by its names.
    pub(crate) fn register(&mut self, class: Class) {
        for side in [class, class.metaclass()] {
            self[side].registered = true;
            if let Some(superclass) = side.superclass() {
                self[superclass].subclasses.push(side);
            }
        }
        super::lookup::register_names(class);
    }

    /// Every registered class, metaclasses aside, superclasses first.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Class> {
        let registered = self.classes.iter().filter(|state| state.registered);
        registered.map(|state| state.class).filter(|class| !class.is_metaclass())
    }

    /// Everything that inherits from `class`, however indirectly.
    pub(crate) fn descendants(&self, class: Class) -> impl Iterator<Item = Class> {
        let mut pending = self[class].subclasses.clone();
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(&self[next].subclasses);
            Some(next)
        })
    }
}
