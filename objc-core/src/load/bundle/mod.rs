//! Plug-ins: libraries that bring classes and categories into a running program.
//!
//! Opening one goes from what is safest to learn to what is least safe:
//!
//! 1. The file's [`Stamp`] is read from its bytes and compared with the host's. None of its code has
//!    run yet.
//! 2. The system loads those very bytes, and binds every symbol. The library's constructors add its
//!    registrations to the list of the runtime that it is linked to.
//! 3. Its [`Manifest`](manifest::Manifest) says which runtime that is.
//! 4. The registrations that step 2 added are attached as one batch. Those of a bundle that was
//!    refused stay in the list, where they are never new again.
#![allow(unsafe_code)]

mod error;
mod image;
pub mod manifest;
mod stamp;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, ptr};

use foldhash::HashSet;
use foldhash::quality::FixedState;
use parking_lot::Mutex;

pub use self::error::{BundleError, BundleErrorKind};
use self::stamp::Stamp;
use super::startup;
use crate::class::Class;
use crate::class::descriptor::{Category, Registration};

/// Oldest first.
static OPENED: Mutex<Vec<Bundle>> = Mutex::new(Vec::new());

/// A plug-in whose classes and categories are part of this program. It is never unloaded.
///
/// The host and its plug-ins share one copy of the runtime through an API crate, which is built as
/// a `dylib` and calls [`bundle_api!`](crate::bundle_api). A plug-in is a `cdylib` that depends on
/// that crate and calls [`bundle!`](crate::bundle). Needs the `bundles` feature.
///
/// ```no_run
/// use objc_core::Bundle;
///
/// // SAFETY: the game's own build put this file here.
/// let bundle = unsafe { Bundle::open("mods/libhealing.so") }?;
/// for class in bundle.classes() {
///     println!("{} brings {class}", bundle.name());
/// }
/// # Ok::<(), objc_core::BundleError>(())
/// ```
#[doc(alias = "NSBundle")]
#[derive(Clone, Debug)]
pub struct Bundle(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    path: PathBuf,
    digest: u64,
    classes: Vec<Class>,
    categories: Vec<(Class, &'static Category)>,
}

impl Bundle {
    /// Loads the plug-in at `path`, attaches its classes and categories, and runs its loads.
    ///
    /// Its categories take effect on the next send, and win over those of earlier bundles. Opening
    /// a plug-in again does nothing, unless it has been rebuilt: then it patches the program, and
    /// the classes that it defines again keep their objects and get the new methods.
    ///
    /// Until the loads have run, other threads wait to open a bundle, to look a class up by name,
    /// and to use a class for the first time. Inside a `#[load]`, this returns once the plug-in is
    /// attached, and its loads run after those that are already due.
    ///
    /// # Errors
    /// See [`BundleErrorKind`]. Except for a panic in a load, an error means that nothing was
    /// attached and no load ran.
    ///
    /// # Safety
    /// A plug-in is native code, and can do anything. A file is refused before it runs if it comes
    /// from another compiler, another version of this crate, or other sources of the API crate.
    /// What cannot be checked is left to the caller:
    ///
    /// - The file is what a compiler made of a sound crate, undamaged, and its library constructors
    ///   are safe to run and do not use the runtime.
    /// - Every type that it shares with the program is defined and laid out as the program has it.
    ///   A difference goes unseen if it comes from generated code, from compiler flags, or from an
    ///   edit to a crate whose sources [`bundle_api!`](crate::bundle_api) does not cover.
    /// - If it is a rebuild of an open bundle, the types whose values pass from one build to the
    ///   other are unchanged. A class's own fields are checked, but not the insides of their types.
    /// - No thread is meanwhile loading, by other means, a library that uses this crate.
    #[doc(alias("bundleWithPath", "loadAndReturnError", "dlopen"))]
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self, BundleError> {
        let path = path.as_ref();
        let open = || {
            startup::start().map_err(BundleErrorKind::StartUp)?;
            let bytes = fs::read(path).map_err(BundleErrorKind::Read)?;
            // SAFETY: the caller vouches for the file.
            let (bundle, loads) = startup::load_after(|| unsafe { Self::attach(path, &bytes) });
            let bundle = bundle?;
            match loads {
                Ok(()) => Ok(bundle),
                Err(panics) => Err(BundleErrorKind::LoadPanicked { bundle, panics }),
            }
        };
        open().map_err(|kind| BundleError::new(path, kind))
    }

    /// Takes the steps in the [module's](self) list. It must be this thread's turn to load.
    ///
    /// # Safety
    /// As for [`open`](Self::open).
    unsafe fn attach(path: &Path, bytes: &[u8]) -> Result<Self, BundleErrorKind> {
        let stamp = Stamp::find(bytes).ok_or(BundleErrorKind::NotABundle)?;
        stamp.check()?;
        let digest = FixedState::default().hash_one(bytes);
        // Only the latest build counts, so that going back to an earlier one is a patch too.
        let latest = OPENED.lock().iter().rfind(|it| it.name() == stamp.bundle).cloned();
        if let Some(same) = latest.filter(|latest| latest.0.digest == digest) {
            return Ok(same);
        }

        let registrations = || inventory::iter::<Registration>.into_iter();
        let known: HashSet<_> = registrations().map(ptr::from_ref).collect();
        // SAFETY: the stamp is the host's, and the caller vouches for the rest.
        unsafe { image::load(path, bytes) }?;
        let batch: Vec<_> =
            registrations().filter(|&it| !known.contains(&ptr::from_ref(it))).collect();
        startup::attach_and_queue(batch.clone()).map_err(BundleErrorKind::Conflict)?;

        let bundle = Self(Arc::new(Contents {
            name: stamp.bundle.to_owned(),
            path: path.to_owned(),
            digest,
            classes: classes(&batch),
            categories: categories(&batch),
        }));
        OPENED.lock().push(bundle.clone());
        Ok(bundle)
    }

    /// Every bundle, in the order attached. Each build of a plug-in is one.
    #[doc(alias = "allBundles")]
    pub fn all() -> Vec<Self> {
        OPENED.lock().clone()
    }

    /// The name of the plug-in's crate.
    #[doc(alias = "bundleIdentifier")]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The path by which it was first opened.
    #[doc(alias = "bundlePath")]
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The classes that it defines, by path.
    #[doc(alias("objc_copyClassNamesForImage", "principalClass"))]
    pub fn classes(&self) -> &[Class] {
        &self.0.classes
    }

    /// Its categories, each with its class, by name.
    pub fn categories(&self) -> &[(Class, &'static Category)] {
        &self.0.categories
    }
}

impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Bundle {}

fn classes(batch: &[&'static Registration]) -> Vec<Class> {
    let classes = batch.iter().filter_map(|registration| match registration {
        Registration::Class(descriptor) => descriptor.attached(),
        _ => None,
    });
    let mut classes: Vec<_> = classes.collect();
    classes.sort_by_key(|class| class.path());
    classes
}

fn categories(batch: &[&'static Registration]) -> Vec<(Class, &'static Category)> {
    let categories = batch.iter().filter_map(|registration| match registration {
        Registration::Block(block) => block.0.class.attached().zip(block.0.category),
        _ => None,
    });
    let mut categories: Vec<_> = categories.collect();
    categories.sort_by_key(|(_, category)| (category.about().name, category.about().source));
    categories
}
