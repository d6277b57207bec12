//! Classes that no test changes.

use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
pub struct Dog {
    base: Object,
}

#[objc_methods]
impl Dog {
    pub fn number(&self) -> usize {
        8
    }
}

type Handle = Box<dyn Fn(&mut Invocation<'_>) + Send + Sync>;

#[objc_class]
pub struct Handler {
    base: Object,
    handle: Handle,
}

impl Forward for Handler {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        (self.handle)(invocation);
    }
}

/// An object that hands every message to `handle`.
pub fn handler(handle: impl Fn(&mut Invocation<'_>) + Send + Sync + 'static) -> Id<Handler> {
    Id::new(Handler { base: Object::new(), handle: Box::new(handle) })
}

#[objc_class]
pub struct Owner {
    base: Object,
    value: Box<dyn Send + Sync>,
}

/// An object with `value` in a field.
pub fn owner(value: impl Send + Sync + 'static) -> Id<Object> {
    Id::upcast(Id::new(Owner { base: Object::new(), value: Box::new(value) }))
}

/// Runs its function when dropped.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
