//! Why a bundle could not be opened.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::Bundle;
use crate::class::error::LoadError;

/// [`Bundle::open`] failed. The program can go on.
pub struct BundleError {
    path: PathBuf,
    kind: BundleErrorKind,
}

impl BundleError {
    pub(super) fn new(path: &Path, kind: BundleErrorKind) -> Self {
        Self { path: path.to_owned(), kind }
    }

    /// The path that was to be opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The cause.
    pub fn kind(&self) -> &BundleErrorKind {
        &self.kind
    }
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle {}: {}", self.path.display(), self.kind)
    }
}

impl Error for BundleError {
    /// The [`io::Error`] or [`LoadError`] in the [kind](Self::kind), if it has one.
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.kind.source()
    }
}

debug_as_display!(BundleError);

/// The cause of a [`BundleError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BundleErrorKind {
    /// The host's own [start-up](crate::load()) found errors.
    #[error("the host did not start: {0}")]
    StartUp(#[source] LoadError),

    /// The file is missing or unreadable.
    #[error("the file cannot be read: {0}")]
    Read(#[source] io::Error),

    /// The file was not built with [`bundle!`](crate::bundle!).
    #[error("the file is no plug-in; a plug-in is a `cdylib` that calls `objc_core::bundle!`")]
    NotABundle,

    /// Another compiler built the plug-in, so its types may be laid out otherwise.
    #[error("it was built by {bundle}, and the host by {host}; rebuild it with the host's")]
    OtherCompiler {
        /// The version of the plug-in's compiler.
        bundle: String,
        /// The version of the host's.
        host: &'static str,
    },

    /// The plug-in was built with another version of this crate.
    #[error("it was built with objc-core {bundle}, and the host with {host}; rebuild it")]
    OtherVersion {
        /// The plug-in's version of this crate.
        bundle: String,
        /// The host's.
        host: &'static str,
    },

    /// The host has no API crate of the name that the plug-in was built for.
    #[error(
        "it is a plug-in for `{api}`, which is no crate of this program that calls `objc_core::bundle_api!`"
    )]
    UnknownApi {
        /// The name of the API crate.
        api: String,
    },

    /// The API crate had other sources when the plug-in was built.
    #[error(
        "it was built against another build of `{api}`, whose sources differ from the host's; rebuild it, or restart the host"
    )]
    OtherApiSources {
        /// The name of the API crate.
        api: String,
    },

    /// The plug-in needs Rust symbols that the host's libraries lack.
    #[error(
        "it was built against another build of the API ({0}); build it with the host's profile, features and lock file"
    )]
    OtherApiBuild(String),

    /// The system would not load the file: it is for another platform, say, or needs a library that
    /// is missing.
    #[error("the system cannot load it: {0}")]
    System(String),

    /// No copy of the file could be written, beside it or in the temporary directory, and the file
    /// itself cannot be loaded.
    #[error("a copy to load cannot be written: {0}")]
    Copy(#[source] io::Error),

    /// The plug-in's classes went to a runtime other than the host's.
    #[error(
        "it has its own copy of objc-core; give the API crate `crate-type = [\"dylib\"]`, and link both the host and the plug-in to it"
    )]
    OwnRuntime,

    /// The plug-in's classes or categories do not fit the program's, or one another; or a rebuild
    /// has changed one of its types; or it replaces a method that another patch does, with no
    /// stated order.
    #[error("nothing was attached, because {0}")]
    Conflict(#[source] LoadError),

    /// A `#[load]` panicked. Its bundle has been undone, and any earlier build is open again. That is
    /// this bundle, unless it [is open](Bundle::is_open): then it is one that its loads opened.
    #[error("{panics}")]
    LoadPanicked {
        /// The bundle.
        bundle: Bundle,
        /// What each panic said.
        #[source]
        panics: LoadError,
    },
}
