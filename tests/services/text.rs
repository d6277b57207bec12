//! Values that are typed in.

use std::error::Error;
use std::num::ParseIntError;

use objc_core::Type;
use objc_core::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::assert_mentions;

fn parse<T: Clone + 'static>(text: &str) -> Option<T> {
    Some(Type::of::<T>().parse(text).ok()?.to().unwrap())
}

#[test]
fn an_integer_may_be_written_in_any_usual_way() {
    let spellings = ["1000", "+1_000", " 0x3E8 ", "0X3e8", "0o1750", "0b11_1110_1000", "01000"];
    for text in spellings.into_iter().chain(["1000.0", "1000.", "1e3", "1.0E+3", "10000e-1"]) {
        assert_eq!((parse::<u32>(text), parse::<f32>(text)), (Some(1000), Some(1000.0)), "{text}");
    }
    assert_eq!(["-0x80", "\u{2212}128", "-1.28e2"].map(parse::<i8>), [Some(-128); 3]);
    assert_eq!(["-0", "0.0", "0e99999999999999999999"].map(parse::<u8>), [Some(0); 3]);
}

#[test]
fn text_that_is_no_number_of_the_type_is_refused() {
    let no_numbers = ["", "_", "_1", "0x", "0x-1", "0b2", "--1", "+-1", "1,0", "1 0", "1e", "."];
    for text in no_numbers {
        assert_eq!((parse::<u8>(text), parse::<f64>(text)), (None, None), "{text}");
    }
    for text in ["256", "0x100", "-1", "2.5", "1e-400", "1e999", "inf", "NaN"] {
        assert_eq!(parse::<u8>(text), None, "{text}");
    }
}

#[test]
fn an_integer_is_never_rounded_on_its_way_in() {
    assert_eq!(parse::<u64>("9007199254740993.0"), Some(9_007_199_254_740_993));
    assert_eq!(parse::<u128>("1e30"), Some(10_u128.pow(30)));
    assert_eq!(parse::<u8>("2.0000000000000000001"), None);
    assert_eq!(parse::<i128>(&i128::MIN.to_string()), Some(i128::MIN));
    assert_eq!(parse::<i128>("-170141183460469231731687303715884105729"), None);
    assert_eq!(["16777217", "16777217.0"].map(parse::<f32>), [None, Some(16_777_216.0)]);
}

#[test]
fn a_float_is_rounded_and_never_overflows() {
    assert_eq!(["0.1", "1e-50", "1_0.5"].map(parse::<f32>), [Some(0.1), Some(0.0), Some(10.5)]);
    assert_eq!((parse::<f32>("1e39"), parse::<f64>("-1e999")), (None, None));
    assert_eq!(["inf", "Infinity"].map(parse::<f32>), [Some(f32::INFINITY); 2]);
    assert_mentions(Type::of::<f32>().parse("1e39").unwrap_err(), &["1e39", "`f32`", "range"]);
}

#[test]
fn truth_and_nothing_have_their_usual_words() {
    assert_eq!(["true", "True", "YES", " on"].map(parse::<bool>), [Some(true); 4]);
    assert_eq!(["FALSE", "no", "Off"].map(parse::<bool>), [Some(false); 3]);
    assert_eq!(["1", "maybe"].map(parse::<bool>), [None; 2]);
    assert_eq!(["nil", "None", "NULL"].map(parse::<Option<u8>>), [Some(None); 3]);
    assert_eq!(parse::<Option<u8>>("0x10"), Some(Some(16)));
    assert_eq!(parse::<Option<String>>("None"), Some(Some("None".into())));
}

#[test]
fn the_error_from_parsing_is_the_source() {
    for text in ["many", "256", "0x100"] {
        let error = Type::of::<u8>().parse(text).unwrap_err();
        assert!(error.source().unwrap().is::<ParseIntError>(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1984),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_fits_a_type_exactly_if_its_number_does(bits: i128, shift in 0..128, float: f64, eighths: i16) {
        for number in [Value::Int(bits >> shift), Value::Float(f64::from(eighths) / 8.0)] {
            let text = number.to_string();
            prop_assert_eq!(parse::<u8>(&text), number.to().ok());
            prop_assert_eq!(parse::<i64>(&text), number.to().ok());
            prop_assert_eq!(parse::<f32>(&text), number.to().ok());
            prop_assert_eq!(parse::<f64>(&text), number.to().ok());
        }
        let number = Value::Float(float);
        prop_assert_eq!(parse::<f32>(&number.to_string()), number.to().ok());
    }
}
