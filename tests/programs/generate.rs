//! Random programs. In each choice the simplest case comes first, which is where shrinking leads.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::{array, option};

use crate::program::{
    Action, Body, COMPILED, ClassRef, PATCHES, Patch, Receiver, Resolver, SELECTORS, Scope,
    Selector, Side, Step, Via,
};

/// About as many classes, and as many objects, as a program gets to have.
const POPULATION: usize = 10;

/// Enough sends for any cache to fill: a method that has changed often is cached only after 16.
pub const MOST_REPEATS: usize = 20;

/// Some classes and objects, then changes and sends in any order.
pub fn program() -> impl Strategy<Value = Vec<Step>> {
    let body = body(step(plain_body())).boxed();
    let setup = prop_oneof![2 => define(body.clone()), 1 => set_initializer(step(plain_body()))];
    let step = step(body.clone());
    let steps = prop_oneof![
        30 => step.clone().prop_map(|step| vec![step]),
        8 => sweep(),
        4 => repeated_send(),
        1 => churn(),
        2 => crowd(),
        1 => set_initializer(step.clone()).prop_map(|step| vec![step]),
        1 => (vec(step, 0..3), sweep())
            .prop_map(|(steps, sweep)| vec![Step::Elsewhere([steps, sweep].concat())]),
    ];
    (vec(setup, 0..8), vec(class().prop_map(Step::New), 0..6), vec(steps, 0..80))
        .prop_map(|(setup, objects, steps)| [setup, objects, steps.concat()].concat())
}

/// One message to many receivers, which warms their caches and shows up any that are stale.
fn sweep() -> impl Strategy<Value = Vec<Step>> {
    (selector(), via(), side_is_meta(), 1..=POPULATION).prop_map(|(selector, via, meta, count)| {
        let receiver = if meta { Receiver::Class } else { Receiver::Object };
        (0..count).map(|index| Step::Send(receiver(index), selector, via)).collect()
    })
}

fn repeated_send() -> impl Strategy<Value = Vec<Step>> {
    (receiver(), selector(), via(), 1..=MOST_REPEATS)
        .prop_map(|(to, selector, via, times)| vec![Step::Send(to, selector, via); times])
}

/// Changes one method so often that caching it is put off, then sends until it is cached again, and
/// changes it once more.
fn churn() -> impl Strategy<Value = Vec<Step>> {
    (0..POPULATION, selector(), via(), vec(plain_body(), 1..12), plain_body()).prop_map(
        |(class, selector, via, bodies, last)| {
            let side = Side { class: ClassRef::Nth(class), meta: true };
            let replace = |body| Step::Replace(side, selector, body);
            let send = Step::Send(Receiver::Class(class), selector, via);
            let changes = bodies.into_iter().flat_map(|body| [replace(body), send.clone()]);
            let sends = vec![send.clone(); MOST_REPEATS];
            changes.chain(sends).chain([replace(last), send.clone()]).collect()
        },
    )
}

fn step(body: BoxedStrategy<Body>) -> BoxedStrategy<Step> {
    let method = || (side(), selector(), body.clone());
    let scope = prop_oneof![
        side().prop_map(Scope::Class),
        side().prop_map(Scope::Thread),
        receiver().prop_map(Scope::Object),
    ];
    let resolver = (vec(selector(), 0..5), body.clone(), any::<[bool; 2]>()).prop_map(
        |(selectors, body, [to_owner, answer])| Resolver { selectors, body, to_owner, answer },
    );
    prop_oneof![
        12 => (receiver(), selector(), via()).prop_map(|(to, sel, via)| Step::Send(to, sel, via)),
        4 => (receiver(), selector()).prop_map(|(to, sel)| Step::RespondsTo(to, sel)),
        3 => class().prop_map(Step::New),
        1 => define(body.clone()),
        4 => (0..POPULATION, class()).prop_map(|(object, class)| Step::SetClass(object, class)),
        4 => method().prop_map(|(side, sel, body)| Step::Add(side, sel, body)),
        5 => method().prop_map(|(side, sel, body)| Step::Replace(side, sel, body)),
        6 => (side(), selector()).prop_map(|(side, sel)| Step::Remove(side, sel)),
        2 => (0..POPULATION).prop_map(Step::Restore),
        4 => (side(), selector(), selector()).prop_map(|(side, a, b)| Step::Exchange(side, a, b)),
        2 => array::uniform2((side(), selector())).prop_map(Step::ExchangeAcross),
        7 => (scope, selector(), body.clone())
            .prop_map(|(scope, sel, body)| Step::Intercept(scope, sel, body)),
        4 => (0..POPULATION).prop_map(Step::DropGuard),
        6 => patch((side(), selector()).boxed(), body.clone()),
        2 => (0..PATCHES).prop_map(Step::Unpatch),
        2 => (side(), resolver).prop_map(|(side, resolver)| Step::SetResolver(side, resolver)),
        2 => (side(), receiver()).prop_map(|(side, target)| Step::SetTarget(side, target)),
        1 => (side(), option::of(receiver())).prop_map(|(side, to)| Step::SetHandler(side, to)),
    ]
    .boxed()
}

