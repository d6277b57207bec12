use objc_core::prelude::*;

#[objc_category(Tricks)]
struct Dog { tricks: u32 }

fn main() {}
