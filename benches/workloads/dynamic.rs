//! Changed methods, forwarding and invocations.

use objc_core::prelude::*;

use super::classes::{Shape, adding, instance, numbered, object, wide_class};
use super::objects::keep;
use super::{Suite, leak};

#[objc_class]
#[derive(Default)]
struct ByTarget {
    base: Object,
    target: Id<Shape>,
}

impl Forward for ByTarget {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        Some(Id::upcast(self.target.clone()))
    }
}

#[objc_class]
#[derive(Default)]
struct ByInvocation {
    base: Proxy,
    target: Id<Shape>,
}

impl Forward for ByInvocation {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.forward_to(&self.target);
    }
}

#[objc_category(Layers)]
impl Shape {
    #[wraps]
    fn layered(&self, x: i64) -> i64 {
        original!(x) + 1
    }
}

pub fn add(suite: &mut Suite) {
    let (class, one) = (Class::of::<Shape>(), object::<Shape>());
    let row = "send_swizzled_calls_original";
    class.exchange_methods(sel!(hooked:), sel!(hook:)).unwrap();
    suite.add(row, "exchanged", one, |one, _, x| one.hooked(x));
    suite.add(row, "wraps", one, |one, _, x| one.layered(x));
    let extra = std::hint::black_box(1);
    let wrapper = imp!(|_: &Shape, x: i64| -> i64 { original!(x) + extra });
    class.intercept(sel!(wrapped:), wrapper.clone()).unwrap().forever();
    suite.add(row, "intercepted", one, |one, _, x| one.wrapped(x));

    let heir = wide_class("Heir", class, &[], &adding());
    heir.intercept(sel!(chain:), wrapper.clone()).unwrap().forever();
    suite.add(
        "intercepted_heir",
        "inherited body",
        instance(heir),
        |it, _, x| msg_send![it, chain: x],
    );

    let watched = object::<Shape>();
    watched.intercept(sel!(chain:), wrapper.clone()).unwrap().forever();
    suite.add("intercepted_object", "that selector", watched, |it, _, x| it.chain(x));
    suite.add("intercepted_object", "another selector", watched, |it, _, x| it.step(x));

    let leaf = wide_class("Replaced", class, &numbered(16), &adding());
    let bodies = leak([adding(), imp!(|shape: &Shape, x: i64| -> i64 { x - shape.bias })]);
    let state = (leak(leaf.method(sel!(m0:)).unwrap()), instance(leaf), bodies);
    suite.add("replace_then_send", "untyped", state, |(method, object, bodies), i, x| {
        method.set_implementation(bodies[i & 1].clone()).unwrap();
        msg_send![object, m0: x]
    });
    suite.add("intercept_and_drop", "class", (leaf, leak(wrapper)), |(class, wrapper), _, x| {
        keep(class.intercept(sel!(m1:), wrapper.clone()).unwrap(), x)
    });

    suite.add("forward_target", "untyped", object::<ByTarget>(), |it, _, x| msg_send![it, step: x]);
    suite.add(
        "forward_invocation",
        "untyped",
        object::<ByInvocation>(),
        |it, _, x| msg_send![it, step: x],
    );

    let mut invocation = Invocation::new(sel!(step:));
    invocation.push_argument(0_i64);
    suite.add("invoke_prepared", "Invocation", one, move |one, _, x| {
        invocation.set_argument(0, x).unwrap();
        invocation.invoke_with_target(one).unwrap();
        invocation.take_result().unwrap()
    });
}
