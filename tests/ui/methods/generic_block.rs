use objc_core::prelude::*;

struct Dog<T>(T);

#[objc_methods]
impl<T> Dog<T> {
    #[class_method]
    fn kingdom(class: Class) {}
}

fn main() {}
