//! What a script defines while it loads: classes, methods, wrappers and its place in the order.

use std::rc::Rc;

use mlua::Function;
use objc_core::{Class, Patch, Sel, Signature};

use crate::access;
use crate::body::Body;
use crate::call::Target;
use crate::error::fail;
use crate::limits::{MAX_DEFINITIONS, MAX_NAME, MAX_NEW_NAMES};
use crate::runtime::Runtime;
use crate::script::{MethodDefinition, Script};

/// What one definition is worth in instructions.
const COST_OF_DEFINING: u64 = 256;

/// The running script, if it may define one more thing.
pub(crate) fn defining_script(runtime: &Runtime) -> mlua::Result<Rc<Script>> {
    let script = runtime.current_script()?;
    if !runtime.loading.borrow().as_ref().is_some_and(|loading| Rc::ptr_eq(loading, &script)) {
        return fail("classes, methods, wrappers and order can be defined only while a mod loads");
    }
    if script.definitions.borrow().count() >= MAX_DEFINITIONS {
        return fail(format_args!("a mod may have no more than {MAX_DEFINITIONS} definitions"));
    }
    runtime.charge(COST_OF_DEFINING)?;
    Ok(script)
}

fn note_change(runtime: &Runtime) -> mlua::Result<()> {
    if runtime.has_unapplied.replace(true) { Ok(()) } else { runtime.handles.forget_members() }
}

/// Counts something that stays in memory for good.
fn count_new_name(runtime: &Runtime, script: &Script, name: String) -> mlua::Result<()> {
    let mut new_names = runtime.new_names.borrow_mut();
    let names = new_names.entry(script.name.clone()).or_default();
    if names.len() >= MAX_NEW_NAMES && !names.contains(&name) {
        return fail(format_args!("a mod may invent no more than {MAX_NEW_NAMES} names"));
    }
    names.insert(name);
    Ok(())
}

fn is_identifier(name: &str) -> bool {
    name.len() <= MAX_NAME
        && name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
}

pub(crate) fn class(runtime: &Runtime, name: &str, superclass: Class) -> mlua::Result<Class> {
    let script = defining_script(runtime)?;
    if !is_identifier(name) {
        return fail(format_args!("a class's name is up to {MAX_NAME} letters, digits and `_`"));
    }
    if script.definitions.borrow().classes.iter().any(|class| class.name() == name) {
        return fail(format_args!("this mod has defined `{name}` already"));
    }
    count_new_name(runtime, &script, format!("{name} {:p}", &*superclass))?;
    let class = Patch::new(&script.name).define_class(name, superclass).or_else(fail)?;
    script.definitions.borrow_mut().classes.push(class);
    runtime.script_classes.borrow_mut().insert(class, script.name.clone());
    note_change(runtime)?;
    Ok(class)
}

/// `function Class:name(...)`. It is a class method if only a class method has that name.
pub(crate) fn method(
    runtime: &Rc<Runtime>,
    class: Class,
    name: &str,
    function: Function,
) -> mlua::Result<()> {
    let script = defining_script(runtime)?;
    let side = side_with(&script, class, name);
    if name == "new" && !side.is_metaclass() {
        return fail(
            "every class has `new`; give a constructor another name, with `objc.class_method`",
        );
    }
    method_on(runtime, side, name, function)
}

/// Gives `class`, which may be a metaclass, an override or a new method.
pub(crate) fn method_on(
    runtime: &Rc<Runtime>,
    class: Class,
    name: &str,
    function: Function,
) -> mlua::Result<()> {
    let script = defining_script(runtime)?;
    let count = usize::from(function.info().num_params).saturating_sub(1);
    let target = match existing_method(&script, class, name, count)? {
        Some(target) => target,
        None => new_method(runtime, &script, name, &function)?,
    };
    // As in Lua, a later definition takes the place of an earlier one.
    let is_same = |it: &MethodDefinition| it.class == class && it.selector == target.selector();
    script.definitions.borrow_mut().methods.retain(|it| it.is_wrapper || !is_same(it));
    add(runtime, &script, class, target, function, false)
}

