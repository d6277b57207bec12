use objc_core::prelude::*;

#[objc_protocol]
trait Maker {
    #[class_method]
    fn make(class: !) -> String;
}

fn main() {}
