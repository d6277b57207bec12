//! The programs on our classes. For shared ones, `Cell` and `RefCell` both stand for `Ivar`;
//! `with_cells!` sees to that where a class has properties, and does nothing else.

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
