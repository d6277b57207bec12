use objc_core::prelude::*;

#[objc_category(Tricks)]
impl Object {
    fn speak(&self) { msg_send![super(self), speak] }
}

fn main() {}
