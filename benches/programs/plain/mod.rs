//! The programs in plain Rust. For the thread-safe variant, `Rc` stands for `Arc`, `Cell` for an
//! atomic, and `RefCell` and `WideCell` for an `RwLock`.
//!
//! What all kinds of task or view have in common is a struct, whose last field is the trait object,
//! so that only what differs takes a virtual call.

mod deltablue;
mod richards;
mod views;

pub use self::views::Windows;
use crate::common::views::populate;
use crate::measure::{self, Program};

pub static PROGRAMS: [Program; 3] = [
    Program {
        time: |size| _ = measure::time("richards", || richards::run(size)),
        populate: richards::populate,
    },
    Program {
        time: |size| _ = measure::time("deltablue", || deltablue::run(size)),
        populate: deltablue::populate,
    },
    Program { time: measure::time_views::<Windows>, populate: populate::<Windows> },
];
