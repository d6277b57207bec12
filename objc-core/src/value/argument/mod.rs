//! [`Argument`]: one value of a message, with its type.
//!
//! 1. While the state is `Live`, the place holds a value of the type `ty` whose lifetimes last for
//!    `'a`, and the argument owns it.
//! 2. Passing a value to a method copies its bits and leaves them in the place. So a reference, or
//!    a value that is `Copy`, can be read and passed again afterwards.
//!
//! Results are written in place, because moving an argument that has just been filled stalls the
//! processor for longer than the rest of a send takes.
#![allow(unsafe_code)]

mod list;

use std::alloc;
use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::rc::Rc;

pub(crate) use self::list::{ArgumentList, Loan};
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::ty::{Kind, MaybeShared, Shared, Type, Unique};
use crate::unwind::Unwinding;

type Words<const N: usize> = MaybeUninit<[usize; N]>;

/// An argument or a result whose type is known at run time. It may borrow for `'a`.
///
/// ```
/// use objc_core::Argument;
///
/// let text = String::from("ball");
/// let argument = Argument::borrowed(text.as_str());
/// assert_eq!(argument.ty().to_string(), "&str");
/// assert_eq!(argument.get::<str>(), Some("ball"));
/// assert_eq!(Argument::new(2u32).take::<u32>(), Some(2));
/// ```
pub struct Argument<'a> {
    ty: &'static Type,
    place: Place,
    state: State,
    borrows: PhantomData<&'a ()>,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
enum State {
    Vacant,
    Live,
    /// The bits are still there, but someone else has owned the value.
    Passed,
}

enum Place {
    Inline(Words<3>),
    /// In a frame or another argument, which outlives this one.
    Elsewhere(*mut u8),
    Heap(*mut u8),
    /// A reference, and what it points into.
    Lent(Words<2>, Rc<dyn Any>),
}

