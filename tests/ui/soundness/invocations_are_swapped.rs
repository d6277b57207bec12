use objc_core::prelude::*;

fn swap(outer: &mut Invocation<'_>, inner: &mut Invocation<'_>) {
    std::mem::swap(outer, inner);
}

fn main() {}
