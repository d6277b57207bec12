//! Work that one thread hands over to another, which alone may do it.
//!
//! 1. A thread gets a [`ThreadToken`] and a mailbox when it first asks for its token. No other thread
//!    ever has that token, even after this one has ended.
//! 2. A mailbox's jobs, and the flag that says that it has some, change only under one lock. The
//!    thread looks at its flag without the lock, and runs jobs without it.
//! 3. A thread that ends runs jobs until it finds none, and removes its mailbox in the same step. So
//!    each job is either run by its thread, or is refused and dropped by the sender.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use super::primitives::{AtomicBool, Mutex};

/// It must not unwind.
pub(crate) type Job = Box<dyn FnOnce() + Send>;

/// Names one thread for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ThreadToken(u64);

const NO_TOKEN: ThreadToken = ThreadToken(0);

static MAILBOXES: Mutex<Mailboxes> =
    Mutex::new(Mailboxes { last_token: 0, open: BTreeMap::new(), spare_flags: Vec::new() });

struct Mailboxes {
    last_token: u64,
    open: BTreeMap<ThreadToken, Mailbox>,
    /// Left by threads that have ended.
    spare_flags: Vec<&'static AtomicBool>,
}

struct Mailbox {
    jobs: Vec<Job>,
    has_jobs: &'static AtomicBool,
}

/// The flag of a thread that has no mailbox yet, which sends it down the path that makes one.
static ALWAYS: AtomicBool = AtomicBool::new(true);
/// The flag of a thread that has no mailbox any more.
static NEVER: AtomicBool = AtomicBool::new(false);

// The first two have no destructor, so they work while the thread ends, and `try_with`, which is
// always inlined, cannot fail.
thread_local! {
    static TOKEN: Cell<ThreadToken> = const { Cell::new(NO_TOKEN) };
    static HAS_JOBS: Cell<&'static AtomicBool> = const { Cell::new(&ALWAYS) };
    static LEASE: Lease = Lease::new();
}

impl ThreadToken {
    /// This thread's token. Runs the jobs that wait for it first.
    #[inline(always)]
    pub(crate) fn current() -> Self {
        poll();
        token()
    }

    #[inline(always)]
    pub(crate) fn is_current(self) -> bool {
        self == token()
    }

    /// Leaves `job` for this token's thread, or drops it if that has ended.
    pub(crate) fn hand_over(self, job: Job) {
        let mut mailboxes = MAILBOXES.lock();
        if let Some(mailbox) = mailboxes.open.get_mut(&self) {
            mailbox.jobs.push(job);
            mailbox.has_jobs.store(true, Relaxed);
        }
    }
}

#[inline(always)]
fn token() -> ThreadToken {
    TOKEN.try_with(Cell::get).unwrap_or(NO_TOKEN)
}

fn set_flag(flag: &'static AtomicBool) {
    let _ = HAS_JOBS.try_with(|has_jobs| has_jobs.set(flag));
}

/// Runs the jobs that wait for this thread, and returns how many there were.
#[inline(always)]
pub(crate) fn poll() -> usize {
    let flag = HAS_JOBS.try_with(Cell::get).unwrap_or(&NEVER);
    if flag.load(Relaxed) { run_jobs() } else { 0 }
}

#[cold]
fn run_jobs() -> usize {
    if token() == NO_TOKEN {
        take_token();
    }
    let jobs = MAILBOXES.lock().take_jobs();
    let count = jobs.len();
    jobs.into_iter().for_each(|job| job());
    count
}

fn take_token() {
    let mut mailboxes = MAILBOXES.lock();
    mailboxes.last_token += 1;
    let _ = TOKEN.try_with(|token| token.set(ThreadToken(mailboxes.last_token)));
    drop(mailboxes);
    set_flag(&NEVER);
    // This fails only in a thread that is ending, which then has no mailbox.
    let _ = LEASE.try_with(|_| ());
}

impl Mailboxes {
    fn take_jobs(&mut self) -> Vec<Job> {
        let Some(mailbox) = self.open.get_mut(&token()) else { return Vec::new() };
        mailbox.has_jobs.store(false, Relaxed);
        mem::take(&mut mailbox.jobs)
    }
}

/// A thread's hold on its mailbox.
struct Lease(&'static AtomicBool);

impl Lease {
    fn new() -> Self {
        let mut mailboxes = MAILBOXES.lock();
        let spare = mailboxes.spare_flags.pop();
        let has_jobs = spare.unwrap_or_else(|| Box::leak(Box::new(AtomicBool::new(false))));
        mailboxes.open.insert(token(), Mailbox { jobs: Vec::new(), has_jobs });
        set_flag(has_jobs);
        Self(has_jobs)
    }
}

/// Rule 3.
impl Drop for Lease {
    fn drop(&mut self) {
        loop {
            let mut mailboxes = MAILBOXES.lock();
            let jobs = mailboxes.take_jobs();
            if jobs.is_empty() {
                set_flag(&NEVER);
                mailboxes.open.remove(&token());
                mailboxes.spare_flags.push(self.0);
                return;
            }
            drop(mailboxes);
            jobs.into_iter().for_each(|job| job());
        }
    }
}
