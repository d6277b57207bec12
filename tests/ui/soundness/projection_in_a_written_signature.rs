use objc_core::prelude::*;

trait Second { type Is; }
impl<A, B> Second for (A, B) { type Is = B; }
/// `T`, but as written it implies that `'long` outlives `'short`.
type Given<'short, 'long, T> = <(&'short &'long (), T) as Second>::Is;

fn extend(any: &Object, text: &str) -> &'static str {
    msg_send![any, echo: text; for<'a> fn(Given<'static, 'a, &'a str>) -> &'a str]
}

fn main() {}
