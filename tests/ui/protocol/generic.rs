use objc_core::prelude::*;

#[objc_protocol]
trait Pet<T> {}

fn main() {}
