//! What a name means on an object or a class, the first time that a script uses it.

use std::rc::Rc;

use mlua::{AnyUserData, Function, MultiValue, Table, Value as LuaValue};
use objc_core::{Class, Id, Object, ObjectType};

use crate::call::{Overloads, Target, send, without_class};
use crate::error::{fail, suggestion};
use crate::handles::Handle;
use crate::limits::MAX_NAME;
use crate::runtime::{Link, Runtime, function};
use crate::{access, define};

/// What a search among classes or their methods is worth in instructions.
const COST_OF_SEARCH: u64 = 128;

/// The most names of state that are remembered for a class. Scripts may use any number.
const MAX_STATE_NAMES: usize = 256;

impl Runtime {
    pub(crate) fn check_exposed(&self, object: &Object) -> mlua::Result<()> {
        let class = object.as_class().unwrap_or_else(|| object.class());
        if !self.is_exposed(class) {
            return fail(format_args!("the host has not exposed `{class}` to mods"));
        }
        if !object.is_on_this_thread() {
            return fail(format_args!("this `{class}` is a local object of another thread"));
        }
        Ok(())
    }

    /// Whether objects of `class` have state, as those of a mod's classes do.
    pub(crate) fn has_state(&self, class: Class) -> bool {
        let script_classes = self.script_classes.borrow();
        class.ancestry().any(|ancestor| script_classes.contains_key(&ancestor))
    }
}

/// `key`, if it could be the name of a member.
pub(crate) fn name_in(key: &LuaValue) -> Option<String> {
    let name = key.as_string().filter(|name| name.as_bytes().len() <= MAX_NAME)?;
    Some(name.to_str().ok()?.to_owned())
}

/// One use of `object[key]`.
struct Member<'a> {
    runtime: &'a Rc<Runtime>,
    object: Id<Object>,
    handle: AnyUserData,
    key: LuaValue,
    /// Empty if the key is no name.
    name: String,
}

impl<'a> Member<'a> {
    fn new(runtime: &'a Rc<Runtime>, handle: AnyUserData, key: LuaValue) -> mlua::Result<Self> {
        let object = handle.borrow::<Handle>()?.get().clone();
        runtime.check_exposed(&object)?;
        Ok(Self { runtime, object, handle, name: name_in(&key).unwrap_or_default(), key })
    }

    /// The class's table for one kind of member; see `handles.lua`.
    fn known(&self, kind: &str) -> mlua::Result<Table> {
        let Runtime { handles, lua, .. } = &**self.runtime;
        handles.members(lua, &self.handle, self.object.class())?.raw_get(kind)
    }

    /// Takes the key, which is no method or property, as a name of the object's state.
    fn use_as_state(&self) -> mlua::Result<Option<Table>> {
        let class = self.object.class();
        if !self.runtime.has_state(class) {
            self.runtime.charge(COST_OF_SEARCH)?;
            return match self.object.as_class() {
                _ if self.name.is_empty() => fail(format_args!("`{class}` has no such member")),
                Some(class)
                    if access::selectors_named(&self.name).any(|it| access::is_open(class, it)) =>
                {
                    fail(format_args!(
                        "`{}` is for the objects of `{class}`; in an override, use `objc.super`",
                        self.name
                    ))
                }
                _ => fail(access::unknown_member(class, &self.name)),
            };
        }
        let names = self.known("state")?;
        if !self.name.is_empty() && names.pairs::<LuaValue, bool>().nth(MAX_STATE_NAMES).is_none() {
            names.raw_set(&self.key, true)?;
        }
        self.runtime.handles.state(&self.handle)
    }
}

/// Reads `object[key]`.
pub(crate) fn look_up(
    runtime: &Rc<Runtime>,
    (handle, key): (AnyUserData, LuaValue),
) -> mlua::Result<LuaValue> {
    let member = Member::new(runtime, handle, key)?;
    let Member { object, name, .. } = &member;
    runtime.apply_definitions_so_far()?;
    if let Some(getter) = access::getter(object.class(), name) {
        let getter = Target::of(object.class(), getter)?;
        member.known("getters")?.raw_set(&member.key, getter.into_getter(runtime)?)?;
        return send(runtime, object, &getter, &[]);
    }
    if let Some(overloads) = Overloads::find(object, name) {
        let is_for_whole_class = overloads.is_for_whole_class();
        let method = match object.as_class() {
            Some(class) => overloads.into_class_method(runtime, class)?,
            None => overloads.into_method(runtime)?,
        };
        if is_for_whole_class {
            member.known("methods")?.raw_set(&member.key, &method)?;
        }
        return Ok(LuaValue::Function(method));
    }
    if let Some(class) = object.as_class().filter(|_| name == "new") {
        let new = constructor(runtime, class)?;
        member.known("methods")?.raw_set(&member.key, &new)?;
        return Ok(LuaValue::Function(new));
    }
    member.use_as_state()?.map_or(Ok(LuaValue::Nil), |state| state.raw_get(&member.key))
}

