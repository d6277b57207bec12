//! [`Budget`]: holds running scripts to their [`Limits`].
//!
//! Instructions and time are both measured as a share of their limit, and the larger share counts.
//! The outermost script may use all of it. A script that is called from another may use most of what
//! is left, so that if it never ends, its caller still has enough to finish.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

use mlua::{HookTriggers, Lua, VmState};

use crate::error::{fail, locate};
use crate::limits::{Limits, MAX_STACK};

/// How many instructions Lua runs between two checks.
pub(crate) const CHECK_INTERVAL: u32 = 128;

/// How much of the caller's remaining share a nested script may use.
const NESTED_SHARE: f64 = 15.0 / 16.0;

#[derive(Default)]
pub(crate) struct Budget {
    limits: Cell<Limits>,
    /// How many scripts are running, one inside the other.
    depth: Cell<u32>,
    instructions: Cell<u64>,
    /// Set at the first check, so that a short call never reads the clock.
    started: Cell<Option<Instant>>,
    /// The share that has been used.
    used: Cell<f64>,
    /// The share at which the innermost script is stopped.
    ceiling: Cell<f64>,
    /// Whether Lua now checks before every instruction.
    is_stopping: Cell<bool>,
    /// An address in the stack frame that entered the outermost script.
    stack_base: Cell<usize>,
}

/// Counts a script as running until it is dropped.
pub(crate) struct Running<'a> {
    budget: &'a Rc<Budget>,
    lua: &'a Lua,
    outer_ceiling: f64,
    /// The host's own limit on memory, if this script replaced it.
    outer_memory: Option<usize>,
}

impl Budget {
    pub(crate) fn limits(&self) -> Limits {
        self.limits.get()
    }

    pub(crate) fn set_limits(self: &Rc<Self>, lua: &Lua, limits: Limits) {
        self.limits.set(limits);
        self.check_every(lua, CHECK_INTERVAL);
    }

    fn check_every(self: &Rc<Self>, lua: &Lua, interval: u32) {
        let Limits { instructions, time, .. } = self.limits();
        if instructions.is_none() && time.is_none() {
            return lua.remove_global_hook();
        }
        let budget = Rc::clone(self);
        let triggers = HookTriggers::new().every_nth_instruction(interval);
        let check = move |lua: &Lua, _: &mlua::debug::Debug<'_>| {
            budget.charge(lua, interval.into()).map_err(|error| locate(lua, error))?;
            Ok(VmState::Continue)
        };
        lua.set_global_hook(triggers, check).expect("a global hook allocates nothing in Lua");
    }

    pub(crate) fn is_running(&self) -> bool {
        self.depth.get() > 0
    }

    /// Whether the innermost script has used up its share.
    pub(crate) fn is_spent(&self) -> bool {
        self.is_running() && self.used.get() >= self.ceiling.get()
    }

    /// # Errors
    /// If scripts are nested too deeply.
    #[inline]
    pub(crate) fn enter<'a>(self: &'a Rc<Self>, lua: &'a Lua) -> mlua::Result<Running<'a>> {
        let outer_ceiling = self.ceiling.get();
        let stack_address = (&raw const outer_ceiling).addr();
        let mut outer_memory = None;
        if self.is_running() {
            if self.stack_base.get().abs_diff(stack_address) > MAX_STACK {
                return fail("stack overflow: methods call each other too deeply");
            }
            let used = self.used.get();
            self.ceiling.set(used + (outer_ceiling - used) * NESTED_SHARE);
        } else {
            outer_memory =
                self.limits().memory.map(|it| lua.set_memory_limit(it.max(1))).transpose()?;
            self.stack_base.set(stack_address);
            self.instructions.set(0);
            self.started.set(None);
            self.used.set(0.0);
            self.ceiling.set(1.0);
        }
        self.depth.update(|depth| depth + 1);
        Ok(Running { budget: self, lua, outer_ceiling, outer_memory })
    }

    /// Counts work that is worth so many instructions. The host's own Lua code is not counted.
    ///
    /// # Errors
    /// If the script has used up its share.
    pub(crate) fn charge(self: &Rc<Self>, lua: &Lua, instructions: u64) -> mlua::Result<()> {
        if !self.is_running() {
            return Ok(());
        }
        self.instructions.update(|count| count.saturating_add(instructions));
        let started = self.started.get().unwrap_or_else(Instant::now);
        self.started.set(Some(started));

        let limits = self.limits();
        let count = self.instructions.get() as f64;
        let of_instructions = limits.instructions.map_or(0.0, |it| count / it.max(1) as f64);
        let of_time = limits.time.map_or(0.0, |it| started.elapsed().div_duration_f64(it));
        let used = of_instructions.max(of_time);
        // A refused piece of work was not done, so the caller does not pay for all of it.
        let most =
            self.ceiling.get() + f64::from(CHECK_INTERVAL) * of_instructions / count.max(1.0);
        if of_instructions > most {
            self.instructions.set((count * most / of_instructions) as u64);
        }
        self.used.set(used.min(most).max(of_time));
        if !self.is_spent() {
            return Ok(());
        }

        // Otherwise `__close` handlers could each do a little, and start further ones, for ever.
        self.is_stopping.set(true);
        self.check_every(lua, 1);
        match (limits.instructions, limits.time) {
            (_, Some(time)) if of_time > of_instructions => {
                fail(format_args!("the script ran past its time limit of {time:?}"))
            }
            (limit, _) => fail(format_args!(
                "the script ran past its limit of {} instructions",
                limit.unwrap_or_default()
            )),
        }
    }
}

impl Drop for Running<'_> {
    #[inline]
    fn drop(&mut self) {
        let budget = self.budget;
        budget.depth.update(|depth| depth - 1);
        budget.ceiling.set(self.outer_ceiling);
        if budget.is_stopping.get() && !budget.is_spent() {
            budget.is_stopping.set(false);
            budget.check_every(self.lua, CHECK_INTERVAL);
        }
        if let Some(limit) = self.outer_memory {
            self.lua.set_memory_limit(limit).expect("the limit was set on entering");
        }
    }
}
