//! Lists, maps, structs and enums as values, and key paths into them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::error::Error;
use std::fmt::Debug;
use std::sync::mpsc;

use objc_core::limits::MAX_VALUE_DEPTH;
use objc_core::prelude::*;
use objc_core::{KeyError, Map, Shape, Type, ValueError, ValueType};
use proptest::collection::{btree_map, btree_set, hash_map, hash_set, vec, vec_deque};
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::{Deserialize, Serialize};

type Outcome = Result<(), Box<dyn Error>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Point {
    x: f32,
    y: i16,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Fill {
    #[default]
    Clear,
    Gray(u8),
    Pair(String, Point),
    Layers {
        fills: Vec<Fill>,
        tags: HashSet<u8>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Frame {
    origin: Point,
    fill: Fill,
    anchor: Option<Point>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Endless(Option<Box<Endless>>);

/// Has no form of its own.
#[derive(Clone, Debug, PartialEq)]
struct Token(u8);

#[objc_class]
#[derive(Default)]
struct Panel {
    base: Object,
    #[property]
    pub name: Ivar<String>,
    #[property]
    pub frame: Ivar<Frame>,
    #[property]
    pub children: Ivar<Vec<Id<Panel>>>,
    #[property]
    pub sizes: Ivar<HashMap<u32, (u8, String)>>,
    #[property]
    pub anything: Ivar<Value>,
}

#[objc_methods]
impl Panel {
    pub fn total(&self, rows: &[Vec<u8>], points: &[Point]) -> Result<(usize, [u8; 1]), String> {
        Ok((points.len(), [rows.iter().flatten().sum()]))
    }

    pub fn reversed(&self, tokens: &[Token]) -> Result<Vec<Token>, String> {
        Ok(tokens.iter().rev().cloned().collect())
    }

    pub fn words(&self, _endless: Option<Endless>) -> Vec<&'static str> {
        vec!["a", "b"]
    }
}

fn value(text: &str) -> Value {
    text.parse().unwrap()
}

fn check<T: Debug>(strategy: impl Strategy<Value = T>, test: impl Fn(T)) {
    let config = Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |data| {
        test(data);
        Ok(())
    });
    outcome.unwrap();
}

fn round_trips<T: ValueType + Into<Value> + Debug + PartialEq>(data: T) {
    let value = data.to_value();
    let back: T = value.convert().unwrap();
    assert_eq!(back, data);
    assert_eq!(back.into(), value);
    assert_eq!(value.clone(), value);
    assert_eq!(format!("{value:?}").parse::<Value>().unwrap(), value);
}

#[test]
fn collections_make_round_trips() {
    check(vec(vec(any::<Option<i64>>(), 0..4), 0..4), round_trips);
    check(any::<(u128, [char; 2], (bool, String))>(), round_trips);
    check(
        hash_map(any::<(i8, bool)>(), hash_set(any::<u16>(), 0..9), 0..6),
        round_trips::<HashMap<_, _>>,
    );
    check(
        btree_map(any::<String>(), vec_deque(-1e9..1e9f32, 0..4), 0..4),
        round_trips::<BTreeMap<_, VecDeque<_>>>,
    );
    check(btree_set(any::<Vec<u8>>(), 0..4), round_trips::<BTreeSet<_>>);
}

#[test]
fn structs_and_enums_make_round_trips() {
    let point = || (-1e6..1e6f32, any::<i16>()).prop_map(|(x, y)| Point { x, y });
    let leaf = prop_oneof![
        Just(Fill::Clear),
        any::<u8>().prop_map(Fill::Gray),
        (any::<String>(), point()).prop_map(|(name, at)| Fill::Pair(name, at)),
    ];
    let fill = leaf.prop_recursive(3, 12, 3, |inner| {
        (vec(inner, 0..3), hash_set(any::<u8>(), 0..9))
            .prop_map(|(fills, tags)| Fill::Layers { fills, tags })
    });
    let panel = Id::new(Panel::default());
    check((point(), fill, proptest::option::of(point())), |(origin, fill, anchor)| {
        let frame = Frame { origin, fill, anchor };
        let value = Value::new(frame.clone());
        assert!(matches!(value, Value::Map(_)));
        panel.set_value_for_key("frame", value.clone()).unwrap();
        assert_eq!(panel.frame(), frame);
        assert_eq!(panel.value_for_key("frame").unwrap(), value);
        assert_eq!(Type::of::<Frame>().parse(&value.to_string()).unwrap(), value);
    });
}

#[test]
fn calls_by_name_convert_slices_and_results() -> Outcome {
    let panel = Id::new(Panel::default());
    let total = panel.call_with_text("total", &["[[1, 2], [3]]", "[{x: 1, y: 2}]"])?;
    assert_eq!(total, value("(1, [6])"));
    assert_eq!(total.to::<(usize, [u8; 1])>()?, (1, [6]));
    let reversed = panel.call_by_name("reversed", &[Value::new(vec![Token(1), Token(2)])])?;
    assert_eq!(reversed.element("0").unwrap().to::<Token>()?, Token(2));
    assert_eq!(reversed.to::<Vec<Token>>()?, [Token(2), Token(1)]);
    assert_eq!(panel.call_by_name("words", &[Value::Nil])?, ["a", "b"].into());
    assert_eq!(Value::new(vec!["a"]).to::<Vec<&str>>()?, ["a"]);
    assert!(matches!(total.to::<(u64, Vec<i8>)>(), Err(ValueError::Undeclared(_))));
    Ok(())
}

#[test]
fn key_paths_read_and_set_elements() -> Outcome {
    let panel = Id::new(Panel::default());
    panel.set_children(vec![Id::default(), Id::default()]);
    let changes = [
        ("frame.origin.x", "1.5"),
        ("frame.fill", "{Pair: [a, {x: 0.0, y: 0}]}"),
        ("frame.fill.Pair.1.y", "7"),
        ("children.1.name", "Bo"),
        ("children.1.frame.origin.y", "3"),
        ("sizes.7", "[1, one]"),
        ("sizes.7.1", "uno"),
    ];
    for (path, text) in changes {
        panel.set_value_for_key_path(path, value(text))?;
        assert_eq!(panel.value_for_key_path(path)?, value(text), "{path}");
    }
    assert_eq!(panel.frame().fill, Fill::Pair("a".into(), Point { x: 0.0, y: 7 }));
    assert_eq!(panel.children()[1].frame().origin.y, 3);
    assert_eq!(panel.sizes(), HashMap::from([(7, (1, "uno".into()))]));
    assert_eq!(panel.value_for_key_path("frame.anchor.x")?, Value::Nil);
    Ok(())
}

#[test]
fn an_error_names_the_path_and_the_element_and_changes_nothing() {
    let panel = Id::new(Panel::default());
    let mistakes = [
        (
            "frame.origin.y",
            "0.5",
            "\"frame.origin.y\": at `origin.y`, 0.5 does not fit the type `i16`",
        ),
        ("frame.origin.z", "1", "\"frame.origin\" has no element \"z\"; its fields are x, y"),
        ("frame.origin", "{x: 1}", "at `origin`, missing field `y`"),
        ("frame.origin", "{x: 1, y: 2, z: 3}", "unknown field `z`"),
        ("frame.fill", "Blue", "unknown variant `Blue`"),
        ("frame.origin.x.y", "1", "\"frame.origin.x\" gives no object"),
        ("children.0.name", "Bo", "\"children\" has no element \"0\""),
        ("children", "[3]", "at `0`, 3 does not fit the type `Id<Panel>`"),
        ("sizes", "{1: [2]}", "at `1`, the list must have 2 element(s), not 1"),
        ("sizes.big", "[1, one]", "as a key, \"big\" does not fit the type `u32`"),
    ];
    for (path, text, expected) in mistakes {
        let error = panel.set_value_for_key_path(path, value(text)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!((panel.frame(), panel.sizes().len()), (Frame::default(), 0));
    assert!(
        "[1, 2".parse::<Value>().unwrap_err().to_string().contains("`,` or `]` at character 6")
    );
}

#[test]
fn an_element_can_be_observed_before_it_exists() -> Outcome {
    let (panel, child) = (Id::new(Panel::default()), Id::new(Panel::default()));
    let (sender, heard) = mpsc::channel();
    let _observation = panel
        .observe("children.0.frame.origin.y", move |change| sender.send(change.new).unwrap())?;
    panel.set_children(vec![child.clone()]);
    child.set_value_for_key_path("frame.origin.y", 4.into())?;
    panel.set_children(Vec::new());
    child.set_value_for_key_path("frame.origin.y", 5.into())?;
    assert_eq!(heard.try_iter().collect::<Value>(), value("[0, 4, nil]"));
    assert!(matches!(panel.observe("frame.orign.x", |_| {}), Err(KeyError::NoElement { .. })));
    Ok(())
}

#[test]
fn reflection_lists_fields_and_variants() {
    let frame = Class::of::<Panel>().property("frame").unwrap().ty();
    assert_eq!(frame.fields(), ["origin", "fill", "anchor"]);
    let shapes = [
        ("anchor", Some(Shape::Struct(&["x", "y"]))),
        ("fill", Some(Shape::Enum(&["Clear", "Gray", "Pair", "Layers"]))),
        ("fill.Pair.1.x", Some(Shape::Float)),
        ("fill.Layers.fills.0.Gray", Some(Shape::Int)),
        ("origin.z", None),
    ];
    for (path, shape) in shapes {
        assert_eq!(frame.shape_at(path), shape, "{path}");
    }
    assert_eq!(Type::of::<HashMap<u32, (u8, String)>>().shape_at("9.1"), Some(Shape::Text));
    assert_eq!(Type::of::<Option<Endless>>().shape(), Shape::Other);
}

#[test]
fn a_value_that_is_too_deep_is_refused_and_overflows_nothing() {
    let in_list: fn(Value) -> Value = |inner| Value::List(vec![inner]);
    let in_map = |inner| Map::from([("next", inner)]).into();
    let as_key = |inner| Map::from([(inner, 1)]).into();
    let panel = Id::new(Panel::default());
    for wrap in [in_list, in_map, as_key] {
        let nested = |depth| (0..depth).fold(Value::Nil, |inner, _| wrap(inner));
        panel.set_value_for_key("anything", nested(MAX_VALUE_DEPTH)).unwrap();
        assert_eq!(nested(MAX_VALUE_DEPTH + 1).check_depth(), Err(ValueError::TooDeep));

        let deep = nested(20_000);
        let copy = deep.clone();
        assert!(deep == copy && deep.to_string().contains('…'));
        assert_eq!(deep.to::<Value>(), Err(ValueError::TooDeep));
        assert_eq!(deep.to::<u8>(), Err(ValueError::TooDeep));
        assert!(deep.deserialize::<serde_json::Value>().is_err());
        let error = panel.set_value_for_key("anything", deep).unwrap_err();
        assert!(error.to_string().contains("nested more than 128 deep"));
        drop(Map::from([("deep", copy)]));
    }
    assert_eq!("[".repeat(100_000).parse::<Value>(), Err(ValueError::TooDeep));
    assert_eq!(Value::Int(1).deserialize::<Endless>().unwrap_err(), ValueError::TooDeep);

    let layer = |inner, _| Fill::Layers { fills: vec![inner], tags: HashSet::new() };
    panel.set_frame(Frame { fill: (0..100).fold(Fill::Clear, layer), ..Frame::default() });
    let error = panel.value_for_key("frame").unwrap_err();
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&ValueError::TooDeep));
}
