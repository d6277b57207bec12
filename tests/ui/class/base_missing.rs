use objc_core::prelude::*;

#[objc_class]
struct Dog {
    #[property]
    age: Ivar<u32>,
}

#[objc_methods]
impl Dog {
    fn is_old(&self) -> bool { self.age() > 9 }
}

fn walk(dog: Id<Dog>) -> Id<Object> {
    Id::upcast(dog)
}

fn main() {}
