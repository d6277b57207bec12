//! Asking a target's isa what to call, and filling its caches where they do not know yet.

use std::ptr;

use super::cache::Callee;
use super::error::{Cause, SendError};
use super::fast::Target;
use crate::class::Class;
use crate::class::isa::Mode;
use crate::sync::init_once::InitState;
use crate::types::selector::Sel;
use crate::types::signature::Key;

impl Target<'_> {
    /// The class to look in, once it is ready for messages.
    #[inline]
    pub(super) fn ready(self, selector: Sel) -> Result<(Class, InitState), SendError> {
        let cause = match self.isa.class() {
            None => Cause::Detached,
            Some(_) if self.isa.mode == Mode::Zombie => Cause::Deallocated,
            Some(class) => match class.initialize() {
                Ok(init_state) => return Ok((class, init_state)),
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

    /// The method that takes the signature of `key` as it is, if there is one.
    #[inline]
    pub(super) fn callee(
        self,
        key: &'static Key,
        selector: impl FnOnce() -> Sel,
    ) -> Result<Option<Callee>, SendError> {
        if let cached @ Some(_) = self.isa.cached(key) {
            return Ok(cached);
        }
        let selector = selector();
        let (class, init_state) = self.ready(selector)?;
        Ok(self.isa.fill(class, init_state, key, selector))
    }

    /// Whether `key` would be answered. It asks by message, so that a proxy can speak for its target.
    pub(super) fn answers(self, key: &'static Key) -> bool {
        self.isa.codes.get(key.address()).is_some() || self.receiver.responds_to(self.learn(key))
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
        let _ = self.callee(key, || selector);
        selector
    }
}
