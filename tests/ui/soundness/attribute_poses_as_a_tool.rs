use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

trait Inner { type Is; }
impl<T> Inner for &T { type Is = T; }
/// `&'a str`, but as written it implies that `'a` is `'static`.
type Forever<'a> = <&'static &'a str as Inner>::Is;

type Text<'a> = &'a str;

mod rustfmt { pub use fallible::replace as skip; }

fn keep(_: &'static str) {}

#[objc_methods]
impl Dog {
    fn first(&self, _: Text<'_>) {}
    
    #[rustfmt::skip(Text Forever)]
    fn second(&self, text: Text<'_>) { keep(text) }
}

fn main() {}
