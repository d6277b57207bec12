//! The steps that change classes and objects.

use std::rc::Rc;

use super::{Imp, Interception, Model, Next, Object, Outcome, Side, Site};
use crate::program::{Body, COMPILED, ClassRef, Scope, Selector, Step, wrap};

impl Model {
    pub(super) fn change(&mut self, step: &Step, this: Object) -> Outcome<()> {
        match step.clone() {
            Step::Define(superclass, methods) => {
                let class = self.classes.len();
                self.add_class(format!("Built{class}"), Some(self.class(superclass, this)));
                for (meta, selector, body) in methods {
                    if self.add(Side { class, meta }, selector, body).is_err() {
                        self.trace.push("added twice".to_owned());
                    }
                }
            }
            Step::New(class) => {
                let class = self.class(class, this);
                self.initialize(class);
                if self.lineage(class).any(|it| Some(it) == self.local_root) {
                    self.owners.insert(self.objects.len(), self.thread);
                }
                self.objects.push(class);
            }
            Step::SetClass(object, class) => {
                self.reach(Object::Instance(object % self.objects.len()))?;
                if !self.has_layout(object, class, this) {
                    return Err("layout");
                }
                let (object, class) = (object % self.objects.len(), self.class(class, this));
                self.initialize(class);
                self.objects[object] = class;
            }
            Step::Add(side, selector, body) => self.add(self.side(side, this), selector, body)?,
            Step::Replace(side, selector, body) => {
                let side = self.side(side, this);
                let old = self.install(side, selector, Imp::Closure(body, None));
                self.displaced.push((side, selector, old.ok_or("new")?));
            }
            Step::Remove(side, selector) => {
                let side = self.side(side, this);
                self.added_by.remove(&(side, selector));
                let refusal = if self.is_replaced(side, selector) { "patched" } else { "not own" };
                let old = self.methods.remove(&(side, selector)).ok_or(refusal)?;
                self.displaced.push((side, selector, old));
            }
            Step::Restore(index) => {
                let index = wrap(index, &self.displaced).ok_or("none")?;
                let (side, selector, imp) = self.displaced.remove(index);
                self.install(side, selector, imp);
            }
            Step::Exchange(side, first, second) => {
                let side = self.side(side, this);
                self.exchange([(side, first), (side, second)])?;
            }
            Step::ExchangeAcross(methods) => {
                let methods = methods.map(|(side, selector)| (self.side(side, this), selector));
                let mut owners = Vec::new();
                for (side, selector) in methods {
                    self.resolve(side, selector);
                    let owner = self.ancestry(side).find(|&side| self.has_body(side, selector));
                    owners.push((owner.ok_or("not found")?, selector));
                }
                if owners[0] != owners[1] {
                    self.exchange(methods)?;
                }
            }
            Step::Intercept(scope, selector, body) => {
                self.intercept(scope, selector, body, this)?
            }
            Step::DropGuard(index) => {
                self.interceptions.remove(wrap(index, &self.interceptions).ok_or("none")?);
            }
            Step::Apply(patch) => self.apply(patch, this)?,
            Step::Unpatch(name) => self.unpatch(name)?,
            Step::SetInitializer(class, id, step) => {
                let class = self.class(class, this);
                self.classes[class].initializer = Some((id, step));
            }
            Step::SetResolver(side, resolver) => {
                self.resolvers.insert(self.side(side, this), resolver);
            }
            Step::SetTarget(side, target) => {
                self.targets.insert(self.side(side, this), target);
            }
            Step::SetHandler(side, relay) => {
                self.handlers.insert(self.side(side, this), relay);
            }
            Step::Send(..) | Step::RespondsTo(..) | Step::Elsewhere(_) => unreachable!(),
        }
        Ok(())
    }

    /// Whether the object's class and `class` have the same nearest compiled ancestor.
    pub fn has_layout(&self, object: usize, class: ClassRef, this: Object) -> bool {
        let is_compiled = |&class: &usize| class < COMPILED.len() || Some(class) == self.local_root;
        let compiled = |class| self.lineage(class).find(is_compiled);
        compiled(self.objects[object % self.objects.len()]) == compiled(self.class(class, this))
    }

