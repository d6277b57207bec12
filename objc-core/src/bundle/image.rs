//! Handing a plug-in to the system's loader.
//!
//! The loader gets a copy under a new name. It would answer a path that it knows with the library
//! that it has, rebuilt or not; and a build that overwrote a mapped file would crash the host.
//!
//! The first of these that loads is used. One that fails has run no code.
//!
//! 1. A copy beside the original, where it finds the same libraries.
//! 2. A copy in the temporary directory.
//! 3. If its directory cannot be written, the original.

use std::error::Error;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{self, Path};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, iter, ptr};

use libloading::Library;
use parking_lot::Mutex;
use tempfile::{Builder, TempPath};

use super::BundleErrorKind;
use super::manifest::Manifest;

/// The manifest of every library that has been loaded.
static LOADED: Mutex<Vec<&'static Manifest>> = Mutex::new(Vec::new());

/// Loads `bytes`, the contents of the file at `path`, for good.
///
/// # Safety
/// `bytes` has the host's stamp, its constructors are safe to run, and the file is not being written.
pub(super) unsafe fn load(path: &Path, bytes: &[u8]) -> Result<&'static Manifest, BundleErrorKind> {
    let path = path::absolute(path).map_err(BundleErrorKind::Read)?;
    let load_copy = |directory: &Path| {
        let copy = write_copy(directory, bytes).map_err(BundleErrorKind::Copy)?;
        // SAFETY: the copy holds `bytes`, whose stamp and constructors the caller vouches for.
        unsafe { load_file(&copy) }
    };
    let depends_on_place =
        |error: &_| matches!(error, BundleErrorKind::Copy(_) | BundleErrorKind::System(_));

    let beside = match load_copy(&path.with_file_name("")) {
        Err(error) if depends_on_place(&error) => error,
        outcome => return outcome,
    };
    let temporary = env::temp_dir();
    let elsewhere = match load_copy(&temporary) {
        Err(error) if depends_on_place(&error) => error,
        outcome => return outcome,
    };
    let BundleErrorKind::Copy(unwritable) = beside else { return Err(beside) };

    // SAFETY: `bytes` was read from this file, and the caller vouches that it has not changed since.
    let original = match unsafe { load_file(&path) } {
        Err(BundleErrorKind::System(message)) => message,
        outcome => return outcome,
    };
    let copy = format!("a copy in {}", temporary.display());
    let fix =
        "make the plug-in's directory writable, or set `TMPDIR` to one that may hold programs";
    Err(match elsewhere {
        BundleErrorKind::System(message) => BundleErrorKind::System(format!(
            "{original}; no copy can be written beside it ({unwritable}), and {copy} fails too \
             ({message}); {fix}"
        )),
        _ => BundleErrorKind::Copy(io::Error::new(
            unwritable.kind(),
            format!("{unwritable}; nor can {copy}, and the file itself fails ({original}); {fix}"),
        )),
    })
}

fn write_copy(directory: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // The random part of a name repeats if the program seeds `fastrand`. The number never does.
    static COPIES: AtomicU64 = AtomicU64::new(0);
    let prefix = format!(".bundle-{}-", COPIES.fetch_add(1, Relaxed));

    let mut name = Builder::new();
    let mut file = name.prefix(&prefix).rand_bytes(16).suffix(".tmp").tempfile_in(directory)?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// # Safety
/// The file has the host's stamp, and its constructors are safe to run.
unsafe fn load_file(path: &Path) -> Result<&'static Manifest, BundleErrorKind> {
    // SAFETY: this function requires that the constructors are safe to run.
    let library = unsafe { open(path) }.map_err(|error| refusal(&error, path))?;
    // Even a library that is refused from here on has linked itself into the registrations.
    let library = ManuallyDrop::new(library);

    // SAFETY: `bundle!` exports this symbol as a static, so its value is an address.
    let symbol = unsafe { library.get::<*const Manifest>(Manifest::SYMBOL) };
    let address = *symbol.map_err(|_| BundleErrorKind::NotABundle)?;
    // SAFETY: by the stamp, this version of this crate laid it out. It is never unloaded.
    let manifest = unsafe { &*address };
    if !manifest.shares_this_runtime() {
        return Err(BundleErrorKind::OwnRuntime);
    }

    let mut loaded = LOADED.lock();
    if loaded.iter().any(|&known| ptr::eq(known, manifest)) {
        return Err(BundleErrorKind::System("a library was loaded from this path before".into()));
    }
    loaded.push(manifest);
    Ok(manifest)
}

/// # Safety
/// The library's constructors are safe to run.
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    // Bound lazily, a missing function would end the process at its first call.
    #[cfg(unix)]
    {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        // SAFETY: loading runs the constructors, which this function requires to be safe.
        unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
    }
    // SAFETY: loading runs the constructors, which this function requires to be safe.
    #[cfg(not(unix))]
    unsafe {
        Library::new(path)
    }
}

fn refusal(error: &(dyn Error + 'static), file: &Path) -> BundleErrorKind {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let message = cause.to_string().replace(&format!("{}: ", file.display()), "");
    let is_rust_symbol = |word: &str| {
        let name = word.trim_start_matches(['\'', '_']);
        // `RI` starts the name of a generic function's instance.
        name != word && ["ZN", "RN", "RI"].iter().any(|start| name.starts_with(start))
    };
    if message.split_whitespace().any(is_rust_symbol) {
        BundleErrorKind::OtherApiBuild(message)
    } else {
        BundleErrorKind::System(message)
    }
}
