//! The one look-up behind every send: the caches first, and then the method tables.

use super::destination::Destination;
use super::error::{Cause, SendError};
use crate::class::Class;
use crate::class::adapter::Adapter;
use crate::class::cache::{Callee, Found};
use crate::class::dispatch_table::TableKind;
use crate::sync::init_once::InitState;
use crate::types::selector::Sel;
use crate::types::signature::TypedSel;

impl Destination<'_> {
    /// What there is here for `message`, whose selector is `selector`. Asks no resolver.
    ///
    /// # Errors
    /// If the receiver takes no messages.
    #[inline(always)]
    pub(super) fn look_up(
        self,
        message: &'static TypedSel,
        selector: Sel,
    ) -> Result<Found, SendError> {
        if let Some(code) = self.cached_code(message) {
            return Ok(Found::Callee(Callee::Code(code)));
        }
        self.check_thread(selector)?;
        let found = match self.in_slow_entry(message) {
            Some(found) => found,
            None => self.in_method_tables(message, selector)?,
        };
        Ok(match found {
            Found::Nothing if self.table().kind == TableKind::PerObject => {
                self.in_own_chain(message, selector)
            }
            found => found,
        })
    }

    #[cold]
    fn in_method_tables(
        self,
        message: &'static TypedSel,
        selector: Sel,
    ) -> Result<Found, SendError> {
        let (class, state) = self.ready(selector)?;
        Ok(self.table().search(class, state == InitState::Done, message, selector))
    }

    /// What the caches know about a message that has no plain code.
    #[inline(always)]
    fn in_slow_entry(self, message: &'static TypedSel) -> Option<Found> {
        let table = self.table();
        let entry = table.slow_entries.get(message.address())?;
        if entry.chain.is_set() {
            return Some(Found::Callee(Callee::CachedChain(entry)));
        }
        if let Some(method) = entry.per_object.get() {
            return Some(Found::Callee(Callee::PerObject(method)));
        }
        match table.methods.get(entry.selector.address())?.value {
            None => Some(Found::Nothing),
            Some(method) if entry.is_refused_by(method) => Some(Found::OtherTypes(method)),
            // A method that is plain code would be in the entry by now, unless it has changed.
            Some(method)
                if self.cached_code(method).is_some() && entry.adapted_code().is_none() =>
            {
                None
            }
            Some(method) => entry.adapter_for(method.signature).map(|_| Found::OtherTypes(method)),
        }
    }

    /// An object's own interception answers even where its class has no method.
    #[cold]
    fn in_own_chain(self, message: &'static TypedSel, selector: Sel) -> Found {
        match self.own_method(selector) {
            Some(method) if Adapter::is_needless(message.signature, method.signature) => {
                Found::Callee(Callee::PerObject(method))
            }
            Some(method) => Found::OtherTypes(method),
            None => Found::Nothing,
        }
    }

    fn own_method(self, selector: Sel) -> Option<&'static TypedSel> {
        let signature = self.receiver().own_signature(selector)?;
        Some(selector.typed(signature))
    }

    /// The typed selector of the method for `selector`, for a sender that does not know its types.
    #[inline]
    pub(super) fn method(self, selector: Sel) -> Option<&'static TypedSel> {
        match self.table().method_info(selector).value {
            None if self.table().kind == TableKind::PerObject => self.own_method(selector),
            method => method,
        }
    }

    /// The selector of `message`, without a search by its name if the caches know it.
    #[inline]
    pub(super) fn selector_of(self, message: &'static TypedSel) -> Sel {
        match self.table().slow_entries.get(message.address()) {
            Some(entry) => entry.selector,
            None => Sel::intern(message.name),
        }
    }

    /// Whether `message` would be answered. It asks the receiver, so that a proxy can speak for its
    /// target.
    pub(super) fn answers(self, message: &'static TypedSel) -> bool {
        let selector = self.selector_of(message);
        let is_plain =
            matches!(self.look_up(message, selector), Ok(Found::Callee(Callee::Code(_))));
        is_plain || self.receiver().responds_to(selector)
    }

    #[inline(always)]
    pub(super) fn check_thread(self, selector: Sel) -> Result<(), SendError> {
        if self.is_on_this_thread() {
            Ok(())
        } else {
            Err(SendError::new(self, selector, Cause::WrongThread))
        }
    }

    /// The class to look in, once it is ready for messages.
    #[inline]
    pub(super) fn ready(self, selector: Sel) -> Result<(Class, InitState), SendError> {
        self.check_thread(selector)?;
        let cause = match self.table().live_class() {
            Some(class) => match class.initialize() {
                Ok(state) => return Ok((class, state)),
                Err(error) => Cause::Class(error),
            },
            None if self.table().kind == TableKind::Deallocated => Cause::Deallocated,
            None => Cause::Detached,
        };
        Err(SendError::new(self, selector, cause))
    }
}
