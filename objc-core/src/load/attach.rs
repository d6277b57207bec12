//! Turning a batch of descriptors into classes and methods, whole or not at all.
//!
//! A batch is sorted, staged beside the runtime's tables, [checked](super::conflicts), and only
//! then committed. No user code runs here.
//!
//! A rebuilt bundle describes its classes again, and their types have the ids that they had. So such
//! a description stands for the class that is there, and its methods and hooks replace that class's.

use std::any::TypeId;
use std::ptr;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::{conflicts, order};
use crate::class::Class;
use crate::class::descriptor::{
    BlockParts, Category, ClassDescriptor, Declaration, Hook, Registration,
};
use crate::class::error::LoadError;
use crate::class::imp::{Imp, Origin};
use crate::class::methods::{MethodEntry, MethodTable};
use crate::class::protocol::Protocol;
use crate::class::runtime::{self, Locked, NewClass, Runtime};
use crate::class::slot_numbers::SPARE_SLOTS;
use crate::class::wrapper::Wrapping;
use crate::object::header::Object;
use crate::object::heap::Blueprint;
use crate::object::traits::ObjcClass;
use crate::types::selector::Sel;
use crate::types::source::Source;
use crate::unwind::contain;

/// A `#[load]` that is due.
pub(crate) struct Load {
    class: Class,
    run: fn(Class),
    source: Source,
}

impl Load {
    /// Runs it, and describes its panic if it has one.
    pub(crate) fn run(&self) -> Option<String> {
        let &Self { class, run, source } = self;
        let message = contain(|| run(class)).err()?;
        Some(format!("{source}: a `#[load]` of `{class}` panicked: {message}"))
    }
}

/// How a bundle is attached. Its patch takes the methods that it has for the classes of other
/// batches, and all its protocols and initializers.
pub(crate) struct AsPatch<'a> {
    /// The bundle's earlier builds.
    pub(crate) replaced: &'a [&'static Registration],
    pub(crate) apply: &'a mut ApplyPatch<'a>,
}

/// Applies the patch for a batch's blocks, or else returns what is wrong with it.
type ApplyPatch<'a> = dyn FnMut(&mut Locked, &[BatchBlock]) -> Vec<String> + 'a;

#[cfg_attr(not(feature = "bundles"), expect(dead_code, reason = "only a bundle reads this"))]
pub(crate) struct BatchBlock {
    pub(crate) class: Class,
    pub(crate) block: &'static BlockParts,
    /// Whether the batch defines the class.
    pub(crate) is_on_own_class: bool,
}

/// A batch's descriptors, in the order in which they take effect.
#[derive(Default)]
struct Sorted {
    classes: Vec<&'static ClassDescriptor>,
    own_blocks: HashMap<*const ClassDescriptor, Vec<&'static BlockParts>>,
    categories: Vec<(&'static Category, &'static BlockParts)>,
    protocols: Vec<Protocol>,
}

/// How many methods a batch declares for each side of one class.
#[derive(Clone, Copy, Default)]
struct SlotsNeeded {
    instance: usize,
    class: usize,
}

/// The compiled classes of the batches before this one.
#[derive(Default)]
struct Earlier {
    by_type: HashMap<TypeId, Class>,
    by_path: HashMap<&'static str, Class>,
}

