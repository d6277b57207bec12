//! [`Hint`]: the end of a message about a method or key that a class lacks.

use std::fmt;

use crate::{Class, Sel};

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
    Misspelled(Option<Sel>),
}

impl Hint {
    pub(super) fn for_method(class: Class, name: &str) -> Self {
        Self(Kind::Misspelled(class.nearest_selector(name).filter(|&it| !class.hides(it))))
    }

    /// `accessor` is the selector of the getter or setter that was looked for, if it is known at all.
    pub(super) fn for_key(class: Class, key: &str, accessor: Option<Sel>) -> Self {
        let has = |selector: Sel| class.method_signature(selector).is_some();
        Self(match accessor {
            Some(accessor) if class.hides(accessor) => Kind::NotPublic(accessor),
            Some(accessor) if has(accessor) => Kind::NoAccessor(accessor),
            _ if Sel::lookup(key).is_some_and(has) => Kind::ReadOnly,
            _ if class.field(key).is_some() => Kind::PlainField,
            _ => return Self::for_method(class, key),
        })
    }

    /// Ends a message about `name`.
    pub(super) fn write(&self, f: &mut fmt::Formatter<'_>, _name: &str) -> fmt::Result {
        match &self.0 {
            Kind::NotPublic(accessor) => write!(f, "; `{accessor}` is not `pub`"),
            Kind::NoAccessor(accessor) => write!(f, "; `{accessor}` is no accessor"),
            Kind::ReadOnly => f.write_str("; it is read-only"),
            Kind::PlainField => f.write_str("; mark the field `#[property]`"),
            Kind::Misspelled(nearest) => match nearest {
                Some(nearest) => write!(f, "; did you mean `{nearest}`?"),
                None => Ok(()),
            },
        }
    }
}
