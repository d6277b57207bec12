use objc_core::prelude::*;

#[objc_category(Tricks, before = Manners)]
impl Object {
    pub fn sit(&self) {}
}

fn train(_: &impl Tricks) {}

fn main() {}
