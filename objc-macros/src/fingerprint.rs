//! `fingerprint!`: a hash of the sources that a bundle is built against.
//!
//! Editing a crate changes neither its symbols' names nor its types' ids, so nothing else tells one
//! build's layouts from another's.
//!
//! The hash must change only when Cargo rebuilds the crate, or two builds of one tree would
//! disagree. So Cargo is told of each file. It cannot be told of a directory, so a file that no
//! other source mentions is left out: it is not compiled, and Cargo would not see it appear.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

struct SourceFile {
    path: PathBuf,
    text: String,
}

/// Hashes the directories that `input` lists relative to the package, or else its `src`.
pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut directories = Punctuated::<LitStr, Token![,]>::parse_terminated.parse2(input)?;
    if directories.is_empty() {
        directories.push(LitStr::new("src", Span::call_site()));
    }
    let mut hasher = DefaultHasher::new();
    let mut tracked = TokenStream::new();
    for directory in directories {
        let path = in_package(&directory);
        let mut files = Vec::new();
        read_sources(&path, &mut files).map_err(|error| {
            let message = format!(
                "cannot read `{}`: {error}; list the API's source directories, relative to its `Cargo.toml`",
                path.display(),
            );
            syn::Error::new(directory.span(), message)
        })?;
        for file in in_use(files, &path.join("lib.rs")) {
            (file.path.file_name(), &file.text).hash(&mut hasher);
            tracked.extend(track(&file.path));
        }
    }
    let hash = format!("{:016x}", hasher.finish());
    Ok(quote!({ #tracked #hash }))
}

/// Resolves a path that is relative to the `Cargo.toml` of the package being compiled.
pub(crate) fn in_package(path: &LitStr) -> PathBuf {
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path.value())
}

/// An item that makes Cargo rebuild the crate when the file changes. It adds nothing to the binary.
pub(crate) fn track(file: &Path) -> TokenStream {
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    let file = file.to_string_lossy();
    quote!(
        const _: &[::core::primitive::u8] = ::core::include_bytes!(#file);
    )
}

fn read_sources(directory: &Path, files: &mut Vec<SourceFile>) -> io::Result<()> {
    let mut entries = fs::read_dir(directory)?.collect::<io::Result<Vec<_>>>()?;
    // Editors keep hidden files among the sources, and Cargo tags its own directory.
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(fs::DirEntry::file_name);
    for path in entries.iter().map(fs::DirEntry::path) {
        if path.is_dir() && !path.join("CACHEDIR.TAG").exists() {
            read_sources(&path, files)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
            files.push(SourceFile { path, text });
        }
    }
    Ok(())
}

/// The crate's root, the files that it mentions, those that they mention, and so on. With no root
/// among the files, all of them.
///
/// A mention is the file's name anywhere in the text, which covers `#[path]`, `include!` and modules
/// that a macro declares.
fn in_use(files: Vec<SourceFile>, root: &Path) -> Vec<SourceFile> {
    let (mut used, mut unused): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.path == root);
    if used.is_empty() {
        return unused;
    }
    let mut next = 0;
    while let Some(file) = used.get(next) {
        let mentioned: HashSet<_> = words(&file.text).collect();
        let is_mentioned = |other: &mut SourceFile| {
            words(&module_name(&other.path)).all(|word| mentioned.contains(word))
        };
        let found: Vec<_> = unused.extract_if(.., is_mentioned).collect();
        used.extend(found);
        next += 1;
    }
    used
}

fn module_name(file: &Path) -> String {
    let named = if file.ends_with("mod.rs") { file.parent().unwrap_or(file) } else { file };
    named.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn used(files: &[(&str, &str)]) -> Vec<PathBuf> {
        let files =
            files.iter().map(|&(path, text)| SourceFile { path: path.into(), text: text.into() });
        in_use(files.collect(), "src/lib.rs".as_ref()).into_iter().map(|file| file.path).collect()
    }

    #[test]
    fn only_files_that_the_root_leads_to_count() {
        let files = [
            ("src/lib.rs", "declare!(shapes);"),
            ("src/shapes/mod.rs", r#"include!("sine-table.rs");"#),
            ("src/shapes/sine-table.rs", ""),
            ("src/shapes old.rs", ""),
            ("src/draft.rs", "mod draft;"),
        ];
        let expected = ["src/lib.rs", "src/shapes/mod.rs", "src/shapes/sine-table.rs"];
        assert_eq!(used(&files), expected.map(PathBuf::from));
    }

    #[test]
    fn with_no_root_every_file_counts() {
        assert_eq!(used(&[("src/a.rs", ""), ("src/b.rs", "")]).len(), 2);
    }
}
