//! `fingerprint!`: a hash of the sources that a bundle is built against.
//!
//! Editing a crate changes neither its symbols' names nor its types' ids, so nothing else tells one
//! build's layouts from another's.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

/// Hashes the directories that `input` lists relative to the package, or else its `src`.
pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut directories = Punctuated::<LitStr, Token![,]>::parse_terminated.parse2(input)?;
    if directories.is_empty() {
        directories.push(LitStr::new("src", Span::call_site()));
    }
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut hasher = DefaultHasher::new();
    for directory in directories {
        let path = package.join(directory.value());
        hash_sources(&path, &mut hasher).map_err(|error| {
            let message = format!(
                "cannot read `{}`: {error}; list the API's source directories, relative to its `Cargo.toml`",
                path.display(),
            );
            syn::Error::new(directory.span(), message)
        })?;
    }
    Ok(format!("{:016x}", hasher.finish()).into_token_stream())
}

fn hash_sources(directory: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut entries = fs::read_dir(directory)?.collect::<io::Result<Vec<_>>>()?;
    // Editors keep hidden files among the sources, and Cargo tags its own directory.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for path in entries.iter().map(fs::DirEntry::path) {
        if path.is_dir() && !path.join("CACHEDIR.TAG").exists() {
            hash_sources(&path, hasher)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            (path.file_name(), fs::read(&path)?).hash(hasher);
        }
    }
    Ok(())
}
