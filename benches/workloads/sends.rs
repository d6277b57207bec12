//! Cached sends.

use objc_core::prelude::*;

use super::classes::{
    C, Shape, adding, four_shapes, four_steppers, instance, numbered, object, wide_class,
};
use super::{Suite, leak};

#[inline(never)]
fn direct(bias: &i64, x: i64) -> i64 {
    x + bias
}

pub fn add(suite: &mut Suite) {
    // No send that is not inlined can take less than this.
    suite.add("floor", "direct call", &0, |bias, _, x| direct(std::hint::black_box(bias), x));

    let (shapes, steppers) = (leak(four_shapes()), leak(four_steppers()));
    let objects = leak(shapes.map(Shape::as_object));

    let row = "send_one_class";
    suite.add(row, "typed", shapes[0], |one, _, x| one.step(x));
    suite.add(row, "untyped", objects[0], |one, _, x| msg_send![one, step: x]);
    suite.add(row, "rust dyn", steppers[0], |one, _, x| one.step(x));

    let row = "send_four_classes";
    suite.add(row, "typed", shapes, |four, i, x| four[i & 3].step(x));
    suite.add(row, "untyped", objects, |four, i, x| msg_send![four[i & 3], step: x]);
    suite.add(row, "rust dyn", steppers, |four, i, x| four[i & 3].step(x));

    let row = "send_super_chain_of_4";
    suite.add(row, "typed", shapes[3], |deep, _, x| deep.chain(x));
    suite.add(row, "untyped", object::<C>().as_object(), |deep, _, x| msg_send![deep, chain: x]);

    let row = "send_class_method";
    suite.add(row, "typed", (), |(), _, x| Shape::scale(Class::of::<Shape>(), x));
    suite.add(row, "untyped", (), |(), _, x| msg_send![Class::of::<Shape>(), scale: x]);

    let (selectors, body) = (numbered(16), adding());
    let class = |n| wide_class(&format!("Wide{n}"), Class::of::<Shape>(), &selectors, &body);
    let many: &[&Object; 512] = leak(std::array::from_fn(|n| instance(class(n))));
    let workload = suite.add("send_512_classes_16_selectors", "untyped", many, |many, i, mut x| {
        let object = many[(i * 37) & 511];
        macro_rules! each {
            ($($selector:ident)*) => { $(x = msg_send![object, $selector: x];)* };
        }
        each!(m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 m10 m11 m12 m13 m14 m15);
        x
    });
    workload.operations = 16;
}
