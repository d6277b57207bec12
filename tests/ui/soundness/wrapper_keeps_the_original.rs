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
    fn pick(&self, _text: &str) -> &str {
        let _later: Box<dyn Fn() + 'static> = Box::new(move || _ = original!(""));
        "ball"
    }
}

fn main() {}
