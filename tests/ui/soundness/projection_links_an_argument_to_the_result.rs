use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

trait Second { type Is; }
impl<A, B> Second for (A, B) { type Is = B; }
/// `T`, but as written it implies that `'long` outlives `'short`.
type Given<'short, 'long, T> = <(&'short &'long (), T) as Second>::Is;

#[objc_methods]
impl Dog {
    fn swap<'a, 'b>(&self, _: &'a str, text: Given<'a, 'b, &'b str>) -> &'a str { text }
}

fn main() {}
