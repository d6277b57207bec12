//! [`Function`]: a method that has been found by name once, to be called often.
#![allow(unsafe_code)]

use std::fmt;
use std::mem::MaybeUninit;

use super::destination::Destination;
use super::error::{Cause, SendError};
use super::perform::OwnedArguments;
use crate::object::header::Object;
use crate::object::heap::whole;
use crate::types::abi::Frame;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::ty::Type;
use crate::value::Value;
use crate::value::builtin::{real, single_precision};

/// A public method, found by [`Object::function`]. It serves any receiver, and each call runs whatever
/// that has for the selector by then.
///
/// ```
/// use objc_core::prelude::*;
///
/// let object = Id::new(Object::new());
/// let responds = object.function("responds_to", 1)?;
/// assert_eq!(responds.call(&object, &["description".into()])?, true.into());
/// assert!(responds.send::<bool>(&object, (sel!(description),))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Function {
    selector: Sel,
    signature: &'static Signature,
    /// Set if the signature has primitives alone.
    primitives: Option<Primitives>,
}

/// The most parameters with which a call takes the short way.
const MAX_PRIMITIVES: usize = 6;

#[derive(Clone, Copy)]
struct Primitives {
    /// Those past the signature's last mean nothing.
    parameters: [Primitive; MAX_PRIMITIVES],
    result: Primitive,
}

/// Room for any primitive.
type Word = MaybeUninit<u64>;

macro_rules! primitives {
    ($($variant:ident($ty:ty) = $from:ident,)*) => {
        /// A type that needs no drop, fits a [`Word`], and converts with no look-up.
        #[derive(Clone, Copy)]
        enum Primitive {
            $($variant,)*
        }

        impl Primitive {
            fn of(ty: &Type) -> Option<Self> {
                [$((Type::of::<$ty>(), Self::$variant)),*].into_iter().find(|it| it.0 == ty).map(|it| it.1)
            }

            /// Fills `word` with `value` as this type, if it plainly is one.
            #[inline(always)]
            fn write(self, value: &Value, word: &mut Word) -> Option<()> {
                match self {
                    $(Self::$variant => {
                        const { assert!(size_of::<$ty>() <= size_of::<Word>()) };
                        let converted: $ty = $from(value)?;
                        // SAFETY: a word is large enough for the type, and as aligned.
                        unsafe { word.as_mut_ptr().cast::<$ty>().write(converted) };
                    })*
                }
                Some(())
            }

            /// # Safety
            /// `word` holds a value of this type.
            #[inline(always)]
            unsafe fn read(self, word: &Word) -> Value {
                match self {
                    // SAFETY: the word holds this type, which is `Copy`.
                    $(Self::$variant => unsafe { word.as_ptr().cast::<$ty>().read() }.into(),)*
                }
            }
        }
    };
}

primitives! {
    Unit(()) = unit,
    Bool(bool) = flag,
    I8(i8) = integer,
    I16(i16) = integer,
    I32(i32) = integer,
    I64(i64) = integer,
    Isize(isize) = integer,
    U8(u8) = integer,
    U16(u16) = integer,
    U32(u32) = integer,
    U64(u64) = integer,
    Usize(usize) = integer,
    F32(f32) = single_precision,
    F64(f64) = real,
}

#[inline(always)]
fn unit(value: &Value) -> Option<()> {
    value.is_nil().then_some(())
}

#[inline(always)]
fn flag(value: &Value) -> Option<bool> {
    if let Value::Bool(flag) = *value { Some(flag) } else { None }
}

#[inline(always)]
fn integer<T: TryFrom<i128>>(value: &Value) -> Option<T> {
    if let Value::Int(number) = *value { number.try_into().ok() } else { None }
}

impl Primitives {
    fn of(signature: &Signature) -> Option<Self> {
        let mut parameters = [Primitive::Unit; MAX_PRIMITIVES];
        for (index, ty) in signature.parameters().iter().enumerate() {
            *parameters.get_mut(index)? = Primitive::of(ty)?;
        }
        Some(Self { parameters, result: Primitive::of(signature.result())? })
    }
}

impl Function {
    /// The method for `selector`, made ready for receivers on which it has `signature`. It works for
    /// others too, more slowly.
    pub fn new(selector: Sel, signature: &'static Signature) -> Self {
        Self { selector, signature, primitives: Primitives::of(signature) }
    }

