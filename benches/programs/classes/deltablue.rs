//! DeltaBlue: a planner keeps a graph of constraints satisfied as they come and go.

use std::mem;

use objc_core::prelude::*;

use super::super::{Cell, RefCell, Root};
use crate::cells::LikeIvar;
use crate::common::deltablue::*;

with_cells! {
    #[objc_class]
    #[derive(Default)]
    struct Variable {
        base: Root,
        #[property]
        value: Cell<i64>,
        #[property]
        determined_by: RefCell<Option<Id<Constraint>>>,
        /// The last pass of the planner that visited it.
        #[property]
        mark: Cell<i64>,
        /// The strength of the weakest constraint upstream.
        #[property]
        walk_strength: Cell<i64>,
        /// Whether it is constant while a plan runs.
        #[property]
        stay: Cell<bool>,
        constraints: RefCell<Vec<Id<Constraint>>>,
    }
}

#[objc_methods]
impl Variable {
    fn attach(&self, constraint: &Constraint) {
        self.constraints.update(|all| all.push(constraint.to_id()));
    }

    fn detach(&self, constraint: &Constraint) {
        self.constraints.update(|all| all.retain(|it| !it.is(constraint)));
        if self.determined_by().is_some_and(|it| it.is(constraint)) {
            self.set_determined_by(None);
        }
    }

    /// Adds the satisfied constraints that read this variable.
    fn add_consumers(&self, list: &mut Vec<Id<Constraint>>) {
        let determining = self.determined_by();
        for constraint in self.constraints.read().iter() {
            if Some(constraint) != determining.as_ref() && constraint.is_satisfied() {
                list.push(constraint.clone());
            }
        }
    }
}

#[objc_class]
struct Constraint {
    base: Root,
    strength: i64,
}

#[objc_methods]
impl Constraint {
    #[dynamic]
    fn add_to_graph(&self);
    #[dynamic]
    fn remove_from_graph(&self);
    #[dynamic]
    fn choose_method(&self, mark: i64);
    #[dynamic]
    fn is_satisfied(&self) -> bool;
    #[dynamic]
    fn mark_unsatisfied(&self);
    #[dynamic]
    fn output(&self) -> &Variable;
    #[dynamic]
    fn recalculate(&self);

    fn is_input(&self) -> bool {
        false
    }

    fn mark_inputs(&self, _mark: i64) {}

    fn inputs_known(&self, _mark: i64) -> bool {
        true
    }

    fn execute(&self) {}

    /// Returns the constraint that this one overrides.
    fn satisfy(&self, mark: i64) -> Option<Id<Constraint>> {
        self.choose_method(mark);
        if !self.is_satisfied() {
            assert!(self.strength != REQUIRED, "a required constraint cannot be satisfied");
            return None;
        }
        self.mark_inputs(mark);
        let output = self.output();
        let overridden = output.determined_by();
        if let Some(overridden) = &overridden {
            overridden.mark_unsatisfied();
        }
        output.set_determined_by(Some(self.to_id()));
        let mut todo = vec![self.to_id()];
        while let Some(next) = todo.pop() {
            assert!(next.output().mark() != mark, "the constraints form a cycle");
            next.recalculate();
            next.output().add_consumers(&mut todo);
        }
        output.set_mark(mark);
        overridden
    }
}

#[objc_class]
struct Unary {
    base: Constraint,
    variable: Id<Variable>,
    satisfied: Cell<bool>,
}

#[objc_methods]
impl Unary {
    fn new(variable: &Id<Variable>, strength: i64) -> Self {
        let base = Constraint { base: Root::new(), strength };
        Self { base, variable: variable.clone(), satisfied: Cell::new(false) }
    }

    #[overrides]
    fn add_to_graph(&self) {
        self.variable.attach(self);
    }

    #[overrides]
    fn remove_from_graph(&self) {
        self.variable.detach(self);
    }

    #[overrides]
    fn choose_method(&self, mark: i64) {
        let variable = &self.variable;
        self.satisfied.set(variable.mark() != mark && self.strength > variable.walk_strength());
    }

    #[overrides]
    fn is_satisfied(&self) -> bool {
        self.satisfied.get()
    }

    #[overrides]
    fn mark_unsatisfied(&self) {
        self.satisfied.set(false);
    }

    #[overrides]
    fn output(&self) -> &Variable {
        &self.variable
    }

    #[overrides]
    fn recalculate(&self) {
        self.variable.set_walk_strength(self.strength);
        self.variable.set_stay(!self.is_input());
    }
}

#[objc_class]
struct Stay {
    base: Unary,
}

#[objc_class]
struct Edit {
    base: Unary,
}

#[objc_methods]
impl Edit {
    #[overrides]
    fn is_input(&self) -> bool {
        true
    }
}

