//! Filling the caches of an [`Isa`] from the method tables, and keeping them true.
//!
//! 1. Every write happens under the runtime lock, from the tables as they are then. A change
//!    rewrites each entry that it affects before it releases the lock, so a send that starts after
//!    the change has returned sees it.
//! 2. `codes` holds code for a key only if the method is plain native code whose signature
//!    [accepts](super::adapt::passes_as_is) the key's. The same goes for a route's chain.
//! 3. Nothing callable is cached until the class is initialized.
//! 4. An entry passes through no third state on its way from old to new: the new chain is stored
//!    before the code is cleared, and the new code before the chain is. A reader that finds neither
//!    asks again under the lock.
//! 5. To change several methods at once, all their entries are emptied before any is rewritten.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use arc_swap::{ArcSwapOption, Guard};
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::adapt::passes_as_is;
use super::chain::Chain;
use crate::class::Class;
use crate::class::imp::{Body, Imp};
use crate::class::isa::{Isa, Mode, Responder};
use crate::class::methods::Slot;
use crate::class::runtime::{self, Locked, Runtime};
use crate::sync::gate::Passage;
use crate::sync::table::Writer;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::Key;

/// What an isa does with a key that has no plain code.
pub(crate) struct Route {
    pub(super) selector: Sel,
    /// Saves a send with no chain the cost of asking `chain`.
    chained: AtomicBool,
    /// Read without a lock or a shared write, and kept alive by the calls that are using it.
    chain: ArcSwapOption<Chain>,
}

/// Something to call with a key's signature.
pub(super) enum Callee {
    Native(Code),
    /// Never `None` inside.
    Chain(Guard<Option<Arc<Chain>>>),
}

impl Route {
    #[inline]
    pub(super) fn callee(&self) -> Option<Callee> {
        let chain = self.chained.load(Acquire).then(|| self.chain.load())?;
        chain.is_some().then(|| Callee::Chain(chain))
    }

    /// Returns the old chain, which must not be dropped under the lock.
    fn set(&self, chain: Option<Arc<Chain>>) -> Option<Arc<Chain>> {
        let chained = chain.is_some();
        if !chained && !self.chained.load(Relaxed) {
            return None;
        }
        let old = self.chain.swap(chain);
        self.chained.store(chained, Release);
        old
    }
}

/// The writing side of one isa's caches.
pub(crate) struct Caches {
    isa: &'static Isa,
    codes: Writer<Code>,
    routes: Writer<&'static Route>,
    responders: Writer<Responder>,
    used: HashMap<Sel, Used>,
}

