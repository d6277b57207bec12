//! [`Runtime`]: all that a [`Mods`](crate::Mods) holds, and the way into and out of Lua.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua};
use objc_core::Class;

use crate::budget::Budget;
use crate::error::{ModError, fail, locate, panic_message};
use crate::handles::Handles;
use crate::limits::{Limits, MAX_REPORTS};
use crate::observe::Missed;
use crate::sandbox::Sandbox;
use crate::script::Script;

/// Lua's functions and the patches' bodies refer to this weakly. No `RefCell` here is borrowed while
/// a script or a method runs.
pub(crate) struct Runtime {
    pub(crate) mods: RefCell<BTreeMap<String, Rc<Script>>>,
    /// The script that is running, innermost.
    current: RefCell<Option<Rc<Script>>>,
    /// The script that is being loaded.
    pub(crate) loading: RefCell<Option<Rc<Script>>>,
    /// Whether that has defined something that is not applied yet.
    pub(crate) has_unapplied: Cell<bool>,
    /// The classes that the host named.
    pub(crate) exposed: RefCell<HashSet<Class>>,
    /// The classes that mods have defined, each with the name of its mod.
    pub(crate) script_classes: RefCell<HashMap<Class, String>>,
    /// For each mod's name, the classes and selectors that it has invented.
    pub(crate) new_names: RefCell<HashMap<String, HashSet<String>>>,
    pub(crate) on_error: RefCell<Rc<dyn Fn(ModError)>>,
    /// How many errors have been reported since the host last entered a script.
    reports: Cell<u32>,
    pub(crate) missed: Arc<Missed>,
    pub(crate) handles: Handles,
    pub(crate) sandbox: Sandbox,
    pub(crate) budget: Rc<Budget>,
    pub(crate) lua: Lua,
}

/// Marks a Lua state that has a runtime.
struct InUse;

impl Runtime {
    pub(crate) fn new(lua: &Lua) -> mlua::Result<Rc<Self>> {
        if lua.app_data_ref::<InUse>().is_some() {
            return fail("this Lua state has a `Mods` already; share it, or make another state");
        }
        // Lua's functions need the runtime's address before it exists, and making them can fail.
        let link = Link::default();
        let runtime = Rc::new(Self {
            mods: RefCell::default(),
            current: RefCell::default(),
            loading: RefCell::default(),
            has_unapplied: Cell::new(false),
            exposed: RefCell::default(),
            script_classes: RefCell::default(),
            new_names: RefCell::default(),
            on_error: RefCell::new(Rc::new(|error| eprintln!("{error}"))),
            reports: Cell::new(0),
            missed: Arc::default(),
            handles: Handles::new(lua, &link)?,
            sandbox: Sandbox::new(lua, &link)?,
            budget: Rc::default(),
            lua: lua.clone(),
        });
        link.0.get_or_init(|| Rc::downgrade(&runtime));
        runtime.budget.set_limits(lua, Limits::default());
        lua.set_app_data(InUse);
        Ok(runtime)
    }

    pub(crate) fn is_exposed(&self, class: Class) -> bool {
        let exposed = self.exposed.borrow();
        class.ancestry().any(|ancestor| exposed.contains(&ancestor))
    }

    /// Every class that scripts can name, by name and path.
    pub(crate) fn exposed_classes(&self) -> Vec<Class> {
        let mut classes = Class::all();
        classes.retain(|&class| self.is_exposed(class));
        classes.sort_by_key(|class| (class.name(), class.path()));
        classes
    }

    pub(crate) fn charge(&self, instructions: u64) -> mlua::Result<()> {
        self.budget.charge(&self.lua, instructions)
    }

    pub(crate) fn current_script(&self) -> mlua::Result<Rc<Script>> {
        self.current.borrow().clone().map_or_else(|| fail("only a mod can do this"), Ok)
    }

    /// Runs `body`, which calls into `script`, within the limits.
    #[inline]
    pub(crate) fn enter<R>(
        &self,
        script: &Rc<Script>,
        body: impl FnOnce() -> mlua::Result<R>,
    ) -> mlua::Result<R> {
        let is_outermost = !self.budget.is_running();
        if is_outermost {
            self.reports.set(0);
        }
        let running = self.budget.enter(&self.lua)?;
        let outer = self.current.replace(Some(Rc::clone(script)));
        // A panic comes from a function that the host gave to Lua.
        let outcome = catch_panic(body);
        self.current.replace(outer);
        drop(running);
        if is_outermost {
            self.handles.drop_released();
            self.report_missed();
        }
        outcome
    }

    /// Tells the host that `function`, which is in `script`, has failed.
    #[cold]
    pub(crate) fn report(&self, script: &Script, function: &Function, error: &mlua::Error) {
        self.reports.update(|count| count.saturating_add(1));
        if self.reports.get() <= MAX_REPORTS {
            self.tell_host(script.explain(self, Some(function), error));
        }
    }

    pub(crate) fn tell_host(&self, error: ModError) {
        let handler = Rc::clone(&self.on_error.borrow());
        handler(error);
    }

    /// Tells the host of the changes that observers have missed.
    #[inline]
    pub(crate) fn report_missed(&self) {
        if self.missed.is_any() {
            self.missed.take().into_iter().for_each(|error| self.tell_host(error));
        }
    }
}

/// A call that is under way keeps the runtime, and so its limits, when the host drops its `Mods`.
impl Drop for Runtime {
    fn drop(&mut self) {
        _ = self.handles.release_all();
        self.budget.set_limits(&self.lua, Limits::NONE);
        self.lua.remove_app_data::<InUse>();
    }
}

/// How Lua's functions find the runtime.
#[derive(Clone, Default)]
pub(crate) struct Link(Rc<std::cell::OnceCell<Weak<Runtime>>>);

impl Link {
    pub(crate) fn to(runtime: &Rc<Runtime>) -> Self {
        Self(Rc::new(Rc::downgrade(runtime).into()))
    }
}

/// Makes a Lua function, in which a panic is a Lua error and every error names the script's line.
pub(crate) fn function<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    link: &Link,
    body: impl Fn(&Rc<Runtime>, A) -> mlua::Result<R> + 'static,
) -> mlua::Result<Function> {
    let link = link.clone();
    lua.create_function(move |_, arguments| {
        let Some(runtime) = link.0.get().and_then(Weak::upgrade) else {
            return fail("the `Mods` that this belongs to has been dropped");
        };
        catch_panic(|| body(&runtime, arguments)).map_err(|error| locate(&runtime.lua, error))
    })
}

#[inline]
fn catch_panic<R>(body: impl FnOnce() -> mlua::Result<R>) -> mlua::Result<R> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| fail(panic_message(&*payload)))
}
