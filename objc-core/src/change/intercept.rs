//! Interceptions: bodies that run in front of a method until their guard is dropped.
//!
//! An object with interceptions of its own keeps them in an attachment, and points at its class's
//! *watched* isa, whose chains look there. Other objects of the class are not slowed down.

use std::thread::{self, ThreadId};
use std::{fmt, mem};

use crate::class::Class;
use crate::class::error::ClassError;
use crate::class::imp::Imp;
use crate::class::isa::Mode;
use crate::class::methods::Interceptor;
use crate::class::refusal::MethodError;
use crate::class::runtime::{self, Locked};
use crate::object::header::Object;
use crate::object::heap;
use crate::object::traits::ObjectType;
use crate::object::weak::Weak;
use crate::send::watched::Own;
use crate::types::selector::Sel;
use crate::types::source::Source;

/// Ends an interception when dropped. Guards may be dropped in any order, on any thread.
///
/// A call that is under way finishes with the closure's captures alive.
#[must_use = "the interception ends when its guard is dropped; call `forever` to keep it"]
pub struct Interception {
    site: Site,
    selector: Sel,
    id: u64,
}

enum Site {
    Class(Class),
    Object(Weak<Object>),
}

impl Interception {
    /// Keeps the interception for as long as its class or object lives.
    pub fn forever(mut self) {
        match &mut self.site {
            Site::Class(_) => mem::forget(self),
            Site::Object(object) => *object = Weak::new(),
        }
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
    /// If there is no such method, or `imp` has the wrong signature or was written for another class.
    #[track_caller]
    pub fn intercept(self, selector: Sel, imp: Imp) -> Result<Interception, MethodError> {
        self.intercept_on(None, selector, imp)
    }

    /// As [`intercept`](Self::intercept), for sends from the current thread only, so that tests
    /// that run in parallel can each mock the same class.
    ///
    /// # Errors
    /// As [`intercept`](Self::intercept).
    #[track_caller]
    pub fn intercept_on_this_thread(
        self,
        selector: Sel,
        imp: Imp,
    ) -> Result<Interception, MethodError> {
        self.intercept_on(Some(thread::current().id()), selector, imp)
    }

    /// Where each interception of `selector` on this very class was made, in the order they run.
    pub fn interceptions(self, selector: Sel) -> Vec<Source> {
        let runtime = runtime::lock();
        let slot = runtime[self].methods.get(&selector);
        slot.into_iter()
            .flat_map(|slot| slot.interceptors.iter().rev())
            .map(|it| it.source)
            .collect()
    }

    #[track_caller]
    fn intercept_on(
        self,
        thread: Option<ThreadId>,
        selector: Sel,
        mut imp: Imp,
    ) -> Result<Interception, MethodError> {
        self.isa().resolve(selector);
        let mut runtime = runtime::lock();
        let id = runtime.admit(self, selector, &mut imp)?;
        runtime.slot_for(self, selector, &imp).interceptors.push(Interceptor {
            id,
            thread,
            imp,
            source: Source::caller(),
        });
        runtime.refresh(self, selector);
        Ok(Interception { site: Site::Class(self), selector, id })
    }
}

impl Object {
    /// As [`Class::intercept`], for this object alone, in front of its class's interceptions.
    ///
    /// The guard does not keep the object alive, and [`class`](Self::class) does not change.
    ///
    /// # Errors
    /// As [`Class::intercept`], or if the value is not inside an [`Id`](crate::Id).
    #[track_caller]
    pub fn intercept(&self, selector: Sel, mut imp: Imp) -> Result<Interception, MethodError> {
        self.live_class().ok_or(MethodError::Detached)?.isa().resolve(selector);
        let (site, source) = (self.to_weak(), Source::caller());
        let mut runtime = runtime::lock();
        let id = runtime.admit(self.class(), selector, &mut imp)?;
        Own::of(self, selector, imp.signature).update(&mut runtime, self.class(), |all| {
            all.push(Interceptor { id, thread: None, imp, source });
        });
        runtime.point_at(self, self.class());
        Ok(Interception { site: Site::Object(site), selector, id })
    }

    /// Makes this object an instance of `class`, and returns the class that it had.
    ///
    /// Its identity, fields, attachments and interceptions stay.
    ///
    /// # Errors
    /// Unless both classes have the same nearest compiled ancestor, which in practice means that
    /// one was made with [`ClassBuilder`](crate::ClassBuilder).
    #[doc(alias = "object_setClass")]
    pub fn set_class(&self, class: Class) -> Result<Class, ClassError> {
        let old = self.live_class().ok_or(ClassError::Detached)?;
        if old.is_metaclass() {
            return Err(ClassError::Metaclass(old));
        }
        class.prepare_instances(old.0.compiled)?;
        let mut runtime = runtime::lock();
        let old = self.class();
        Own::all(self).for_each(|own| own.update(&mut runtime, class, |_| ()));
        runtime.point_at(self, class);
        Ok(old)
    }

    fn live_class(&self) -> Option<Class> {
        self.isa().class().filter(|_| self.isa().mode != Mode::Zombie)
    }
}

impl Locked {
    /// Checks an interception, and gives it its number.
    fn admit(&mut self, class: Class, selector: Sel, imp: &mut Imp) -> Result<u64, MethodError> {
        self.slots(class, selector).next().ok_or(MethodError::NotFound { class, selector })?;
        // With the slot's own copy of the signature, each call compares one address.
        imp.signature = self.check_inherited(class, selector, imp)?.unwrap_or(imp.signature);
        self.interceptions += 1;
        Ok(self.interceptions)
    }

    /// Gives `object` the isa of `class` that its own interceptions call for.
    fn point_at(&mut self, object: &Object, class: Class) {
        let mut newest: Vec<_> = Own::all(object).filter_map(Own::newest).collect();
        newest.sort_unstable_by_key(|&(id, ..)| id);
        let messages: Vec<_> =
            newest.into_iter().map(|(_, selector, signature)| (selector, signature)).collect();
        let isa = if messages.is_empty() { class.isa() } else { self.watch(class, &messages) };
        if object.isa().mode != Mode::Zombie {
            heap::set_isa(object, isa);
        }
    }
}

impl Drop for Interception {
    fn drop(&mut self) {
        let (selector, id) = (self.selector, self.id);
        match &self.site {
            &Site::Class(class) => {
                let mut runtime = runtime::lock();
                let Some(slot) = runtime[class].methods.get_mut(&selector) else { return };
                let removed = slot.interceptors.extract_if(.., |it| it.id == id).next();
                runtime.retire(removed);
                runtime.prune(class, selector);
                runtime.refresh(class, selector);
            }
            Site::Object(object) => {
                // Declared before the lock, because dropping it may deallocate the object.
                let Some(object) = object.upgrade() else { return };
                let mut runtime = runtime::lock();
                for own in Own::all(&object).filter(|own| own.selector() == selector) {
                    own.update(&mut runtime, object.class(), |all| all.retain(|it| it.id != id));
                }
                runtime.point_at(&object, object.class());
            }
        }
    }
}

impl fmt::Debug for Interception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Interception({})", self.selector)
    }
}
