//! Channels: for one key of one object, the observers that hear of its changes.
//!
//! A channel exists while it has subscribers, and for that long it monitors the key's setter on its
//! object. An object's channels share one lock, under which no user code runs. It is an `Ivar`, which
//! a change reads with no atomic operation.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;

use super::observer::{Observer, Participant, announce};
use super::{class_of, nesting, next_number};
use crate::{AttachmentKey, Interception, Ivar, KeyError, Object, Proceeded, Sel, try_msg_send};

/// An object's channels, sorted by key.
static CHANNELS: AttachmentKey<Ivar<Vec<Channel>>> = AttachmentKey::new();

struct Channel {
    key: Box<str>,
    /// Also known to the monitor. Threads that race to open a channel each add a monitor for a
    /// moment, and only the one with this number reports.
    number: u64,
    monitor: Option<Interception>,
    subscribers: Subscribers,
}

/// One observer costs no allocation, and any number can be added and removed in logarithmic time.
enum Subscribers {
    One(Subscriber),
    /// By the observer's number.
    #[expect(clippy::box_collection, reason = "most channels have one observer, and stay small")]
    Many(Box<BTreeMap<u64, Subscriber>>),
}

struct Subscriber {
    observer: Arc<Observer>,
    /// An observer renews its subscriptions before it ends the old ones, so it may have several.
    subscriptions: u32,
}

/// How a change came to light, which decides whether it is reported.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// The monitor with this number saw the setter being sent.
    Monitor(u64),
    /// The change is reported whatever the channel is like.
    Manual,
    /// The setter is about to be sent, so the channel's monitor will report it if there is one.
    BeforeSetter,
}

fn position(channels: &[Channel], key: &str) -> Result<usize, usize> {
    channels.binary_search_by(|channel| (*channel.key).cmp(key))
}

/// Whether any key of `object` has ever been observed.
#[inline]
pub(super) fn has_any(object: &Object) -> bool {
    object.attachment(&CHANNELS).is_some()
}

/// Runs `change`, and if its result says that it `took_place`, tells the observers of `key`.
#[inline]
pub(super) fn report<R>(
    object: &Object,
    key: &str,
    cause: Cause,
    change: impl FnOnce() -> R,
    took_place: impl FnOnce(&R) -> bool,
) -> R {
    let mut participants = SmallVec::new();
    open_change(object, key, cause, &mut participants);
    let result = change();
    if !participants.is_empty() && took_place(&result) {
        announce(&mut participants, object);
    }
    result
}

/// Adds to `participants` the observers that are to hear of a change, with their old values read.
fn open_change(
    object: &Object,
    key: &str,
    cause: Cause,
    participants: &mut SmallVec<Participant, 1>,
) {
    let Some(channels) = object.attachment(&CHANNELS) else { return };
    let channels = channels.read();
    let Ok(index) = position(&channels, key) else { return };
    let channel = &channels[index];
    if !channel.reports(cause) {
        return;
    }
    let join = |it: &Subscriber| Participant::new(Arc::clone(&it.observer), channel.number);
    match &channel.subscribers {
        Subscribers::One(only) => participants.push(join(only)),
        Subscribers::Many(all) => participants.extend(all.values().map(join)),
    }
    drop(channels);

    nesting::admit_change(object, key);
    participants.retain_mut(|participant| participant.open(object));
}

impl Channel {
    fn reports(&self, cause: Cause) -> bool {
        // A lazy getter that calls its own setter makes no change that an observer could see.
        if nesting::reading().is_some_and(|reading| reading.channel == self.number) {
            return false;
        }
        match cause {
            Cause::Monitor(number) => number == self.number,
            Cause::Manual => true,
            Cause::BeforeSetter => self.monitor.is_none(),
        }
    }
}

