use objc_core::prelude::*;

fn main() {
    imp!(|_: &Object| -> Box<dyn Fn() + '_> { Box::new(move || drop(original!())) });
}
