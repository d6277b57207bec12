//! The variants. `classes` is compiled twice, for local and for shared classes, and `plain` for `Rc`
//! and for `Arc`, each time over the few names that its parent module here gives it.

#![expect(clippy::duplicate_mod, reason = "one source serves two variants")]

use std::env;

use crate::measure::{self, Program};
use crate::peers::{self, Peer};
use crate::{PROGRAMS, READERS, Result};

pub const LOCAL: &str = "Local";
pub const SHARED: &str = "Shared";
pub const RC: &str = "Rc";
pub const ARC: &str = "Arc";
pub const NONATOMIC: &str = "libobjc2";
pub const ATOMIC: &str = "libobjc2 atomic";
pub const BY_HAND: &str = "libobjc2, no ARC";
pub const GCC: &str = "GCC";
pub const ALL: [&str; 8] = [LOCAL, RC, NONATOMIC, BY_HAND, GCC, SHARED, ARC, ATOMIC];

#[path = "."]
mod local {
    use std::cell::{Cell, RefCell};

    use objc_core::LocalObject as Root;

    macro_rules! with_cells {
        ($class:item) => {
            $class
        };
    }

    pub mod classes;
}

#[expect(unused_imports, reason = "only the single-threaded variant needs them all")]
#[path = "."]
mod shared {
    use objc_core::{Ivar as Cell, Ivar as RefCell, Object as Root};

    /// `#[property]` knows a cell by its spelling, so this writes `Ivar` for each in a struct.
    macro_rules! with_cells {
        ($(#[$attribute:meta])* struct $name:ident { $($fields:tt)* }) => {
            with_cells!([$(#[$attribute])* struct $name] [] $($fields)*);
        };
        ($head:tt [$($done:tt)*] Cell $($rest:tt)*) => { with_cells!($head [$($done)* Ivar] $($rest)*); };
        ($head:tt [$($done:tt)*] RefCell $($rest:tt)*) => { with_cells!($head [$($done)* Ivar] $($rest)*); };
        ($head:tt [$($done:tt)*] $other:tt $($rest:tt)*) => { with_cells!($head [$($done)* $other] $($rest)*); };
        ([$($head:tt)*] [$($done:tt)*]) => { $($head)* { $($done)* } };
    }

    pub mod classes;
}

#[path = "."]
mod rc {
    use std::cell::{Cell, Cell as WideCell, RefCell};
    use std::rc::{Rc, Weak};

    /// What a trait object must be.
    pub trait Bounds {}
    impl<T> Bounds for T {}

    pub mod plain;
}

#[expect(unused_imports, reason = "only the single-threaded variant needs them all")]
#[path = "."]
mod arc {
    use std::sync::{Arc as Rc, Weak};

    use crate::cells::{Atomic as Cell, Locked as RefCell, Locked as WideCell};

    /// What a trait object must be.
    pub trait Bounds: Send + Sync {}
    impl<T: Send + Sync> Bounds for T {}

    pub mod plain;
}

/// Every variant of `program` that can be built here.
pub fn of(program: &str) -> Result<Vec<Peer>> {
    let mut all = in_rust(&[LOCAL, RC, SHARED, ARC])?;
    let (nonatomic, atomic) = ("-DATOMICITY=nonatomic", "-DATOMICITY=atomic");
    all.push(peers::for_gcc(program, &[nonatomic])?);
    all.extend(peers::for_libobjc2(BY_HAND, program, &[nonatomic])?);
    all.extend(peers::for_libobjc2(NONATOMIC, program, &["-fobjc-arc", "-DARC", nonatomic])?);
    all.extend(peers::for_libobjc2(ATOMIC, program, &["-fobjc-arc", "-DARC", atomic])?);
    Ok(all)
}

pub fn thread_safe() -> Result<Vec<Peer>> {
    in_rust(&[SHARED, ARC])
}

/// A Rust variant is this executable, run again.
fn in_rust(names: &[&'static str]) -> Result<Vec<Peer>> {
    names.iter().map(|name| Ok(Peer { name, program: env::current_exe()? })).collect()
}

pub fn run_in_this_process(variant: &str, name: &str, job: &str) -> Result<()> {
    match (variant, name, job) {
        (SHARED, READERS, _) => measure::time_readers::<shared::classes::Windows>(job.parse()?),
        (ARC, READERS, _) => measure::time_readers::<arc::plain::Windows>(job.parse()?),
        (_, _, "memory") => measure::memory(name, find(variant, name)?),
        _ => (find(variant, name)?.time)(job.parse()?),
    }
    Ok(())
}

fn find(variant: &str, name: &str) -> Result<&'static Program> {
    let programs = match variant {
        LOCAL => &local::classes::PROGRAMS,
        SHARED => &shared::classes::PROGRAMS,
        RC => &rc::plain::PROGRAMS,
        ARC => &arc::plain::PROGRAMS,
        _ => return Err(format!("VARIANT is set to `{variant}`; unset it").into()),
    };
    let index = PROGRAMS.iter().position(|&it| it == name).ok_or("no such program")?;
    Ok(&programs[index])
}
