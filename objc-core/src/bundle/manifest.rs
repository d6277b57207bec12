//! What an API crate and a plug-in declare, and the macros that declare it. Not public API.

use std::ptr;

pub use objc_core_macros::{fingerprint, own_types};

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

/// What the source of a plug-in says about one of its types.
pub struct TypeDigest {
    /// Starts with `crate`, or with the root file of a dependency.
    pub path: &'static str,
    /// A hash of the names of its fields and variants, where the source shows them.
    pub members: Option<u64>,
    /// A hash of its definition, and of all that the definition rests on.
    pub definition: u64,
    /// The value of each `cfg` predicate in those.
    pub conditions: &'static [bool],
}

impl TypeDigest {
    /// The compiler puts the names of a type's members into its id, but not their types.
    pub(super) fn may_share_id(&self, other: &Self) -> bool {
        self.members.zip(other.members).is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub(super) fn is_defined_as(&self, other: &Self) -> bool {
        self.definition == other.definition && self.conditions == other.conditions
    }
}

/// The one symbol that a plug-in exports.
#[repr(C)]
pub struct Manifest {
    runtime: &'static u8,
    /// Never read. Its symbol's name changes with the API crate's profile, features and
    /// dependencies, so the system refuses a plug-in that was built with others.
    api: &'static Api,
    stamp: [u8; stamp::SIZE],
    pub(super) types: &'static [TypeDigest],
    pub(super) after: &'static [&'static str],
    pub(super) before: &'static [&'static str],
}

/// Each copy of this crate has its own.
static RUNTIME: u8 = 0;

impl Manifest {
    /// The name that [`bundle!`](crate::bundle!) exports.
    pub(super) const SYMBOL: &str = "OBJC_CORE_BUNDLE";

    /// Describes the plug-in `name`, as it is being compiled against `api`.
    pub const fn new(name: &str, api: &'static Api, types: &'static [TypeDigest]) -> Self {
        Self {
            runtime: &RUNTIME,
            api,
            stamp: Stamp::new(name, api).to_bytes(),
            types,
            after: &[],
            before: &[],
        }
    }

    /// States the patches that the plug-in comes after, and those that it comes before.
    pub const fn ordered(
        self,
        after: &'static [&'static str],
        before: &'static [&'static str],
    ) -> Self {
        Self { after, before, ..self }
    }

    pub(super) fn shares_this_runtime(&self) -> bool {
        ptr::eq(self.runtime, &RUNTIME)
    }
}

/// Makes this crate the API that a host shares with its [plug-ins](crate::Bundle).
///
/// Call it once, at the root of a crate with `crate-type = ["dylib"]`. It records a hash of the
/// sources under the package's `src`, so that a plug-in which was built against other sources is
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
///
/// It records how the crate defines each of its types, so that a rebuild which changes one under
/// live values is refused. If the plug-in has path dependencies of its own, list their root files,
/// relative to `Cargo.toml`: `bundle!(game, "../recipes/src/lib.rs")`.
///
/// The plug-in's place among other plug-ins and [patches](crate::Patch) comes last:
///
/// ```
/// # mod game { objc_core::bundle_api!(); }
/// objc_core::bundle!(game, after = ["weapons", "spells"], before = ["cheats"]);
/// ```
#[macro_export]
macro_rules! bundle {
    (
        $api:ident $(, $dependency:literal)*
        $(, after = [$($after:literal),* $(,)?])?
        $(, before = [$($before:literal),* $(,)?])? $(,)?
    ) => {
        #[unsafe(no_mangle)]
        static OBJC_CORE_BUNDLE: $crate::__bundle::Manifest = {
            #[allow(unused_imports)]
            use $crate::__bundle::TypeDigest;
            $crate::__bundle::Manifest::new(
                ::core::module_path!(),
                &$api::__BUNDLE_API,
                $crate::__bundle::own_types!($api $(, $dependency)*),
            )
            .ordered(&[$($($after),*)?], &[$($($before),*)?])
        };
    };
}
