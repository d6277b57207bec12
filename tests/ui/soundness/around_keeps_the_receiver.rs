use objc_core::Signature;
use objc_core::prelude::*;

fn keep(_: &'static Object) {}

fn leak(signature: &'static Signature) -> Imp {
    Imp::around(signature, |message| {
        keep(message.receiver());
        message.proceed()
    })
}

fn main() {}
