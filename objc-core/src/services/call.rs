//! Calling a public method by name, with [`Value`]s or text for arguments.

use std::cell::RefCell;

use smallvec::SmallVec;

use crate::limits::MAX_HOPS;
use crate::{
    Argument, Class, Id, Object, Proxy, Sel, SendError, Signature, Value, ValueError, objc_methods,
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

    /// The name is the first keyword of two methods that take this many arguments.
    #[error("both `{first}` and `{second}` fit; write the whole selector")]
    Ambiguous {
        /// One method's selector.
        first: Sel,
        /// The other's.
        second: Sel,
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
    /// object, or of its forwarding target. A proxy forwards the question. Override it to let
    /// calls by name reach `forward_invocation`.
    #[doc(alias = "methodSignatureForSelector")]
    pub fn signature_for(&self, selector: Sel) -> Option<&'static Signature> {
        self.search_targets(selector)
    }
}

impl Object {
    /// Calls a public method by name, converting each argument to its parameter's type.
    ///
    /// `name` is a selector, such as `fetch:times:`, or just its first keyword if that and the
    /// number of arguments leave one method. Wrong input gives an error and never a panic, and a
    /// name that does not exist is not kept in memory.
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
        let mut arguments = SmallVec::<Argument<'_>, 4>::new();
        for (index, (value, ty)) in values.iter().zip(signature.parameters()).enumerate() {
            arguments.push(value.to_argument(ty).map_err(unfit(selector, index))?);
        }
        self.perform_for_value(selector, &mut arguments)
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
        let signature = match self.downcast_ref::<Proxy>() {
            // Its own methods count too, and the message would pass them by.
            Some(_) => self.search_targets(selector),
            None => try_msg_send![self, signature_for: selector]?,
        };
        Ok(signature.map(|signature| (selector, signature)))
    }

    /// Follows the forwarding targets in a loop, so that a cycle of them cannot overflow the stack.
    #[inline]
    fn search_targets(&self, selector: Sel) -> Option<&'static Signature> {
        let mut target: Option<Id<Self>> = None;
        for _ in 0..=MAX_HOPS {
            let object = target.as_deref().unwrap_or(self);
            if let Some(signature) = object.class().method_signature(selector) {
                return (!object.class().hides(selector)).then_some(signature);
            }
            match try_msg_send![object, forwarding_target: selector].ok()? {
                // The last one may know what its `forward_invocation` accepts.
                None if target.is_some() || object.is_proxy() => return ask_once(object, selector),
                next => target = Some(next?),
            }
        }
        None
    }

    fn find_by_keyword(
        &self,
        name: &str,
        count: usize,
    ) -> Result<(Sel, &'static Signature), CallError> {
        // Asked as a message, so that a value with no class gets an error too.
        let _: bool = try_msg_send![self, is_proxy]?;
        let (class, mut fitting, mut other) = (self.class(), None, None);
        for selector in Sel::lookup(name).into_iter().chain(Sel::with_keyword(name)) {
            match self.public(selector)? {
                Some(found) if found.1.parameters().len() == count => {
                    if let Some((first, _)) = fitting.replace(found) {
                        return Err(CallError::Ambiguous { first, second: selector });
                    }
                }
                Some((selector, signature)) => {
                    other = Some(CallError::Count { selector, signature, given: count });
                }
                None if other.is_none() && class.hides(selector) => {
                    other = Some(CallError::NotPublic { class, selector });
                }
                None => {}
            }
        }
        let unknown = || CallError::Unknown { class, name: name.to_owned() };
        fitting.ok_or_else(|| other.unwrap_or_else(unknown))
    }
}

/// Asks `object` for a signature, unless the question has come round to it again through proxies.
fn ask_once(object: &Object, selector: Sel) -> Option<&'static Signature> {
    thread_local! {
        static ASKING: RefCell<Vec<(*const Object, Sel)>> = const { RefCell::new(Vec::new()) };
    }

    struct Asking;

    impl Drop for Asking {
        fn drop(&mut self) {
            ASKING.with_borrow_mut(Vec::pop);
        }
    }

    let question = (std::ptr::from_ref(object), selector);
    let is_new = ASKING.try_with(|asking| !asking.borrow().contains(&question));
    if !is_new.ok()? {
        return None;
    }
    ASKING.with_borrow_mut(|asking| asking.push(question));
    let _asking = Asking;
    try_msg_send![object, signature_for: selector].ok()?
}

fn unfit(selector: Sel, index: usize) -> impl FnOnce(ValueError) -> CallError {
    move |reason| CallError::Argument { selector, index, reason: Box::new(reason) }
}
