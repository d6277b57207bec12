use objc_core::Ivar;

fn shorten<'a>(ivar: &'a Ivar<&'static str>) -> &'a Ivar<&'a str> {
    ivar
}

fn main() {}
