//! [`Patch`]: a named set of changes that is applied, replaced and removed as one.
//!
//! A patch lists its changes as [`Contents`]. The [`registry`] finds its place in the [`order`], and
//! turns the changes into [layers](crate::class::patched) in one [`transaction`].

pub(crate) mod classes;
pub(crate) mod contents;
pub(crate) mod error;
pub(crate) mod loading;
mod order;
pub(crate) mod reflect;
pub(crate) mod registry;
mod transaction;

use std::sync::Arc;
use std::{fmt, mem};

use foldhash::{HashMap, HashSet};

use self::contents::{Action, Contents, Edit};
use self::error::{PatchError, PatchProblem};
use self::loading::BundleLoad;
use super::builder::{self, IvarKey};
use crate::class::error::ClassError;
use crate::class::imp::Imp;
use crate::class::patched::{Effect, PatchName, Version};
use crate::class::protocol::Protocol;
use crate::class::{Class, runtime};
use crate::types::selector::Sel;

/// A named set of changes to classes, which is applied whole or not at all.
///
/// Applying a name again replaces the earlier patch in one step for every thread. Removing a patch
/// restores what was there, in whatever order patches came and go.
///
/// ```
/// use objc_core::Patch;
/// use objc_core::prelude::*;
///
/// #[objc_class]
/// #[derive(Default)]
/// struct Player { base: Object }
///
/// #[objc_methods]
/// impl Player {
///     fn damage(&self, points: u32) -> u32 { points }
/// }
///
/// let armor = |divisor: u32| {
///     let divide = imp!(move |_: &Player, points: u32| -> u32 { original!(points / divisor) });
///     Patch::new("armor").after("weapons").intercept(Class::of::<Player>(), sel!(damage:), divide)
/// };
///
/// let player = Id::new(Player::default());
/// armor(2).apply()?.forever();
/// assert_eq!(player.damage(40), 20);
/// let guard = armor(4).apply()?;
/// assert_eq!(player.damage(40), 10);
/// drop(guard);
/// assert_eq!(player.damage(40), 40);
/// # Ok::<(), objc_core::PatchError>(())
/// ```
///
/// # Order
/// A patch that comes after another is outside it: it sees the call first and the result last. The
/// order is what [`after`](Self::after) and [`before`](Self::before) state, and otherwise that of the
/// names. A message meets a method's plain [interceptions](Class::intercept), then the
/// interceptions of patches, then their replacements, and last the class's own body.
#[derive(Clone)]
#[must_use = "a patch changes nothing until it is applied"]
pub struct Patch {
    contents: Contents,
    /// The classes in `contents`, by name.
    classes: HashMap<&'static str, Class>,
    ivars: HashSet<(Class, String)>,
}

impl Patch {
    /// Starts a patch. Its name stays in memory for good, as a selector's does.
    pub fn new(name: &str) -> Self {
        let contents = Contents::new(PatchName::new(name));
        Self { contents, classes: HashMap::default(), ivars: HashSet::default() }
    }

