//! DeltaBlue: a planner keeps a graph of constraints satisfied as they come and go.

use std::mem;

use super::super::{Bounds, Cell, Rc, RefCell};
use crate::cells::LikeIvar;
use crate::common::deltablue::*;

#[derive(Default)]
struct Variable {
    value: Cell<i64>,
    determined_by: RefCell<Option<Rc<dyn Constraint>>>,
    /// The last pass of the planner that visited it.
    mark: Cell<i64>,
    /// The strength of the weakest constraint upstream.
    walk_strength: Cell<i64>,
    /// Whether it is constant while a plan runs.
    stay: Cell<bool>,
    constraints: RefCell<Vec<Rc<dyn Constraint>>>,
}

fn is(constraint: &Rc<dyn Constraint>, other: &Option<Rc<dyn Constraint>>) -> bool {
    other.as_ref().is_some_and(|other| Rc::ptr_eq(constraint, other))
}

impl Variable {
    fn attach(&self, constraint: &Rc<dyn Constraint>) {
        self.constraints.update(|all| all.push(constraint.clone()));
    }

    fn detach(&self, constraint: &Rc<dyn Constraint>) {
        self.constraints.update(|all| all.retain(|it| !Rc::ptr_eq(it, constraint)));
        if is(constraint, &self.determined_by.read()) {
            self.determined_by.set(None);
        }
    }

    /// Adds the satisfied constraints that read this variable.
    fn add_consumers(&self, list: &mut Vec<Rc<dyn Constraint>>) {
        let determining = self.determined_by.read();
        for constraint in self.constraints.read().iter() {
            if !is(constraint, &determining) && constraint.is_satisfied() {
                list.push(constraint.clone());
            }
        }
    }
}

trait Constraint: Bounds {
    fn strength(&self) -> i64;
    fn for_each_variable(&self, visit: &dyn Fn(&Variable));
    fn choose_method(&self, mark: i64);
    fn is_satisfied(&self) -> bool;
    fn mark_unsatisfied(&self);
    fn output(&self) -> &Rc<Variable>;
    fn recalculate(&self);

    fn mark_inputs(&self, _mark: i64) {}

    fn inputs_known(&self, _mark: i64) -> bool {
        true
    }

    fn execute(&self) {}
}

/// Returns the constraint that this one overrides.
fn satisfy(constraint: &Rc<dyn Constraint>, mark: i64) -> Option<Rc<dyn Constraint>> {
    constraint.choose_method(mark);
    if !constraint.is_satisfied() {
        assert!(constraint.strength() != REQUIRED, "a required constraint cannot be satisfied");
        return None;
    }
    constraint.mark_inputs(mark);
    let output = constraint.output();
    let overridden = output.determined_by.replace(Some(constraint.clone()));
    if let Some(overridden) = &overridden {
        overridden.mark_unsatisfied();
    }
    let mut todo = vec![constraint.clone()];
    while let Some(next) = todo.pop() {
        assert!(next.output().mark.get() != mark, "the constraints form a cycle");
        next.recalculate();
        next.output().add_consumers(&mut todo);
    }
    output.mark.set(mark);
    overridden
}

/// An edit if it `is_input`, and otherwise a stay.
struct Unary {
    strength: i64,
    is_input: bool,
    variable: Rc<Variable>,
    satisfied: Cell<bool>,
}

fn stay(variable: &Rc<Variable>, strength: i64) -> Rc<dyn Constraint> {
    let satisfied = Cell::new(false);
    Rc::new(Unary { strength, is_input: false, variable: variable.clone(), satisfied })
}

fn edit(variable: &Rc<Variable>) -> Rc<dyn Constraint> {
    let satisfied = Cell::new(false);
    Rc::new(Unary { strength: PREFERRED, is_input: true, variable: variable.clone(), satisfied })
}

impl Constraint for Unary {
    fn strength(&self) -> i64 {
        self.strength
    }

    fn for_each_variable(&self, visit: &dyn Fn(&Variable)) {
        visit(&self.variable);
    }

    fn choose_method(&self, mark: i64) {
        let Variable { mark: its_mark, walk_strength, .. } = &*self.variable;
        self.satisfied.set(its_mark.get() != mark && self.strength > walk_strength.get());
    }

    fn is_satisfied(&self) -> bool {
        self.satisfied.get()
    }

    fn mark_unsatisfied(&self) {
        self.satisfied.set(false);
    }

    fn output(&self) -> &Rc<Variable> {
        &self.variable
    }

    fn recalculate(&self) {
        self.variable.walk_strength.set(self.strength);
        self.variable.stay.set(!self.is_input);
    }
}

