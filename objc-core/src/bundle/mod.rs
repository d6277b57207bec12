//! Plug-ins: libraries that bring classes and categories into a running program.
//!
//! Opening one goes from what is safest to learn to what is least safe:
//!
//! 1. The file's [`Stamp`] is read from its bytes and compared with the host's. None of its code has
//!    run yet.
//! 2. The system loads those very bytes, and binds every symbol. The library's constructors add its
//!    registrations to the list of the runtime that it is linked to.
//! 3. Its [`Manifest`](manifest::Manifest) says which runtime that is.
//! 4. Its types are compared with those of its [earlier builds](rebuild).
//! 5. The registrations that step 2 added are attached as one batch, and [patch]. Those of a bundle that was
//!    refused stay in the list, where they are never new again.
#![allow(unsafe_code)]

mod error;
mod image;
pub mod manifest;
mod patch;
mod rebuild;
mod stamp;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, fs};

use foldhash::quality::FixedState;
use parking_lot::Mutex;

pub use self::error::{BundleError, BundleErrorKind};
use self::rebuild::Build;
use self::stamp::Stamp;
use crate::change::patch::loading::BundleLoad;
use crate::change::patch::registry;
use crate::class::descriptor::{Category, Registration};
use crate::class::patched::Version;
use crate::class::{Class, runtime};
use crate::load::startup;

/// Every build that was ever attached, oldest first.
static BUILDS: Mutex<Vec<Bundle>> = Mutex::new(Vec::new());

/// A plug-in whose classes and categories are part of this program.
///
/// It is a [`Patch`](crate::Patch), named after its crate, with whatever its `#[load]` functions
/// install. It can be replaced and [removed](Self::remove), but its code stays in memory.
///
/// The host and its plug-ins share one copy of the runtime through an API crate, which is built as
/// a `dylib` and calls [`bundle_api!`](crate::bundle_api). A plug-in is a `cdylib` that depends on
/// that crate and calls [`bundle!`](crate::bundle!). Needs the `bundles` feature.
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
#[derive(Clone)]
pub struct Bundle(Arc<Contents>);

struct Contents {
    name: String,
    path: PathBuf,
    /// A hash of the file.
    digest: u64,
    build: Build,
    version: Version,
    /// Whether [`Bundle::all`] has it.
    is_listed: AtomicBool,
    classes: Vec<Class>,
    categories: Vec<(Class, &'static Category)>,
}

impl Bundle {
    /// Loads the plug-in at `path`, attaches its classes and categories, and runs its loads.
    ///
    /// Its categories take effect on the next send, in the order that [`bundle!`](crate::bundle!)
    /// states. Opening a plug-in again does nothing, unless it has been rebuilt: then it replaces the
    /// earlier build whole, and the classes that it defines again keep their objects and get the new methods.
    ///
    /// Until the loads have run, other threads wait to open a bundle, to look a class up by name,
    /// and to use a class for the first time. Inside a `#[load]`, this returns once the plug-in is
    /// attached, and its loads run after those that are already due.
    ///
    /// # Errors
    /// See [`BundleErrorKind`]. The classes are then as they were, and an earlier build is still open.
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
    /// - If it is a rebuild of an open bundle, no type whose values pass from one build to the other
    ///   has changed in a way that [`bundle!`](crate::bundle!) cannot see in the sources: through
    ///   generated code, another crate's macro, a glob import, or a crate that it does not cover.
    /// - No thread is meanwhile loading, by other means, a library that uses this crate.
    #[doc(alias("bundleWithPath", "loadAndReturnError", "dlopen"))]
    pub unsafe fn open(path: impl AsRef<Path>) -> Result<Self, BundleError> {
        let path = path.as_ref();
        let open = || {
            startup::start_with_latecomers().map_err(BundleErrorKind::StartUp)?;
            let bytes = fs::read(path).map_err(BundleErrorKind::Read)?;
            // SAFETY: `attach` requires of the file what `open` does, and `bytes` is its contents.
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
        let earlier = Self::builds_of(stamp.bundle);
        if let Some(open) = earlier.iter().find(|it| it.0.digest == digest && it.is_open()) {
            return Ok(open.clone());
        }

        // SAFETY: `check` found the stamp to be the host's. That the constructors are safe to run
        // and the file is whole is required by `open`.
        let load = || unsafe { image::load(path, bytes) };
        let (manifest, registrations) = startup::registered_during(load);
        let manifest = manifest?;
        let build = Build { types: manifest.types, registrations };

        let earlier: Vec<_> = earlier.iter().map(|bundle| &bundle.0.build).collect();
        let changed_types = build.changed_types(stamp.bundle, &earlier);
        let attached = patch::attach(stamp.bundle, manifest, &build, &earlier, changed_types)
            .map_err(BundleErrorKind::Conflict)?;

        let bundle = Self(Arc::new(Contents {
            name: stamp.bundle.to_owned(),
            path: path.to_owned(),
            digest,
            classes: classes(&build.registrations),
            categories: categories(&build.registrations),
            build,
            version: attached.version,
            is_listed: AtomicBool::new(true),
        }));
        BUILDS.lock().push(bundle.clone());
        attached.queue_loads(bundle.clone());
        Ok(bundle)
    }

    /// Every bundle, in the order attached. Each build of a plug-in is one, and the last of them
    /// [is open](Self::is_open). A plug-in that was removed has none, nor has a build that failed.
    #[doc(alias = "allBundles")]
    pub fn all() -> Vec<Self> {
        BUILDS.lock().iter().filter(|it| it.0.is_listed.load(Relaxed)).cloned().collect()
    }

    /// The bundle whose `#[load]` this thread is running.
    pub fn loading() -> Option<Self> {
        let version = BundleLoad::current()?.0;
        BUILDS.lock().iter().rfind(|it| it.0.version == version).cloned()
    }

    fn builds_of(name: &str) -> Vec<Self> {
        BUILDS.lock().iter().filter(|it| it.name() == name).cloned().collect()
    }

    fn unlist(&self) {
        self.0.is_listed.store(false, Relaxed);
    }

    /// False once this build has been replaced, removed or undone.
    #[doc(alias = "isLoaded")]
    pub fn is_open(&self) -> bool {
        registry::lock().is_applied(self.0.version)
    }

    /// Undoes this build's categories and what its loads installed. False if it is not open.
    ///
    /// Its classes and protocols can no longer be found by name, but objects of those classes keep
    /// their methods. The file can be opened again.
    #[doc(alias = "unload")]
    pub fn remove(&self) -> bool {
        let mut runtime = runtime::lock();
        let mut registry = registry::lock();
        let was_open = registry.is_applied(self.0.version);
        registry.remove(&mut runtime, self.0.version);
        was_open
    }

    /// Keeps `value`, such as a guard, until this build is replaced or removed, and then drops it.
    pub fn hold(&self, value: impl Send + 'static) {
        BundleLoad(self.0.version).hold(value);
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

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("name", &self.name())
            .field("path", &self.path())
            .field("classes", &self.classes())
            .finish_non_exhaustive()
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
        Registration::Class(descriptor) => descriptor.registered(),
        _ => None,
    });
    let mut classes: Vec<_> = classes.collect();
    classes.sort_by_key(|class| class.path());
    classes
}

fn categories(batch: &[&'static Registration]) -> Vec<(Class, &'static Category)> {
    let categories = batch.iter().filter_map(|registration| match registration {
        Registration::Block(block) => block.0.class.registered().zip(block.0.category),
        _ => None,
    });
    let mut categories: Vec<_> = categories.collect();
    categories.sort_by_key(|(_, category)| (category.about().name, category.about().source));
    categories
}
