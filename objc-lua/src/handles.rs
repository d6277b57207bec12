//! [`Handles`]: the one Lua value that stands for each object, and how long it lasts.
//!
//! A *handle* is a userdata that retains its object. Lua collects it like any other value, unless it
//! is *anchored*: one that carries state or observers must last while Rust has the object. So
//! [`Handles::collect`] lifts the anchors of objects that only their handle retains, has Lua collect
//! garbage, and anchors the survivors again.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use foldhash::HashMap;
use mlua::{AnyUserData, Function, Lua, Table, UserDataFields, UserDataMethods, Value as LuaValue};
use objc_core::{Class, Id, Object, ObjectType, Value};

use crate::error::OWN_CHUNK;
use crate::members;
use crate::runtime::{Link, function};

/// The least that Lua's memory grows between two collections that nobody asked for.
const MIN_GROWTH: usize = 256 << 10;

/// Between two collections, Lua is given one new value for so many bytes that it holds, and at least
/// `MIN_NEW_VALUES`. Its own collector falls ever further behind values that have finalizers.
const BYTES_PER_NEW_VALUE: usize = 512;
const MIN_NEW_VALUES: usize = 1024;

type Released = Rc<RefCell<Vec<Box<dyn Any>>>>;

/// A Rust value that Lua owns. It is dropped a little after Lua has let go of it, because a drop can
/// send messages, and a script that ran inside a finalizer would be under no limit.
pub(crate) struct Held<T: 'static> {
    value: Option<T>,
    released: Released,
}

pub(crate) type Handle = Held<Id<Object>>;

impl<T> Held<T> {
    #[inline]
    pub(crate) fn get(&self) -> &T {
        self.value.as_ref().expect("only `drop` takes the value")
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        self.released.borrow_mut().push(Box::new(self.value.take()));
    }
}

pub(crate) struct Handles {
    /// Every handle, weakly, by its object's address.
    by_address: Table,
    /// The anchored handles, by the same key.
    anchored: Table,
    /// Lua's memory in bytes at which the next collection is due.
    collect_at: Cell<usize>,
    /// How many more values Lua is given before one is due in any case.
    values_until_collection: Cell<usize>,
    /// See `handles.lua`.
    members_of: Table,
    states: Table,
    members_by_class: RefCell<HashMap<Class, Table>>,
    released: Released,
}

const KINDS_OF_MEMBER: [&str; 4] = ["methods", "getters", "setters", "state"];

fn address(object: &Object) -> i64 {
    std::ptr::from_ref(object).addr() as i64
}

pub(crate) fn weak_table(lua: &Lua, mode: &str) -> mlua::Result<Table> {
    let table = lua.create_table()?;
    table.set_metatable(Some(lua.create_table_from([("__mode", mode)])?))?;
    Ok(table)
}

/// The object that `value` stands for, if it is a handle.
pub(crate) fn object_of(value: &LuaValue) -> Option<Id<Object>> {
    Some(value.as_userdata()?.borrow::<Handle>().ok()?.get().clone())
}

impl Handles {
    pub(crate) fn new(lua: &Lua, link: &Link) -> mlua::Result<Self> {
        let look_up = function(lua, link, members::look_up)?;
        let assign = function(lua, link, members::assign)?;
        let describe = function(lua, link, members::describe)?;
        let chunk = lua.load(include_str!("handles.lua")).set_name(format!("={OWN_CHUNK}"));
        let (index, new_index, members_of, states): (Function, Function, Table, Table) =
            chunk.call((look_up, assign))?;
        lua.register_userdata_type::<Handle>(|handle| {
            handle.add_meta_field("__name", "object");
            handle.add_meta_field("__index", index);
            handle.add_meta_field("__newindex", new_index);
            handle.add_meta_field("__tostring", describe);
        })?;
        lua.register_userdata_type::<Held<Value>>(|opaque| {
            opaque.add_meta_field("__name", "opaque");
            opaque.add_meta_method("__tostring", |_, this, ()| match this.get() {
                Value::Other(other) => Ok(format!("<{}>", other.ty())),
                value => Ok(value.to_string()),
            });
            opaque.add_meta_method("__eq", |_, this, other: AnyUserData| {
                Ok(other.borrow::<Held<Value>>().is_ok_and(|other| other.get() == this.get()))
            });
        })?;
        Ok(Self {
            by_address: weak_table(lua, "v")?,
            anchored: lua.create_table()?,
            collect_at: Cell::new(0),
            values_until_collection: Cell::new(MIN_NEW_VALUES),
            members_of,
            states,
            members_by_class: RefCell::default(),
            released: Released::default(),
        })
    }

