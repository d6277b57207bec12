//! `#[load]` runs once at start-up. `#[initialize]` runs once for each class, at its first use.
//!
//! `load_and_initialize_category.rs` shows what a category changes.

use objc_core::prelude::*;

#[objc_class]
struct Abstract {
    base: Object,
}

#[objc_methods]
impl Abstract {
    // Not inherited: this runs once, however many subclasses there are.
    #[load]
    fn at_start() {
        println!("Loading");
    }

    // Inherited: this runs for `Abstract`, and again for each subclass that has none.
    #[initialize]
    fn at_first_use(class: Class) {
        println!("Initializing {class}");
    }
}

#[objc_class]
struct Sub {
    base: Abstract,
}

fn main() {
    // The first use of any class starts the runtime. `objc_core::load()` would do so earlier.
    Class::of::<Sub>();
}
