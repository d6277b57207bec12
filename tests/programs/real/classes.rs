//! The compiled classes, and the call sites that send to them.

use objc_core::Argument;
use objc_core::prelude::*;

use super::world::{log, name, spend};
use crate::program::{SELECTORS, Selector, Via, mix};

fn plain(id: u32, this: &Object, n: u32) -> u32 {
    log(format!("compiled {id} {} {n}", name(this)));
    mix(id, n)
}

fn calling(id: u32, this: &Object, n: u32, next: impl FnOnce(u32) -> u32) -> u32 {
    let alone = plain(id, this, n);
    if spend() { mix(id, next(n + 1)) } else { alone }
}

#[objc_class]
#[derive(Default)]
struct Base {
    base: crate::Root,
}

#[objc_methods]
impl Base {
    #[initialize]
    fn initialize(class: Class) {
        log(format!("initialize 1 {class}"));
    }

    fn a(&self, n: u32) -> u32 {
        plain(1, self, n)
    }

    fn b(&self, n: u32) -> u32 {
        calling(2, self, n, |n| self.a(n))
    }

    fn c(&self, n: u32) -> u32 {
        plain(3, self, n)
    }

    #[dynamic]
    fn d(&self, n: u32) -> u32;

    #[class_method]
    #[selector("a:")]
    fn class_a(class: Class, n: u32) -> u32 {
        plain(4, &class, n)
    }

    #[class_method]
    #[selector("b:")]
    fn class_b(class: Class, n: u32) -> u32 {
        calling(5, &class, n, |n| Self::class_a(class, n))
    }
}

#[objc_class]
#[derive(Default)]
struct Middle {
    base: Base,
}

#[objc_methods]
impl Middle {
    fn a(&self, n: u32) -> u32 {
        calling(6, self, n, |n| msg_send![super(self), a: n])
    }

    #[class_method]
    #[selector("a:")]
    fn class_a(class: Class, n: u32) -> u32 {
        calling(7, &class, n, |n| msg_send![super(class), a: n])
    }
}

#[objc_class]
#[derive(Default)]
struct Leaf {
    base: Middle,
}

#[objc_methods]
impl Leaf {
    #[initialize]
    fn initialize(class: Class) {
        log(format!("initialize 2 {class}"));
    }

    fn a(&self, n: u32) -> u32 {
        calling(8, self, n, |n| msg_send![super(self), a: n])
    }

    fn b(&self, n: u32) -> u32 {
        calling(9, self, n, |n| msg_send![super(self), b: n])
    }

    fn d(&self, n: u32) -> u32 {
        calling(10, self, n, |n| msg_send![super(self), d: n])
    }

    #[class_method]
    #[selector("b:")]
    fn class_b(class: Class, n: u32) -> u32 {
        calling(11, &class, n, |n| msg_send![super(class), b: n])
    }
}

#[objc_class]
#[derive(Default)]
struct Other {
    base: Base,
}

#[objc_methods]
impl Other {
    fn c(&self, n: u32) -> u32 {
        plain(12, self, n)
    }
}

pub fn sel(selector: Selector) -> Sel {
    Sel::new(SELECTORS[selector])
}

/// Sends the message with the argument 0. The result is `None` only if it is discarded.
pub fn send(to: &Object, selector: Selector, via: Via) -> Result<Option<u32>, SendError> {
    let (sel, name) = (sel(selector), SELECTORS[selector]);
    Ok(Some(match via {
        Via::Typed | Via::TypedAsBase => {
            let nearest = if via == Via::Typed { as_subclass(to, name) } else { None };
            nearest.or_else(|| as_base(to, name)).map_or_else(|| untyped(to, name), Ok)?
        }
        Via::Untyped => untyped(to, name)?,
        Via::Computed => try_msg_send![to, (sel): 0u32 => u32]?,
        Via::Perform => to.perform(sel, (0u32,))?,
        Via::PerformWith => to.perform_with(sel, &mut [Argument::new(0u32)])?.take().unwrap(),
        Via::Invocation => {
            let mut invocation = Invocation::new(sel);
            invocation.push_argument(0u32);
            invocation.invoke_with_target(to)?;
            invocation.take_result().unwrap()
        }
        Via::Discarded => return untyped::<()>(to, name).map(|()| None),
    }))
}

fn untyped<R: 'static>(to: &Object, selector: &str) -> Result<R, SendError> {
    match selector {
        "a:" => try_msg_send![to, a: 0u32 => R],
        "b:" => try_msg_send![to, b: 0u32 => R],
        "c:" => try_msg_send![to, c: 0u32 => R],
        "d:" => try_msg_send![to, d: 0u32 => R],
        _ => try_msg_send![to, e: 0u32 => R],
    }
}

fn as_base(to: &Object, selector: &str) -> Option<u32> {
    Some(match (to.as_class(), selector) {
        (None, "a:") => to.downcast_ref::<Base>()?.a(0),
        (None, "b:") => to.downcast_ref::<Base>()?.b(0),
        (None, "c:") => msg_send![to.downcast_ref::<Base>()?, c: 0],
        (None, "d:") => to.downcast_ref::<Base>()?.d(0),
        (Some(class), "a:") => Base::class_a(class, 0),
        (Some(class), "b:") => Base::class_b(class, 0),
        _ => return None,
    })
}

fn as_subclass(to: &Object, selector: &str) -> Option<u32> {
    Some(match (to.as_class(), to.downcast_ref::<Leaf>(), selector) {
        (None, Some(leaf), "a:") => leaf.a(0),
        (None, Some(leaf), "b:") => leaf.b(0),
        (None, Some(leaf), "d:") => leaf.d(0),
        (None, _, "a:") => to.downcast_ref::<Middle>()?.a(0),
        (None, _, "c:") => to.downcast_ref::<Other>()?.c(0),
        (Some(class), _, "a:") => Middle::class_a(class, 0),
        (Some(class), _, "b:") => Leaf::class_b(class, 0),
        _ => return None,
    })
}