    /// Gives `value` to Lua.
    pub(crate) fn hold<T: 'static>(&self, lua: &Lua, value: T) -> mlua::Result<AnyUserData> {
        match self.values_until_collection.get() {
            0 => _ = self.collect(lua)?,
            left => self.values_until_collection.set(left - 1),
        }
        self.drop_released();
        lua.create_any_userdata(Held { value: Some(value), released: Rc::clone(&self.released) })
    }

    #[inline]
    pub(crate) fn handle(&self, lua: &Lua, object: &Object) -> mlua::Result<LuaValue> {
        match self.by_address.raw_get(address(object))? {
            LuaValue::Nil => self.new_handle(lua, object),
            handle => Ok(handle),
        }
    }

    fn new_handle(&self, lua: &Lua, object: &Object) -> mlua::Result<LuaValue> {
        let handle = self.hold(lua, object.to_id())?;
        // What was dropped meanwhile may have run a script that met the object.
        if let earlier @ LuaValue::UserData(_) = self.by_address.raw_get(address(object))? {
            return Ok(earlier);
        }
        self.members(lua, &handle, object.class())?;
        self.by_address.raw_set(address(object), &handle)?;
        Ok(LuaValue::UserData(handle))
    }

    /// The tables of what is known about the members of `class`, which `handle` uses from now on.
    pub(crate) fn members(
        &self,
        lua: &Lua,
        handle: &AnyUserData,
        class: Class,
    ) -> mlua::Result<Table> {
        let known = self.members_by_class.borrow().get(&class).cloned();
        let members = match known {
            Some(members) => members,
            None => {
                let members = lua.create_table()?;
                for kind in KINDS_OF_MEMBER {
                    members.raw_set(kind, lua.create_table()?)?;
                }
                self.members_by_class.borrow_mut().insert(class, members.clone());
                members
            }
        };
        self.members_of.raw_set(handle, &members)?;
        Ok(members)
    }

    /// Forgets what each name means, since classes have changed.
    pub(crate) fn forget_members(&self) -> mlua::Result<()> {
        let all: Vec<Table> = self.members_by_class.borrow().values().cloned().collect();
        for members in all {
            for kind in KINDS_OF_MEMBER {
                members.raw_get::<Table>(kind)?.clear()?;
            }
        }
        Ok(())
    }

    /// The classes of the objects that have been in Lua.
    pub(crate) fn classes_met(&self) -> Vec<Class> {
        self.members_by_class.borrow().keys().copied().collect()
    }

    pub(crate) fn state(&self, handle: &AnyUserData) -> mlua::Result<Option<Table>> {
        self.states.raw_get(handle)
    }

    pub(crate) fn add_state(&self, lua: &Lua, handle: &AnyUserData) -> mlua::Result<Table> {
        let state = lua.create_table()?;
        handle.set_user_value(&state)?;
        self.states.raw_set(handle, &state)?;
        Ok(state)
    }

    /// Drops the state of each object whose class is not to `keep` it.
    pub(crate) fn retain_states(&self, keep: impl Fn(Class) -> bool) -> mlua::Result<()> {
        self.states.for_each(|handle: AnyUserData, _: LuaValue| {
            // A handle that Lua has finalized stays a key until the next collection.
            if handle.borrow::<Handle>().is_ok_and(|it| !keep(it.get().class())) {
                handle.set_user_value(LuaValue::Nil)?;
                self.states.raw_set(handle, LuaValue::Nil)?;
            }
            Ok(())
        })
    }

    /// Keeps `handle` for as long as Rust has its object.
    pub(crate) fn anchor(
        &self,
        lua: &Lua,
        handle: &AnyUserData,
        memory_limit: Option<usize>,
    ) -> mlua::Result<()> {
        let key = address(handle.borrow::<Handle>()?.get());
        self.anchored.raw_set(key, handle)?;
        if lua.used_memory() >= self.collect_at.get() {
            self.collect(lua)?;
            let live = lua.used_memory();
            let room = memory_limit.map_or(live, |limit| limit.saturating_sub(live) / 2);
            self.collect_at.set(live + live.min(room).max(MIN_GROWTH));
        }
        Ok(())
    }

    /// Frees what neither Rust nor Lua can reach. Returns whether that was anything of Rust's.
    pub(crate) fn collect(&self, lua: &Lua) -> mlua::Result<bool> {
        self.values_until_collection.set(MIN_NEW_VALUES);
        self.drop_released();
        let anchored = &self.anchored;
        // `false` holds the place, so that anchoring again needs no memory and cannot fail.
        let mut lifted = Vec::new();
        anchored.for_each(|key: i64, handle: AnyUserData| {
            if Id::strong_count(handle.borrow::<Handle>()?.get()) == 1 {
                lifted.push(key);
                anchored.raw_set(key, false)?;
            }
            Ok(())
        })?;
        let collected = lua.gc_collect();
        for key in lifted {
            anchored.raw_set(key, self.by_address.raw_get::<LuaValue>(key)?)?;
        }
        collected?;
        // What had a finalizer is freed only by the collection after.
        lua.gc_collect()?;
        self.values_until_collection
            .set(MIN_NEW_VALUES.max(lua.used_memory() / BYTES_PER_NEW_VALUE));
        let has_freed = !self.released.borrow().is_empty();
        self.drop_released();
        Ok(has_freed)
    }

    /// Drops what Lua has let go of.
    #[inline]
    pub(crate) fn drop_released(&self) {
        if self.released.borrow().is_empty() {
            return;
        }
        for value in self.released.take() {
            // The panic hook has reported it, and the script that is running has no part in it.
            _ = catch_unwind(AssertUnwindSafe(|| drop(value)));
        }
    }

    /// Releases every object. A handle that Lua still has can no longer be used.
    pub(crate) fn release_all(&self) -> mlua::Result<()> {
        self.by_address.for_each(|_: i64, handle: AnyUserData| {
            // One that is in use goes when Lua collects it.
            _ = handle.destroy();
            Ok(())
        })?;
        self.drop_released();
        Ok(())
    }
}