/// What a batch would add.
#[derive(Default)]
pub(super) struct Staged {
    classes: HashMap<*const ClassDescriptor, Class>,
    /// As this batch describes each of its classes.
    blueprints: HashMap<Class, &'static Blueprint>,
    /// Own blocks by class, then categories.
    pub(super) blocks: Vec<(Class, &'static BlockParts)>,
    pub(super) methods: HashMap<Class, MethodTable>,
    pub(super) problems: Vec<String>,
}

pub(crate) fn attach(
    batch: &[&'static Registration],
    problems: Vec<String>,
    as_patch: Option<AsPatch<'_>>,
) -> Result<Vec<Load>, LoadError> {
    let mut staged = Staged { problems, ..Staged::default() };
    let sorted = Sorted::new(batch, &mut staged.problems);

    let slots = sorted.slots_needed();
    let mut runtime = runtime::lock();
    let earlier = Earlier::new(&runtime);
    for &descriptor in &sorted.classes {
        let blocks =
            sorted.own_blocks.get(&ptr::from_ref(descriptor)).map_or(&[][..], Vec::as_slice);
        let slots = slots.get(&ptr::from_ref(descriptor)).copied().unwrap_or_default();
        staged.add_class(&mut runtime, descriptor, blocks, slots, earlier.find(descriptor));
    }
    for &(category, block) in &sorted.categories {
        if let Some(class) = staged.class(block.class, category.about().source) {
            staged.add_block(class, block);
        }
    }
    conflicts::check(&runtime, &mut staged);
    LoadError::from_problems(std::mem::take(&mut staged.problems))?;
    let is_patch = as_patch.is_some();
    if let Some(AsPatch { replaced, apply }) = as_patch {
        LoadError::from_problems(apply(&mut runtime, &staged.batch_blocks()))?;
        detach(&mut runtime, replaced, |class| staged.defines(class));
        staged.methods.retain(|side, _| staged.blueprints.contains_key(&side.instance_side()));
        staged.remove_outdated_methods(&mut runtime);
    }
    Ok(staged.commit(&mut runtime, &sorted, is_patch))
}

/// Takes a bundle's `batch` out of the names and lists, but for the classes that are `kept`.
pub(crate) fn detach(
    runtime: &mut Locked,
    batch: &[&'static Registration],
    is_kept: impl Fn(Class) -> bool,
) {
    for registration in batch {
        match registration {
            Registration::Class(descriptor) => {
                if let Some(class) = descriptor.registered().filter(|&class| !is_kept(class)) {
                    runtime.hide(class);
                }
            }
            Registration::Protocol(protocol) => runtime.protocols.retain(|it| it != protocol),
            Registration::Block(block) => {
                if let Some((class, category)) = block.0.class.registered().zip(block.0.category) {
                    runtime[class].categories.retain(|&it| it != category);
                    class.metaclass().forget_bodies_of(category);
                }
            }
        }
    }
}

impl Sorted {
    fn new(batch: &[&'static Registration], problems: &mut Vec<String>) -> Self {
        let mut all = Self::default();
        for registration in batch {
            match registration {
                Registration::Class(class) => all.classes.push(class),
                Registration::Protocol(protocol) => all.protocols.push(*protocol),
                Registration::Block(block) => match block.0.category {
                    Some(category) => all.categories.push((category, &block.0)),
                    None => all.own_blocks.entry(block.0.class).or_default().push(&block.0),
                },
            }
        }
        all.classes.sort_by_key(|class| (class.parts.path, class.parts.about.source));
        all.own_blocks.values_mut().for_each(|blocks| blocks.sort_by_key(|block| block.source));
        all.categories.sort_by_key(|(it, _)| (it.module, it.about().name, it.about().source));
        all.protocols.sort_by_key(|protocol| (protocol.about().name, protocol.about().source));

        // After a cycle, go on without `after`, so that the other mistakes are found too.
        let superclass = |class: &'static ClassDescriptor| class.parts.superclass;
        let before = |class| superclass(class).into_iter().chain(class.parts.after.iter().copied());
        all.classes = order::sort(&all.classes, |class| class, before).unwrap_or_else(|stuck| {
            problems.push(conflicts::cycle(stuck.iter().map(|class| &class.parts.about)));
            order::sort(&all.classes, |class| class, superclass).unwrap_or_default()
        });
        let before =
            |(category, _): (&'static Category, _)| category.after.iter().map(|other| other());
        match order::sort(&all.categories, |(category, _)| category, before) {
            Ok(sorted) => all.categories = sorted,
            Err(stuck) => problems.push(conflicts::cycle(stuck.iter().map(|(it, _)| it.about()))),
        }
        all
    }

    fn slots_needed(&self) -> HashMap<*const ClassDescriptor, SlotsNeeded> {
        let mut needed: HashMap<_, SlotsNeeded> = HashMap::default();
        let categories = self.categories.iter().map(|(_, block)| block);
        for block in self.own_blocks.values().flatten().chain(categories) {
            let class_methods = block.declarations().filter(|it| it.is_class_method()).count();
            needed.entry(ptr::from_ref(block.class)).or_default().class += class_methods;
            // The instance methods of both roots have slots in every table.
            let owner = if block.class.parts.superclass.is_some() {
                block.class
            } else {
                Object::DESCRIPTOR
            };
            needed.entry(owner).or_default().instance +=
                block.declarations().count() - class_methods;
        }
        needed
    }
}

impl Earlier {
    fn new(runtime: &Runtime) -> Self {
        let mut earlier = Self::default();
        for class in runtime.registered_classes().filter(|class| class.about().is_some()) {
            earlier.by_type.insert(class.0.compiled.id, class);
            earlier.by_path.insert(class.path(), class);
        }
        earlier
    }

    /// The class that `descriptor` defines again, rightly or not.
    fn find(&self, descriptor: &ClassDescriptor) -> Option<Class> {
        self.by_type.get(&descriptor.id).or(self.by_path.get(descriptor.parts.path)).copied()
    }
}

impl Staged {
    /// The class that something declared at `source` builds on.
    fn class(&mut self, descriptor: &'static ClassDescriptor, source: Source) -> Option<Class> {
        let class =
            descriptor.registered().or(self.classes.get(&ptr::from_ref(descriptor)).copied());
        if class.is_none() {
            let path = descriptor.parts.path;
            self.problems.push(format!("{source}: `{path}` is in a library that is not attached"));
        }
        class
    }

    fn add_class(
        &mut self,
        runtime: &mut Runtime,
        descriptor: &'static ClassDescriptor,
        blocks: &[&'static BlockParts],
        slots: SlotsNeeded,
        earlier: Option<Class>,
    ) {
        let parts = &descriptor.parts;
        let superclass = match parts.superclass.map(|it| self.class(it, parts.about.source)) {
            Some(None) => return,
            superclass => superclass.flatten(),
        };
        let inherited = superclass.and_then(|class| {
            self.blueprints.get(&class).copied().or(class.table().blueprint.map(Blueprint::latest))
        });
        let blueprint = Box::leak(Box::new(blueprint(descriptor, blocks, inherited)));
        let class = if let Some(class) = earlier {
            self.problems.extend(conflicts::changed_class(class, descriptor, superclass));
            class
        } else {
            let shares_first_root =
                superclass.is_none() && !ptr::eq(descriptor, Object::DESCRIPTOR);
            runtime.create(&NewClass {
                name: parts.about.name,
                path: parts.path,
                superclass,
                compiled: descriptor,
                blueprint,
                instance_slots: if shares_first_root { 0 } else { slots.instance + SPARE_SLOTS },
                class_slots: slots.class + SPARE_SLOTS,
            })
        };
        self.classes.insert(descriptor, class);
        self.blueprints.insert(class, blueprint);

        let hooks = parts.hooks.into_iter().flatten().flat_map(|declare| &*declare().leak());
        self.add_methods(class, hooks, Origin::Class);
        blocks.iter().for_each(|block| self.add_block(class, block));
    }

    fn add_block(&mut self, class: Class, block: &'static BlockParts) {
        let origin = block.category.map_or(Origin::Class, Origin::Category);
        self.add_methods(class, block.declarations(), origin);
        self.blocks.push((class, block));
    }

    fn add_methods(
        &mut self,
        class: Class,
        declarations: impl Iterator<Item = &'static Declaration>,
        origin: Origin,
    ) {
        for declaration in declarations {
            let class = if declaration.is_class_method() { class.metaclass() } else { class };
            let entry = MethodEntry {
                declaration: Some(declaration),
                body: Imp::declared(declaration, class, origin),
                ..MethodEntry::new(&declaration.typed)
            };
            let table = self.methods.entry(class).or_default();
            let selector = Sel::intern(declaration.selector_name());
            if let Some(old) = table.insert(selector, entry) {
                self.problems.extend(conflicts::redefinition(class, &old, declaration, origin));
                // A `#[dynamic]` declaration in a category describes the method that is there.
                if declaration.code.is_none() {
                    table.insert(selector, old);
                }
            }
        }
    }

    fn defines(&self, class: Class) -> bool {
        self.blueprints.contains_key(&class)
    }

    fn batch_blocks(&self) -> Vec<BatchBlock> {
        let describe =
            |&(class, block)| BatchBlock { class, block, is_on_own_class: self.defines(class) };
        self.blocks.iter().map(describe).collect()
    }

    /// Takes from the classes that are defined again the methods and wrappers of the earlier build.
    fn remove_outdated_methods(&self, runtime: &mut Locked) {
        for side in self.blueprints.keys().flat_map(|&class| [class, class.metaclass()]) {
            for selector in Vec::from_iter(runtime[side].methods.keys().copied()) {
                let Some(entry) = runtime[side].methods.get_mut(&selector) else { continue };
                let is_compiled = entry.own_declaration().is_some() && entry.added_by().is_none();
                let old = entry.body.take_if(|_| is_compiled);
                entry.set_own_declaration(None);
                entry.change_layers(|patched| patched.layers.retain(|layer| layer.patch.is_some()));
                runtime.retire(old);
                runtime.prune(side, selector);
                runtime.invalidate(side, selector);
            }
        }
    }

    fn commit(self, runtime: &mut Locked, sorted: &Sorted, is_patch: bool) -> Vec<Load> {
        for &protocol in &sorted.protocols {
            protocol.register(runtime);
        }
        let mut changed = Vec::new();
        for (class, methods) in self.methods {
            if !runtime[class].registered {
                runtime[class].methods = methods;
                continue;
            }
            for (selector, new) in methods {
                let entry =
                    runtime[class].methods.entry(selector).or_insert(MethodEntry::new(new.typed));
                entry.set_own_declaration(new.declaration);
                let old = new.body.and_then(|body| entry.body.replace(body));
                runtime.retire(old);
                changed.push((class, selector));
            }
        }

        let mut loads = Vec::new();
        for &(class, block) in &self.blocks {
            if !is_patch || self.blueprints.contains_key(&class) {
                for Wrapping { side, selector, signature, effect, .. } in block.wrappings(class) {
                    runtime.entry_for(side, selector, signature).add_wrapper(effect);
                    changed.push((side, selector));
                }
            }
            runtime[class].categories.extend(block.category);
            for declaration in block.declarations() {
                let side = if declaration.is_class_method() { class.metaclass() } else { class };
                runtime.assign_slot(side, declaration);
            }
            if let Some(protocol) = block.protocol.filter(|_| !is_patch) {
                class.adopt(protocol);
            }
            for declaration in block.declarations().filter(|it| it.adds_up()) {
                class.metaclass().keep_body(declaration, block.category);
            }
            block.type_ops.register();
            for &(hook, source) in block.hooks {
                match hook {
                    Hook::Load(run) => loads.push(Load { class, run, source }),
                    Hook::Initialize(_) if is_patch => {}
                    Hook::Initialize(run) => {
                        let old = runtime[class].initializer.replace(Arc::new(run));
                        runtime.retire(old);
                    }
                    Hook::Init(_) | Hook::Dealloc(_) | Hook::Wrap(_) => {}
                }
            }
        }

        for &descriptor in &sorted.classes {
            let class = self.classes[&ptr::from_ref(descriptor)];
            descriptor.bind(class);
            if !runtime[class].registered {
                descriptor.handles.iter().for_each(|handle| handle.register());
                runtime.register(class);
            } else if let Some(first) = class.table().blueprint {
                first.supersede(self.blueprints[&class]);
            }
        }
        for (class, selector) in changed {
            runtime.invalidate(class, selector);
        }
        for &class in self.blueprints.keys() {
            runtime.show(class);
        }
        loads
    }
}

/// Extends the superclass's blueprint with one class's hooks and fields.
fn blueprint(
    descriptor: &ClassDescriptor,
    blocks: &[&BlockParts],
    inherited: Option<&Blueprint>,
) -> Blueprint {
    let mut init = inherited.map_or(Vec::new(), |it| it.init.clone());
    let mut dealloc = Vec::new();
    for &(hook, _) in blocks.iter().flat_map(|block| block.hooks) {
        match hook {
            Hook::Init(hook) => init.push(hook),
            Hook::Dealloc(hook) => dealloc.push(hook),
            Hook::Load(_) | Hook::Initialize(_) | Hook::Wrap(_) => {}
        }
    }
    dealloc.extend(inherited.into_iter().flat_map(|it| &it.dealloc));

    // Rust would drop `base` first. Dropping field by field lets the subclass's go first.
    let teardown = match descriptor.drop {
        Some(drop_whole) => vec![(0, drop_whole)],
        None => (descriptor.parts.fields.iter())
            .filter_map(|field| Some((field.offset, field.drop?)))
            .chain(inherited.into_iter().flat_map(|it| it.teardown.iter().copied()))
            .collect(),
    };
    let constructor = descriptor.parts.constructor;
    Blueprint {
        allocation: descriptor.allocation,
        constructor,
        init,
        dealloc,
        teardown,
        rebuilt: OnceLock::new(),
    }
}
