use objc_core::{Around, Proceeded};

fn mix<'outer: 'inner, 'inner>(outer: Around<'outer>, _: Around<'inner>) -> Proceeded<'inner> {
    outer.proceed()
}

fn main() {}
