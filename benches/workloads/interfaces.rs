//! One message through every interface, and every kind of signature and failure.

use std::hint::black_box;

use objc_core::prelude::*;

use super::classes::{A, Shape, Stepping, instance, object, wide_class};
use super::objects::keep;
use super::{Suite, leak};

/// Defines each method twice: as a message of `Worker`, and in the trait `Working`.
macro_rules! work {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty $body:block)*) => {
        #[objc_methods]
        #[allow(clippy::too_many_arguments)]
        impl Worker {
            $(pub fn $name(&self, $($argument: $ty),*) -> $result $body)*
        }

        #[allow(clippy::too_many_arguments)]
        trait Working {
            $(fn $name(&self, $($argument: $ty),*) -> $result $body)*
        }
    };
}

#[objc_class]
#[derive(Default)]
struct Worker {
    base: Object,
}

work! {
    fn none() -> i64 { 1 }
    fn eight(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64) -> i64 {
        a + b + c + d + e + f + g + h
    }
    fn borrowed(text: &str, numbers: &[i64]) -> i64 { text.len() as i64 + numbers[0] }
    fn owned(text: String) -> String { text }
    fn large(x: i64) -> [i64; 32] { [x; 32] }
    fn measure(shape: &Shape) -> i64 { shape.bias }
    fn pass(object: Id<Object>) -> Id<Object> { object }
}

impl Working for () {}

pub fn add(suite: &mut Suite) {
    one_message(suite);
    signatures(suite);
    failures(suite);
}

fn one_message(suite: &mut Suite) {
    let (row, shape) = ("interface", object::<Shape>());
    let (any, selector) = (shape.as_object(), sel!(step:));
    let handle: &Id<dyn Stepping> = leak(Id::upcast(shape.to_id()));
    suite.add(row, "typed msg_send", shape, |it, _, x| msg_send![it, step: x]);
    suite.add(row, "typed, inherited", object::<A>(), |it, _, x| it.skip(x));
    suite.add(row, "try_msg_send", any, |it, _, x| try_msg_send![it, step: x].unwrap());
    suite.add(row, "written signature", any, |it, _, x| msg_send![it, step: x; fn(i64) -> i64]);
    suite.add(row, "protocol handle", handle, |it, _, x| it.step(x));
    suite.add(row, "optional method", handle, |it, _, x| it.skip(x).unwrap());
    suite.add(row, "weak receiver", leak(shape.to_weak()), |it, _, x| msg_send![it, step: x]);
    suite.add(row, "perform", (any, selector), |(it, selector), _, x| {
        it.perform(selector, (x,)).unwrap()
    });
    suite.add(
        row,
        "fetched Imp",
        (any, leak(any.class().implementation(selector).unwrap())),
        |(it, imp), _, x| imp.call(it, sel!(step:), (x,)).unwrap(),
    );
    for (variant, name) in [("call by selector", "step:"), ("call by keyword", "step")] {
        suite.add(row, variant, (any, name), |(it, name), _, x| {
            it.call_by_name(name, &[x.into()]).unwrap().to().unwrap()
        });
    }
    let function = leak(any.function("step", 1).unwrap());
    suite.add(row, "resolved, with values", (any, function), |(it, function), _, x| {
        let Ok(Value::Int(next)) = function.call(it, &[x.into()]) else { panic!("no integer") };
        next as i64
    });
    suite.add(row, "resolved, with arguments", (any, function), |(it, function), _, x| {
        function.send(it, (x,)).unwrap()
    });
    let dynamic = Imp::dynamic(function.signature(), |call| Ok(call.arguments()[0].clone()));
    let scripted = instance(wide_class("Scripted", any.class(), &[selector], &dynamic));
    suite.add(row, "dynamic body", scripted, |it, _, x| msg_send![it, step: x]);
    let kept = leak(KeptInvocation::new(selector).with_target(shape.to_id()).with_argument(1_i64));
    suite.add(row, "kept invocation", kept, |kept, _, x| keep(kept.invoke().unwrap(), x));

    let extra = black_box(1);
    let closure = imp!(|_: &Shape, x: i64| -> i64 { x + extra });
    let closed = instance(wide_class("Closed", any.class(), &[selector], &closure));
    suite.add(row, "closure as method", closed, |it, _, x| msg_send![it, step: x]);
}

