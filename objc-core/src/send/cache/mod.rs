//! Filling the caches of an [`Isa`] from the method tables, and keeping them true.
//!
//! 1. Every write happens under the runtime lock, from the tables as they are then. A change
//!    rewrites each entry that it affects before it releases the lock, so a send that starts after
//!    the change has returned sees it.
//! 2. `codes` holds code for a key only if the method is plain native code whose signature
//!    [accepts](super::adapt::passes_as_is) the key's. The same goes for a route's chain. A
//!    route's shortcut holds code only if the method has the signature that it was planned for.
//! 3. Nothing callable is cached until the class is initialized.
//! 4. An entry passes through no third state on its way from old to new: the new chain is stored
//!    before the code is cleared, and the new code before the chain is. A reader that finds neither
//!    asks again under the lock.
//! 5. To change several methods at once, all their entries are emptied before any is rewritten.
//! 6. An isa's guards name a [`Declaration`] only while `codes` holds the declared body for the
//!    declaration's key. A guard is cleared before that entry changes.

mod refresh;

use std::ptr;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::adapt::passes_as_is;
use super::chain::Chain;
use super::shortcut::Shortcut;
use crate::class::Class;
use crate::class::descriptor::Declaration;
use crate::class::isa::{Isa, Mode, Responder};
use crate::class::link::Body;
use crate::class::methods::Slot;
use crate::class::runtime::{self, Runtime};
use crate::sync::hazard::{HazardGuard, Protected, Retired};
use crate::sync::init_once::InitState;
use crate::sync::table::Writer;
use crate::types::abi::Code;
use crate::types::selector::Sel;
use crate::types::signature::Key;

/// What an isa does with a key that has no plain code.
// A cache line each, so that changing one does not slow the readers of another.
#[repr(align(64))]
pub(crate) struct Route {
    pub(super) selector: Sel,
    pub(super) chain: Protected<Chain>,
    /// Planned for the first method that the key met and did not match.
    shortcut: OnceLock<Option<Box<Shortcut>>>,
}

impl Route {
    /// The shortcut and the method's code, if there is one that applies.
    #[inline(always)]
    pub(super) fn shortcut(&self) -> Option<(&Shortcut, Code)> {
        let shortcut = self.shortcut.get()?.as_deref()?;
        Some((shortcut, shortcut.code()?))
    }

    /// `adapted` is the method, if it is plain native code that does not accept `key` as it is.
    #[inline]
    fn update(
        &self,
        key: &Key,
        chain: Option<Arc<Chain>>,
        adapted: Option<(&Key, Code)>,
        retired: &mut Retired,
    ) {
        self.chain.replace(chain, retired);
        if let Some((method, _)) = adapted {
            let plan = || Shortcut::plan(self.selector, key.signature, method.signature);
            self.shortcut.get_or_init(|| plan().map(Box::new));
        }
        if let Some(Some(shortcut)) = self.shortcut.get() {
            shortcut.follow(adapted);
        }
    }
}

/// Something to call with a key's signature.
pub(super) enum Callee {
    Native(Code),
    Chain(HazardGuard<'static, Chain>),
}

/// The writing side of one isa's caches.
pub(crate) struct Caches {
    tables: Tables,
    used: HashMap<Sel, Used>,
}

struct Tables {
    isa: &'static Isa,
    codes: Writer<Code>,
    routes: Writer<&'static Route>,
    responders: Writer<Responder>,
}

/// The entries that one isa has for one selector.
#[derive(Default)]
struct Used {
    keys: SmallVec<Cached, 1>,
    /// Whether `responders` has an entry.
    asked: bool,
    /// The key of the latest interception that an object with this isa has had of its own.
    watched: Option<&'static Key>,
}

#[derive(Clone, Copy)]
struct Cached {
    key: &'static Key,
    /// The declaration whose own key this is, as in a typed send.
    declaration: Option<&'static Declaration>,
}

/// What a send of one selector to one isa runs.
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
        let (codes, routes) = (Writer::new(&isa.codes), Writer::new(&isa.routes));
        let tables = Tables { isa, codes, routes, responders: Writer::new(&isa.responders) };
        Self { tables, used: HashMap::default() }
    }
}

