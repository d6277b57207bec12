//! The file that is given to the loader, the files that a build depends on, and errors' sources.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

use api::Dog;
use objc_core::LoadError;
use objc_core::prelude::*;

use crate::support::{assert_mentions, in_own_process};
use crate::workshop::{Workshop, open};

fn sound() -> String {
    Id::new(Dog::default()).sound()
}

#[test]
fn a_program_that_seeds_its_random_numbers_can_open_one_build_after_another() {
    in_own_process(|| {
        let workshop = Workshop::new();
        for (flags, expected) in [(&[][..], "moo"), (&["--cfg=second"], "baa")] {
            let path = workshop.plugin("farm", flags);
            fastrand::seed(42);
            open(path).unwrap();
            assert_eq!(sound(), expected);
        }
    });
}

/// A directory in which no copy can be written, even by root: its path leaves room for short names only.
#[cfg(target_os = "linux")]
fn cramped_directory(workshop: &Workshop) -> PathBuf {
    const LENGTH: usize = 4096 - 24;
    let mut directory = workshop.path("cramped");
    while let room @ 2.. = LENGTH.saturating_sub(directory.as_os_str().len()) {
        directory.push("d".repeat(room.min(200) - 1));
    }
    fs::create_dir_all(&directory).unwrap();
    directory
}

#[test]
#[cfg(target_os = "linux")]
fn a_plugin_that_cannot_be_copied_beside_itself_still_finds_its_neighbours() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let directory = cramped_directory(&workshop);
        let neighbour = workshop.plugin_from("near", "", &[]);
        let search = format!("-L{}", workshop.path("").display());
        let install = |build| {
            let link = "-Clink-args=-Wl,--no-as-needed -lnear -Wl,-rpath,$ORIGIN";
            let built = workshop.plugin("farm", &[build, &search, link]);
            fs::rename(built, directory.join("farm.so")).unwrap();
            directory.join("farm.so")
        };
        fs::copy(neighbour, directory.join("libnear.so")).unwrap();
        open(install("--cfg=first")).unwrap();
        assert_eq!(sound(), "moo");

        // The neighbour is loaded now, so a copy in the temporary directory serves.
        open(install("--cfg=second")).unwrap();
        assert_eq!(sound(), "baa");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_place_for_a_copy_a_plugin_opens_once_and_then_the_error_names_the_fix() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let path = cramped_directory(&workshop).join("farm.so");
        let second = workshop.path("second");
        fs::rename(workshop.plugin("farm", &["--cfg=second"]), &second).unwrap();
        fs::rename(workshop.plugin("farm", &[]), &path).unwrap();
        // SAFETY: this test has its process to itself.
        unsafe { env::set_var("TMPDIR", workshop.path("absent")) };

        open(&path).unwrap();
        assert_eq!(sound(), "moo");
        fs::rename(second, &path).unwrap();
        assert_mentions(open(&path).unwrap_err(), &["copy", "absent", "writable", "TMPDIR"]);
    });
}

#[test]
fn the_build_of_an_api_depends_on_every_file_in_its_fingerprint() {
    let mut workshop = Workshop::without_starting();
    fs::create_dir(workshop.path("src")).unwrap();
    fs::write(workshop.path("src/elsewhere.rs"), "").unwrap();
    let emit = format!("--emit=dep-info={}", workshop.path("api.d").display());
    workshop.rebuild_api("rlib", "#[cfg(false)] mod elsewhere;", &[&emit]);
    assert_mentions(fs::read_to_string(workshop.path("api.d")).unwrap(), &["src/elsewhere.rs"]);
}

#[test]
fn an_error_has_its_cause_as_its_source() {
    in_own_process(|| {
        let workshop = Workshop::new();
        let error = open(workshop.path("absent")).unwrap_err();
        assert!(error.source().unwrap().is::<io::Error>());

        let error = open(workshop.plugin("farm", &["--cfg=panicking"])).unwrap_err();
        let panics: &LoadError = error.source().unwrap().downcast_ref().unwrap();
        assert_mentions(panics, &["not every `#[load]` function finished", "the barn is on fire"]);
        assert!(!error.to_string().contains("could not load"), "{error}");
    });
}
