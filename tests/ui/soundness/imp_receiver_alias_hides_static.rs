use objc_core::prelude::*;

type Forever = &'static Object;

fn main() {
    imp!(|_: Forever| {});
}