impl Tables {
    /// Rewrites one key's entry, by rules 4 and 6.
    #[inline]
    fn publish(&mut self, cached: Cached, selector: Sel, answer: &Answer, retired: &mut Retired) {
        let (key, isa) = (cached.key, self.isa);
        let (code, chain, adapted) = match (answer.for_key(key), answer) {
            (&Answer::Native(_, code), _) => (Some(code), None, None),
            (Answer::Chain(_, chain), _) => (None, Some(Arc::clone(chain)), None),
            (Answer::Missing, &Answer::Native(method, code)) => (None, None, Some((method, code))),
            (Answer::Missing, _) => (None, None, None),
        };
        let address = key.address();
        if let Some(declaration) = cached.declaration {
            // Guards share cache lines, so one that keeps changing would slow its neighbours.
            let is_declared = code.is_some() && code == declaration.code;
            isa.guards.update(declaration, is_declared && !self.codes.is_restless(address));
        }
        let route = isa.routes.get(address);
        if code.is_some() {
            self.codes.set(address, code);
            return route.into_iter().for_each(|route| route.update(key, None, None, retired));
        }
        if let Some(route) = route {
            route.update(key, chain, adapted, retired);
        } else {
            let route = Box::leak(Box::new(Route {
                selector,
                chain: Protected::new(),
                shortcut: OnceLock::new(),
            }));
            route.update(key, chain, adapted, retired);
            self.routes.set(address, Some(route));
        }
        self.codes.set(address, None);
    }
}

impl Isa {
    /// What to call for `key`, if the caches know.
    #[inline(always)]
    pub(super) fn cached(&self, key: &'static Key) -> Option<Callee> {
        match self.codes.get(key.address()) {
            Some(code) => Some(Callee::Native(code)),
            None => self.routes.get(key.address())?.chain.read().map(Callee::Chain),
        }
    }

    /// What to call for `key`, by the method tables. `class` is this isa's, and `init_state` comes
    /// from initializing it.
    #[cold]
    pub(super) fn fill(
        &'static self,
        class: Class,
        init_state: InitState,
        key: &'static Key,
        selector: Sel,
    ) -> Option<Callee> {
        let mut runtime = runtime::lock();
        let at = runtime.caches(class, self.mode);
        let watched = runtime[class].caches[at].used.get(&selector).and_then(|used| used.watched);
        let answer = runtime.answer(class, selector, watched, runtime.find(class, selector));
        let known =
            self.codes.get(key.address()).is_some() || self.routes.get(key.address()).is_some();
        if init_state == InitState::Done && !known {
            let mut declarations =
                runtime.slots(class, selector).filter_map(|(_, slot)| slot.declaration);
            let cached = Cached { key, declaration: declarations.find(|it| ptr::eq(&it.key, key)) };
            drop(declarations);
            let (runtime, retired) = runtime.split();
            let caches = &mut runtime[class].caches[at];
            caches.used.entry(selector).or_default().keys.push(cached);
            caches.tables.publish(cached, selector, &answer, retired);
        }
        match answer.for_key(key) {
            Answer::Missing => None,
            Answer::Native(_, code) => Some(Callee::Native(*code)),
            Answer::Chain(_, chain) => Some(Callee::Chain(HazardGuard::from(Arc::clone(chain)))),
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
            return Responder { value: None, flag: false };
        };
        let mut runtime = runtime::lock();
        let responder = runtime.responder(class, selector);
        let at = runtime.caches(class, self.mode);
        let caches = &mut runtime[class].caches[at];
        caches.used.entry(selector).or_default().asked = true;
        caches.tables.responders.set(selector.address(), Some(responder));
        responder
    }
}

impl Runtime {
    /// The position among `class`'s caches of those for its isa in `mode`, made if need be.
    fn caches(&mut self, class: Class, mode: Mode) -> usize {
        let caches = &mut self[class].caches;
        caches.iter().position(|caches| caches.tables.isa.mode == mode).unwrap_or_else(|| {
            let isa = if mode == Mode::Plain { class.isa() } else { class.isa().twin(mode) };
            caches.reserve_exact(1);
            caches.push(Caches::new(isa));
            caches.len() - 1
        })
    }

    /// `watched` is as in [`Used`], and `found` is what [`find`](Self::find) gives.
    #[inline(always)]
    fn answer(
        &self,
        class: Class,
        selector: Sel,
        watched: Option<&'static Key>,
        found: Option<(Class, &Slot)>,
    ) -> Answer {
        if let Some(latest) = watched {
            let key = self.slots(class, selector).next().map_or(latest, |(_, slot)| slot.key);
            return Answer::Chain(key, Arc::new(Chain::watching(class, selector, key.signature)));
        }
        let Some((owner, slot)) = found else { return Answer::Missing };
        match (slot.body.as_ref().map(|imp| &imp.link.body), &slot.interceptors[..]) {
            (Some(&Body::Native(code)), []) => Answer::Native(slot.key, code),
            _ => Chain::new(owner, selector, slot)
                .map_or(Answer::Missing, |chain| Answer::Chain(slot.key, Arc::new(chain))),
        }
    }

    fn responder(&self, class: Class, selector: Sel) -> Responder {
        let value = self.find(class, selector).map(|(_, slot)| slot.key);
        Responder { value, flag: value.is_some() && !self.is_public(class, selector) }
    }
}
