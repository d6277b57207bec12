//! Interceptions: bodies that run in front of a method until their guard is dropped.

use std::cell::RefCell;
use std::panic::Location;
use std::sync::{self, Arc};
use std::thread::{self, ThreadId};
use std::{fmt, mem};

use foldhash::HashSet;

use super::patch::loading::{BundleLoad, EditId};
use crate::class::Class;
use crate::class::chain::{Applies, Body, ChainNode, InterceptionId};
use crate::class::imp::Imp;
use crate::class::own_chains::OwnChain;
use crate::class::refusal::MethodError;
use crate::class::roots::LocalObject;
use crate::class::runtime::{self, Locked};
use crate::limits::MAX_INTERCEPTIONS;
use crate::object::header::Object;
use crate::object::threading::Threading;
use crate::object::traits::ObjectType;
use crate::object::weak::Weak;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::source::Source;
use crate::unwind::contain;

/// Ends an interception, or removes one object's [own method](Object::add_method), when dropped.
/// Guards may be dropped in any order, on any thread.
///
/// A call that is under way finishes with the closure's captures alive.
#[must_use = "the interception ends when its guard is dropped; call `forever` to keep it"]
pub struct Interception {
    owner: Owner,
    selector: Sel,
}

/// Who has the interception.
#[derive(Clone)]
enum Owner {
    Class(Class, InterceptionId),
    /// A `#[load]` made it, so it is a part of its bundle's patch.
    Bundle(EditId),
    /// The chain can still be reached while the object's `#[dealloc]` hooks run.
    Object(Weak<Object>, sync::Weak<OwnChain>, Role, InterceptionId),
    Nobody,
}

/// The kinds of node in an object's own chain, in the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Takes any signature.
    Monitor,
    Interception,
    Method,
}

impl Interception {
    /// Keeps the interception for as long as its class, object or thread lives. In a `#[load]` of a
    /// bundle, it ends with that build of the bundle at the latest.
    pub fn forever(self) {
        self.ending_with_bundle().owner = Owner::Nobody;
    }

    /// Gives the bundle whose load is running a second guard, unless it needs none.
    #[inline]
    fn ending_with_bundle(self) -> Self {
        if let Some(load) = BundleLoad::current()
            && !matches!(self.owner, Owner::Bundle(_))
        {
            load.hold(Self { owner: self.owner.clone(), selector: self.selector });
        }
        self
    }
}

impl Class {
    /// Runs `imp` in front of the method for `selector`, until the guard is dropped.
    ///
    /// Inside `imp`, [`original!`](crate::original) calls the next in line: older interceptions,
    /// then the body, whatever it is by then. Subclasses are affected unless they override the
    /// method; a superclass never is.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// #[objc_class]
    /// #[derive(Default)]
    /// struct Dog { base: Object }
    ///
    /// #[objc_methods]
    /// impl Dog {
    ///     fn sound(&self) -> String { "woof".into() }
    /// }
    ///
    /// let dog = Id::new(Dog::default());
    /// let loud = imp!(|_: &Dog| -> String { original!().to_uppercase() });
    /// let guard = Class::of::<Dog>().intercept(sel!(sound), loud)?;
    /// assert_eq!(dog.sound(), "WOOF");
    /// drop(guard);
    /// assert_eq!(dog.sound(), "woof");
    /// # Ok::<(), objc_core::MethodError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such method, it has [`MAX_INTERCEPTIONS`] already, or `imp` has the wrong
    /// signature or was written for another class.
    #[track_caller]
    pub fn intercept(self, selector: Sel, imp: Imp) -> Result<Interception, MethodError> {
        let Some(load) = BundleLoad::current() else {
            return self.add_interception(selector, &imp, Applies::Always);
        };
        self.table().resolve(selector);
        let edit = load.intercept((self, selector), imp)?;
        Ok(Interception { owner: Owner::Bundle(edit), selector })
    }

