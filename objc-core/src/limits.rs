//! The runtime's limits. Past one of them comes a quick error, never a stack overflow.

/// The most arguments that a message can have, the receiver aside.
pub const MAX_ARGUMENTS: usize = 32;

/// The most classes on the way from a root to a class, both included.
pub const MAX_DEPTH: usize = 1024;

/// The most times that one message is forwarded, and the deepest that forwarding handlers and
/// resolvers nest on one thread.
pub const MAX_HOPS: usize = 128;

/// The most interceptions of one method on one class, or on one object.
pub const MAX_INTERCEPTIONS: usize = 1024;

/// The most keys in a key path.
pub const MAX_KEY_PATH: usize = 256;

/// The deepest that lists and maps nest in a [`Value`](crate::Value) that is converted or parsed.
pub const MAX_VALUE_DEPTH: usize = 128;

/// The deepest that observers nest on one thread, by making changes that other observers hear. A
/// change at that depth is postponed: it is heard after the observer that made it has returned.
pub const MAX_OBSERVER_DEPTH: usize = 32;

/// The most [postponed](MAX_OBSERVER_DEPTH) changes that one notice may lead to. One more panics.
pub const MAX_POSTPONED_CHANGES: usize = 10_000;

/// The longest that a change waits for one call that another thread makes to its observer. It then
/// leaves its notice to that thread.
pub const MAX_OBSERVER_WAIT: std::time::Duration = std::time::Duration::from_secs(1);

/// The most strong handles to one object, and the most weak ones. One more panics.
pub const MAX_HANDLES: u32 = crate::sync::counts::MAX_HANDLES;
