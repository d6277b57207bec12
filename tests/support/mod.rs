//! What the integration tests share. Pull it in with `#[path = "../support/mod.rs"] mod support;`.

#![allow(dead_code, reason = "each test binary uses only some of these")]

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;
use std::{env, mem, thread};

/// A list of events that any thread may add to. It can be a `static`.
#[derive(Debug, Default)]
pub struct Log(Mutex<Vec<String>>);

impl Log {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn push(&self, event: impl Into<String>) {
        let event = event.into();
        self.0.lock().unwrap().push(event);
    }

    /// Removes and returns the events so far, oldest first.
    pub fn take(&self) -> Vec<String> {
        mem::take(&mut self.0.lock().unwrap())
    }
}

/// Counts the drops of the tokens that it hands out. Its clones share the count.
#[derive(Clone, Debug, Default)]
pub struct DropCounter(Arc<AtomicUsize>);

impl DropCounter {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn token(&self) -> DropToken {
        DropToken(self.clone())
    }

    pub fn count(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

/// Adds one to its [`DropCounter`] when dropped. So does each of its clones.
#[derive(Clone, Debug, Default)]
pub struct DropToken(DropCounter);

impl Drop for DropToken {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::SeqCst);
    }
}

/// What a panic said, and where it was reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    static LAST_PANIC: Cell<Option<Panic>> = const { Cell::new(None) };
}

/// Runs `body`, which must panic on this thread, and describes the last panic that it raised.
#[track_caller]
pub fn panic_of<T>(body: impl FnOnce() -> T) -> Panic {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let seen = info.location().map(|location| Panic {
                message: info.payload_as_str().unwrap_or_default().to_owned(),
                file: location.file().to_owned(),
                line: location.line(),
            });
            // A thread that is exiting has nobody left to ask.
            let _ = LAST_PANIC.try_with(|last| last.set(seen));
            previous(info);
        }));
    });

    LAST_PANIC.set(None);
    assert!(panic::catch_unwind(AssertUnwindSafe(body)).is_err(), "expected a panic");
    LAST_PANIC.take().expect("the panic was raised on another thread")
}

/// Runs `body` on a thread of its own, and fails the test if it hangs.
#[track_caller]
pub fn watchdog<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> T {
    const PATIENCE: Duration = Duration::from_secs(60);

    let (running, ended) = mpsc::channel::<()>();
    let worker = thread::spawn(move || {
        let _running = running;
        body()
    });
    assert!(ended.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout), "the test hangs");
    worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Asserts that the text of `actual` holds every one of `parts`.
#[track_caller]
pub fn assert_mentions(actual: impl ToString, parts: &[&str]) {
    let text = actual.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// Gives other threads time to do what a test shows that they cannot. Passing never depends on it.
pub fn linger() {
    thread::sleep(Duration::from_millis(50));
}

/// Runs `body` in a new process, in which the calling test is the only one.
#[track_caller]
pub fn in_own_process(body: fn()) {
    const CHILD: &str = "OBJC_CORE_TEST_CHILD";

    if env::var_os(CHILD).is_some() {
        return watchdog(body);
    }
    let test = thread::current().name().expect("a test's thread has its name").to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", &test]).env(CHILD, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
}