struct Binary<R> {
    strength: i64,
    first: Rc<Variable>,
    second: Rc<Variable>,
    direction: Cell<i64>,
    relation: R,
}

/// How the two variables of a [`Binary`] are related.
trait Relation: Bounds + 'static {
    fn parameters(&self) -> impl Iterator<Item = &Rc<Variable>>;
    fn forward(&self, first: i64) -> i64;
    fn backward(&self, second: i64) -> i64;
}

fn required(
    first: &Rc<Variable>,
    second: &Rc<Variable>,
    relation: impl Relation,
) -> Rc<dyn Constraint> {
    let (first, second) = (first.clone(), second.clone());
    Rc::new(Binary {
        strength: REQUIRED,
        first,
        second,
        direction: Cell::new(UNSATISFIED),
        relation,
    })
}

impl<R> Binary<R> {
    fn input(&self) -> &Variable {
        if self.direction.get() == FORWARD { &self.first } else { &self.second }
    }
}

impl<R: Relation> Constraint for Binary<R>
where
    Self: Bounds,
{
    fn strength(&self) -> i64 {
        self.strength
    }

    fn for_each_variable(&self, visit: &dyn Fn(&Variable)) {
        visit(&self.first);
        visit(&self.second);
        self.relation.parameters().for_each(|parameter| visit(parameter));
    }

    fn choose_method(&self, mark: i64) {
        let (first, second) = (&self.first, &self.second);
        let goes_back = first.mark.get() != mark
            && (second.mark.get() == mark
                || first.walk_strength.get() < second.walk_strength.get());
        let (output, direction) = if goes_back { (first, BACKWARD) } else { (second, FORWARD) };
        let wins = output.mark.get() != mark && self.strength > output.walk_strength.get();
        self.direction.set(if wins { direction } else { UNSATISFIED });
    }

    fn is_satisfied(&self) -> bool {
        self.direction.get() != UNSATISFIED
    }

    fn mark_unsatisfied(&self) {
        self.direction.set(UNSATISFIED);
    }

    fn output(&self) -> &Rc<Variable> {
        if self.direction.get() == FORWARD { &self.second } else { &self.first }
    }

    fn mark_inputs(&self, mark: i64) {
        self.input().mark.set(mark);
        self.relation.parameters().for_each(|parameter| parameter.mark.set(mark));
    }

    fn inputs_known(&self, mark: i64) -> bool {
        let input = self.input();
        input.mark.get() == mark || input.stay.get() || input.determined_by.read().is_none()
    }

    fn recalculate(&self) {
        let (input, output) = (self.input(), self.output());
        output.walk_strength.set(self.strength.min(input.walk_strength.get()));
        output.stay.set(input.stay.get() && self.relation.parameters().all(|it| it.stay.get()));
        if output.stay.get() {
            self.execute();
        }
    }

    fn execute(&self) {
        if self.direction.get() == FORWARD {
            self.second.value.set(self.relation.forward(self.first.value.get()));
        } else {
            self.first.value.set(self.relation.backward(self.second.value.get()));
        }
    }
}

struct Equality;

impl Relation for Equality {
    fn parameters(&self) -> impl Iterator<Item = &Rc<Variable>> {
        [].into_iter()
    }

    fn forward(&self, first: i64) -> i64 {
        first
    }

    fn backward(&self, second: i64) -> i64 {
        second
    }
}

struct Scale {
    scale: Rc<Variable>,
    offset: Rc<Variable>,
}

impl Relation for Scale {
    fn parameters(&self) -> impl Iterator<Item = &Rc<Variable>> {
        [&self.scale, &self.offset].into_iter()
    }

    fn forward(&self, first: i64) -> i64 {
        first * self.scale.value.get() + self.offset.value.get()
    }

    fn backward(&self, second: i64) -> i64 {
        (second - self.offset.value.get()) / self.scale.value.get()
    }
}

#[derive(Default)]
struct Planner {
    last_mark: i64,
    variables: Vec<Rc<Variable>>,
}

impl Planner {
    fn new_variable(&mut self, value: i64) -> Rc<Variable> {
        let variable = Rc::new(Variable::default());
        variable.value.set(value);
        variable.stay.set(true);
        self.variables.push(variable.clone());
        variable
    }

    fn new_mark(&mut self) -> i64 {
        self.last_mark += 1;
        self.last_mark
    }

    fn add(&mut self, constraint: &Rc<dyn Constraint>) {
        constraint.for_each_variable(&|variable| variable.attach(constraint));
        self.enforce(constraint);
    }

    fn enforce(&mut self, constraint: &Rc<dyn Constraint>) {
        let mark = self.new_mark();
        let mut overridden = satisfy(constraint, mark);
        while let Some(next) = overridden {
            overridden = satisfy(&next, mark);
        }
    }

