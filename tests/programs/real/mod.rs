//! Running a program on `objc_core`, once in a process.

mod bodies;
mod classes;
mod world;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::{mem, thread};

use objc_core::prelude::*;
use objc_core::{ClassError, MethodError, Patch, PatchError};

use self::classes::sel;
use self::world::{class, log, object, side, world};
use crate::program::{
    self, Action, Body, FUEL, Receiver, Scope, Selector, Step, outcome_line, wrap,
};

/// The program's trace.
pub fn run(program: &[Step]) -> Vec<String> {
    // A send that fails inside a body panics, and `step` puts that in the trace.
    panic::set_hook(Box::new(|_| {}));
    run_steps(program);
    mem::take(&mut world().trace)
}

fn run_steps(steps: &[Step]) {
    let first = world().objects[0].clone();
    for it in steps {
        world().fuel = FUEL;
        step(it, &first);
    }
}

fn nested(it: Option<&Step>, this: &Object) {
    if let Some(it) = it.filter(|_| world::spend()) {
        step(it, this);
    }
}

fn step(step: &Step, this: &Object) {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| attempt(step.clone(), this)))
        .unwrap_or_else(|panic| {
            Err(panic.downcast::<String>().map_or("panic".into(), |it| *it).into())
        })
        .map_err(|error| reason(&*error));
    log(outcome_line(outcome.as_ref().copied().map_err(String::as_str)));
}

/// The trace's word for a failure that programs can expect, or else its whole text.
fn reason(error: &(dyn Error + 'static)) -> String {
    let text = error.to_string();
    let word = match error.downcast_ref() {
        Some(MethodError::AlreadyDefined { .. }) => "already defined",
        Some(MethodError::NotFound { .. }) => "not found",
        Some(MethodError::NotOwn { .. }) => "not own",
        Some(MethodError::Receiver { .. }) => "receiver",
        Some(MethodError::Patched { .. }) => "patched",
        _ if error.is::<PatchError>() => "refused",
        _ if matches!(error.downcast_ref(), Some(ClassError::Layout { .. })) => "layout",
        _ if text.contains("local object of another thread") => "wrong thread",
        _ if text.contains("unrecognized selector") => "unrecognized",
        _ if text.contains("found no method to call next") => "no original",
        _ if text.contains("unrelated class") => "unrelated",
        _ => &text,
    };
    word.to_owned()
}

fn attempt(step: Step, this: &Object) -> Result<Option<u32>, Box<dyn Error>> {
    match step {
        Step::Send(to, selector, via) => {
            return Ok(classes::send(&object(to, this), selector, via)?);
        }
        Step::RespondsTo(to, selector) => {
            return Ok(Some(object(to, this).responds_to(sel(selector)).into()));
        }
        Step::Define(superclass, methods) => define(class(superclass, this), methods)?,
        Step::New(it) => {
            let object = class(it, this).instantiate()?;
            world().objects.push(object);
        }
        Step::SetClass(index, it) => {
            object(Receiver::Object(index), this).set_class(class(it, this))?;
        }
        Step::Add(it, selector, body) => {
            side(it, this).add_method(sel(selector), bodies::method(body))?;
        }
        Step::Replace(it, selector, body) => {
            let (side, selector) = (side(it, this), sel(selector));
            let old = side.replace_method(selector, bodies::method(body))?.ok_or("new")?;
            world().displaced.push((side, selector, old));
        }
        Step::Remove(it, selector) => {
            let (side, selector) = (side(it, this), sel(selector));
            let old = side.remove_method(selector)?;
            world().displaced.push((side, selector, old));
        }
        Step::Restore(index) => {
            let (side, selector, imp) = take(index, &mut world().displaced)?;
            side.replace_method(selector, imp)?;
        }
        Step::Exchange(it, a, b) => side(it, this).exchange_methods(sel(a), sel(b))?,
        Step::ExchangeAcross(methods) => {
            let [first, second] = methods.map(|(it, selector)| (side(it, this), sel(selector)));
            let method = |(side, selector): (Class, Sel)| side.method(selector).ok_or("not found");
            method(first)?.exchange(&method(second)?)?;
        }
        Step::Intercept(scope, selector, body) => {
            let (selector, imp) = (sel(selector), bodies::method(body));
            let guard = match scope {
                Scope::Class(it) => side(it, this).intercept(selector, imp),
                Scope::Thread(it) => side(it, this).intercept_on_this_thread(selector, imp),
                Scope::Object(it) => Object::intercept(&object(it, this), selector, imp),
            }?;
            world().guards.push(guard);
        }
        Step::DropGuard(index) => drop(take(index, &mut world().guards)?),
        Step::Apply(it) => patch(it, this).apply()?.forever(),
        Step::Unpatch(name) => Patch::remove(&name.to_string()).then_some(()).ok_or("none")?,
        Step::SetInitializer(it, id, step) => class(it, this).set_initialize(move |class| {
            log(format!("initialize {id} {class}"));
            nested(step.as_deref(), &class);
        }),
        Step::SetResolver(it, resolver) => {
            let owner = class(it.class, this);
            let hook =
                if it.meta { sel!(resolve_class_method:) } else { sel!(resolve_instance_method:) };
            owner.metaclass().replace_method(hook, bodies::resolver(owner, it.meta, resolver))?;
        }
        Step::SetTarget(it, target) => {
            side(it, this).replace_method(sel!(forwarding_target:), bodies::target(target))?;
        }
        Step::SetHandler(it, relay) => {
            side(it, this).replace_method(sel!(forward_invocation:), bodies::handler(relay))?;
        }
        Step::Elsewhere(steps) => thread::spawn(move || run_steps(&steps)).join().unwrap(),
    }
    Ok(None)
}

fn define(superclass: Class, methods: Vec<(bool, Selector, Body)>) -> Result<(), Box<dyn Error>> {
    let name = format!("Built{}", world().classes.len());
    let mut builder = ClassBuilder::new(&name, superclass)?;
    for (meta, selector, body) in methods {
        let add = if meta { ClassBuilder::add_class_method } else { ClassBuilder::add_method };
        match add(&mut builder, sel(selector), bodies::method(body)) {
            Err(MethodError::AddedTwice { .. }) => log("added twice".to_owned()),
            other => _ = other?,
        }
    }
    let class = builder.register()?;
    world().classes.push(class);
    Ok(())
}

fn patch(description: program::Patch, this: &Object) -> Patch {
    let mut patch = Patch::new(&description.name.to_string());
    for other in description.after {
        patch = patch.after(&other.to_string());
    }
    for other in description.before {
        patch = patch.before(&other.to_string());
    }
    for (action, it, selector, body) in description.changes {
        let list = match action {
            Action::Intercept => Patch::intercept,
            Action::Replace => Patch::replace_method,
            Action::Add => Patch::add_method,
        };
        patch = list(patch, side(it, this), sel(selector), bodies::method(body));
    }
    patch
}

fn take<T>(index: usize, items: &mut Vec<T>) -> Result<T, &'static str> {
    wrap(index, items).map(|index| items.remove(index)).ok_or("none")
}
