//! [`Destination`]: where a message goes.
#![allow(unsafe_code)]

use std::ptr;

use crate::class::Class;
use crate::class::dispatch_table::{DETACHED, DispatchTable};
use crate::object::header::Object;
use crate::object::traits::{ObjcClass, ObjectType, Subclass};
use crate::types::abi::Code;
use crate::types::signature::TypedSel;

/// A receiver, and the table in which to look for its method: its own, or a superclass's.
///
/// Invariant: the receiver is an instance of the table's class, or the table is `DETACHED`. So
/// whatever is found in the table can be called with the receiver, on that object's thread.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    receiver: &'a Object,
    table: &'static DispatchTable,
}

impl<'a> Destination<'a> {
    /// For an ordinary send.
    #[inline(always)]
    pub(crate) fn of(receiver: &'a Object) -> Self {
        Self { receiver, table: receiver.table() }
    }

    /// # Safety
    /// `receiver` is an instance of the class of `table`, or `table` is `DETACHED`.
    #[inline(always)]
    pub(super) unsafe fn starting_at(receiver: &'a Object, table: &'static DispatchTable) -> Self {
        Self { receiver, table }
    }

    /// For a send to `super` in an instance method of `T`.
    #[inline(always)]
    pub(super) fn instance_super<T: Subclass>(receiver: &'a T) -> Self {
        let receiver = receiver.as_object();
        let table =
            if receiver.is_allocated() { T::Super::DESCRIPTOR.table.get() } else { DETACHED };
        Self { receiver, table }
    }

    /// For a send to `super` in a method of `class`, if the receiver is a kind of that.
    pub(super) fn above(receiver: &'a Object, class: Class) -> Option<Self> {
        let table = class.superclass()?.table();
        let is_reachable = receiver.table().is_kind_of(class) && receiver.is_on_this_thread();
        is_reachable.then_some(Self { receiver, table })
    }

    /// For a send to `super` in a class method of `T`.
    ///
    /// # Panics
    /// If `class` does not inherit from the superclass of `T`.
    #[inline]
    #[track_caller]
    pub(super) fn class_super<T: Subclass>(class: Class) -> Self {
        let start = T::Super::DESCRIPTOR.registered().map(Class::metaclass);
        match start.filter(|&start| Object::table(&class).is_kind_of(start)) {
            Some(start) => Self { receiver: class.into(), table: start.table() },
            None => unrelated(class, T::DESCRIPTOR.parts.about.name),
        }
    }

    #[inline(always)]
    pub(super) fn receiver(self) -> &'a Object {
        self.receiver
    }

    #[inline(always)]
    pub(super) fn table(self) -> &'static DispatchTable {
        self.table
    }

    /// False for a local object of another thread, to which nothing may be sent.
    #[inline(always)]
    pub(super) fn is_on_this_thread(self) -> bool {
        // SAFETY: the receiver is an instance of the table's class, and so is a local object.
        !self.table.is_local || unsafe { self.receiver.is_local_to_this_thread() }
    }

    /// The cached code for `message`, if it is in its first-choice bucket and may be called here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn probe(self, message: &'static TypedSel) -> Option<Code> {
        // SAFETY: only a local class has marked keys, and the receiver is an instance of it.
        let is_ours = || unsafe { self.receiver.is_local_to_this_thread() };
        self.table.codes.first_or_marked(message.address(), is_ours)
    }

    /// The cached code for `message`, wherever it is, if it may be called here.
    #[inline(always)]
    pub(super) fn cached_code(self, message: &'static TypedSel) -> Option<Code> {
        self.table.codes.get(self.table.code_key(message)).filter(|_| self.is_on_this_thread())
    }

    /// Whether the look-up starts above the receiver's class.
    pub(super) fn is_super(self) -> bool {
        self.table.class() != self.receiver.table().class()
    }

    /// Initializes the receiver's class if need be, which may give the receiver another table.
    #[inline(always)]
    pub(super) fn initialized(self) -> Self {
        if self.table.is_ready() { self } else { self.after_initializing() }
    }

    #[cold]
    fn after_initializing(self) -> Self {
        let Some(class) = self.table.class().filter(|class| !class.is_initialized()) else {
            return self;
        };
        let is_own_table = ptr::eq(self.table, self.receiver.table());
        // A failure is reported by the look-up that follows.
        if class.initialize().is_ok() && is_own_table { Self::of(self.receiver) } else { self }
    }
}

#[cold]
#[track_caller]
fn unrelated(class: Class, own: &str) -> ! {
    panic!(
        "`super` in a method of `{own}` was given the unrelated class `{class}`; pass the method's own receiver"
    )
}
