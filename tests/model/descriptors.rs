//! What the runtime remembers about the source.

use objc_core::prelude::*;
use objc_core::{Source, Visibility};

const CLASS_LINE: u32 = line!() + 3;
/// Opens doors.
#[objc_class]
pub struct Porter {
    base: Object,
    /// How many so far.
    pub opened: Ivar<u32>,
}

const METHOD_LINE: u32 = line!() + 6;
#[objc_methods]
impl Porter {
    /// Opens one door.
    ///
    /// Politely.
    pub fn open(&self, door: &str, wide: bool) -> Option<usize> {
        wide.then_some(door.len())
    }

    pub(crate) fn rest(&self) {}

    fn grumble(&self) {}

    pub fn hire() -> Id<Self> {
        Id::new(Self { base: Object::new(), opened: Ivar::new(0) })
    }
}

#[test]
fn a_method_keeps_its_names_types_documentation_and_location() {
    let method = Class::of::<Porter>().declaration(sel!(open:wide:)).unwrap();
    assert_eq!((method.about().name, method.about().doc), ("open", "Opens one door."));
    assert_eq!(method.about().source, Source { file: file!(), line: METHOD_LINE });
    assert_eq!(method.parameter_names(), ["door", "wide"]);
    assert_eq!(method.signature().to_string(), "fn(&str, bool) -> Option<usize>");
}

#[test]
fn methods_keep_their_visibility_and_a_plain_function_is_no_method() {
    let class = Porter::hire().class();
    let declared = class.declarations();
    let seen: Vec<_> = declared.iter().map(|it| (it.about().name, it.about().visibility)).collect();
    let expected = [
        ("grumble", Visibility::Private),
        ("open", Visibility::Public),
        ("rest", Visibility::Restricted),
    ];
    assert_eq!(seen, expected);
    assert!(class.metaclass().methods().is_empty());
}

#[test]
fn a_class_keeps_its_documentation_location_and_fields() {
    let class = Class::of::<Porter>();
    let about = class.about().unwrap();
    assert_eq!((about.doc, about.source.line), ("Opens doors.", CLASS_LINE));
    let field = class.field("opened").unwrap();
    assert_eq!((field.about().doc, &*field.type_name()), ("How many so far.", "Ivar<u32>"));
}
