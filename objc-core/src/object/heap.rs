//! Where objects live, and how they die.
//!
//! An allocation is padding, then a [`Header`], then the value, which starts with its [`Object`].
//! The header is outside the value because `Drop::drop` gets a `&mut` to all of the value while weak
//! handles still read the counts.
//!
//! 1. An `Object` is *allocated*, meaning that its isa is not `DETACHED`, exactly while it is at the
//!    start of a value in such an allocation and nobody can have a `&mut` to it. [`allocate`] sets
//!    the isa, and [`take_down`] resets it before any field is dropped.
//! 2. An allocated object's isa always has the [`Blueprint`] of the value's Rust type. An isa with
//!    no blueprint belongs to a metaclass, and its objects are immortal [`ClassData`].
//! 3. A reference to an allocated object is borrowed from a strong handle, so it may be retained.
//! 4. An `&Object` covers one word. The allocation's provenance is exposed, and [`whole`] picks it
//!    up again for whatever reaches further.
//! 5. An object in `DEFERRED` has lost its last strong handle, so the queue owns it.
//! 6. Once the value has been dropped, its first word points to the allocation's [`Shape`], for the
//!    last weak handle to free the memory with.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::attachment::Attachments;
use super::header::Object;
use super::traits::{ObjcClass, ObjectType};
use crate::class::descriptor::Constructor;
use crate::class::dispatch_table::{DETACHED, DispatchTable};
use crate::class::{Class, ClassData};
use crate::sync::counts::Counts;
use crate::sync::static_ref::{AtomicRef, Identity};
use crate::types::abi::{Arguments, Code};
use crate::types::ty::DropFn;
use crate::unwind::Unwinding;

/// What comes just before the value in every allocation.
#[repr(C)]
pub(super) struct Header {
    pub(super) attachments: Attachments,
    pub(super) counts: Counts,
}

/// How to set up and take down the values of one Rust type.
pub(crate) struct Blueprint {
    pub(crate) shape: Shape,
    /// `None` if the type is not `Default`.
    pub(crate) constructor: Option<Constructor>,
    /// Superclass first.
    pub(crate) init: Vec<InstanceHook>,
    /// Subclass first.
    pub(crate) dealloc: Vec<InstanceHook>,
    /// The offset and drop function of everything to drop, subclass first.
    pub(crate) teardown: Vec<(usize, DropFn)>,
    /// The blueprint from the latest rebuild of the bundle that defines the type.
    pub(crate) rebuilt: OnceLock<AtomicRef<Blueprint>>,
}

impl Blueprint {
    /// The blueprint whose functions are to run.
    #[inline(always)]
    pub(crate) fn latest(&self) -> &Self {
        if cfg!(feature = "bundles")
            && let Some(rebuilt) = self.rebuilt.get()
        {
            return rebuilt.get();
        }
        self
    }

    /// `newer` must describe the same type, laid out in the same way.
    pub(crate) fn supersede(&self, newer: &'static Self) {
        self.rebuilt.get_or_init(|| AtomicRef::new(newer)).set(newer);
    }
}

/// An `#[init]` or `#[dealloc]` function.
#[derive(Clone, Copy)]
pub struct InstanceHook(Code);

impl InstanceHook {
    /// Erases the receiver's type, for which whoever registers the hook vouches.
    pub const fn new<T: ObjcClass>(hook: fn(&T)) -> Self {
        Self(Code::new(hook as *const ()).expect("a function pointer is not null"))
    }

    /// # Safety
    /// `object` is a live object of the hook's class, with the provenance of its allocation.
    #[inline]
    pub(crate) unsafe fn run(self, object: *const Object) {
        // SAFETY: `new` took a `fn(&T)`.
        unsafe { ().call(self.0, object.cast()) }
    }
}

/// The layout of an allocation, and the offset of the value in it.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    layout: Layout,
    offset: usize,
}

impl Shape {
    pub(crate) const fn of<T>() -> Self {
        match Layout::new::<Header>().extend(Layout::new::<T>()) {
            Ok((layout, offset)) => Self { layout, offset },
            Err(_) => panic!("the class is too large to allocate"),
        }
    }

