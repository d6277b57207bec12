//! Forwarding allocates nothing, and changing methods leaks nothing.
//!
//! The allocator counts for each thread, so the tests may run side by side.

use std::hint::black_box;

use allocation_counter::measure;
use objc_core::prelude::*;

#[objc_class]
#[derive(Default)]
struct Worker {
    base: Object,
}

#[objc_methods]
impl Worker {
    fn add(&self, n: u64, text: &str) -> u64 {
        n + text.len() as u64
    }

    fn reverse(&self, mut large: [u64; 64]) -> [u64; 64] {
        large.reverse();
        large
    }

    fn pass(&self, owned: String, count: &mut u32) -> String {
        *count += 1;
        owned
    }

    fn sum(&self, a: u8, b: u16, c: u32, d: u64, e: u8, f: u16) -> u64 {
        u64::from(a + e) + u64::from(b + f) + u64::from(c) + d
    }
}

#[objc_class]
#[derive(Default)]
struct ByTarget {
    base: Object,
    worker: Id<Worker>,
}

impl Forward for ByTarget {
    fn forwarding_target(&self, _: Sel) -> Option<Id<Object>> {
        Some(Id::upcast(self.worker.clone()))
    }
}

#[objc_class]
#[derive(Default)]
struct ByInvocation {
    base: Proxy,
    next: Id<ByTarget>,
}

impl Forward for ByInvocation {
    fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
        invocation.forward_to(&self.next);
    }
}

#[track_caller]
fn assert_allocates_nothing(mut send: impl FnMut()) {
    // Each inlined copy of a send may have a cache entry of its own, so warm and measure one copy.
    let send: &mut dyn FnMut() = black_box(&mut send);
    send();
    assert_eq!(measure(|| (0..100).for_each(|_| send())).count_total, 0);
}

fn forwarders() -> [Id<Object>; 2] {
    [Id::upcast(Id::<ByTarget>::default()), Id::upcast(Id::<ByInvocation>::default())]
}

#[test]
fn forwarding_allocates_nothing() {
    for object in forwarders() {
        assert_allocates_nothing(|| assert_eq!(msg_send![object, add: 1u64, text: "ab" => u64], 3));
        assert_allocates_nothing(|| msg_send![object, add: 1u64, text: "ab" => ()]);

        let (mut owned, mut count) = (String::from("moved"), 0u32);
        assert_allocates_nothing(|| {
            owned =
                msg_send![object, pass: std::mem::take(&mut owned), count: &mut count => String];
        });
        assert_eq!((owned.as_str(), count), ("moved", 101));
    }
}

#[test]
fn forwarding_many_arguments_allocates_nothing() {
    for object in forwarders() {
        let arguments = (1u8, 2u16, 3u32, 4u64, 5u8, 6u16);
        assert_allocates_nothing(|| {
            assert_eq!(object.perform::<u64>(sel!(sum:b:c:d:e:f:), arguments).unwrap(), 21);
        });
    }
}

#[test]
fn forwarding_a_large_argument_and_result_allocates_nothing() {
    let large: [u64; 64] = std::array::from_fn(|index| index as u64);
    for object in forwarders() {
        assert_allocates_nothing(|| {
            assert_eq!(msg_send![object, reverse: large => [u64; 64]][0], 63)
        });
    }
}

#[test]
fn setting_a_large_result_in_a_handler_allocates_nothing() {
    #[objc_class]
    #[derive(Default)]
    struct Stub {
        base: Object,
    }
    impl Forward for Stub {
        fn forward_invocation(&self, invocation: &mut Invocation<'_>) {
            invocation.set_result([*invocation.argument::<u64>(0).unwrap(); 64]);
        }
    }
    let stub = Id::<Stub>::default();
    assert_allocates_nothing(|| assert_eq!(msg_send![stub, fill: 7u64 => [u64; 64]], [7; 64]));
}

#[test]
fn an_intercepted_send_allocates_nothing() {
    let worker = Id::<Worker>::default();
    let hook = imp!(|_: &Worker, n: u64, text: &str| -> u64 { original!(n * 10, text) });
    let _guard = worker.intercept(sel!(add:text:), hook).unwrap();
    assert_allocates_nothing(|| assert_eq!(worker.add(1, "ab"), 12));
}