#[objc_class]
struct Binary {
    base: Constraint,
    first: Id<Variable>,
    second: Id<Variable>,
    direction: Cell<i64>,
}

#[objc_methods]
impl Binary {
    fn required(first: &Id<Variable>, second: &Id<Variable>) -> Self {
        let base = Constraint { base: Root::new(), strength: REQUIRED };
        Self {
            base,
            first: first.clone(),
            second: second.clone(),
            direction: Cell::new(UNSATISFIED),
        }
    }

    fn input(&self) -> &Variable {
        if self.direction.get() == FORWARD { &self.first } else { &self.second }
    }

    fn inputs_stay(&self) -> bool {
        self.input().stay()
    }

    #[overrides]
    fn add_to_graph(&self) {
        self.first.attach(self);
        self.second.attach(self);
    }

    #[overrides]
    fn remove_from_graph(&self) {
        self.first.detach(self);
        self.second.detach(self);
    }

    #[overrides]
    fn choose_method(&self, mark: i64) {
        let (first, second) = (&self.first, &self.second);
        let goes_back = first.mark() != mark
            && (second.mark() == mark || first.walk_strength() < second.walk_strength());
        let (output, direction) = if goes_back { (first, BACKWARD) } else { (second, FORWARD) };
        let wins = output.mark() != mark && self.strength > output.walk_strength();
        self.direction.set(if wins { direction } else { UNSATISFIED });
    }

    #[overrides]
    fn is_satisfied(&self) -> bool {
        self.direction.get() != UNSATISFIED
    }

    #[overrides]
    fn mark_unsatisfied(&self) {
        self.direction.set(UNSATISFIED);
    }

    #[overrides]
    fn output(&self) -> &Variable {
        if self.direction.get() == FORWARD { &self.second } else { &self.first }
    }

    #[overrides]
    fn mark_inputs(&self, mark: i64) {
        self.input().set_mark(mark);
    }

    #[overrides]
    fn inputs_known(&self, mark: i64) -> bool {
        let input = self.input();
        input.mark() == mark || input.stay() || input.determined_by().is_none()
    }

    #[overrides]
    fn recalculate(&self) {
        let output = self.output();
        output.set_walk_strength(self.strength.min(self.input().walk_strength()));
        output.set_stay(self.inputs_stay());
        if output.stay() {
            self.execute();
        }
    }
}

#[objc_class]
struct Equality {
    base: Binary,
}

#[objc_methods]
impl Equality {
    #[overrides]
    fn execute(&self) {
        self.output().set_value(self.input().value());
    }
}

/// `second = first * scale + offset`.
#[objc_class]
struct Scale {
    base: Binary,
    scale: Id<Variable>,
    offset: Id<Variable>,
}

#[objc_methods]
impl Scale {
    #[overrides]
    fn add_to_graph(&self) {
        msg_send![super(self), add_to_graph];
        self.scale.attach(self);
        self.offset.attach(self);
    }

    #[overrides]
    fn remove_from_graph(&self) {
        msg_send![super(self), remove_from_graph];
        self.scale.detach(self);
        self.offset.detach(self);
    }

    #[overrides]
    fn mark_inputs(&self, mark: i64) {
        msg_send![super(self), mark_inputs: mark];
        self.scale.set_mark(mark);
        self.offset.set_mark(mark);
    }

    #[overrides]
    fn inputs_stay(&self) -> bool {
        msg_send![super(self), inputs_stay] && self.scale.stay() && self.offset.stay()
    }

    #[overrides]
    fn execute(&self) {
        let (scale, offset) = (self.scale.value(), self.offset.value());
        if self.direction.get() == FORWARD {
            self.second.set_value(self.first.value() * scale + offset);
        } else {
            self.first.set_value((self.second.value() - offset) / scale);
        }
    }
}

#[objc_class]
#[derive(Default)]
struct Planner {
    base: Root,
    last_mark: Cell<i64>,
    variables: RefCell<Vec<Id<Variable>>>,
}

#[objc_methods]
impl Planner {
    fn new_variable(&self, value: i64) -> Id<Variable> {
        let variable = Id::new(Variable::default());
        variable.set_value(value);
        variable.set_stay(true);
        self.variables.update(|all| all.push(variable.clone()));
        variable
    }

    fn new_mark(&self) -> i64 {
        self.last_mark.set(self.last_mark.get() + 1);
        self.last_mark.get()
    }

    fn add(&self, constraint: &Constraint) {
        constraint.add_to_graph();
        self.enforce(constraint);
    }

    fn enforce(&self, constraint: &Constraint) {
        let mark = self.new_mark();
        let mut overridden = constraint.satisfy(mark);
        while let Some(next) = overridden {
            overridden = next.satisfy(mark);
        }
    }

