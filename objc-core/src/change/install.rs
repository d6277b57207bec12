//! Adding, replacing, removing and exchanging bodies.
//!
//! These changes last. They are made to a class's own bodies, beneath the layers of patches.
//! Those that a bundle's `#[load]` makes go to the bundle's patch instead.

use std::sync::Arc;

use super::patch::loading::BundleLoad;
use crate::class::Class;
use crate::class::chain::Body;
use crate::class::imp::Imp;
use crate::class::methods::MethodEntry;
use crate::class::patched::{Effect, PatchName};
use crate::class::protocol::Protocol;
use crate::class::refusal::MethodError;
use crate::class::runtime::{self, Locked, Runtime};
use crate::types::selector::Sel;
use crate::types::signature::Signature;

impl Class {
    /// Gives this class a method of its own for `selector`, which may override an inherited one.
    ///
    /// For a class method, call this on the [metaclass](Self::metaclass). The same goes for every
    /// other change.
    ///
    /// # Errors
    /// If the class has a method of its own already, or `imp` has the wrong signature or was
    /// written for another class.
    #[doc(alias = "class_addMethod")]
    pub fn add_method(self, selector: Sel, imp: Imp) -> Result<(), MethodError> {
        if let Some(load) = BundleLoad::current() {
            return load.add_method((self, selector), &imp);
        }
        let mut runtime = runtime::lock();
        let has_body = |entry: &MethodEntry| entry.body.is_some() || entry.top_body().is_some();
        if runtime[self].methods.get(&selector).is_some_and(has_body) {
            return Err(MethodError::AlreadyDefined { class: self, selector });
        }
        runtime.check(self, selector, &imp)?;
        runtime.install(self, selector, imp);
        Ok(())
    }

    /// Makes `imp` this class's own method for `selector`, and returns the one that it had.
    ///
    /// If the method was inherited, only this class and its subclasses change, and the result is
    /// `None`. Inside `imp`, [`original!`](crate::original) calls what was there before.
    ///
    /// The change is made beneath any [`Patch`](crate::Patch): where one replaces the method, `imp`
    /// is what its `original!` calls, and what is left when it is removed.
    ///
    /// # Errors
    /// If `imp` has the wrong signature or was written for another class.
    #[doc(alias = "class_replaceMethod")]
    pub fn replace_method(self, selector: Sel, imp: Imp) -> Result<Option<Imp>, MethodError> {
        if let Some(load) = BundleLoad::current() {
            return load.change_body((self, selector), &Effect::Replace(imp));
        }
        let mut runtime = runtime::lock();
        runtime.check(self, selector, &imp)?;
        Ok(runtime.install(self, selector, imp))
    }

    /// Removes this class's own method for `selector`, and returns it. An inherited one takes over.
    ///
    /// # Errors
    /// If the class has no method of its own for `selector`.
    pub fn remove_method(self, selector: Sel) -> Result<Imp, MethodError> {
        if let Some(load) = BundleLoad::current() {
            let old = load.change_body((self, selector), &Effect::Remove)?;
            return old.ok_or(MethodError::NotOwn { class: self, selector });
        }
        let mut runtime = runtime::lock();
        if let Some(entry) = runtime[self].methods.get_mut(&selector)
            && entry.added_by().is_some()
        {
            entry.change_layers(|patched| patched.added_by = None);
        }
        let old = runtime.take_body(self, selector);
        runtime.invalidate(self, selector);
        old.ok_or_else(|| {
            let patch = runtime[self].methods.get(&selector).and_then(MethodEntry::replaced_by);
            patch.map_or(MethodError::NotOwn { class: self, selector }, patched(self, selector))
        })
    }

    /// Swaps the bodies of two methods, in one step for every thread. Doing it twice undoes it.
    ///
    /// If either is inherited, only this class and its subclasses change, and the body that moved
    /// follows later changes in the superclass. Interceptions stay with their selectors.
    ///
    /// # Errors
    /// If either method does not exist, their signatures differ, or one belongs to a
    /// [`Patch`](crate::Patch) and the other does not.
    #[doc(alias = "method_exchangeImplementations")]
    pub fn exchange_methods(self, first: Sel, second: Sel) -> Result<(), MethodError> {
        exchange([(self, first), (self, second)])
    }