/// The entries that one isa has for one selector.
#[derive(Default)]
struct Used {
    keys: SmallVec<[&'static Key; 2]>,
    /// Whether `responders` has an entry.
    asked: bool,
    /// Whether an object with this isa has had an interception of its own for the selector.
    watched: bool,
}

/// What a send of one selector to one isa runs.
#[derive(Clone)]
enum Answer {
    Missing,
    Native(&'static Key, Code),
    Chain(&'static Key, Arc<Chain>),
}

impl Answer {
    /// This answer, if a message with `key`'s signature can go to it unchanged.
    #[inline]
    fn for_key(&self, key: &Key) -> &Self {
        match self {
            Self::Native(own, _) | Self::Chain(own, _)
                if passes_as_is(key.signature, own.signature) =>
            {
                self
            }
            _ => &Self::Missing,
        }
    }
}

impl Caches {
    fn new(isa: &'static Isa) -> Self {
        Self {
            isa,
            codes: Writer::new(&isa.codes),
            routes: Writer::new(&isa.routes),
            responders: Writer::new(&isa.responders),
            used: HashMap::default(),
        }
    }

    /// Rewrites one key's entry by rule 4, and returns the chain that it had.
    #[inline]
    fn publish(&mut self, key: &'static Key, selector: Sel, answer: &Answer) -> Option<Arc<Chain>> {
        let route = self.isa.routes.get(key.address());
        let chain = match answer {
            Answer::Native(_, code) => {
                self.codes.set(key.address(), Some(*code));
                return route?.set(None);
            }
            Answer::Chain(_, chain) => Some(Arc::clone(chain)),
            Answer::Missing => None,
        };
        let old = match route {
            Some(route) => route.set(chain),
            None => {
                let chained = AtomicBool::new(chain.is_some());
                let route = Route { selector, chained, chain: ArcSwapOption::new(chain) };
                self.routes.set(key.address(), Some(Box::leak(Box::new(route))));
                None
            }
        };
        self.codes.set(key.address(), None);
        old
    }
}

impl Isa {
    /// What to call for `key`, if the caches know.
    #[inline]
    pub(super) fn cached(&self, key: &'static Key) -> Option<Callee> {
        match self.codes.get(key.address()) {
            Some(code) => Some(Callee::Native(code)),
            None => self.routes.get(key.address())?.callee(),
        }
    }

    /// What to call for `key`, by the method tables. `class` is this isa's, and `passage` comes
    /// from initializing it.
    #[cold]
    pub(super) fn fill(
        &'static self,
        class: Class,
        passage: Passage,
        key: &'static Key,
        selector: Sel,
    ) -> Option<Callee> {
        let mut runtime = runtime::lock();
        let at = runtime.caches(class, self.mode);
        let watched =
            runtime[class].caches[at].used.get(&selector).is_some_and(|used| used.watched);
        let answer = runtime.answer(class, selector, watched);
        let answer = answer.for_key(key);
        if passage == Passage::Open {
            let caches = &mut runtime[class].caches[at];
            let known =
                self.codes.get(key.address()).is_some() || self.routes.get(key.address()).is_some();
            if !known {
                caches.used.entry(selector).or_default().keys.push(key);
                caches.publish(key, selector, answer);
            }
        }
        match answer {
            Answer::Missing => None,
            Answer::Native(_, code) => Some(Callee::Native(*code)),
            Answer::Chain(_, chain) => {
                Some(Callee::Chain(Guard::from_inner(Some(Arc::clone(chain)))))
            }
        }
    }

    /// What this isa has for `selector`. Asks no resolver and initializes nothing.
    #[inline]
    pub(crate) fn responder(&'static self, selector: Sel) -> Responder {
        self.responders.get(selector.address()).unwrap_or_else(|| self.fill_responder(selector))
    }

    #[cold]
    fn fill_responder(&'static self, selector: Sel) -> Responder {
        let Some(class) = self.class().filter(|_| self.mode != Mode::Zombie) else {
            return Responder::Missing;
        };
        let mut runtime = runtime::lock();
        let responder = runtime.responder(class, selector);
        let at = runtime.caches(class, self.mode);
        let caches = &mut runtime[class].caches[at];
        caches.used.entry(selector).or_default().asked = true;
        caches.responders.set(selector.address(), Some(responder));
        responder
    }
}

impl Runtime {
    /// The position among `class`'s caches of those for its isa in `mode`, made if need be.
    fn caches(&mut self, class: Class, mode: Mode) -> usize {
        let caches = &mut self[class].caches;
        caches.iter().position(|caches| caches.isa.mode == mode).unwrap_or_else(|| {
            let isa = if mode == Mode::Plain { class.isa() } else { class.isa().twin(mode) };
            caches.reserve_exact(1);
            caches.push(Caches::new(isa));
            caches.len() - 1
        })
    }

    #[inline]
    fn answer(&self, class: Class, selector: Sel, watched: bool) -> Answer {
        match self.find(class, selector) {
            None => Answer::Missing,
            Some((
                _,
                Slot {
                    key, body: Some(Imp { body: Body::Native(code), .. }), interceptors, ..
                },
            )) if interceptors.is_empty() && !watched => Answer::Native(key, *code),
            Some((owner, slot)) => {
                Answer::Chain(slot.key, Arc::new(Chain::new(owner, selector, slot, watched)))
            }
        }
    }

    fn responder(&self, class: Class, selector: Sel) -> Responder {
        self.find(class, selector).map_or(Responder::Missing, |(_, slot)| Responder::Method {
            key: slot.key,
            public: self.is_public(class, selector),
        })
    }
}

/// The two passes of rule 5.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Empty,
    Rewrite,
}

impl Locked {
    /// Brings every cache up to date with a change to `class`'s own slot for `selector`.
    #[inline]
    pub(crate) fn refresh(&mut self, class: Class, selector: Sel) {
        self.visit(class, selector, Pass::Rewrite);
    }

    /// As [`refresh`](Self::refresh), so that no thread sees one change without the others.
    pub(crate) fn refresh_together(&mut self, changed: &[(Class, Sel)]) {
        for pass in [Pass::Empty, Pass::Rewrite] {
            changed.iter().for_each(|&(class, selector)| self.visit(class, selector, pass));
        }
    }

    /// The isa for objects of `class` that have interceptions of their own for `selectors`.
    pub(crate) fn watch(
        &mut self,
        class: Class,
        selectors: impl Iterator<Item = Sel>,
    ) -> &'static Isa {
        let at = self.caches(class, Mode::Watched);
        for selector in selectors {
            let used = self[class].caches[at].used.entry(selector).or_default();
            if !std::mem::replace(&mut used.watched, true) {
                self.rewrite(class, at, selector, Pass::Rewrite);
            }
        }
        self[class].caches[at].isa
    }

    /// Rewrites the entries of `top` and of the subclasses that inherit `selector` from it.
    fn visit(&mut self, top: Class, selector: Sel, pass: Pass) {
        let mut pending: SmallVec<[Class; 8]> = smallvec![top];
        while let Some(class) = pending.pop() {
            for at in 0..self[class].caches.len() {
                self.rewrite(class, at, selector, pass);
            }
            let inherits =
                |&sub: &Class| !self[sub].methods.get(&selector).is_some_and(Slot::answers);
            pending.extend(self[class].subclasses.iter().copied().filter(inherits));
        }
    }

    fn rewrite(&mut self, class: Class, at: usize, selector: Sel, pass: Pass) {
        let Some(used) = self[class].caches[at].used.get(&selector) else { return };
        let (keys, asked) = (SmallVec::<[_; 2]>::from_slice(&used.keys), used.asked);
        let answer = match pass {
            Pass::Empty => Answer::Missing,
            Pass::Rewrite => self.answer(class, selector, used.watched),
        };
        for key in keys {
            if let Some(old) = self[class].caches[at].publish(key, selector, answer.for_key(key)) {
                self.retire(old);
            }
        }
        if asked {
            let responder = (pass == Pass::Rewrite).then(|| self.responder(class, selector));
            self[class].caches[at].responders.set(selector.address(), responder);
        }
    }
}
