//! [`Script`]: one version of one mod, and loading it as a patch.
//!
//! While a script loads, what it defines is only listed. The list is applied when the script ends,
//! or earlier if it sends a message, which must find what it has defined so far. Until the end, the
//! earlier version fills in the rest, and if the script fails, the earlier version is applied again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use foldhash::HashSet;
use mlua::chunk::ChunkMode;
use mlua::{Function, Table};
use objc_core::{AppliedPatch, Class, Imp, Patch, Sel};

use crate::access;
use crate::error::{ModError, fail, message_and_traceback, split_place, suggestion};
use crate::handles::weak_table;
use crate::limits::{MAX_NAME, MAX_SOURCE};
use crate::members::names_in;
use crate::runtime::Runtime;

/// What applying one definition is worth in instructions.
const COST_OF_APPLYING: u64 = 16;

pub(crate) struct Script {
    pub(crate) name: String,
    file: String,
    /// The file as Lua's messages give it.
    chunk: String,
    pub(crate) globals: Table,
    pub(crate) definitions: RefCell<Definitions>,
    /// For each handle, weakly, a table of the script's observers of it.
    pub(crate) observers: Table,
    /// False once the script has been replaced or unloaded, or has failed to load.
    pub(crate) is_live: Cell<bool>,
    /// The patch, once any of the definitions have been applied.
    applied: RefCell<Option<AppliedPatch>>,
}

#[derive(Clone, Default)]
pub(crate) struct Definitions {
    pub(crate) after: Vec<String>,
    pub(crate) before: Vec<String>,
    pub(crate) classes: Vec<Class>,
    pub(crate) methods: Vec<MethodDefinition>,
}

#[derive(Clone)]
pub(crate) struct MethodDefinition {
    pub(crate) class: Class,
    pub(crate) selector: Sel,
    pub(crate) is_wrapper: bool,
    pub(crate) imp: Imp,
}

impl Definitions {
    pub(crate) fn count(&self) -> usize {
        self.after.len() + self.before.len() + self.classes.len() + self.methods.len()
    }

    /// Adds what `earlier` defines and these do not.
    fn fill_in(&mut self, earlier: &Self) {
        let key = |method: &MethodDefinition| (method.class, method.selector, method.is_wrapper);
        let defined: HashSet<_> = self.methods.iter().map(key).collect();
        self.methods
            .extend(earlier.methods.iter().filter(|it| !defined.contains(&key(it))).cloned());
        let defined: HashSet<_> = self.classes.iter().copied().collect();
        self.classes.extend(earlier.classes.iter().filter(|it| !defined.contains(it)));
        if self.after.is_empty() && self.before.is_empty() {
            self.after.clone_from(&earlier.after);
            self.before.clone_from(&earlier.before);
        }
    }

    fn apply(self, name: &str) -> mlua::Result<AppliedPatch> {
        let mut patch = Patch::new(name);
        patch = self.after.iter().fold(patch, |patch, other| patch.after(other));
        patch = self.before.iter().fold(patch, |patch, other| patch.before(other));
        for class in self.classes {
            let superclass = class.superclass().expect("a mod's class is no root");
            patch.define_class(class.name(), superclass).or_else(fail)?;
        }
        for MethodDefinition { class, selector, is_wrapper, imp } in self.methods {
            patch = if is_wrapper {
                patch.intercept(class, selector, imp)
            } else {
                patch.replace_method(class, selector, imp)
            };
        }
        patch.apply().or_else(fail)
    }
}

impl Script {
    fn apply(&self, definitions: Definitions) -> mlua::Result<()> {
        let applied = definitions.apply(&self.name)?;
        self.applied.replace(Some(applied));
        Ok(())
    }

    /// Takes away all that the script has installed. A call that is under way finishes.
    fn retire(&self) {
        self.is_live.set(false);
        drop(self.applied.take());
        drop(self.definitions.take());
        crate::observe::stop_all(self);
    }

