//! Observers of local objects, with closures and values that are not `Send`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use objc_core::prelude::*;
use objc_core::{Change, KeyError, LocalObservable, SendErrorKind, drop_handed_over};

use crate::views::{View, elsewhere, untyped, watched_view};

#[objc_class]
#[derive(Default)]
struct Model {
    base: Object,
    #[property]
    pub count: Ivar<u32>,
    #[property]
    pub next: Ivar<Option<Id<Object>>>,
}

#[objc_class]
#[derive(Default)]
struct Panel {
    base: View,
    #[property]
    pub title: RefCell<Rc<str>>,
    #[property]
    pub tabs: RefCell<Vec<Id<View>>>,
    #[property]
    pub focus: Cell<Option<Id<View>>>,
    #[property]
    pub model: RefCell<Id<Model>>,
}

#[objc_methods]
impl Panel {
    #[property]
    pub fn first_tab(&self) -> Weak<View> {
        self.tabs.borrow().first().map(Id::downgrade).unwrap_or_default()
    }

    #[class_method]
    fn keys_affecting(_: Class, key: &str) -> Vec<String> {
        if key == "first_tab" { vec!["tabs".into()] } else { vec![] }
    }
}

type Log<T> = Rc<RefCell<Vec<(Option<T>, T)>>>;

/// A log, and an observer that writes to it.
fn log<T: 'static>() -> (Log<T>, impl Fn(Change<'_, T>)) {
    let log = Log::default();
    let writer = Rc::clone(&log);
    (log, move |change| writer.borrow_mut().push((change.old, change.new)))
}

/// Observes `key` for as long as `object` lives.
fn watch<K: LocalObservable>(object: &LocalObject, key: K) -> Log<K::Value> {
    let (log, observer) = log();
    object.observe(key, observer).unwrap().forever();
    log
}

#[test]
fn typed_keys_give_values_that_are_not_send() {
    let (panel, tab) = (Id::new(Panel::default()), Id::new(View::default()));
    let titles = watch(&panel, key!(Panel.title));
    let tabs = watch(&panel, key!(Panel.tabs));
    let focus = watch(&panel, key!(Panel.focus));
    let first_tab = watch(&panel, key!(Panel.first_tab));
    let unread = watch(&panel, key!(Panel.tabs).without_values());

    panel.set_title("Tools".into());
    panel.set_tabs(vec![tab.clone()]);
    panel.set_focus(Some(tab.clone()));
    assert_eq!(titles.take(), [(Some("".into()), "Tools".into())]);
    assert_eq!(tabs.take(), [(Some(vec![]), vec![tab.clone()])]);
    assert_eq!(focus.take(), [(Some(None), Some(tab.clone()))]);
    assert_eq!(first_tab.take(), [(Some(Weak::new()), Id::downgrade(&tab))]);
    assert_eq!(unread.take().len(), 1);
}

#[test]
fn a_path_follows_local_objects_from_the_initial_notice_on() {
    let [child, first, second] = [(); 3].map(|()| Id::new(View::default()));
    child.set_parent(Some(first.clone()));
    let (sides, observer) = log();
    let _guard = child.observe_now("parent.side", observer).unwrap();

    first.set_side(1);
    second.set_side(2);
    child.set_parent(Some(second.clone()));
    first.set_side(3);
    second.changing("side", || second.side.set(4));
    let expected = [(None, 0), (Some(0), 1), (Some(1), 2), (Some(2), 4)];
    assert_eq!(sides.take(), expected.map(|(old, new)| (old.map(Value::Int), Value::Int(new))));
}

#[test]
fn an_observer_that_is_kept_goes_with_its_object() {
    let (view, is_dropped) = watched_view();
    let (plain, path) = (watch(&view, key!(View.side)), watch(&view, "parent.side"));
    drop(view);
    assert!(is_dropped());
    assert_eq!((Rc::strong_count(&plain), Rc::strong_count(&path)), (1, 1));
}

#[test]
fn the_closure_is_dropped_on_its_own_thread_wherever_the_guard_is() {
    for path in ["side", "parent.side"] {
        let (view, (heard, observer)) = (Id::new(View::default()), log());
        view.set_parent(Some(view.clone()));
        let guard = view.observe(path, observer).unwrap();
        elsewhere(|| drop(guard));
        assert_eq!(Rc::strong_count(&heard), 2);
        view.set_side(1);
        drop_handed_over();
        assert_eq!((Rc::strong_count(&heard), heard.take()), (1, vec![]));
    }
}

#[test]
fn another_thread_can_neither_observe_nor_report_a_change() {
    let view = Id::new(View::default());
    let heard = watch(&view, key!(View.side));
    let (any, model) = (untyped(view), Id::new(Model::default()));
    model.set_next(Some(any.clone()));
    elsewhere(|| {
        let attempts = [
            any.observe("side", |_| {}),
            any.observe_now(key!(View.side), |_| {}),
            model.observe("next.side", |_| {}),
        ];
        for attempt in attempts {
            let Err(KeyError::Send(error)) = attempt else { panic!("{attempt:?}") };
            assert_eq!(error.kind(), SendErrorKind::WrongThread);
        }
        any.changing("side", || {});
    });
    assert_eq!(heard.take(), []);
}

#[test]
fn changes_that_another_thread_makes_to_a_shared_source_are_heard_on_this_one() {
    let panel = Id::new(Panel::default());
    let (model, next) = (panel.model(), Id::new(Model::default()));
    let counts = watch(&panel, "model.next.count");

    elsewhere(|| {
        next.set_count(1);
        model.set_next(Some(Id::default()));
        model.set_next(Some(Id::from(&next)));
    });
    assert_eq!(counts.take(), []);
    drop_handed_over();
    assert_eq!(counts.take(), [(None, Value::Int(1))]);

    elsewhere(|| next.set_count(2));
    drop_handed_over();
    next.set_count(3);
    assert_eq!(counts.take(), [(None, Value::Int(2)), (Some(Value::Int(2)), Value::Int(3))]);
}
