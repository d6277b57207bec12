use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog { base: Object }

trait Inner { type Is; }
impl<T> Inner for &T { type Is = T; }
/// `&'a str`, but as written it implies that `'a` is `'static`.
type Forever<'a> = <&'static &'a str as Inner>::Is;

#[objc_methods]
impl Dog {
    #[dynamic]
    fn name(&self, text: Forever<'_>);
}

fn main() {}
