use objc_core::prelude::*;

fn body(name: &str) -> Imp {
    imp!(|_: &Object| -> usize { name.len() })
}

fn main() {}
