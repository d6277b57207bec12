//! Typed sends to a class with many methods that are all in use.

use std::hint::black_box;

use objc_core::prelude::*;

use super::classes::object;
use super::{Suite, leak};

/// Declares the methods on a class and on a trait, and for each group a function that calls them all.
macro_rules! wide {
    ($($typed:ident, $by_trait:ident: [$($method:ident)*])*) => {
        #[objc_methods]
        impl Wide {
            $($(fn $method(&self, x: i64) -> i64 { x + self.bias })*)*
        }

        trait WideTrait {
            $($(fn $method(&self, x: i64) -> i64;)*)*
        }

        impl WideTrait for Plain {
            $($(fn $method(&self, x: i64) -> i64 { x + self.bias })*)*
        }

        $(
            #[inline(never)]
            fn $typed(wide: &Wide, mut x: i64) -> i64 {
                $(x = wide.$method(x);)*
                x
            }

            #[inline(never)]
            fn $by_trait(wide: &dyn WideTrait, mut x: i64) -> i64 {
                $(x = wide.$method(x);)*
                x
            }
        )*
    };
}

#[objc_class]
#[derive(Default)]
struct Wide {
    base: Object,
    bias: i64,
}

#[objc_class]
#[derive(Default)]
struct WideHeir {
    base: Wide,
}

#[objc_class]
#[derive(Default)]
struct OftenMocked {
    base: Wide,
}

struct Plain {
    bias: i64,
}

wide! {
    first_20, first_20_by_trait: [
    m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 m10 m11 m12 m13 m14 m15 m16 m17 m18 m19
    ]
    next_180, next_180_by_trait: [
    m20 m21 m22 m23 m24 m25 m26 m27 m28 m29 m30 m31 m32 m33 m34 m35 m36 m37 m38 m39
    m40 m41 m42 m43 m44 m45 m46 m47 m48 m49 m50 m51 m52 m53 m54 m55 m56 m57 m58 m59
    m60 m61 m62 m63 m64 m65 m66 m67 m68 m69 m70 m71 m72 m73 m74 m75 m76 m77 m78 m79
    m80 m81 m82 m83 m84 m85 m86 m87 m88 m89 m90 m91 m92 m93 m94 m95 m96 m97 m98 m99
    m100 m101 m102 m103 m104 m105 m106 m107 m108 m109 m110 m111 m112 m113 m114 m115 m116 m117 m118 m119
    m120 m121 m122 m123 m124 m125 m126 m127 m128 m129 m130 m131 m132 m133 m134 m135 m136 m137 m138 m139
    m140 m141 m142 m143 m144 m145 m146 m147 m148 m149 m150 m151 m152 m153 m154 m155 m156 m157 m158 m159
    m160 m161 m162 m163 m164 m165 m166 m167 m168 m169 m170 m171 m172 m173 m174 m175 m176 m177 m178 m179
    m180 m181 m182 m183 m184 m185 m186 m187 m188 m189 m190 m191 m192 m193 m194 m195 m196 m197 m198 m199
    ]
}

/// An object of a class whose methods have each been mocked and sent many times.
fn after_mocks() -> &'static Wide {
    let object = object::<OftenMocked>();
    for method in Class::of::<Wide>().methods() {
        for _ in 0..50 {
            let mock = imp!(|_: &Wide, x: i64| -> i64 { x });
            let _guard = object.class().intercept(method.selector(), mock).unwrap();
            msg_send![object, (method.selector()): 0_i64 => i64];
        }
        next_180(object, first_20(object, 0));
    }
    object
}

pub fn add(suite: &mut Suite) {
    let own: &Wide = object::<Wide>();
    let heir: &Wide = object::<WideHeir>();
    let plain: &dyn WideTrait = leak(Plain { bias: black_box(0) });

    let row = "hot_methods_20";
    suite.add(row, "typed", own, |it, _, x| first_20(it, x)).operations = 20;
    suite.add(row, "rust dyn", plain, |it, _, x| first_20_by_trait(it, x)).operations = 20;

    let row = "hot_methods_200";
    for (variant, object) in [("typed", own), ("inherited", heir), ("after mocks", after_mocks())] {
        suite.add(row, variant, object, |it, _, x| next_180(it, first_20(it, x))).operations = 200;
    }
    let all_by_trait = |it, _, x| next_180_by_trait(it, first_20_by_trait(it, x));
    suite.add(row, "rust dyn", plain, all_by_trait).operations = 200;
}