impl<'a> Argument<'a> {
    /// An argument of the type `T`.
    #[inline]
    pub fn new<T: 'static>(value: T) -> Self {
        // SAFETY: the type describes a `T`.
        unsafe { Self::vacant(Type::of::<T>()).filled(value) }
    }

    /// An argument of the type `&T`.
    #[inline]
    pub fn borrowed<T: ?Sized + 'static>(value: &'a T) -> Self {
        // SAFETY: the type describes a `&T`, and this one lasts for `'a`.
        unsafe { Self::vacant(Shared::<T>::TYPE).filled(value) }
    }

    /// An argument of the type `&mut T`.
    pub fn borrowed_mut<T: ?Sized + 'static>(value: &'a mut T) -> Self {
        // SAFETY: the type describes a `&mut T`, and this one lasts for `'a`.
        unsafe { Self::vacant(Unique::<T>::TYPE).filled(value) }
    }

    /// An argument of the type `Option<&T>`.
    pub fn optional<T: ?Sized + 'static>(value: Option<&'a T>) -> Self {
        // SAFETY: the type describes an `Option<&T>`, and this one lasts for `'a`.
        unsafe { Self::vacant(MaybeShared::<T>::TYPE).filled(value) }
    }

    /// An argument of the type `&T` that owns what it points to: `Argument::lent::<str>(text)`.
    pub fn lent<T: ?Sized + 'static>(owner: impl Borrow<T> + 'static) -> Self {
        const { assert!(size_of::<&T>() <= size_of::<Words<2>>()) };
        let owner = Rc::new(owner);
        let reference = ptr::from_ref::<T>((*owner).borrow());
        let place = Place::Lent(Words::uninit(), owner);
        // SAFETY: the place fits a reference, and keeps its target alive and unchanged. Nothing
        // that is read from an argument outlives it.
        unsafe { Self::with(Shared::<T>::TYPE, place, State::Vacant).filled(reference) }
    }

    /// The argument that `make` makes from `owner`, which it keeps if it borrows from that.
    pub(crate) fn with_owner<O: 'static, E>(
        owner: O,
        make: impl for<'o> FnOnce(&'o O) -> Result<Argument<'o>, E>,
    ) -> Result<Self, E> {
        let owner = Rc::new(owner);
        // SAFETY: the owner stays where it is for as long as an argument that borrows from it lives.
        let mut made = make(unsafe { &*Rc::as_ptr(&owner) })?;
        if !made.ty.borrows() {
            return Ok(made);
        }
        let ty = made.ty;
        let is_reference = ty.drop.is_none()
            && ty.layout.size() <= size_of::<Words<2>>()
            && ty.layout.align() <= align_of::<Words<2>>();
        assert!(is_reference && made.is_live(), "what borrows from a value is a reference");
        let mut words = Words::<2>::uninit();
        // SAFETY: the words have room for the type, which needs no drop.
        unsafe {
            ptr::copy_nonoverlapping(made.as_mut_ptr(), words.as_mut_ptr().cast(), ty.layout.size())
        };
        let owners: Rc<dyn Any> = match &made.place {
            Place::Lent(_, converted) => Rc::new((owner, Rc::clone(converted))),
            _ => owner,
        };
        Ok(Self::with(ty, Place::Lent(words, owners), State::Live))
    }

    #[inline]
    fn with(ty: &'static Type, place: Place, state: State) -> Self {
        Self { ty, place, state, borrows: PhantomData }
    }

    #[inline]
    fn fits_inline(ty: &Type) -> bool {
        ty.layout.size() <= size_of::<Words<3>>() && ty.layout.align() <= align_of::<Words<3>>()
    }

    /// Room for a value.
    #[inline]
    pub(crate) fn vacant(ty: &'static Type) -> Self {
        let layout = ty.layout;
        if Self::fits_inline(ty) {
            Self::with(ty, Place::Inline(Words::uninit()), State::Vacant)
        } else if layout.size() == 0 {
            Self::with(
                ty,
                Place::Elsewhere(ptr::without_provenance_mut(layout.align())),
                State::Vacant,
            )
        } else {
            // SAFETY: the layout is not empty.
            let place = unsafe { alloc::alloc(layout) };
            if place.is_null() {
                alloc::handle_alloc_error(layout);
            }
            Self::with(ty, Place::Heap(place), State::Vacant)
        }
    }

    /// # Safety
    /// `place` has room for a `ty`, and is this argument's alone for as long as that lives.
    #[inline]
    pub(crate) unsafe fn vacant_at(ty: &'static Type, place: *mut u8) -> Self {
        Self::with(ty, Place::Elsewhere(place), State::Vacant)
    }

    /// A handle of the type `ty` to `object`, if that is a handle type that can hold it.
    pub(crate) fn checked_handle(ty: &'static Type, object: Option<&'a Object>) -> Option<Self> {
        let handle = ty.handle().filter(|handle| handle.can_hold(object))?;
        object.inspect(|object| handle.retain(object));
        // SAFETY: just checked, and the object lives for `'a`.
        Some(unsafe { Self::vacant(ty).filled(object.map_or(ptr::null(), whole)) })
    }

    /// As [`checked_handle`](Self::checked_handle), if the handle keeps its object alive.
    pub(crate) fn owning_handle(ty: &'static Type, object: Option<&Object>) -> Option<Self> {
        let handle = Argument::checked_handle(ty, object).filter(|_| !ty.borrows())?;
        // SAFETY: the handle's type has no lifetime, and nothing else in an argument depends on one.
        Some(unsafe { mem::transmute::<Argument<'_>, Self>(handle) })
    }

    /// Lets `write` fill this vacant room, whose type does not borrow, from a source of any lifetime.
    /// The value ends up in this room's own place.
    ///
    /// # Panics
    /// If the type borrows, or `write` succeeds and leaves no value of that type.
    #[inline]
    pub(crate) fn fill_with_owned<'s, E>(
        &mut self,
        write: impl FnOnce(&mut Argument<'s>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.clear();
        // SAFETY: the place is vacant room for the type, and is left alone while `write` runs.
        let mut source = unsafe { Argument::vacant_at(self.ty, self.as_mut_ptr()) };
        write(&mut source)?;
        assert!(source.is_live() && source.ty == self.ty && !self.ty.borrows());
        // SAFETY: the source is live. Its type does not borrow, so it is not lent, and lasts.
        unsafe { self.fill_from(&mut source) };
        Ok(())
    }

    /// Moves `source` into this room, if it has that type and points into nothing that it owns.
    pub(crate) fn fill_with_lasting(&mut self, mut source: Argument<'static>) -> bool {
        let fits =
            source.is_live() && source.ty == self.ty && !matches!(source.place, Place::Lent(..));
        if fits {
            self.clear();
            // SAFETY: the source is live, not lent and `'static`, and this has just been cleared.
            unsafe { self.fill_from(&mut source) };
        }
        fits
    }

    /// # Safety
    /// The argument is vacant, and `value` is a value of its type by rule 1.
    #[inline]
    unsafe fn filled<T>(mut self, value: T) -> Self {
        // SAFETY: as the caller promised.
        unsafe { self.fill(value) };
        self
    }

    /// # Safety
    /// As for [`filled`](Self::filled).
    #[inline]
    pub(crate) unsafe fn fill<T>(&mut self, value: T) {
        // SAFETY: the place has room for the type.
        unsafe { self.as_mut_ptr().cast::<T>().write(value) };
        self.state = State::Live;
    }

    /// # Safety
    /// A value of the type has been written to the place.
    #[inline]
    pub(crate) unsafe fn assume_filled(&mut self) {
        self.state = State::Live;
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.state == State::Live
    }

    /// Drops the value, if there is one.
    #[inline]
    pub(crate) fn clear(&mut self) {
        if let (State::Live, Some(drop)) =
            (mem::replace(&mut self.state, State::Vacant), self.ty.drop)
        {
            // SAFETY: rule 1.
            unsafe { drop(self.as_mut_ptr()) }
        }
    }

    /// Makes this vacant room for a `ty`, in the same place if it has that type already.
    #[inline]
    pub(crate) fn make_room(&mut self, ty: &'static Type) {
        self.clear();
        if self.ty != ty {
            self.replace_with_room(ty);
        }
    }

    fn replace_with_room(&mut self, ty: &'static Type) {
        *self = Self::vacant(ty);
    }

    /// Replaces the value, in the same place if it has the same type.
    #[inline]
    pub(crate) fn put<T: 'static>(&mut self, value: T) {
        self.make_room(Type::of::<T>());
        // SAFETY: this is vacant room for a `T`.
        unsafe { self.fill(value) }
    }

    /// As [`put`](Self::put), but never writes to a place that is another's.
    #[inline]
    pub(crate) fn set<T: 'static>(&mut self, value: T) {
        if matches!(self.place, Place::Inline(_)) {
            self.put(value)
        } else {
            *self = Self::new(value)
        }
    }

    /// Moves the value of `source` here. It may be in this very place already.
    ///
    /// # Safety
    /// `source` is live and not [lent](Self::lent), its value lasts for `'a`, and this is vacant.
    #[inline]
    pub(crate) unsafe fn fill_from(&mut self, source: &mut Argument<'_>) {
        self.make_room(source.ty);
        let (from, to) = (source.as_ptr(), self.as_mut_ptr());
        if from != to {
            // SAFETY: both places have room for the type.
            unsafe { ptr::copy_nonoverlapping(from, to, self.ty.layout.size()) };
        }
        (source.state, self.state) = (State::Vacant, State::Live);
    }

    #[inline]
    fn as_ptr(&self) -> *const u8 {
        match &self.place {
            Place::Inline(words) => words.as_ptr().cast(),
            Place::Lent(words, _) => words.as_ptr().cast(),
            Place::Elsewhere(place) | Place::Heap(place) => *place,
        }
    }

    #[inline]
    pub(crate) fn as_mut_ptr(&mut self) -> *mut u8 {
        match &mut self.place {
            Place::Inline(words) => words.as_mut_ptr().cast(),
            Place::Lent(words, _) => words.as_mut_ptr().cast(),
            Place::Elsewhere(place) | Place::Heap(place) => *place,
        }
    }

    /// Lets someone else own the value.
    #[inline]
    pub(crate) fn give_away(&mut self) {
        if self.state == State::Live && !self.ty.reborrows {
            self.state = State::Passed;
        }
    }

    /// Gives the value away, and returns where to read it from.
    #[inline]
    pub(crate) fn pass(&mut self) -> *mut u8 {
        self.give_away();
        self.as_mut_ptr()
    }

    /// The type of the value.
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// False once an owned value has been taken, or passed to a method. References stay available,
    /// and so do `Copy` values of a type that is built in or that some method declares.
    #[inline]
    pub fn is_available(&self) -> bool {
        self.is_live() || (self.state == State::Passed && self.ty.is_copy())
    }

    /// The value, if the type is `T`, `&T` or `&mut T` and it is [available](Self::is_available).
    #[inline]
    pub fn get<T: ?Sized + 'static>(&self) -> Option<&T> {
        let (id, place) = (self.ty.id, self.as_ptr());
        let is_reference = [TypeId::of::<fn(&'static T)>(), TypeId::of::<fn(&'static mut T)>()]
            .contains(&self.ty.erased)
            && (!self.ty.borrows() || id == Shared::<T>::TYPE.id || id == Unique::<T>::TYPE.id);
        if !(is_reference || id == TypeId::of::<fn(T)>()) || !self.is_available() {
            return None;
        }
        // SAFETY: the place holds a reference to a `T`, or a `T`, which is then sized so that a
        // reference to it is a thin pointer.
        Some(unsafe {
            if is_reference { place.cast::<&T>().read() } else { mem::transmute_copy(&place) }
        })
    }

    /// The value, if the type is `Option<&T>`.
    pub fn get_optional<T: ?Sized + 'static>(&self) -> Option<Option<&T>> {
        // SAFETY: the place holds an `Option<&T>`, which is `Copy`.
        (self.ty == MaybeShared::<T>::TYPE && self.state != State::Vacant)
            .then(|| unsafe { self.as_ptr().cast::<Option<&T>>().read() })
    }

    /// What the value points to, if the type is `&mut T`.
    pub fn get_mut<T: ?Sized + 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: the place holds a `&mut T`, which is reborrowed for no longer than `self` is.
        (self.is_live() && self.ty == Unique::<T>::TYPE)
            .then(|| unsafe { &mut **self.as_mut_ptr().cast::<&mut T>() })
    }

    /// Moves the value out, if the type is `T` and it is [available](Self::is_available).
    #[inline]
    pub fn take<T: 'static>(&mut self) -> Option<T> {
        // SAFETY: the place holds a `T` that is ours or is `Copy`, and `pass` gives it up.
        (self.ty.is::<T>() && self.is_available())
            .then(|| unsafe { self.pass().cast::<T>().read() })
    }

    /// Whether the value is an `Err`, and the type is `Result<T, E>` with any lifetimes.
    pub(crate) fn is_err_of<T: 'static, E: 'static>(&self) -> bool {
        let is_result = self.ty.erased == TypeId::of::<fn(Result<T, E>)>();
        // SAFETY: the place holds a `Result<T, E>` but for its lifetimes, which do not change the
        // layout, and only the discriminant is read.
        is_result
            && self.is_available()
            && unsafe { &*self.as_ptr().cast::<Result<T, E>>() }.is_err()
    }

    /// Moves the value out, if the type is `Result<&T, E>`.
    pub(crate) fn take_result_of_reference<T: ?Sized + 'static, E: 'static>(
        &mut self,
    ) -> Option<Result<&T, E>> {
        let is_that = self.ty.id == TypeId::of::<fn(Result<&T, E>)>() && self.is_live();
        // SAFETY: the place holds a live value of that type, whose reference outlasts the borrow of
        // `self`. The type is no reference, so `pass` gives the value up.
        is_that.then(|| unsafe { self.pass().cast::<Result<&T, E>>().read() })
    }

    /// Moves the value out, if the type is `Result<T, &str>`.
    pub(crate) fn take_result_with_text<T: 'static>(&mut self) -> Option<Result<T, &str>> {
        let is_that = self.ty.id == TypeId::of::<fn(Result<T, &str>)>() && self.is_live();
        // SAFETY: the place holds a live value of that type, whose text outlasts the borrow of
        // `self`. The type is no reference, so `pass` gives the value up.
        is_that.then(|| unsafe { self.pass().cast::<Result<T, &str>>().read() })
    }

    /// The object, if the type is `Id<T>` or `&T` for a class `T`, or an `Option` of one.
    /// `Some(None)` is nil.
    #[inline]
    pub fn object(&self) -> Option<Option<&Object>> {
        let is_handle = self.is_live() && self.ty.handle().is_some();
        // SAFETY: a handle is one pointer, null or to an object that lives while `self` does.
        is_handle.then(|| unsafe { self.as_ptr().cast::<*const Object>().read().as_ref() })
    }
}

impl Drop for Argument<'_> {
    #[inline]
    fn drop(&mut self) {
        if matches!(self.place, Place::Heap(_)) { self.free() } else { self.clear() }
    }
}

impl Argument<'_> {
    #[cold]
    fn free(&mut self) {
        let mut unwinding = Unwinding::default();
        unwinding.run(|| self.clear());
        // SAFETY: `vacant` allocated the place with this layout.
        unsafe { alloc::dealloc(self.as_mut_ptr(), self.ty.layout) };
        unwinding.resume();
    }
}
