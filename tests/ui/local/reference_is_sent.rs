use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

fn lend(view: &View) {
    std::thread::scope(|scope| drop(scope.spawn(move || view.to_id().class())));
}

fn main() {}