    /// # Safety
    /// `object` was allocated with this shape, and nothing uses it any more.
    #[inline]
    pub(super) unsafe fn free(self, object: NonNull<Object>) {
        // SAFETY: `allocate` put the value `offset` bytes into an allocation of this layout.
        unsafe { alloc::dealloc(object.as_ptr().cast::<u8>().sub(self.offset), self.layout) }
    }
}

/// Moves `value` to the heap as an object with one strong handle, which the caller owns.
///
/// # Safety
/// `T` starts with an `Object`, and `isa` suits it by rule 2.
#[inline(always)]
pub(super) unsafe fn allocate<T>(value: T, isa: &'static DispatchTable) -> NonNull<Object> {
    let Shape { layout, offset } = const { Shape::of::<T>() };
    // SAFETY: the layout is not empty. It has room for a `T` at `offset`, and for the header just
    // before it, where that is aligned because an `Object` is aligned at least as strictly.
    unsafe {
        let Some(start) = NonNull::new(alloc::alloc(layout)) else {
            alloc::handle_alloc_error(layout)
        };
        start.expose_provenance();
        let object = start.add(offset).cast::<Object>();
        let header = Header { attachments: Attachments::new(), counts: Counts::new() };
        object.cast::<Header>().sub(1).write(header);
        object.cast::<T>().write(value);
        object.as_ref().isa_field().set(isa);
        object
    }
}

/// Makes a class object, whose one strong handle is never released.
pub(crate) fn allocate_class(data: ClassData, isa: &'static DispatchTable) -> Class {
    assert!(isa.blueprint.is_none(), "a class is an instance of a metaclass");
    // SAFETY: `ClassData` is `repr(C)` and starts with an `Object`, and `isa` is a metaclass's.
    Class(Identity::new(unsafe { allocate(data, isa).cast().as_ref() }))
}

/// Points `object` at another isa for the same Rust type.
pub(crate) fn set_isa(object: &Object, isa: &'static DispatchTable) {
    let blueprint = |isa: &DispatchTable| isa.blueprint.map(ptr::from_ref);
    let is_allocated = object.is_allocated() && !ptr::eq(isa, DETACHED);
    assert!(
        is_allocated && blueprint(object.isa()) == blueprint(isa),
        "an object keeps its layout"
    );
    object.isa_field().set(isa);
}

/// A pointer to `object` that reaches all of its allocation, if it has one.
#[inline(always)]
pub(crate) fn whole(object: &Object) -> *const Object {
    ptr::with_exposed_provenance(ptr::from_ref(object).expose_provenance())
}

/// # Safety
/// `object` comes from [`allocate`], and its memory is not freed during `'a`.
#[inline(always)]
unsafe fn header<'a>(object: *const Object) -> &'a Header {
    // SAFETY: `allocate` wrote the header just before the value.
    unsafe { &*object.cast::<Header>().sub(1) }
}

/// # Safety
/// `object` comes from [`allocate`], and its memory is not freed during `'a`.
#[inline(always)]
pub(super) unsafe fn counts<'a>(object: *const Object) -> &'a Counts {
    // SAFETY: the object is in an allocation that lasts for `'a`.
    unsafe { &header(object).counts }
}

/// The header of `object`, if it is allocated.
#[inline]
pub(super) fn header_of(object: &Object) -> Option<&Header> {
    // SAFETY: an allocated object comes from `allocate`, and a reference to it keeps it alive.
    object.is_allocated().then(|| unsafe { header(whole(object)) })
}

#[inline]
pub(super) fn counts_of(object: &Object) -> Option<&Counts> {
    header_of(object).map(|header| &header.counts)
}

/// Gives up a weak handle, and frees the memory if nothing else needs it.
///
/// # Safety
/// The caller owns a weak count of `object`, and does not use it again.
#[inline]
pub(super) unsafe fn release_weak(object: NonNull<Object>) {
    // SAFETY: the caller's count keeps the memory until it is given up. If it was the last, the
    // value has been dropped and has left the shape in its place (rule 6).
    unsafe {
        if counts(object.as_ptr()).release_weak() {
            object.cast::<&Shape>().read().free(object);
        }
    }
}

#[inline]
pub(super) fn downcast<T: ObjectType + ?Sized>(object: &Object) -> Option<&T> {
    // SAFETY: `T` accepts the object, and the result borrows from it.
    T::accepts(object).then(|| unsafe { T::view(whole(object)) })
}

