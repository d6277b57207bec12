use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    fn sit(&mut self) {}
    async fn eat<T>(&self, food: T) {}
    fn stay(&self) {}
}

fn train(dog: &Dog) {
    msg_send![dog, stay];
}

fn main() {}
