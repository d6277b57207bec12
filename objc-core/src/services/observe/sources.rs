//! An observer's *sources*: the keys, of any objects, that its value depends on.
//!
//! They are the keys along its path, and those that these name in `keys_affecting`, however
//! indirectly. Where one leads to another object, they are found again after each change.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::super::accessors::{self, Use};
use super::super::elements::element_at;
use super::super::key_path::{Next, split};
use super::local::CatchUp;
use super::observer::Observer;
use super::{channel, class_of, owner_of_keys};
use crate::{Argument, Class, Id, KeyError, Object, ObjectType, Weak, sel, try_msg_send};

/// What a search for sources found.
#[derive(Default)]
pub(super) struct Sources {
    found: HashSet<(Id<Object>, String)>,
    /// Whether some source leads to another object, so that a change to it changes the sources.
    can_move: bool,
    /// What is wrong with the observed path.
    path_error: Option<KeyError>,
    /// The first thing that is wrong with a path from `keys_affecting`.
    dependency_error: Option<KeyError>,
}

/// A path that is still to be followed.
struct Pending {
    object: Id<Object>,
    path: String,
    /// The class and key whose `keys_affecting` named it; `None` for the observed path.
    dependent: Option<(Class, String)>,
}

impl Sources {
    /// Finds the sources of `path`. Each is passed to `visit` once, before its getter is called.
    pub(super) fn find(
        object: &Object,
        path: &str,
        purpose: Use,
        mut visit: impl FnMut(&Object, &str) -> Result<(), KeyError>,
    ) -> Self {
        let mut sources = Self::default();
        let mut pending =
            vec![Pending { object: object.to_id(), path: path.to_owned(), dependent: None }];
        while let Some(Pending { object, path, dependent }) = pending.pop() {
            let purpose = if dependent.is_some() { Use::Mention } else { purpose };
            let outcome = sources.follow(object, &path, purpose, &mut pending, &mut visit);
            match (outcome, dependent) {
                (Ok(()), _) => {}
                (Err(error), None) => sources.path_error = Some(error),
                (Err(error), Some((class, key))) => {
                    let error = KeyError::Dependency { class, key, reason: Box::new(error) };
                    sources.dependency_error.get_or_insert(error);
                }
            }
        }
        sources
    }

    /// Adds the keys along one path, and leaves in `pending` the paths that they depend on.
    fn follow(
        &mut self,
        mut object: Id<Object>,
        path: &str,
        purpose: Use,
        pending: &mut Vec<Pending>,
        visit: &mut impl FnMut(&Object, &str) -> Result<(), KeyError>,
    ) -> Result<(), KeyError> {
        let all_keys = split(path)?;
        let mut keys = all_keys.as_slice();
        while let [key, rest @ ..] = keys {
            let key = *key;
            let owner = owner_of_keys(&object)?;
            accessors::check_on_object(&owner, key, purpose)?;
            if self.found.insert((owner.clone(), key.to_owned())) {
                visit(&owner, key)?;
                let class = class_of(&owner);
                pending.extend(paths_affecting(class, key).into_iter().map(|path| Pending {
                    object: owner.clone(),
                    path,
                    dependent: Some((class, key.to_owned())),
                }));
            }

            if rest.is_empty() {
                break;
            }
            self.can_move = true;
            match owner.next_on_path(keys, purpose) {
                Ok(Next::Object { object: next, keys_used }) => {
                    object = next;
                    keys = &keys[keys_used..];
                }
                Ok(Next::Inside(mut whole)) => {
                    let found = element_at(&owner, keys, &mut whole);
                    return found.map(drop).or_else(unless_absent_for_now);
                }
                Ok(Next::Nil) => break,
                Err(error) => return unless_absent_for_now(error),
            }
        }
        Ok(())
    }

    fn check(&self) -> Result<(), KeyError> {
        self.path_error.as_ref().or(self.dependency_error.as_ref()).cloned().map_or(Ok(()), Err)
    }