    /// Removes a satisfied constraint, and tries those downstream that it had overridden.
    fn remove(&self, constraint: &Constraint) {
        let output = constraint.output();
        constraint.mark_unsatisfied();
        constraint.remove_from_graph();
        output.set_walk_strength(WEAKEST);
        output.set_stay(true);

        let mut unsatisfied = Vec::new();
        let mut todo = vec![output.to_id()];
        while let Some(variable) = todo.pop() {
            let determining = variable.determined_by();
            for next in variable.constraints.read().iter() {
                if !next.is_satisfied() {
                    unsatisfied.push(next.clone());
                } else if Some(next) != determining.as_ref() {
                    next.recalculate();
                    todo.push(next.output().to_id());
                }
            }
        }
        for strength in (WEAKEST..=REQUIRED).rev() {
            unsatisfied.iter().filter(|it| it.strength == strength).for_each(|it| self.enforce(it));
        }
    }

    /// The constraints to execute, in order, when the variable of `edit` changes.
    fn plan(&self, edit: &Constraint) -> Vec<Id<Constraint>> {
        let mark = self.new_mark();
        let mut plan = Vec::new();
        let mut todo = vec![edit.to_id()];
        while let Some(next) = todo.pop() {
            let output = next.output();
            if output.mark() != mark && next.inputs_known(mark) {
                output.set_mark(mark);
                output.add_consumers(&mut todo);
                plan.push(next);
            }
        }
        plan
    }

    fn change(&self, variable: &Id<Variable>, value: i64) {
        let edit = Id::new(Edit { base: Unary::new(variable, PREFERRED) });
        self.add(&edit);
        let plan = self.plan(&edit);
        for _ in 0..10 {
            variable.set_value(value);
            plan.iter().for_each(|constraint| constraint.execute());
        }
        self.remove(&edit);
    }

    /// Breaks the graph's cycles, and returns a sum of its state.
    fn finish(&self) -> u64 {
        let mut sum = self.last_mark.get();
        for variable in self.variables.read().iter() {
            sum += variable.value() + variable.mark() + variable.walk_strength();
            variable.set_determined_by(None);
            variable.constraints.update(Vec::clear);
        }
        sum as u64
    }
}

/// Returns the two ends of a chain of equal variables.
fn chain(planner: &Planner, length: i64) -> (Id<Variable>, Id<Variable>) {
    let first = planner.new_variable(0);
    let mut last = first.clone();
    for _ in 0..length {
        let next = planner.new_variable(0);
        planner.add(&Id::new(Equality { base: Binary::required(&last, &next) }));
        last = next;
    }
    (first, last)
}

fn chain_test(length: i64) -> u64 {
    let planner = Id::new(Planner::default());
    let (first, last) = chain(&planner, length);
    planner.add(&Id::new(Stay { base: Unary::new(&last, STRONG_DEFAULT) }));
    let edit = Id::new(Edit { base: Unary::new(&first, PREFERRED) });
    planner.add(&edit);
    let plan = planner.plan(&edit);
    for value in 0..100 {
        first.set_value(value);
        plan.iter().for_each(|constraint| constraint.execute());
        assert_eq!(last.value(), value);
    }
    planner.finish()
}

fn projection_test(length: i64) -> u64 {
    let planner = Id::new(Planner::default());
    let (scale, offset) = (planner.new_variable(10), planner.new_variable(1000));
    let project = |value| {
        let (source, target) = (planner.new_variable(value), planner.new_variable(value));
        planner.add(&Id::new(Stay { base: Unary::new(&source, NORMAL) }));
        let base = Binary::required(&source, &target);
        planner.add(&Id::new(Scale { base, scale: scale.clone(), offset: offset.clone() }));
        (source, target)
    };
    let targets: Vec<_> = (0..length - 1).map(|value| project(value).1).collect();
    let (source, target) = project(length - 1);

    planner.change(&source, 17);
    assert_eq!(target.value(), 1170);
    planner.change(&target, 1050);
    assert_eq!(source.value(), 5);
    planner.change(&scale, 5);
    assert!(targets.iter().zip(0..).all(|(it, n)| it.value() == n * 5 + 1000));
    planner.change(&offset, 2000);
    assert!(targets.iter().zip(0..).all(|(it, n)| it.value() == n * 5 + 2000));
    planner.finish()
}

pub fn run(size: usize) -> u64 {
    chain_test(length(size)) + projection_test(length(size))
}

/// Half of the objects are variables, and half are constraints.
pub fn populate(thousands: usize) -> usize {
    let planner = Id::new(Planner::default());
    chain(&planner, thousands as i64 * 500);
    mem::forget(planner);
    thousands * 1000
}
