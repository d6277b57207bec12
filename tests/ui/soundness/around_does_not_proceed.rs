use objc_core::Signature;
use objc_core::prelude::*;

fn skip(signature: &'static Signature) -> Imp {
    Imp::around(signature, |_message| ())
}

fn main() {}
