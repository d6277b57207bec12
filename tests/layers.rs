//! The rules of `docs/architecture.md` and `docs/safety.md` on how objc-core's source is arranged.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. The modules of one layer may use each other.
const LAYERS: &[&[&str]] = &[
    &["limits", "sync", "unwind"],
    &["types"],
    // An object has a class, and a class is an object.
    &["object", "class"],
    &["load"],
    &["value"],
    &["send"],
    &["change"],
    &["bundle"],
    &["services"],
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path below `src` and the text of each source file.
fn sources() -> Vec<(PathBuf, String)> {
    let src = root().join("objc-core/src");
    let (mut files, mut pending) = (Vec::new(), vec![src.clone()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files.push((
                path.strip_prefix(&src).unwrap().to_owned(),
                fs::read_to_string(&path).unwrap(),
            ));
        }
    }
    files
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The file's top-level module, and each module of a layer that its code names from the crate root.
fn uses(path: &Path, text: &str) -> (String, Vec<String>) {
    let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap().to_str().unwrap();
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let used = code.flat_map(|line| line.split("crate::").skip(1)).filter_map(|path| {
        let is_module =
            |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_lowercase() || c == '_');
        let words: Vec<_> =
            path.trim_end_matches(';').split("::").take_while(is_module).take(2).collect();
        layer(words.first()?).map(|_| words.join("::"))
    });
    (module.to_owned(), used.collect())
}

#[test]
fn no_layer_uses_a_later_one() {
    let mut upward = BTreeSet::new();
    for (module, used) in sources().iter().map(|(path, text)| uses(path, text)) {
        let Some(own) = layer(&module) else { continue };
        let later = used.iter().filter(|path| layer(path.split("::").next().unwrap()) > Some(own));
        upward.extend(later.map(|path| format!("{module} -> {path}")));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn services_use_the_public_api_alone() {
    let sources = sources();
    let services =
        sources.iter().map(|(path, text)| uses(path, text)).filter(|it| it.0 == "services");
    let used: BTreeSet<_> = services.flat_map(|(_, used)| used).collect();
    assert_eq!(Vec::from_iter(used), ["limits"]);
}

#[test]
fn the_safety_page_lists_every_file_that_may_use_unsafe() {
    let page = fs::read_to_string(root().join("docs/safety.md")).unwrap();
    let links = page.split("(../objc-core/src/").skip(1);
    let listed: BTreeSet<_> =
        links.map(|link| PathBuf::from(link.split(')').next().unwrap())).collect();
    let unsafe_files =
        sources().into_iter().filter(|(_, text)| text.contains("allow(unsafe_code)"));
    assert_eq!(listed, unsafe_files.map(|(path, _)| path).collect());
}
