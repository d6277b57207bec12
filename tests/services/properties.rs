use std::thread;

use objc_core::prelude::*;
use objc_core::{Property, Visibility};

use crate::people::{Person, counted, person};
use crate::support::{DropCounter, Log};

#[objc_class]
#[derive(Default)]
pub struct Shape {
    base: Object,
    /// How wide it is.
    #[property]
    pub width: Ivar<u32>,
    #[property(set = pub(crate))]
    pub r#type: Ivar<String>,
    cache: Ivar<u32>,
}

#[objc_class]
#[derive(Default)]
pub struct Square {
    base: Shape,
    #[property(readonly)]
    pub corner: Ivar<u8>,
}

#[objc_methods]
impl Square {
    #[overrides]
    pub fn set_width(&self, width: u32) {
        msg_send![super(self), set_width: width.min(10)];
    }

    #[property]
    pub fn area(&self) -> u32 {
        self.width().pow(2)
    }

    pub fn set_area(&self, area: u32) {
        self.set_width(area.isqrt());
    }

    #[property]
    #[class_method]
    #[selector("corner")]
    pub fn corner_name(_class: Class) -> String {
        "right".into()
    }
}

#[objc_category(Measures)]
impl Square {
    #[property]
    pub fn perimeter(&self) -> u32 {
        4 * self.width()
    }
}

fn names(class: Class) -> Vec<&'static str> {
    class.properties().iter().map(Property::name).collect()
}

#[test]
fn lookup_searches_superclasses_and_lists_do_not() {
    let (shape, square) = (Class::of::<Shape>(), Class::of::<Square>());
    assert_eq!(names(shape), ["type", "width"]);
    assert_eq!(names(square), ["area", "corner", "perimeter"]);
    assert_eq!(square.property("width").unwrap().getter().about().doc, "How wide it is.");
    assert!(square.property("type").unwrap().setter().is_some());
    assert!(shape.property("area").is_none() && shape.property("cache").is_none());
    assert!(shape.property("description").is_none());

    let fields = |class: Class| class.fields().iter().map(|it| it.about().name).collect::<Vec<_>>();
    assert_eq!((fields(shape), fields(square)), (vec!["width", "type", "cache"], vec!["corner"]));
    assert_eq!(square.field("cache").unwrap().type_name(), "Ivar<u32>");
    assert!(shape.field("corner").is_none());
}

#[test]
fn class_properties_live_on_the_metaclass() {
    let class = Class::of::<Square>();
    assert_eq!(names(class.metaclass()), ["corner"]);
    assert!(class.metaclass().property("corner").unwrap().ty().is::<String>());
    assert!(class.property("corner").unwrap().ty().is::<u8>());
    assert_eq!(class.value_for_key("corner").unwrap(), "right".into());
}

#[test]
fn options_give_each_accessor_its_visibility() {
    use Visibility::{Private, Public, Restricted};

    let access = |class: Class, name| {
        let property = class.property(name).unwrap();
        (property.getter().about().visibility, property.setter().map(|it| it.about().visibility))
    };
    let class = Class::of::<Person>();
    assert_eq!(access(class, "age"), (Public, Some(Public)));
    assert_eq!(access(class, "born"), (Public, None));
    assert_eq!(access(class, "rank"), (Public, Some(Private)));
    assert_eq!(access(class, "secret"), (Private, Some(Private)));
    assert_eq!(access(Class::of::<Shape>(), "type"), (Public, Some(Restricted)));
    assert!(!class.instances_respond_to(sel!(set_born:)));
}

#[test]
fn a_property_can_be_read_only_outside_and_writable_inside() {
    let ann = person("Ann");
    ann.promote();
    assert!(ann.set_value_for_key("rank", 9.into()).is_err());
    assert_eq!(ann.rank(), 1);
}

