//! Blocks in several modules, and items that a `macro_rules!` writes.

use objc_core::prelude::*;

use crate::selectors;

#[objc_class]
#[derive(Default)]
struct Robot {
    base: Object,
}

#[objc_methods]
impl Robot {
    const WHEELS: u32 = 3;

    fn new() -> Id<Self> {
        Id::new(Self::default())
    }

    fn limbs(&self) -> u32 {
        self.arms() + Self::WHEELS
    }
}

mod arms {
    #[objc_core::objc_methods]
    impl super::Robot {
        pub(super) fn arms(&self) -> u32 {
            2
        }
    }
}

mod voice {
    type Speaker = super::Robot;

    #[objc_core::objc_methods]
    impl Speaker {
        fn say(&self, word: &str) -> String {
            word.to_uppercase()
        }
    }
}

#[test]
fn blocks_in_different_modules_add_to_one_class() {
    assert_eq!(selectors(Class::of::<Robot>()), ["arms", "limbs", "say:"]);
    assert_eq!(Robot::new().limbs(), 5);
}

#[test]
fn a_private_method_of_another_module_is_still_a_typed_message() {
    assert_eq!(msg_send![Robot::new(), say: &String::from("hi")].as_str(), "HI");
}

macro_rules! holder {
    (
        $(#[$attribute:meta])* $vis:vis $name:ident: $base:ty, $field:ident: $ty:ty;
        $protocol:ident, $category:ident, $method:ident($this:ident, $parameter:pat) $body:block
    ) => {
        #[objc_class]
        #[derive(Default)]
        $vis struct $name {
            base: $base,
            $(#[$attribute])*
            $vis $field: Ivar<$ty>,
        }

        #[objc_protocol]
        $vis trait $protocol {
            fn $method(&self, value: $ty) -> $ty;
        }

        #[objc_methods]
        impl $protocol for $name {
            $vis fn $method(&$this, $parameter: $ty) -> $ty $body
        }

        #[objc_category($vis $category)]
        impl $name {
            pub fn twice(&self, value: $ty) -> $ty {
                msg_send![self, $method: msg_send![self, $method: value]]
            }
        }
    };
}

#[test]
fn a_macro_can_write_a_class_a_protocol_and_a_category() {
    holder! {
        #[property] Scale: Robot, factor: u32;
        Scaling, Twice, apply(self, value) { value * self.factor() }
    }

    let scale = Id::new(Scale::default());
    scale.set_factor(3);
    assert_eq!((scale.twice(2), scale.limbs()), (18, 5));
    assert_eq!(Id::upcast::<dyn Scaling>(scale).apply(2), 6);
}

#[test]
fn a_macro_can_pass_whole_items_and_types() {
    macro_rules! class {
        ($name:ident, $field:ty, $($item:item)*) => {
            #[objc_class]
            #[derive(Default)]
            struct $name { base: Object, #[property] count: $field }

            #[objc_methods]
            impl $name { $($item)* }
        };
    }

    class!(
        Tally,
        Ivar<u32>,
        #[selector("next")]
        fn bump(&self) -> u32 {
            self.count() + 1
        }
    );
    assert_eq!(msg_send![Id::new(Tally::default()), next], 1);
}

#[test]
fn a_macro_can_write_sends_selectors_and_bodies() {
    macro_rules! doubled {
        ($receiver:expr, $class:ty, $name:ident -> $result:ty) => {{
            let body = imp!(|_: $class| -> $result { original!() * 2 });
            let _guard = $receiver.intercept(sel!($name), body).unwrap();
            msg_send![$receiver, $name; fn() -> $result]
        }};
    }
    macro_rules! forwarded {
        ($closure:expr, $name:literal) => {
            (sel!($name), imp!($closure))
        };
    }

    let robot = Robot::new();
    assert_eq!(doubled!(robot, &Robot, arms -> u32), 4);
    let (selector, body) = forwarded!(|_: &Robot| -> u32 { original!() + 1 }, "arms");
    let _guard = robot.intercept(selector, body).unwrap();
    assert_eq!(robot.arms(), 3);
}
