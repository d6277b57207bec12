//! One observer: a key path of an object, a way to read it, and the closure to call.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::history::{History, Notice};
use super::nesting::{self, FirstPanic, Reading};
use super::sources::Subscriptions;
use super::{Change, channel, next_number};
use crate::{Id, KeyError, Object, ObjectType, Weak};

/// The channels that it is subscribed to keep it alive, and so does its guard.
pub(super) struct Observer<L: ?Sized = dyn Listener + Send + Sync> {
    /// Observers are told in the order of their numbers.
    pub(super) number: u64,
    pub(super) object: Weak<Object>,
    pub(super) path: Box<str>,
    /// `None` if the one source is the observed key of the observed object.
    pub(super) subscriptions: Option<Box<Subscriptions>>,
    is_active: AtomicBool,
    listener: L,
}

/// The part of an observer that depends on its types. Each method is one step of its [`History`].
pub(super) trait Listener {
    fn open(&self, subject: &Subject<'_>);
    fn open_without_reading(&self);
    fn cancel(&self);
    /// Clears `is_open` once the change is closed, and with `and_tell` goes on to tell it.
    fn record(&self, subject: &Subject<'_>, is_open: &mut bool, and_tell: bool);
    fn tell(&self, subject: &Subject<'_>);
}

/// An observer and its object, during a change on one channel.
pub(super) struct Subject<'a> {
    observer: &'a Observer,
    object: &'a Object,
    channel: u64,
}

pub(super) struct TypedListener<T, R, F> {
    pub(super) history: History<T>,
    pub(super) read: R,
    pub(super) notify: F,
}

impl Observer {
    /// An observer that is not subscribed to anything yet.
    pub(super) fn new(
        object: &Object,
        path: &str,
        subscriptions: Option<Subscriptions>,
        listener: impl Listener + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Observer {
            number: next_number(),
            object: object.to_weak(),
            path: path.into(),
            subscriptions: subscriptions.map(Box::new),
            is_active: AtomicBool::new(true),
            listener,
        })
    }

    pub(super) fn start(self: &Arc<Self>, object: &Object) -> Result<(), KeyError> {
        match &self.subscriptions {
            Some(subscriptions) => {
                subscriptions.catch_up.prepare(self, object);
                subscriptions.renew(self, object)
            }
            None => channel::subscribe(object, self.path.trim(), self),
        }
    }

    /// Records and tells the change that [`History::new`] has opened.
    pub(super) fn give_initial_notice(self: &Arc<Self>, object: &Object) {
        self.close_unreported_change(object);
    }

    /// Tells the present value, as a notice with no old one.
    pub(super) fn tell_present_value(self: &Arc<Self>, object: &Object) {
        if !self.is_active.load(Acquire) {
            return;
        }
        self.listener.open_without_reading();
        self.close_unreported_change(object);
    }

    /// Records and tells an open change that no channel has reported.
    fn close_unreported_change(self: &Arc<Self>, object: &Object) {
        let no_channel = next_number();
        let mut participant = Participant::new(Arc::clone(self), no_channel);
        participant.is_open = true;
        participant.record(object, true);
    }

    /// Unsubscribes, and silences the notices that are under way.
    pub(super) fn stop(&self) {
        self.is_active.store(false, Release);
        if let Some(subscriptions) = &self.subscriptions {
            subscriptions.end();
        } else if let Some(object) = self.object.upgrade() {
            channel::unsubscribe(&object, self.path.trim(), self.number);
        }
    }
}

impl Subject<'_> {
    #[inline]
    fn as_reader<R>(&self, call_getters: impl FnOnce() -> R) -> R {
        let reading = Reading { channel: self.channel, observer: self.observer.number };
        nesting::nested(Some(reading), call_getters)
    }
}