/// Does `object[key] = value`.
pub(crate) fn assign(
    runtime: &Rc<Runtime>,
    (handle, key, value): (AnyUserData, LuaValue, LuaValue),
) -> mlua::Result<()> {
    let member = Member::new(runtime, handle, key)?;
    let Member { object, name, handle, .. } = &member;
    if let (Some(class), LuaValue::Function(body)) = (object.as_class(), &value) {
        return define::method(runtime, class, name, body.clone());
    }
    runtime.apply_definitions_so_far()?;
    let class = object.class();
    if let Some(setter) = access::setter(class, name) {
        let setter = Target::of(class, setter)?;
        member.known("setters")?.raw_set(&member.key, setter.into_setter(runtime)?)?;
        return send(runtime, object, &setter, &[value]).map(drop);
    }
    if access::getter(class, name).is_some() {
        return fail(format_args!("the property `{name}` of `{class}` is read-only"));
    }
    if Overloads::find(object, name).is_some() {
        return fail(format_args!("`{name}` is a method of `{class}`, and cannot be set"));
    }
    if let Some(state) = member.use_as_state()? {
        return state.raw_set(&member.key, value);
    }
    runtime.handles.anchor(&runtime.lua, handle, runtime.budget.limits().memory)?;
    runtime.handles.add_state(&runtime.lua, handle)?.raw_set(&member.key, value)
}

/// `Class.new{ name = value, ... }`.
fn constructor(runtime: &Rc<Runtime>, class: Class) -> mlua::Result<Function> {
    function(&runtime.lua, &Link::to(runtime), move |runtime, arguments: MultiValue| {
        let mut fields = Vec::new();
        match without_class(class, arguments).make_contiguous() {
            [] | [LuaValue::Nil] => {}
            [LuaValue::Table(table)] => table.for_each(|key: LuaValue, value: LuaValue| {
                fields.push((key, value));
                runtime.charge(COST_OF_SEARCH / 8)
            })?,
            _ => return fail("`new` takes a table of properties, as in `new{ health = 40 }`"),
        }
        // Lua's own order changes from run to run.
        fields.sort_by_cached_key(|(key, _)| name_in(key));

        runtime.apply_definitions_so_far()?;
        let object = class.instantiate().or_else(fail)?;
        let handle: AnyUserData =
            runtime.lua.unpack(runtime.handles.handle(&runtime.lua, &object)?)?;
        for (key, value) in fields {
            mlua::ObjectLike::set(&handle, key, value)?;
        }
        Ok(handle)
    })
}

/// `tostring(object)`.
pub(crate) fn describe(runtime: &Rc<Runtime>, handle: AnyUserData) -> mlua::Result<String> {
    let object = handle.borrow::<Handle>()?.get().clone();
    if runtime.check_exposed(&object).is_err() {
        return Ok(format!("<{}>", object.class()));
    }
    runtime.apply_definitions_so_far()?;
    Ok(object.as_class().map_or_else(|| object.to_id().to_string(), |class| class.to_string()))
}

/// `objc[name]`.
pub(crate) fn class_named(
    runtime: &Rc<Runtime>,
    (objc, key): (Table, LuaValue),
) -> mlua::Result<LuaValue> {
    let name = name_in(&key).unwrap_or_default();
    if let Some(class) = Class::named(&name).ok().filter(|&class| runtime.is_exposed(class)) {
        return runtime.handles.handle(&runtime.lua, &class);
    }
    runtime.apply_definitions_so_far()?;
    let classes = runtime.exposed_classes();
    runtime.charge(COST_OF_SEARCH + classes.len() as u64)?;
    let named: Vec<_> = classes.iter().filter(|class| class.name() == name).collect();
    match named[..] {
        [class] => runtime.handles.handle(&runtime.lua, class),
        [first, second, ..] => fail(format_args!(
            "two classes are named `{name}`; write `objc[\"{}\"]` or `objc[\"{}\"]`",
            first.path(),
            second.path()
        )),
        [] => {
            let classes = classes.iter().map(|class| class.name().to_owned());
            let hint = suggestion(&name, classes.chain(names_in(&objc)));
            fail(format_args!("no class named `{name}` is exposed to mods{hint}"))
        }
    }
}

/// The keys of `table` that are names.
pub(crate) fn names_in(table: &Table) -> Vec<String> {
    table.pairs::<LuaValue, LuaValue>().flatten().filter_map(|(key, _)| name_in(&key)).collect()
}
