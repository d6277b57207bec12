//! The language of the random programs. Running one gives a trace: a line for each step's outcome,
//! and one for each body, hook and initializer that runs.
//!
//! A program starts with the [`COMPILED`] classes and one plain `Object`. Every index is taken
//! modulo the number of such things that exist when it is used, so any program is valid, however it
//! is shrunk. Every method is `fn(u32) -> u32`; the module `signatures` tries the others.

use serde::{Deserialize, Serialize};

/// The name of each compiled class, and the index of its superclass.
pub const COMPILED: [(&str, Option<usize>); 5] = [
    ("Object", None),
    ("Base", Some(0)),
    ("Middle", Some(1)),
    ("Leaf", Some(2)),
    ("Other", Some(1)),
];

pub const SELECTORS: [&str; 5] = ["a:", "b:", "c:", "d:", "e:"];

/// How many nested steps, forwards and sends by compiled bodies one step may cause, so that it ends.
pub const FUEL: u32 = 8;

/// An index into [`SELECTORS`].
pub type Selector = usize;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Send(Receiver, Selector, Via),
    RespondsTo(Receiver, Selector),
    /// Builds a subclass. Each method says whether it is a class method.
    Define(ClassRef, Vec<(bool, Selector, Body)>),
    New(ClassRef),
    SetClass(usize, ClassRef),
    Add(Side, Selector, Body),
    Replace(Side, Selector, Body),
    Remove(Side, Selector),
    /// Puts back a body that was replaced or removed.
    Restore(usize),
    Exchange(Side, Selector, Selector),
    ExchangeAcross([(Side, Selector); 2]),
    Intercept(Scope, Selector, Body),
    DropGuard(usize),
    Apply(Patch),
    /// Removes the patch with this name.
    Unpatch(usize),
    SetInitializer(ClassRef, u32, Option<Box<Step>>),
    SetResolver(Side, Resolver),
    /// Gives the side a `forwarding_target:` that names this receiver.
    SetTarget(Side, Receiver),
    /// Gives the side a `forward_invocation:` that relays to this receiver, or else answers itself.
    SetHandler(Side, Option<Receiver>),
    /// Runs the steps on a new thread, and waits for it.
    Elsewhere(Vec<Step>),
}

/// Runs its `step`, then calls the original or returns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body {
    pub id: u32,
    pub step: Option<Box<Step>>,
    pub original: bool,
}

/// Patches are named by the numbers below this.
pub const PATCHES: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    pub name: usize,
    pub after: Vec<usize>,
    pub before: Vec<usize>,
    pub changes: Vec<(Action, Side, Selector, Body)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Intercept,
    Replace,
    Add,
}

/// Adds `body` when asked about one of `selectors`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resolver {
    pub selectors: Vec<Selector>,
    pub body: Body,
    /// Whether it adds to the class that it was set on, and not to the one that it is asked about.
    pub to_owner: bool,
    pub answer: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Receiver {
    Object(usize),
    Class(usize),
    /// The receiver of the running body, hook or initializer; the first object outside them.
    This,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ClassRef {
    Nth(usize),
    /// The class of [`Receiver::This`], or that receiver itself if it is a class.
    Own,
}

/// A class or its metaclass.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Side {
    pub class: ClassRef,
    pub meta: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Scope {
    Class(Side),
    Thread(Side),
    Object(Receiver),
}

/// The interface that a message is sent through. A typed send that no class declares is untyped.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Via {
    /// Typed, by the receiver's nearest compiled class.
    Typed,
    /// Typed, by `Base`.
    TypedAsBase,
    Untyped,
    Computed,
    Perform,
    PerformWith,
    Invocation,
    Discarded,
}

/// The item that `index` stands for, if there are any.
pub fn wrap<T>(index: usize, items: &[T]) -> Option<usize> {
    index.checked_rem(items.len())
}

/// What the body `id` returns, given its argument or the result of the method that it called.
pub fn mix(id: u32, value: u32) -> u32 {
    value.wrapping_mul(31).wrapping_add(id)
}

/// The line that ends a step, given its result, if it has one, or a word for why it failed.
pub fn outcome_line(outcome: Result<Option<u32>, &str>) -> String {
    match outcome {
        Ok(Some(result)) => format!("= {result}"),
        Ok(None) => "= done".to_owned(),
        Err(reason) => format!("= {reason}"),
    }
}
