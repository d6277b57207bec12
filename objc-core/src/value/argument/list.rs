//! Lists of [`Argument`]s whose values stay where they are: in a frame, or in another list.

use smallvec::SmallVec;

use super::{Argument, Place, State};
use crate::types::abi::Frame;
use crate::types::signature::Signature;
use crate::types::ty::Type;

/// Room for as many arguments as can be forwarded without allocating.
pub(crate) struct ArgumentList<'a>(pub(crate) SmallVec<Argument<'a>, 8>);

impl<'a> ArgumentList<'a> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(SmallVec::new())
    }

    /// Takes ownership of a frame's arguments, where they are.
    ///
    /// # Safety
    /// `frame` has this signature, and its arguments are live, are ours, and outlast the list.
    #[inline]
    pub(crate) unsafe fn adopt(&mut self, signature: &Signature, frame: Frame<'_>) {
        // SAFETY: the frame has this signature.
        let places = unsafe { frame.arguments(signature) };
        let arguments = signature.parameters().iter().zip(places);
        self.append(arguments.map(|(&ty, &place)| (ty, place, State::Live)));
    }

    /// Appends room for a `ty`, to be filled where it is.
    #[inline]
    pub(crate) fn push_vacant(&mut self, ty: &'static Type) -> &mut Argument<'a> {
        let index = self.0.len();
        self.0.reserve(1);
        // SAFETY: there is room for one more, which is written before it is counted.
        unsafe {
            self.0.as_mut_ptr().add(index).write(Argument::vacant(Type::of::<()>()));
            self.0.set_len(index + 1);
        }
        let argument = &mut self.0[index];
        if Argument::fits_inline(ty) {
            argument.ty = ty
        } else {
            argument.make_room(ty)
        }
        argument
    }

    /// Writes each argument where it will stay, which `push` would not.
    #[inline]
    fn append(
        &mut self,
        arguments: impl ExactSizeIterator<Item = (&'static Type, *mut u8, State)>,
    ) {
        let room = arguments.len();
        self.0.reserve(room);
        let (start, mut len) = (self.0.as_mut_ptr(), self.0.len());
        // SAFETY: no more are written than there is room for.
        unsafe {
            for (ty, place, state) in arguments.take(room) {
                start.add(len).write(Argument::with(ty, Place::Elsewhere(place), state));
                len += 1;
            }
            self.0.set_len(len);
        }
    }
}

/// Lends arguments to a list, in place, and afterwards gets back those that it has not used up.
///
/// The list has pointers into the arguments, so they are not touched until the loan is dropped.
pub(crate) struct Loan<'l, 'a> {
    arguments: &'l mut [Argument<'a>],
    /// The index, type and place of each value that the list owns.
    lent: SmallVec<(usize, &'static Type, *mut u8), 4>,
    /// The index of each value that the list has given back.
    returned: SmallVec<usize, 4>,
}

impl<'l, 'a> Loan<'l, 'a> {
    pub(crate) fn new(arguments: &'l mut [Argument<'a>]) -> Self {
        Self { arguments, lent: SmallVec::new(), returned: SmallVec::new() }
    }

    /// # Safety
    /// `list` is empty, and is dropped before the loan is.
    pub(crate) unsafe fn lend_to(&mut self, list: &mut ArgumentList<'_>) {
        list.append(self.arguments.iter_mut().enumerate().map(|(index, argument)| {
            let (ty, state) = (argument.ty, argument.state);
            let place = argument.pass();
            if state == State::Live && !ty.reborrows {
                self.lent.push((index, ty, place));
            }
            (ty, place, state)
        }));
    }

    pub(crate) fn take_back_from(&mut self, list: &mut ArgumentList<'_>) {
        while let Some((index, ty, place)) = self.lent.pop() {
            if let Some(argument) = list.0.get_mut(index)
                && argument.is_live()
                && argument.ty == ty
                && argument.as_ptr() == place
            {
                argument.state = State::Vacant;
                self.returned.push(index);
            }
        }
    }
}

impl Drop for Loan<'_, '_> {
    fn drop(&mut self) {
        for &index in &self.returned {
            self.arguments[index].state = State::Live;
        }
    }
}