    /// Removes a satisfied constraint, and tries those downstream that it had overridden.
    fn remove(&mut self, constraint: &Rc<dyn Constraint>) {
        let output = constraint.output();
        constraint.mark_unsatisfied();
        constraint.for_each_variable(&|variable| variable.detach(constraint));
        output.walk_strength.set(WEAKEST);
        output.stay.set(true);

        let mut unsatisfied = Vec::new();
        let mut todo = vec![output.clone()];
        while let Some(variable) = todo.pop() {
            let determining = variable.determined_by.read();
            for next in variable.constraints.read().iter() {
                if !next.is_satisfied() {
                    unsatisfied.push(next.clone());
                } else if !is(next, &determining) {
                    next.recalculate();
                    todo.push(next.output().clone());
                }
            }
        }
        for strength in (WEAKEST..=REQUIRED).rev() {
            unsatisfied
                .iter()
                .filter(|it| it.strength() == strength)
                .for_each(|it| self.enforce(it));
        }
    }

    /// The constraints to execute, in order, when the variable of `edit` changes.
    fn plan(&mut self, edit: &Rc<dyn Constraint>) -> Vec<Rc<dyn Constraint>> {
        let mark = self.new_mark();
        let mut plan = Vec::new();
        let mut todo = vec![edit.clone()];
        while let Some(next) = todo.pop() {
            let output = next.output();
            if output.mark.get() != mark && next.inputs_known(mark) {
                output.mark.set(mark);
                output.add_consumers(&mut todo);
                plan.push(next);
            }
        }
        plan
    }

    fn change(&mut self, variable: &Rc<Variable>, value: i64) {
        let edit = edit(variable);
        self.add(&edit);
        let plan = self.plan(&edit);
        for _ in 0..10 {
            variable.value.set(value);
            plan.iter().for_each(|constraint| constraint.execute());
        }
        self.remove(&edit);
    }

    /// Breaks the graph's cycles, and returns a sum of its state.
    fn finish(&self) -> u64 {
        let mut sum = self.last_mark;
        for variable in &self.variables {
            sum += variable.value.get() + variable.mark.get() + variable.walk_strength.get();
            variable.determined_by.set(None);
            variable.constraints.update(Vec::clear);
        }
        sum as u64
    }
}

/// Returns the two ends of a chain of equal variables.
fn chain(planner: &mut Planner, length: i64) -> (Rc<Variable>, Rc<Variable>) {
    let first = planner.new_variable(0);
    let mut last = first.clone();
    for _ in 0..length {
        let next = planner.new_variable(0);
        planner.add(&required(&last, &next, Equality));
        last = next;
    }
    (first, last)
}

fn chain_test(length: i64) -> u64 {
    let mut planner = Planner::default();
    let (first, last) = chain(&mut planner, length);
    planner.add(&stay(&last, STRONG_DEFAULT));
    let edit = edit(&first);
    planner.add(&edit);
    let plan = planner.plan(&edit);
    for value in 0..100 {
        first.value.set(value);
        plan.iter().for_each(|constraint| constraint.execute());
        assert_eq!(last.value.get(), value);
    }
    planner.finish()
}

fn projection_test(length: i64) -> u64 {
    let mut planner = Planner::default();
    let (scale, offset) = (planner.new_variable(10), planner.new_variable(1000));
    let mut project = |value| {
        let (source, target) = (planner.new_variable(value), planner.new_variable(value));
        planner.add(&stay(&source, NORMAL));
        let relation = Scale { scale: scale.clone(), offset: offset.clone() };
        planner.add(&required(&source, &target, relation));
        (source, target)
    };
    let targets: Vec<_> = (0..length - 1).map(|value| project(value).1).collect();
    let (source, target) = project(length - 1);

    planner.change(&source, 17);
    assert_eq!(target.value.get(), 1170);
    planner.change(&target, 1050);
    assert_eq!(source.value.get(), 5);
    planner.change(&scale, 5);
    assert!(targets.iter().zip(0..).all(|(it, n)| it.value.get() == n * 5 + 1000));
    planner.change(&offset, 2000);
    assert!(targets.iter().zip(0..).all(|(it, n)| it.value.get() == n * 5 + 2000));
    planner.finish()
}

pub fn run(size: usize) -> u64 {
    chain_test(length(size)) + projection_test(length(size))
}

/// Half of the objects are variables, and half are constraints.
pub fn populate(thousands: usize) -> usize {
    let mut planner = Planner::default();
    chain(&mut planner, thousands as i64 * 500);
    mem::forget(planner);
    thousands * 1000
}
