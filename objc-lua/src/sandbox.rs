//! [`Sandbox`]: the globals that each mod starts with. The library itself is in `sandbox.lua`.

use std::io::Write;
use std::rc::Rc;

use mlua::{Function, IntoLuaMulti, Lua, LuaString, Table, Value as LuaValue};

use crate::budget::CHECK_INTERVAL;
use crate::error::{OWN_CHUNK, fail, message_and_traceback, printable};
use crate::pattern::Search;
use crate::runtime::{Link, Runtime, function};
use crate::{api, members};

/// How many steps of a search, or bytes of a plain one, are worth one instruction.
const STEPS_PER_INSTRUCTION: u64 = 4;
const BYTES_PER_INSTRUCTION: usize = 64;

/// What a caught error is worth in instructions.
const COST_OF_ERROR: u32 = 32;

/// Lua's own globals that mods do not get.
pub(crate) const WITHHELD: [&str; 8] =
    ["debug", "dofile", "io", "loadfile", "os", "package", "require", "warn"];

pub(crate) struct Sandbox {
    new_globals: Function,
    /// What the host has [given](crate::Mods::give) to mods, by name.
    pub(crate) given: Table,
    string_metatable: Table,
    host_string_methods: LuaValue,
}

impl Sandbox {
    pub(crate) fn new(lua: &Lua, link: &Link) -> mlua::Result<Self> {
        for library in ["coroutine", "math", "string", "table", "utf8"] {
            if !lua.globals().raw_get::<LuaValue>(library)?.is_table() {
                return fail(format_args!("mods need Lua's `{library}` library; use `Lua::new`"));
            }
        }
        let given = lua.create_table()?;
        let chunk = lua.load(include_str!("sandbox.lua")).set_name(format!("={OWN_CHUNK}"));
        let (new_globals, string_methods): (Function, Table) =
            chunk.call((host_functions(lua, link)?, &given))?;

        let Some(string_metatable) = lua.type_metatable::<LuaString>() else {
            return fail("mods need strings to have their metatable");
        };
        let host_string_methods = string_metatable.raw_get("__index")?;
        string_metatable.raw_set("__index", string_methods)?;
        Ok(Self { new_globals, given, string_metatable, host_string_methods })
    }

    pub(crate) fn new_globals(&self) -> mlua::Result<Table> {
        self.new_globals.call(())
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        // The key exists, so this allocates nothing and cannot fail.
        _ = self.string_metatable.raw_set("__index", &self.host_string_methods);
    }
}

/// What `sandbox.lua` knows as `host`.
fn host_functions(lua: &Lua, link: &Link) -> mlua::Result<Table> {
    let host = lua.create_table()?;
    host.set("cost_of_error", COST_OF_ERROR)?;
    host.set("cost_of_coroutine", CHECK_INTERVAL)?;
    host.set("withheld", WITHHELD)?;
    host.set("objc", api::table(lua, link)?)?;
    host.set("class_named", function(lua, link, members::class_named)?)?;
    host.set("charge", function(lua, link, |it, cost: f64| it.charge(cost as u64))?)?;
    host.set("is_in_mod", function(lua, link, |it, ()| Ok(it.budget.is_running()))?)?;
    host.set("used_memory", function(lua, link, |it, ()| Ok(it.lua.used_memory()))?)?;
    host.set("collect", function(lua, link, collect)?)?;
    host.set("error_text", function(lua, link, error_text)?)?;
    host.set("print", function(lua, link, print)?)?;
    host.set("rehearse", function(lua, link, rehearse)?)?;
    host.set("find_text", function(lua, link, find_text)?)?;
    Ok(host)
}

fn collect(runtime: &Rc<Runtime>, (): ()) -> mlua::Result<()> {
    runtime.charge((runtime.lua.used_memory() / BYTES_PER_INSTRUCTION) as u64)?;
    runtime.handles.collect(&runtime.lua).map(drop)
}

/// The host's errors reach a script as text, as Lua's own do.
fn error_text(_: &Rc<Runtime>, problem: LuaValue) -> mlua::Result<Option<String>> {
    Ok(problem.as_error().map(|error| message_and_traceback(error).0))
}

fn print(runtime: &Rc<Runtime>, line: LuaString) -> mlua::Result<()> {
    runtime.charge(u64::from(CHECK_INTERVAL) + line.as_bytes().len() as u64)?;
    writeln!(std::io::stdout(), "{}", printable(&line.to_string_lossy())).or_else(fail)
}

/// The index that Lua's `start` stands for: it counts from 1, or from the end if it is negative.
fn start_index(start: Option<i64>, length: usize) -> usize {
    let start = start.unwrap_or(1);
    let distance = usize::try_from(start.unsigned_abs()).unwrap_or(usize::MAX);
    if start < 0 { length.saturating_sub(distance) } else { distance.saturating_sub(1) }
}

type SearchArguments = (LuaString, LuaString, Option<i64>, Option<i64>, bool, Option<u64>);

fn rehearse(runtime: &Rc<Runtime>, arguments: SearchArguments) -> mlua::Result<()> {
    let (text, pattern, start, most_matches, may_be_anchored, steps_per_match) = arguments;
    if !runtime.budget.is_running() {
        return Ok(());
    }
    let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
    let after_anchor = pattern.strip_prefix(b"^").filter(|_| may_be_anchored);
    let search = Search {
        text: &text,
        pattern: after_anchor.unwrap_or(&pattern),
        start: start_index(start, text.len()),
        is_anchored: after_anchor.is_some(),
        most_matches: most_matches.map_or(u64::MAX, |most| most.try_into().unwrap_or(0)),
        steps_per_match: steps_per_match.unwrap_or(0),
    };
    search.rehearse(&|steps| runtime.charge(steps / STEPS_PER_INSTRUCTION))
}

/// `string.find` with no pattern, in linear time.
fn find_text(
    runtime: &Rc<Runtime>,
    (text, wanted, start): (LuaString, LuaString, Option<i64>),
) -> mlua::Result<mlua::MultiValue> {
    let (text, wanted) = (text.as_bytes(), wanted.as_bytes());
    let start = start_index(start, text.len());
    let found = text.get(start..).and_then(|rest| memchr::memmem::find(rest, &wanted));
    let searched = found.unwrap_or(text.len().saturating_sub(start)) + wanted.len();
    runtime.charge((searched / BYTES_PER_INSTRUCTION) as u64)?;
    match found {
        Some(at) => (start + at + 1, start + at + wanted.len()).into_lua_multi(&runtime.lua),
        None => LuaValue::Nil.into_lua_multi(&runtime.lua),
    }
}
