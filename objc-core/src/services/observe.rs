//! Key-value observing.
//!
//! An observer subscribes to the [channel](super::channel) of every key that its value depends on:
//! those along its path, and those that they name in `keys_affecting`. Where that involves other
//! objects, it works the set out again after each change.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{self, Arc};

use super::channel::{Subscriber, Subscription, class_of};
use super::coding::keys;
use crate::{
    AttachmentKey, Class, Id, Ivar, KeyError, Object, ObjectType, Observable, Weak, objc_methods,
    try_msg_send,
};

/// The observations that last as long as their object.
static KEPT: AttachmentKey<Ivar<Vec<Observation>>> = AttachmentKey::new();

/// What an observer is told.
#[doc(alias = "observeValueForKeyPath")]
#[derive(Debug)]
#[non_exhaustive]
pub struct Change<'a, T> {
    /// The observed object.
    pub object: &'a Object,
    /// The observed key path.
    pub path: &'a str,
    /// The value just before the change; `None` in the initial notice, or if it could not be read.
    pub old: Option<T>,
    /// The value now.
    pub new: T,
}

/// Ends an observer when dropped. It does not keep the object alive, and either may go first.
#[doc(alias = "removeObserver:forKeyPath:")]
#[must_use = "the observer ends when its guard is dropped; call `forever` to keep it"]
pub struct Observation(Arc<Sources>);

/// The part of an observer that does not depend on its types.
struct State {
    object: Weak<Object>,
    path: String,
    active: AtomicBool,
    /// Whether the sources include a step to another object, and so can change.
    wanders: AtomicBool,
}

/// An observer's subscriptions. They keep it alive, so the guard alone keeps them.
struct Sources {
    subscriptions: Ivar<HashMap<Source, Subscription>>,
    observer: Arc<dyn Subscriber>,
    state: Arc<State>,
    order: u64,
    /// How many requests to follow are waiting for the one thread that is following.
    requests: AtomicUsize,
}

/// A key of an object.
type Source = (Weak<Object>, String);

struct Observer<R, F> {
    state: Arc<State>,
    sources: sync::Weak<Sources>,
    read: R,
    notify: F,
}

impl<T: 'static, R, F> Observer<R, F>
where
    R: Fn(&Object) -> Result<T, KeyError> + Send + Sync + 'static,
    F: Fn(Change<'_, T>) + Send + Sync + 'static,
{
    /// Reads the old value, and returns what to do after the change.
    #[inline]
    fn begin<'a>(&'a self, source: &'a Object) -> Option<impl FnOnce() + 'a> {
        let is_own = self.state.object.points_to(source);
        let other = if is_own { None } else { Some(self.state.object.upgrade()?) };
        let old = (self.read)(other.as_deref().unwrap_or(source)).ok();
        Some(move || {
            let object = other.as_deref().unwrap_or(source);
            if self.state.wanders.load(Relaxed)
                && let Some(sources) = self.sources.upgrade()
            {
                sources.follow(object);
            }
            if self.state.active.load(Acquire)
                && let Ok(new) = (self.read)(object)
            {
                (self.notify)(Change { object, path: &self.state.path, old, new });
            }
        })
    }
}

impl<T: 'static, R, F> Subscriber for Observer<R, F>
where
    R: Fn(&Object) -> Result<T, KeyError> + Send + Sync + 'static,
    F: Fn(Change<'_, T>) + Send + Sync + 'static,
{
    fn will_change<'a>(&'a self, source: &'a Object) -> Option<Box<dyn FnOnce() + 'a>> {
        Some(Box::new(self.begin(source)?))
    }

    fn around(&self, source: &Object, change: &mut dyn FnMut() -> bool) {
        let did_change = self.begin(source);
        if change()
            && let Some(did_change) = did_change
        {
            did_change();
        }
    }
}

impl Sources {
    /// Subscribes to the current sources, and to no others. If another call is at it already, on
    /// any thread, that one goes round once more instead.
    fn follow(&self, object: &Object) {
        /// Lets later calls run if a getter panics.
        struct Turn<'a>(&'a AtomicUsize);

        impl Drop for Turn<'_> {
            fn drop(&mut self) {
                self.0.store(0, Release);
            }
        }

        if self.requests.fetch_add(1, AcqRel) > 0 {
            return;
        }
        let turn = Turn(&self.requests);
        let mut served = 1;
        while served > 0 {
            if self.subscribe(object) && self.state.wanders.load(Relaxed) {
                // A new source may have changed before it was subscribed to, so look again.
                self.subscribe(object);
            }
            served = self.requests.fetch_sub(served, AcqRel) - served;
        }
        std::mem::forget(turn);
    }

    /// Returns whether there was a new source.
    fn subscribe(&self, object: &Object) -> bool {
        let (sources, wanders) = sources(object, &self.state.path);
        self.state.wanders.store(wanders, Relaxed);
        let mut old = self.subscriptions.take();
        let mut grew = false;
        let subscriptions = sources.into_iter().map(|(object, key)| {
            let source = (Id::downgrade(&object), key);
            let subscription = old.remove(&source).unwrap_or_else(|| {
                grew = true;
                Subscription::new(&object, &source.1, self.order, Arc::clone(&self.observer))
            });
            (source, subscription)
        });
        self.subscriptions.set(subscriptions.collect());
        grew
    }
}

