//! First sends that race to initialize classes.

use std::sync::Arc;

use crate::sync::init_once::{InitOnce, InitState};
use crate::threads::{Plain, check_bounded, spawn};

struct Class {
    once: InitOnce<&'static str>,
    initializations: Plain<u32>,
}

type Outcome = Result<InitState, &'static str>;

impl Class {
    fn new() -> Self {
        Self { once: InitOnce::new(), initializations: Plain::default() }
    }

    /// A first send. Once set-up is done, all that `initialize` did must be visible.
    fn send(&self, initialize: impl FnOnce() -> Result<(), &'static str>) -> Outcome {
        let outcome = self.once.run(InitState::Done, || {
            let outcome = initialize();
            self.initializations.set(self.initializations.get() + 1);
            outcome
        });
        if outcome != Ok(InitState::InProgress) {
            assert_eq!(self.initializations.get(), 1);
        }
        outcome
    }
}

/// Runs `body` on two threads, numbered 0 and 1, that share two classes.
fn on_two_threads<T: 'static>(body: fn(&[Class; 2], usize) -> T) -> [T; 2] {
    let classes = Arc::new([Class::new(), Class::new()]);
    let shared = Arc::clone(&classes);
    let other = spawn(move || body(&shared, 1));
    [body(&classes, 0), other.join().unwrap()]
}

#[test]
fn two_first_sends_initialize_once_and_both_wait_for_it() {
    check_bounded(|| {
        let outcomes = on_two_threads(|[class, _], _| class.send(|| Ok(())));
        assert_eq!(outcomes, [Ok(InitState::Done); 2]);
    });
}

#[test]
fn two_first_sends_both_learn_of_a_failure() {
    check_bounded(|| {
        let outcomes = on_two_threads(|[class, _], _| class.send(|| Err("panicked")));
        assert_eq!(outcomes, [Err("panicked"); 2]);
    });
}

#[test]
fn initializers_that_message_each_other_both_finish() {
    check_bounded(|| {
        let outcomes = on_two_threads(|classes, thread| {
            let (own, other) = (&classes[thread], &classes[1 - thread]);
            own.send(|| other.send(|| own.send(|| unreachable!()).map(drop)).map(drop))
        });
        assert_eq!(outcomes, [Ok(InitState::Done); 2]);
    });
}