    /// As [`intercept`](Self::intercept), for sends from the current thread only, so that tests
    /// that run in parallel can each mock the same class. It ends with the thread at the latest, and
    /// its closure need not be `Send` or `Sync`.
    ///
    /// # Errors
    /// As [`intercept`](Self::intercept).
    #[track_caller]
    pub fn intercept_on_this_thread(
        self,
        selector: Sel,
        imp: Imp<impl Threading>,
    ) -> Result<Interception, MethodError> {
        let imp = imp.retyped();
        let guard =
            self.add_interception(selector, &imp, Applies::OnThread(thread::current().id()))?;
        // Once the thread is ending, only the guard is left to remove it.
        _ = THIS_THREAD.try_with(|thread| thread.methods.borrow_mut().insert((self, selector)));
        Ok(guard)
    }

    /// Where each interception of `selector` on this very class was made, in the order they run.
    pub fn interceptions(self, selector: Sel) -> Vec<Source> {
        let runtime = runtime::lock();
        let Some(entry) = runtime[self].methods.get(&selector) else { return Vec::new() };
        let ids = entry.interceptions.iter().filter_map(|node| node.interception);
        ids.map(|id| Source::at(id.made_at)).collect()
    }

    #[track_caller]
    fn add_interception(
        self,
        selector: Sel,
        imp: &Imp,
        applies: Applies,
    ) -> Result<Interception, MethodError> {
        self.table().resolve(selector);
        let mut runtime = runtime::lock();
        let signature = runtime.check_interception(self, selector, imp)?;
        let count = runtime[self].methods.get(&selector).map_or(0, |it| it.interceptions.len());
        let (node, id) =
            runtime.new_interception(self, selector, count, &imp.node.body, applies)?;
        runtime.entry_for(self, selector, signature).interceptions.insert(0, node);
        runtime.invalidate(self, selector);
        drop(runtime);
        Ok(Interception { owner: Owner::Class(self, id), selector }.ending_with_bundle())
    }

    /// Removes the interceptions of `selector` that are `unwanted`, up to `most` of them.
    fn remove_interceptions(
        self,
        selector: Sel,
        most: usize,
        unwanted: impl Fn(&ChainNode) -> bool,
    ) {
        let mut runtime = runtime::lock();
        for _ in 0..most {
            let entry = runtime[self].methods.get_mut(&selector);
            let Some(removed) = entry.and_then(|it| it.interceptions.remove(&unwanted)) else {
                break;
            };
            runtime.retire(removed);
            runtime.prune(self, selector);
            runtime.invalidate(self, selector);
        }
    }
}

thread_local! {
    static THIS_THREAD: ThreadInterceptions =
        ThreadInterceptions { id: thread::current().id(), methods: RefCell::default() };
}

/// Removes a thread's interceptions when it ends, since nothing can run them any more.
struct ThreadInterceptions {
    id: ThreadId,
    /// The methods that it has ever intercepted.
    methods: RefCell<HashSet<(Class, Sel)>>,
}

impl Drop for ThreadInterceptions {
    fn drop(&mut self) {
        let is_ours =
            |node: &ChainNode| matches!(node.applies, Applies::OnThread(id) if id == self.id);
        for (class, selector) in self.methods.take() {
            // A panic in a capture's `Drop` has been reported, and would abort the process from here.
            _ = contain(|| class.remove_interceptions(selector, usize::MAX, is_ours));
        }
    }
}

impl Object {
    /// As [`Class::intercept`], for this object alone, in front of its class's interceptions.
    ///
    /// The guard does not keep the object alive, and [`class`](Self::class) does not change. Other
    /// objects, and this one's other methods, are as fast as before.
    ///
    /// # Errors
    /// As [`Class::intercept`], or if the value is not inside an [`Id`](crate::Id), or is a local
    /// object of another thread.
    #[track_caller]
    pub fn intercept(&self, selector: Sel, imp: Imp) -> Result<Interception, MethodError> {
        let class = self.table().live_class().ok_or(MethodError::Detached)?;
        if self.is_on_this_thread() {
            class.table().resolve(selector);
        }
        self.add_to_own_chain(selector, &imp.node.body, Role::Interception, |runtime| {
            let class = self.class();
            let is_own_method =
                runtime.find(class, selector).is_none() && self.own_signature(selector).is_some();
            let signature = if is_own_method {
                runtime.check_for_object(self, class, selector, &imp)?
            } else {
                runtime.check_interception(class, selector, &imp)?
            };
            Ok(Applies::ToSignature(signature))
        })
    }

