use objc_core::prelude::*;

fn read(invocation: &mut Invocation<'_>) -> usize {
    let text = invocation.argument::<String>(0).unwrap();
    invocation.invoke().unwrap();
    text.len()
}

fn main() {}
