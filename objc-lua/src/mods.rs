//! [`Mods`]: what a host uses.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, Table, Value as LuaValue};
use objc_core::{Class, Id, Object, ObjectType, Value};

use crate::definitions::DefinitionFile;
use crate::error::{ModError, fail};
use crate::limits::{Limits, MAX_SOURCE};
use crate::runtime::Runtime;

/// The most collections in one [`Mods::collect`]. Each may free objects that the last one's held.
const MAX_COLLECTIONS: usize = 8;

/// The mods of one Lua state. Dropping this unloads them, and releases every object that Lua has.
///
/// Their methods run on the thread that made this. A send to one from another thread fails.
pub struct Mods {
    runtime: Rc<Runtime>,
}

impl Mods {
    /// Prepares `lua` for mods, with the default [`Limits`] and no class exposed.
    ///
    /// This takes the state's hook, which the host must then leave alone, and guards the methods of
    /// strings. Call it before making any coroutine, since an earlier one would not be counted.
    ///
    /// # Errors
    /// If the state has a `Mods` already, or lacks one of Lua's safe libraries.
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self { runtime: Runtime::new(lua)? })
    }

    /// Lets mods name, make, subclass and patch `class` and its subclasses, through their `pub`
    /// methods. An object of any other class is opaque to them: they can only hand it back.
    ///
    /// # Errors
    /// If `class` is a metaclass.
    pub fn expose(&self, class: Class) -> mlua::Result<()> {
        if class.is_metaclass() {
            return fail("a metaclass cannot be exposed; its class brings the class methods");
        }
        self.runtime.exposed.borrow_mut().insert(class);
        Ok(())
    }

    /// The one Lua value that stands for `object`. Mods see the host's globals, so that is one
    /// place to put it.
    ///
    /// # Errors
    /// If its class is not [exposed](Self::expose).
    pub fn wrap(&self, object: &Object) -> mlua::Result<LuaValue> {
        self.runtime.check_exposed(object)?;
        self.runtime.handles.handle(&self.runtime.lua, object)
    }

    /// The object that `value` stands for, if it is a `T`.
    pub fn object<T: ObjectType + ?Sized>(&self, value: &LuaValue) -> Option<Id<T>> {
        Id::downcast(crate::handles::object_of(value)?).ok()
    }

    /// `value` as a script would get it from a method.
    ///
    /// # Errors
    /// If it nests too deeply, or is a map with a key that Lua does not allow.
    pub fn to_lua(&self, value: &Value) -> mlua::Result<LuaValue> {
        self.runtime.to_lua(value)
    }

    /// `value` as a method would get it from a script.
    ///
    /// # Errors
    /// If it holds a function, a coroutine, text that is not UTF-8, or itself.
    pub fn to_value(&self, value: &LuaValue) -> mlua::Result<Value> {
        self.runtime.to_rust(value)
    }

    /// Gives a global to the mods that are loaded from now on. Unlike one of the host's own globals,
    /// it may be one that mods do not get, such as `os`, or replace one, such as `print`.
    ///
    /// # Errors
    /// If `value` does not convert.
    pub fn give(&self, name: &str, value: impl IntoLua) -> mlua::Result<()> {
        self.runtime.sandbox.given.raw_set(name, value)
    }

    /// Runs `source`, and applies all that it defines as the [patch](objc_core::Patch) `name`. That
    /// takes the place of a mod with the same name, whose objects keep their state.
    ///
    /// # Errors
    /// If the script fails or its patch does not fit. The earlier version then stays. Messages that
    /// the script sent before it failed are not undone.
    pub fn load(&self, name: &str, source: impl AsRef<[u8]>) -> Result<(), ModError> {
        self.runtime.load(name, &format!("{name}.lua"), source.as_ref())
    }

    /// [Loads](Self::load) a file, as the mod that is named after it: `mods/ogres.lua` is `ogres`.
    ///
    /// # Errors
    /// As [`load`](Self::load), or if the file cannot be read.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<(), ModError> {
        let path = path.as_ref();
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = path.display().to_string();
        let mut source = Vec::new();
        let most = MAX_SOURCE as u64 + 1;
        match File::open(path).and_then(|it| it.take(most).read_to_end(&mut source)) {
            Ok(_) => self.runtime.load(&name, &file, &source),
            Err(error) => {
                let message = format!("the file cannot be read: {error}");
                Err(ModError { name: name.into_owned(), file, line: None, message })
            }
        }
    }

    /// Removes a mod's methods, wrappers, classes and observers, and the state of its objects. Those
    /// objects keep what they inherit. A call that is under way finishes.
    ///
    /// # Errors
    /// If no mod has that name, or it is still loading.
    pub fn unload(&self, name: &str) -> Result<(), ModError> {
        self.runtime.unload(name)
    }

    /// The names of the loaded mods, sorted.
    pub fn names(&self) -> Vec<String> {
        self.runtime.mods.borrow().keys().cloned().collect()
    }

    /// The globals of a loaded mod. A function in there is under no limit unless it is run by
    /// [`call`](Self::call) or [`within`](Self::within), and neither is a metamethod of a table in there.
    pub fn globals(&self, name: &str) -> Option<Table> {
        Some(self.runtime.loaded(name)?.globals.clone())
    }

    /// Calls the global function `function` of the mod `name`, within the limits.
    ///
    /// # Errors
    /// If there is no such mod or function, it fails, or its results do not convert.
    pub fn call<R: FromLuaMulti>(
        &self,
        name: &str,
        function: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, ModError> {
        let script = self.runtime.loaded(name).ok_or_else(|| self.runtime.not_loaded(name))?;
        let Ok(function) = script.globals.raw_get::<Function>(function) else {
            let hint =
                crate::error::suggestion(function, crate::members::names_in(&script.globals));
            return Err(script.error(None, format!("it has no global function `{function}`{hint}")));
        };
        let outcome = self.runtime.enter(&script, || function.call(arguments));
        outcome.map_err(|error| script.explain(&self.runtime, Some(&function), &error))
    }

    /// Runs `body` as the mod `name`, within the limits. Use it to call a function, or index a table,
    /// that the mod has handed to the host.
    ///
    /// # Errors
    /// If there is no such mod, or `body` fails.
    pub fn within<R>(
        &self,
        name: &str,
        body: impl FnOnce() -> mlua::Result<R>,
    ) -> Result<R, ModError> {
        let script = self.runtime.loaded(name).ok_or_else(|| self.runtime.not_loaded(name))?;
        self.runtime
            .enter(&script, body)
            .map_err(|error| script.explain(&self.runtime, None, &error))
    }

    /// Has `handler` told of each error in a mod's method, wrapper or observer, after which the call
    /// goes on as if that function were not there. Until then, they are printed to standard error.
    pub fn on_error(&self, handler: impl Fn(ModError) + 'static) {
        self.runtime.on_error.replace(Rc::new(handler));
    }

    /// The bounds on what mods use.
    pub fn limits(&self) -> Limits {
        self.runtime.budget.limits()
    }

    /// Sets the bounds on what mods use. Set them before loading mods: a coroutine that was made
    /// while nothing was counted stays uncounted.
    pub fn set_limits(&self, limits: Limits) {
        self.runtime.budget.set_limits(&self.runtime.lua, limits);
    }

    /// Frees, now, the objects that neither Rust nor a script can reach. That also happens by itself
    /// as scripts allocate.
    ///
    /// # Errors
    /// If Lua's collector fails.
    pub fn collect(&self) -> mlua::Result<()> {
        self.runtime.report_missed();
        for _ in 0..MAX_COLLECTIONS {
            if !self.runtime.handles.collect(&self.runtime.lua)? {
                break;
            }
        }
        Ok(())
    }

    /// A definition file for the Lua language server, with `objc` and every exposed class. Saved
    /// beside the mods, it gives their authors completion, types and documentation.
    pub fn definitions(&self) -> String {
        DefinitionFile::new(self.runtime.exposed_classes()).to_string()
    }
}

impl Drop for Mods {
    fn drop(&mut self) {
        for name in self.names() {
            _ = self.unload(&name);
        }
    }
}

impl fmt::Debug for Mods {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mods").field(&self.names()).finish()
    }
}
