use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::people::{person, stand_in};
use crate::support::{DropCounter, DropToken};

#[objc_protocol]
pub trait Named {
    fn title(&self) -> String;
}

/// Hears about a download.
#[objc_protocol]
pub trait Listener: Named {
    fn received(&self, bytes: &[u8], total: usize) -> usize;
    #[optional]
    fn should_retry(&self, attempt: u32) -> bool;
    #[class_method]
    fn scheme(class: Class) -> String;
    #[optional]
    #[class_method]
    fn port(class: Class) -> u16;
}

#[objc_protocol]
pub trait Auditor: Listener {}

#[objc_class]
#[derive(Default)]
pub struct Window {
    base: Object,
    token: DropToken,
}

#[objc_methods]
impl Named for Window {
    fn title(&self) -> String {
        "window".into()
    }
}

#[objc_methods]
impl Listener for Window {
    fn received(&self, bytes: &[u8], total: usize) -> usize {
        total - bytes.len()
    }

    #[class_method]
    fn scheme(class: Class) -> String {
        format!("{class}://")
    }
}

#[objc_class]
#[derive(Default)]
pub struct Dialog {
    base: Window,
}

#[objc_methods]
impl Dialog {
    pub fn title(&self) -> String {
        "dialog".into()
    }

    pub fn should_retry(&self, attempt: u32) -> bool {
        attempt < 3
    }

    #[class_method]
    pub fn port(_class: Class) -> u16 {
        80
    }
}

const NAMED: Protocol = Protocol::of::<dyn Named>();
const LISTENER: Protocol = Protocol::of::<dyn Listener>();
const AUDITOR: Protocol = Protocol::of::<dyn Auditor>();

fn listener<T: ObjcClass + Default>() -> Id<dyn Listener> {
    Id::downcast(Id::<T>::default()).unwrap()
}

fn new_class(name: &str, superclass: Class) -> Class {
    ClassBuilder::new(name, superclass).unwrap().register().unwrap()
}

#[test]
fn having_the_methods_gives_no_conformance() {
    #[objc_class]
    #[derive(Default)]
    struct Book {
        base: Object,
    }

    #[objc_methods]
    impl Book {
        pub fn title(&self) -> String {
            "book".into()
        }
    }

    let book = Id::<Book>::default();
    assert!(book.responds_to(sel!(title)) && !book.conforms_to(NAMED));
    assert!(book.downcast_ref::<dyn Named>().is_none());
}

#[test]
fn lacking_the_methods_removes_no_conformance() {
    let class = new_class("Nameless", Class::of::<Object>());
    assert!(class.add_protocol(NAMED));
    let object: Id<dyn Named> = Id::downcast(class.instantiate().unwrap()).unwrap();
    assert_eq!(try_msg_send![object, title].unwrap_err().kind(), SendErrorKind::Unrecognized);
}

#[test]
fn a_protocol_conforms_to_itself_and_all_it_includes_and_never_the_reverse() {
    let line = [NAMED, LISTENER, AUDITOR];
    for (i, a) in line.iter().enumerate() {
        for (j, b) in line.iter().enumerate() {
            assert_eq!((a.conforms_to(*b), a == b), (i >= j, i == j), "{a} and {b}");
        }
    }
    assert_eq!((Protocol::named("Listener"), Protocol::named("listener")), (Some(LISTENER), None));
    assert!(line.iter().all(|protocol| Protocol::all().contains(protocol)));
}

#[test]
fn conformance_covers_superclasses_but_adoption_does_not() {
    let (dialog, class) = (Id::<Dialog>::default(), Class::of::<Dialog>());
    assert!(dialog.conforms_to(LISTENER) && class.conforms_to(LISTENER));
    assert!(!dialog.conforms_to(AUDITOR) && !class.conforms_to(AUDITOR));
    assert!(Class::of::<Window>().adopts(LISTENER) && !class.adopts(LISTENER));
}

#[test]
fn a_category_adopts_for_a_class_and_its_subclasses() {
    #[objc_class]
    #[derive(Default)]
    struct Song {
        base: Object,
    }

    #[objc_category(Titles)]
    impl Named for Song {
        fn title(&self) -> String {
            "song".into()
        }
    }

    assert_eq!(Class::of::<Song>().protocols(), [NAMED]);
    let ballad = new_class("Ballad", Class::of::<Song>()).instantiate().unwrap();
    assert_eq!(ballad.downcast_ref::<dyn Named>().unwrap().title(), "song");
}

#[test]
fn adding_a_protocol_fails_only_if_that_very_class_adopts_it() {
    let class = new_class("Sheet", Class::of::<Window>());
    assert!(class.add_protocol(LISTENER));
    assert!(!class.add_protocol(LISTENER) && !class.add_protocol(NAMED));
    assert!(class.add_protocol(AUDITOR));
}

