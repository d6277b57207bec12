use objc_core::prelude::*;

fn give_away<T: ObjcClass>(object: Id<T>) {
    std::thread::spawn(move || drop(object));
}

fn main() {}
