use objc_core::prelude::*;

#[objc_class]
struct Dog { base: Object }

#[objc_methods]
impl Dog {
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    #[cfg_attr(any(), overrides)]
    fn sit(&self) {}
}

fn main() {}
