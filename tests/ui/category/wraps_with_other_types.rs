use objc_core::prelude::*;

#[objc_class]
struct Dog {
    base: Object,
}

#[objc_methods]
impl Dog {
    pub fn pick(&self, text: &str) -> &str {
        if text.is_empty() { "" } else { "stick" }
    }
}

#[objc_category(Tricks)]
impl Dog {
    #[wraps]
    fn pick(&self, text: String) -> &str {
        original!(text)
    }
}

fn main() {}
