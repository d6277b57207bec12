//! Methods that one object has, and its class lacks.
//!
//! Such a method is the last node of the object's own chain, so its interceptions run in front of it.

use foldhash::HashMap;
use parking_lot::Mutex;

use super::intercept::{Interception, Role};
use super::patch::loading::BundleLoad;
use crate::class::Class;
use crate::class::chain::Applies;
use crate::class::imp::Imp;
use crate::class::own_chains::OwnChain;
use crate::class::patched::Version;
use crate::class::refusal::MethodError;
use crate::class::roots::LocalObject;
use crate::class::runtime::Runtime;
use crate::object::attachment::AttachmentKey;
use crate::object::header::Object;
use crate::object::threading::Threading;
use crate::types::selector::Sel;
use crate::types::signature::Signature;

/// On an object that a bundle has given a method: the bundle, if any, that last added each.
static ADDED_BY: AttachmentKey<Mutex<HashMap<Sel, Option<Version>>>> = AttachmentKey::new();

impl Object {
    /// Gives this object alone a method that its class lacks, until the guard is dropped.
    ///
    /// The object [responds to](Self::responds_to) it, and it can be called by name and
    /// [intercepted](Self::intercept). If the class gains the method later, the object's runs in front
    /// of it, or not at all if their signatures differ.
    ///
    /// ```
    /// use objc_core::prelude::*;
    ///
    /// let (lamp, stone) = (Id::new(Object::new()), Id::new(Object::new()));
    /// let guard = lamp.add_method(sel!(rub), imp!(|_: &Object| -> u32 { 3 }))?;
    /// assert_eq!(msg_send![lamp, rub => u32], 3);
    /// assert!(lamp.responds_to(sel!(rub)) && !stone.responds_to(sel!(rub)));
    /// drop(guard);
    /// assert!(!lamp.responds_to(sel!(rub)));
    /// # Ok::<(), objc_core::MethodError>(())
    /// ```
    ///
    /// # Errors
    /// If the object has a method for `selector` already, or as [`intercept`](Self::intercept).
    #[track_caller]
    pub fn add_method(&self, selector: Sel, imp: Imp) -> Result<Interception, MethodError> {
        let class = self.table().live_class().ok_or(MethodError::Detached)?;
        if !self.is_on_this_thread() {
            return Err(MethodError::WrongThread);
        }
        class.table().resolve(selector);
        let load = BundleLoad::current().map(|load| load.0);
        let guard = self.add_to_own_chain(selector, &imp.node.body, Role::Method, |runtime| {
            let class = self.class();
            let has_own = OwnChain::find(self, selector).is_some_and(|chain| chain.methods() > 0);
            let is_leftover = || load.is_some_and(|load| self.has_leftover(selector, load));
            if (has_own && !is_leftover()) || runtime.find(class, selector).is_some() {
                return Err(MethodError::ObjectHasIt { class, selector });
            }
            runtime.check_for_object(self, class, selector, &imp).map(Applies::ToSignature)
        })?;
        if load.is_some() || self.attachment(&ADDED_BY).is_some() {
            self.attach(&ADDED_BY, Mutex::default).lock().insert(selector, load);
        }
        Ok(guard)
    }

    /// Whether this object's method is from an earlier build of `bundle`, and so is about to go.
    fn has_leftover(&self, selector: Sel, bundle: Version) -> bool {
        let adder = self.attachment(&ADDED_BY).and_then(|adders| *adders.lock().get(&selector)?);
        adder.is_some_and(|adder| adder.patch == bundle.patch && adder != bundle)
    }

    /// The selectors of the methods that this object has and its class lacks, by name.
    pub fn added_selectors(&self) -> Vec<Sel> {
        let mut selectors = OwnChain::selectors_in_use(self);
        selectors.retain(|&selector| {
            self.table().method_info(selector).value.is_none()
                && self.own_signature(selector).is_some()
        });
        selectors.sort_unstable();
        selectors
    }

    /// The signature of this object's method for `selector`: its class's, asking the resolver if need
    /// be, or else one that was [added](Self::add_method) to it alone.
    #[inline]
    pub fn signature_of(&self, selector: Sel) -> Option<&'static Signature> {
        match self.table().resolve(selector) {
            Some(method) => Some(method.signature),
            None => self.own_signature(selector),
        }
    }
}

impl LocalObject {
    /// As [`Object::add_method`], with a closure that need not be `Send` or `Sync`.
    ///
    /// # Errors
    /// As [`Object::add_method`].
    #[track_caller]
    pub fn add_method(
        &self,
        selector: Sel,
        imp: Imp<impl Threading>,
    ) -> Result<Interception, MethodError> {
        Object::add_method(self, selector, imp.retyped())
    }
}

impl Runtime {
    /// Whether `imp` may join the own chain of `object`, whose `class` has no method for `selector`.
    pub(super) fn check_for_object(
        &self,
        object: &Object,
        class: Class,
        selector: Sel,
        imp: &Imp,
    ) -> Result<&'static Signature, MethodError> {
        self.check_inherited(class, selector, imp)?;
        let found = imp.signature;
        match object.own_signature(selector) {
            Some(expected) if expected != found => {
                Err(MethodError::Signature { class, selector, expected, found })
            }
            own => Ok(own.unwrap_or(found)),
        }
    }
}
