//! Calling a public method by name, with [`Value`]s or text for arguments.

use smallvec::SmallVec;

use crate::limits::MAX_HOPS;
use crate::{
    Argument, Class, Id, Object, Sel, SendError, Signature, Value, ValueError, objc_methods,
    try_msg_send,
};

/// A call by name did not happen.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The receiver has no method of that name.
    #[error("`{class}` has no method {name:?}{}", suggestion(*class, name))]
    Unknown {
        /// The receiver's class.
        class: Class,
        /// The name that was asked for.
        name: String,
    },

    /// The method is not declared `pub`.
    #[error("the method `{selector}` of `{class}` is not `pub`, so it cannot be called by name")]
    NotPublic {
        /// The receiver's class.
        class: Class,
        /// The method's selector.
        selector: Sel,
    },

    /// The method takes another number of arguments.
    #[error("`{selector}` is `{signature}`: it takes {} argument(s), not {given}", signature.parameters().len())]
    Count {
        /// The method's selector.
        selector: Sel,
        /// The method's signature.
        signature: &'static Signature,
        /// How many arguments were given.
        given: usize,
    },

    /// An argument does not fit its parameter.
    #[error("argument {index} of `{selector}`: {reason}")]
    Argument {
        /// The method's selector.
        selector: Sel,
        /// The argument's index, from 0.
        index: usize,
        /// Why not.
        reason: Box<ValueError>,
    },

    /// The message was not delivered.
    #[error(transparent)]
    Send(#[from] SendError),
}

debug_as_display!(CallError);

/// The end of a message about a method or key that `class` lacks.
pub(super) fn suggestion(class: Class, name: &str) -> String {
    let nearest = class.nearest_selector(name).filter(|&selector| !class.hides(selector));
    nearest.map_or(String::new(), |nearest| format!("; did you mean `{nearest}`?"))
}

#[objc_methods]
impl Object {
    /// The signature with which a call by name may send `selector`: that of a public method of this
    /// object, or of its forwarding target. A proxy forwards the question.
    #[doc(alias = "methodSignatureForSelector")]
    pub fn signature_for(&self, selector: Sel) -> Option<&'static Signature> {
        let mut target: Option<Id<Self>> = None;
        for _ in 0..=MAX_HOPS {
            let object = target.as_deref().unwrap_or(self);
            if let Some(signature) = object.class().method_signature(selector) {
                return (!object.class().hides(selector)).then_some(signature);
            }
            let next = try_msg_send![object, forwarding_target: selector].ok()??;
            if next.is_proxy() {
                return try_msg_send![next, signature_for: selector].ok()?;
            }
            target = Some(next);
        }
        None
    }
}

impl Object {
    /// Calls a public method by name, converting each argument to its parameter's type.
    ///
    /// `name` is a selector, such as `fetch:times:`, or just its first keyword. Wrong input gives an
    /// error and never a panic, and a name that does not exist is not kept in memory.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// #[objc_class]
    /// #[derive(Default)]
    /// struct Dog { base: Object }
    ///
    /// #[objc_methods]
    /// impl Dog {
    ///     pub fn fetch(&self, thing: &str, times: u8) -> String { thing.repeat(times.into()) }
    /// }
    ///
    /// let dog = Id::new(Dog::default());
    /// assert_eq!(dog.call_by_name("fetch", &["ball".into(), 2.into()])?, "ballball".into());
    /// assert!(dog.call_by_name("fetch", &["ball".into(), 256.into()]).is_err());
    /// # Ok::<(), objc_core::CallError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such public method, or the arguments do not fit it.
    pub fn call_by_name(&self, name: &str, arguments: &[Value]) -> Result<Value, CallError> {
        let (selector, signature) = self.find_call(name, arguments.len())?;
        self.call_found(selector, signature, arguments)
    }

    /// As [`call_by_name`](Self::call_by_name), with each argument [parsed](crate::Type::parse).
    ///
    /// # Errors
    /// As [`call_by_name`](Self::call_by_name), or if an argument cannot be parsed.
    pub fn call_with_text(&self, name: &str, arguments: &[&str]) -> Result<Value, CallError> {
        let (selector, signature) = self.find_call(name, arguments.len())?;
        let parsed = signature.parameters().iter().zip(arguments).enumerate();
        let parsed =
            parsed.map(|(index, (ty, text))| ty.parse(text).map_err(unfit(selector, index)));
        self.call_found(selector, signature, &parsed.collect::<Result<Vec<_>, _>>()?)
    }

    #[inline]
    fn call_found(
        &self,
        selector: Sel,
        signature: &Signature,
        values: &[Value],
    ) -> Result<Value, CallError> {
        let mut arguments = SmallVec::<[Argument<'_>; 4]>::new();
        for (index, (value, ty)) in values.iter().zip(signature.parameters()).enumerate() {
            arguments.push(value.to_argument(ty).map_err(unfit(selector, index))?);
        }
        Ok(self.perform_with(selector, &mut arguments)?.to_value())
    }

    /// The method that [`call_by_name`](Self::call_by_name) would call with `count` arguments.
    ///
    /// # Errors
    /// If there is no such public method, or it takes another number of arguments.
    #[inline]
    pub fn find_call(
        &self,
        name: &str,
        count: usize,
    ) -> Result<(Sel, &'static Signature), CallError> {
        match Sel::lookup(name).map(|selector| self.public(selector)).transpose()?.flatten() {
            Some(found) if found.1.parameters().len() == count => Ok(found),
            _ => self.find_by_keyword(name.trim(), count),
        }
    }

    #[inline]
    fn public(&self, selector: Sel) -> Result<Option<(Sel, &'static Signature)>, SendError> {
        Ok(try_msg_send![self, signature_for: selector]?.map(|signature| (selector, signature)))
    }

    fn find_by_keyword(
        &self,
        name: &str,
        count: usize,
    ) -> Result<(Sel, &'static Signature), CallError> {
        let mut other = None;
        // Asked as a message, so that a value with no class gets an error too.
        let _: bool = try_msg_send![self, is_proxy]?;
        for selector in Sel::lookup(name).into_iter().chain(Sel::with_keyword(name)) {
            match self.public(selector)? {
                Some(found) if found.1.parameters().len() == count => return Ok(found),
                Some((selector, signature)) => {
                    other = Some(CallError::Count { selector, signature, given: count })
                }
                None if other.is_none() && self.class().hides(selector) => {
                    other = Some(CallError::NotPublic { class: self.class(), selector });
                }
                None => {}
            }
        }
        Err(other
            .unwrap_or_else(|| CallError::Unknown { class: self.class(), name: name.to_owned() }))
    }
}

fn unfit(selector: Sel, index: usize) -> impl FnOnce(ValueError) -> CallError {
    move |reason| CallError::Argument { selector, index, reason: Box::new(reason) }
}