fn signatures(suite: &mut Suite) {
    let (any, plain) = (object::<Worker>().as_object(), &() as &dyn Working);
    suite.add("no_arguments", "untyped", any, |it, _, x| x + msg_send![it, none => i64]);
    suite.add("no_arguments", "result discarded", any, |it, _, x| {
        keep(msg_send![it, none => ()], x)
    });
    suite.add("no_arguments", "rust dyn", plain, |it, _, x| x + it.none());

    suite.add("eight_arguments", "untyped", any, |it, _, x| {
        msg_send![it, eight: x & 1, b: x & 2, c: 1i64, d: 2i64, e: 3i64, f: 4i64, g: 5i64, h: 6i64]
    });
    suite.add("eight_arguments", "typed", object::<Worker>(), |it, _, x| {
        it.eight(x & 1, x & 2, 1, 2, 3, 4, 5, 6)
    });
    suite.add("eight_arguments", "rust dyn", plain, |it, _, x| {
        it.eight(x & 1, x & 2, 1, 2, 3, 4, 5, 6)
    });

    let row = "borrowed_arguments";
    suite.add(row, "untyped", any, |it, _, x| msg_send![it, borrowed: "ball", numbers: &[x][..]]);
    suite.add(row, "rust dyn", plain, |it, _, x| it.borrowed("ball", &[x]));

    suite.add("owned_argument", "untyped", any, |it, _, x| {
        keep(msg_send![it, owned: String::new() => String], x)
    });
    suite.add("owned_argument", "rust dyn", plain, |it, _, x| keep(it.owned(String::new()), x));

    suite.add("large_result", "untyped", any, |it, _, x| msg_send![it, large: x => [i64; 32]][7]);
    suite.add("large_result", "rust dyn", plain, |it, _, x| it.large(x)[7]);

    let (row, sub) = ("object_argument", object::<A>());
    suite.add(row, "upcast", (any, sub), |(it, sub), _, x| x + msg_send![it, measure: sub => i64]);
    suite.add(row, "class checked", (any, sub.as_object()), |(it, sub), _, x| {
        x + msg_send![it, measure: sub => i64]
    });
    suite.add(row, "new Id for a reference", (any, sub), |(it, sub), _, x| {
        x + msg_send![it, measure: sub.to_id() => i64]
    });
    suite.add(row, "rust dyn", (plain, sub), |(it, sub), _, x| x + it.measure(sub));

    let (row, sub) = ("object_result", sub.as_object());
    suite.add(row, "as declared", (any, sub), |(it, sub), _, x| {
        keep(msg_send![it, pass: sub.to_id() => Id<Object>], x)
    });
    suite.add(row, "class checked", (any, sub), |(it, sub), _, x| {
        keep(msg_send![it, pass: sub.to_id() => Id<Shape>], x)
    });
    suite.add(row, "rust dyn", (plain, sub), |(it, sub), _, x| keep(it.pass(sub.to_id()), x));
}

fn failures(suite: &mut Suite) {
    let (row, any) = ("failure", object::<Shape>().as_object());
    suite.add(row, "responds_to", any, |it, _, x| x + i64::from(it.responds_to(sel!(fly))));
    suite.add(row, "unknown selector", any, |it, _, x| keep(try_msg_send![it, fly => ()], x));
    suite.add(row, "mismatch", any, |it, _, x| keep(try_msg_send![it, step: 1u8 => i64], x));
    suite.add(row, "nil", None::<&Object>, |it, _, x| keep(try_msg_send![it, fly => ()], x));
    suite.add(row, "unknown name", any, |it, _, x| keep(it.call_by_name("never_heard_of", &[]), x));
}
