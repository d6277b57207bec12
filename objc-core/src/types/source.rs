//! Where, and how visibly, something was declared.

use std::fmt;
use std::panic::Location;

/// What reflection knows about anything that was declared.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// The name in Rust.
    pub name: &'static str,
    /// The visibility in Rust.
    pub visibility: Visibility,
    /// The first line of the documentation; empty if there is none.
    pub doc: &'static str,
    /// Where it was declared.
    pub source: Source,
}

/// A place in the source code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    /// The file, as [`file!`] gives it.
    pub file: &'static str,
    /// The line, counted from 1.
    pub line: u32,
}

impl Source {
    pub(crate) fn at(location: &'static Location<'static>) -> Self {
        Self { file: location.file(), line: location.line() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The Rust visibility of a method or field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Visibility {
    /// No `pub`.
    Private,
    /// `pub(crate)`, `pub(super)` or `pub(in ...)`.
    Restricted,
    /// `pub`.
    Public,
}
