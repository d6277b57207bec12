//! The notices of one key of one object.
//!
//! A channel exists while it has subscribers, and for that long it intercepts the key's setter on
//! its object. Nothing here is locked while a getter, a setter or a subscriber runs.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ptr;
use std::sync::{self, Arc, OnceLock};

use crate::{
    AttachmentKey, Class, Imp, Interception, Ivar, Object, Sel, objc_methods, try_msg_send,
};

static CHANNELS: AttachmentKey<Ivar<HashMap<String, sync::Weak<Channel>>>> = AttachmentKey::new();

thread_local! {
    /// The subscribers that are reading their old values on this thread.
    static READING: Cell<*const Subscribers> = const { Cell::new(ptr::null()) };
}

/// Puts the outer value back into [`READING`] when dropped.
struct Reading(*const Subscribers);

impl Drop for Reading {
    fn drop(&mut self) {
        READING.set(self.0);
    }
}

pub(super) trait Subscriber: Send + Sync {
    /// Called before a key of `source` changes. The result is called after it.
    fn will_change<'a>(&'a self, source: &'a Object) -> Option<Box<dyn FnOnce() + 'a>>;

    /// The same two steps with no allocation, around a `change` that says whether it took place.
    fn around(&self, source: &Object, change: &mut dyn FnMut() -> bool);
}

/// By the order in which they were added. A notice in progress keeps the map that it began with.
#[derive(Default)]
struct Subscribers(Ivar<Arc<BTreeMap<u64, Arc<dyn Subscriber>>>>);

impl Subscribers {
    /// Runs `change`, and if its result says that it `took_place`, tells each subscriber.
    #[inline]
    fn around<R>(
        &self,
        source: &Object,
        change: impl FnOnce() -> R,
        took_place: impl Fn(&R) -> bool,
    ) -> R {
        let (mut change, mut result) = (Some(change), None);
        self.notify(source, &mut || {
            change.take().is_some_and(|change| took_place(result.insert(change())))
        });
        result.expect("the change runs once")
    }

    fn notify(&self, source: &Object, change: &mut dyn FnMut() -> bool) {
        let reading = Reading(READING.replace(self));
        if ptr::eq(reading.0, self) {
            // A lazy getter is calling its setter, and would again for each old value asked of it.
            change();
            return;
        }
        let subscribers = self.0.get();
        let mut subscribers = subscribers.values();
        let first = subscribers.next();
        let mut others = Vec::new();
        for subscriber in subscribers {
            others.extend(subscriber.will_change(source));
        }

        let (mut reading, mut took_place) = (Some(reading), false);
        let mut change = || {
            drop(reading.take());
            took_place = change();
            took_place
        };
        match first {
            Some(first) => first.around(source, &mut change),
            None => _ = change(),
        }
        if took_place && !others.is_empty() {
            others.into_iter().for_each(|did_change| did_change());
        }
    }
}

#[derive(Default)]
struct Channel {
    subscribers: Arc<Subscribers>,
    /// `None` while the key has no setter, or if its class sends the notices itself.
    setter: Ivar<Option<Interception>>,
}

impl Channel {
    fn find(object: &Object, key: &str) -> Option<Arc<Self>> {
        object.attachment(&CHANNELS)?.with(|channels| channels.get(key)?.upgrade())
    }

    fn open(object: &Object, key: &str) -> Arc<Self> {
        object.attach(&CHANNELS, Ivar::default).update(|channels| {
            if channels.len() == channels.capacity() {
                channels.retain(|_, channel| channel.strong_count() > 0);
            }
            let known = channels.entry(key.to_owned()).or_default();
            known.upgrade().unwrap_or_else(|| {
                let new = Arc::default();
                *known = Arc::downgrade(&new);
                new
            })
        })
    }

    fn has_setter(&self) -> bool {
        self.setter.with(Option::is_some)
    }

    /// Intercepts the key's setter, unless there is none or that has been done.
    fn watch_setter(&self, object: &Object, key: &str) {
        if self.has_setter() || !is_automatic(object, key) {
            return;
        }
        let Some(selector) = Sel::lookup_setter(key) else { return };
        let Some(signature) = object.class().method_signature(selector) else { return };
        // Threads may race to this point. Only the winner's interception reports anything.
        let winner = Arc::new(OnceLock::<Arc<Subscribers>>::new());
        let won = Arc::clone(&winner);
        let notify = Imp::around(signature, move |message| match won.get() {
            Some(subscribers) => {
                subscribers.around(message.receiver(), || message.proceed(), |_| true)
            }
            None => message.proceed(),
        });
        let mut guard = object.intercept(selector, notify).ok();
        self.setter.update(|setter| {
            if setter.is_none() {
                *setter = guard.take();
                winner.get_or_init(|| Arc::clone(&self.subscribers));
            }
        });
    }
}

/// The class that answers for `object`'s keys.
pub(super) fn class_of(object: &Object) -> Class {
    object.as_class().unwrap_or_else(|| object.class())
}

fn is_automatic(object: &Object, key: &str) -> bool {
    try_msg_send![class_of(object), notifies_automatically: key].unwrap_or(true)
}

/// A subscriber's place in a channel, given up when dropped.
pub(super) struct Subscription {
    channel: Arc<Channel>,
    order: u64,
}

impl Subscription {
    pub(super) fn new(
        object: &Object,
        key: &str,
        order: u64,
        subscriber: Arc<dyn Subscriber>,
    ) -> Self {
        let channel = Channel::open(object, key);
        channel.watch_setter(object, key);
        channel.subscribers.0.update(|all| Arc::make_mut(all).insert(order, subscriber));
        Self { channel, order }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.channel.subscribers.0.update(|all| Arc::make_mut(all).remove(&self.order));
    }
}

#[objc_methods]
impl Object {
    /// Override this to say no for keys whose setters call [`changing`](Self::changing) themselves.
    #[doc(alias = "automaticallyNotifiesObserversForKey")]
    #[class_method]
    pub fn notifies_automatically(_class: Class, _key: &str) -> bool {
        true
    }
}

impl Object {
    /// Runs `change`, and tells the observers of `key` about it: a manual notice, for a value that
    /// changes other than through its setter. Costs next to nothing when nobody observes.
    #[doc(alias("willChangeValueForKey", "didChangeValueForKey"))]
    pub fn changing<R>(&self, key: &str, change: impl FnOnce() -> R) -> R {
        let Some(channel) = Channel::find(self, key) else { return change() };
        channel.subscribers.around(self, change, |_| true)
    }

    /// The automatic notice for a key whose setter is not intercepted, unless `change` fails.
    #[inline]
    pub(super) fn try_changing<E>(
        &self,
        key: &str,
        change: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        match Channel::find(self, key)
            .filter(|channel| !channel.has_setter() && is_automatic(self, key))
        {
            Some(channel) => channel.subscribers.around(self, change, Result::is_ok),
            None => change(),
        }
    }
}