#[test]
fn lists_show_direct_entries_only() {
    let class = new_class("Ledger", Class::of::<Window>());
    class.add_protocol(AUDITOR);
    assert_eq!(class.protocols(), [AUDITOR]);
    assert_eq!(Class::of::<Dialog>().protocols(), []);
    assert_eq!(AUDITOR.includes(), [LISTENER]);
}

#[test]
fn one_list_marks_each_own_method_as_optional_or_of_the_class() {
    let methods = LISTENER.methods().iter();
    let marks = methods.map(|it| (it.selector_name(), it.is_optional(), it.is_class_method()));
    let expected = [
        ("received:total:", false, false),
        ("should_retry:", true, false),
        ("scheme", false, true),
        ("port", true, true),
    ];
    assert_eq!(marks.collect::<Vec<_>>(), expected);
    assert_eq!(LISTENER.about().doc, "Hears about a download.");
}

#[test]
fn a_handle_sends_messages_so_overrides_and_interceptions_apply() {
    let handle = listener::<Dialog>();
    assert_eq!((handle.title(), handle.received(&[1, 2], 10)), ("dialog".into(), 8));
    let mock = imp!(|_: &Dialog| -> String { "mock".into() });
    let _guard = handle.intercept(sel!(title), mock).unwrap();
    let named: Id<dyn Named> = Id::upcast(handle.clone());
    assert_eq!(named.title(), "mock");
    assert!(named == handle && named.class() == Class::of::<Dialog>());
}

#[test]
fn handles_are_one_word() {
    assert_eq!(size_of::<Option<Id<dyn Listener>>>(), size_of::<usize>());
    assert_eq!(size_of::<Weak<dyn Listener>>(), size_of::<usize>());
}

#[test]
fn a_strong_handle_owns_and_a_weak_one_does_not() {
    let drops = DropCounter::new();
    let window = Id::new(Window { base: Object::new(), token: drops.token() });
    let strong: Id<dyn Listener> = Id::upcast(window);
    let weak = Id::downgrade(&strong);
    assert_eq!((weak.upgrade().unwrap().title(), drops.count()), ("window".into(), 0));
    drop(strong);
    assert_eq!((weak.upgrade(), drops.count()), (None, 1));
    assert_eq!(msg_send![weak, title], "");
}

#[test]
fn a_failed_cast_gives_the_handle_back() {
    let ann = person("Ann");
    assert_eq!(Id::downcast::<dyn Listener>(ann.clone()).unwrap_err(), ann);
    assert!(Id::downcast::<dyn Auditor>(listener::<Window>()).is_err());
    assert!(Id::downcast::<Dialog>(listener::<Dialog>()).is_ok());
    assert!(Class::of::<Window>().downcast_ref::<dyn Listener>().is_none());
}

#[test]
fn an_optional_method_gives_an_option() {
    assert_eq!(listener::<Window>().should_retry(1), None);
    assert_eq!([1, 3].map(|n| listener::<Dialog>().should_retry(n)), [Some(true), Some(false)]);
}

#[test]
fn an_optional_method_is_found_once_it_is_added() {
    let class = new_class("Popup", Class::of::<Window>());
    let popup: Id<dyn Listener> = Id::downcast(class.instantiate().unwrap()).unwrap();
    let ask = || popup.should_retry(0);
    assert_eq!(ask(), None);
    class.add_method(sel!(should_retry:), imp!(|_: &Window, n: u32| -> bool { n == 0 })).unwrap();
    assert_eq!(ask(), Some(true));
}

#[test]
fn class_methods_go_to_the_class_given() {
    let (window, dialog) = (Class::of::<Window>(), Class::of::<Dialog>());
    assert_eq!(<dyn Listener>::scheme(dialog), "Dialog://");
    assert_eq!([window, dialog].map(<dyn Listener>::port), [None, Some(80)]);
}

#[test]
fn a_proxy_stands_behind_a_handle_if_its_target_conforms() {
    let behind = |real: &Object| Id::downcast::<dyn Listener>(stand_in(real));
    let handle = behind(&listener::<Dialog>()).unwrap();
    assert!(handle.is_proxy());
    assert_eq!((handle.received(&[0], 3), handle.should_retry(1)), (2, Some(true)));
    assert_eq!(behind(&listener::<Window>()).unwrap().should_retry(1), None);
    assert!(behind(&person("Ann")).is_err());
}

#[test]
fn a_weak_delegate_property_takes_only_conforming_objects() {
    #[objc_class]
    #[derive(Default)]
    struct Download {
        base: Object,
        #[property]
        pub delegate: Ivar<Weak<dyn Listener>>,
    }

    let (download, window) = (Id::<Download>::default(), Id::<Window>::default());
    assert!(download.set_value_for_key("delegate", person("Ann").into()).is_err());
    download.set_value_for_key("delegate", window.clone().into()).unwrap();
    assert_eq!(download.delegate().unwrap().title(), "window");
    drop(window);
    assert_eq!(download.delegate(), None);
}
