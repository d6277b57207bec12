//! Typed sends go by slot numbers, which unrelated classes use for other methods.

use objc_core::prelude::*;

use crate::Outcome;
use crate::fixtures::new;

#[objc_class]
#[derive(Default)]
struct Lamp {
    base: Object,
}

#[objc_methods]
impl Lamp {
    fn watts(&self) -> u32 {
        40
    }

    #[class_method]
    fn maker(_: Class) -> u32 {
        1
    }
}

#[objc_class]
#[derive(Default)]
struct Stove {
    base: Object,
}

#[objc_methods]
impl Stove {
    fn fuel(&self) -> String {
        "gas".into()
    }

    fn watts(&self) -> u32 {
        2000
    }

    #[class_method]
    fn brand(_: Class) -> String {
        "Hob".into()
    }

    #[class_method]
    fn maker(_: Class) -> u32 {
        2
    }
}

#[test]
fn a_typed_message_that_is_forwarded_leaves_the_other_class_its_slots() -> Outcome {
    let stove = new::<Stove>();
    let target = Id::upcast::<Object>(stove.clone());
    let class = Class::of::<Lamp>();
    let forward = imp!(|_: &Lamp, _selector: Sel| -> Option<Id<Object>> { Some(target.clone()) });
    class.add_method(sel!(forwarding_target:), forward)?;
    class.remove_method(sel!(watts))?;
    for _ in 0..3 {
        assert_eq!((new::<Lamp>().watts(), stove.fuel()), (2000, "gas".into()));
    }
    Ok(())
}

#[test]
fn a_typed_class_method_takes_any_class() {
    for _ in 0..3 {
        assert_eq!(Stove::brand(Class::of::<Stove>()), "Hob");
        assert_eq!([Class::of::<Lamp>(), Class::of::<Stove>()].map(Lamp::maker), [1, 2]);
        assert_eq!([Class::of::<Lamp>(), Class::of::<Stove>()].map(Stove::maker), [1, 2]);
    }
}
