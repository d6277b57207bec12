//! Where objects live, and how they die.
//!
//! An allocation is padding, then a [`Header`], then the value, which starts with its [`Object`].
//! The header is outside the value because `Drop::drop` gets a `&mut` to all of the value while weak
//! handles still read the counts. A local object has a [`LocalHeader`] before the usual one.
//!
//! 1. An `Object` is *allocated*, meaning that its table is not `DETACHED`, exactly while it is at the
//!    start of a value in such an allocation and nobody can have a `&mut` to it. [`allocate`] sets
//!    the table, and [`take_down`] resets it before any field is dropped.
//! 2. An allocated object's table always has the [`Blueprint`] of the value's Rust type. A dispatch table with
//!    no blueprint belongs to a metaclass, and its objects are immortal [`ClassData`].
//! 3. A reference to an allocated object is borrowed from a strong handle, so it may be retained.
//! 4. An `&Object` covers one word. The allocation's provenance is exposed, and [`whole`] picks it
//!    up again for whatever reaches further.
//! 5. An object in `DEFERRED` has lost its last strong handle, so the queue owns it.
//! 6. Once the value has been dropped, its first word points to the [`Allocation`], for the
//!    last weak handle to free the memory with.
//! 7. A local object is deallocated by the thread that made it, its *owner*, and no other thread
//!    touches its [`LocalCounts`].
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;

use super::attachment::Attachments;
use super::free_list;
use super::header::{Object, detached};
use super::thread_bound::drop_on;
use super::threading::{Shared, Threading};
use super::traits::{ObjcClass, ObjectType};
use crate::class::descriptor::Constructor;
use crate::class::dispatch_table::{DETACHED, DispatchTable};
use crate::class::{Class, ClassData};
use crate::sync::counts::Counts;
use crate::sync::local_counts::LocalCounts;
use crate::sync::mailbox::{self, ThreadToken};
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

/// What comes just before the [`Header`] of a local object.
// Packed, so that on no target is it more strictly aligned than an `Object`.
#[repr(C, packed(4))]
struct LocalHeader {
    owner: ThreadToken,
    counts: LocalCounts,
}

/// The room that both headers take, aligned on every target as the blocks of a [`free_list`] are.
#[repr(C, align(8))]
struct LocalHeaders(LocalHeader, Header);

/// How to set up and take down the values of one Rust type.
pub(crate) struct Blueprint {
    pub(crate) allocation: Allocation,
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
    /// Whether the type is `LocalObject` or a class below it.
    #[inline(always)]
    pub(crate) const fn is_local(&self) -> bool {
        self.allocation.is_local
    }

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
pub(crate) struct Allocation {
    layout: Layout,
    offset: usize,
    is_local: bool,
}

impl Allocation {
    pub(crate) const fn of<T: ObjcClass>() -> Self {
        Self::new::<T>(T::Threading::IS_LOCAL)
    }

    const fn new<T>(is_local: bool) -> Self {
        let headers =
            if is_local { Layout::new::<LocalHeaders>() } else { Layout::new::<Header>() };
        match headers.extend(Layout::new::<T>()) {
            Ok((layout, offset)) => Self { layout: layout.pad_to_align(), offset, is_local },
            Err(_) => panic!("the class is too large to allocate"),
        }
    }

