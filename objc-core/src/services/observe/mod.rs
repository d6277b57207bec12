//! Key-value observing.
//!
//! | Term | Meaning |
//! |-|-|
//! | [observer] | A closure, with the key path of the object that it watches. |
//! | [source](sources) | A key of some object that the observed value depends on. |
//! | [channel] | The observers that have one source, and the monitor on its setter. |
//! | notice | An old and a new value, for one observer. |
//! | [history] | What puts one observer's notices in order when changes overlap. |
//!
//! A change takes four steps. The channel's monitor has each observer *open* the change, which reads
//! the old value. The setter runs. Each observer *records* the new value. Then each is *told*.

mod channel;
mod history;
mod local;
mod nesting;
mod observer;
mod sources;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use self::channel::Cause;
use self::history::History;
use self::observer::{Listener, Observer, TypedListener};
use self::sources::Sources;
use super::accessors::{self, Use};
use super::key_path::split;
use crate::{
    AttachmentKey, Class, Id, KeyError, LocalObservable, Object, ObjectType, Observable, SendError,
    objc_methods, try_msg_send,
};

/// The observations that must end with their object, because other objects have them as subscribers.
static KEPT: AttachmentKey<Mutex<Vec<Observation>>> = AttachmentKey::new();

/// What an observer is told.
#[doc(alias = "observeValueForKeyPath")]
#[derive(Debug)]
#[non_exhaustive]
pub struct Change<'a, T> {
    /// The observed object.
    pub object: &'a Object,
    /// The observed key path.
    pub path: &'a str,
    /// The value before the change, which is the last notice's `new` unless it has changed silently
    /// since. `None` in the initial notice, or if it could not be read, as when another thread has
    /// changed what a [local object](crate::LocalObject::observe) depends on.
    pub old: Option<T>,
    /// The value after the change. An earlier observer may have changed it again since, in which
    /// case another notice follows.
    pub new: T,
}

/// Ends an observer when dropped. It does not keep the object alive, and either may go first.
#[doc(alias = "removeObserver:forKeyPath:")]
#[must_use = "the observer ends when its guard is dropped; call `forever` to keep it"]
pub struct Observation {
    observer: Arc<Observer>,
    stops_when_dropped: bool,
}

impl Observation {
    /// Keeps the observer for as long as the object lives. In a `#[load]` of a bundle, it ends with
    /// that build of the bundle at the latest.
    pub fn forever(mut self) {
        #[cfg(feature = "bundles")]
        if let Some(bundle) = crate::Bundle::loading() {
            return bundle.hold(self);
        }
        if self.observer.subscriptions.is_none() {
            // The object's own channel keeps it.
            self.stops_when_dropped = false;
        } else if let Some(object) = self.observer.object.upgrade() {
            object.attach(&KEPT, Mutex::default).lock().push(self);
        }
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        if self.stops_when_dropped {
            self.observer.stop();
        }
    }
}

impl fmt::Debug for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Observation({})", self.observer.path)
    }
}

// As with a lock that ignores poison: a panic in an observer leaves it in working order.
impl std::panic::UnwindSafe for Observation {}
impl std::panic::RefUnwindSafe for Observation {}

#[objc_methods]
impl Object {
    /// Override this to name the keys or key paths that `key` is computed from. Observers of `key`
    /// then hear of changes to them, and to what they depend on in turn.
    ///
    /// The answers of a class, its superclasses and all their categories add up, so an override
    /// need not send to `super`, and any number of categories may have one.
    #[doc(alias = "keyPathsForValuesAffectingValueForKey")]
    #[class_method]
    pub fn keys_affecting(_class: Class, _key: &str) -> Vec<String> {
        Vec::new()
    }

    /// Override this to say no for keys whose setters call [`changing`](Self::changing) themselves.
    #[doc(alias = "automaticallyNotifiesObserversForKey")]
    #[class_method]
    pub fn notifies_automatically(_class: Class, _key: &str) -> bool {
        true
    }

    /// This object. A proxy forwards the question.
    fn owner_of_keys(&self) -> Id<Self> {
        self.to_id()
    }
}

