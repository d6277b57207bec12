//! Adding, replacing, removing and exchanging bodies.

use std::sync::Arc;

use crate::class::Class;
use crate::class::chain::Body;
use crate::class::imp::{Imp, Needs};
use crate::class::methods::MethodEntry;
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
        let mut runtime = runtime::lock();
        if runtime[self].methods.get(&selector).is_some_and(|entry| entry.body.is_some()) {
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
    /// # Errors
    /// If `imp` has the wrong signature or was written for another class.
    #[doc(alias = "class_replaceMethod")]
    pub fn replace_method(self, selector: Sel, imp: Imp) -> Result<Option<Imp>, MethodError> {
        let mut runtime = runtime::lock();
        runtime.check(self, selector, &imp)?;
        Ok(runtime.install(self, selector, imp))
    }

    /// Removes this class's own method for `selector`, and returns it. An inherited one takes over.
    ///
    /// # Errors
    /// If the class has no method of its own for `selector`.
    pub fn remove_method(self, selector: Sel) -> Result<Imp, MethodError> {
        let mut runtime = runtime::lock();
        let old = runtime.take_body(self, selector);
        runtime.invalidate(self, selector);
        old.ok_or(MethodError::NotOwn { class: self, selector })
    }

    /// Swaps the bodies of two methods, in one step for every thread. Doing it twice undoes it.
    ///
    /// If either is inherited, only this class and its subclasses change, and the body that moved
    /// follows later changes in the superclass. Interceptions stay with their selectors.
    ///
    /// # Errors
    /// If either method does not exist, or their signatures differ.
    #[doc(alias = "method_exchangeImplementations")]
    pub fn exchange_methods(self, first: Sel, second: Sel) -> Result<(), MethodError> {
        exchange([(self, first), (self, second)])
    }
}

pub(super) fn exchange(methods: [(Class, Sel); 2]) -> Result<(), MethodError> {
    for (class, selector) in methods {
        class.table().resolve(selector);
    }
    let mut runtime = runtime::lock();
    let [first, second] = methods.map(|(class, selector)| {
        runtime.current(class, selector).ok_or(MethodError::NotFound { class, selector })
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

impl Runtime {
    /// Whether `imp` may be a body or an interception for `selector` in `class`.
    #[inline]
    pub(super) fn check(&self, class: Class, selector: Sel, imp: &Imp) -> Result<(), MethodError> {
        if self.check_inherited(class, selector, imp)?.is_some() {
            return Ok(());
        }
        // The selector is new here, so the subclasses that have it would become overrides.
        let mut below = (self.descendants(class))
            .filter_map(|subclass| Some((subclass, self[subclass].methods.get(&selector)?)));
        below.try_for_each(|(owner, entry)| check_signature(owner, selector, entry, imp))
    }

    /// As [`check`](Self::check), with no regard for subclasses. Returns the signature that
    /// the selector has already, which equals the imp's.
    #[inline]
    pub(super) fn check_inherited(
        &self,
        class: Class,
        selector: Sel,
        imp: &Imp,
    ) -> Result<Option<&'static Signature>, MethodError> {
        if !imp.needs.are_met_by(class) {
            return Err(MethodError::Receiver { class, selector, needs: imp.needs.to_string() });
        }
        match self.entries(class, selector).next() {
            Some((owner, entry)) => {
                check_signature(owner, selector, entry, imp).map(|()| Some(entry.typed.signature))
            }
            None if selector.name().matches(':').count() == imp.signature.parameters().len() => {
                Ok(None)
            }
            None => Err(MethodError::Colons { selector, found: imp.signature }),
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

    /// The class's own entry for `selector`, made with `signature` if need be.
    #[inline]
    pub(super) fn entry_for(
        &mut self,
        class: Class,
        selector: Sel,
        signature: &'static Signature,
    ) -> &mut MethodEntry {
        self[class]
            .methods
            .entry(selector)
            .or_insert_with(|| MethodEntry::new(selector.key(signature)))
    }

    /// Forgets a entry that has nothing left, so that its selector is free to take other types.
    pub(super) fn prune(&mut self, class: Class, selector: Sel) {
        let methods = &mut self[class].methods;
        if methods
            .get(&selector)
            .is_some_and(|entry| !entry.answers() && entry.declaration.is_none())
        {
            methods.remove(&selector);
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
fn check_signature(
    owner: Class,
    selector: Sel,
    entry: &MethodEntry,
    imp: &Imp,
) -> Result<(), MethodError> {
    let (expected, found) = (entry.typed.signature, imp.signature);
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
        if imp.uses_original && imp.node.next.is_none() {
            let own = self[class].methods.get(&selector).and_then(|entry| entry.body.clone());
            if let Some(previous) = own.or_else(|| Imp::inherited(class, selector, imp.signature)) {
                imp.node.next = Some(Arc::new(previous.node));
                imp.needs = Needs::KindOf(class);
            }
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
