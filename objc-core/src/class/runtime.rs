//! The runtime lock, and the state of every class that it guards.
//!
//! 1. Filling a cache, changing a class and reflection take the lock. A cached send never does.
//! 2. No user code runs under it. Dropping a body is user code, so whatever may hold the last
//!    reference to one is [retired](Locked::retire), to be dropped after the lock is released.
//! 3. It is taken before any other lock of this crate, and never while a [`CheckedLock`] is awaited.
//!
//! [`CheckedLock`]: crate::sync::checked_lock::CheckedLock

use std::collections::BTreeMap;
use std::mem;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::cache::CacheWriter;
use super::descriptor::{Category, ClassDescriptor, Declaration, Field};
use super::dispatch_table::DispatchTable;
use super::methods::MethodTable;
use super::patched::PatchName;
use super::protocol::Protocol;
use super::spellings::Snapshot;
use super::{Class, ClassData, slot_numbers};
use crate::object::header::Object;
use crate::object::heap::{self, Blueprint};
use crate::sync::hazard::Retired;
use crate::sync::init_once::InitOnce;
use crate::sync::list::List;
use crate::types::selector::Sel;

static RUNTIME: Mutex<Runtime> = Mutex::new(Runtime {
    classes: Vec::new(),
    protocols: Vec::new(),
    declarations: BTreeMap::new(),
    interceptions: 0,
});

pub(crate) type Initializer = Arc<dyn Fn(Class) + Send + Sync>;

pub(crate) struct Runtime {
    classes: Vec<ClassState>,
    pub(crate) protocols: Vec<Protocol>,
    /// The declarations that have a slot, each with its class, by the address of their typed selector.
    pub(super) declarations: BTreeMap<usize, (Class, &'static Declaration)>,
    /// How many interceptions there have been.
    pub(crate) interceptions: u64,
}

pub(crate) struct ClassState {
    pub(crate) class: Class,
    /// False while the class is being made, and for good if that fails.
    pub(crate) registered: bool,
    /// True while the patch or bundle that defines the class is not applied. Its objects take
    /// messages, but no name or list leads to it.
    pub(crate) is_hidden: bool,
    pub(crate) methods: MethodTable,
    /// A root lists its own metaclass too.
    pub(crate) subclasses: Vec<Class>,
    pub(crate) categories: Vec<&'static Category>,
    pub(crate) initializer: Option<Initializer>,
    /// Those of patches, oldest first. The last takes the place of `initializer`.
    pub(crate) patch_initializers: Vec<(PatchName, Initializer)>,
    /// The ivars that the patch which defines the class has given it.
    pub(crate) patch_fields: &'static [Field],
    /// One for each of the class's dispatch tables that has been used, the ordinary one first.
    pub(super) cache_writers: Vec<CacheWriter>,
    pub(super) overflow_table: Option<&'static DispatchTable>,
    /// The slots that are this class's own, and that no declaration has yet.
    pub(super) free_slots: Range<usize>,
    /// The selectors of the methods that the class was registered with.
    pub(super) first_selectors: Box<[Sel]>,
    /// The selectors that it had when a look-up first failed.
    pub(super) first_snapshot: Option<&'static Snapshot>,
}

impl ClassState {
    pub(crate) fn current_initializer(&self) -> Option<Initializer> {
        let patched = self.patch_initializers.last().map(|(_, initializer)| initializer);
        patched.or(self.initializer.as_ref()).cloned()
    }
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
pub(crate) struct NewClass {
    pub(crate) name: &'static str,
    pub(crate) path: &'static str,
    pub(crate) superclass: Option<Class>,
    pub(crate) compiled: &'static ClassDescriptor,
    /// The blueprint of `compiled`.
    pub(crate) blueprint: &'static Blueprint,
    /// How many slots its own instance methods need, and how many its class methods.
    pub(crate) instance_slots: usize,
    pub(crate) class_slots: usize,
}

impl Runtime {
    /// Makes a class and its metaclass, which nothing can find until they are
    /// [registered](Self::register).
    pub(crate) fn create(&mut self, new: &NewClass) -> Class {
        let index =
            u32::try_from(self.classes.len()).expect("fewer than 2^32 classes fit in memory");
        let lineage = |above: Option<&DispatchTable>, index| -> &'static [u32] {
            [above.map_or(&[][..], |table| table.lineage), &[index]].concat().leak()
        };

