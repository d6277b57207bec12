//! Associated values and attachments that are not `Send` or `Sync`.

use std::cell::Cell;
use std::rc::Rc;

use objc_core::prelude::*;
use objc_core::{AttachmentKey, drop_handed_over};

use crate::views::{View, elsewhere, untyped, watched_view};

static TOOLTIP: AssociatedKey<Id<View>> = AssociatedKey::new();
static LAYER: AssociatedKey<u32> = AssociatedKey::new();
static CLICKS: AttachmentKey<Rc<Cell<u32>>> = AttachmentKey::new();

#[test]
fn any_value_can_be_associated() {
    let (view, tooltip) = (Id::new(View::default()), Id::new(View::default()));
    view.set_associated(&TOOLTIP, tooltip.clone());
    view.update_associated(&TOOLTIP, |it| it.as_ref().unwrap().set_side(3));
    assert_eq!(view.associated(&TOOLTIP), Some(tooltip.clone()));
    assert_eq!(view.with_associated(&TOOLTIP, |it| it.map(|it| it.side())), Some(3));
    assert_eq!(view.remove_associated(&TOOLTIP), Some(tooltip));
    assert_eq!(view.associated(&TOOLTIP), None);
}

#[test]
fn a_key_has_one_value_however_the_object_is_seen() {
    let view = Id::new(View::default());
    view.set_associated(&LAYER, 1);
    assert_eq!(view.as_object().associated(&LAYER), Some(1));
    view.as_object().set_associated(&LAYER, 2);
    assert_eq!(view.associated(&LAYER), Some(2));
}

#[test]
fn only_the_objects_own_thread_removes_them_all() {
    let (view, (tooltip, is_dropped)) = (Id::new(View::default()), watched_view());
    view.set_associated(&TOOLTIP, tooltip);
    view.as_object().set_associated(&LAYER, 1);
    let any = view.as_object();
    elsewhere(|| any.remove_all_associated());
    assert!(!is_dropped() && view.associated(&LAYER).is_some());
    any.remove_all_associated();
    assert!(is_dropped() && view.associated(&LAYER).is_none());
}

#[test]
fn an_attachment_is_dropped_on_the_objects_thread() {
    let (view, clicks) = (Id::new(View::default()), Rc::new(Cell::new(0)));
    view.attach(&CLICKS, || Rc::clone(&clicks)).set(1);
    assert_eq!(view.attachment(&CLICKS).map(|it| it.get()), Some(1));

    let any = untyped(view);
    elsewhere(|| drop(any));
    assert_eq!(Rc::strong_count(&clicks), 2);
    drop_handed_over();
    assert_eq!(Rc::strong_count(&clicks), 1);
}
