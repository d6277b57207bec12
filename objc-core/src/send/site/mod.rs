//! The call site: what `msg_send!` and typed methods expand to.
//!
//! | Module | Works out |
//! |-|-|
//! | [`receiver`] | The object, from whatever stands before the comma |
//! | [`typed`] | The types, where the receiver's class declares the message |
//! | [`classify`] | The types, from the arguments, where it does not |
//! | [`nil`] | What a send to nil gives |
//! | [`message`] | Joins these, and enters the [fast path](super::fast) |

pub(crate) mod classify;
pub(crate) mod message;
pub(crate) mod nil;
pub(crate) mod receiver;
pub(crate) mod typed;
