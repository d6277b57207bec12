use objc_core::Argument;
use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

fn keep(_: Argument<'static>) {}

impl Forward for Dog {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        keep(invocation.remove(0).unwrap());
    }
}

fn main() {}
