//! What an API crate and a plug-in declare, and the macros that declare it. Not public API.

use std::ptr;

pub use objc_core_macros::fingerprint;

use super::stamp::{self, Stamp};

/// A crate that plug-ins are built against.
#[derive(Clone, Copy)]
pub struct Api {
    /// The crate's name.
    pub name: &'static str,
    /// A hash of its sources.
    pub fingerprint: &'static str,
}

inventory::collect!(Api);

/// The one symbol that a plug-in exports.
#[repr(C)]
pub struct Manifest {
    runtime: &'static u8,
    /// Never read. Its symbol's name changes with the API crate's profile, features and
    /// dependencies, so the system refuses a plug-in that was built with others.
    api: &'static Api,
    stamp: [u8; stamp::SIZE],
}

/// Each copy of this crate has its own.
static RUNTIME: u8 = 0;

impl Manifest {
    /// The name that [`bundle!`](crate::bundle) exports.
    pub(super) const SYMBOL: &str = "OBJC_CORE_BUNDLE";

    /// Describes the plug-in `name`, as it is being compiled against `api`.
    pub const fn new(name: &str, api: &'static Api) -> Self {
        Self { runtime: &RUNTIME, api, stamp: Stamp::new(name, api).to_bytes() }
    }

    pub(super) fn shares_this_runtime(&self) -> bool {
        ptr::eq(self.runtime, &RUNTIME)
    }
}

/// Makes this crate the API that a host shares with its [plug-ins](crate::Bundle).
///
/// Call it once, at the root of a crate with `crate-type = ["dylib"]`. It records a hash of the
/// `.rs` files under the package's `src`, so that a plug-in which was built against other sources is
/// refused.
///
/// ```
/// objc_core::bundle_api!();
/// ```
///
/// If shared types come from path dependencies too, list every directory, relative to `Cargo.toml`:
/// `bundle_api!("src", "../model/src")`. Another version of a dependency is noticed anyway.
#[macro_export]
macro_rules! bundle_api {
    ($($directory:literal),* $(,)?) => {
        #[doc(hidden)]
        pub static __BUNDLE_API: $crate::__bundle::Api = $crate::__bundle::Api {
            name: ::core::module_path!(),
            fingerprint: $crate::__bundle::fingerprint!($($directory),*),
        };
        $crate::__private::inventory::submit!(__BUNDLE_API);
    };
}

/// Makes this crate a [plug-in](crate::Bundle) for the named API crate, which calls
/// [`bundle_api!`].
///
/// Call it once, at the root of a crate with `crate-type = ["cdylib"]`.
///
/// ```
/// # mod game { objc_core::bundle_api!(); }
/// objc_core::bundle!(game);
/// ```
#[macro_export]
macro_rules! bundle {
    ($api:ident) => {
        #[unsafe(no_mangle)]
        static OBJC_CORE_BUNDLE: $crate::__bundle::Manifest =
            $crate::__bundle::Manifest::new(::core::module_path!(), &$api::__BUNDLE_API);
    };
}