    pub fn owns(&self, side: Side, selector: Selector) -> bool {
        self.methods.contains_key(&(side, selector))
    }

    pub(super) fn has_body(&self, side: Side, selector: Selector) -> bool {
        self.owns(side, selector) || self.is_replaced(side, selector)
    }

    fn owner(&self, side: Side, selector: Selector) -> Option<Side> {
        self.ancestry(side).find(|&side| self.owns(side, selector))
    }

    /// The side's own body, or else one that leads to its superclass, if it has one.
    pub(super) fn own_or_inherited(&self, side: Side, selector: Selector) -> Option<Imp> {
        let own = self.methods.get(&(side, selector)).cloned();
        own.or_else(|| self.parent(side).map(|_| Imp::Inherited(side, selector)))
    }

    pub(super) fn add(&mut self, side: Side, selector: Selector, body: Body) -> Outcome<()> {
        if self.has_body(side, selector) {
            return Err("already defined");
        }
        self.install(side, selector, Imp::Closure(body, None));
        Ok(())
    }

    pub(super) fn install(&mut self, side: Side, selector: Selector, mut imp: Imp) -> Option<Imp> {
        if let Imp::Closure(Body { original: true, .. }, original @ None) = &mut imp {
            *original = self.own_or_inherited(side, selector).map(|imp| (side, Rc::new(imp)));
        }
        self.put(side, selector, imp)
    }

    fn put(&mut self, side: Side, selector: Selector, imp: Imp) -> Option<Imp> {
        match imp {
            // The inherited method is back where it came from.
            Imp::Inherited(home, inherited) if (home, inherited) == (side, selector) => {
                self.methods.remove(&(side, selector))
            }
            _ => self.methods.insert((side, selector), imp),
        }
    }

    fn exchange(&mut self, methods: [(Side, Selector); 2]) -> Outcome<()> {
        for (side, selector) in methods {
            self.resolve(side, selector);
        }
        if self.added_by.get(&methods[0]) != self.added_by.get(&methods[1]) {
            return Err("patched");
        }
        let [first, second] = methods.map(|(side, selector)| {
            let is_replaced = self.ancestry(side).any(|side| self.is_replaced(side, selector));
            let refusal = if is_replaced { "patched" } else { "not found" };
            self.owner(side, selector).and(self.own_or_inherited(side, selector)).ok_or(refusal)
        });
        let moves = [(methods[0], second?), (methods[1], first?)];
        if !moves.iter().all(|&((side, _), ref imp)| self.suits(imp, side)) {
            return Err("receiver");
        }
        for ((side, selector), imp) in moves {
            self.put(side, selector, imp);
        }
        Ok(())
    }

    /// Whether `imp` can take every instance of `side` as its receiver.
    fn suits(&self, imp: &Imp, side: Side) -> bool {
        match *imp {
            Imp::Closure(_, None) => true,
            Imp::Compiled(Side { meta: true, .. }, _, Next::Nothing | Next::This(_)) => side.meta,
            Imp::Compiled(home, ..)
            | Imp::Closure(_, Some((home, _)))
            | Imp::Inherited(home, _) => self.inherits(side, home),
        }
    }

    fn intercept(
        &mut self,
        scope: Scope,
        selector: Selector,
        body: Body,
        this: Object,
    ) -> Outcome<()> {
        let site = match scope {
            Scope::Class(side) | Scope::Thread(side) => Site::Class(self.side(side, this)),
            Scope::Object(receiver) => Site::Object(self.object(receiver, this)),
        };
        let side = match site {
            Site::Class(side) => side,
            Site::Object(object) => self.reach(object).map(|()| self.side_of(object))?,
        };
        let is_declared = self.ancestry(side).any(|side| self.declared.contains(&(side, selector)));
        let has_own = |model: &Self| {
            matches!(site, Site::Object(_)) && !model.interceptions(site, selector).is_empty()
        };
        if !self.resolve(side, selector) && !is_declared && !has_own(self) {
            return Err("not found");
        }
        let thread = matches!(scope, Scope::Thread(_)).then_some(self.thread);
        self.interceptions.push(Interception { site, selector, thread, has_ended: false, body });
        Ok(())
    }
}
