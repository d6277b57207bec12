use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
    #[property(copy)]
    age: Ivar<u32>,
}

fn age(dog: &Dog) -> u32 {
    dog.age()
}

fn main() {}
