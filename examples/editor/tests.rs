//! These tests run in parallel and mock the same classes, each on its own thread.

use std::sync::{Barrier, mpsc};
use std::thread;

use objc_core::prelude::*;
use xml::reader::{EventReader, XmlEvent};

use crate::model::canvas::{Canvas, CanvasDelegate};
use crate::model::controls::{Button, Label};
use crate::model::geometry::Rect;
use crate::model::shadows::Shadows;
use crate::model::shapes::Shape;
use crate::model::svg::Svg;
use crate::model::undo::History;
use crate::script::{Editor, Grid};

const START: Rect = Rect { x: 20, y: 20, width: 40, height: 40 };

fn editor_with_a_shape() -> (Editor, Id<Shape>) {
    let (editor, shape) = (Editor::new().unwrap(), Id::new(Shape::new(START, "gray")));
    editor.canvas.add(&shape);
    (editor, shape)
}

fn mock<T: ObjcClass>(selector: Sel, body: Imp) -> Interception {
    Class::of::<T>().intercept_on_this_thread(selector, body).unwrap()
}

#[test]
fn each_thread_sees_its_own_mock_of_the_delegate() {
    let barrier = Barrier::new(4);
    let drag_with = |mocked: Option<i32>| {
        let (editor, shape) = editor_with_a_shape();
        let _mock = mocked.map(|x| {
            mock::<Grid>(sel!(constrain:), imp!(|_: &Grid, to: Rect| -> Rect { Rect { x, ..to } }))
        });
        barrier.wait(); // Every mock is in place before any drag, and until the last.
        editor.drag(&shape, 17, 0);
        barrier.wait();
        shape.frame().x
    };
    let landed = thread::scope(|scope| {
        let threads = [Some(1), Some(2), Some(3), None].map(|x| scope.spawn(move || drag_with(x)));
        threads.map(|thread| thread.join().unwrap())
    });
    assert_eq!(landed, [1, 2, 3, 40]);
}

#[test]
fn each_edit_records_its_inverse() {
    let (editor, shape) = editor_with_a_shape();
    let (log, recorded) = mpsc::channel();
    let spy = imp!(|_: &History, inverse: KeptInvocation| {
        log.send(inverse.selector().name()).unwrap();
    });
    let _mock = mock::<History>(sel!(record:), spy);

    editor.drag(&shape, 20, 0);
    for title in ["Red", "Shadow", "Delete"] {
        editor.press(title);
    }
    let recorded: Vec<_> = recorded.try_iter().collect();
    assert_eq!(recorded, ["place:frame:", "paint:fill:", "toggle_shadow:", "insert:at:"]);
}

#[test]
fn an_action_goes_to_the_first_responder_that_has_it() {
    let (editor, shape) = editor_with_a_shape();
    let (log, heard) = mpsc::channel();
    let spy = imp!(|receiver: &Object, _sender: &Button| {
        log.send(format!("{} {}", receiver.class(), current_selector!())).unwrap();
    });
    let _mocks = [mock::<Shape>(sel!(delete:), spy.clone()), mock::<Canvas>(sel!(undo:), spy)];

    editor.press("Delete");
    editor.click(&shape);
    editor.press("Delete");
    editor.press("Undo");
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), ["Shape delete:", "Canvas undo:"]);
}

#[test]
fn the_status_line_follows_the_selection() {
    let (editor, shape) = editor_with_a_shape();
    let (log, shown) = mpsc::channel();
    let spy = imp!(|_: &Label, text: String| { log.send(text).unwrap() });
    let _mock = mock::<Label>(sel!(set_text:), spy);

    editor.drag(&shape, 20, 0);
    editor.press("Delete");
    shape.set_frame(START);
    let shown: Vec<_> = shown.try_iter().collect();
    assert_eq!(shown, ["40 by 40 at 20, 20", "40 by 40 at 40, 20", "No selection"]);
}

#[test]
fn a_delegate_may_answer_the_other_optional_method_alone() {
    #[objc_class]
    #[derive(Default)]
    struct LockGold {
        base: LocalObject,
    }

    #[objc_methods]
    impl CanvasDelegate for LockGold {
        fn should_select(&self, shape: &Shape) -> bool {
            shape.fill() != "gold"
        }
    }

    let (editor, shape) = editor_with_a_shape();
    let delegate = Id::new(LockGold::default());
    editor.canvas.set_delegate(Some(Id::from(&delegate)));

    editor.drag(&shape, 3, 0);
    editor.press("Gold");
    editor.drag(&shape, 3, 0);
    assert_eq!((shape.frame().x, editor.canvas.selection()), (23, None));
}

#[test]
fn every_edit_can_be_undone_and_redone() {
    let (editor, shape) = editor_with_a_shape();
    let state = || (shape.frame(), shape.fill(), shape.has_shadow(), shape.parent().is_some());
    editor.drag(&shape, 20, 0);
    for title in ["Red", "Shadow", "Delete"] {
        editor.press(title);
    }

    (0..4).for_each(|_| editor.press("Undo"));
    assert_eq!(state(), (START, "gray", false, true));
    (0..4).for_each(|_| editor.press("Redo"));
    assert_eq!(state(), (Rect { x: 40, ..START }, "tomato", true, false));
}

#[test]
fn a_new_edit_leaves_nothing_to_redo() {
    let (editor, shape) = editor_with_a_shape();
    editor.click(&shape);
    for title in ["Red", "Undo", "Gold", "Redo"] {
        editor.press(title);
    }
    assert_eq!(shape.fill(), "gold");
}

#[test]
fn closing_the_editor_frees_its_views() {
    let (editor, shape) = editor_with_a_shape();
    editor.drag(&shape, 20, 0);
    editor.press("Shadow");
    let views = [&editor.window as &Object, &editor.canvas, &shape].map(Object::to_weak);

    drop((editor, shape));
    assert_eq!(views.map(|view| view.upgrade()), [None, None, None]);
}

#[test]
fn any_fill_and_any_text_stay_text_in_the_drawing() {
    let fill = r#""/><script a='&"#;
    let label = Id::new(Label::new(START, fill, "<b>&amp; ]]> \u{1b}\0"));
    let drawing = Svg::document(|svg| label.render(svg)).unwrap();

    let mut read_back = Vec::new();
    for event in EventReader::from_str(&drawing) {
        match event.unwrap() {
            XmlEvent::StartElement { name, attributes, .. } => {
                read_back.push(name.local_name);
                let fills = attributes.into_iter().filter(|it| it.name.local_name == "fill");
                read_back.extend(fills.map(|it| it.value));
            }
            XmlEvent::Characters(text) => read_back.push(text),
            _ => {}
        }
    }
    assert_eq!(read_back, ["g", fill, "rect", "text", "black", "<b>&amp; ]]> \u{fffd}\u{fffd}"]);
}
