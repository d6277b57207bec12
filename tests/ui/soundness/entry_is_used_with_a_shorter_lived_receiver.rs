use objc_core::__private::{To, open};
use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Dog {
    base: Object,
}

#[objc_methods]
impl Dog {
    fn name(&self) -> &str {
        "Rex"
    }
}

fn name_of_another(dog: &Dog) -> &str {
    let other = Id::new(Dog::default());
    let (_, address) = open(&other, &mut None).unwrap();
    To(address, dog.__send_name()).with(()).send(sel!(name), 0)
}

fn main() {}
