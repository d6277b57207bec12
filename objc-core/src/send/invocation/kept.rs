//! [`KeptInvocation`]: a message that owns everything it needs.

use std::fmt;

use super::{ArgumentError, Invocation, InvocationTarget};
use crate::object::header::Object;
use crate::object::id::Id;
use crate::object::traits::ObjectType;
use crate::send::destination::Destination;
use crate::send::error::{Cause, SendError};
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::argument::{Argument, ArgumentList};
use crate::value::type_ops::Cloner;
use crate::value::{Opaque, Value};

/// A message to send later, any number of times, from any thread.
///
/// Get one from [`invocation!`](crate::invocation) or [`Invocation::keep`], or build one by hand. Each send gets clones of its arguments.
///
/// ```
/// use objc_core::prelude::*;
///
/// let object = Id::new(Object::new());
/// let question = KeptInvocation::new(sel!(responds_to:))
///     .with_target(Id::downgrade(&object))
///     .with_argument(sel!(description));
///
/// let answer = std::thread::spawn(move || question.invoke()).join().unwrap()?;
/// assert_eq!(answer, Value::Bool(true));
/// # Ok::<(), SendError>(())
/// ```
#[doc(alias = "retainArguments")]
#[derive(Clone)]
pub struct KeptInvocation {
    target: InvocationTarget<'static>,
    selector: Sel,
    arguments: Vec<(Opaque, Cloner)>,
}

impl KeptInvocation {
    /// An invocation with no target and no arguments.
    pub fn new(selector: Sel) -> Self {
        Self { target: InvocationTarget::Nil, selector, arguments: Vec::new() }
    }

    /// Sets the target: an [`Id`], which keeps it alive, or a [`Weak`](crate::Weak), which does not.
    #[must_use]
    pub fn with_target(self, target: impl Into<InvocationTarget<'static>>) -> Self {
        Self { target: target.into(), ..self }
    }

    /// Holds the target weakly, so that an object's own history does not keep it alive.
    #[must_use]
    pub fn weakly(self) -> Self {
        let target = self.target.with(ObjectType::to_weak);
        self.with_target(target)
    }

    /// Appends an argument of the type `T`.
    #[must_use]
    pub fn with_argument<T: Clone + Send + Sync + 'static>(mut self, value: T) -> Self {
        self.arguments.push((Opaque::new(value), Cloner::by_value::<T>()));
        self
    }

    /// Appends an argument of the type `&T`, such as `&str`, by keeping a copy of what it points to.
    #[must_use]
    pub fn with_borrowed<T: ToOwned<Owned: Send + Sync> + ?Sized + 'static>(
        mut self,
        value: &T,
    ) -> Self {
        self.arguments.push((Opaque::new(value.to_owned()), Cloner::by_reference::<T>()));
        self
    }

    /// The target, unless it is nil.
    pub fn target(&self) -> Option<Id<Object>> {
        self.target.with(ObjectType::to_id)
    }

    /// The selector.
    pub fn selector(&self) -> Sel {
        self.selector
    }

    fn lend(&self) -> impl Iterator<Item = Argument<'_>> {
        self.arguments.iter().map(|(kept, cloner)| {
            // What is bound to another thread cannot be lent, so it stays wrapped.
            cloner.lend(kept).unwrap_or_else(|| Argument::new(Value::Other(kept.clone())))
        })
    }

    /// An invocation with this one's target, selector and arguments, to read or change.
    pub fn to_invocation(&self) -> Invocation<'_> {
        let mut invocation = Invocation::new(self.selector);
        invocation.set_target(self.target.clone());
        self.lend().for_each(|argument| invocation.push(argument));
        invocation
    }

    /// Sends the message to the target. A method that returns a `Result` gives its `Ok` value.
    ///
    /// # Errors
    /// As any send, if the target is nil, or if the method [returns `Err`](SendError::returned).
    pub fn invoke(&self) -> Result<Value, SendError> {
        let outcome = self.target.with(|target| self.invoke_with_target(target));
        outcome.unwrap_or_else(|| Err(SendError::nil(self.selector)))
    }

    /// Sends the message to `target`.
    ///
    /// # Errors
    /// As any send, or if the method [returns `Err`](SendError::returned).
    pub fn invoke_with_target(&self, target: &Object) -> Result<Value, SendError> {
        if let Some(index) = self.arguments.iter().position(|(kept, _)| !kept.is_on_this_thread()) {
            let cause = Cause::ObjectOfOtherThread { index: Some(index) };
            return Err(SendError::new(Destination::of(target), self.selector, cause));
        }
        let mut arguments = ArgumentList::new();
        for (kept, cloner) in &self.arguments {
            (cloner.write)(kept, arguments.push_vacant(kept.ty())).expect("the cloner kept it");
        }
        target.perform_for_value(self.selector, &mut arguments.0)
    }
}

impl Invocation<'_> {
    /// A copy of this invocation that can outlive its sender. It copies what `&str`, `&[T]` and
    /// other shared references point to, clones values, and retains objects, the target included.
    ///
    /// # Errors
    /// If an argument is a `&mut`, cannot be cloned, or has been used up; or if it cannot be sent to
    /// another thread, and the target is no local object.
    #[doc(alias = "retainArguments")]
    pub fn keep(&self) -> Result<KeptInvocation, ArgumentError> {
        let is_local = self.target().with(Object::is_local) == Some(true);
        let cloner =
            |ty: &'static Type| ty.cloner().or_else(|| ty.local_cloner().filter(|_| is_local));
        let keep = |(index, argument): (usize, &Argument<'_>)| {
            let kept = match argument.object() {
                Some(Some(object)) if !object.is_allocated() => None,
                Some(object) => {
                    let object = object.map(ObjectType::to_id);
                    Some((Opaque::new(object), Cloner::by_value::<Option<Id<Object>>>()))
                }
                None if !argument.is_available() => return Err(ArgumentError::Consumed),
                None => cloner(argument.ty()).and_then(|it| Some(((it.keep)(argument)?, it))),
            };
            kept.ok_or(ArgumentError::NotKeepable { index, found: argument.ty() })
        };
        let arguments = self.arguments().iter().enumerate().map(keep).collect::<Result<_, _>>()?;
        let target = match self.target() {
            InvocationTarget::Weak(object) => InvocationTarget::Weak(object.clone()),
            other => other.with(|it| it.is_allocated().then(|| it.to_id())).flatten().into(),
        };
        Ok(KeptInvocation { target, selector: self.selector(), arguments })
    }
}

impl fmt::Debug for KeptInvocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("KeptInvocation"))
            .field("selector", &self.selector)
            .field("arguments", &self.lend().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
