//! Resolution: giving a class the chance to add a method that it lacks.

use std::cell::Cell;
use std::mem::DropGuard;

use super::depth::Nested;
use crate::class::dispatch_table::DispatchTable;
use crate::class::{Class, loading};
use crate::send::destination::Destination;
use crate::types::selector::Sel;
use crate::types::signature::TypedSel;

thread_local! {
    /// The question that this thread's innermost resolver is answering.
    static RESOLVING: Cell<Option<(Class, Sel)>> = const { Cell::new(None) };
}

impl DispatchTable {
    /// Whether there is a method for `selector`, or the resolver adds one.
    #[inline]
    pub(crate) fn responds_to(&'static self, selector: Sel) -> bool {
        self.methods.first(selector.address()).is_some_and(|known| known.value.is_some())
            || self.responds_after_search(selector)
    }

    #[cold]
    fn responds_after_search(&'static self, selector: Sel) -> bool {
        self.resolve(selector).is_some()
    }

    /// The typed selector of the method for `selector`, after asking the resolver if there is none.
    #[inline(always)]
    pub(crate) fn resolve(&'static self, selector: Sel) -> Option<&'static TypedSel> {
        match self.method_info(selector).value {
            None if self.ask_resolver(selector) => self.method_info(selector).value,
            method => method,
        }
    }

    /// Says whether it is worth looking for the method again. What the resolver returns does not
    /// count, since another thread may have won the race to add the method.
    #[inline(always)]
    pub(super) fn ask_resolver(&'static self, selector: Sel) -> bool {
        if let Some(class) = self.live_class()
            && class.may_have_resolver()
        {
            loading::run_as(None, || self.run_resolver(class, selector));
            return true;
        }
        false
    }

    #[inline(never)]
    fn run_resolver(&'static self, class: Class, selector: Sel) {
        let is_missing = || self.method_info(selector).value.is_none();
        let question = Some((class, selector));
        // Initializing may add the method, and then there is nothing to ask.
        if class.initialize().is_err() || RESOLVING.get() == question || !is_missing() {
            return;
        }
        let Some(_nested) = Nested::enter() else { return };
        let _outer = DropGuard::new(RESOLVING.replace(question), |outer| RESOLVING.set(outer));

        let resolver = Destination::of(class.instance_side().into());
        if !class.is_metaclass() {
            resolver.resolve_instance_method(selector);
            return;
        }
        resolver.resolve_class_method(selector);
        // A class also answers with the instance methods of its root.
        if is_missing() {
            Destination::of(class.root().into()).resolve_instance_method(selector);
        }
    }
}
