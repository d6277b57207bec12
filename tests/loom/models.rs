//! Model checks of objc-core's lock-free building blocks: loom runs each test under every
//! interleaving, and with every stale read that the memory model allows.
//!
//! The building blocks are the shipped files. Only what they take from the platform is replaced.

#[macro_use]
mod threads;
mod primitives;

/// Both halves are fences here, which is what the real ones promise to be as good as.
mod barrier {
    use loom::sync::atomic::{Ordering::SeqCst, fence};

    pub fn light() {
        fence(SeqCst);
    }

    pub fn heavy() {
        fence(SeqCst);
    }
}

#[allow(dead_code, clippy::manual_map, reason = "the models use only what can race")]
#[allow(clippy::modulo_one, reason = "the models make every size as small as it can be")]
#[path = "../../objc-core/src/sync"]
mod sync {
    use crate::{barrier, primitives};

    pub mod checked_lock;
    pub mod counts;
    pub mod hazard;
    pub mod init_once;
    pub mod local_counts;
    pub mod mailbox;
    mod slots;
    pub mod table;
}

mod caches;
mod hand_over;
mod handles;
mod initialization;
mod interceptions;
mod ivars;
