//! A plug-in that is rebuilt with one `--cfg` or another.

use api::{Animal, log};
use objc_core::prelude::*;

#[cfg(not(unordered))]
objc_core::bundle!(api, after = ["zoo"]);
#[cfg(unordered)]
objc_core::bundle!(api);

const SOUND: &str = if cfg!(second) { "baa" } else { "moo" };

#[objc_category(Barnyard)]
impl Animal {
    #[load]
    fn load() {
        log("Barnyard");
    }

    #[overrides]
    pub fn sound(&self) -> String {
        SOUND.into()
    }
}

#[objc_protocol]
trait Livestock {}

#[cfg(not(other_superclass))]
type Base = Animal;
#[cfg(other_superclass)]
type Base = api::Dog;

#[objc_class]
#[derive(Default)]
struct Cow {
    base: Base,
    #[cfg(not(other_field))]
    litres: Ivar<u32>,
    #[cfg(other_field)]
    litres: Ivar<i32>,
}

#[cfg(with_drop)]
impl Drop for Cow {
    fn drop(&mut self) {}
}

#[objc_methods]
impl Cow {
    #[load]
    fn load() {
        assert!(!cfg!(panicking), "the barn is on fire");
        log("Cow");
    }

    fn milk(&self) -> String {
        self.litres.update(|litres| *litres += if cfg!(second) { 10 } else { 1 });
        format!("{} litres", self.litres.get())
    }

    fn calf(&self) -> Id<Cow> {
        Id::new(Cow::default())
    }

    fn greet(&self, other: Id<Cow>) -> String {
        other.milk()
    }
}

#[cfg(clashing)]
#[objc_category(Clash)]
impl Animal {
    #[selector("speak")]
    fn count_words(&self) -> usize {
        3
    }
}
