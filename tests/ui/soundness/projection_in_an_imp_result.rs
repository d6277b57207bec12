use objc_core::prelude::*;

trait Second { type Is; }
impl<A, B> Second for (A, B) { type Is = B; }
/// `T`, but as written it implies that `'long` outlives `'short`.
type Given<'short, 'long, T> = <(&'short &'long (), T) as Second>::Is;

fn keep(_: &'static Object) {}

fn main() {
    imp!(for<'a> |this: &'a Object| -> Given<'static, 'a, u8> { keep(this); 0 });
}
