use objc_core::prelude::*;
use objc_core::{Hierarchy, Method, Origin, Visibility};

use crate::support::assert_mentions;

#[objc_protocol]
pub trait Steerable {
    fn steer(&self);
}

/// Gets you there.
///
/// Eventually.
#[objc_class]
#[derive(Default)]
pub struct Vehicle {
    base: Object,
    /// In litres.
    #[property(readonly)]
    pub fuel: Ivar<u32>,
    pub(crate) plates: Vec<String>,
}

const DRIVE_LINE: u32 = line!() + 5;

#[objc_methods]
impl Vehicle {
    /// Sets off.
    pub fn drive(&self, _to: &str, speed: f64) -> bool {
        speed > 0.0
    }

    fn idle(&self) {}

    #[dynamic]
    pub fn tow(&self);

    #[class_method]
    pub fn wheels(_class: Class) -> u8 {
        4
    }
}

#[objc_category(Steering)]
impl Steerable for Vehicle {
    fn steer(&self) {}
}

#[objc_class]
pub struct Van {
    base: Vehicle,
}

#[objc_methods]
impl Van {
    #[selector("loadCargo:")]
    pub fn load_up(&self, _crates: &[u8]) {}
}

#[objc_class]
pub struct Car {
    base: Vehicle,
}

#[objc_class]
pub struct Taxi {
    base: Car,
}

fn selectors(methods: Vec<Method>) -> Vec<&'static str> {
    methods.iter().map(|method| method.selector().name()).collect()
}

fn subclass(name: &str, superclass: Class) -> Class {
    ClassBuilder::new(name, superclass).unwrap().register().unwrap()
}

#[test]
fn all_classes_are_listed_each_after_its_superclass() {
    let all = Class::all();
    assert!(all.contains(&Class::of::<Taxi>()) && all.contains(&Class::of::<Proxy>()));
    for (at, class) in all.iter().enumerate() {
        assert!(
            !class.is_metaclass() && class.superclass().is_none_or(|it| all[..at].contains(&it))
        );
    }
    assert_eq!(Class::of::<Vehicle>().subclasses(), [Class::of::<Car>(), Class::of::<Van>()]);
}

#[test]
fn own_and_inherited_methods_are_listed_apart() {
    let (vehicle, van) = (Class::of::<Vehicle>(), Class::of::<Van>());
    assert_eq!(selectors(vehicle.methods()), ["drive:speed:", "fuel", "idle", "steer"]);
    assert_eq!(selectors(vehicle.metaclass().methods()), ["wheels"]);
    assert_eq!(selectors(van.methods()), ["loadCargo:"]);
    let all = selectors(van.all_methods());
    assert!(["loadCargo:", "steer", "description"].iter().all(|name| all.contains(name)));
    assert_eq!(van.method(sel!(steer)).unwrap().owner(), vehicle);
}

#[test]
fn declarations_keep_names_types_docs_visibility_and_locations() {
    let (vehicle, van) = (Class::of::<Vehicle>(), Class::of::<Van>());
    let drive = van.method(sel!(drive:speed:)).unwrap().declaration().unwrap();
    let about = drive.about();
    assert_eq!(
        (about.name, about.doc, about.visibility),
        ("drive", "Sets off.", Visibility::Public)
    );
    assert_eq!((about.source.file, about.source.line), (file!(), DRIVE_LINE));
    assert_eq!(drive.parameter_names(), ["_to", "speed"]);
    assert_eq!(drive.signature().to_string(), "fn(&str, f64) -> bool");
    assert_eq!(van.declaration(sel!(loadCargo:)).unwrap().about().name, "load_up");
    assert!(!van.method(sel!(idle)).unwrap().is_public());
    assert_eq!(vehicle.about().unwrap().doc, "Gets you there.");
    assert_eq!(vehicle.field("plates").unwrap().about().visibility, Visibility::Restricted);
}

#[test]
fn a_method_names_the_category_that_supplies_it() {
    let class = Class::of::<Vehicle>();
    let [category] = class.categories()[..] else { panic!("one category") };
    assert_eq!(category.about().name, "Steering");
    assert!(
        matches!(class.method(sel!(steer)).unwrap().origin(), Origin::Category(it) if it == category)
    );
    assert!(Class::of::<Van>().categories().is_empty());
}

#[test]
fn the_outline_shows_all_that_a_class_declares() {
    let expected = "\
class Vehicle: Object <Steerable>  // Gets you there.
  field    pub fuel: Ivar<u32>  // In litres.
  field    pub(..) plates: Vec<String>
  property pub fuel: u32  [read-only]
  + pub wheels() -> u8
  - pub drive:speed:(_to: &str, speed: f64) -> bool  // Sets off.
  - pub fuel() -> u32  // In litres.
  - idle()
  - pub steer()  [category Steering]
  - pub tow()  [no body yet]
";
    assert_eq!(Class::of::<Vehicle>().outline().to_string(), expected);
}

#[test]
fn the_outline_shows_interceptions_while_they_last_and_methods_added_at_run_time() {
    let class = subclass("Hovercraft", Class::of::<Object>());
    class.add_method(sel!(rise:), imp!(|_: &Object, by: u8| -> u8 { by })).unwrap();
    let plain = "class Hovercraft: Object\n  - pub rise:(u8) -> u8  [set at run time]\n";
    let hook = imp!(|_: &Object| -> String { original!() });
    let (guard, line) = (class.intercept(sel!(description), hook).unwrap(), line!());
    let mark = format!("[inherited from Object]  [intercepted at {}:{line}]", file!());
    assert_mentions(class.outline(), &["- pub description() -> String", &mark]);
    drop(guard);
    assert_eq!(class.outline().to_string(), plain);
}

#[test]
fn every_class_and_metaclass_has_an_outline() {
    for class in Hierarchy::all().classes() {
        assert!(class.outline().to_string().starts_with(&format!("class {class}")));
        assert!(class.metaclass().outline().to_string().starts_with(&format!("metaclass {class}")));
    }
}

#[test]
fn the_hierarchy_prints_as_a_tree() {
    let tree = Hierarchy::of(Class::of::<Vehicle>()).to_string();
    assert_eq!(tree, "Vehicle\n├─ Car\n│  └─ Taxi\n└─ Van\n");
}

#[test]
fn graphviz_text_has_an_edge_to_each_superclass_and_escaped_names() {
    let top = subclass("node", Class::of::<Object>());
    subclass(r"A\N&lt;\", subclass("B->{C};", top));
    subclass("Zoë", top);
    let expected = r#"digraph classes {
  rankdir=BT;
  node [shape=box];
  n0 [label="node"];
  n1 [label="B->{C};"];
  n1 -> n0;
  n2 [label="A\\N&amp;lt;\\"];
  n2 -> n1;
  n3 [label="Zoë"];
  n3 -> n0;
}
"#;
    assert_eq!(Hierarchy::of(top).to_graphviz(), expected);
}
