use objc_core::Signature;
use objc_core::prelude::*;

fn twice(signature: &'static Signature) -> Imp {
    Imp::around(signature, |message| {
        message.proceed();
        message.proceed()
    })
}

fn main() {}
