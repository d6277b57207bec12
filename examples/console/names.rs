//! What the words on a line refer to.

use std::collections::BTreeSet;
use std::error::Error;

use objc_core::prelude::*;
use objc_core::{Method, Shape, Type, ValueError};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Key paths start at the root object, or at a class if their first key is capitalized.
#[derive(Clone)]
pub struct Names {
    root: Id<Object>,
}

impl Names {
    pub fn new(root: Id<Object>) -> Self {
        Self { root }
    }

    pub fn root(&self) -> &Object {
        &self.root
    }

    /// Where `path` starts, and the rest of it.
    pub fn start<'a>(&self, path: &'a str) -> Outcome<(Id<Object>, &'a str)> {
        match path.split_once('.') {
            Some((name, rest)) if is_class(name) => Ok((Class::named(name)?.to_id(), rest)),
            _ => Ok((self.root.clone(), path)),
        }
    }

    pub fn value(&self, path: &str) -> Outcome<Value> {
        if is_class(path) && !path.contains('.') {
            return Ok(Class::named(path)?.into());
        }
        let (start, path) = self.start(path)?;
        Ok(start.value_for_key_path(path)?)
    }

    pub fn object(&self, path: &str) -> Outcome<Id<Object>> {
        match self.value(path)? {
            Value::Object(object) => Ok(object),
            other => Err(format!("`{path}` is {other:?}, not an object").into()),
        }
    }

    /// The last object on the way to the end of `path`, and the keys from there on.
    pub fn owner<'a>(&self, path: &'a str) -> Outcome<(Id<Object>, &'a str)> {
        for (dot, _) in path.rmatch_indices('.') {
            let (owner, keys) = (&path[..dot], &path[dot + 1..]);
            if !self.value(owner)?.is_collection() {
                return Ok((self.object(owner)?, keys));
            }
        }
        Ok((self.root.clone(), path))
    }

    /// `word` as an element of a list or a struct, which has this shape.
    pub fn element(&self, shape: Option<Shape>, word: &str) -> Outcome<Value> {
        match shape {
            Some(Shape::Text) => Ok(word.into()),
            Some(Shape::Object) if word != "nil" => self.value(word),
            _ => Ok(word.parse()?),
        }
    }

    /// `word` as a value of the type `ty`. One that cannot be parsed is given by its key path.
    pub fn argument(&self, ty: &'static Type, word: &str) -> Outcome<Value> {
        match ty.parse(word) {
            Err(ValueError::NotParsable(_)) => self.value(word),
            parsed => Ok(parsed?),
        }
    }
}

fn is_class(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The public properties of `object`, inherited ones included.
pub fn keys(object: &Object) -> BTreeSet<&'static str> {
    let class = object.class();
    let names = class.ancestry().flat_map(Class::properties).map(|property| property.name());
    names.filter(|name| !class.hides(Sel::new(name))).collect()
}

/// The public methods of the instances of `class`.
pub fn methods(class: Class) -> impl Iterator<Item = Method> {
    class.all_methods().into_iter().filter(Method::is_public)
}

/// The methods that can be traced through `object`. For a class, those of its instances come first.
pub fn traceable(object: &Object) -> impl Iterator<Item = Method> {
    object.as_class().into_iter().chain([object.class()]).flat_map(methods)
}

/// The first keyword of the method's selector: `walk` for `walk:steps:`.
pub fn keyword(method: &Method) -> &'static str {
    let name = method.selector().name();
    name.split_once(':').map_or(name, |(keyword, _)| keyword)
}