    /// `error`, which came out of `function`, in the terms of this script's file.
    #[cold]
    pub(crate) fn explain(
        &self,
        runtime: &Runtime,
        function: Option<&Function>,
        error: &mlua::Error,
    ) -> ModError {
        let (text, traceback) = message_and_traceback(error);
        let (line, message) = match split_place(&text, &self.chunk) {
            Some((line, message)) => (Some(line), message),
            None => {
                let frame = traceback.lines().find_map(|it| split_place(it.trim(), &self.chunk));
                (frame.map(|(line, _)| line).or_else(|| function?.info().line_defined), &*text)
            }
        };
        let message = format!("{message}{}", self.hint(runtime, message).unwrap_or_default());
        self.error(line, message)
    }

    pub(crate) fn error(&self, line: Option<usize>, message: String) -> ModError {
        ModError { name: self.name.clone(), file: self.file.clone(), line, message }
    }

    /// The nearest name, if `message` is Lua's about a name that was nil.
    fn hint(&self, runtime: &Runtime, message: &str) -> Option<String> {
        let (_, culprit) = message.strip_suffix("')")?.rsplit_once("a nil value (")?;
        let (kind, name) = culprit.split_once(" '").filter(|(_, name)| name.len() <= MAX_NAME)?;
        let mut known = Vec::new();
        if kind == "global" {
            known.extend(names_in(&self.globals));
            let of_host = names_in(&runtime.lua.globals()).into_iter();
            known.extend(of_host.filter(|it| !crate::sandbox::WITHHELD.contains(&it.as_str())));
        } else if matches!(kind, "method" | "field") {
            let classes = runtime.handles.classes_met().into_iter();
            let methods =
                classes.filter(|&it| runtime.has_state(it)).flat_map(access::open_methods);
            known.extend(methods.map(|method| access::lua_name(method.selector()).to_owned()));
        }
        Some(suggestion(name, known))
    }
}

impl Runtime {
    pub(crate) fn load(&self, name: &str, file: &str, source: &[u8]) -> Result<(), ModError> {
        let script = self.new_script(name, file, source.len()).map_err(|error| ModError {
            name: name.to_owned(),
            file: file.to_owned(),
            line: None,
            message: message_and_traceback(&error).0,
        })?;
        self.loading.replace(Some(Rc::clone(&script)));
        let ran = self.enter(&script, || {
            let chunk = self.lua.load(without_preamble(source)).set_mode(ChunkMode::Text);
            chunk
                .set_name(format!("@{}", script.chunk))
                .set_environment(script.globals.clone())
                .exec()
        });
        self.loading.take();
        self.has_unapplied.set(false);

        let definitions = script.definitions.borrow().clone();
        let outcome = ran.and_then(|()| script.apply(definitions));
        let outcome = outcome.map_err(|error| script.explain(self, None, &error));
        if outcome.is_ok() {
            let earlier = self.mods.borrow_mut().insert(name.to_owned(), script);
            earlier.inspect(|earlier| earlier.retire());
        } else {
            self.roll_back(&script);
        }
        self.tidy_up(name);
        outcome
    }

    fn new_script(&self, name: &str, file: &str, size: usize) -> mlua::Result<Rc<Script>> {
        if name.trim().is_empty() || name.len() > MAX_NAME || name.contains(char::is_control) {
            return fail(format_args!(
                "a mod needs a name of 1 to {MAX_NAME} bytes, with no control characters"
            ));
        }
        if size > MAX_SOURCE {
            return fail(format_args!("a mod may have no more than {MAX_SOURCE} bytes"));
        }
        self.check_not_loading()?;
        if self.loaded(name).is_none() && Patch::named(name).is_some() {
            return fail("the host or another `Mods` has a patch of that name; rename the mod");
        }
        // Lua cuts a longer name short in its messages.
        let chunk = format!("{}.lua", &name[..name.floor_char_boundary(48)]);
        Ok(Rc::new(Script {
            name: name.to_owned(),
            file: file.to_owned(),
            chunk,
            globals: self.sandbox.new_globals()?,
            definitions: RefCell::default(),
            observers: weak_table(&self.lua, "k")?,
            is_live: Cell::new(true),
            applied: RefCell::default(),
        }))
    }

