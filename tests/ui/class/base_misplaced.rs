use objc_core::prelude::*;

#[objc_class]
struct Animal { base: Object }

#[objc_methods]
impl Animal {
    fn speak(&self) {}
}

#[objc_class]
struct Dog {
    age: u32,
    base: Animal,
}

fn walk(dog: &Dog) {
    dog.speak();
}

fn main() {}
