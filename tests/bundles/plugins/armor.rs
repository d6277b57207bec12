//! A plug-in whose load changes the host in every way that it can. `--cfg=second` is a later build.

use api::{Animal, Dog, Parrot, Pet, log, mascot};
use objc_core::Patch;
use objc_core::prelude::*;

objc_core::bundle!(api);

const BUILD: u32 = if cfg!(second) { 2 } else { 1 };

fn tag() -> Imp {
    imp!(|_: &Object| -> String { format!("{}+{BUILD}", original!()) })
}

#[objc_category(Armor)]
impl Animal {
    #[load]
    fn load() {
        let class = Class::of::<Animal>();
        let weaken = imp!(|_: &Animal, points: u32| -> u32 { original!(points / (2 * BUILD)) });
        class.intercept(sel!(hit:), weaken).unwrap().forever();
        drop(class.intercept(sel!(speak), tag()).unwrap());
        class.exchange_methods(sel!(sound), sel!(muffled)).unwrap();
        class.metaclass().replace_method(sel!(kingdom), tag()).unwrap();
        class.add_method(sel!(build), imp!(|_: &Animal| -> u32 { BUILD })).unwrap();
        Class::of::<Parrot>().remove_method(sel!(sound)).unwrap();
        Class::of::<Dog>().add_protocol(Protocol::of::<dyn Pet>());
        mascot().intercept(sel!(speak), tag()).unwrap().forever();
        let cheer = imp!(|_: &Animal| -> String { format!("cheer {BUILD}") });
        mascot().add_method(sel!(cheer), cheer).unwrap().forever();
        mascot().observe("age", |_| log(&format!("birthday {BUILD}"))).unwrap().forever();
        let patch = Patch::new("trim").intercept(Class::of::<Dog>(), sel!(sound), tag());
        patch.apply().unwrap().forever();

        let mut builder = ClassBuilder::new("Golem", class).unwrap();
        let steps = builder.add_ivar::<u32>("steps").unwrap();
        let step = imp!(move |this: &Animal| -> u32 {
            steps.of(this).unwrap().update(|steps| *steps += BUILD);
            steps.of(this).unwrap().get()
        });
        builder.add_method(sel!(step), step).unwrap();
        builder.register().unwrap();
        log("installed");
        assert!(!cfg!(panicking), "the forge is cold");
    }

    #[wraps]
    fn hit(&self, points: u32) -> u32 {
        original!(points) + 100 * BUILD
    }

    fn muffled(&self) -> String {
        format!("({})", self.muffled())
    }

    #[cfg(not(second))]
    fn creak(&self) {}
}

#[objc_class]
#[derive(Default)]
struct Knight {
    base: Animal,
}

#[objc_methods]
impl Knight {
    fn rank(&self) -> u32 {
        BUILD
    }

    #[cfg(not(second))]
    fn joust(&self) {}
}

#[objc_category(Promotion)]
impl Knight {
    #[wraps]
    fn rank(&self) -> u32 {
        original!() * 10
    }
}

#[cfg(not(second))]
#[objc_class]
struct Squire {
    base: Animal,
}
