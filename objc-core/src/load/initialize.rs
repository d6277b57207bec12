//! `#[initialize]`: once for each class, superclass first, just before its first message.
//!
//! The threading rules are those of [`InitOnce`](crate::sync::init_once::InitOnce). A class's code caches are
//! filled only once that is done, so a cached send need not check.

use smallvec::SmallVec;

use super::startup;
use crate::class::descriptor::ClassDescriptor;
use crate::class::error::ClassError;
use crate::class::{Class, loading, runtime};
use crate::object::traits::ObjcClass;
use crate::sync::init_once::InitState;
use crate::unwind::contain;

impl Class {
    /// The class of the Rust type `T`. This counts as a first message, so it runs `#[initialize]`.
    ///
    /// # Panics
    /// If [start-up](crate::load()) found errors, or the `#[initialize]` of this class or of a
    /// superclass panicked.
    #[doc(alias = "class")]
    #[inline]
    #[track_caller]
    pub fn of<T: ObjcClass>() -> Self {
        match T::DESCRIPTOR.registered() {
            Some(class) if class.0.initialization.is_done() => class,
            _ => first_use(T::DESCRIPTOR),
        }
    }

    /// Makes sure that this class, or the class of this metaclass, is ready for messages.
    #[inline]
    pub(crate) fn initialize(self) -> Result<InitState, ClassError> {
        if self.is_initialized() {
            Ok(InitState::Done)
        } else {
            self.instance_side().initialize_ancestry()
        }
    }

    #[inline]
    pub(crate) fn is_initialized(self) -> bool {
        self.instance_side().0.initialization.is_done()
    }

    #[cold]
    fn initialize_ancestry(self) -> Result<InitState, ClassError> {
        let pending = self.ancestry().take_while(|class| !class.0.initialization.is_done());
        let pending: SmallVec<Self, 8> = pending.collect();
        pending.into_iter().rev().try_fold(startup::start()?, |before, class| {
            class.0.initialization.run(before, || class.run_initializer())
        })
    }

    fn run_initializer(self) -> Result<(), ClassError> {
        let runtime = runtime::lock();
        let initializer = self.ancestry().find_map(|class| runtime[class].current_initializer());
        drop(runtime);
        let run = || initializer.into_iter().for_each(|initializer| initializer(self));
        contain(|| loading::run_as(None, run))
            .map_err(|message| ClassError::InitializePanicked { class: self, message })
    }
}

impl ClassDescriptor {
    /// The class, after start-up but with no initialization.
    pub(crate) fn class(&self) -> Result<Class, ClassError> {
        startup::start()?;
        self.registered().ok_or(ClassError::NotAttached(self.parts.path))
    }
}

/// The slow path of [`Class::of`].
#[cold]
#[track_caller]
fn first_use(descriptor: &ClassDescriptor) -> Class {
    match descriptor.class().and_then(|class| class.initialize().map(|_| class)) {
        Ok(class) => class,
        Err(error) => panic!("{error}"),
    }
}
