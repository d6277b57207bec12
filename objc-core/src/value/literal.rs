//! Reading a [`Value`] of any form from text such as `{name: Ada, bag: [rope, "two words", 3]}`.

use std::str::FromStr;

use super::Value;
use super::convert::ValueError;
use super::map::Map;
use super::returned::ReturnedError;
use super::text::number;
use crate::limits::MAX_VALUE_DEPTH;
use crate::types::ty::Type;

/// Reads what `Debug` prints, objects aside. Text needs quotes only where it would be taken for
/// something else, and a list may be in round brackets.
///
/// ```
/// use objc_core::Value;
///
/// assert_eq!("(1, [two, nil])".parse::<Value>()?, (1, [Some("two"), None]).into());
/// # Ok::<(), objc_core::ValueError>(())
/// ```
impl FromStr for Value {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        parse_for(Type::of::<Self>(), text)
    }
}

/// Reads a value, and names `wanted` in an error.
pub(super) fn parse_for(wanted: &'static Type, text: &str) -> Result<Value, ValueError> {
    let mut reader = Reader { text, rest: text, wanted };
    let value = reader.value(0)?;
    if reader.rest.trim().is_empty() { Ok(value) } else { Err(reader.expected("the end")) }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    wanted: &'static Type,
}

impl Reader<'_> {
    fn expected(&self, what: &str) -> ValueError {
        let read = self.text[..self.text.len() - self.rest.len()].chars().count();
        let reason = ReturnedError::new(format!("expected {what} at character {}", read + 1));
        ValueError::Invalid { text: self.text.to_owned(), wanted: self.wanted, reason }
    }

    /// Reads `mark` if that is next.
    fn take(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Result<Value, ValueError> {
        let element = |reader: &mut Self| reader.value(depth + 1);
        if self.take('[') {
            self.until(']', depth, element).map(Value::List)
        } else if self.take('(') {
            self.until(')', depth, element).map(Value::List)
        } else if self.take('{') {
            let entry = |reader: &mut Self| {
                let key = element(reader)?;
                if !reader.take(':') {
                    return Err(reader.expected("`:`"));
                }
                Ok((key, element(reader)?))
            };
            self.until('}', depth, entry).map(|entries| Map::from_iter(entries).into())
        } else if let Some(quote) = ['"', '\''].into_iter().find(|&it| self.take(it)) {
            self.quoted(quote).map(Value::Text)
        } else {
            self.word()
        }
    }

    /// Items with commas between them, up to the `closing` bracket.
    fn until<T>(
        &mut self,
        closing: char,
        depth: usize,
        item: impl Fn(&mut Self) -> Result<T, ValueError>,
    ) -> Result<Vec<T>, ValueError> {
        if depth == MAX_VALUE_DEPTH {
            return Err(ValueError::TooDeep);
        }
        let mut items = Vec::new();
        while !self.take(closing) {
            items.push(item(self)?);
            if !self.take(',') && !self.rest.starts_with(closing) {
                return Err(self.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(items)
    }

    fn quoted(&mut self, quote: char) -> Result<String, ValueError> {
        let mut text = String::new();
        loop {
            match self.next_char().ok_or_else(|| self.expected("a closing quote"))? {
                '\\' => {
                    text.push(self.escaped().ok_or_else(|| self.expected("an escape of Rust's"))?)
                }
                closing if closing == quote => return Ok(text),
                plain => text.push(plain),
            }
        }
    }

    fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        chars.next().inspect(|_| self.rest = chars.as_str())
    }

    /// What follows a backslash.
    fn escaped(&mut self) -> Option<char> {
        match self.next_char()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '0' => Some('\0'),
            'u' => {
                let (digits, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
                self.rest = rest;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)
            }
            mark @ ('\\' | '"' | '\'') => Some(mark),
            _ => None,
        }
    }

    fn word(&mut self) -> Result<Value, ValueError> {
        let end = self.rest.find([',', ':', '[', ']', '(', ')', '{', '}']);
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let value = match word.trim() {
            "" => return Err(self.expected("a value")),
            "nil" | "null" => Value::Nil,
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            word => number(word).unwrap_or_else(|| word.into()),
        };
        self.rest = rest;
        Ok(value)
    }
}
