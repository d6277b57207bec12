use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct View { base: LocalObject }

#[objc_class]
#[derive(Default)]
struct Button { base: View }

fn main() {
    let button = Button::default();
    std::thread::spawn(move || drop(button));
}