    /// `check` runs under the lock, and says which messages `body` takes.
    #[track_caller]
    pub(super) fn add_to_own_chain(
        &self,
        selector: Sel,
        body: &Body,
        role: Role,
        check: impl FnOnce(&Locked) -> Result<Applies, MethodError>,
    ) -> Result<Interception, MethodError> {
        if !self.is_on_this_thread() {
            return Err(MethodError::WrongThread);
        }
        let chain = OwnChain::find_or_add(self, selector);
        let object = self.to_weak();
        let mut runtime = runtime::lock();
        let class = self.class();
        let applies = check(&runtime)?;
        let (node, id) = runtime.new_interception(class, selector, chain.len(), body, applies)?;
        chain.update(&mut runtime, Some(self), |interceptions| {
            let is_monitor = |node: &&ChainNode| matches!(node.applies, Applies::Always);
            let position = match role {
                Role::Monitor => 0,
                Role::Interception => interceptions.iter().take_while(is_monitor).count(),
                Role::Method => interceptions.len() - chain.methods(),
            };
            interceptions.insert(position, node);
        });
        if role == Role::Method {
            chain.set_methods(&mut runtime, chain.methods() + 1);
        }
        runtime.choose_table(self, class, Some(selector));
        drop(runtime);
        let owner = Owner::Object(object, Arc::downgrade(chain), role, id);
        let guard = Interception { owner, selector };
        // One monitor serves all the observers of a setter, whichever of them came first.
        Ok(if role == Role::Monitor { guard } else { guard.ending_with_bundle() })
    }
}

impl LocalObject {
    /// As [`Object::intercept`], with a closure that need not be `Send` or `Sync`.
    ///
    /// # Errors
    /// As [`Object::intercept`].
    #[track_caller]
    pub fn intercept(
        &self,
        selector: Sel,
        imp: Imp<impl Threading>,
    ) -> Result<Interception, MethodError> {
        Object::intercept(self, selector, imp.retyped())
    }
}

impl Locked {
    /// Whether `imp` may intercept `selector` in `class`. Returns the method's own copy of the
    /// signature, which a call can compare by its address.
    pub(super) fn check_interception(
        &self,
        class: Class,
        selector: Sel,
        imp: &Imp,
    ) -> Result<&'static Signature, MethodError> {
        let nearest = self.entries(class, selector).next().map(|(_, entry)| entry.typed.signature);
        let signature = nearest.ok_or(MethodError::NotFound { class, selector })?;
        self.check_inherited(class, selector, imp)?;
        Ok(signature)
    }

    /// A node for one more interception of a method that has `count`.
    #[track_caller]
    fn new_interception(
        &mut self,
        class: Class,
        selector: Sel,
        count: usize,
        body: &Body,
        applies: Applies,
    ) -> Result<(ChainNode, InterceptionId), MethodError> {
        if count >= MAX_INTERCEPTIONS {
            return Err(MethodError::TooManyInterceptions { class, selector });
        }
        self.interceptions += 1;
        let id = InterceptionId { number: self.interceptions, made_at: Location::caller() };
        Ok((ChainNode { body: body.clone(), applies, next: None, interception: Some(id) }, id))
    }
}

impl Drop for Interception {
    fn drop(&mut self) {
        let has = |id: InterceptionId| {
            move |node: &ChainNode| node.interception.is_some_and(|own| own.number == id.number)
        };
        match mem::replace(&mut self.owner, Owner::Nobody) {
            Owner::Class(class, id) => class.remove_interceptions(self.selector, 1, has(id)),
            Owner::Bundle(edit) => edit.undo(),
            Owner::Object(object, chain, role, id) => {
                // Declared before the lock, because dropping either may run user code.
                let object = object.upgrade();
                let Some(chain) = chain.upgrade() else { return };
                let mut runtime = runtime::lock();
                // The old chain still holds the node, so this drops no captures.
                let mut was_there = false;
                chain.update(&mut runtime, object.as_deref(), |all| {
                    was_there = all.remove(has(id)).is_some();
                });
                if was_there && role == Role::Method {
                    chain.set_methods(&mut runtime, chain.methods() - 1);
                }
                if let Some(object) = &object {
                    runtime.choose_table(object, object.class(), Some(self.selector));
                }
            }
            Owner::Nobody => {}
        }
    }
}

impl fmt::Debug for Interception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Interception({})", self.selector)
    }
}
