//! `#[wraps]` in categories. Each test changes methods of its own.

use std::cell::Cell;
use std::rc::Rc;

use objc_core::Patch;
use objc_core::prelude::*;

use crate::support::assert_mentions;

#[objc_class]
#[derive(Default)]
struct Bell {
    base: Object,
    name: String,
}

#[objc_methods]
impl Bell {
    fn ring(&self) -> String {
        "ding".into()
    }

    fn toll(&self) -> String {
        "dong".into()
    }

    fn chime(&self, midway: &dyn Fn()) -> String {
        midway();
        "old".into()
    }

    fn name(&self, _prefix: &str) -> &str {
        &self.name
    }

    fn longer<'a>(&self, first: &'a str, second: &'a str) -> &'a str {
        if first.len() < second.len() { second } else { first }
    }

    fn count(&self, total: &mut u32, steps: Vec<u32>) {
        *total += steps.into_iter().sum::<u32>();
    }

    #[class_method]
    fn metal(class: Class) -> String {
        format!("{class} bronze")
    }
}

#[objc_class]
#[derive(Default)]
struct Handbell {
    base: Bell,
}

#[objc_category(Amber, after = Zinc)]
impl Bell {
    #[wraps]
    fn ring(&self) -> String {
        format!("amber({})", original!())
    }
}

#[objc_category(Zinc)]
impl Bell {
    #[wraps]
    fn ring(&self) -> String {
        format!("zinc({})", original!())
    }

    #[wraps]
    fn toll(&self) -> String {
        format!("zinc({})", original!())
    }

    #[wraps]
    fn chime(&self, midway: &dyn Fn()) -> String {
        midway();
        original!(&|| ())
    }

    #[wraps]
    fn name(&self, prefix: &str) -> &str {
        original!(&prefix.to_uppercase()).trim_start_matches(prefix)
    }

    #[wraps]
    fn longer<'a>(&self, first: &'a str, second: &'a str) -> &'a str {
        original!(first.trim(), second.trim())
    }

    #[wraps]
    fn count(&self, total: &mut u32, steps: Vec<u32>) {
        steps.iter().for_each(|_| original!(total, steps.clone()));
    }

    #[wraps]
    #[class_method]
    fn metal(_: Class) -> String {
        original!() + " and zinc"
    }

    #[cfg(false)]
    #[wraps]
    fn absent(&self) {}
}

#[objc_category(Handle)]
impl Handbell {
    #[wraps]
    fn ring(&self) -> String {
        format!("handle({})", original!())
    }
}

#[objc_class]
#[derive(Default)]
struct Counter {
    base: LocalObject,
    count: Rc<Cell<u32>>,
}

#[objc_methods]
impl Counter {
    fn add(&self, step: u32) {
        self.count.update(|count| count + step);
    }
}

#[objc_category(Capped)]
impl Counter {
    #[wraps]
    fn add(&self, step: u32) {
        if self.count.get() < 10 {
            original!(step);
        }
    }
}

#[test]
fn wrappers_chain_in_the_order_of_their_categories() {
    let (bell, handbell) = (Id::new(Bell::default()), Id::new(Handbell::default()));
    for _ in 0..2 {
        assert_eq!(bell.ring(), "amber(zinc(ding))");
        assert_eq!(bell.perform::<String>(sel!(ring), ()).unwrap(), "amber(zinc(ding))");
        assert_eq!(handbell.ring(), "handle(amber(zinc(ding)))");
    }
    let wrappers = bell.class().wrappers(sel!(ring));
    assert_eq!(Vec::from_iter(wrappers.iter().map(|it| it.about().name)), ["Amber", "Zinc"]);
    assert_mentions(handbell.class().outline(), &["[wrapped by category Handle]"]);
}

#[test]
fn a_wrapper_may_borrow_and_may_call_the_original_any_number_of_times() {
    let bell = Id::new(Bell { name: "Big Ben".into(), ..Bell::default() });
    assert_eq!(bell.name("Big "), "Ben");
    assert_eq!(bell.longer("  a  ", "bb"), "bb");
    let mut total = 0;
    bell.count(&mut total, vec![1, 1, 1]);
    bell.count(&mut total, Vec::new());
    assert_eq!(total, 9);
    assert_eq!(Bell::metal(Class::of::<Handbell>()), "Handbell bronze and zinc");
}

#[test]
fn a_wrapper_stays_behind_interceptions_and_in_front_of_whatever_body_there_is() {
    let (bell, class) = (Id::new(Bell::default()), Class::of::<Bell>());
    let tag =
        |tag: &'static str| imp!(move |_: &Bell| -> String { format!("{tag}({})", original!()) });
    assert_eq!(bell.toll(), "zinc(dong)");
    let patch = Patch::new("toll").intercept(class, sel!(toll), tag("outer"));
    let guard = patch.replace_method(class, sel!(toll), tag("inner")).apply().unwrap();
    assert_eq!(bell.toll(), "outer(zinc(inner(dong)))");
    drop(guard);

    let plain = imp!(|_: &Bell| -> String { "clang".into() });
    let old = class.replace_method(sel!(toll), plain).unwrap().unwrap();
    assert_eq!([bell.toll(), bell.toll()], ["zinc(clang)"; 2]);
    class.replace_method(sel!(toll), old).unwrap();
    assert_eq!(bell.toll(), "zinc(dong)");
    class.remove_method(sel!(toll)).unwrap();
    assert_mentions(crate::support::panic_of(|| bell.toll()).message, &["unrecognized"]);
}

#[test]
fn a_call_that_is_inside_a_wrapper_goes_on_as_it_began() {
    let bell = Id::new(Bell::default());
    let replace = || {
        let new = imp!(|_: &Bell, _: &dyn Fn()| -> String { "new".into() });
        bell.class().replace_method(sel!(chime:), new).unwrap();
        assert_eq!(bell.chime(&|| ()), "new");
    };
    assert_eq!(bell.chime(&|| ()), "old");
    assert_eq!(bell.chime(&replace), "old");
}

#[test]
fn a_local_class_can_be_wrapped() {
    let counter = Id::new(Counter::default());
    (0..5).for_each(|_| counter.add(6));
    assert_eq!(counter.count.get(), 12);
}
