//! The classes of `benches/peers/runtime.m`, and the same shapes as a plain trait.

use objc_core::prelude::*;

use super::leak;

#[objc_protocol]
pub trait Stepping {
    fn step(&self, x: i64) -> i64;
    #[optional]
    fn skip(&self, x: i64) -> i64;
}

#[objc_class]
#[derive(Default)]
pub struct Shape {
    base: Object,
    pub bias: i64,
}

#[objc_methods]
impl Stepping for Shape {
    fn step(&self, x: i64) -> i64 {
        x + self.bias
    }

    fn skip(&self, x: i64) -> i64 {
        x + self.bias
    }
}

#[objc_methods]
impl Shape {
    pub fn chain(&self, x: i64) -> i64 {
        x + self.bias
    }

    pub fn hooked(&self, x: i64) -> i64 {
        x + self.bias
    }

    pub fn hook(&self, x: i64) -> i64 {
        self.hook(x) + 1
    }

    pub fn layered(&self, x: i64) -> i64 {
        x + self.bias
    }

    pub fn wrapped(&self, x: i64) -> i64 {
        x + self.bias
    }

    #[class_method]
    pub fn scale(_class: Class, x: i64) -> i64 {
        x + 3
    }
}

macro_rules! subclass {
    ($name:ident : $parent:ident, $k:literal) => {
        #[objc_class]
        #[derive(Default)]
        pub struct $name {
            base: $parent,
        }

        #[objc_methods]
        impl $name {
            pub fn step(&self, x: i64) -> i64 {
                x + self.bias + $k
            }

            pub fn chain(&self, x: i64) -> i64 {
                msg_send![super(self), chain: x] + $k
            }
        }
    };
}

subclass!(A: Shape, 1);
subclass!(B: A, 2);
subclass!(C: B, 3);

/// A new object that is never freed.
pub fn object<T: ObjcClass + Default>() -> &'static T {
    leak(Id::<T>::default()).as_ref()
}

/// A new subclass of `superclass`, with `body` for each of `selectors`.
pub fn wide_class(name: &str, superclass: Class, selectors: &[Sel], body: &Imp) -> Class {
    let mut builder = ClassBuilder::new(name, superclass).unwrap();
    for &selector in selectors {
        builder.add_method(selector, body.clone()).unwrap();
    }
    builder.register().unwrap()
}

pub fn instance(class: Class) -> &'static Object {
    leak(class.instantiate().unwrap()).as_ref()
}

pub fn adding() -> Imp {
    imp!(|shape: &Shape, x: i64| -> i64 { x + shape.bias })
}

/// The selectors `m0:`, `m1:` and so on.
pub fn numbered(count: usize) -> Vec<Sel> {
    (0..count).map(|n| Sel::new(&format!("m{n}:"))).collect()
}

pub trait Stepper {
    fn step(&self, x: i64) -> i64;
}

pub struct Plain<const K: i64>(pub i64);

impl<const K: i64> Stepper for Plain<K> {
    fn step(&self, x: i64) -> i64 {
        x + self.0 + K
    }
}

pub fn four_shapes() -> [&'static Shape; 4] {
    [object::<Shape>(), object::<A>(), object::<B>(), object::<C>()]
}

pub fn four_steppers() -> [&'static dyn Stepper; 4] {
    [&Plain::<0>(0), &Plain::<1>(0), &Plain::<2>(0), &Plain::<3>(0)]
}
