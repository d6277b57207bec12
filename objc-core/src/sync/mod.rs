//! Concurrent building blocks, which know nothing of classes or messages.

mod barrier;
pub(crate) mod checked_lock;
pub(crate) mod counts;
pub(crate) mod hazard;
pub(crate) mod init_once;
pub(crate) mod list;
pub(crate) mod names;
mod primitives;
pub(crate) mod static_ref;
pub(crate) mod table;

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;
    use std::sync::atomic::Ordering::Relaxed;

    use super::counts::{Counts, MAX_STRONG};

    /// Leaking this many real handles would take a test too long.
    #[test]
    fn one_handle_too_many_panics_and_leaves_the_count_as_it_was() {
        for dying in [false, true] {
            let counts = Counts::new();
            assert!(!dying || counts.begin_dying());
            counts.strong.fetch_add(MAX_STRONG - 2, Relaxed);
            counts.retain();

            assert!(catch_unwind(|| counts.retain()).is_err());
            assert_eq!(catch_unwind(|| counts.try_retain()).ok(), dying.then_some(false));
            assert_eq!(counts.strong(), MAX_STRONG);
            assert!(!counts.release());
            assert_eq!(counts.try_retain(), !dying);
        }
    }
}
