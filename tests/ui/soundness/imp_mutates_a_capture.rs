use objc_core::prelude::*;

fn body(mut count: u32) -> Imp {
    imp!(|_: &Object| -> u32 { count += 1; count })
}

fn main() {}
