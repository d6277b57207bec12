//! Sends spread over receivers, selectors, depths and call sites.

use objc_core::prelude::*;

use super::Suite;
use super::classes::{Shape, adding, four_shapes, four_steppers, instance, numbered, wide_class};

/// Long enough that a branch predictor cannot learn the order.
const SHUFFLED: usize = 1 << 18;

fn shuffled<T: Copy>(four: [T; 4]) -> &'static [T] {
    let mut random = fastrand::Rng::with_seed(7);
    Vec::leak((0..SHUFFLED).map(|_| four[random.usize(..4)]).collect())
}

pub fn add(suite: &mut Suite) {
    let (row, shapes) = ("random_receivers", four_shapes());
    suite.add(row, "typed", shuffled(shapes), |all, i, x| all[i % SHUFFLED].step(x));
    suite.add(
        row,
        "untyped",
        shuffled(shapes.map(Shape::as_object)),
        |all, i, x| msg_send![all[i % SHUFFLED], step: x],
    );
    suite.add(row, "rust dyn", shuffled(four_steppers()), |all, i, x| all[i % SHUFFLED].step(x));

    let shape = Class::of::<Shape>();
    for (variant, count) in [("1", 1), ("30", 30), ("1000", 1000)] {
        let selectors: &[Sel] = numbered(count).leak();
        let object =
            instance(wide_class(&format!("Selectors{count}"), shape, selectors, &adding()));
        let workload =
            suite.add("perform_over_selectors", variant, (object, selectors), |(it, all), _, x| {
                all.iter().fold(x, |x, &selector| it.perform(selector, (x,)).unwrap())
            });
        workload.operations = count as u32;
    }

    let deep = (0..30)
        .fold(shape, |above, depth| wide_class(&format!("Deep{depth}"), above, &[], &adding()));
    suite.add("depth_30", "untyped", instance(deep), |it, _, x| msg_send![it, step: x]);
    suite.add("depth_30", "is_kind_of", (instance(deep), shape), |(it, shape), _, x| {
        x + i64::from(it.is_kind_of(shape))
    });

    // `Object`'s methods are compiled in objc-core.
    let (row, any) = ("across_crates", shapes[2].as_object());
    suite.add(row, "typed", any, |it, _, x| x + i64::from(it.is_proxy()));
    suite.add(row, "untyped", any, |it, _, x| x + i64::from(msg_send![it, is_proxy; fn() -> bool]));

    macro_rules! ten {
        ($($body:tt)*) => { $($body)* $($body)* $($body)* $($body)* $($body)* $($body)* $($body)* $($body)* $($body)* $($body)* };
    }
    let row = "call_sites_1000";
    let workload = suite.add(row, "untyped", shapes[1].as_object(), |it, _, mut x| {
        ten! { ten! { ten! { x = msg_send![it, step: x]; } } }
        x
    });
    workload.operations = 1000;
    let workload = suite.add(row, "rust dyn", four_steppers()[1], |it, _, mut x| {
        ten! { ten! { ten! { x = it.step(x); } } }
        x
    });
    workload.operations = 1000;
}
