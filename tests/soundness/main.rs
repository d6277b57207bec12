//! Safe programs that try to corrupt memory, hang the runtime or overflow the stack inside it.
//!
//! `.ci/sanitizers` runs them where a wrong access cannot go unnoticed. The attempts that the
//! compiler refuses are in `ui/soundness`.

#[path = "../support/mod.rs"]
mod support;

mod depth;
mod fixtures;
mod hidden;
mod invocations;
mod layouts;
mod panics;
mod thread_exit;
