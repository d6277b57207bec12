//! [`ReturnedError`]: an `Err` of any type, made fit to be another error's source.

use std::any::Any;
use std::error::Error;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, io};

/// The `Err` that a method or a `FromStr` returned. It dereferences to that error.
///
/// An error that is `Send + Sync` is kept as it is. Any other cannot leave its thread, so its text
/// and that of its sources is kept in its place.
#[derive(Clone)]
pub struct ReturnedError(Arc<dyn Error + Send + Sync>);

/// Stands in for an `Err` that is not `Error + Send + Sync`.
#[derive(thiserror::Error)]
#[error("{text}")]
struct StandIn {
    text: String,
    source: Option<ReturnedError>,
    original: Option<Box<dyn Any + Send + Sync>>,
}

debug_as_display!(ReturnedError, StandIn);

impl ReturnedError {
    pub(crate) fn new(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(error.into().into())
    }

    /// For an error that may not be `Send + Sync`.
    pub(super) fn from_local(error: Box<dyn Error>) -> Self {
        match error.downcast::<io::Error>() {
            Ok(error) => Self::new(*error),
            Err(error) => Self::copy_of(&*error),
        }
    }

    fn copy_of(error: &dyn Error) -> Self {
        let source = error.source().map(Self::copy_of);
        Self::new(StandIn { text: error.to_string(), source, original: None })
    }

    /// For a value that is no `Error`, and reads as `text`.
    pub(super) fn from_value(text: String, value: impl Any + Send + Sync) -> Self {
        Self::new(StandIn { text, source: None, original: Some(Box::new(value)) })
    }

    /// Whether a clone of this exists.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The original, if it is an `E` that does not implement `Error`, such as a plain enum. It must
    /// be `Send + Sync`, and `Display` or `Debug`. For an `Error`, use `downcast_ref`.
    pub fn value<E: 'static>(&self) -> Option<&E> {
        self.downcast_ref::<StandIn>()?.original.as_ref()?.downcast_ref()
    }
}

impl Deref for ReturnedError {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

/// By text.
impl PartialEq for ReturnedError {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for ReturnedError {}

impl fmt::Display for ReturnedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl UnwindSafe for ReturnedError {}
impl RefUnwindSafe for ReturnedError {}
