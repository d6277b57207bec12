use objc_core::prelude::*;

#[objc_protocol]
trait Pet {
    #[load]
    fn at_start();
}

fn main() {}
