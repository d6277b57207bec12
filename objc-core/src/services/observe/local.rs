//! Observers of local objects, which run, and are dropped, on the object's thread alone.

use std::sync::{self, Arc};

use parking_lot::Mutex;

use super::history::History;
use super::observer::{Listener, Observer, Subject, TypedListener};
use super::{Change, Observation};
use crate::{KeyError, LocalObject, LocalObservable, Object, ThreadBound};

impl LocalObject {
    /// As [`Object::observe`], with a closure and values that need not be `Send` or `Sync`. The
    /// guard may go to any thread, and the closure is still dropped on this one.
    ///
    /// If the value depends on a shared object, and another thread changes that, the observer is
    /// told on this thread, [soon](crate::drop_handed_over). It then gets one notice for all such
    /// changes since the last, with no `old`.
    ///
    /// # Errors
    /// As [`Object::observe`].
    pub fn observe<K: LocalObservable>(
        &self,
        key: K,
        observer: impl Fn(Change<'_, K::Value>) + 'static,
    ) -> Result<Observation, KeyError> {
        self.add_local_observer(&key, observer, false)
    }

    /// As [`observe`](Self::observe), with one initial notice before it returns.
    ///
    /// # Errors
    /// As [`Object::observe`].
    pub fn observe_now<K: LocalObservable>(
        &self,
        key: K,
        observer: impl Fn(Change<'_, K::Value>) + 'static,
    ) -> Result<Observation, KeyError> {
        self.add_local_observer(&key, observer, true)
    }

    fn add_local_observer<K: LocalObservable>(
        &self,
        key: &K,
        notify: impl Fn(Change<'_, K::Value>) + 'static,
        with_initial_notice: bool,
    ) -> Result<Observation, KeyError> {
        let history = History::new(with_initial_notice);
        let listener = ThreadBound::new(TypedListener { history, read: key.reader(), notify });
        self.add_observer(key, listener, with_initial_notice)
    }
}

fn here<L>(listener: &ThreadBound<L>) -> &L {
    listener.get().expect("a change is opened only on the thread of the observed object")
}

impl<L: Listener> Listener for ThreadBound<L> {
    fn open(&self, subject: &Subject<'_>) {
        here(self).open(subject);
    }

    fn open_without_reading(&self) {
        here(self).open_without_reading();
    }

    fn cancel(&self) {
        here(self).cancel();
    }

    fn record(&self, subject: &Subject<'_>, is_open: &mut bool, and_tell: bool) {
        here(self).record(subject, is_open, and_tell);
    }

    fn tell(&self, subject: &Subject<'_>) {
        here(self).tell(subject);
    }
}

/// Lets another thread, which has changed a source, have an observer told on its own thread.
///
/// That thread drops the [`Reminder`], and so hands it over. There is one at a time, so any number
/// of changes take no more memory than one.
#[derive(Default)]
pub(super) struct CatchUp(Mutex<Option<ThreadBound<Reminder>>>);

/// Tells an observer the present value when it is dropped, unless the observer has ended.
struct Reminder(sync::Weak<Observer>);

impl CatchUp {
    /// Gets ready for the next [`request`](Self::request), if `object` is a local one.
    pub(super) fn prepare(&self, observer: &Arc<Observer>, object: &Object) {
        if object.downcast_ref::<LocalObject>().is_some() {
            let reminder = ThreadBound::new(Reminder(Arc::downgrade(observer)));
            *self.0.lock() = Some(reminder);
        }
    }

    pub(super) fn request(&self) {
        let reminder = self.0.lock().take();
        drop(reminder);
    }
}

impl Drop for Reminder {
    fn drop(&mut self) {
        if let Some(observer) = self.0.upgrade()
            && let Some(subscriptions) = &observer.subscriptions
            && let Some(object) = observer.object.upgrade()
        {
            // This comes first, so that a change after the value is read leads here again.
            subscriptions.catch_up.prepare(&observer, &object);
            observer.tell_present_value(&object);
        }
    }
}
