//! Bringing the caches up to date after a change, by the [rules](super) that they keep.

use std::ptr;

use super::{Answer, Caches};
use crate::class::Class;
use crate::class::isa::{Isa, Mode, Responder};
use crate::class::methods::Slot;
use crate::class::runtime::Locked;
use crate::sync::hazard::Retired;
use crate::types::selector::Sel;
use crate::types::signature::Signature;

impl Locked {
    /// Brings every cache up to date with a change to `class`'s own slot for `selector`.
    #[inline]
    pub(crate) fn refresh(&mut self, class: Class, selector: Sel) {
        self.visit(class, selector, Self::rewrite);
    }

    /// As [`refresh`](Self::refresh), so that no thread sees one change without the others.
    pub(crate) fn refresh_together(&mut self, changed: &[(Class, Sel)]) {
        changed.iter().for_each(|&(class, selector)| self.visit(class, selector, Self::empty));
        changed.iter().for_each(|&(class, selector)| self.refresh(class, selector));
    }

    /// The isa for objects of `class` that have interceptions of their own for these messages.
    pub(crate) fn watch(
        &mut self,
        class: Class,
        messages: &[(Sel, &'static Signature)],
    ) -> &'static Isa {
        let at = self.caches(class, Mode::Watched);
        for &(selector, signature) in messages {
            let used = self[class].caches[at].used.entry(selector).or_default();
            if used.watched.is_none_or(|key| key.signature != signature) {
                used.watched = Some(selector.key(signature));
                self.rewrite(class, at, selector);
            }
        }
        self[class].caches[at].tables.isa
    }

    /// Visits each of the caches of `top` and of the subclasses that inherit `selector` from it.
    #[inline]
    fn visit(&mut self, top: Class, selector: Sel, visit: impl Fn(&mut Self, Class, usize, Sel)) {
        let (mut next, mut pending) = (Some(top), Vec::new());
        while let Some(class) = next {
            for at in 0..self[class].caches.len() {
                visit(self, class, at, selector);
            }
            for &subclass in &self[class].subclasses {
                if !self[subclass].methods.get(&selector).is_some_and(Slot::answers) {
                    pending.push(subclass);
                }
            }
            next = pending.pop();
        }
    }

    #[inline]
    fn rewrite(&mut self, class: Class, at: usize, selector: Sel) {
        let (runtime, retired) = self.split();
        let Some(used) = runtime[class].caches[at].used.get(&selector) else { return };
        let found = runtime.find(class, selector);
        // A method's visibility changes only with a batch of declarations, which empties its entries.
        let known = runtime[class].caches[at].tables.isa.responders.first(selector.address());
        let is_current = |known: &Responder| {
            known.value.map(ptr::from_ref) == found.map(|(_, slot)| ptr::from_ref(slot.key))
        };
        let responder = used.asked.then(|| {
            known.filter(is_current).unwrap_or_else(|| runtime.responder(class, selector))
        });
        let answer = runtime.answer(class, selector, used.watched, found);
        runtime[class].caches[at].rewrite(selector, &answer, responder, retired);
    }

    /// The first half of rule 5.
    fn empty(&mut self, class: Class, at: usize, selector: Sel) {
        let (runtime, retired) = self.split();
        runtime[class].caches[at].rewrite(selector, &Answer::Missing, None, retired);
    }
}

impl Caches {
    /// Rewrites every entry for `selector`.
    #[inline]
    fn rewrite(
        &mut self,
        selector: Sel,
        answer: &Answer,
        responder: Option<Responder>,
        retired: &mut Retired,
    ) {
        let Some(used) = self.used.get(&selector) else { return };
        for &cached in &used.keys {
            self.tables.publish(cached, selector, answer, retired);
        }
        if used.asked {
            self.tables.responders.set(selector.address(), responder);
        }
    }
}
