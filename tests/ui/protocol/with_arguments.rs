use objc_core::prelude::*;

#[objc_protocol(Named)]
trait Pet {}

fn main() {}