    /// Declares that this class conforms to `protocol`, whatever methods it has. Returns false if
    /// it [adopts](Self::adopts) it already.
    #[doc(alias = "class_addProtocol")]
    pub fn add_protocol(self, protocol: Protocol) -> bool {
        if let Some(load) = BundleLoad::current() {
            let is_new = !self.adopts(protocol);
            load.add_to_class(|parts| parts.protocols.push((self.instance_side(), protocol)));
            return is_new;
        }
        let _runtime = runtime::lock();
        let is_new = !self.adopts(protocol);
        if !self.adopts_for_good(protocol) {
            self.instance_side().adopt(protocol);
        }
        is_new
    }

    /// Replaces this class's `#[initialize]`, as a category's does. It runs for this class and for
    /// the subclasses that have none, unless they have been initialized already.
    pub fn set_initialize(self, initialize: impl Fn(Self) + Send + Sync + 'static) {
        let (class, initializer) = (self.instance_side(), Arc::new(initialize));
        if let Some(load) = BundleLoad::current() {
            return load.add_to_class(|parts| parts.initializers.push((class, initializer)));
        }
        let mut runtime = runtime::lock();
        let old = runtime[class].initializer.replace(initializer);
        runtime.retire(old);
    }
}

pub(super) fn exchange(methods: [(Class, Sel); 2]) -> Result<(), MethodError> {
    for (class, selector) in methods {
        class.table().resolve(selector);
    }
    if let Some(load) = BundleLoad::current() {
        return load.exchange(methods);
    }
    let mut runtime = runtime::lock();
    runtime.check_same_adder(methods)?;
    let [first, second] = methods.map(|(class, selector)| {
        runtime.current(class, selector).ok_or_else(|| {
            let patch = runtime.entries(class, selector).find_map(|(_, entry)| entry.replaced_by());
            patch.map_or(MethodError::NotFound { class, selector }, patched(class, selector))
        })
    });
    let moves = [(methods[0], second?), (methods[1], first?)];
    for ((class, selector), imp) in &moves {
        runtime.check(*class, *selector, imp)?;
    }
    for ((class, selector), imp) in moves {
        // The old body lives on in the other entry, so this drops no closure.
        runtime.set_body(class, selector, imp);
        runtime.invalidate(class, selector);
    }
    Ok(())
}

fn patched(class: Class, selector: Sel) -> impl Fn(PatchName) -> MethodError {
    move |patch| MethodError::Patched { class, selector, patch: patch.as_str() }
}

