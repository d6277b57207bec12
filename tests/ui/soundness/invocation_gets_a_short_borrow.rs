use objc_core::Argument;
use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

impl Forward for Dog {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        let text = String::new();
        invocation.push(Argument::borrowed(&text));
    }
}

fn main() {}
