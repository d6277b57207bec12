use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

trait Inner { type Is; }
impl<T> Inner for &T { type Is = T; }
/// `&'a str`, but as written it implies that `'a` is `'static`.
type Forever<'a> = <&'static &'a str as Inner>::Is;

fn keep(_: &'static str) {}

type Text<'a> = &'a str;

#[objc_methods]
#[fallible::replace(Text Forever)]
impl Dog {
    fn name(&self, text: Text) { keep(text) }
}

fn main() {}
