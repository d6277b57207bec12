//! `objc.observe`.
//!
//! An observer's function is kept in Lua, under the object's handle. So a function that refers to
//! the object does not keep it alive.

use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use mlua::{AnyUserData, Function, Table, Value as LuaValue};
use objc_core::{Change, Class, ThreadBound, Value};

use crate::access;
use crate::error::{ModError, fail};
use crate::handles::Handle;
use crate::limits::{MAX_OBSERVERS, MAX_REPORTS};
use crate::runtime::{Link, Runtime, function};
use crate::script::Script;

/// What starting an observer is worth in instructions.
const COST_OF_OBSERVING: u64 = 128;

struct Observer {
    runtime: Weak<Runtime>,
    script: Weak<Script>,
    /// Its key among the script's observers of the object. The entry is a userdata that holds the
    /// `Observation`, and has the function as its user value.
    number: i64,
}

/// Errors about changes that were made on other threads, which wait for the mods' own thread.
#[derive(Default)]
pub(crate) struct Missed {
    errors: Mutex<Vec<ModError>>,
    is_any: AtomicBool,
}

impl Missed {
    #[inline]
    pub(crate) fn is_any(&self) -> bool {
        self.is_any.load(Ordering::Relaxed)
    }

    fn add(&self, error: &ModError) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.len() < MAX_REPORTS as usize && !errors.contains(error) {
            errors.push(error.clone());
        }
        self.is_any.store(true, Ordering::Relaxed);
    }

    pub(crate) fn take(&self) -> Vec<ModError> {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        self.is_any.store(false, Ordering::Relaxed);
        std::mem::take(&mut errors)
    }
}

/// Returns the function that stops the observer.
pub(crate) fn observe(
    runtime: &Rc<Runtime>,
    (handle, path, callback): (AnyUserData, String, Function),
) -> mlua::Result<Function> {
    static NUMBERS: AtomicI64 = AtomicI64::new(0);

    let Runtime { lua, handles, .. } = &**runtime;
    let script = runtime.current_script()?;
    if !script.is_live.get() {
        return fail("this version of the mod has been unloaded");
    }
    let object = handle.borrow::<Handle>()?.get().clone();
    runtime.check_exposed(&object)?;
    runtime.charge(COST_OF_OBSERVING + path.len() as u64)?;
    runtime.apply_definitions_so_far()?;
    check_path(runtime, object.class(), &path)?;

    handles.anchor(lua, &handle, runtime.budget.limits().memory)?;
    let entries = match script.observers.raw_get(&handle)? {
        Some(entries) => entries,
        None => lua.create_table()?,
    };
    script.observers.raw_set(&handle, &entries)?;
    if entries.pairs::<i64, LuaValue>().count() >= MAX_OBSERVERS {
        return fail(format_args!(
            "a mod may have {MAX_OBSERVERS} observers on an object, no more"
        ));
    }

    let number = NUMBERS.fetch_add(1, Ordering::Relaxed);
    let observer = ThreadBound::new(Observer {
        runtime: Rc::downgrade(runtime),
        script: Rc::downgrade(&script),
        number,
    });
    let missed = Arc::clone(&runtime.missed);
    let missed_error = script.error(
        callback.info().line_defined,
        format!("an observer missed a change to `{path}`, which was made on another thread"),
    );
    let observation = object.observe(path.as_str(), move |change| match observer.get() {
        Some(observer) => observer.notify(&change),
        None => missed.add(&missed_error),
    });
    let entry = handles.hold(lua, observation.or_else(fail)?)?;
    entry.set_user_value(callback)?;
    entries.raw_set(number, entry)?;

    // Bound in Lua, where the collector sees it.
    let stop = |runtime: &Rc<Runtime>, (entries, number): (Table, i64)| {
        stop(&entries, number)?;
        runtime.handles.drop_released();
        Ok(())
    };
    function(lua, &Link::to(runtime), stop)?.bind((entries, number))
}

/// Checks that each key is an open property, and each but the last leads to an exposed class.
fn check_path(runtime: &Runtime, mut class: Class, path: &str) -> mlua::Result<()> {
    let mut keys = path.split('.').peekable();
    while let Some(key) = keys.next() {
        let Some(getter) = access::getter(class, key) else {
            if access::selectors_named(key).any(|selector| access::is_open(class, selector)) {
                return fail(format_args!("`{key}` is a method; only a property can be observed"));
            }
            return fail(access::unknown_member(class, key));
        };
        if keys.peek().is_some() {
            let next = class.method_signature(getter).and_then(|it| it.result().object_class());
            let Some(next) = next.filter(|&next| runtime.is_exposed(next)) else {
                return fail(format_args!("`{key}` is not declared to be of an exposed class"));
            };
            class = next;
        }
    }
    Ok(())
}

impl Observer {
    fn notify(&self, change: &Change<'_, Value>) {
        let (Some(runtime), Some(script)) = (self.runtime.upgrade(), self.script.upgrade()) else {
            return;
        };
        let Ok(Some(callback)) = self.find(&runtime, &script, change) else { return };
        let mut is_spent = false;
        let outcome = runtime.enter(&script, || {
            let old = runtime.to_lua(change.old.as_ref().unwrap_or(&Value::Nil))?;
            let outcome = callback.call::<()>((old, runtime.to_lua(&change.new)?));
            is_spent = runtime.budget.is_spent();
            outcome
        });
        if let Err(error) = outcome {
            // Each of the others could otherwise hold up this one change for as long again. Inside
            // another script they share its limit, and that one may be to blame.
            if is_spent && !runtime.budget.is_running() {
                stop_all(&script);
            }
            runtime.report(&script, &callback, &error);
        }
    }

    /// The observer's function, unless it has been stopped.
    fn find(
        &self,
        runtime: &Runtime,
        script: &Script,
        change: &Change<'_, Value>,
    ) -> mlua::Result<Option<Function>> {
        let handle = runtime.handles.handle(&runtime.lua, change.object)?;
        let Some(entries) = script.observers.raw_get::<Option<Table>>(handle)? else {
            return Ok(None);
        };
        let entry: Option<AnyUserData> = entries.raw_get(self.number)?;
        entry.map(|entry| entry.user_value()).transpose()
    }
}

fn stop(entries: &Table, number: i64) -> mlua::Result<()> {
    let Some(entry) = entries.raw_get::<Option<AnyUserData>>(number)? else { return Ok(()) };
    entries.raw_set(number, LuaValue::Nil)?;
    entry.destroy()
}

pub(crate) fn stop_all(script: &Script) {
    // An entry fails to stop only if Lua has finalized it already.
    _ = script.observers.for_each(|_: LuaValue, entries: Table| {
        entries.for_each(|number, _: LuaValue| stop(&entries, number).or(Ok(())))
    });
}