#[test]
fn accessors_are_messages_that_can_be_overridden() {
    let square = Id::<Square>::default();
    let shape: &Shape = &square;
    shape.set_width(99);
    assert_eq!(shape.width(), 10);
    square.perform::<()>(sel!(set_type:), (String::from("tile"),)).unwrap();
    assert_eq!(square.r#type(), "tile");
}

#[test]
fn accessors_can_be_swizzled() {
    #[objc_class]
    #[derive(Default)]
    struct Dial {
        base: Object,
        #[property]
        pub level: Ivar<u32>,
    }

    let (class, dial) = (Class::of::<Dial>(), Id::<Dial>::default());
    let double = imp!(|_: &Dial, level: u32| { original!(level * 2) });
    let _guard = class.intercept(sel!(set_level:), double).unwrap();
    class.replace_method(sel!(level), imp!(|it: &Dial| -> u32 { it.level.get() + 1 })).unwrap();
    dial.set_level(5);
    assert_eq!((dial.level.get(), dial.level()), (10, 11));
}

#[test]
fn a_computed_property_has_the_setter_that_is_written_for_it() {
    let (square, class) = (Id::<Square>::default(), Class::of::<Square>());
    square.set_value_for_key("area", 9.into()).unwrap();
    assert_eq!(square.value_for_key("perimeter").unwrap(), 12.into());
    assert!(class.property("area").unwrap().setter().is_some());
    assert!(class.property("perimeter").unwrap().setter().is_none());
}

#[test]
fn a_weak_property_owns_nothing_and_turns_nil() {
    let (ann, drops) = (person("Ann"), DropCounter::new());
    let boss = counted(&drops);
    ann.set_boss(Some(boss.clone()));
    assert_eq!(ann.boss().as_ref(), Some(&boss));
    drop(boss);
    assert_eq!((ann.boss(), drops.count()), (None, 1));
}

#[test]
fn setting_the_same_object_again_keeps_it_alive() {
    let (ann, drops) = (person("Ann"), DropCounter::new());
    ann.set_friend(Some(counted(&drops)));
    ann.set_friend(ann.friend());
    assert_eq!((drops.count(), Id::strong_count(&ann.friend().unwrap())), (0, 2));
    ann.set_friend(None);
    assert_eq!(drops.count(), 1);
}

#[test]
fn the_old_value_is_released_after_the_new_one_is_stored_and_outside_the_lock() {
    static LOG: Log = Log::new();

    #[objc_class]
    #[derive(Default)]
    struct Rival {
        base: Person,
    }

    #[objc_methods]
    impl Rival {
        #[dealloc]
        fn look_back(&self) {
            let boss = self.boss().unwrap();
            LOG.push(boss.friend().unwrap().name());
            boss.set_friend(None);
        }
    }

    let (ann, rival) = (person("Ann"), Id::<Rival>::default());
    rival.set_boss(Some(ann.clone()));
    ann.set_friend(Some(Id::upcast(rival)));
    ann.set_friend(Some(person("Bob")));
    assert_eq!((LOG.take(), ann.friend()), (vec!["Bob".into()], None));
}

#[test]
fn a_getter_that_races_a_setter_gets_a_live_value() {
    const ROUNDS: usize = 2000;

    let (ann, drops) = (person("Ann"), DropCounter::new());
    let replace = || {
        let friend = counted(&drops);
        friend.set_name("alive".into());
        ann.set_friend(Some(friend));
    };
    replace();
    thread::scope(|scope| {
        scope.spawn(|| (0..ROUNDS).for_each(|_| replace()));
        (0..ROUNDS).for_each(|_| assert_eq!(ann.friend().unwrap().name(), "alive"));
    });
    assert_eq!(drops.count(), ROUNDS);
}

#[test]
fn a_protocols_property_is_one_of_the_class_that_adopts_it() {
    #[objc_protocol]
    trait Sized2d {
        #[property]
        fn extent(&self) -> u32;
        fn set_extent(&self, extent: u32);
        #[property]
        #[optional]
        fn depth(&self) -> u32;
    }

    #[objc_protocol]
    trait Tiled: Sized2d {}

    #[objc_class]
    struct Tile {
        base: Object,
    }

    #[objc_methods]
    impl Sized2d for Tile {
        fn extent(&self) -> u32 {
            1
        }

        fn set_extent(&self, _extent: u32) {}
    }

    let mut builder = ClassBuilder::new("Mosaic", Class::of::<Object>()).unwrap();
    builder.add_protocol(Protocol::of::<dyn Tiled>());
    for class in [Class::of::<Tile>(), builder.register().unwrap()] {
        assert_eq!((names(class), names(class.metaclass())), (vec!["extent"], vec![]));
        assert!(class.property("extent").unwrap().setter().is_some());
        assert!(class.property("depth").is_none());
    }
}

#[test]
fn the_ivars_of_a_class_built_at_run_time_are_its_fields() {
    let mut builder = ClassBuilder::new("Badge", Class::of::<Shape>()).unwrap();
    builder.add_ivar::<u8>("rank").unwrap();
    builder.add_ivar::<String>("motto").unwrap();
    let class = builder.register().unwrap();
    assert_eq!(format!("{:?}", class.fields()), "[rank: Ivar<u8>, motto: Ivar<String>]");
    assert_eq!(class.field("rank").unwrap().about().source.file, file!());
    assert!(class.field("width").is_some() && class.metaclass().fields().is_empty());
}
