use objc_core::prelude::*;

trait Named {}

#[objc_protocol]
trait Pet: Named {}

fn main() {}
