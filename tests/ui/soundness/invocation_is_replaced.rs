use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

fn keep(_: Invocation<'static>) {}

impl Forward for Dog {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        keep(std::mem::replace(invocation, Invocation::new(sel!(sit))));
    }
}

fn main() {}