    /// # Safety
    /// `object` was allocated in this way, and nothing uses it any more.
    #[inline(always)]
    pub(super) unsafe fn free(self, object: NonNull<Object>) {
        // SAFETY: `allocate` put the value `offset` bytes into an allocation of this layout.
        unsafe {
            let start = object.cast::<u8>().sub(self.offset);
            if self.is_local {
                free_list::free(start, self.layout)
            } else {
                alloc::dealloc(start.as_ptr(), self.layout)
            }
        }
    }
}

/// Moves `value` to the heap as an object with one strong handle, which the caller owns. If `K`
/// is local, so is the handle, and this thread becomes the owner.
///
/// # Safety
/// `T` starts with an `Object`, and `table` has a blueprint for `T` with the threading `K`, or is a
/// metaclass's for a `ClassData`.
#[inline(always)]
pub(super) unsafe fn allocate<T, K: Threading>(
    value: T,
    table: &'static DispatchTable,
) -> NonNull<Object> {
    let Allocation { layout, offset, .. } = const { Allocation::new::<T>(K::IS_LOCAL) };
    let owner = if K::IS_LOCAL { Some(ThreadToken::current()) } else { None };
    // SAFETY: the layout is not empty. It has room for a `T` at `offset`, and for the headers just
    // before it, where they are aligned because an `Object` is aligned at least as strictly.
    unsafe {
        let start = if K::IS_LOCAL { free_list::allocate(layout) } else { alloc::alloc(layout) };
        let Some(start) = NonNull::new(start) else { alloc::handle_alloc_error(layout) };
        start.expose_provenance();
        let object = start.add(offset).cast::<Object>();
        let header = Header { attachments: Attachments::new(), counts: Counts::new() };
        object.cast::<Header>().sub(1).write(header);
        if let Some(owner) = owner {
            let local = LocalHeader { owner, counts: LocalCounts::new() };
            local_header(object.as_ptr()).cast_mut().write(local);
        }
        object.cast::<T>().write(value);
        object.as_ref().table_field().set(table);
        object
    }
}

/// Makes a class object, whose one strong handle is never released.
pub(crate) fn allocate_class(data: ClassData, table: &'static DispatchTable) -> Class {
    assert!(table.blueprint.is_none(), "a class is an instance of a metaclass");
    // SAFETY: `ClassData` is `repr(C)` and starts with an `Object`, and `table` is a metaclass's.
    Class(Identity::new(unsafe { allocate::<_, Shared>(data, table).cast().as_ref() }))
}

/// Points `object` at another table for the same Rust type.
pub(crate) fn set_table(object: &Object, table: &'static DispatchTable) {
    let blueprint = |table: &DispatchTable| table.blueprint.map(ptr::from_ref);
    let is_allocated = object.is_allocated() && !ptr::eq(table, DETACHED);
    assert!(
        is_allocated && blueprint(object.table()) == blueprint(table),
        "an object keeps its layout"
    );
    object.table_field().set(table);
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

/// A pointer to `object` for a handle to keep.
///
/// # Panics
/// If the value is not allocated.
#[inline(always)]
#[track_caller]
pub(super) fn allocated(object: &Object) -> NonNull<Object> {
    match NonNull::new(whole(object).cast_mut()) {
        Some(pointer) if object.is_allocated() => pointer,
        _ => detached(),
    }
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

/// Where the [`LocalHeader`] of `object` is, if it is a local object.
#[inline(always)]
fn local_header(object: *const Object) -> *const LocalHeader {
    object.cast::<Header>().wrapping_sub(1).cast::<LocalHeader>().wrapping_sub(1)
}

/// # Safety
/// `object` is a local object of this thread, and its memory is not freed during `'a`.
#[inline(always)]
pub(super) unsafe fn local_counts<'a>(object: *const Object) -> &'a LocalCounts {
    // SAFETY: `allocate` wrote the local header, and only this thread uses its counts.
    unsafe { &(*local_header(object)).counts }
}

/// # Safety
/// `object` is a local object whose memory has not been freed.
#[inline(always)]
unsafe fn owner(object: *const Object) -> ThreadToken {
    // SAFETY: `allocate` wrote the local header, and the owner never changes.
    unsafe { (*local_header(object)).owner }
}

/// The thread of `object`, if it is a local object.
#[inline(always)]
pub(super) fn owner_of(object: &Object) -> Option<ThreadToken> {
    // SAFETY: only an allocated object has a blueprint, and the reference keeps it alive.
    if object.is_local() { Some(unsafe { owner(whole(object)) }) } else { None }
}

impl Object {
    /// [`is_on_this_thread`](Self::is_on_this_thread), in one load and one comparison.
    ///
    /// # Safety
    /// This is an allocated local object, as it is if its table has a local blueprint.
    #[inline(always)]
    pub(crate) unsafe fn is_local_to_this_thread(&self) -> bool {
        // SAFETY: the object is local, and the reference keeps it alive.
        unsafe { owner(whole(self)) }.is_current()
    }
}

/// How many strong handles `object` has. To other threads, all local handles count as one.
pub(super) fn strong_count(object: &Object) -> u32 {
    let atomic = counts_of(object).map_or(0, Counts::strong);
    if !owner_of(object).is_some_and(ThreadToken::is_current) {
        return atomic;
    }
    // SAFETY: the object is a local one of this thread, and the reference keeps it alive.
    atomic + unsafe { local_counts(whole(object)) }.strong().saturating_sub(1)
}

/// Frees the memory of an object that weak handles have outlived.
///
/// # Safety
/// The value of `object` has been dropped, and no handle is left.
pub(super) unsafe fn free_remains(object: NonNull<Object>) {
    // SAFETY: `take_down` left the shape in the value's place, and nothing else uses the memory.
    unsafe { object.cast::<&Allocation>().read().free(object) }
}

#[inline]
pub(super) fn downcast<T: ObjectType + ?Sized>(object: &Object) -> Option<&T> {
    // SAFETY: `T` accepts the object, and the result borrows from it.
    T::accepts(object).then(|| unsafe { T::view(whole(object)) })
}

pub(super) fn as_class(object: &Object) -> Option<Class> {
    let is_class = object.is_allocated() && object.table().blueprint.is_none();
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

/// Deallocates `object`, or has its owner do so.
///
/// # Safety
/// [`Counts::release`] has just called the caller's handle to `object` the last.
#[inline(never)]
pub(super) unsafe fn destroy(object: NonNull<Object>) {
    // SAFETY: the object is ours, or is local and kept alive by our count until that is confirmed.
    unsafe {
        let blueprint = blueprint(object);
        if blueprint.is_local() {
            destroy_local(object);
        } else if blueprint.dealloc.is_empty()
            && blueprint.teardown.is_empty()
            && !counts(object.as_ptr()).has_had_weak()
            && header(object.as_ptr()).attachments.is_empty()
        {
            blueprint.allocation.free(object);
        } else {
            deallocate(object);
        }
    }
}

/// Gives up the atomic count that the local handles to `object` held together.
///
/// # Safety
/// `object` is a local object of this thread, and the caller has released its last local handle.
#[inline(never)]
pub(super) unsafe fn release_share(object: NonNull<Object>) {
    // SAFETY: the share keeps the object alive, and if it was the last count, the object is ours.
    unsafe {
        if counts(object.as_ptr()).release() {
            deallocate_local(object);
        }
    }
}

/// # Safety
/// As for [`destroy`], and the object is local.
#[inline(never)]
unsafe fn destroy_local(object: NonNull<Object>) {
    // SAFETY: the memory stays until the object is deallocated, which is up to us.
    let (owner, counts) = unsafe { (owner(object.as_ptr()), counts(object.as_ptr())) };
    if owner.is_current() {
        // SAFETY: this is the owner, so no upgrade can have raced with the release.
        unsafe { deallocate_local(object) };
    } else if counts.confirm_release() {
        drop_on(owner, Unreferenced(object));
    }
}

/// A local object with no strong handle, on its way to its owner. Dropping this deallocates it.
struct Unreferenced(NonNull<Object>);

impl Drop for Unreferenced {
    fn drop(&mut self) {
        // SAFETY: the strong count is zero for good, and `drop_on` drops this on the owner.
        unsafe { deallocate(self.0) }
    }
}

/// # Safety
/// `object` is a local object of this thread, which has just released its last strong handle.
#[inline(always)]
unsafe fn deallocate_local(object: NonNull<Object>) {
    // SAFETY: the object is ours, and with the count cleared, no weak handle can bring it back.
    unsafe {
        counts(object.as_ptr()).clear_strong();
        deallocate(object);
    }
    // Not in the middle of another deallocation, whose object is half gone.
    if NESTING.get() == 0 {
        mailbox::poll();
    }
}

/// # Safety
/// `object` is allocated, and is no class.
#[inline(always)]
unsafe fn blueprint(object: NonNull<Object>) -> &'static Blueprint {
    // SAFETY: an allocated object starts with an `Object`.
    unsafe { object.as_ref() }.table().blueprint.expect("a class object is immortal").latest()
}

/// Takes `object` down. A chain of objects that own each other takes bounded stack.
///
/// # Safety
/// `object` has no strong handle and is the caller's. If it is local, this is its thread.
#[inline(always)]
unsafe fn deallocate(object: NonNull<Object>) {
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
/// As for [`deallocate`].
#[inline(always)]
unsafe fn take_down(object: NonNull<Object>, unwinding: &mut Unwinding) {
    // SAFETY: the memory is ours until it is freed below.
    let Header { attachments, counts } = unsafe { header(object.as_ptr()) };
    // SAFETY: as above, and this is not used once the fields are being dropped.
    let base = unsafe { object.as_ref() };
    // SAFETY: the object is still allocated.
    let blueprint = unsafe { blueprint(object) };
    // SAFETY: a local object is taken down on its own thread.
    let local = blueprint.is_local().then(|| unsafe { local_counts(object.as_ptr()) });

    if !blueprint.dealloc.is_empty() && counts.begin_dying() {
        if let Some(local) = local {
            local.begin_dying();
        }
        for hook in &blueprint.dealloc {
            // SAFETY: the hook is for this type or a superclass, and `begin_dying` holds a handle.
            unwinding.run(|| unsafe { hook.run(object.as_ptr()) });
        }
        if counts.strong() > 1 {
            // A hook kept a handle. The fields live as long as it does, but answer no messages.
            base.table_field().set(base.table().deallocated());
        }
        if !counts.release() {
            return;
        }
    }

    base.table_field().set(DETACHED);
    for &(offset, drop) in &blueprint.teardown {
        // SAFETY: the blueprint lists each part of this type once, and no handle is left.
        unwinding.run(|| unsafe { drop(object.as_ptr().cast::<u8>().add(offset)) });
    }
    if !attachments.is_empty() {
        // SAFETY: an attachment is borrowed only through the object, which is gone.
        unsafe { attachments.drop_all(unwinding) };
    }
    // SAFETY: the value is gone, and its first word has room for a reference (rule 6).
    unsafe { object.cast::<&Allocation>().write(&blueprint.allocation) };
    if local.is_none_or(LocalCounts::release_weak) && counts.release_value() {
        // SAFETY: no handle of either kind is left.
        unsafe { blueprint.allocation.free(object) };
    }
}