/// Every key that the value at `path` depends on, and whether any leads to another object.
fn sources(object: &Object, path: &str) -> (HashSet<(Id<Object>, String)>, bool) {
    let (mut found, mut wanders) = (HashSet::new(), false);
    let mut pending = vec![(object.to_id(), path.to_owned())];
    while let Some((object, path)) = pending.pop() {
        let (key, rest) =
            path.split_once('.').map_or((&*path, None), |(key, rest)| (key, Some(rest)));
        let (object, key) = (behind_proxies(object), key.trim());
        if found.insert((object.clone(), key.to_owned())) {
            let affecting = try_msg_send![class_of(&object), keys_affecting: key => Vec<String>];
            pending.extend(affecting.into_iter().flatten().map(|path| (object.clone(), path)));
        }
        if let Some(rest) = rest {
            wanders = true;
            pending.extend(
                object.object_for_key(key).ok().flatten().map(|next| (next, rest.to_owned())),
            );
        }
    }
    (found, wanders)
}

/// The object whose setters run when messages are sent to `object`.
fn behind_proxies(object: Id<Object>) -> Id<Object> {
    if object.is_proxy() { try_msg_send![object, owner_of_keys].unwrap_or(object) } else { object }
}

#[objc_methods]
impl Object {
    /// This object. A proxy forwards the question.
    fn owner_of_keys(&self) -> Id<Self> {
        self.to_id()
    }

    /// Override this to name the keys or key paths that `key` is computed from. Observers of `key`
    /// then hear of changes to them, and to what they depend on in turn.
    #[doc(alias = "keyPathsForValuesAffectingValueForKey")]
    #[class_method]
    pub fn keys_affecting(_class: Class, _key: &str) -> Vec<String> {
        Vec::new()
    }
}

impl Object {
    /// Calls `observer` after each change to a key or key path, until the guard is dropped.
    ///
    /// A change is a message to the setter, even with an equal value, or a
    /// [manual notice](Self::changing). Writing to the `Ivar` itself is silent. Observers run on the
    /// changing thread, in the order added, and may add or remove observers or set the key again.
    /// Objects that nobody observes pay nothing.
    ///
    /// The old and new values are read through the getter, so when threads race to set the key,
    /// each change is reported once but may show another thread's value. A key path is followed
    /// through proxies. A weak property that turns nil is no change.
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
    /// If the value cannot be read now. A later change after which it cannot be read is not reported.
    #[doc(alias = "addObserver:forKeyPath:options:context:")]
    pub fn observe<K: Observable>(
        &self,
        key: K,
        observer: impl Fn(Change<'_, K::Value>) + Send + Sync + 'static,
    ) -> Result<Observation, KeyError> {
        self.add_observer(key, observer, false)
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
        self.add_observer(key, observer, true)
    }

    fn add_observer<K: Observable>(
        &self,
        key: K,
        notify: impl Fn(Change<'_, K::Value>) + Send + Sync + 'static,
        initial: bool,
    ) -> Result<Observation, KeyError> {
        static ADDED: AtomicU64 = AtomicU64::new(0);

        keys(key.path())?;
        // Asked as a message, so that a value with no class gets an error.
        let _: bool = try_msg_send![self, is_proxy]?;
        key.check(self)?;
        let state = Arc::new(State {
            object: self.to_weak(),
            path: key.path().to_owned(),
            active: AtomicBool::new(true),
            wanders: AtomicBool::new(false),
        });
        let mut typed = None;
        let guard = Observation(Arc::new_cyclic(|sources| {
            let observer = Observer {
                state: Arc::clone(&state),
                sources: sources.clone(),
                read: key.reader(),
                notify,
            };
            Sources {
                subscriptions: Ivar::default(),
                observer: Arc::clone(typed.insert(Arc::new(observer))) as _,
                state,
                order: ADDED.fetch_add(1, Relaxed),
                requests: AtomicUsize::new(0),
            }
        }));
        guard.0.follow(self);
        if let Some(observer) = typed.filter(|_| initial) {
            let new = (observer.read)(self)?;
            (observer.notify)(Change { object: self, path: key.path(), old: None, new });
        }
        Ok(guard)
    }
}

impl Observation {
    /// Keeps the observer for as long as the object lives.
    pub fn forever(self) {
        if let Some(object) = self.0.state.object.upgrade() {
            object.attach(&KEPT, Ivar::default).update(|kept| kept.push(self));
        }
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.0.state.active.store(false, Release);
    }
}

impl fmt::Debug for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Observation({})", self.0.state.path)
    }
}
