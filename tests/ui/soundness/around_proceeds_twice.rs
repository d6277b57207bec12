use objc_core::{Around, Proceeded};

fn twice<'a>(message: Around<'a>) -> Proceeded<'a> {
    let proceed: fn(Around<'a>) -> Proceeded<'a> = Around::proceed;
    proceed(message);
    proceed(message)
}

fn main() {}
