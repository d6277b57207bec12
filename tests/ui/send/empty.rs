use objc_core::prelude::*;

fn main() {
    msg_send![];
}
