struct Fake;

impl objc_core::__private::IsClass for Fake {}

fn main() {}
