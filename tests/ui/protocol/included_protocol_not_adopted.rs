use objc_core::prelude::*;

#[objc_protocol]
trait Named {}

#[objc_protocol]
trait Pet: Named {}

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Pet for Dog {}

fn main() {}