impl Object {
    /// Calls `observer` after each change to a key or key path, until the guard is dropped.
    ///
    /// A change is a message to the setter, even with an equal value, unless that returns `Err`; or a
    /// [manual notice](Self::changing). Writing to the `Ivar` itself is silent, and so is a weak
    /// property's turning nil. A key path is followed through proxies. Objects that nobody observes
    /// pay nothing.
    ///
    /// Observers run on the changing thread, in the order added, and may add or remove observers or
    /// set the key again. Each hears every change once, with the last notice's `new` as its `old`,
    /// and is called by one thread at a time. When threads race, a notice may already show another
    /// thread's value, and a thread waits for its turn. If it is itself inside an observer, or has
    /// waited for [`MAX_OBSERVER_WAIT`](crate::limits::MAX_OBSERVER_WAIT), it goes on, and leaves
    /// the notices that are waiting to the thread whose turn it is.
    ///
    /// A panic in an observer reaches the sender once the others have been told. Observers that
    /// trigger each other for ever panic at
    /// [`MAX_POSTPONED_CHANGES`](crate::limits::MAX_POSTPONED_CHANGES).
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// #[objc_class]
    /// #[derive(Default)]
    /// struct Player { base: Object, #[property] pub health: Ivar<u32> }
    ///
    /// let player = Id::new(Player::default());
    /// let (sender, changes) = std::sync::mpsc::channel();
    /// let guard = player.observe(key!(Player.health), move |change| {
    ///     sender.send((change.old, change.new)).unwrap();
    /// })?;
    /// player.set_health(7);
    /// drop(guard);
    /// player.set_health(8);
    /// assert_eq!(changes.iter().collect::<Vec<_>>(), [(Some(0), 7)]);
    /// # Ok::<(), objc_core::KeyError>(())
    /// ```
    ///
    /// # Errors
    /// If a key is neither a property nor a getter with a setter, if a key that it
    /// [depends on](Self::keys_affecting) cannot exist, or if the value cannot be read now, as on a
    /// local object of another thread. A later change after which it cannot be read is not reported.
    #[doc(alias = "addObserver:forKeyPath:options:context:")]
    pub fn observe<K: Observable>(
        &self,
        key: K,
        observer: impl Fn(Change<'_, K::Value>) + Send + Sync + 'static,
    ) -> Result<Observation, KeyError> {
        let listener =
            TypedListener { history: History::new(false), read: key.reader(), notify: observer };
        self.add_observer(&key, listener, false)
    }

    /// As [`observe`](Self::observe), with one initial notice before it returns.
    ///
    /// # Errors
    /// As [`observe`](Self::observe).
    #[doc(alias = "NSKeyValueObservingOptionInitial")]
    pub fn observe_now<K: Observable>(
        &self,
        key: K,
        observer: impl Fn(Change<'_, K::Value>) + Send + Sync + 'static,
    ) -> Result<Observation, KeyError> {
        let listener =
            TypedListener { history: History::new(true), read: key.reader(), notify: observer };
        self.add_observer(&key, listener, true)
    }

    fn add_observer(
        &self,
        key: &impl LocalObservable,
        listener: impl Listener + Send + Sync + 'static,
        with_initial_notice: bool,
    ) -> Result<Observation, KeyError> {
        let path = key.path();
        let keys = split(path)?;
        accessors::class_to_search(self)?;

        // A getter that was added at run time cannot be marked as a property, and its setter may
        // follow. So it is accepted, but is not called until something reports a change.
        let awaits_setter = !with_initial_notice
            && matches!(*keys, [key] if accessors::is_lone_runtime_getter(self.class(), key));
        let purpose = if awaits_setter { Use::Mention } else { Use::Observe };
        let sources = Sources::find(self, path, purpose, |_, _| Ok(()));
        let subscriptions = sources.into_subscriptions(self, purpose)?;
        if !awaits_setter {
            key.check(self)?;
        }

        let observer = Observer::new(self, path, subscriptions, listener);
        let guard = Observation { observer, stops_when_dropped: true };
        guard.observer.start(self)?;
        if with_initial_notice {
            guard.observer.give_initial_notice(self);
        }
        Ok(guard)
    }

    /// Runs `change`, and tells the observers of `key` about it: a manual notice, for a value that
    /// changes other than through its setter.
    ///
    /// # Panics
    /// Before `change` runs, if the object has no getter, setter or field for `key`, whether or not
    /// anybody observes it.
    #[doc(alias("willChangeValueForKey", "didChangeValueForKey"))]
    #[track_caller]
    pub fn changing<R>(&self, key: &str, change: impl FnOnce() -> R) -> R {
        let target;
        let owner = match try_msg_send![self, is_proxy] {
            Ok(false) => self,
            Ok(true) => {
                let Ok(owner) = owner_of_keys(self) else { return change() };
                target = owner;
                &target
            }
            // A value that is not inside an `Id` has no observers, and those of a local object do
            // not run on another thread.
            Err(_) => return change(),
        };
        let key = key.trim();
        if let Err(error) = accessors::check_on_object(owner, key, Use::Mention) {
            panic!("cannot report a change: {error}");
        }
        channel::report(owner, key, Cause::Manual, change, |_| true)
    }

    /// Runs `set` for key-value coding, and sees to it that observers hear of it once, unless it fails.
    #[inline]
    pub(super) fn setting_by_key(
        &self,
        key: &str,
        set: impl FnOnce() -> Result<(), KeyError>,
    ) -> Result<(), KeyError> {
        if !channel::has_any(self) || !channel::is_automatic(self, key) {
            return set();
        }
        let has_setter = accessors::setter(self.class(), key).is_some();
        let cause = if has_setter { Cause::BeforeSetter } else { Cause::Manual };
        channel::report(self, key, cause, set, Result::is_ok)
    }
}

/// The class that answers for `object`'s keys.
fn class_of(object: &Object) -> Class {
    object.as_class().unwrap_or_else(|| object.class())
}

/// The object whose setters run when messages are sent to `object`.
fn owner_of_keys(object: &Object) -> Result<Id<Object>, SendError> {
    let is_proxy: bool = try_msg_send![object, is_proxy]?;
    let target = is_proxy.then(|| try_msg_send![object, owner_of_keys].ok());
    Ok(target.flatten().unwrap_or_else(|| object.to_id()))
}

/// A number that no other observer or channel has, and that is higher than those before it.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}
