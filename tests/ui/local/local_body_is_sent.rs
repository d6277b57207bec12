use objc_core::prelude::*;

fn main() {
    let name = std::rc::Rc::new("mock");
    let body = imp!(|_: &Object| -> String { name.to_string() });
    std::thread::spawn(move || Class::of::<Object>().intercept_on_this_thread(sel!(description), body));
}