/// Runs `cycle` many times on an object whose class is its own, with a closure that adds one.
#[track_caller]
fn assert_flat(name: &str, cycles: u32, cycle: impl Fn(&Worker, Imp)) {
    let class = ClassBuilder::new(name, Class::of::<Worker>()).unwrap().register().unwrap();
    let worker = class.instantiate_with(Worker::default()).unwrap();
    let run = |cycles| {
        for _ in 0..cycles {
            cycle(
                &worker,
                imp!(|_: &Worker, n: u64, text: &str| -> u64 { original!(n, text) + 1 }),
            );
        }
    };
    run(100);
    let used = measure(|| run(cycles));
    // Another test may make this thread grow a shared table, but not once for each cycle.
    assert!(used.bytes_max < 16 * 1024, "{used:?}");
    assert_eq!(worker.add(1, ""), 1);
}

#[test]
fn a_million_interceptions_of_a_class_leave_memory_flat() {
    assert_flat("InterceptedClass", 1_000_000, |worker, hook| {
        let _guard = worker.class().intercept(sel!(add:text:), hook).unwrap();
        assert_eq!(worker.add(1, ""), 2);
    });
}

#[test]
fn a_million_interceptions_of_an_object_leave_memory_flat() {
    assert_flat("InterceptedObject", 1_000_000, |worker, hook| {
        let _guard = worker.intercept(sel!(add:text:), hook).unwrap();
        assert_eq!(worker.add(1, ""), 2);
    });
}

#[test]
fn objects_that_die_with_their_interceptions_leave_memory_flat() {
    assert_flat("ShortLived", 20_000, |worker, hook| {
        let worker = worker.class().instantiate_with(Worker::default()).unwrap();
        worker.intercept(sel!(add:text:), hook).unwrap().forever();
        assert_eq!(worker.add(1, ""), 2);
    });
}

#[test]
fn adding_and_removing_a_method_leaves_memory_flat() {
    assert_flat("Overridden", 20_000, |worker, body| {
        worker.class().add_method(sel!(add:text:), body).unwrap();
        assert_eq!(worker.add(1, ""), 2);
        worker.class().remove_method(sel!(add:text:)).unwrap();
    });
}

#[objc_class]
#[derive(Default)]
struct Gauge {
    base: Object,
    #[property]
    pub level: Ivar<u32>,
}

/// The memory that `equip` adds to each of many objects, once the caches are warm.
fn bytes_for_each_object(equip: impl Fn(&Gauge)) -> i64 {
    const COUNT: i64 = 1000;

    equip(&Id::<Gauge>::default());
    let gauges: Vec<_> = (0..COUNT).map(|_| Id::<Gauge>::default()).collect();
    measure(|| gauges.iter().for_each(|gauge| equip(gauge))).bytes_current / COUNT
}

#[test]
fn an_objects_first_observer_takes_at_most_500_bytes() {
    let typed = bytes_for_each_object(|gauge| {
        gauge.observe(key!(Gauge.level), |_| ()).unwrap().forever();
        gauge.set_level(1);
    });
    let by_name = bytes_for_each_object(|gauge| {
        gauge.observe("level", |_| ()).unwrap().forever();
        gauge.set_level(1);
    });
    assert!(typed <= 500 && by_name <= 500, "{typed} and {by_name}");
}

#[test]
fn an_associated_number_takes_at_most_70_bytes() {
    static MARK: AssociatedKey<u32> = AssociatedKey::new();

    let bytes = bytes_for_each_object(|gauge| {
        gauge.set_associated(&MARK, 7);
        assert_eq!([(); 2].map(|()| gauge.associated(&MARK)), [Some(7); 2]);
    });
    assert!(bytes <= 70, "{bytes}");
}

#[test]
fn an_objects_own_interception_takes_at_most_215_bytes() {
    let bytes = bytes_for_each_object(|gauge| {
        let doubled = imp!(|_: &Gauge| -> u32 { original!() * 2 });
        gauge.intercept(sel!(level), doubled).unwrap().forever();
        gauge.set_level(4);
        assert_eq!(gauge.level(), 8);
    });
    assert!(bytes <= 215, "{bytes}");
}