        let above = new.superclass.map(Class::table);
        let slots_above =
            new.superclass.or(self.first_root()).map_or(1, |it| it.table().slot_count());
        let slots = slot_numbers::behind(slots_above, new.instance_slots);
        let table =
            DispatchTable::for_new_class(lineage(above, index), Some(new.blueprint), slots.end);

        // A root's metaclass inherits from the root.
        let meta_superclass = new.superclass.map(Class::metaclass);
        let meta_above = meta_superclass.map_or(table, Class::table);
        let meta_slots = slot_numbers::behind(meta_above.slot_count(), new.class_slots);
        let meta_lineage = lineage(Some(meta_above), index + 1);
        let meta_table = DispatchTable::for_new_class(meta_lineage, None, meta_slots.end);
        let root_meta_table = meta_superclass.map_or(meta_table, |meta| meta.metaclass().table());

        let class = self.push(new, table, meta_table, new.superclass, None);
        let meta = self.push(
            new,
            meta_table,
            root_meta_table,
            meta_superclass.or(Some(class)),
            Some(class),
        );
        self[class].free_slots = slots;
        self[meta].free_slots = meta_slots;
        class
    }

    /// Makes a class object whose instances have `table`, and which itself has `own_table`.
    fn push(
        &mut self,
        new: &NewClass,
        table: &'static DispatchTable,
        own_table: &'static DispatchTable,
        superclass: Option<Class>,
        instance: Option<Class>,
    ) -> Class {
        let data = ClassData {
            object: Object::new(),
            table,
            index: self.classes.len() as u32,
            depth: table.lineage.len() as u32 - 1,
            name: new.name,
            path: new.path,
            superclass,
            instance,
            compiled: new.compiled,
            protocols: List::new(),
            initialization: InitOnce::new(),
        };
        let class = heap::allocate_class(data, own_table);
        table.set_class(class);
        self.classes.push(ClassState {
            class,
            registered: false,
            is_hidden: true,
            methods: MethodTable::default(),
            subclasses: Vec::new(),
            categories: Vec::new(),
            initializer: None,
            patch_initializers: Vec::new(),
            patch_fields: &[],
            cache_writers: Vec::new(),
            overflow_table: None,
            free_slots: 0..0,
            first_selectors: Box::default(),
            first_snapshot: None,
        });
        class
    }

    pub(super) fn first_class(&self) -> Option<Class> {
        self.classes.first().map(|state| state.class)
    }

    /// Makes a created class known to its superclass and by its names.
    pub(crate) fn register(&mut self, class: Class) {
        self.register_hidden(class);
        self.show(class);
    }

    /// Makes a created class known to its superclass alone.
    pub(crate) fn register_hidden(&mut self, class: Class) {
        for side in [class, class.metaclass()] {
            self[side].registered = true;
            self[side].first_selectors = self[side].methods.keys().copied().collect();
            if let Some(superclass) = side.superclass() {
                self[superclass].subclasses.push(side);
            }
        }
        super::lookup::count_class();
    }

    /// Lets names and lists lead to a registered class.
    pub(crate) fn show(&mut self, class: Class) {
        if mem::replace(&mut self[class].is_hidden, false) {
            super::lookup::register_names(class);
        }
    }

    /// Undoes [`show`](Self::show).
    pub(crate) fn hide(&mut self, class: Class) {
        self[class].is_hidden = true;
        super::lookup::release_names(class);
    }

    /// Every class that can be found, metaclasses aside, superclasses first.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Class> {
        self.registered_classes().filter(|&class| !self[class].is_hidden)
    }

    /// As [`classes`](Self::classes), with the hidden ones.
    pub(crate) fn registered_classes(&self) -> impl Iterator<Item = Class> {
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
