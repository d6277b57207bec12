use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    fn kingdom() -> String;
}

fn main() {}