    fn check_not_loading(&self) -> mlua::Result<()> {
        match &*self.loading.borrow() {
            Some(script) => fail(format_args!("wait until the mod `{}` has loaded", script.name)),
            None => Ok(()),
        }
    }

    pub(crate) fn loaded(&self, name: &str) -> Option<Rc<Script>> {
        self.mods.borrow().get(name).cloned()
    }

    fn roll_back(&self, failed: &Script) {
        let was_applied = failed.applied.borrow().is_some();
        if let Some(earlier) = self.loaded(&failed.name).filter(|_| was_applied) {
            let definitions = earlier.definitions.borrow().clone();
            // It fails only if another thread has changed the classes meanwhile.
            if let Err(error) = earlier.apply(definitions) {
                self.mods.borrow_mut().remove(&earlier.name);
                earlier.retire();
                self.tell_host(earlier.explain(self, None, &error));
            }
        }
        failed.retire();
    }

    /// Brings what is known of classes into line with the version of the mod that is now loaded.
    fn tidy_up(&self, name: &str) {
        let classes = self.loaded(name).map(|it| it.definitions.borrow().classes.clone());
        let classes: HashSet<_> = classes.into_iter().flatten().collect();
        let mut script_classes = self.script_classes.borrow_mut();
        let count = script_classes.len();
        script_classes.retain(|class, owner| owner != name || classes.contains(class));
        let has_lost_classes = script_classes.len() < count;
        drop(script_classes);

        // Both only empty tables, which needs no memory.
        _ = self.handles.forget_members();
        if has_lost_classes {
            _ = self.handles.retain_states(|class| self.has_state(class));
        }
        self.handles.drop_released();
    }

    pub(crate) fn unload(&self, name: &str) -> Result<(), ModError> {
        if let Some(script) = self.loading.borrow().as_ref().filter(|it| it.name == name) {
            return Err(script.error(None, "it cannot be unloaded until it has loaded".to_owned()));
        }
        let removed = self.mods.borrow_mut().remove(name);
        removed.ok_or_else(|| self.not_loaded(name))?.retire();
        self.tidy_up(name);
        Ok(())
    }

    pub(crate) fn not_loaded(&self, name: &str) -> ModError {
        let hint = suggestion(name, self.mods.borrow().keys());
        let message = format!("no mod of that name is loaded{hint}");
        ModError { name: name.to_owned(), file: format!("{name}.lua"), line: None, message }
    }

    /// Lets the script that is being loaded use what it has defined.
    #[inline]
    pub(crate) fn apply_definitions_so_far(&self) -> mlua::Result<()> {
        if self.has_unapplied.get() { self.apply_unfinished() } else { Ok(()) }
    }

    #[cold]
    fn apply_unfinished(&self) -> mlua::Result<()> {
        let script = self.loading.borrow().clone().expect("only a loading script defines anything");
        let mut definitions = script.definitions.borrow().clone();
        if let Some(earlier) = self.loaded(&script.name) {
            definitions.fill_in(&earlier.definitions.borrow());
        }
        self.charge(definitions.count() as u64 * COST_OF_APPLYING)?;
        script.apply(definitions)?;
        self.has_unapplied.set(false);
        self.handles.forget_members()
    }
}

/// `source` without a byte-order mark or a `#!` line, and with its lines numbered as before.
fn without_preamble(source: &[u8]) -> &[u8] {
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    if !source.starts_with(b"#") {
        return source;
    }
    &source[memchr::memchr2(b'\r', b'\n', source).unwrap_or(source.len())..]
}
