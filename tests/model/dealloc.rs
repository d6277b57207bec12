//! How an object begins and ends.

use std::sync::{Arc, Barrier};
use std::{mem, thread};

use objc_core::SendErrorKind;
use objc_core::prelude::*;

use crate::support::{DropCounter, DropToken, Log, assert_mentions, panic_of};

/// Logs its name when dropped.
struct Part(&'static str, Arc<Log>);

impl Drop for Part {
    fn drop(&mut self) {
        self.1.push(format!("drop {}", self.0));
    }
}

#[objc_class]
struct Vehicle {
    base: Object,
    engine: Part,
}

#[objc_methods]
impl Vehicle {
    #[init]
    fn start(&self) {
        self.engine.1.push(format!("init Vehicle of a {}", self.kind()));
    }

    #[dealloc]
    fn stop(&self) {
        self.engine.1.push(format!("dealloc Vehicle of a {}", self.kind()));
    }

    fn kind(&self) -> String {
        "vehicle".into()
    }
}

impl Vehicle {
    fn new(log: &Arc<Log>) -> Self {
        Self { base: Object::new(), engine: Part("engine", log.clone()) }
    }
}

#[objc_class]
struct Truck {
    base: Vehicle,
    trailer: Part,
}

#[objc_methods]
impl Truck {
    #[init]
    fn hitch(&self) {
        self.trailer.1.push("init Truck");
    }

    #[dealloc]
    fn unhitch(&self) {
        self.trailer.1.push("dealloc Truck");
    }

    fn kind(&self) -> String {
        "truck".into()
    }
}

fn truck(log: &Arc<Log>) -> Id<Truck> {
    Id::new(Truck { base: Vehicle::new(log), trailer: Part("trailer", log.clone()) })
}

#[test]
fn init_hooks_run_superclass_first_and_may_send_messages() {
    let log = Arc::default();
    let _truck = truck(&log);
    assert_eq!(log.take(), ["init Vehicle of a truck", "init Truck"]);
}

#[test]
fn the_last_release_runs_hooks_and_then_drops_fields_subclass_first() {
    let log = Arc::default();
    let truck = truck(&log);
    let last: Id<Object> = Id::upcast(truck.clone());
    log.take();
    drop(truck);
    log.push("one left");
    drop(last);
    assert_eq!(
        log.take(),
        ["one left", "dealloc Truck", "dealloc Vehicle of a truck", "drop trailer", "drop engine"]
    );
}

#[test]
fn a_struct_that_implements_drop_is_dropped_whole_in_the_order_of_rust() {
    #[objc_class]
    struct Tanker {
        base: Vehicle,
        tank: Part,
    }

    impl Drop for Tanker {
        fn drop(&mut self) {
            self.tank.1.push("Drop for Tanker");
        }
    }

    let log = Arc::default();
    drop(Id::new(Tanker { base: Vehicle::new(&log), tank: Part("tank", log.clone()) }));
    let ending = ["dealloc Vehicle of a vehicle", "Drop for Tanker", "drop engine", "drop tank"];
    assert_eq!(log.take()[1..], ending);
}

type LastWords = Box<dyn Fn(&Mortal) + Send + Sync>;

/// Runs a closure as its `#[dealloc]` hook.
#[objc_class]
struct Mortal {
    base: Object,
    last_words: LastWords,
    _token: DropToken,
    owner: Ivar<Option<Id<Mortal>>>,
    myself: Ivar<Weak<Mortal>>,
}

#[objc_methods]
impl Mortal {
    #[init]
    fn know_thyself(&self) {
        self.myself.set(self.to_weak());
    }

    #[dealloc]
    fn die(&self) {
        (self.last_words)(self);
    }

    fn disown(&self, drops: &DropCounter) -> usize {
        self.owner.set(None);
        drops.count()
    }
}

fn mortal(drops: &DropCounter, last_words: impl Fn(&Mortal) + Send + Sync + 'static) -> Id<Mortal> {
    Id::new(Mortal {
        base: Object::new(),
        last_words: Box::new(last_words),
        _token: drops.token(),
        owner: Ivar::default(),
        myself: Ivar::default(),
    })
}

#[test]
fn dealloc_runs_on_the_thread_that_releases_last() {
    static LOG: Log = Log::new();
    let object = mortal(&DropCounter::new(), |_| LOG.push(thread::current().name().unwrap()));
    thread::Builder::new().name("reaper".into()).spawn(|| drop(object)).unwrap().join().unwrap();
    assert_eq!(LOG.take(), ["reaper"]);
}

#[test]
fn retaining_self_in_dealloc_causes_no_second_dealloc() {
    static LOG: Log = Log::new();
    let drops = DropCounter::new();
    drop(mortal(&drops, |dying| LOG.push(dying.to_id().class().name())));
    assert_eq!(LOG.take(), ["Mortal"]);
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_handle_kept_by_dealloc_does_not_revive_the_object() {
    static KEPT: Ivar<Vec<Id<Mortal>>> = Ivar::new(Vec::new());
    let drops = DropCounter::new();
    let object = mortal(&drops, |dying| KEPT.update(|kept| kept.push(dying.to_id())));
    assert_eq!(object.disown(&drops), 0);
    drop(object);

    let kept = KEPT.take().pop().unwrap();
    let error = try_msg_send![kept, disown: &drops].unwrap_err();
    assert_eq!(error.kind(), SendErrorKind::Deallocated);
    assert_mentions(panic_of(|| kept.disown(&drops)).message, &["`#[dealloc]`"]);
    assert!(kept.myself.get().upgrade().is_none() && Id::downgrade(&kept).upgrade().is_none());
    assert_eq!(drops.count(), 0, "the fields can still be reached");

    drop(kept);
    assert_eq!((drops.count(), KEPT.take().len()), (1, 0));
}

#[test]
fn old_and_new_weak_handles_are_nil_from_the_start_of_dealloc() {
    static SEEN: Ivar<Option<[bool; 2]>> = Ivar::new(None);
    drop(mortal(&DropCounter::new(), |dying| {
        let _retained = dying.to_id();
        SEEN.set(Some([dying.myself.get(), dying.to_weak()].map(|weak| weak.upgrade().is_some())));
    }));
    assert_eq!(SEEN.get(), Some([false, false]));
}

#[test]
fn a_weak_read_that_races_the_last_release_never_sees_a_dying_object() {
    const ROUNDS: usize = 2000;
    let (drops, hooks) = (DropCounter::new(), DropCounter::new());
    let objects: Vec<_> = (0..ROUNDS)
        .map(|_| {
            let hooks = hooks.clone();
            mortal(&drops, move |dying| {
                dying.myself.set(Weak::new());
                drop(hooks.token());
            })
        })
        .collect();
    let weaks: Vec<_> = objects.iter().map(Id::downgrade).collect();

    let start = Barrier::new(2);
    thread::scope(|scope| {
        scope.spawn(|| {
            start.wait();
            drop(objects);
        });
        start.wait();
        for weak in &weaks {
            while let Some(object) = weak.upgrade() {
                assert_eq!(object.myself.get(), *weak);
            }
        }
    });
    assert_eq!((hooks.count(), drops.count()), (ROUNDS, ROUNDS));
}

#[test]
fn a_method_that_drops_the_last_other_handle_frees_its_receiver_after_the_call() {
    let drops = DropCounter::new();
    let object = mortal(&drops, |_| ());
    let weak = Id::downgrade(&object);
    object.owner.set(Some(object.clone()));
    drop(object);
    assert_eq!(try_msg_send![weak, disown: &drops].unwrap(), 0);
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_panic_in_dealloc_reaches_the_releaser_after_the_fields_are_dropped() {
    let drops = DropCounter::new();
    let object = mortal(&drops, |_| panic!("not yet"));
    assert_eq!(panic_of(|| drop(object)).message, "not yet");
    assert_eq!(drops.count(), 1);
}

#[test]
fn a_panic_in_init_frees_the_object() {
    #[objc_class]
    struct Stillborn {
        base: Object,
        _token: DropToken,
    }

    #[objc_methods]
    impl Stillborn {
        #[init]
        fn fail(&self) {
            panic!("no room");
        }
    }

    let drops = DropCounter::new();
    let panic = panic_of(|| Id::new(Stillborn { base: Object::new(), _token: drops.token() }));
    assert_eq!((&*panic.message, drops.count()), ("no room", 1));
}

#[test]
fn drop_sees_a_plain_value_and_may_move_its_base_out() {
    static LOOT: Ivar<Option<Vehicle>> = Ivar::new(None);

    #[objc_class]
    struct Wreck {
        base: Vehicle,
        myself: Ivar<Weak<Wreck>>,
    }

    impl Drop for Wreck {
        fn drop(&mut self) {
            assert!(self.myself.get().upgrade().is_none());
            LOOT.set(Some(mem::replace(&mut self.base, Vehicle::new(&Arc::default()))));
        }
    }

    let wreck = Id::new(Wreck { base: Vehicle::new(&Arc::default()), myself: Ivar::default() });
    wreck.myself.set(Id::downgrade(&wreck));
    drop(wreck);

    let loot = LOOT.take().unwrap();
    assert_eq!(try_msg_send![&loot, kind].unwrap_err().kind(), SendErrorKind::Detached);
    assert!(loot.downcast_ref::<Wreck>().is_none());
    assert_eq!(Id::new(loot).class(), Class::of::<Vehicle>());
}