pub(super) fn as_class(object: &Object) -> Option<Class> {
    let is_class = object.is_allocated() && object.isa().blueprint.is_none();
    // SAFETY: an allocated object with no blueprint is a `ClassData`, which is never freed.
    is_class.then(|| Class(Identity::new(unsafe { &*whole(object).cast() })))
}

/// How many deallocations run inside each other on one thread before further ones are queued.
const MAX_NESTING: usize = 64;

// Neither has a destructor, so both still work while the thread ends.
thread_local! {
    static NESTING: Cell<usize> = const { Cell::new(0) };
    /// Empty unless `NESTING` is at its limit.
    static DEFERRED: ManuallyDrop<RefCell<VecDeque<NonNull<Object>>>> =
        const { ManuallyDrop::new(RefCell::new(VecDeque::new())) };
}

/// Deallocates `object`. A chain of objects that own each other takes bounded stack.
///
/// # Safety
/// The caller has just released the last strong handle to `object`.
#[inline(never)]
pub(super) unsafe fn destroy(object: NonNull<Object>) {
    // SAFETY: the memory is ours, and with nothing to run or drop, nothing else is left to do.
    unsafe {
        if let Some(blueprint) = object.as_ref().isa().blueprint.map(Blueprint::latest)
            && blueprint.dealloc.is_empty()
            && blueprint.teardown.is_empty()
            && !counts(object.as_ptr()).has_had_weak()
            && header(object.as_ptr()).attachments.is_empty()
        {
            return blueprint.shape.free(object);
        }
    }
    let outer = NESTING.get();
    if outer == MAX_NESTING {
        return defer(object);
    }
    let mut unwinding = Unwinding::default();
    NESTING.set(outer + 1);
    // SAFETY: the last strong handle has gone, so the object is ours.
    unsafe { take_down(object, &mut unwinding) };
    if outer + 1 == MAX_NESTING {
        take_down_deferred(&mut unwinding);
    }
    NESTING.set(outer);
    unwinding.resume();
}

#[cold]
fn defer(object: NonNull<Object>) {
    DEFERRED.with(|queue| queue.borrow_mut().push_back(object));
}

#[cold]
fn take_down_deferred(unwinding: &mut Unwinding) {
    while let Some(object) = DEFERRED.with(|queue| queue.borrow_mut().pop_front()) {
        // SAFETY: the queue owned the object, which has no strong handle.
        unsafe { take_down(object, unwinding) };
    }
    DEFERRED.with(|queue| queue.borrow_mut().shrink_to_fit());
}

/// Runs the `dealloc` hooks, drops the fields and attachments, and frees the memory. Never unwinds.
///
/// # Safety
/// As for [`destroy`].
#[inline(always)]
unsafe fn take_down(object: NonNull<Object>, unwinding: &mut Unwinding) {
    // SAFETY: the memory is ours until it is freed below.
    let Header { attachments, counts } = unsafe { header(object.as_ptr()) };
    // SAFETY: as above, and this is not used once the fields are being dropped.
    let base = unsafe { object.as_ref() };
    let blueprint = base.isa().blueprint.expect("a class object is immortal").latest();

    if !blueprint.dealloc.is_empty() && counts.begin_dying() {
        for hook in &blueprint.dealloc {
            // SAFETY: the hook is for this type or a superclass, and `begin_dying` holds a handle.
            unwinding.run(|| unsafe { hook.run(object.as_ptr()) });
        }
        if counts.strong() > 1 {
            // A hook kept a handle. The fields live as long as it does, but answer no messages.
            base.isa_field().set(base.isa().deallocated());
        }
        if !counts.release() {
            return;
        }
    }

    base.isa_field().set(DETACHED);
    for &(offset, drop) in &blueprint.teardown {
        // SAFETY: the blueprint lists each part of this type once, and no handle is left.
        unwinding.run(|| unsafe { drop(object.as_ptr().cast::<u8>().add(offset)) });
    }
    if !attachments.is_empty() {
        // SAFETY: an attachment is borrowed only through the object, which is gone.
        unsafe { attachments.drop_all(unwinding) };
    }
    // SAFETY: the value is gone, and its first word has room for a reference (rule 6).
    unsafe { object.cast::<&Shape>().write(&blueprint.shape) };
    if counts.release_value() {
        // SAFETY: no handle of either kind is left.
        unsafe { blueprint.shape.free(object) };
    }
}
