use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

fn main() {
    let view = Id::new(View::default());
    let body = imp!(|_: &View| -> String { view.to_string() });
    let _ = Class::of::<View>().intercept(sel!(description), body);
}
