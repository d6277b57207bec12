//! [`Hint`]: the end of a message about a method or key that a class lacks.

use std::fmt;

use crate::{Class, Sel, Spellings};

/// Why a name was not found, or what it may have meant. It holds the facts as they were when the
/// error was made, so the error's text never changes.
#[derive(Clone, Debug)]
pub struct Hint(Kind);

#[derive(Clone, Debug)]
enum Kind {
    NotPublic(Sel),
    NoAccessor(Sel),
    ReadOnly,
    PlainField,
    /// Searched only when the error is shown, so that failing is cheap.
    Misspelled(Spellings),
}

impl Hint {
    pub(super) fn for_method(class: Class) -> Self {
        Self(Kind::Misspelled(class.spellings()))
    }

    /// `accessor` is the selector of the getter or setter that was looked for, if it is known at all.
    pub(super) fn for_key(class: Class, key: &str, accessor: Option<Sel>) -> Self {
        let has = |selector: Sel| class.method_signature(selector).is_some();
        Self(match accessor {
            Some(accessor) if class.hides(accessor) => Kind::NotPublic(accessor),
            Some(accessor) if has(accessor) => Kind::NoAccessor(accessor),
            _ if Sel::lookup(key).is_some_and(has) => Kind::ReadOnly,
            _ if class.field(key).is_some() => Kind::PlainField,
            _ => Kind::Misspelled(class.spellings()),
        })
    }

    /// Ends a message about `name`.
    pub(super) fn write(&self, f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
        match &self.0 {
            Kind::NotPublic(accessor) => write!(f, "; `{accessor}` is not `pub`"),
            Kind::NoAccessor(accessor) => write!(f, "; `{accessor}` is no accessor"),
            Kind::ReadOnly => f.write_str("; it is read-only"),
            Kind::PlainField => f.write_str("; mark the field `#[property]`"),
            Kind::Misspelled(spellings) => match spellings.nearest_public(name) {
                Some(nearest) => write!(f, "; did you mean `{nearest}`?"),
                None => Ok(()),
            },
        }
    }
}
