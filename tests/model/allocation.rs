//! What touches the heap, as counted on the test's own thread.

use std::hint::black_box;

use allocation_counter::measure;
use objc_core::AttachmentKey;
use objc_core::prelude::*;

use crate::family::{Base, Sub, untyped};

#[objc_class]
#[derive(Default)]
struct Meter {
    base: Base,
}

#[objc_methods]
impl Meter {
    #[class_method]
    fn scale(_class: Class) -> u64 {
        10
    }

    fn add(&self, amount: u64) -> u64 {
        msg_send![super(self), add: amount]
    }

    fn measure(&self, text: &str, other: &Base) -> u64 {
        other.add(text.len() as u64)
    }
}

/// How many allocations `work` makes the second time.
fn when_warm<T>(work: impl Fn() -> T) -> u64 {
    // Each inlined copy of a send may have a cache entry of its own, so both calls share one copy.
    let work: &dyn Fn() -> T = black_box(&work);
    black_box(work());
    measure(|| drop(black_box(work()))).count_total
}

#[test]
fn a_cached_send_allocates_nothing() {
    let (meter, any, sub) = (Id::new(Meter::default()), untyped::<Meter>(), untyped::<Sub>());
    let (weak, selector) = (Id::downgrade(&meter), sel!(add:));
    assert_eq!(when_warm(|| meter.add(1)), 0);
    assert_eq!(when_warm(|| msg_send![meter, add: 1]), 0);
    assert_eq!(when_warm(|| msg_send![weak, add: 1]), 0);
    assert_eq!(when_warm(|| msg_send![any, add: 1u64 => u64]), 0);
    assert_eq!(when_warm(|| msg_send![any, add: 1; fn(u64) -> u64]), 0);
    assert_eq!(when_warm(|| msg_send![any, (selector): 1u64 => u64]), 0);
    assert_eq!(when_warm(|| try_msg_send![any, add: 1u64 => u64].unwrap()), 0);
    assert_eq!(when_warm(|| any.perform::<u64>(selector, (1u64,)).unwrap()), 0);
    assert_eq!(when_warm(|| msg_send![any.class(), scale => u64]), 0);
    assert_eq!(when_warm(|| msg_send![any, add: 1u64 => ()]), 0);
    assert_eq!(when_warm(|| msg_send![any, measure: "text", other: &*sub => u64]), 0);
}

#[test]
fn questions_about_an_object_allocate_nothing() {
    let any = untyped::<Meter>();
    assert_eq!(when_warm(|| any.is_kind_of(Class::of::<Base>())), 0);
    assert_eq!(when_warm(|| any.responds_to(sel!(add:))), 0);
    assert_eq!(when_warm(|| any.responds_to(sel!(absent))), 0);
    assert_eq!(when_warm(|| (Sel::new("add:"), Class::named("Meter").unwrap())), 0);
}

#[test]
fn an_object_is_one_allocation_and_its_last_release_frees_it() {
    Class::of::<Meter>();
    let heap = measure(|| drop(black_box(Id::new(Meter::default()))));
    assert_eq!((heap.count_total, heap.count_current), (1, 0));
}

#[test]
fn weak_handles_allocate_nothing_and_the_last_one_frees_the_object() {
    Class::of::<Meter>();
    let heap = measure(|| {
        let meter = Id::new(Meter::default());
        let weak = Id::downgrade(&meter);
        drop(meter);
        assert!(weak.clone().upgrade().is_none());
    });
    assert_eq!((heap.count_total, heap.count_current), (1, 0));
}

#[test]
fn an_attachment_is_one_allocation_of_two_words_and_its_value() {
    static KEY: AttachmentKey<usize> = AttachmentKey::new();
    let meter = Id::new(Meter::default());
    let attached = measure(|| assert_eq!(*meter.attach(&KEY, || 7), 7));
    assert_eq!((attached.count_total, attached.bytes_total), (1, 3 * size_of::<usize>() as u64));
    assert_eq!(measure(|| drop(meter)).count_current, -2);
}
