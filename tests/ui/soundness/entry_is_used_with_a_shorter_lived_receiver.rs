use objc_core::__private::open;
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
    open(&other, &mut None).address.message(dog.__send_name()).with(()).send(sel!(name))
}

fn main() {}
