//! Key-value coding, calls by name, kept invocations and run-time subclasses, on local objects.

use std::cell::RefCell;
use std::rc::Rc;

use objc_core::prelude::*;
use objc_core::{CallError, KeyError, SendErrorKind, ValueError, drop_handed_over};

use crate::views::{View, elsewhere, untyped};

#[objc_class]
#[derive(Default)]
struct Stack {
    base: View,
    #[property]
    pub top: RefCell<Option<Id<View>>>,
    #[property]
    pub title: RefCell<Rc<str>>,
}

#[objc_methods]
impl Stack {
    pub fn push(&self, view: Id<View>) -> Option<Id<View>> {
        self.top.replace(Some(view))
    }

    pub fn adopt(&self, parent: Weak<View>, children: &[Id<View>]) -> Weak<View> {
        self.children.replace(children.to_vec());
        self.parent.replace(parent)
    }

    fn description(&self) -> String {
        format!("a stack of side {}", self.side())
    }
}

fn is_wrong_thread(error: &SendError) -> bool {
    error.kind() == SendErrorKind::WrongThread
}

#[test]
fn keys_and_paths_read_and_set_handles() {
    let (stack, view) = (Id::new(Stack::default()), Id::new(View::default()));
    stack.set_value_for_key("top", view.clone().into()).unwrap();
    stack.set_value_for_key_path("top.parent", stack.clone().into()).unwrap();
    stack.set_value_for_key_path("top.parent.side", 5.into()).unwrap();
    assert_eq!((stack.top(), stack.side()), (Some(view.clone()), 5));
    assert_eq!(stack.value_for_key("top").unwrap().to::<Id<View>>(), Ok(view.clone()));

    view.set_value_for_key("parent", Value::Nil).unwrap();
    assert_eq!(stack.value_for_key_path("top.parent.side").unwrap(), Value::Nil);
    assert!(stack.value_for_key_path("top.parent.sied").is_err());
}

#[test]
fn calls_by_name_and_kept_invocations_pass_handles() {
    let (stack, view) = (Id::new(Stack::default()), Id::new(View::default()));
    assert_eq!(stack.call_by_name("push", &[view.clone().into()]).unwrap(), Value::Nil);
    let push = invocation![stack, push: view.clone()].unwrap();
    assert_eq!(push.invoke().unwrap(), view.clone().into());

    assert!(elsewhere(|| push.invoke().is_err_and(|error| is_wrong_thread(&error))));
    let foreign_argument =
        elsewhere(|| push.invoke_with_target(Id::new(Stack::default()).as_object()).unwrap_err());
    assert!(is_wrong_thread(&foreign_argument), "{foreign_argument}");
}

#[test]
fn another_thread_is_refused_by_name() {
    let (stack, view) = (Id::new(Stack::default()), Value::from(Id::new(View::default())));
    let any = stack.as_object();
    elsewhere(|| {
        let by_key = [
            any.value_for_key("side").map(drop),
            any.value_for_key_path("top.side").map(drop),
            any.set_value_for_key("side", 1.into()),
            any.set_value_for_key_path("top.side", 1.into()),
        ];
        for outcome in by_key {
            assert!(matches!(&outcome, Err(KeyError::Send(it)) if is_wrong_thread(it)));
        }
        for outcome in [any.call_by_name("area", &[]), any.call_with_text("set_side", &["1"])] {
            assert!(matches!(&outcome, Err(CallError::Send(it)) if is_wrong_thread(it)));
        }
        let error = Id::new(Stack::default()).set_value_for_key("top", view).unwrap_err();
        assert!(error.to_string().contains("another thread"), "{error}");
    });
    assert_eq!(stack.side(), 0);
}

#[test]
fn a_description_runs_on_the_objects_thread_alone() {
    let any: Id<Object> = Id::upcast(Id::new(Stack::default()));
    assert_eq!(format!("{any:?}"), "a stack of side 0");
    let there = elsewhere(|| format!("{any:?} {}", Value::from(any.clone())));
    assert!(there.contains("Stack") && !there.contains("side"), "{there}");

    let outline = elsewhere(|| any.class().outline().to_string());
    assert!(outline.contains("property pub top: Option<Id<View>>"), "{outline}");
}

#[test]
fn a_subclass_that_is_built_at_run_time_is_local_too() {
    let mut builder = ClassBuilder::new("Framed", Class::of::<View>()).unwrap();
    let framed_area = imp!(|view: &View| -> u32 { (view.side() + 2).pow(2) });
    builder.add_method(sel!(area), framed_area).unwrap();
    let class = builder.register().unwrap();

    let moved = untyped(Id::default());
    moved.set_class(class).unwrap();
    for object in [class.instantiate().unwrap(), moved] {
        object.set_value_for_key("side", 1.into()).unwrap();
        assert_eq!(object.call_by_name("area", &[]).unwrap(), Value::Int(9));
        let there = elsewhere(|| try_msg_send![object, area => u32]);
        assert!(there.is_err_and(|error| is_wrong_thread(&error)));
    }
}

#[test]
fn values_that_are_not_send_go_in_and_out_by_name() {
    let (stack, view) = (Id::new(Stack::default()), Id::new(View::default()));
    stack.set_value_for_key("title", Value::local(Rc::<str>::from("Tools"))).unwrap();
    assert_eq!(stack.value_for_key("title").unwrap().to::<Rc<str>>(), Ok("Tools".into()));

    let arguments = [Value::local(Id::downgrade(&view)), Value::local(vec![view.clone()])];
    stack.call_by_name("adopt", &arguments).unwrap();
    let old_parent = stack.call_by_name("adopt", &arguments).unwrap();
    assert_eq!(old_parent.to::<Weak<View>>(), Ok(Id::downgrade(&view)));
    assert_eq!(*stack.children.borrow(), [view]);
}

#[test]
fn such_a_value_is_neither_read_nor_dropped_on_another_thread() {
    let stack = Id::new(Stack::default());
    stack.set_title("Tools".into());
    let (title, value) = (stack.title(), stack.value_for_key("title").unwrap());
    elsewhere(move || {
        assert!(matches!(value.to::<Rc<str>>(), Err(ValueError::WrongThread(_))));
        assert!(!format!("{value:?}").contains("Tools"));
    });
    assert_eq!(Rc::strong_count(&title), 3);
    drop_handed_over();
    assert_eq!(Rc::strong_count(&title), 2);
}

#[test]
fn a_kept_invocation_of_a_local_target_keeps_such_arguments() {
    let (stack, view) = (Id::new(Stack::default()), Id::new(View::default()));
    let children = [view.clone()];
    let adopt = invocation![stack, adopt: Id::downgrade(&view), children: &children[..]].unwrap();
    adopt.invoke().unwrap();
    assert_eq!((stack.parent(), stack.children.take()), (Some(view), children.to_vec()));

    elsewhere(|| {
        let own = Id::new(Stack::default());
        assert!(adopt.invoke_with_target(&own).is_err_and(|error| is_wrong_thread(&error)));
        assert!(adopt.to_invocation().invoke().is_err_and(|error| is_wrong_thread(&error)));
    });
}
