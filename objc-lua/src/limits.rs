//! What scripts may use: the [`Limits`] that a host sets, and the fixed ones.

use std::time::Duration;

/// Bounds on what mods may use. `None` lifts one.
///
/// Instructions and time are counted from the moment that the host enters a script until that
/// returns, with everything that it calls.
///
/// ```
/// let limits = objc_lua::Limits { instructions: Some(100_000), ..Default::default() };
/// # assert_eq!(limits.memory, Some(64 << 20));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Lua instructions in one call, 10 million by default. Library functions and conversions
    /// whose work grows with their input count as several.
    pub instructions: Option<u64>,
    /// The duration of one call, 5 seconds by default. It stops a script that spends its
    /// instructions on slow methods or huge strings.
    pub time: Option<Duration>,
    /// The bytes that the whole Lua state may hold while a mod runs, 64 MiB by default.
    pub memory: Option<usize>,
}

impl Limits {
    /// No bounds, for mods that the host trusts. Lua runs faster when nothing counts instructions.
    pub const NONE: Self = Self { instructions: None, time: None, memory: None };
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            instructions: Some(10_000_000),
            time: Some(Duration::from_secs(5)),
            memory: Some(64 << 20),
        }
    }
}

/// The most bytes in a mod's source. Lua cannot be interrupted while it compiles.
pub(crate) const MAX_SOURCE: usize = 1 << 20;

/// The most bytes in the name of a mod, class or method.
pub(crate) const MAX_NAME: usize = 128;

/// The most classes, methods, wrappers and statements of order in one mod.
pub(crate) const MAX_DEFINITIONS: usize = 4096;

/// The most classes and selectors that all versions of one mod may invent, since none is ever freed.
pub(crate) const MAX_NEW_NAMES: usize = 8192;

/// The most observers that one mod has on one object.
pub(crate) const MAX_OBSERVERS: usize = 64;

/// The deepest that tables nest in a value that crosses between Lua and Rust.
pub(crate) const MAX_NESTING: usize = 64;

/// The most bytes of the thread's stack that calls between scripts and the host take.
pub(crate) const MAX_STACK: usize = 512 << 10;

/// The most errors that are reported from one call by the host.
pub(crate) const MAX_REPORTS: u32 = 16;

/// The most bytes that are kept of an error's message.
pub(crate) const MAX_MESSAGE: usize = 2048;
