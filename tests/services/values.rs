use std::net::Ipv4Addr;

use objc_core::prelude::*;
use objc_core::{Type, ValueError};

use crate::people::{Person, person};

fn to<T: Clone + 'static>(value: impl Into<Value>) -> Option<T> {
    value.into().to().ok()
}

#[test]
fn integers_convert_up_to_the_edges_of_their_type() {
    macro_rules! check {
        ($($ty:ty),*) => {$(
            let (min, max) = (<$ty>::MIN as i128, <$ty>::MAX as i128);
            let converted = [min - 1, min, max, max + 1].map(to::<$ty>);
            assert_eq!(converted, [None, Some(<$ty>::MIN), Some(<$ty>::MAX), None]);
        )*};
    }
    check!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
    assert_eq!(to::<i128>(i128::MIN), Some(i128::MIN));
    assert_eq!(to::<u128>(u128::MAX), Some(u128::MAX));
    assert_eq!((to::<i128>(u128::MAX), to::<u128>(-1)), (None, None));
}

#[test]
fn an_integer_becomes_a_float_only_exactly() {
    assert_eq!([1 << 24, (1 << 24) + 1].map(to::<f32>), [Some(16_777_216.0), None]);
    assert_eq!([1_i64 << 53, (1 << 53) + 1].map(to::<f64>), [Some(2_f64.powi(53)), None]);
    assert_eq!(
        (to::<f64>(u64::MAX), to::<f64>(i128::MAX), to::<f64>(u128::MAX)),
        (None, None, None)
    );
    assert_eq!(to::<f32>(i128::MIN), Some(-(2_f32.powi(127))));
}

#[test]
fn a_float_becomes_an_integer_only_exactly() {
    assert_eq!([255.0, 256.0, 0.5, -1.0].map(to::<u8>), [Some(255), None, None, None]);
    assert_eq!([2_f64.powi(63), -(2_f64.powi(63))].map(to::<i64>), [None, Some(i64::MIN)]);
    let beyond = [2_f64.powi(127), f64::MIN, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    assert_eq!(beyond.map(to::<i128>), [None; 5]);
}

#[test]
fn the_upper_half_of_u128_converts_to_and_from_floats_exactly() {
    assert_eq!(to::<u128>(2_f64.powi(127)), Some(1 << 127));
    assert_eq!((to::<u128>(2_f64.powi(128)), to::<f64>((1_u128 << 127) + 1)), (None, None));
    assert_eq!(to::<f32>(1_u128 << 127), Some(2_f32.powi(127)));
}

#[test]
fn a_float_becomes_the_nearest_f32_unless_it_overflows() {
    assert_eq!([0.5, 0.1, 1e-300].map(to::<f32>), [Some(0.5), Some(0.1), Some(0.0)]);
    assert_eq!([1e39, -1e300, 3.402_823_5e38].map(to::<f32>), [None, None, Some(f32::MAX)]);
    assert_eq!((to::<f32>(0.1_f32), to::<f32>(f64::INFINITY)), (Some(0.1), Some(f32::INFINITY)));
    assert!(to::<f32>(f64::NAN).unwrap().is_nan());
}

#[test]
fn kinds_do_not_mix() {
    assert_eq!((to::<bool>(1), to::<u8>(true), to::<u8>("1")), (None, None, None));
    assert_eq!((to::<String>(1), to::<u8>(Value::Nil), to::<u32>('a')), (None, None, None));
    assert_eq!(["é", "ab", ""].map(to::<char>), [Some('é'), None, None]);
}

#[test]
fn options_convert_whether_or_not_a_method_mentions_them() {
    assert_eq!((Value::new(Some(3_i16)), Value::new(None::<i16>)), (Value::Int(3), Value::Nil));
    assert_eq!((to::<Option<i16>>(3), to::<Option<i16>>(Value::Nil)), (Some(Some(3)), Some(None)));
    assert_eq!(to::<Option<i16>>(1 << 15), None);
}

#[test]
fn an_object_converts_to_the_classes_that_it_is_a_kind_of() {
    let (ann, class) = (person("Ann"), Class::of::<Person>());
    assert_eq!(to::<Id<Person>>(ann.clone()).as_ref(), Some(&ann));
    assert!(to::<Id<Object>>(ann.clone()).is_some() && to::<Class>(ann).is_none());
    assert_eq!((to::<Id<Person>>(class), to::<Id<Person>>(Value::Nil)), (None, None));
    assert_eq!((to::<Class>(class), to::<Class>("Person")), (Some(class), Some(class)));
}

#[test]
fn any_other_type_is_carried_as_it_is() {
    let value = Value::new(Ipv4Addr::UNSPECIFIED);
    assert_eq!(value.to(), Ok(Ipv4Addr::UNSPECIFIED));
    assert!(value.to::<u32>().is_err() && value == value.clone());
}

#[test]
fn debug_quotes_text_and_display_does_not() {
    let values = [Value::Nil, true.into(), 2.into(), 2.0.into(), "a\"".into()];
    assert_eq!(format!("{values:?}"), r#"[nil, true, 2, 2.0, "a\""]"#);
    assert_eq!(values.map(|it| it.to_string()), ["nil", "true", "2", "2.0", "a\""]);
}

#[test]
fn text_is_parsed_as_the_type_asks() {
    assert_eq!(Type::of::<u8>().parse(" 7\r\n"), Ok(7.into()));
    assert_eq!(Type::of::<f32>().parse("0.1"), Ok(0.1_f32.into()));
    assert_eq!(Type::of::<String>().parse(" nil "), Ok(" nil ".into()));
    assert_eq!(Type::of::<char>().parse(" "), Ok(' '.into()));
    assert_eq!(Type::of::<Option<u8>>().parse("nil"), Ok(Value::Nil));
    assert_eq!(Type::of::<u128>().parse(&u128::MAX.to_string()).unwrap().to(), Ok(u128::MAX));
    assert!(matches!(Type::of::<u8>().parse("256"), Err(ValueError::Invalid { .. })));
    assert!(matches!(Type::of::<Class>().parse("Nobody"), Err(ValueError::Invalid { .. })));
    assert!(matches!(Type::of::<Id<Person>>().parse("Ann"), Err(ValueError::NotParsable(_))));
}
