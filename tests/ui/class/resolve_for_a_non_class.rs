use objc_core::prelude::*;

struct Dog;

impl Resolve for Dog {}

fn main() {}
