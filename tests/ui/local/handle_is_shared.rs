use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

fn main() {
    let view = Id::new(View::default());
    std::thread::scope(|scope| drop(scope.spawn(|| drop(view.clone()))));
}
