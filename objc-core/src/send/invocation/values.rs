//! An [`Invocation`]'s arguments and result as [`Value`]s, for a handler that knows no types.

use super::{ArgumentError, Invocation};
use crate::types::ty::Type;
use crate::value::Value;
use crate::value::argument::Argument;
use crate::value::convert::ValueError;
use crate::value::returned::ReturnedError;

impl Invocation<'_> {
    /// A copy of the argument at `index`. One that cannot be a value is an
    /// [`Opaque`](crate::Opaque) that holds only its type.
    ///
    /// # Errors
    /// If there is no such argument, or it has been used up.
    pub fn argument_value(&self, index: usize) -> Result<Value, ArgumentError> {
        let argument = &self.arguments.0[self.check_index(index)?];
        if argument.is_available() { Ok(argument.to_value()) } else { Err(ArgumentError::Consumed) }
    }

    /// Replaces the argument at `index` with `value`, converted to the type that the argument has.
    ///
    /// # Errors
    /// If there is no such argument, or the value does not fit.
    pub fn set_argument_value(&mut self, index: usize, value: Value) -> Result<(), ArgumentError> {
        let ty = self.arguments.0[self.check_index(index)?].ty();
        self.replace(index, value.into_argument(ty).map_err(unfit)?)
    }

    /// A copy of the result; for a `Result`, of its `Ok`.
    ///
    /// # Errors
    /// If there is no result, or it is an `Err`.
    pub fn result_value(&self) -> Result<Value, ArgumentError> {
        if !self.result.is_live() {
            return Err(ArgumentError::NoResult);
        }
        self.result.peek_outcome().map_err(ArgumentError::Failed)
    }

    /// Sets the result to `value`, converted to the type that the sender wants; for a `Result`, to
    /// its `Ok`. If the sender takes any type, the result is the [`Value`] itself.
    ///
    /// # Errors
    /// If the value does not fit.
    pub fn set_result_value(&mut self, value: Value) -> Result<(), ArgumentError> {
        let mut result = Argument::vacant(self.wanted.unwrap_or(Type::of::<Value>()));
        value.write_result(&mut result).map_err(unfit)?;
        self.error = None;
        self.result = result;
        Ok(())
    }
}

fn unfit(reason: ValueError) -> ArgumentError {
    ArgumentError::Unfit(ReturnedError::new(reason))
}
