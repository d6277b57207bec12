//! What a running program has made, and its trace.

use std::ptr;
use std::sync::{LazyLock, Mutex, MutexGuard};

use objc_core::Interception;
use objc_core::prelude::*;

use crate::program::{COMPILED, ClassRef, Receiver, Side};

#[derive(Default)]
pub struct World {
    pub trace: Vec<String>,
    pub classes: Vec<Class>,
    pub objects: Vec<Id<Object>>,
    pub guards: Vec<Interception>,
    /// The bodies that were replaced or removed.
    pub displaced: Vec<(Class, Sel, Imp)>,
    pub fuel: u32,
}

/// Never hold this across anything that may run a body, a hook or an initializer.
pub fn world() -> MutexGuard<'static, World> {
    static WORLD: LazyLock<Mutex<World>> = LazyLock::new(|| {
        let mut classes = Vec::from(COMPILED.map(|(name, _)| Class::named(name).unwrap()));
        let local_root = classes[1].superclass().filter(|class| class.name() == "LocalObject");
        classes.extend(local_root);
        Mutex::new(World { classes, objects: vec![Id::default()], ..World::default() })
    });
    WORLD.lock().unwrap()
}

pub fn log(line: String) {
    world().trace.push(line);
}

pub fn spend() -> bool {
    let fuel = &mut world().fuel;
    fuel.checked_sub(1).map(|left| *fuel = left).is_some()
}

pub fn name(object: &Object) -> String {
    match world().objects.iter().position(|it| ptr::eq(&**it, object)) {
        Some(index) => format!("{}#{index}", object.class()),
        None => object.as_class().unwrap().name().to_owned(),
    }
}

pub fn object(receiver: Receiver, this: &Object) -> Id<Object> {
    let World { objects, classes, .. } = &*world();
    match receiver {
        Receiver::Object(index) => objects[index % objects.len()].clone(),
        Receiver::Class(index) => classes[index % classes.len()].to_id(),
        Receiver::This => this.to_id(),
    }
}

pub fn class(class: ClassRef, this: &Object) -> Class {
    let classes = &world().classes;
    match class {
        ClassRef::Nth(index) => classes[index % classes.len()],
        ClassRef::Own => this.as_class().unwrap_or_else(|| this.class()),
    }
}

pub fn side(side: Side, this: &Object) -> Class {
    side_of(class(side.class, this), side.meta)
}

pub fn side_of(class: Class, meta: bool) -> Class {
    if meta { class.metaclass() } else { class }
}
