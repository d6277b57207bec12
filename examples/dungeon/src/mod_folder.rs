//! Keeps the loaded mods the same as the files in a folder.
//!
//! Each poll reads the files and compares their contents, so it does not matter how an editor saves. A
//! change counts once two polls in a row have seen it: in the middle of a save, a file may be missing or
//! half written.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use objc_lua::{ModError, Mods};

/// One byte more than a mod may have, so that a longer file is refused and not cut short.
const MAX_READ: u64 = (1 << 20) + 1;

/// What each mod's file holds, or why it cannot be read.
type Sources = BTreeMap<String, Result<Vec<u8>, io::ErrorKind>>;

pub struct ModFolder {
    path: PathBuf,
    mods: Mods,
    /// What the last poll read.
    seen: Sources,
    /// The files as they were when last acted on.
    settled: Sources,
    /// The mods whose settled file is not the version that runs.
    pending: BTreeSet<String>,
    /// Why each pending mod did not load.
    load_errors: BTreeMap<String, String>,
    /// The latest error in a method of each running version.
    run_errors: Rc<RefCell<BTreeMap<String, String>>>,
}

/// How one mod is doing.
pub struct Status {
    pub name: String,
    /// Whether any version of it is loaded.
    pub is_running: bool,
    pub error: Option<String>,
}

impl ModFolder {
    /// Loads the mods in `path`.
    pub fn open(path: PathBuf, mods: Mods) -> io::Result<Self> {
        let sources = read_sources(&path)?;
        let run_errors = Rc::<RefCell<BTreeMap<_, _>>>::default();
        mods.on_error({
            let run_errors = Rc::clone(&run_errors);
            move |error| {
                _ = run_errors.borrow_mut().insert(error.mod_name().into(), describe(&error))
            }
        });
        let pending = sources.keys().cloned().collect();
        let mut folder = Self {
            path,
            mods,
            seen: sources.clone(),
            settled: sources,
            pending,
            load_errors: BTreeMap::new(),
            run_errors,
        };
        folder.load_pending();
        Ok(folder)
    }

    /// Loads, reloads and unloads what has changed, and returns a message for each that it did.
    pub fn poll(&mut self) -> Vec<String> {
        let current = match read_sources(&self.path) {
            Ok(sources) => sources,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Sources::new(),
            Err(error) => {
                self.settled.keys().map(|name| (name.clone(), Err(error.kind()))).collect()
            }
        };
        let names: BTreeSet<_> = current.keys().chain(self.settled.keys()).cloned().collect();
        let mut messages = Vec::new();
        let mut has_changed = false;
        for name in names {
            let source = current.get(&name);
            if source != self.seen.get(&name) || source == self.settled.get(&name) {
                continue;
            }
            has_changed = true;
            if let Some(source) = source {
                self.settled.insert(name.clone(), source.clone());
                self.pending.insert(name);
            } else if self.forget(&name) {
                messages.push(format!("Unloaded {name}."));
            }
        }
        self.seen = current;
        if has_changed {
            messages.extend(self.load_pending().iter().map(|name| format!("Loaded {name}.")));
        }
        messages
    }

    /// One for each file, by name.
    pub fn statuses(&self) -> Vec<Status> {
        let running = self.mods.names();
        let run_errors = self.run_errors.borrow();
        let status = |name: &String| Status {
            name: name.clone(),
            is_running: running.contains(name),
            error: self.load_errors.get(name).or(run_errors.get(name)).cloned(),
        };
        self.settled.keys().map(status).collect()
    }

    /// Drops a mod whose file is gone. False if it had never loaded.
    fn forget(&mut self, name: &str) -> bool {
        self.settled.remove(name);
        self.pending.remove(name);
        self.clear_errors(name);
        self.mods.unload(name).is_ok()
    }

    fn clear_errors(&mut self, name: &str) {
        self.load_errors.remove(name);
        self.run_errors.borrow_mut().remove(name);
    }

    /// Returns the names of those that loaded. One mod may need another's classes, so those that fail
    /// are tried again for as long as another succeeds.
    fn load_pending(&mut self) -> Vec<String> {
        let mut loaded = Vec::new();
        loop {
            let count = loaded.len();
            for name in self.pending.clone() {
                match self.load(&name) {
                    Ok(()) => {
                        self.clear_errors(&name);
                        self.pending.remove(&name);
                        loaded.push(name);
                    }
                    Err(error) => _ = self.load_errors.insert(name, error),
                }
            }
            if loaded.len() == count {
                return loaded;
            }
        }
    }

    fn load(&self, name: &str) -> Result<(), String> {
        match &self.settled[name] {
            Ok(source) => self.mods.load(name, source).map_err(|error| describe(&error)),
            Err(reason) => Err(format!("{name}.lua cannot be read: {reason}")),
        }
    }
}

fn describe(error: &ModError) -> String {
    let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", error.file(), error.message())
}

fn read_sources(folder: &Path) -> io::Result<Sources> {
    let mut sources = Sources::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if let Some(name) = mod_name(&entry.file_name().to_string_lossy())
            && path.is_file()
        {
            sources.insert(name.to_owned(), read_source(&path).map_err(|error| error.kind()));
        }
    }
    Ok(sources)
}

/// `None` for what is no mod, such as an editor's hidden file or definitions for the language server.
fn mod_name(file_name: &str) -> Option<&str> {
    let name = file_name.strip_suffix(".lua")?;
    (!file_name.starts_with('.') && !name.ends_with(".d")).then_some(name)
}

fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let mut source = Vec::new();
    File::open(path)?.take(MAX_READ).read_to_end(&mut source)?;
    Ok(source)
}
