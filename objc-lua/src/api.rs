//! The functions of a mod's `objc` table.

use std::rc::Rc;

use mlua::{Function, Lua, MultiValue, Table, Value as LuaValue};
use objc_core::Class;

use crate::error::{OWN_CHUNK, fail};
use crate::handles::object_of;
use crate::members::name_in;
use crate::runtime::{Link, Runtime, function};
use crate::{body, define, observe};

/// Makes `objc.super` from the function that sends.
const SUPER: &str = "
    local send, setmetatable = ..., setmetatable
    local metatable = { __metatable = false }
    function metatable.__index(_, name)
      return function(super, ...) return send(super, name, ...) end
    end
    return function(class, self) return setmetatable({ class, self }, metatable) end
";

pub(crate) fn table(lua: &Lua, link: &Link) -> mlua::Result<Table> {
    let make_super = lua.load(SUPER).set_name(format!("={OWN_CHUNK}"));
    lua.create_table_from([
        ("after", function(lua, link, after)?),
        ("before", function(lua, link, before)?),
        ("class", function(lua, link, class)?),
        ("class_method", function(lua, link, class_method)?),
        ("class_of", function(lua, link, class_of)?),
        ("observe", function(lua, link, observe::observe)?),
        ("super", make_super.call(function(lua, link, send_to_super)?)?),
        ("wrap", function(lua, link, wrap)?),
    ])
}

fn expect_class(runtime: &Runtime, value: &LuaValue, usage: &str) -> mlua::Result<Class> {
    let Some(class) = object_of(value).and_then(|object| object.as_class()) else {
        return fail(format_args!("expected a class, got {}; write `{usage}`", value.type_name()));
    };
    runtime.check_exposed(&class)?;
    Ok(class)
}

fn expect_name(value: &LuaValue, usage: &str) -> mlua::Result<String> {
    name_in(value).map_or_else(|| fail(format_args!("expected a name; write `{usage}`")), Ok)
}

fn after(runtime: &Rc<Runtime>, other: LuaValue) -> mlua::Result<()> {
    let other = expect_name(&other, "objc.after(\"weapons\")")?;
    define::defining_script(runtime)?.definitions.borrow_mut().after.push(other);
    Ok(())
}

fn before(runtime: &Rc<Runtime>, other: LuaValue) -> mlua::Result<()> {
    let other = expect_name(&other, "objc.before(\"armor\")")?;
    define::defining_script(runtime)?.definitions.borrow_mut().before.push(other);
    Ok(())
}

fn class(
    runtime: &Rc<Runtime>,
    (name, superclass): (LuaValue, LuaValue),
) -> mlua::Result<LuaValue> {
    let usage = "objc.class(\"Name\", objc.Superclass)";
    let name = expect_name(&name, usage)?;
    let class = define::class(runtime, &name, expect_class(runtime, &superclass, usage)?)?;
    runtime.handles.handle(&runtime.lua, &class)
}

fn class_method(
    runtime: &Rc<Runtime>,
    (class, name, body): (LuaValue, LuaValue, Function),
) -> mlua::Result<()> {
    let usage = "objc.class_method(Class, \"name\", function(class) ... end)";
    let class = expect_class(runtime, &class, usage)?;
    define::method_on(runtime, class.metaclass(), &expect_name(&name, usage)?, body)
}

fn wrap(
    runtime: &Rc<Runtime>,
    (class, name, body): (LuaValue, LuaValue, Function),
) -> mlua::Result<()> {
    let usage = "objc.wrap(Class, \"name\", function(original, self) ... end)";
    let class = expect_class(runtime, &class, usage)?;
    define::wrapper(runtime, class, &expect_name(&name, usage)?, body)
}

/// Nil for anything but an instance of an exposed class.
fn class_of(runtime: &Rc<Runtime>, value: LuaValue) -> mlua::Result<LuaValue> {
    match object_of(&value).map(|object| object.class()) {
        Some(class) if !class.is_metaclass() && runtime.is_exposed(class) => {
            runtime.handles.handle(&runtime.lua, &class)
        }
        _ => Ok(LuaValue::Nil),
    }
}

fn send_to_super(
    runtime: &Rc<Runtime>,
    (pair, name, mut arguments): (LuaValue, LuaValue, MultiValue),
) -> mlua::Result<LuaValue> {
    let usage = "objc.super(Class, self):name(...)";
    let misuse = || fail(format_args!("write `{usage}`"));
    let LuaValue::Table(pair) = pair else { return misuse() };
    let class = expect_class(runtime, &pair.raw_get(1)?, usage)?;
    let Some(receiver) = object_of(&pair.raw_get(2)?) else { return misuse() };
    let name = expect_name(&name, usage)?;
    body::call_super(runtime, class, &receiver, &name, arguments.make_contiguous())
}
