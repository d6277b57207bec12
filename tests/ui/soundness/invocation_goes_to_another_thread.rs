use objc_core::prelude::*;

trait CrossesThreads {}

#[diagnostic::do_not_recommend]
impl<T: Send> CrossesThreads for T {}

fn send(_: impl CrossesThreads) {}

fn main() {
    send(Invocation::new(sel!(sit)));
}
