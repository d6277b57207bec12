//! [`ModError`], and turning Lua's errors into text.

use std::any::Any;
use std::fmt;

use crate::limits::MAX_MESSAGE;

/// What starts the list of frames that mlua appends to a message.
const TRACEBACK: &str = "\nstack traceback:";

/// The name under which this crate's own Lua code is loaded.
pub(crate) const OWN_CHUNK: &str = "objc-lua";

/// A mod did not load, or one of its functions failed.
///
/// It prints as ``mod `ogres`, ogres.lua:12: ...``, with control characters escaped.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
pub struct ModError {
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) message: String,
}

impl ModError {
    /// The name of the mod.
    pub fn mod_name(&self) -> &str {
        &self.name
    }

    /// The mod's path, or its name and `.lua` if it was loaded from text.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1; `None` if no one line is to blame.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What went wrong, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for ModError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mod `{}`, {}", printable(&self.name), printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl fmt::Debug for ModError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<ModError> for mlua::Error {
    fn from(error: ModError) -> Self {
        Self::external(error)
    }
}

/// Raises a Lua error.
#[cold]
pub(crate) fn fail<T>(message: impl fmt::Display) -> mlua::Result<T> {
    Err(mlua::Error::runtime(message))
}

/// Starts the message of `error` with the script's file and line, as Lua's own errors do.
#[cold]
pub(crate) fn locate(lua: &mlua::Lua, error: mlua::Error) -> mlua::Error {
    let place_at = |level| {
        lua.inspect_stack(level, |frame| {
            let source = frame.source();
            source.source.filter(|name| name.starts_with('@'))?;
            Some(format!("{}:{}", source.short_src?, frame.current_line()?))
        })
    };
    match (0..8).map_while(place_at).flatten().next() {
        Some(place) if !matches!(error, mlua::Error::MemoryError(_)) => {
            mlua::Error::runtime(format_args!("{place}: {}", message_and_traceback(&error).0))
        }
        _ => error,
    }
}

/// An error's message, and the list of Lua frames in which it was raised.
pub(crate) fn message_and_traceback(error: &mlua::Error) -> (String, &str) {
    match error {
        mlua::Error::CallbackError { cause, traceback } => match message_and_traceback(cause) {
            (message, "") => (message, traceback),
            inner => inner,
        },
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            let (message, traceback) = text.rsplit_once(TRACEBACK).unwrap_or((text, ""));
            let message = split_place(message, OWN_CHUNK).map_or(message, |(_, rest)| rest);
            (shortened(message), traceback)
        }
        mlua::Error::BadArgument { pos: 1, cause, .. } if is_no_object(cause) => {
            let advice = "call a method with a colon, as in `object:name(...)`";
            (format!("the first argument is no object; {advice}"), "")
        }
        mlua::Error::MemoryError(_) => ("the script ran past its memory limit".to_owned(), ""),
        other => (shortened(&other.to_string()), ""),
    }
}

fn is_no_object(cause: &mlua::Error) -> bool {
    match cause {
        mlua::Error::FromLuaConversionError { to, .. } => to.to_lowercase().contains("userdata"),
        _ => matches!(cause, mlua::Error::UserDataTypeMismatch),
    }
}

/// Splits `chunk:12: rest` into the line and the rest.
pub(crate) fn split_place<'t>(text: &'t str, chunk: &str) -> Option<(usize, &'t str)> {
    let (line, rest) = text.strip_prefix(chunk)?.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, rest.trim_start()))
}

fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(MAX_MESSAGE);
    printable(&text[..end]) + if end < text.len() { "..." } else { "" }
}

/// `text`, with the characters that would steer a terminal escaped.
pub(crate) fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && !matches!(character, '\n' | '\t') {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    format!("the host panicked: {}", text.unwrap_or("no message"))
}

/// The end of a message about the unknown `name`: the nearest of `known`, if one is near.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let most_edits = (name.len() / 3).clamp(1, 3);
    let lowercase = name.to_lowercase();
    let near = known.into_iter().filter_map(|candidate| {
        let candidate = candidate.as_ref();
        if candidate == name || candidate.len().abs_diff(name.len()) > most_edits {
            return None;
        }
        let edits = strsim::osa_distance(&lowercase, &candidate.to_lowercase());
        (edits <= most_edits).then(|| (edits, candidate.to_owned()))
    });
    near.min().map(|(_, nearest)| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}
