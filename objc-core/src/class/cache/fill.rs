//! The look-up behind the caches: searching the method tables, and caching what was found.

use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use super::{CacheWriter, SlowEntry};
use crate::class::Class;
use crate::class::adapter::Adapter;
use crate::class::chain::{Chain, ChainNode};
use crate::class::descriptor::Declaration;
use crate::class::dispatch_table::{DispatchTable, MethodInfo, TableKind};
use crate::class::methods::MethodEntry;
use crate::class::runtime::{self, Locked};
use crate::sync::hazard::Retired;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::TypedSel;

/// What a look-up finds for a typed selector.
pub(crate) enum Found {
    /// A method that takes the message as it is.
    Callee(Callee),
    /// A method with other types, by its own typed selector.
    OtherTypes(&'static TypedSel),
    Nothing,
}

/// Something to call with the signature that was looked up. It is two words, and so stays in registers.
pub(crate) enum Callee {
    Code(Code),
    /// The chain that this entry had when it was looked at.
    CachedChain(&'static SlowEntry),
    Chain(Arc<Chain>),
    /// The receiver's own interceptions, and then the method of its class with this typed selector.
    PerObject(&'static TypedSel),
}

/// A method, in the form in which it is cached.
enum Runs {
    Code(Code),
    Chain(Arc<Chain>),
    PerObject,
}

impl Runs {
    /// What `entry`, which is `owner`'s own for `selector`, runs.
    #[inline]
    fn of(owner: Class, selector: Sel, entry: &MethodEntry) -> Option<Self> {
        if let Some(code) = entry.plain_code() {
            return Some(Self::Code(code));
        }
        let signature = entry.typed.signature;
        let mut body = entry.chain_behind_interceptions(owner, selector);
        if entry.interceptions.is_empty()
            && let Some(code) = body.as_ref().and_then(ChainNode::plain_code)
        {
            return Some(Self::Code(code));
        }
        let first = entry.interceptions.iter().next().cloned().or_else(|| body.take())?;
        Some(Self::Chain(Arc::new(Chain { selector, signature, first, body })))
    }
}

impl DispatchTable {
    /// Searches the method tables of `class`, whose table this is, for `message`. What it finds is
    /// cached if the class `is_initialized`.
    #[inline(never)]
    pub(crate) fn search(
        &'static self,
        class: Class,
        is_initialized: bool,
        message: &'static TypedSel,
        selector: Sel,
    ) -> Found {
        if is_initialized && !self.is_ready() {
            self.is_ready.store(true, Release);
        }
        let mut runtime = runtime::lock();
        let is_per_object = self.kind == TableKind::PerObject
            && runtime.writer(class, self).per_object.contains(&selector);
        let method = runtime.find(class, selector).and_then(|(owner, entry)| {
            let runs =
                if is_per_object { Runs::PerObject } else { Runs::of(owner, selector, entry)? };
            Some((entry.typed, runs))
        });
        let Some((method, runs)) = method else {
            if is_initialized {
                runtime.cache_method_info(class, self, selector);
                runtime.writer(class, self).slow_entry(message, selector);
            }
            return Found::Nothing;
        };

        if !Adapter::is_needless(message.signature, method.signature) {
            if is_initialized {
                runtime.cache_method_info(class, self, selector);
                runtime.writer(class, self).cache_adapter(message, selector, method, &runs);
            }
            return Found::OtherTypes(method);
        }
        if is_initialized {
            runtime.cache_callee(class, self, message, selector, method, &runs);
        }
        Found::Callee(match runs {
            Runs::Code(code) => Callee::Code(code),
            Runs::Chain(chain) => Callee::Chain(chain),
            Runs::PerObject => Callee::PerObject(method),
        })
    }

    /// What this table's class has for `selector`. Asks no resolver and initializes nothing.
    #[inline]
    pub(crate) fn method_info(&'static self, selector: Sel) -> MethodInfo {
        self.methods.get(selector.address()).unwrap_or_else(|| self.search_method_info(selector))
    }

    #[cold]
    fn search_method_info(&'static self, selector: Sel) -> MethodInfo {
        match self.live_class() {
            Some(class) => runtime::lock().cache_method_info(class, self, selector),
            None => MethodInfo { value: None, flag: false },
        }
    }
}

impl Locked {
    fn cache_method_info(
        &mut self,
        class: Class,
        table: &DispatchTable,
        selector: Sel,
    ) -> MethodInfo {
        if let Some(known) = table.methods.get(selector.address()) {
            return known;
        }
        let value = self.find(class, selector).map(|(_, entry)| entry.typed);
        let info = MethodInfo { value, flag: value.is_some() && !self.is_public(class, selector) };
        let writer = self.writer(class, table);
        writer.selectors.entry(selector).or_default().has_method_info = true;
        writer.methods.set(selector.address(), Some(info));
        info
    }

    /// `method` takes `message` as it is.
    #[inline]
    fn cache_callee(
        &mut self,
        class: Class,
        table: &DispatchTable,
        message: &'static TypedSel,
        selector: Sel,
        method: &'static TypedSel,
        runs: &Runs,
    ) {
        let writer = self.writer(class, table);
        if !writer.selectors.entry(selector).or_default().count_send() {
            // The entry spares the next send the search for the selector by its name.
            writer.slow_entry(message, selector);
            return;
        }
        let declaration = self.declaration_with_slot(class, message);
        let writer = self.writer(class, table);
        if !writer.start_filling(message, selector, declaration) {
            return;
        }
        match runs {
            &Runs::Code(code) => {
                writer.codes.set(table.code_key(message), Some(code));
                if let Some(declaration) = declaration {
                    table.set_slot(declaration, Some(code));
                }
            }
            Runs::Chain(chain) => {
                // The entry is empty, so nothing is retired.
                let entry = writer.slow_entry(message, selector);
                entry.chain.replace(Some(Arc::clone(chain)), &mut Retired::default());
            }
            Runs::PerObject => writer.slow_entry(message, selector).per_object.set(Some(method)),
        }
    }
}

impl CacheWriter {
    /// Lists `message` among those to empty at a change. False if another thread has filled it first.
    fn start_filling(
        &mut self,
        message: &'static TypedSel,
        selector: Sel,
        declaration: Option<&'static Declaration>,
    ) -> bool {
        let messages = &mut self.selectors.entry(selector).or_default().messages;
        let is_new = messages.iter().all(|(filled, _)| filled.address() != message.address());
        if is_new {
            messages.push((message, declaration));
        }
        is_new
    }

    /// The slow entry for `message`, made if need be.
    #[inline]
    fn slow_entry(&mut self, message: &'static TypedSel, selector: Sel) -> &'static SlowEntry {
        self.table.slow_entries.get(message.address()).unwrap_or_else(|| {
            let entry = Box::leak(Box::new(SlowEntry::new(selector)));
            self.slow_entries.set(message.address(), Some(entry));
            entry
        })
    }

    /// `method` does not take `message` as it is.
    fn cache_adapter(
        &mut self,
        message: &'static TypedSel,
        selector: Sel,
        method: &'static TypedSel,
        runs: &Runs,
    ) {
        let entry = self.slow_entry(message, selector);
        match Adapter::between(message.signature, method.signature) {
            Some(adapter) => _ = entry.adapter.get_or_init(|| adapter),
            None => entry.refused_by.set(Some(method)),
        }
        if let &Runs::Code(code) = runs
            && entry.adapter_for(method.signature).is_some()
            && self.start_filling(message, selector, None)
        {
            entry.adapted_code.set(Some(code));
        }
    }
}
