use objc_core::prelude::*;

fn main() {
    imp!(|this: &Object| -> Box<dyn Send> { Box::new(this) });
}
