use objc_core::prelude::*;

struct Empty;

impl ObjcClass for Empty {
    const DESCRIPTOR: &'static objc_core::__private::ClassDescriptor = Object::DESCRIPTOR;
}

fn main() {}