impl Runtime {
    /// A patch takes away the methods that it added. So their bodies may only move among those, or
    /// one would outlast the patch, and another be lost with it.
    fn check_same_adder(&self, methods: [(Class, Sel); 2]) -> Result<(), MethodError> {
        let adder = |(class, selector)| self[class].methods.get(&selector)?.added_by();
        if adder(methods[0]) != adder(methods[1]) {
            for (class, selector) in methods {
                adder((class, selector)).map(patched(class, selector)).map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// Whether a patch may add `imp` as the own body of `class` for `selector`.
    pub(super) fn check_addition(
        &self,
        class: Class,
        selector: Sel,
        imp: &Imp,
    ) -> Result<(), MethodError> {
        match self[class].methods.get(&selector).filter(|entry| entry.body.is_some()) {
            Some(entry) => {
                let defined = MethodError::AlreadyDefined { class, selector };
                Err(entry.added_by().map_or(defined, patched(class, selector)))
            }
            None => self.check(class, selector, imp),
        }
    }

    /// Whether `imp` may be a body or an interception for `selector` in `class`.
    #[inline]
    pub(super) fn check(&self, class: Class, selector: Sel, imp: &Imp) -> Result<(), MethodError> {
        check_receiver(class, selector, imp)?;
        self.check_types(class, selector, imp.signature)
    }

    /// Whether `selector` may have `signature` in `class`.
    #[inline]
    pub(super) fn check_types(
        &self,
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> Result<(), MethodError> {
        if self.check_inherited_types(class, selector, signature)? {
            return Ok(());
        }
        // The selector is new here, so the subclasses that have it would become overrides.
        let mut below = (self.descendants(class))
            .filter_map(|subclass| Some((subclass, self[subclass].methods.get(&selector)?)));
        below.try_for_each(|(owner, entry)| check_signature(owner, selector, entry, signature))
    }

    /// As [`check`](Self::check), with no regard for subclasses.
    #[inline]
    pub(super) fn check_inherited(
        &self,
        class: Class,
        selector: Sel,
        imp: &Imp,
    ) -> Result<(), MethodError> {
        check_receiver(class, selector, imp)?;
        self.check_inherited_types(class, selector, imp.signature).map(drop)
    }

    /// Returns whether `class` has or inherits the selector already.
    #[inline]
    fn check_inherited_types(
        &self,
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> Result<bool, MethodError> {
        match self.entries(class, selector).next() {
            Some((owner, entry)) => {
                check_signature(owner, selector, entry, signature).map(|()| true)
            }
            None if selector.name().matches(':').count() == signature.parameters().len() => {
                Ok(false)
            }
            None => Err(MethodError::Colons { selector, found: signature }),
        }
    }

    /// The class's own body for `selector`, or one that leads to the inherited method.
    fn current(&self, class: Class, selector: Sel) -> Option<Imp> {
        let (owner, entry) =
            self.entries(class, selector).find(|(_, entry)| entry.body.is_some())?;
        if owner == class {
            entry.body.clone()
        } else {
            Imp::inherited(class, selector, entry.typed.signature)
        }
    }

    /// Sets a checked body and returns the old one. The caller invalidates the caches.
    #[inline(always)]
    fn set_body(&mut self, class: Class, selector: Sel, imp: Imp) -> Option<Imp> {
        match imp.node.body {
            // A body that only leads to what the class inherits anyway is as good as none.
            Body::LookUp(above, message)
                if Some(above) == class.superclass() && message.name == selector.name() =>
            {
                self.take_body(class, selector)
            }
            _ => self.entry_for(class, selector, imp.signature).body.replace(imp),
        }
    }

    /// The caller invalidates the caches.
    fn take_body(&mut self, class: Class, selector: Sel) -> Option<Imp> {
        let old = self[class].methods.get_mut(&selector)?.body.take();
        self.prune(class, selector);
        old
    }
}

#[inline]
fn check_receiver(class: Class, selector: Sel, imp: &Imp) -> Result<(), MethodError> {
    if imp.needs.are_met_by(class) {
        Ok(())
    } else {
        Err(MethodError::Receiver { class, selector, needs: imp.needs.to_string() })
    }
}

#[inline]
fn check_signature(
    owner: Class,
    selector: Sel,
    entry: &MethodEntry,
    found: &'static Signature,
) -> Result<(), MethodError> {
    let expected = entry.typed.signature;
    if expected == found {
        Ok(())
    } else {
        Err(MethodError::Signature { class: owner, selector, expected, found })
    }
}

impl Locked {
    /// Makes a checked `imp` the class's own body, and returns the old one.
    #[inline(always)]
    pub(super) fn install(&mut self, class: Class, selector: Sel, mut imp: Imp) -> Option<Imp> {
        if imp.lacks_original() {
            let own = self[class].methods.get(&selector).and_then(|entry| entry.body.clone());
            imp.link_to(own, class, selector);
        }
        if let Some(code) = imp.plain_code()
            && let Some(entry) = self[class].methods.get_mut(&selector)
            && entry.plain_code().is_some()
        {
            let old = entry.body.replace(imp);
            self.replace_code(class, selector, code);
            return old;
        }
        let old = self.set_body(class, selector, imp);
        self.invalidate(class, selector);
        old
    }
}
