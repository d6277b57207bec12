//! Objects: the header, handles, fields, and what hangs off an object.

pub(crate) mod attachment;
pub(crate) mod cell_property;
mod counting;
mod free_list;
pub(crate) mod header;
pub(crate) mod heap;
pub(crate) mod id;
pub(crate) mod ivar;
pub(crate) mod thread_bound;
pub(crate) mod threading;
pub(crate) mod traits;
pub(crate) mod weak;
