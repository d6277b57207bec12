use objc_core::Signature;
use objc_core::prelude::*;

fn late(signature: &'static Signature) -> Imp {
    Imp::around(signature, |message| {
        let arguments = message.arguments();
        let done = message.proceed();
        println!("{arguments:?}");
        done
    })
}

fn main() {}
