//! Handles of both kinds on the object's own thread.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use allocation_counter::measure;
use objc_core::prelude::*;

use crate::support::panic_of;
use crate::views::{Button, Sized2d, View, untyped, watched_view};

#[test]
fn a_local_class_is_a_subclass_of_object() {
    assert_eq!(Class::of::<LocalObject>().superclass(), Some(Class::of::<Object>()));
    let button = Class::of::<Button>().instantiate().unwrap();
    assert!(button.is_kind_of(Class::of::<LocalObject>()) && button.is_on_this_thread());
    assert!(Id::downcast::<View>(button).is_ok());
}

#[test]
fn handles_are_one_word_and_only_untyped_ones_cross_threads() {
    fn assert_shared<T: Send + Sync>() {}
    assert_shared::<(Id<Object>, Weak<Object>, Id<dyn Sized2d>, Weak<dyn Sized2d>, Value)>();
    assert_eq!(size_of::<(Option<Id<View>>, Weak<View>)>(), 2 * size_of::<usize>());
}

/// Every order of making and dropping handles, against a count that is kept here.
#[test]
fn an_object_lives_exactly_as_long_as_a_strong_handle_of_either_kind() {
    Class::of::<View>();
    for seed in 0..300 {
        let heap = measure(|| random_handles(fastrand::Rng::with_seed(seed)));
        // The thread's first local object makes its mailbox.
        assert!(seed == 0 || heap.count_current == 0, "seed {seed} leaks");
    }
}

fn random_handles(mut random: fastrand::Rng) {
    let (view, is_dropped) = watched_view();
    let (mut local, mut atomic) = (vec![view], Vec::<Id<Object>>::new());
    let (mut local_weak, mut atomic_weak) = (Vec::<Weak<View>>::new(), Vec::<Weak<Object>>::new());
    for _ in 0..60 {
        match random.u8(0..12) {
            0 => local.extend(local.last().cloned()),
            1 => atomic.extend(atomic.last().cloned()),
            2 => drop(local.pop()),
            3 => drop(atomic.pop()),
            4 => atomic.extend(local.pop().map(untyped)),
            5 => local.extend(atomic.pop().map(|any| Id::downcast(any).unwrap())),
            6 => local.extend(atomic.last().map(|any| any.downcast_ref::<View>().unwrap().to_id())),
            7 => local_weak.extend(local.last().map(Id::downgrade).or(local_weak.last().cloned())),
            8 => atomic_weak.extend(atomic.last().map(Id::downgrade)),
            9 => local.extend(local_weak.pop().and_then(|weak| weak.upgrade())),
            10 => atomic.extend(atomic_weak.pop().and_then(|weak| weak.upgrade())),
            _ => atomic.extend(local.last().map(|view| view.as_object().to_id())),
        }
        let strong = local.len() + atomic.len();
        assert_eq!(is_dropped(), strong == 0);
        assert!(local.iter().all(|view| Id::strong_count(view) == strong));
        assert!(atomic.iter().all(|any| Id::strong_count(any) == strong));
        assert!(local_weak.iter().all(|weak| weak.upgrade().is_some() == (strong > 0)));
        assert!(atomic_weak.iter().all(|weak| weak.upgrade().is_some() == (strong > 0)));
    }
}

#[test]
fn weak_handles_are_nil_during_dealloc_even_while_it_retains_the_object() {
    let (view, is_dropped) = watched_view();
    let (weak, kept) = (Id::downgrade(&view), Rc::new(RefCell::new(None)));
    let (seen_weak, keeper) = (weak.clone(), Rc::clone(&kept));
    view.on_dealloc.set(Some(Box::new(move |view| {
        keeper.replace(Some(view.to_id()));
        assert!(seen_weak.upgrade().is_none() && view.to_weak().upgrade().is_none());
    })));
    drop(view);
    assert!(weak.upgrade().is_none() && !is_dropped());
    kept.take();
    assert!(weak.upgrade().is_none() && is_dropped());
}

#[test]
fn a_long_chain_is_freed_in_bounded_stack() {
    let (mut head, is_dropped) = watched_view();
    for _ in 0..100_000 {
        let parent = Id::new(View::default());
        head.set_parent(Some(parent.clone()));
        parent.children.borrow_mut().push(head);
        head = parent;
    }
    drop(head);
    assert!(is_dropped());
}

#[test]
fn a_deallocation_runs_to_its_end_after_a_panic() {
    let (view, is_dropped) = watched_view();
    view.on_dealloc.set(Some(Box::new(|_| panic!("in dealloc"))));
    assert_eq!(panic_of(|| drop(view)).message, "in dealloc");
    assert!(is_dropped());
}

#[test]
fn a_strictly_aligned_class_keeps_its_alignment() {
    #[objc_class]
    #[derive(Default)]
    #[repr(align(128))]
    struct Wide {
        base: LocalObject,
        number: Cell<u8>,
    }

    let wide = Id::new(Wide::default());
    let weak = Id::downgrade(&wide);
    assert!(std::ptr::from_ref::<Wide>(&wide).is_aligned());
    assert_eq!(weak.upgrade().unwrap().number.get(), 0);
    drop(wide);
    assert!(weak.upgrade().is_none());
}
