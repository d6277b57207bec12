//! A bundle as a patch: attaching a build in the place of the last, running its loads, and undoing it.
//!
//! The patch has what the bundle's categories do to the program's classes, and what its loads install.
//! The bundle's own classes hold their methods themselves, so that their objects work for as long as
//! they live.

use std::sync::Arc;

use super::manifest::Manifest;
use super::rebuild::Build;
use super::{BUILDS, Bundle};
use crate::change::patch::contents::{Action, Contents};
use crate::change::patch::error::PatchProblem;
use crate::change::patch::loading::BundleLoad;
use crate::change::patch::registry::{self, Applied};
use crate::class::descriptor::Hook;
use crate::class::error::LoadError;
use crate::class::imp::{Imp, Origin};
use crate::class::loading;
use crate::class::patched::{Effect, PatchName, Version};
use crate::class::runtime::{self, Locked};
use crate::class::wrapper::Wrapping;
use crate::load::attach::{self, AsPatch, BatchBlock, Load};
use crate::load::startup;
use crate::types::selector::Sel;
use crate::unwind::contain;

/// A build that is attached, and whose loads have yet to run.
pub(super) struct Attached {
    pub(super) version: Version,
    loads: Vec<Load>,
    /// The patch that had the bundle's name.
    replaced: Option<Applied>,
}

/// Attaches `build` in the place of the `earlier` ones, unless there are `problems`.
pub(super) fn attach(
    name: &str,
    manifest: &Manifest,
    build: &Build,
    earlier: &[&Build],
    problems: Vec<String>,
) -> Result<Attached, LoadError> {
    let name = PatchName::new(name);
    let (mut version, mut replaced) = (None, None);
    startup::announce_loads();
    let loads = attach_with(build, earlier, problems, |runtime, blocks| {
        let mut registry = registry::lock();
        replaced = registry.applied.get(&name).cloned();
        version = Some(registry.begin_loading(runtime, declared(name, manifest, blocks))?);
        Ok(())
    })?;
    Ok(Attached { version: version.expect("the patch is applied"), loads, replaced })
}

fn attach_with(
    build: &Build,
    earlier: &[&Build],
    problems: Vec<String>,
    mut apply: impl FnMut(&mut Locked, &[BatchBlock]) -> Result<(), Vec<PatchProblem>>,
) -> Result<Vec<Load>, LoadError> {
    let replaced: Vec<_> = earlier.iter().flat_map(|it| &it.registrations).copied().collect();
    let mut apply = |runtime: &mut Locked, blocks: &[BatchBlock]| {
        let problems = apply(runtime, blocks).err().unwrap_or_default();
        problems.iter().map(PatchProblem::to_string).collect()
    };
    let as_patch = AsPatch { replaced: &replaced, apply: &mut apply };
    let loads = attach::attach(&build.registrations, problems, Some(as_patch))?;
    build.take_over_types(earlier);
    Ok(loads)
}

/// What the `blocks` of a bundle put in its patch.
fn declared(name: PatchName, manifest: &Manifest, blocks: &[BatchBlock]) -> Contents {
    let mut contents = Contents::new(name);
    contents.after.extend(manifest.after.iter().map(|&name| name.to_owned()));
    contents.before.extend(manifest.before.iter().map(|&name| name.to_owned()));
    for &BatchBlock { class, block, is_on_own_class } in blocks {
        contents.protocols.extend(block.protocol.map(|protocol| (class, protocol)));
        for &(hook, _) in block.hooks {
            if let Hook::Initialize(run) = hook {
                contents.initializers.push((class, Arc::new(run)));
            }
        }
        if is_on_own_class {
            continue;
        }
        for Wrapping { side, selector, effect, .. } in block.wrappings(class) {
            contents.edit((side, selector), Action::Layer(effect));
        }
        let origin = block.category.map_or(Origin::Class, Origin::Category);
        for declaration in block.declarations() {
            let side = if declaration.is_class_method() { class.metaclass() } else { class };
            let method = (side, Sel::intern(declaration.selector_name()));
            contents.edit(method, Action::Layer(Effect::Declare(declaration)));
            if let Some(imp) = Imp::declared(declaration, side, origin) {
                contents.edit(method, Action::Layer(Effect::Replace(imp)));
            }
        }
    }
    contents.end_declared_edits();
    contents
}

impl Attached {
    /// Leaves the loads of `bundle`, which is this build, to run after those that are due.
    pub(super) fn queue_loads(self, bundle: Bundle) {
        BundleLoad(self.version).hold(DetachWhenGone(bundle.clone()));
        startup::queue(move || self.run_loads(&bundle));
    }

    /// Returns what went wrong.
    fn run_loads(self, bundle: &Bundle) -> Vec<String> {
        let Self { version, loads, replaced } = self;
        let mut due = loads.iter().take_while(|_| bundle.is_open());
        let mut failures =
            Vec::from_iter(due.find_map(|load| loading::run_as(Some(version), || load.run())));

        // Either step drops closures and guards of a build, which is user code.
        let ended = contain(|| {
            if failures.is_empty() {
                let mut runtime = runtime::lock();
                let finished = registry::lock().finish_loading(&mut runtime, version);
                drop(runtime);
                failures.extend(finished.err().iter().flatten().map(PatchProblem::to_string));
            }
            if !failures.is_empty() {
                undo(bundle, replaced.as_ref());
            }
            drop(replaced);
        });
        let name = bundle.name();
        let undone =
            failures.iter().map(|failure| format!("{failure}; so the bundle `{name}` was undone"));
        let dropped = ended.err().map(|it| format!("dropping what `{name}` held panicked: {it}"));
        undone.chain(dropped).collect()
    }
}

/// Puts `replaced` back in the place of `failed`. If that no longer fits, neither is left.
fn undo(failed: &Bundle, replaced: Option<&Applied>) {
    let version = failed.0.version;
    failed.unlist();
    if !failed.is_open() {
        return;
    }
    let mut runtime = runtime::lock();
    registry::lock().restore_displaced(&mut runtime, version);
    drop(runtime);

    if let Some(replaced) = replaced {
        let put_back = |runtime: &mut Locked| registry::lock().put(runtime, replaced.clone());
        let earlier = BUILDS.lock().iter().find(|it| it.0.version == replaced.version).cloned();
        match earlier {
            // Its loads do not run again, since the patch still has what they installed.
            Some(earlier) => {
                let (build, failed) = (&earlier.0.build, [&failed.0.build]);
                _ = attach_with(build, &failed, Vec::new(), |runtime, _| put_back(runtime));
            }
            None => _ = put_back(&mut runtime::lock()),
        }
    }
    let mut runtime = runtime::lock();
    registry::lock().remove(&mut runtime, version);
}

/// Held by a bundle's patch. However that goes, this takes away the rest of the bundle.
struct DetachWhenGone(Bundle);

impl Drop for DetachWhenGone {
    fn drop(&mut self) {
        let mut runtime = runtime::lock();
        let successor =
            registry::lock().applied.get(self.0.name()).map(|it| it.contents.is_bundle());
        if successor != Some(true) {
            attach::detach(&mut runtime, &self.0.0.build.registrations, |_| false);
            Bundle::builds_of(self.0.name()).iter().for_each(Bundle::unlist);
        }
    }
}
