use objc_core::prelude::*;

fn main() {
    let name = String::from("Rex");
    imp!(|_: &Object| -> &str { name.as_str() });
}
