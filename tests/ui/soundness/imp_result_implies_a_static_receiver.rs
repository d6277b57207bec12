use objc_core::prelude::*;

fn main() {
    let _ = imp!(|_: &Object| -> &'static &() { &&() });
}
