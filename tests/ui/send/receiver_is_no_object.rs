use objc_core::prelude::*;

fn main() {
    msg_send![5u32, speak => ()];
}
