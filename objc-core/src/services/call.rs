//! Calling a public method by name, with [`Value`]s or text for arguments.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::accessors::class_to_search;
use super::hint::Hint;
use crate::limits::MAX_HOPS;
use crate::{
    CallError, Function, Id, Object, Proxy, Sel, SendError, Signature, Value, ValueError,
    objc_methods, try_msg_send,
};

#[objc_methods]
impl Object {
    /// The signature with which a call by name may send `selector`: that of a public method of this
    /// object, or of its forwarding target. A proxy forwards the question. Override it to let
    /// calls by name reach `forward_invocation`.
    #[doc(alias = "methodSignatureForSelector")]
    #[__or_else(no_signature)]
    pub fn signature_for(&self, selector: Sel) -> Option<&'static Signature> {
        self.search_targets(selector)
    }
}

impl Object {
    /// Calls a public method by name, converting each argument to its parameter's type.
    ///
    /// `name` is a selector, such as `fetch:times:`, or just its first keyword if that and the
    /// number of arguments leave one method. Wrong input gives an error and never a panic, and a
    /// name that does not exist is not kept in memory. A method that returns a `Result` gives its
    /// `Ok` value.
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
    /// If there is no such public method, the arguments do not fit it, or it returns `Err`. That
    /// error is then the [`source`](std::error::Error::source).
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
        let mut values = SmallVec::<Value, 4>::new();
        for (index, (text, ty)) in arguments.iter().zip(signature.parameters()).enumerate() {
            values.push(ty.parse(text).map_err(unfit(selector, index))?);
        }
        self.call_found(selector, signature, &values)
    }

    #[inline]
    fn call_found(
        &self,
        selector: Sel,
        signature: &Signature,
        values: &[Value],
    ) -> Result<Value, CallError> {
        self.perform_with_values(selector, signature, values, |index, reason| {
            unfit(selector, index)(reason)
        })
    }

    /// Finds the method that [`call_by_name`](Self::call_by_name) would call with `count` arguments,
    /// so that it can be called often with no further search.
    ///
    /// # Errors
    /// As [`find_call`](Self::find_call).
    pub fn function(&self, name: &str, count: usize) -> Result<Function, CallError> {
        let (selector, signature) = self.find_call(name, count)?;
        Ok(Function::new(selector, signature))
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
        if let Some(selector) = Sel::lookup(name)
            && let Some(signature) = self.public_signature(selector)?
            && signature.parameters().len() == count
        {
            return Ok((selector, signature));
        }
        self.find_by_keyword(name.trim(), count)
    }

    #[inline]
    fn public_signature(&self, selector: Sel) -> Result<Option<&'static Signature>, SendError> {
        match self.downcast_ref::<Proxy>() {
            // Its own methods count too, and the message would pass them by.
            Some(_) => Ok(self.search_targets(selector)),
            None => try_msg_send![self, signature_for: selector],
        }
    }

    /// Follows the forwarding targets in a loop, so that a cycle of them cannot overflow the stack.
    #[inline]
    fn search_targets(&self, selector: Sel) -> Option<&'static Signature> {
        let mut target: Option<Id<Self>> = None;
        for _ in 0..=MAX_HOPS {
            let object = target.as_deref().unwrap_or(self);
            if let Some(signature) = object.signature_of(selector) {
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

    /// Searches the selector `name`, and those that start with the keyword `name`.
    fn find_by_keyword(
        &self,
        name: &str,
        count: usize,
    ) -> Result<(Sel, &'static Signature), CallError> {
        let class = class_to_search(self)?;
        let mut fitting = None;
        let mut near_miss = None;
        for selector in Sel::lookup(name).into_iter().chain(Sel::with_keyword(name)) {
            match self.public_signature(selector)? {
                Some(signature) if signature.parameters().len() == count => {
                    if let Some((first, _)) = fitting.replace((selector, signature)) {
                        return Err(CallError::Ambiguous { first, second: selector });
                    }
                }
                Some(signature) => {
                    near_miss = Some(CallError::Count { selector, signature, given: count });
                }
                None if near_miss.is_none() && class.hides(selector) => {
                    near_miss = Some(CallError::NotPublic { class, selector });
                }
                None => {}
            }
        }
        match (fitting, near_miss) {
            (Some(found), _) => Ok(found),
            (None, Some(error)) => Err(error),
            (None, None) => {
                let hint = Hint::for_method(class);
                Err(CallError::Unknown { class, name: name.to_owned(), hint })
            }
        }
    }
}

fn no_signature(_: &Object, _: SendError) -> Option<&'static Signature> {
    None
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
    object.signature_for(selector)
}

fn unfit(selector: Sel, index: usize) -> impl FnOnce(ValueError) -> CallError {
    move |reason| CallError::Argument { selector, index, reason: Box::new(reason) }
}