/// Lets `observer` hear of changes to `key` of `object`, until as many calls to [`unsubscribe`].
pub(super) fn subscribe(
    object: &Object,
    key: &str,
    observer: &Arc<Observer>,
) -> Result<(), KeyError> {
    let channels = object.attach(&CHANNELS, Ivar::default);
    let has_joined = channels.update(|channels| match position(channels, key) {
        Ok(index) if channels[index].monitor.is_some() => {
            channels[index].subscribers.add(observer);
            true
        }
        _ => false,
    });
    if has_joined {
        return Ok(());
    }

    // This runs user code, and so does dropping a monitor that turns out not to be needed.
    let number = next_number();
    let mut monitor = monitor_setter(object, key, number)?;
    channels.update(|channels| match position(channels, key) {
        Ok(index) => {
            let channel = &mut channels[index];
            channel.subscribers.add(observer);
            if channel.monitor.is_none() && monitor.is_some() {
                channel.number = number;
                channel.monitor = monitor.take();
            }
        }
        Err(index) => {
            let only = Subscriber { observer: Arc::clone(observer), subscriptions: 1 };
            let subscribers = Subscribers::One(only);
            if channels.is_empty() {
                channels.reserve_exact(1);
            }
            let monitor = monitor.take();
            channels.insert(index, Channel { key: key.into(), number, monitor, subscribers });
        }
    });
    Ok(())
}

/// Undoes one call to [`subscribe`], for the observer with the number `observer`.
pub(super) fn unsubscribe(object: &Object, key: &str, observer: u64) {
    let Some(channels) = object.attachment(&CHANNELS) else { return };
    let ended = channels.update(|channels| {
        let index = position(channels, key).ok()?;
        let subscribers = &mut channels[index].subscribers;
        let removed = subscribers.remove(observer);
        let closed = subscribers.is_empty().then(|| channels.remove(index));
        Some((removed, closed))
    });
    // Dropping an observer or a monitor may run user code, so it comes after the lock.
    drop(ended);
}

/// Returns `None` if the class reports this key by hand, or no method has its name.
fn monitor_setter(
    object: &Object,
    key: &str,
    number: u64,
) -> Result<Option<Interception>, KeyError> {
    // The setter may come later. But selectors are never freed, so none is made for a key that only
    // `value_for_undefined_key` knows: there may be no end of those.
    let future_setter = || Sel::lookup(key).map(|_| Sel::new(&format!("set_{key}:")));
    let setter = Sel::lookup_setter(key).or_else(future_setter);
    let Some(setter) = setter.filter(|_| is_automatic(object, key)) else { return Ok(None) };
    let monitor = object.monitor(setter, move |message| {
        let setter = message.selector().name();
        let key = &setter["set_".len()..setter.len() - ":".len()];
        let cause = Cause::Monitor(number);
        let has_succeeded =
            |done: &Proceeded<'_>| done.error().is_none() && !done.result().is_err();
        report(message.receiver(), key, cause, || message.proceed(), has_succeeded)
    });
    monitor
        .map(Some)
        .map_err(|error| KeyError::Monitor { key: key.to_owned(), reason: Box::new(error) })
}

pub(super) fn is_automatic(object: &Object, key: &str) -> bool {
    try_msg_send![class_of(object), notifies_automatically: key].unwrap_or(true)
}

impl Subscribers {
    fn add(&mut self, observer: &Arc<Observer>) {
        if let Some(subscriber) = self.get_mut(observer.number) {
            subscriber.subscriptions += 1;
            return;
        }
        let mut all = self.take_all();
        all.insert(
            observer.number,
            Subscriber { observer: Arc::clone(observer), subscriptions: 1 },
        );
        *self = Self::Many(all);
    }

    /// Returns the subscriber if that was its last subscription.
    fn remove(&mut self, observer: u64) -> Option<Subscriber> {
        let subscriber = self.get_mut(observer)?;
        subscriber.subscriptions -= 1;
        if subscriber.subscriptions > 0 {
            return None;
        }
        let mut all = self.take_all();
        let removed = all.remove(&observer);
        *self = Self::Many(all);
        removed
    }

    fn get_mut(&mut self, observer: u64) -> Option<&mut Subscriber> {
        match self {
            Self::One(only) => (only.observer.number == observer).then_some(only),
            Self::Many(all) => all.get_mut(&observer),
        }
    }

    #[expect(clippy::box_collection, reason = "it goes back into `Many`")]
    fn take_all(&mut self) -> Box<BTreeMap<u64, Subscriber>> {
        match mem::replace(self, Self::Many(Box::default())) {
            Self::One(only) => Box::new(BTreeMap::from([(only.observer.number, only)])),
            Self::Many(all) => all,
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::Many(all) if all.is_empty())
    }
}
