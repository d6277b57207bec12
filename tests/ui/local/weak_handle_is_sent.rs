use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

fn main() {
    let weak = Weak::<View>::new();
    std::thread::spawn(move || drop(weak));
}
