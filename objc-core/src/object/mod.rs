//! Objects: the header, handles, fields, and what hangs off an object.

pub(crate) mod attachment;
pub(crate) mod header;
pub(crate) mod heap;
pub(crate) mod id;
pub(crate) mod ivar;
pub(crate) mod traits;
pub(crate) mod weak;
