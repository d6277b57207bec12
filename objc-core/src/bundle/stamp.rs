//! What a plug-in says about its build, as text that can be read without loading it.
//!
//! After [`MAGIC`] come the fields of a [`Stamp`], each ending in a newline, and then a zero. Every
//! version of this crate must keep that much, so as to name the cause when it meets another's.

use memchr::memmem;

use super::BundleErrorKind;
use super::manifest::Api;

const MAGIC: &str = "\0objc-core bundle\n";
const COMPILER: &str = env!("OBJC_CORE_COMPILER");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The room that a stamp has.
pub(super) const SIZE: usize = 512;

#[derive(Debug, PartialEq)]
pub(super) struct Stamp<'a> {
    compiler: &'a str,
    version: &'a str,
    api: &'a str,
    fingerprint: &'a str,
    pub(super) bundle: &'a str,
}

impl<'a> Stamp<'a> {
    pub(super) const fn new(bundle: &'a str, api: &Api) -> Self {
        let Api { name, fingerprint } = *api;
        Self { compiler: COMPILER, version: VERSION, api: name, fingerprint, bundle }
    }

    pub(super) const fn to_bytes(&self) -> [u8; SIZE] {
        const fn write<'b>(room: &'b mut [u8], text: &str) -> &'b mut [u8] {
            assert!(text.len() < room.len(), "the names of the plug-in and its API are too long");
            let (start, rest) = room.split_at_mut(text.len());
            start.copy_from_slice(text.as_bytes());
            rest
        }

        let mut bytes = [0; SIZE];
        let mut room = write(&mut bytes, MAGIC);
        let mut fields: &[&str] =
            &[self.compiler, self.version, self.api, self.fingerprint, self.bundle];
        while let [field, rest @ ..] = fields {
            room = write(write(room, field), "\n");
            fields = rest;
        }
        bytes
    }

    /// The stamp in a file. Any library with this module's code in it has the bare magic too.
    pub(super) fn find(file: &'a [u8]) -> Option<Self> {
        memmem::find_iter(file, MAGIC).find_map(|at| Self::parse(&file[at + MAGIC.len()..]))
    }

    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let end = bytes.iter().take(SIZE).position(|&byte| byte == 0)?;
        let text = str::from_utf8(&bytes[..end]).ok()?.strip_suffix('\n')?;
        let fields: Vec<_> = text.split('\n').collect();
        let &[compiler, version, api, fingerprint, bundle] = fields.first_chunk()?;
        compiler.starts_with("rustc ").then_some(Self {
            compiler,
            version,
            api,
            fingerprint,
            bundle,
        })
    }

    /// Compares this stamp with the one that the host's build would give.
    pub(super) fn check(&self) -> Result<(), BundleErrorKind> {
        let namesakes = || inventory::iter::<Api>.into_iter().filter(|api| api.name == self.api);
        Err(if self.compiler != COMPILER {
            BundleErrorKind::OtherCompiler { bundle: self.compiler.into(), host: COMPILER }
        } else if self.version != VERSION {
            BundleErrorKind::OtherVersion { bundle: self.version.into(), host: VERSION }
        } else if namesakes().next().is_none() {
            BundleErrorKind::UnknownApi { api: self.api.into() }
        } else if namesakes().all(|api| api.fingerprint != self.fingerprint) {
            BundleErrorKind::OtherApiSources { api: self.api.into() }
        } else {
            return Ok(());
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STAMP: Stamp<'_> = Stamp::new("healing", &Api { name: "game", fingerprint: "0f" });

    #[test]
    fn a_stamp_is_found_behind_a_bare_magic() {
        let file =
            [MAGIC.as_bytes(), b"some\nother\ntext\nin\nlines\n", &STAMP.to_bytes()].concat();
        assert_eq!(Stamp::find(&file), Some(STAMP));
    }

    #[test]
    fn a_stamp_that_is_cut_short_is_none() {
        let bytes = STAMP.to_bytes();
        let last = bytes.iter().rposition(|&byte| byte != 0).unwrap();
        assert!((0..=last + 1).all(|length| Stamp::find(&bytes[..length]).is_none()));
    }
}