    /// The selector.
    #[inline]
    pub fn selector(&self) -> Sel {
        self.selector
    }

    /// The signature that the method had when it was found.
    #[inline]
    pub fn signature(&self) -> &'static Signature {
        self.signature
    }

    /// Calls the method as [`Object::call_by_name`] does, converting each argument.
    ///
    /// # Errors
    /// If the receiver has no such public method, the arguments do not fit it, or it
    /// [returns `Err`](SendError::returned).
    #[inline]
    pub fn call(&self, receiver: &Object, arguments: &[Value]) -> Result<Value, SendError> {
        let mut result = Word::uninit();
        match self.call_with_primitives(receiver, arguments, &mut result) {
            // SAFETY: the method has left a result of this type in the word.
            Some(primitive) => Ok(unsafe { primitive.read(&result) }),
            None => self.call_in_full(receiver, arguments),
        }
    }

    /// The short way, for plain code that is cached. Returns the type of the result, or `None` if it
    /// has done nothing.
    #[inline(always)]
    fn call_with_primitives(
        &self,
        receiver: &Object,
        arguments: &[Value],
        result: &mut Word,
    ) -> Option<Primitive> {
        let primitives = self.primitives.as_ref()?;
        let destination = Destination::of(receiver);
        let info = destination.table().methods.first(self.selector.address())?;
        let method =
            info.value.filter(|method| !info.flag && method.signature == self.signature)?;
        let code = destination.probe(method)?;
        if arguments.len() != self.signature.parameters().len() {
            return None;
        }
        let mut words = [Word::uninit(); MAX_PRIMITIVES];
        let mut places = [std::ptr::null_mut(); MAX_PRIMITIVES];
        let rooms = words.iter_mut().zip(&mut places);
        for ((value, primitive), (word, place)) in
            arguments.iter().zip(&primitives.parameters).zip(rooms)
        {
            primitive.write(value, word)?;
            *place = word.as_mut_ptr().cast();
        }
        let frame = Frame::new(&places, result.as_mut_ptr().cast());
        // SAFETY: cached code takes the receiver and the method's signature, which is the one that the
        // primitives describe. There is an argument for each parameter, and room for the result.
        unsafe { frame.apply(self.signature, code, whole(receiver).cast()) };
        Some(primitives.result)
    }

    #[inline(never)]
    fn call_in_full(&self, receiver: &Object, arguments: &[Value]) -> Result<Value, SendError> {
        let fail = |cause| SendError::new(Destination::of(receiver), self.selector, cause);
        let declared = self.signature_on(receiver)?;
        if arguments.len() != declared.parameters().len() {
            return Err(fail(Cause::Count { declared, given: arguments.len() }));
        }
        let unfit = |index, reason| fail(Cause::unfit(Some(index), reason));
        receiver.perform_with_values(self.selector, declared, arguments, unfit)
    }

    /// Calls the method with ordinary arguments, whose types are checked as in [`Object::perform`].
    ///
    /// # Errors
    /// If the receiver has no such public method, or the types do not match.
    #[inline]
    pub fn send<R: 'static>(
        &self,
        receiver: &Object,
        arguments: impl OwnedArguments,
    ) -> Result<R, SendError> {
        self.signature_on(receiver)?;
        receiver.perform(self.selector, arguments)
    }

    /// The signature of the receiver's method, if that is public.
    #[inline]
    fn signature_on(&self, receiver: &Object) -> Result<&'static Signature, SendError> {
        let info = receiver.table().method_info(self.selector);
        match info.value {
            Some(method) if !info.flag => Ok(method.signature),
            _ => self.ask_for_signature(receiver, info.flag),
        }
    }

    /// The receiver may resolve the message, forward it, or have a method of its own.
    #[cold]
    fn ask_for_signature(
        &self,
        receiver: &Object,
        is_hidden: bool,
    ) -> Result<&'static Signature, SendError> {
        let destination = Destination::of(receiver);
        destination.ready(self.selector)?;
        if is_hidden {
            return Err(SendError::new(destination, self.selector, Cause::NotPublic));
        }
        let answer = receiver.perform(Sel::new("signature_for:"), (self.selector,));
        answer
            .ok()
            .flatten()
            .ok_or_else(|| SendError::unrecognized(destination, self.selector, Cause::Unrecognized))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function({} {})", self.selector, self.signature)
    }
}