pub(crate) fn wrapper(
    runtime: &Rc<Runtime>,
    class: Class,
    name: &str,
    function: Function,
) -> mlua::Result<()> {
    let script = defining_script(runtime)?;
    let class = side_with(&script, class, name);
    let count = usize::from(function.info().num_params).saturating_sub(2);
    match existing_method(&script, class, name, count)? {
        Some(target) => add(runtime, &script, class, target, function, true),
        None => fail(access::unknown_member(class, name)),
    }
}

fn add(
    runtime: &Rc<Runtime>,
    script: &Rc<Script>,
    class: Class,
    target: Target,
    function: Function,
    is_wrapper: bool,
) -> mlua::Result<()> {
    let imp = Body::imp(runtime, script, class, target.signature(), function, is_wrapper)?;
    let definition = MethodDefinition { class, selector: target.selector(), is_wrapper, imp };
    script.definitions.borrow_mut().methods.push(definition);
    note_change(runtime)
}

fn side_with(script: &Script, class: Class, name: &str) -> Class {
    let is_class_method = methods_named(script, class, name).is_empty()
        && !methods_named(script, class.metaclass(), name).is_empty();
    if is_class_method { class.metaclass() } else { class }
}

/// The methods that `class` will have under `name` once `script` has replaced its earlier version.
fn methods_named(script: &Script, class: Class, name: &str) -> Vec<Target> {
    let definitions = script.definitions.borrow();
    let signature_of = |selector: Sel| {
        let mut own = definitions.methods.iter();
        if let Some(own) = own.find(|it| it.selector == selector && class.is_subclass_of(it.class))
        {
            return Some(own.imp.signature());
        }
        let signature = class.method_signature(selector)?;
        let patches = class.method(selector).map(|method| method.patches()).unwrap_or_default();
        let is_from_earlier_version =
            signature.is_untyped() && patches.last().is_some_and(|it| it.patch == script.name);
        (!is_from_earlier_version).then_some(signature)
    };
    access::selectors_named(name)
        .filter_map(|selector| Some(Target::new(selector, signature_of(selector)?)))
        .collect()
}

/// The method that a function with `count` parameters is for, if `class` has one of that name.
fn existing_method(
    script: &Script,
    class: Class,
    name: &str,
    count: usize,
) -> mlua::Result<Option<Target>> {
    if access::selectors_named(name).any(access::is_reserved) {
        return fail(format_args!("`{name}` belongs to the runtime; choose another name"));
    }
    let mut targets = methods_named(script, class, name);
    if targets.is_empty() {
        return Ok(None);
    }
    targets.retain(|it| !class.hides(it.selector()));
    let Some(first) = targets.first().map(Target::selector) else {
        return fail(access::unknown_member(class, name));
    };
    if targets.len() > 1 {
        targets.retain(|it| it.signature().parameters().len() == count);
    }
    match targets[..] {
        [target] => Ok(Some(target)),
        _ => fail(format_args!(
            "`{class}` has several methods named `{name}`; write a whole selector, such as \"{first}\""
        )),
    }
}

/// A method with no Rust types. Its selector has a colon for each parameter, unless `name` is one.
fn new_method(
    runtime: &Runtime,
    script: &Script,
    name: &str,
    function: &Function,
) -> mlua::Result<Target> {
    let info = function.info();
    let selector = match name.strip_suffix(':') {
        Some(keywords) if keywords.split(':').all(is_identifier) => name.to_owned(),
        _ if !is_identifier(name) => {
            return fail(format_args!(
                "a method's name is up to {MAX_NAME} letters, digits and `_`"
            ));
        }
        _ if info.is_vararg => {
            return fail(format_args!(
                "name the parameters of `{name}`; a new method takes no `...`"
            ));
        }
        _ => name.to_owned() + &":".repeat(usize::from(info.num_params).saturating_sub(1)),
    };
    let Some(signature) = Signature::untyped(access::argument_count(&selector)) else {
        let most = objc_core::limits::MAX_ARGUMENTS;
        return fail(format_args!("a method takes no more than {most} arguments"));
    };
    count_new_name(runtime, script, selector.clone())?;
    Ok(Target::new(Sel::new(&selector), signature))
}
