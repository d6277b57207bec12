//! Between Lua's values and objc-core's.

use mlua::{Table, Value as LuaValue};
use objc_core::{Map, Shape, Type, Value};

use crate::error::fail;
use crate::handles::{Held, object_of};
use crate::limits::MAX_NESTING;
use crate::runtime::Runtime;

/// How many bytes of a copy are worth one instruction.
const BYTES_PER_INSTRUCTION: usize = 8;

/// How many bytes are copied before they are paid for.
const BATCH: usize = 1024;

/// Where a list that has nils keeps its length.
const LENGTH_KEY: &str = "n";

/// The most nils in a list from Lua, where they take no memory.
const MAX_HOLES: usize = 1 << 20;

impl Runtime {
    #[inline(always)]
    pub(crate) fn to_lua(&self, value: &Value) -> mlua::Result<LuaValue> {
        match *value {
            Value::Nil => Ok(LuaValue::Nil),
            Value::Bool(value) => Ok(LuaValue::Boolean(value)),
            Value::Int(value) if let Ok(value) = value.try_into() => Ok(LuaValue::Integer(value)),
            Value::Float(value) => Ok(LuaValue::Number(value)),
            _ => self.allocate_in_lua(value, 0),
        }
    }

    fn allocate_in_lua(&self, value: &Value, depth: usize) -> mlua::Result<LuaValue> {
        if depth > MAX_NESTING {
            return fail(format_args!("the value nests more than {MAX_NESTING} deep"));
        }
        let inner = |value: &Value| match value {
            Value::List(_) | Value::Map(_) => self.allocate_in_lua(value, depth + 1),
            _ => self.to_lua(value),
        };
        match value {
            Value::Text(text) => self.lua.create_string(text).map(LuaValue::String),
            Value::Object(object) => self.handles.handle(&self.lua, object),
            Value::List(items) => {
                let table = self.lua.create_table_with_capacity(items.len(), 0)?;
                for (index, item) in items.iter().enumerate() {
                    table.raw_seti(index + 1, inner(item)?)?;
                }
                let nils = items.iter().filter(|item| item.is_nil()).count();
                if nils > 0 {
                    table.raw_set(LENGTH_KEY, items.len())?;
                }
                if nils > 0 && nils == items.len() {
                    table.raw_set(0, false)?;
                }
                Ok(LuaValue::Table(table))
            }
            Value::Map(entries) => {
                let table = self.lua.create_table_with_capacity(0, entries.len())?;
                for (key, value) in entries.iter() {
                    table.raw_set(inner(key)?, inner(value)?)?;
                }
                Ok(LuaValue::Table(table))
            }
            _ => self.handles.hold(&self.lua, value.clone()).map(LuaValue::UserData),
        }
    }

    #[inline]
    pub(crate) fn to_rust(&self, value: &LuaValue) -> mlua::Result<Value> {
        match scalar(value) {
            Some(scalar) => Ok(scalar),
            None => Copier { runtime: self, copied: 0, paid: 0 }.copy(value, 0),
        }
    }

    /// As [`to_lua`](Self::to_lua), and drops `value`, which for a scalar then takes no call.
    #[inline(always)]
    pub(crate) fn result_to_lua(&self, value: Value) -> mlua::Result<LuaValue> {
        let converted = self.to_lua(&value);
        if matches!(value, Value::Nil | Value::Bool(_) | Value::Int(_) | Value::Float(_)) {
            std::mem::forget(value);
        }
        converted
    }
}

/// `value`, if it is nil, a boolean or a number.
#[inline(always)]
pub(crate) fn scalar(value: &LuaValue) -> Option<Value> {
    match *value {
        LuaValue::Nil => Some(Value::Nil),
        LuaValue::Boolean(value) => Some(Value::Bool(value)),
        LuaValue::Integer(value) => Some(Value::Int(value.into())),
        LuaValue::Number(value) => Some(Value::Float(value)),
        _ => None,
    }
}

/// Copies one value out of Lua. A small table can mention a large one many times, so the size of the
/// copy is counted.
struct Copier<'a> {
    runtime: &'a Runtime,
    /// In bytes.
    copied: usize,
    paid: usize,
}

impl Copier<'_> {
    fn count(&mut self, bytes: usize) -> mlua::Result<()> {
        self.copied = self.copied.saturating_add(bytes);
        let unpaid = self.copied - self.paid;
        if unpaid < BATCH {
            return Ok(());
        }
        if self.runtime.budget.limits().memory.is_some_and(|limit| self.copied > limit) {
            return fail("a copy of the value would be larger than the memory limit");
        }
        self.paid = self.copied;
        self.runtime.charge((unpaid / BYTES_PER_INSTRUCTION) as u64)
    }

    fn copy(&mut self, value: &LuaValue, depth: usize) -> mlua::Result<Value> {
        self.count(size_of::<Value>())?;
        match value {
            _ if let Some(scalar) = scalar(value) => Ok(scalar),
            LuaValue::String(text) => {
                self.count(text.as_bytes().len())?;
                text.to_str().map(|it| Value::from(&*it)).or_else(|_| fail("the text is not UTF-8"))
            }
            LuaValue::Table(table) => self.copy_table(table, depth),
            _ if let Some(object) = object_of(value) => Ok(Value::Object(object)),
            LuaValue::UserData(data) if let Ok(opaque) = data.borrow::<Held<Value>>() => {
                Ok(opaque.get().clone())
            }
            _ => fail(format_args!("a {} cannot be passed to the host", value.type_name())),
        }
    }

    fn copy_table(&mut self, table: &Table, depth: usize) -> mlua::Result<Value> {
        if depth >= MAX_NESTING {
            return fail(format_args!(
                "the table contains itself, or nests more than {MAX_NESTING} deep"
            ));
        }
        let mut entries = Map::new();
        table.for_each(|key: LuaValue, value: LuaValue| {
            entries.insert(self.copy(&key, depth + 1)?, self.copy(&value, depth + 1)?);
            Ok(())
        })?;
        let Some(length) = list_length(&entries) else { return Ok(Value::Map(entries)) };
        self.count(length.saturating_sub(entries.len()).saturating_mul(size_of::<Value>()))?;
        Ok(Value::List(
            (1..=length).map(|index| entries.remove(index).unwrap_or_default()).collect(),
        ))
    }
}

/// The length of the list that `entries` are, if their keys are 1 to n, or they come with an `n` as
/// from `table.pack`.
fn list_length(entries: &Map) -> Option<usize> {
    let stated = entries.get(LENGTH_KEY).and_then(|length| length.to::<usize>().ok());
    let length = stated.unwrap_or(entries.len());
    let is_index =
        |key: &Value| matches!(*key, Value::Int(it) if (1..=length as i128).contains(&it));
    let indices = entries.iter().filter(|(key, _)| is_index(key)).count();
    // A table with nothing but an `n` is more likely a struct, so a list of nils also has a 0.
    let has_marker = entries.get(0) == Some(&Value::Bool(false));
    let is_list = match stated {
        Some(_) if indices == 0 => has_marker && entries.len() == 2,
        Some(_) => indices + 1 == entries.len(),
        None => indices == length,
    };
    is_list.then_some(length).filter(|&length| length - indices <= MAX_HOLES)
}

/// Makes `value` a map if it only looked like a list because its keys are 1 to n.
#[inline]
pub(crate) fn read_as(value: &mut Value, wanted: &'static Type) {
    if let Value::List(items) = value
        && wanted.shape() == Shape::Map
    {
        *value = Value::Map((1usize..).zip(std::mem::take(items)).collect());
    }
}
