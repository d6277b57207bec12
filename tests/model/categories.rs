use objc_core::Origin;
use objc_core::prelude::*;

use crate::family::untyped;

#[objc_class]
#[derive(Default)]
struct Shape {
    base: Object,
}

#[objc_methods]
impl Shape {
    pub fn outline(&self) -> String {
        "shape".into()
    }
}

#[objc_class]
#[derive(Default)]
struct Polygon {
    base: Shape,
}

#[objc_methods]
impl Polygon {
    #[class_method]
    pub fn family(_class: Class) -> String {
        "own".into()
    }

    pub fn outline(&self) -> String {
        "hidden".into()
    }

    pub fn colour(&self) -> String {
        "own".into()
    }
}

#[objc_class]
#[derive(Default)]
struct Square {
    base: Polygon,
}

#[objc_methods]
impl Square {
    pub fn outline(&self) -> String {
        format!("square, {}", msg_send![super(self), outline])
    }
}

#[objc_category(Drawing)]
impl Polygon {
    #[class_method]
    pub fn sketch(class: Class) -> String {
        format!("a sketch of {class}")
    }

    #[class_method]
    #[overrides]
    pub fn family(_class: Class) -> String {
        "drawing".into()
    }

    #[property]
    pub fn corners(&self) -> u32 {
        4
    }

    #[overrides]
    pub fn outline(&self) -> String {
        format!("drawing, {}", msg_send![super(self), outline])
    }
}

// Two that nothing orders, and a third that settles it. It would sort first by name.

#[objc_category(Red)]
impl Polygon {
    #[overrides]
    pub fn colour(&self) -> String {
        "red".into()
    }
}

#[objc_category(Yellow)]
impl Polygon {
    #[overrides]
    pub fn colour(&self) -> String {
        "yellow".into()
    }
}

#[objc_category(Amber, after = [Red, Yellow])]
impl Polygon {
    #[overrides]
    pub fn colour(&self) -> String {
        "amber".into()
    }
}

#[objc_protocol]
trait Fillable {
    fn fill(&self) -> String;
}

#[objc_category(Filling)]
impl Fillable for Polygon {
    fn fill(&self) -> String {
        "filled".into()
    }
}

#[test]
fn subclasses_gain_the_methods_and_properties_of_a_category() {
    let square = Id::new(Square::default());
    assert_eq!((square.corners(), msg_send![square, corners]), (4, 4));
    assert_eq!(msg_send![untyped::<Square>(), corners => u32], 4);
    assert_eq!(msg_send![square.class(), sketch => String], "a sketch of Square");
    assert!(square.class().declaration(sel!(corners)).unwrap().is_property());
    assert!(!untyped::<Shape>().responds_to(sel!(corners)));
}

#[test]
fn subclasses_gain_the_protocols_of_a_category() {
    let protocol = Protocol::of::<dyn Fillable>();
    assert!(untyped::<Square>().conforms_to(protocol));
    assert!(!untyped::<Shape>().conforms_to(protocol));
    assert_eq!(msg_send![untyped::<Square>(), fill => String], "filled");
}

#[test]
fn a_category_beats_the_method_of_its_class() {
    assert!(Id::new(Polygon::default()).outline().starts_with("drawing"));
    assert!(msg_send![untyped::<Polygon>(), outline => String].starts_with("drawing"));
    assert_eq!(Polygon::family(Class::of::<Square>()), "drawing");
}

#[test]
fn super_in_a_category_skips_the_method_that_it_hides() {
    assert_eq!(Id::new(Polygon::default()).outline(), "drawing, shape");
}

#[test]
fn an_override_beats_a_category_above_it_and_reaches_it_through_super() {
    assert_eq!(Id::new(Square::default()).outline(), "square, drawing, shape");
}

#[test]
fn the_category_that_comes_after_all_its_rivals_wins() {
    assert_eq!(Id::new(Polygon::default()).colour(), "amber");
    let categories = Class::of::<Polygon>().categories();
    let names: Vec<_> = categories.iter().map(|category| category.about().name).collect();
    assert_eq!(names, ["Drawing", "Filling", "Red", "Yellow", "Amber"]);
}

#[test]
fn the_method_list_shows_only_the_winner() {
    let mut methods = Class::of::<Polygon>().methods();
    methods.retain(|method| method.selector() == sel!(colour));
    let [method] = methods[..] else { panic!("{methods:?}") };
    assert!(matches!(method.origin(), Origin::Category(winner) if winner.about().name == "Amber"));
}

#[test]
fn a_category_in_a_module_that_nothing_uses_is_attached() {
    mod elsewhere {
        use objc_core::prelude::*;

        #[objc_category(Measuring)]
        impl crate::categories::Shape {
            fn area(&self) -> f64 {
                1.5
            }
        }
    }

    assert_eq!(msg_send![Id::new(Square::default()), area => f64], 1.5);
}