/// Patches that come and go on one method, among lasting changes to it, with a send after each.
fn crowd() -> impl Strategy<Value = Vec<Step>> {
    (0..POPULATION, selector(), via()).prop_flat_map(|(class, method, via)| {
        let side = Side { class: ClassRef::Nth(class), meta: true };
        let change = prop_oneof![
            8 => patch(Just((side, method)).boxed(), plain_body()),
            3 => (0..PATCHES).prop_map(Step::Unpatch),
            1 => plain_body().prop_map(move |body| Step::Replace(side, method, body)),
            1 => Just(Step::Remove(side, method)),
            1 => selector().prop_map(move |other| Step::Exchange(side, method, other)),
        ];
        let send = Step::Send(Receiver::Class(class), method, via);
        vec(change.prop_map(move |change| [change, send.clone()]), 1..16).prop_map(|it| it.concat())
    })
}

fn patch(
    method: BoxedStrategy<(Side, Selector)>,
    body: BoxedStrategy<Body>,
) -> impl Strategy<Value = Step> {
    let action = select(&[Action::Intercept, Action::Intercept, Action::Replace, Action::Add]);
    let change = (action, method, body)
        .prop_map(|(action, (side, selector), body)| (action, side, selector, body));
    let others = || prop_oneof![Just(Vec::new()), vec(0..PATCHES, 0..3)];
    (0..PATCHES, others(), others(), vec(change, 0..4)).prop_map(
        |(name, after, before, changes)| Step::Apply(Patch { name, after, before, changes }),
    )
}

fn define(body: BoxedStrategy<Body>) -> impl Strategy<Value = Step> {
    (class(), vec((side_is_meta(), selector(), body), 0..4))
        .prop_map(|(superclass, methods)| Step::Define(superclass, methods))
}

fn set_initializer(step: BoxedStrategy<Step>) -> impl Strategy<Value = Step> {
    let own = side_is_meta().prop_map(|meta| Side { class: ClassRef::Own, meta });
    let step = prop_oneof![
        class().prop_map(Step::New),
        (own, selector(), plain_body()).prop_map(|(side, sel, body)| Step::Add(side, sel, body)),
        step,
    ];
    (class(), id(), option::weighted(0.8, step.prop_map(Box::new)))
        .prop_map(|(class, id, step)| Step::SetInitializer(class, id, step))
}

fn body(step: BoxedStrategy<Step>) -> impl Strategy<Value = Body> {
    (plain_body(), option::weighted(0.3, step.prop_map(Box::new)))
        .prop_map(|(body, step)| Body { step, ..body })
}

fn plain_body() -> BoxedStrategy<Body> {
    (id(), any::<bool>()).prop_map(|(id, original)| Body { id, step: None, original }).boxed()
}

/// Shrinking would make all bodies look alike, and so hide which of them ran.
fn id() -> impl Strategy<Value = u32> {
    (100..1000u32).no_shrink()
}

/// The selectors that the compiled classes override come up most.
fn selector() -> impl Strategy<Value = Selector> {
    prop_oneof![1 => 0..2usize, 2 => 0..SELECTORS.len()]
}

fn class() -> impl Strategy<Value = ClassRef> {
    prop_oneof![
        8 => (0..POPULATION).prop_map(ClassRef::Nth),
        2 => (1..COMPILED.len()).prop_map(ClassRef::Nth),
        1 => Just(ClassRef::Own),
    ]
}

fn side_is_meta() -> impl Strategy<Value = bool> {
    proptest::bool::weighted(0.3)
}

fn side() -> impl Strategy<Value = Side> {
    (class(), side_is_meta()).prop_map(|(class, meta)| Side { class, meta })
}

fn receiver() -> impl Strategy<Value = Receiver> {
    prop_oneof![
        5 => (0..POPULATION).prop_map(Receiver::Object),
        2 => (0..POPULATION).prop_map(Receiver::Class),
        1 => Just(Receiver::This),
    ]
}

fn via() -> impl Strategy<Value = Via> {
    use Via::*;
    select(&[Typed, TypedAsBase, Untyped, Computed, Perform, PerformWith, Invocation, Discarded])
}
