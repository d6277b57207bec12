//! What a program should do: plain tables, searched afresh for every message. It uses nothing from
//! `objc_core`.

mod change;
mod patch;
mod send;

use std::collections::{BTreeMap, HashMap};
use std::iter;
use std::rc::Rc;

use crate::program::{
    self, Body, COMPILED, ClassRef, FUEL, Receiver, Resolver, Selector, Step, Via,
};

#[derive(Default)]
pub struct Model {
    pub trace: Vec<String>,
    classes: Vec<Class>,
    /// The class of each object.
    objects: Vec<usize>,
    /// The class `LocalObject`, if the program has it.
    local_root: Option<usize>,
    /// The thread of each local object.
    owners: HashMap<usize, usize>,
    methods: HashMap<(Side, Selector), Imp>,
    /// The messages that the compiled classes declare, whatever has become of their bodies.
    declared: Vec<(Side, Selector)>,
    /// The bodies that were replaced or removed.
    displaced: Vec<(Side, Selector, Imp)>,
    /// Oldest first.
    interceptions: Vec<Interception>,
    patches: BTreeMap<usize, patch::Patch>,
    /// The methods that will go with a patch.
    added_by: HashMap<(Side, Selector), usize>,
    resolvers: HashMap<Side, Resolver>,
    targets: HashMap<Side, Receiver>,
    handlers: HashMap<Side, Option<Receiver>>,
    fuel: u32,
    thread: usize,
    threads: usize,
}

struct Class {
    name: String,
    superclass: Option<usize>,
    initializer: Option<(u32, Option<Box<Step>>)>,
    initialized: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Side {
    class: usize,
    meta: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    Instance(usize),
    Class(usize),
}

/// The instance side of `Object`.
pub const ROOT: Side = Side { class: 0, meta: false };

/// The receiver outside all bodies.
pub const FIRST: Object = Object::Instance(0);

#[derive(Clone)]
enum Imp {
    /// Written in the source of this side.
    Compiled(Side, u32, Next),
    /// With its original, and the side for which that was bound.
    Closure(Body, Option<(Side, Rc<Imp>)>),
    /// Whatever this side inherits at the time of the call.
    Inherited(Side, Selector),
}

/// What a compiled body calls.
#[derive(Clone, Copy)]
enum Next {
    Nothing,
    Super(Selector),
    This(Selector),
}

struct Interception {
    site: Site,
    selector: Selector,
    thread: Option<usize>,
    /// Its thread has ended, though its guard is still there.
    has_ended: bool,
    body: Body,
}

#[derive(Clone, Copy, PartialEq)]
enum Site {
    Class(Side),
    Object(Object),
}

/// A step's result, or the trace's word for why there is none.
type Outcome<T> = Result<T, &'static str>;

impl Model {
    /// The state that the compiled classes start in.
    pub fn new() -> Self {
        let mut model = Self::default();
        for (name, superclass) in COMPILED {
            model.add_class(name.to_owned(), superclass);
        }
        let [base, middle, leaf, other] = [1, 2, 3, 4];
        let [a, b, c, d] = [0, 1, 2, 3];
        let methods = [
            (base, false, a, Next::Nothing),
            (base, false, b, Next::This(a)),
            (base, false, c, Next::Nothing),
            (base, true, a, Next::Nothing),
            (base, true, b, Next::This(a)),
            (middle, false, a, Next::Super(a)),
            (middle, true, a, Next::Super(a)),
            (leaf, false, a, Next::Super(a)),
            (leaf, false, b, Next::Super(b)),
            (leaf, false, d, Next::Super(d)),
            (leaf, true, b, Next::Super(b)),
            (other, false, c, Next::Nothing),
        ];
        for (id, (class, meta, selector, next)) in (1..).zip(methods) {
            let side = Side { class, meta };
            model.methods.insert((side, selector), Imp::Compiled(side, id, next));
            model.declared.push((side, selector));
        }
        model.declared.push((Side { class: base, meta: false }, d));
        model.classes[base].initializer = Some((1, None));
        model.classes[leaf].initializer = Some((2, None));
        model.initialize(0);
        model.objects.push(0);
        model
    }

    /// Puts `LocalObject` between `Object` and `Base`.
    #[allow(dead_code, reason = "only the test of local classes asks")]
    pub fn with_local_classes(mut self) -> Self {
        let (object, base) = (0, 1);
        self.local_root = Some(self.classes.len());
        self.add_class("LocalObject".to_owned(), Some(object));
        self.classes[base].superclass = self.local_root;
        self
    }

