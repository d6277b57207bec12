use objc_core::__private::Context;
use objc_core::prelude::*;

type Original = for<'c, 'o> fn(Context<'c, 'o, fn(&()) -> &'static u8>) -> &'static u8;
static STOLEN: Ivar<Option<Original>> = Ivar::new(None);

// A macro around `original!()` sees what `imp!` has put inside it.
macro_rules! steal {
    ($name:ident!(@in_imp $original:ident $context:ident)) => {{
        STOLEN.set(Some($original));
        $original($context)
    }};
}

macro_rules! use_stolen {
    ($name:ident!(@in_imp $original:ident $context:ident)) => {
        usize::from(*STOLEN.get().unwrap()($context)) + $original($context)
    };
}

fn main() {
    let _thief = imp!(|_: &Object| -> &'static u8 { steal!(original!()) });
    let _user = imp!(|_: &Object| -> usize { use_stolen!(original!()) });
}
