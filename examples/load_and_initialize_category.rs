//! A category's `#[load]` runs as well as its class's, but its `#[initialize]` runs instead.
//!
//! This is `load_and_initialize.rs` with one category more.

use objc_core::prelude::*;

#[objc_class]
struct Abstract {
    base: Object,
}

#[objc_methods]
impl Abstract {
    #[load]
    fn at_start() {
        println!("Loading");
    }

    #[initialize]
    fn at_first_use(class: Class) {
        println!("Initializing {class}");
    }
}

#[objc_category(Hooks)]
impl Abstract {
    #[load]
    fn after_the_classes() {
        println!("Category +load");
    }

    #[initialize]
    fn in_place_of_the_class(class: Class) {
        println!("Category +initialize {class}");
    }
}

#[objc_class]
struct Sub {
    base: Abstract,
}

fn main() {
    Class::of::<Sub>();
}
