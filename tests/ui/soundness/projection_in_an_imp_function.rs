use objc_core::prelude::*;

trait Inner { type Is; }
impl<T> Inner for &T { type Is = T; }
/// `&'a str`, but as written it implies that `'a` is `'static`.
type Forever<'a> = <&'static &'a str as Inner>::Is;

fn keep(_: &'static str) {}

fn name(_: &Object, text: Forever<'_>) { keep(text) }

fn main() {
    imp!(name as fn(&Object, Forever<'_>));
}
