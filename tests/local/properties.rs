//! `#[property]` on `Cell` and `RefCell`.

use std::cell::{Cell, RefCell};

use objc_core::prelude::*;

use crate::views::{View, watched_view};

#[derive(Clone, Copy, Debug, PartialEq)]
struct NoDefault(u8);

#[objc_class]
struct Form {
    base: LocalObject,
    #[property]
    mark: Cell<NoDefault>,
    #[property]
    pub title: RefCell<String>,
    #[property]
    focus: Cell<Option<Id<View>>>,
    #[property]
    content: RefCell<Option<Id<View>>>,
    #[property]
    window: Cell<Weak<View>>,
}

fn form() -> Id<Form> {
    Id::new(Form {
        base: LocalObject::new(),
        mark: Cell::new(NoDefault(1)),
        title: RefCell::default(),
        focus: Cell::default(),
        content: RefCell::default(),
        window: Cell::default(),
    })
}

#[test]
fn each_kind_of_cell_is_read_and_set() {
    let (form, view) = (form(), Id::new(View::default()));
    form.set_mark(NoDefault(2));
    form.set_title("Login".into());
    form.set_focus(Some(view.clone()));
    form.set_window(Some(view.clone()));
    for _ in 0..2 {
        assert_eq!((form.mark(), form.title()), (NoDefault(2), "Login".into()));
        assert_eq!([form.focus(), form.window()], [Some(view.clone()), Some(view.clone())]);
    }
    assert_eq!(form.value_for_key("title").unwrap(), "Login".into());

    form.set_focus(None);
    drop(view);
    assert_eq!(form.window(), None);
}

#[test]
fn an_old_value_is_dropped_once_its_cell_is_free_again() {
    let (form, (view, is_dropped)) = (form(), watched_view());
    let reader = form.clone();
    view.on_dealloc.set(Some(Box::new(move |_| assert_eq!(reader.content(), None))));
    form.set_content(Some(view));
    form.set_content(None);
    assert!(is_dropped());
}
