//! Lua mods that call, subclass, override and patch [`objc_core`] classes, with no bindings to write.
//!
//! ```
//! use objc_core::prelude::*;
//!
//! #[objc_class]
//! #[derive(Default)]
//! struct Player { base: Object }
//!
//! #[objc_methods]
//! impl Player {
//!     pub fn damage(&self, points: u32) -> u32 { points }
//! }
//!
//! let lua = objc_lua::mlua::Lua::new();
//! let mods = objc_lua::Mods::new(&lua)?;
//! mods.expose(Class::of::<Player>())?;
//! mods.load("armor", r#"
//!     objc.wrap(objc.Player, "damage", function(original, self, points)
//!       return original(self, points // 2)
//!     end)
//! "#)?;
//!
//! let player = Id::new(Player::default());
//! assert_eq!(player.damage(40), 20);
//! mods.unload("armor")?;
//! assert_eq!(player.damage(40), 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A mod is untrusted: it reaches only the `pub` methods of what the host [exposes](Mods::expose), and
//! runs within [`Limits`]. Everything starts at [`Mods`].
#![forbid(unsafe_code)]

mod access;
mod api;
mod body;
mod budget;
mod call;
mod convert;
mod define;
mod definitions;
mod error;
mod handles;
mod limits;
mod members;
mod mods;
mod observe;
mod pattern;
mod runtime;
mod sandbox;
mod script;

pub use mlua;

pub use crate::error::ModError;
pub use crate::limits::Limits;
pub use crate::mods::Mods;

/// Runs the examples in the manual's chapter for hosts.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod manual {}