    /// Fails for a local object of another thread.
    fn reach(&self, object: Object) -> Outcome<()> {
        let Object::Instance(index) = object else { return Ok(()) };
        let is_here = self.owners.get(&index).is_none_or(|&owner| owner == self.thread);
        is_here.ok_or("wrong thread")
    }

    /// Runs one of a program's own steps.
    pub fn run(&mut self, step: &Step) {
        self.fuel = FUEL;
        self.step(step, FIRST);
    }

    fn step(&mut self, step: &Step, this: Object) {
        let outcome = match *step {
            Step::Send(receiver, selector, via) => self
                .send(self.object(receiver, this), selector, 0)
                .map(|result| (via != Via::Discarded).then_some(result)),
            Step::RespondsTo(receiver, selector) => {
                let object = self.object(receiver, this);
                self.reach(object).map(|()| {
                    let side = self.side_of(object);
                    self.initialize(side.class);
                    let responds = self.resolve(side, selector)
                        || !self.interceptions(Site::Object(object), selector).is_empty();
                    Some(responds.into())
                })
            }
            Step::Elsewhere(ref steps) => {
                self.threads += 1;
                self.thread = self.threads;
                steps.iter().for_each(|step| self.run(step));
                for interception in &mut self.interceptions {
                    interception.has_ended |= interception.thread == Some(self.thread);
                }
                self.thread = 0;
                Ok(None)
            }
            _ => self.change(step, this).map(|()| None),
        };
        self.trace.push(program::outcome_line(outcome));
    }

    fn nested(&mut self, step: Option<&Step>, this: Object) {
        if let Some(step) = step.filter(|_| self.spend()) {
            self.step(step, this);
        }
    }

    fn spend(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|left| self.fuel = left).is_some()
    }

    fn add_class(&mut self, name: String, superclass: Option<usize>) {
        self.classes.push(Class { name, superclass, initializer: None, initialized: false });
    }

    fn initialize(&mut self, class: usize) {
        if let Some(superclass) = self.classes[class].superclass {
            self.initialize(superclass);
        }
        if std::mem::replace(&mut self.classes[class].initialized, true) {
            return;
        }
        let initializer = self.lineage(class).find_map(|it| self.classes[it].initializer.clone());
        if let Some((id, step)) = initializer {
            self.trace.push(format!("initialize {id} {}", self.classes[class].name));
            self.nested(step.as_deref(), Object::Class(class));
        }
    }

    #[allow(dead_code, reason = "only the differential test asks")]
    pub fn is_initialized(&self, class: ClassRef, this: Object) -> bool {
        self.classes[self.class(class, this)].initialized
    }

    fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(class), |&class| self.classes[class].superclass)
    }

    /// The root's metaclass inherits from the root.
    fn parent(&self, side: Side) -> Option<Side> {
        match self.classes[side.class].superclass {
            Some(class) => Some(Side { class, ..side }),
            None => side.meta.then_some(Side { meta: false, ..side }),
        }
    }

    fn ancestry(&self, side: Side) -> impl Iterator<Item = Side> {
        iter::successors(Some(side), |&side| self.parent(side))
    }

    fn inherits(&self, side: Side, ancestor: Side) -> bool {
        self.ancestry(side).any(|side| side == ancestor)
    }

    fn side_of(&self, object: Object) -> Side {
        match object {
            Object::Instance(index) => Side { class: self.objects[index], meta: false },
            Object::Class(class) => Side { class, meta: true },
        }
    }

    fn name(&self, object: Object) -> String {
        let class = &self.classes[self.side_of(object).class].name;
        match object {
            Object::Instance(index) => format!("{class}#{index}"),
            Object::Class(_) => class.clone(),
        }
    }

    fn object(&self, receiver: Receiver, this: Object) -> Object {
        match receiver {
            Receiver::Object(index) => Object::Instance(index % self.objects.len()),
            Receiver::Class(index) => Object::Class(index % self.classes.len()),
            Receiver::This => this,
        }
    }

    fn class(&self, class: ClassRef, this: Object) -> usize {
        match class {
            ClassRef::Nth(index) => index % self.classes.len(),
            ClassRef::Own => self.side_of(this).class,
        }
    }

    pub fn side(&self, side: program::Side, this: Object) -> Side {
        Side { class: self.class(side.class, this), meta: side.meta }
    }
}
