use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[deny(unfulfilled_lint_expectations)]
#[objc_methods]
impl Dog {
    #[expect(unused_variables)]
    fn sit(&self) {}
}

fn main() {}
