//! A full memory barrier in two unequal halves: a [`light`] one on one thread and a [`heavy`] one on
//! another order memory as two `SeqCst` fences would.
//!
//! Where the kernel can interrupt the process's other threads for the heavy half, the light half
//! costs nothing. Elsewhere, and under Miri, both are fences.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence, fence};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::Duration;

/// Whether the light half may leave out its fence.
static KERNEL_HELPS: AtomicBool = AtomicBool::new(false);

/// Far longer than any processor keeps a store to itself.
const STORES_ARRIVE_WITHIN: Duration = Duration::from_millis(10);

/// Asks the kernel for its help, once, and returns whether it agreed then.
fn register() -> bool {
    static AGREED: OnceLock<bool> = OnceLock::new();
    *AGREED.get_or_init(|| {
        let agreed = kernel::register();
        KERNEL_HELPS.store(agreed, Relaxed);
        agreed
    })
}

#[inline(always)]
pub(super) fn light() {
    compiler_fence(SeqCst);
    if KERNEL_HELPS.load(Relaxed) { compiler_fence(SeqCst) } else { fence(SeqCst) }
}

pub(super) fn heavy() {
    fence(SeqCst);
    if register() && !(KERNEL_HELPS.load(Relaxed) && kernel::interrupt_other_threads()) {
        change_to_fences();
    }
}

/// For a process that has entered a sandbox, which forbids the system call from now on.
///
/// A thread that has just left out its fence had made its store before. Nothing can hurry that
/// store any more, so this waits for it, once.
#[cold]
fn change_to_fences() {
    static CHANGED: Once = Once::new();
    CHANGED.call_once(|| {
        KERNEL_HELPS.store(false, SeqCst);
        thread::sleep(STORES_ARRIVE_WITHIN);
    });
    fence(SeqCst);
}

#[cfg(all(target_os = "linux", not(miri)))]
mod kernel {
    use rustix::thread::{MembarrierCommand, membarrier};

    /// Registering takes microseconds while a process has one thread, and many milliseconds after.
    // SAFETY: the loader calls each function in this section before `main`. This one makes system
    // calls and sets two statics, for which nothing needs to have been set up.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static BEFORE_MAIN: extern "C" fn() = {
        extern "C" fn register_early() {
            super::register();
        }
        register_early
    };

    pub(super) fn register() -> bool {
        membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok() && interrupt_other_threads()
    }

    pub(super) fn interrupt_other_threads() -> bool {
        membarrier(MembarrierCommand::PrivateExpedited).is_ok()
    }
}

#[cfg(not(all(target_os = "linux", not(miri))))]
mod kernel {
    pub(super) fn register() -> bool {
        false
    }

    pub(super) fn interrupt_other_threads() -> bool {
        false
    }
}
