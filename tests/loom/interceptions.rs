//! An interception that is dropped while another thread calls through it.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::sync::hazard::{Protected, Retired};
use crate::threads::{Plain, check, spawn, thread_token};

/// Stands for a closure's captures: dropping it runs the function.
struct Captures(Box<dyn Fn() + Send + Sync>);

impl Drop for Captures {
    fn drop(&mut self) {
        self.0();
    }
}

fn install(on_drop: impl Fn() + Send + Sync + 'static) -> Arc<Protected<Captures>> {
    let route = Arc::new(Protected::new());
    route.replace(Some(Arc::new(Captures(Box::new(on_drop)))), &mut Retired::default());
    route
}

fn remove(route: &Protected<Captures>) {
    route.replace(None, &mut Retired::default());
}

fn call(route: &Protected<Captures>, body: impl FnOnce()) {
    if let Some(_pin) = route.read() {
        body();
    }
}

#[test]
fn captures_outlive_a_call_and_are_dropped_as_soon_as_it_ends() {
    check(|| {
        let drops = Arc::new(Plain::<u32>::default());
        let (counted, seen) = (Arc::clone(&drops), Arc::clone(&drops));
        let route = install(move || counted.set(counted.get() + 1));
        let shared = Arc::clone(&route);
        let caller = spawn(move || {
            // Gives this thread its slots, so that the call takes no lock.
            Protected::<Captures>::new().get();
            call(&shared, || assert_eq!(seen.get(), 0));
        });
        remove(&route);
        caller.join().unwrap();
        assert_eq!(drops.get(), 1);
    });
}

#[test]
fn captures_outlive_the_first_calls_of_a_new_thread() {
    check(|| {
        // A first call holds a real `Arc`, whose ordering loom cannot see; so this goes by time.
        let drops = Arc::new(AtomicU32::new(0));
        let (counted, seen) = (Arc::clone(&drops), Arc::clone(&drops));
        let route = install(move || _ = counted.fetch_add(1, Relaxed));
        let shared = Arc::clone(&route);
        let caller = spawn(move || {
            for _ in 0..2 {
                call(&shared, || {
                    loom::thread::yield_now();
                    assert_eq!(seen.load(Relaxed), 0);
                });
            }
        });
        remove(&route);
        caller.join().unwrap();
        assert_eq!(drops.load(Relaxed), 1);
    });
}

#[test]
fn a_removal_drops_its_own_captures_and_no_others() {
    fn install_and_remove() {
        let (thread, drops) = (thread_token(), Arc::new(AtomicU32::new(0)));
        let counted = Arc::clone(&drops);
        remove(&install(move || {
            _ = counted.fetch_add(u32::from(thread_token() == thread), Relaxed)
        }));
        assert_eq!(drops.load(Relaxed), 1);
    }
    check(|| {
        let other = spawn(install_and_remove);
        install_and_remove();
        other.join().unwrap();
    });
}