impl<T, R, F> TypedListener<T, R, F>
where
    R: Fn(&Object, &str) -> Result<T, KeyError>,
    F: Fn(Change<'_, T>),
{
    #[inline]
    fn read(&self, subject: &Subject<'_>) -> Option<T> {
        if subject.observer.subscriptions.as_ref().is_some_and(|it| it.is_path_refused()) {
            return None;
        }
        subject.as_reader(|| (self.read)(subject.object, &subject.observer.path).ok())
    }

    #[inline]
    fn notify(&self, subject: &Subject<'_>, Notice { old, new }: Notice<T>) {
        let Subject { observer, object, .. } = subject;
        if observer.is_active.load(Acquire) {
            (self.notify)(Change { object, path: &observer.path, old, new });
        }
    }
}

impl<T, R, F> Listener for TypedListener<T, R, F>
where
    T: Clone + 'static,
    R: Fn(&Object, &str) -> Result<T, KeyError>,
    F: Fn(Change<'_, T>),
{
    fn open(&self, subject: &Subject<'_>) {
        self.history.open(|| self.read(subject));
    }

    fn open_without_reading(&self) {
        self.history.open(|| None);
    }

    fn cancel(&self) {
        self.history.cancel();
    }

    fn record(&self, subject: &Subject<'_>, is_open: &mut bool, and_tell: bool) {
        let turn = self.history.record(|| self.read(subject), and_tell);
        *is_open = false;
        if and_tell {
            self.history.tell(turn, |notice| self.notify(subject, notice));
        }
    }

    fn tell(&self, subject: &Subject<'_>) {
        self.history.tell(None, |notice| self.notify(subject, notice));
    }
}

/// One observer's part in one change. If it is dropped while open, the change is cancelled.
pub(super) struct Participant {
    observer: Arc<Observer>,
    channel: u64,
    /// The observed object, if that is not the one whose key is changing.
    other_object: Option<Id<Object>>,
    is_open: bool,
}

impl Participant {
    #[inline]
    pub(super) fn new(observer: Arc<Observer>, channel: u64) -> Self {
        Self { observer, channel, other_object: None, is_open: false }
    }

    /// Reads the old value, before a key of `source` changes. Returns false if the observer has no
    /// part in this change. It stays closed if it observes a local object of another thread.
    #[inline]
    pub(super) fn open(&mut self, source: &Object) -> bool {
        // A getter that changes one of its own sources would otherwise be called again for that.
        if nesting::reading().is_some_and(|reading| reading.observer == self.observer.number) {
            return false;
        }
        if !self.observer.object.points_to(source) {
            let Some(object) = self.observer.object.upgrade() else { return false };
            let is_elsewhere = !object.is_on_this_thread();
            self.other_object = Some(object);
            if is_elsewhere {
                return true;
            }
        }
        let object = self.other_object.as_deref().unwrap_or(source);
        let subject = Subject { observer: &self.observer, object, channel: self.channel };
        self.observer.listener.open(&subject);
        self.is_open = true;
        true
    }

    /// Reads the new value, after following the path to any new objects.
    #[inline]
    fn record(&mut self, source: &Object, and_tell: bool) {
        if !self.is_open {
            return self.leave_to_its_thread();
        }
        let object = self.other_object.as_deref().unwrap_or(source);
        let subject = Subject { observer: &self.observer, object, channel: self.channel };
        if let Some(subscriptions) = self.observer.subscriptions.as_ref().filter(|it| it.can_move())
        {
            // There is nobody to hand an error to. The sources that were found are kept.
            let _ = subject.as_reader(|| subscriptions.renew(&self.observer, object));
        }
        self.observer.listener.record(&subject, &mut self.is_open, and_tell);
    }

    #[cold]
    fn leave_to_its_thread(&self) {
        if let Some(subscriptions) = &self.observer.subscriptions {
            subscriptions.catch_up.request();
        }
    }

    fn tell(&self, source: &Object) {
        let object = self.other_object.as_deref().unwrap_or(source);
        if !object.is_on_this_thread() {
            return;
        }
        let subject = Subject { observer: &self.observer, object, channel: self.channel };
        self.observer.listener.tell(&subject);
    }

    #[cold]
    fn tell_later(&self, source: &Object) {
        let object = self.other_object.as_deref().unwrap_or(source).to_id();
        let later = Self::new(Arc::clone(&self.observer), self.channel);
        nesting::postpone(move || later.tell(&object));
    }
}

impl Drop for Participant {
    #[inline]
    fn drop(&mut self) {
        if self.is_open {
            self.observer.listener.cancel();
        }
    }
}

/// Tells the participants, in order, of a change to a key of `source` that has taken place. All of
/// them read the new value before the first is told, since it may change the value again.
#[inline]
pub(super) fn announce(participants: &mut [Participant], source: &Object) {
    let mut panic = FirstPanic::default();
    if nesting::must_postpone() {
        for participant in participants {
            panic.catch(|| participant.record(source, false));
            participant.tell_later(source);
        }
    } else if let [first, others @ ..] = participants {
        for participant in &mut *others {
            panic.catch(|| participant.record(source, false));
        }
        panic.catch(|| first.record(source, true));
        for participant in others {
            panic.catch(|| participant.tell(source));
        }
        nesting::tell_postponed(&mut panic);
    }
    panic.resume();
}