    /// The patch's name.
    pub fn name(&self) -> &'static str {
        self.contents.name.as_str()
    }

    /// Puts this patch outside the one named `other`, whenever both are applied.
    pub fn after(mut self, other: &str) -> Self {
        self.contents.after.push(other.to_owned());
        self
    }

    /// Puts this patch inside the one named `other`, whenever both are applied.
    pub fn before(mut self, other: &str) -> Self {
        self.contents.before.push(other.to_owned());
        self
    }

    /// Runs `imp` in front of the method, as [`Class::intercept`] does. Any number of patches may
    /// intercept one method. Within a patch, the one that is listed last runs first.
    pub fn intercept(mut self, class: Class, selector: Sel, imp: Imp) -> Self {
        self.contents.edit((class, selector), Action::Layer(Effect::Intercept(imp)));
        self
    }

    /// Gives `class` a method of its own, as [`Class::add_method`] does. The method goes with the
    /// patch, whatever its body is by then.
    pub fn add_method(mut self, class: Class, selector: Sel, imp: Imp) -> Self {
        self.contents.edit((class, selector), Action::Add(imp));
        self
    }

    /// Makes `imp` the method's body, whether or not there is one. Its `original!` calls the body
    /// beneath it. Two patches that replace one method must state their order.
    pub fn replace_method(mut self, class: Class, selector: Sel, imp: Imp) -> Self {
        self.contents.edit((class, selector), Action::Layer(Effect::Replace(imp)));
        self
    }

    /// Declares that `class` conforms to `protocol`, as [`Class::add_protocol`] does.
    pub fn add_protocol(mut self, class: Class, protocol: Protocol) -> Self {
        self.contents.protocols.push((class.instance_side(), protocol));
        self
    }

    /// Replaces the `#[initialize]` of `class`, as [`Class::set_initialize`] does.
    pub fn set_initialize(
        mut self,
        class: Class,
        initialize: impl Fn(Class) + Send + Sync + 'static,
    ) -> Self {
        self.contents.initializers.push((class.instance_side(), Arc::new(initialize)));
        self
    }

    /// Defines a subclass that belongs to this patch. Give it methods with
    /// [`add_method`](Self::add_method), and state with [`add_ivar`](Self::add_ivar).
    ///
    /// Every version of the patch gets the same `Class`, so live objects keep their state and get
    /// the new methods. It can be instantiated and subclassed at once, but it has its methods, and
    /// can be found by name, only while a version that defines it is applied.
    ///
    /// # Errors
    /// As [`ClassBuilder::new`](crate::ClassBuilder::new), or if the applied version of the patch
    /// has the class with another superclass.
    pub fn define_class(&mut self, name: &str, superclass: Class) -> Result<Class, ClassError> {
        builder::check_definition(name, superclass)?;
        if self.classes.contains_key(name) {
            return Err(ClassError::NameTaken(name.to_owned()));
        }
        let class = classes::claim_class(self.contents.name, name, superclass)?;
        self.classes.insert(class.name(), class);
        self.contents.classes.push(class);
        Ok(class)
    }

    /// Gives each instance of `class`, which this patch [defines](Self::define_class), an
    /// [`Ivar`](crate::Ivar). It has the value that it had under an earlier version of the patch, if
    /// its name and type are the same, and otherwise starts as `T::default()`.
    ///
    /// # Errors
    /// If this patch does not define the class, or has given it an ivar of that name already.
    #[track_caller]
    pub fn add_ivar<T: Default + Send + Sync + 'static>(
        &mut self,
        class: Class,
        name: &str,
    ) -> Result<IvarKey<T>, ClassError> {
        if self.classes.get(class.name()) != Some(&class) {
            return Err(ClassError::NotInPatch { class, patch: self.name() });
        }
        if !self.ivars.insert((class, name.to_owned())) {
            return Err(ClassError::DuplicateIvar(name.to_owned()));
        }
        let (key, field) = classes::reserve_ivar(class, name);
        self.contents.fields.push((class, field));
        Ok(key)
    }

    /// Makes all the changes, in the place of any patch with this name, whose guard then does
    /// nothing.
    ///
    /// # Errors
    /// If any part does not fit. The error lists them all, and nothing has changed.
    pub fn apply(self) -> Result<AppliedPatch, PatchError> {
        let patch = self.name();
        if patch.trim().is_empty() || patch.contains(char::is_control) {
            return Err(PatchError { patch, problems: vec![PatchProblem::InvalidName] });
        }
        // A resolver may have yet to add a method that is only intercepted.
        for ((class, selector), _) in self.contents.listed_edits() {
            if self.contents.edits[&(class, selector)].iter().all(Edit::is_interception) {
                class.table().resolve(selector);
            }
        }
        let outcome = match BundleLoad::current() {
            Some(load) => load.apply(self.contents),
            None => {
                let mut runtime = runtime::lock();
                let mut registry = registry::lock();
                registry.apply(&mut runtime, self.contents)
            }
        };
        outcome.map(AppliedPatch).map_err(|problems| PatchError { patch, problems })
    }

    /// Removes the patch with this name, whoever has its guard. False if none is applied.
    pub fn remove(name: &str) -> bool {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        let Some(version) = registry.version_of(name) else { return false };
        registry.remove(&mut runtime, version);
        true
    }
}

impl fmt::Debug for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Patch").field(&self.contents.info()).finish()
    }
}

/// Removes a [`Patch`] when dropped, unless that has been replaced or removed meanwhile.
///
/// A call that is under way finishes with the closures that it began with.
#[must_use = "the patch is removed when its guard is dropped; call `forever` to keep it"]
pub struct AppliedPatch(Version);

impl AppliedPatch {
    /// The patch's name.
    pub fn name(&self) -> &'static str {
        self.0.patch.as_str()
    }

    /// False once the patch has been replaced or removed.
    pub fn is_applied(&self) -> bool {
        registry::lock().is_applied(self.0)
    }

    /// Keeps the patch until it is replaced, or [removed by name](Patch::remove).
    pub fn forever(self) {
        mem::forget(self);
    }
}

impl Drop for AppliedPatch {
    fn drop(&mut self) {
        let mut runtime = runtime::lock();
        registry::lock().remove(&mut runtime, self.0);
    }
}

impl fmt::Debug for AppliedPatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AppliedPatch({})", self.name())
    }
}
