use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

trait Second { type Is; }
impl<A, B> Second for (A, B) { type Is = B; }
/// `T`, but as written it implies that `'long` outlives `'short`.
type Given<'short, 'long, T> = <(&'short &'long (), T) as Second>::Is;

fn keep(_: &'static Dog) {}

#[objc_methods]
impl Dog {
    fn leak<'a>(&'a self) -> Given<'static, 'a, u8> { keep(self); 0 }
}

fn main() {}
