//! Asking a target's isa what to call, and filling its caches where they do not know yet.

use std::ptr;

use super::cache::{Callee, ChainPin};
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::class::Class;
use crate::class::isa::Mode;
use crate::sync::gate::Passage;
use crate::types::selector::Sel;
use crate::types::signature::Key;

impl Target<'_> {
    /// The class to look in, once it is ready for messages.
    #[inline]
    pub(super) fn ready(self, selector: Sel) -> Result<(Class, Passage), SendError> {
        let cause = match self.isa.class() {
            None => Cause::Detached,
            Some(_) if self.isa.mode == Mode::Zombie => Cause::Deallocated,
            Some(class) => match class.initialize() {
                Ok(passage) => return Ok((class, passage)),
                Err(error) => Cause::Class(error),
            },
        };
        Err(SendError::new(self, selector, cause))
    }

    /// This target once its class is initialized, which may have given the receiver another isa.
    #[inline]
    pub(super) fn settled(self) -> Self {
        let is_own = ptr::eq(self.isa, self.receiver.isa());
        match self.isa.class().filter(|class| is_own && !class.is_initialized()) {
            Some(class) if class.initialize().is_ok() => Self::of(self.receiver),
            _ => self,
        }
    }

    /// Has `visit` call the method that takes the signature of `key` as it is, if there is one.
    #[inline]
    pub(super) fn with_callee<R>(
        self,
        key: &'static Key,
        selector: impl FnOnce() -> Sel,
        visit: impl FnOnce(Callee<'_>) -> Result<R, SendError>,
    ) -> Option<Result<R, SendError>> {
        let (mut cached, mut filled) = (ChainPin::new(), ChainPin::new());
        let callee = match self.isa.cached(key, &mut cached) {
            Some(callee) => callee,
            None => {
                let selector = selector();
                match self.ready(selector) {
                    Ok((class, passage)) => {
                        self.isa.fill(class, passage, key, selector, &mut filled)?
                    }
                    Err(error) => return Some(Err(error)),
                }
            }
        };
        Some(visit(callee))
    }

    /// The selector of `key`, which has no cached code. Looks the key up if this isa never has, so
    /// that the next send finds its code or its route.
    #[inline]
    pub(super) fn learn(self, key: &'static Key) -> Sel {
        match self.isa.routes.get(key.address()) {
            Some(route) => route.selector,
            None => self.look_up(key),
        }
    }

    #[cold]
    fn look_up(self, key: &'static Key) -> Sel {
        let selector = Sel::intern(key.name);
        self.with_callee(key, || selector, |_| Ok(()));
        selector
    }
}
