//! A full memory barrier in two unequal halves: a [`light`] one on one thread and a [`heavy`] one on
//! another order memory as two `SeqCst` fences would.
//!
//! Where the kernel can interrupt the process's other threads for the heavy half, the light half
//! costs nothing. Elsewhere both are fences.

use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence, fence};

static KERNEL_HELPS: AtomicBool = AtomicBool::new(false);

/// Chooses the method, once. A thread calls this before its first [`light`].
pub(super) fn prepare() {
    static CHOSEN: Once = Once::new();
    CHOSEN.call_once(|| KERNEL_HELPS.store(kernel::register(), Relaxed));
}

#[inline(always)]
pub(super) fn light() {
    if KERNEL_HELPS.load(Relaxed) { compiler_fence(SeqCst) } else { fence(SeqCst) }
}

/// Returns false if there was no barrier, because a sandbox has since forbidden the system call.
#[must_use]
pub(super) fn heavy() -> bool {
    prepare();
    fence(SeqCst);
    !KERNEL_HELPS.load(Relaxed) || kernel::interrupt_other_threads()
}

#[cfg(target_os = "linux")]
mod kernel {
    use rustix::thread::{MembarrierCommand, membarrier};

    pub(super) fn register() -> bool {
        membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok() && interrupt_other_threads()
    }

    pub(super) fn interrupt_other_threads() -> bool {
        membarrier(MembarrierCommand::PrivateExpedited).is_ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod kernel {
    pub(super) use self::interrupt_other_threads as register;

    pub(super) fn interrupt_other_threads() -> bool {
        false
    }
}
