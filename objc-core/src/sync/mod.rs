//! Concurrent building blocks, which know nothing of classes or messages.

mod barrier;
pub(crate) mod captures;
pub(crate) mod checked_lock;
pub(crate) mod counts;
pub(crate) mod hazard;
pub(crate) mod init_once;
pub(crate) mod list;
pub(crate) mod local_counts;
pub(crate) mod mailbox;
pub(crate) mod names;
mod primitives;
mod slots;
pub(crate) mod static_ref;
pub(crate) mod table;

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;
    use std::sync::Arc;
    use std::sync::atomic::Ordering::Relaxed;

    use super::counts::{Counts, MAX_HANDLES};
    use super::hazard::{Protected, Retired};

    #[test]
    fn a_hazard_guard_keeps_its_value_whatever_happens_to_earlier_ones() {
        let cells = [Protected::new(), Protected::new(), Protected::new()];
        let values = cells.each_ref().map(|cell| {
            let value = Arc::new(7);
            let watcher = Arc::downgrade(&value);
            cell.replace(Some(value), &mut Retired::default());
            watcher
        });
        // Gives this thread its slots.
        cells[0].get();

        let [dropped, leaked, kept] = cells.each_ref().map(|cell| cell.try_read().unwrap());
        drop(dropped);
        std::mem::forget(leaked);
        drop([cells[0].try_read(), cells[0].try_read(), cells[0].try_read()]);
        cells.iter().for_each(|cell| cell.replace(None, &mut Retired::default()));
        assert_eq!(values.each_ref().map(|value| value.strong_count()), [0, 1, 1]);
        drop(kept);
        assert_eq!(values[2].strong_count(), 0);
    }

    /// Leaking this many real handles would take a test too long.
    #[test]
    fn one_handle_too_many_panics_and_leaves_the_count_as_it_was() {
        for dying in [false, true] {
            let counts = Counts::new();
            assert!(!dying || counts.begin_dying());
            counts.strong.fetch_add(MAX_HANDLES - 2, Relaxed);
            counts.retain();

            assert!(catch_unwind(|| counts.retain()).is_err());
            assert_eq!(catch_unwind(|| counts.try_retain()).ok(), dying.then_some(false));
            assert_eq!(counts.strong(), MAX_HANDLES);
            assert!(!counts.release());
            assert_eq!(counts.try_retain(), !dying);
        }
    }

    #[test]
    fn one_weak_handle_too_many_panics_and_leaves_the_count_as_it_was() {
        let counts = Counts::new();
        counts.retain_weak();
        counts.weak.fetch_add(MAX_HANDLES - 2, Relaxed);
        counts.retain_weak();

        assert!(catch_unwind(|| counts.retain_weak()).is_err());
        assert_eq!(counts.weak.load(Relaxed), MAX_HANDLES + 1);
    }
}
