//! Handing a plug-in to the system's loader.
//!
//! The loader gets a copy under a new name. It would answer a path that it knows with the library
//! that it has, rebuilt or not; and a build that overwrote a mapped file would crash the host.

use std::error::Error;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{self, Path};
use std::{env, iter};

use libloading::Library;
use tempfile::{Builder, TempPath};

use super::BundleErrorKind;
use super::manifest::Manifest;

/// Loads `bytes`, the contents of the file at `path`, for good.
///
/// # Safety
/// `bytes` has the host's stamp, and its constructors are safe to run.
pub(super) unsafe fn load(path: &Path, bytes: &[u8]) -> Result<(), BundleErrorKind> {
    // Beside the original, the copy finds the same libraries and may be executed as well.
    let beside = path::absolute(path).and_then(|path| copy(&path.with_file_name(""), bytes));
    let copy = beside.or_else(|_| copy(&env::temp_dir(), bytes)).map_err(BundleErrorKind::Copy)?;
    // SAFETY: the caller vouches for the constructors.
    let library = unsafe { open(&copy) }.map_err(|error| refusal(&error, &copy))?;
    // Even a library that is refused from here on has linked itself into the registrations.
    let library = ManuallyDrop::new(library);

    // SAFETY: the symbol is the address of a static.
    let symbol = unsafe { library.get::<*const Manifest>(Manifest::SYMBOL) };
    let manifest = *symbol.map_err(|_| BundleErrorKind::NotABundle)?;
    // SAFETY: by the stamp, this version of this crate laid it out. It is never unloaded.
    if unsafe { &*manifest }.shares_this_runtime() {
        Ok(())
    } else {
        Err(BundleErrorKind::OwnRuntime)
    }
}

fn copy(directory: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let mut name = Builder::new();
    let mut file = name.prefix(".bundle-").rand_bytes(16).suffix(".tmp").tempfile_in(directory)?;
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}

/// # Safety
/// The library's constructors are safe to run.
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    // Bound lazily, a missing function would end the process at its first call.
    #[cfg(unix)]
    {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        // SAFETY: passed on to the caller.
        unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Into::into)
    }
    // SAFETY: passed on to the caller.
    #[cfg(not(unix))]
    unsafe {
        Library::new(path)
    }
}

fn refusal(error: &(dyn Error + 'static), copy: &Path) -> BundleErrorKind {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let message = cause.to_string().replace(&format!("{}: ", copy.display()), "");
    let is_rust_symbol = |word: &str| {
        let name = word.trim_start_matches(['\'', '_']);
        name != word && (name.starts_with("ZN") || name.starts_with("RN"))
    };
    if message.split_whitespace().any(is_rust_symbol) {
        BundleErrorKind::OtherApiBuild(message)
    } else {
        BundleErrorKind::System(message)
    }
}
