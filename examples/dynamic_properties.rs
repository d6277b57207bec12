//! A class backed by a dictionary, whose resolver writes each accessor when it is first used.

use std::collections::BTreeMap;

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Record {
    base: Object,
    entries: Ivar<BTreeMap<&'static str, String>>,
}

impl Resolve for Record {
    fn resolve_instance_method(class: Class, selector: Sel) -> bool {
        // Supply only what was declared, so that a misspelt message is still an error.
        if class.declaration(selector).is_none() {
            return false;
        }
        println!("resolving {selector}");
        let name = selector.name();
        let accessor = match name.strip_prefix("set_").and_then(|rest| rest.strip_suffix(':')) {
            Some(key) => imp!(|record: &Record, value: String| {
                record.entries.update(|entries| entries.insert(key, value));
            }),
            None => imp!(|record: &Record| -> Option<String> {
                record.entries.with(|entries| entries.get(name).cloned())
            }),
        };
        class.add_method(selector, accessor).is_ok()
    }
}

#[objc_class]
#[derive(Default)]
struct Book {
    base: Record,
}

// These are typed like any other method, but have no bodies yet.
#[objc_methods]
impl Book {
    #[dynamic]
    fn title(&self) -> Option<String>;
    #[dynamic]
    fn set_title(&self, title: String);
    #[dynamic]
    fn author(&self) -> Option<String>;
    #[dynamic]
    fn set_author(&self, author: String);
}

fn main() {
    let book = Id::new(Book::default());
    book.set_title("Emma".into());
    println!("{:?} by {:?}", book.title(), book.author());

    // Only `set_author:` is new here: the rest are ordinary methods by now.
    book.set_title("Persuasion".into());
    book.set_author("Jane Austen".into());
    println!("{:?} by {:?}", book.title(), book.author());

    println!("stored: {:?}", book.entries.get());
    println!("responds to `isbn`: {}", book.responds_to(sel!(isbn)));
}
