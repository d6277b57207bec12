use objc_core::prelude::*;

mod tricks {
    use super::*;

    #[objc_category(Tricks)]
    impl Object {
        pub fn stay(&self) {}
        fn sit(&self) {}
    }
}

use tricks::Tricks;

fn train(any: &Object) {
    any.stay();
    any.sit();
}

fn main() {}
