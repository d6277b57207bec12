//! What the tests share with the plug-ins that they build.

use std::sync::{LazyLock, Mutex};

use objc_core::prelude::*;

objc_core::bundle_api!();

static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());
static ACTION: Mutex<Option<Action>> = Mutex::new(None);

type Action = (&'static str, Box<dyn FnOnce() + Send>);

/// Records `event`, and then does what a test asked to be done [`during`] it.
pub fn log(event: &str) {
    EVENTS.lock().unwrap().push(event.into());
    let action = ACTION.lock().unwrap().take_if(|(awaited, _)| *awaited == event);
    if let Some((_, action)) = action {
        action();
    }
}

pub fn during(event: &'static str, action: impl FnOnce() + Send + 'static) {
    *ACTION.lock().unwrap() = Some((event, Box::new(action)));
}

/// Removes and returns the events so far.
pub fn events() -> Vec<String> {
    std::mem::take(&mut EVENTS.lock().unwrap())
}

/// One object that both sides can reach.
pub fn mascot() -> &'static Animal {
    static MASCOT: LazyLock<Id<Animal>> = LazyLock::new(Id::default);
    &MASCOT
}

#[objc_class]
#[derive(Default)]
pub struct Animal {
    base: Object,
    #[property]
    pub age: Ivar<u32>,
}

#[objc_methods]
impl Animal {
    #[load]
    fn load() {
        log("Animal");
    }

    #[class_method]
    pub fn kingdom(_: Class) -> String {
        "animals".into()
    }

    pub fn sound(&self) -> String {
        "...".into()
    }

    pub fn hit(&self, points: u32) -> u32 {
        points
    }

    pub fn speak(&self) -> String {
        format!("{} says {}", self.class(), self.sound())
    }
}

#[objc_class]
#[derive(Default)]
pub struct Dog {
    base: Animal,
}

#[objc_class]
#[derive(Default)]
pub struct Parrot {
    base: Animal,
}

#[objc_methods]
impl Parrot {
    #[overrides]
    pub fn sound(&self) -> String {
        msg_send![super(self), sound].repeat(2)
    }
}

#[objc_protocol]
pub trait Pet {
    fn trick(&self) -> String;
}
