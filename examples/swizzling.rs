//! Exchanging two methods: by hand, and from a category that wraps a method at start-up.

use objc_core::prelude::*;

#[objc_class]
struct Text {
    base: Object,
    content: String,
}

#[objc_methods]
impl Text {
    fn lowercase(&self) -> String {
        self.content.to_lowercase()
    }

    fn uppercase(&self) -> String {
        self.content.to_uppercase()
    }
}

#[objc_class]
struct LoggedText {
    base: Text,
}

#[objc_category(Logging)]
impl LoggedText {
    #[load]
    fn start_logging() {
        // `lowercase` is inherited, so this changes `LoggedText` and leaves `Text` alone.
        Class::of::<LoggedText>()
            .exchange_methods(sel!(lowercase), sel!(logged_lowercase))
            .expect("both methods exist, with one signature");
    }

    fn logged_lowercase(&self) -> String {
        // No recursion: since the exchange, this selector leads to the original body.
        let lowercase = self.logged_lowercase();
        println!("log: {} => {lowercase}", self.content);
        lowercase
    }
}

fn main() -> Result<(), objc_core::MethodError> {
    let hello = || Text { base: Object::new(), content: "Hello".into() };

    let text = Id::new(hello());
    let show = |when| println!("{when}: {} {}", text.lowercase(), text.uppercase());
    show("as written");
    text.class().exchange_methods(sel!(lowercase), sel!(uppercase))?;
    show("exchanged");
    text.class().exchange_methods(sel!(lowercase), sel!(uppercase))?;
    show("exchanged again");

    let logged = Id::new(LoggedText { base: hello() });
    println!("with the category: {}", logged.lowercase());
    Ok(())
}