    /// What an observer of `object` needs in order to keep these sources: nothing, if the only one
    /// is a key of that very object.
    pub(super) fn into_subscriptions(
        self,
        object: &Object,
        purpose: Use,
    ) -> Result<Option<Subscriptions>, KeyError> {
        self.check()?;
        let is_plain = self.found.len() == 1 && !self.can_move && !object.is_proxy();
        Ok((!is_plain).then(|| Subscriptions {
            purpose,
            can_move: self.can_move,
            is_path_refused: AtomicBool::new(false),
            catch_up: CatchUp::default(),
            held: Mutex::new(Held { renewals: 0, all: Some(Vec::new()) }),
        }))
    }
}

/// An element that may yet appear can be observed, and is nil until then.
fn unless_absent_for_now(error: KeyError) -> Result<(), KeyError> {
    if error.is_absent_for_now() { Ok(()) } else { Err(error) }
}

/// What the class, its superclasses and their categories say that `key` depends on, added up.
fn paths_affecting(class: Class, key: &str) -> Vec<String> {
    // The message runs the interceptions, which the bodies alone would miss.
    let mut paths = try_msg_send![class, keys_affecting: key => Vec<String>].unwrap_or_default();
    let selector = sel!(keys_affecting:);
    for body in class.metaclass().all_implementations(selector) {
        let named = body.call_with(&class, selector, &mut [Argument::borrowed(key)]);
        paths.extend(named.ok().and_then(|mut it| it.take::<Vec<String>>()).unwrap_or_default());
    }
    paths.sort_unstable();
    paths.dedup();
    paths
}

/// An observer's places in the channels of its sources.
pub(super) struct Subscriptions {
    purpose: Use,
    can_move: bool,
    /// Set while the path has led to an object on which it cannot be observed.
    is_path_refused: AtomicBool,
    pub(super) catch_up: CatchUp,
    held: Mutex<Held>,
}

struct Held {
    renewals: u64,
    /// `None` once the observer has ended.
    all: Option<Vec<Subscription>>,
}

/// A place in one channel, given up when dropped.
struct Subscription {
    object: Weak<Object>,
    key: Box<str>,
    observer: u64,
}

impl Subscriptions {
    pub(super) fn can_move(&self) -> bool {
        self.can_move
    }

    /// If this is true, the path must not be read: its key may be a method that does something.
    pub(super) fn is_path_refused(&self) -> bool {
        self.is_path_refused.load(Acquire)
    }

    /// Subscribes `observer` to its present sources, and to no others.
    ///
    /// Each source is subscribed to before it is read, so a later change to it leads here again. Of
    /// two calls that overlap, the one that ends later starts over, since it may have read earlier.
    pub(super) fn renew(&self, observer: &Arc<Observer>, object: &Object) -> Result<(), KeyError> {
        loop {
            let renewals = self.held.lock().renewals;
            let mut subscriptions = Vec::new();
            let sources = Sources::find(object, &observer.path, self.purpose, |source, key| {
                subscriptions.push(Subscription::new(source, key, observer)?);
                Ok(())
            });

            // Declared last, so that it is unlocked before anything else is dropped.
            let mut held = self.held.lock();
            if held.renewals == renewals {
                held.renewals += 1;
                self.is_path_refused.store(sources.path_error.is_some(), Release);
                if let Some(all) = &mut held.all {
                    std::mem::swap(all, &mut subscriptions);
                }
                return sources.check();
            }
        }
    }

    pub(super) fn end(&self) {
        let ended = self.held.lock().all.take();
        drop(ended);
    }
}

impl Subscription {
    fn new(object: &Object, key: &str, observer: &Arc<Observer>) -> Result<Self, KeyError> {
        channel::subscribe(object, key, observer)?;
        Ok(Self { object: object.to_weak(), key: key.into(), observer: observer.number })
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Some(object) = self.object.upgrade() {
            channel::unsubscribe(&object, &self.key, self.observer);
        }
    }
}
