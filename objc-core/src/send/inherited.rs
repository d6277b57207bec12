//! A send to `super` whose class and selector are known only at run time.

use super::destination::Destination;
use super::error::{Cause, SendError};
use super::request::Request;
use crate::class::Class;
use crate::object::header::Object;
use crate::types::selector::Sel;
use crate::types::ty::Type;
use crate::value::Value;
use crate::value::argument::Argument;

impl Object {
    /// As [`perform_for_value`](Self::perform_for_value), but to `super`: it runs the method that
    /// `class` inherits, whatever `class` and its subclasses have.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// let mut builder = ClassBuilder::new("Shy", Class::of::<Object>())?;
    /// builder.add_method(sel!(description), imp!(|_: &Object| -> String { "nobody".into() }))?;
    /// let class = builder.register()?;
    ///
    /// let shy = class.instantiate()?;
    /// let inherited = shy.perform_inherited(class, sel!(description), &mut [])?;
    /// assert!(inherited.to_string().starts_with("<Shy: "));
    /// let stranger = Id::new(Object::new());
    /// assert!(stranger.perform_inherited(class, sel!(description), &mut []).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As [`perform_for_value`](Self::perform_for_value). If this object is no kind of `class`, or that
    /// is a root, the message is unrecognized.
    pub fn perform_inherited(
        &self,
        class: Class,
        selector: Sel,
        arguments: &mut [Argument<'_>],
    ) -> Result<Value, SendError> {
        let error = |cause| SendError::new(Destination::of(self), selector, cause);
        let destination =
            Destination::above(self, class).ok_or_else(|| error(Cause::NoOriginal))?;
        let mut result = Argument::vacant(Type::of::<()>());
        Request::new(selector, arguments, &mut result, None).send_borrowing(destination)?;
        self.take_value(&mut result).map_err(|returned| error(Cause::Failed(returned)))
    }
}
