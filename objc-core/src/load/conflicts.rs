//! The mistakes that only start-up can see, because they span macro calls or crates.

use std::{iter, ptr};

use foldhash::{HashMap, HashSet};

use super::attach::Staged;
use super::privacy;
use crate::class::Class;
use crate::class::descriptor::{Category, ClassDescriptor, Declaration, Field, Hook};
use crate::class::imp::Origin;
use crate::class::methods::MethodEntry;
use crate::class::runtime::Runtime;
use crate::class::wrapper::Wrapping;
use crate::types::selector::Sel;
use crate::types::signature::Signature;
use crate::types::source::{About, Source};

pub(super) fn check(runtime: &Runtime, staged: &mut Staged) {
    let view = View { runtime, staged };
    let mut problems = view.contested();
    problems.extend(view.mismatched_overrides());
    problems.extend(view.mislabelled_overrides());
    problems.extend(view.unmet_protocols());
    problems.extend(view.unfit_wrappers());
    problems.extend(privacy::unmarked_overrides(runtime, staged));
    staged.problems.append(&mut problems);
    staged.problems.sort();
    staged.problems.dedup();
}

pub(super) fn cycle<'a>(stuck: impl Iterator<Item = &'a About>) -> String {
    let stuck: Vec<_> = stuck.map(|about| format!("`{}` ({})", about.name, about.source)).collect();
    format!("`after` forms a cycle, which holds up {}; remove one `after`", stuck.join(", "))
}

/// What is wrong, if anything, with `new` taking the place of `old` in the same batch.
pub(super) fn redefinition(
    class: Class,
    old: &MethodEntry,
    new: &Declaration,
    origin: Origin,
) -> Option<String> {
    if origin != Origin::Class {
        return mismatch(class, new, class, old);
    }
    let label = class.label(new.selector_name());
    let (here, there) = (new.about().source, place(old));
    Some(format!("{here}: {label} is already defined ({there}); remove one, or make it a category"))
}

/// What keeps `new`, from a later batch, from standing for `class` and its live objects.
pub(super) fn changed_class(
    class: Class,
    new: &ClassDescriptor,
    superclass: Option<Class>,
) -> Option<String> {
    let old = class.0.compiled;
    let field = |field: &Field| (field.about().name, field.type_name(), field.offset);
    let difference = if superclass != class.superclass() {
        "with another superclass"
    } else if new.layout != old.layout
        || !new.parts.fields.iter().map(field).eq(old.parts.fields.iter().map(field))
    {
        "with other fields"
    } else if new.parts.has_drop != old.parts.has_drop {
        if old.parts.has_drop { "with a `Drop`" } else { "with no `Drop`" }
    } else if new.id != old.id {
        "from another version or configuration of its crate, or with another definition"
    } else {
        return None;
    };
    Some(format!(
        "{}: `{}` is already attached, {difference}; restart the program, or rename the class",
        new.parts.about.source, new.parts.path,
    ))
}

fn mismatch(class: Class, new: &Declaration, owner: Class, old: &MethodEntry) -> Option<String> {
    (new.signature() != old.typed.signature).then(|| {
        if let Some(name) = redefined_type(new.signature(), old.typed.signature) {
            return format!(
                "{}: {} has `{name}` in its signature, and so has {} ({}), but the type has since \
                 gained, lost or renamed a field or variant, or is from another version of its \
                 crate; restart the program, or rename the method",
                new.about().source,
                class.label(new.selector_name()),
                owner.label(new.selector_name()),
                place(old),
            );
        }
        format!(
            "{}: {} is `{}`, but {} ({}) is `{}`; make the signatures match, or rename one",
            new.about().source,
            class.label(new.selector_name()),
            new.signature(),
            owner.label(new.selector_name()),
            place(old),
            old.typed.signature,
        )
    })
}

/// The name of a type that both signatures have in one place, and that is not the same type.
fn redefined_type(new: &Signature, old: &Signature) -> Option<&'static str> {
    let types = |it: &Signature| iter::once(it.result()).chain(it.parameters().iter().copied());
    let mut pairs = types(new).zip(types(old));
    let found =
        pairs.find(|(new, old)| new.erased != old.erased && new.full_name() == old.full_name());
    found.map(|(new, _)| new.full_name())
}

fn place(entry: &MethodEntry) -> String {
    entry.declaration.map_or("added at run time".into(), |it| it.about().source.to_string())
}

/// Whether `later` says, directly or through others, that it comes after `earlier`.
fn comes_after(later: &'static Category, earlier: &Category) -> bool {
    let mut seen = HashSet::default();
    let mut pending = vec![later];
    while let Some(category) = pending.pop() {
        let before = category.after.iter().map(|other| other());
        pending.extend(before.filter(|&other| seen.insert(ptr::from_ref(other))));
    }
    seen.contains(&ptr::from_ref(earlier))
}

/// The tables as they would be with the batch attached.
struct View<'a> {
    runtime: &'a Runtime,
    staged: &'a Staged,
}

impl View<'_> {
    fn entry(&self, class: Class, selector: Sel) -> Option<&MethodEntry> {
        let staged = self.staged.methods.get(&class).and_then(|table| table.get(&selector));
        staged.or_else(|| self.runtime[class].methods.get(&selector))
    }

    /// Two categories that define one method, and two `#[initialize]`s of one class.
    fn contested(&self) -> Vec<String> {
        type Claimant = (Option<&'static Category>, Source);
        let mut claims: HashMap<(Class, Option<&str>), Vec<Claimant>> = HashMap::default();
        for &(class, block) in &self.staged.blocks {
            for (_, source) in
                block.hooks.iter().filter(|(it, _)| matches!(it, Hook::Initialize(_)))
            {
                claims.entry((class, None)).or_default().push((block.category, *source));
            }
            let defined =
                block.declarations().filter(|it| block.category.is_some() && it.code.is_some());
            for method in defined.filter(|it| !it.adds_up()) {
                let side = if method.is_class_method() { class.metaclass() } else { class };
                let claimants = claims.entry((side, Some(method.selector_name()))).or_default();
                claimants.push((block.category, method.about().source));
            }
        }

        let mut problems = Vec::new();
        for ((class, selector), claimants) in claims {
            let what =
                selector.map_or(format!("the `#[initialize]` of `{class}`"), |it| class.label(it));
            for (at, &(category, source)) in claimants.iter().enumerate() {
                // The class's own come first, and each answers to the next. Categories are sorted,
                // and each answers to the last, which wins.
                let rest = &claimants[at + 1..];
                match (category, rest.first(), rest.last()) {
                    (None, Some((None, other)), _) => {
                        problems.push(format!(
                            "{other}: {what} is already defined ({source}); remove one"
                        ));
                    }
                    (Some(first), _, Some(&(Some(last), other))) if !comes_after(last, first) => {
                        let (first, last) = (first.about().name, last.about().name);
                        problems.push(format!(
                            "{other}: the categories `{first}` ({source}) and `{last}` both define {what}; \
                             say which wins, as in `#[objc_category({last}, after = {first})]`"
                        ));
                    }
                    _ => {}
                }
            }
        }
        problems
    }

    fn mismatched_overrides(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for (&class, table) in &self.staged.methods {
            let above: Vec<_> = (class.ancestry().skip(1))
                .map(|owner| (owner, self.staged.methods.get(&owner), &self.runtime[owner].methods))
                .collect();
            // Only a class from an earlier batch has methods and subclasses already.
            let around: Vec<_> =
                [class].into_iter().chain(self.runtime.descendants(class)).collect();
            for (selector, entry) in table {
                let Some(new) = entry.declaration else { continue };
                let inherited = above.iter().find_map(|&(owner, staged, attached)| {
                    let found =
                        staged.and_then(|table| table.get(selector)).or(attached.get(selector));
                    Some((owner, found?))
                });
                let attached = (around.iter())
                    .filter_map(|&owner| Some((owner, self.runtime[owner].methods.get(selector)?)));
                let others = inherited.into_iter().chain(attached);
                problems.extend(others.filter_map(|(owner, old)| mismatch(class, new, owner, old)));
            }
        }
        problems
    }

    /// Methods with an inherited method's name and number of arguments, but other labels.
    fn mislabelled_overrides(&self) -> Vec<String> {
        fn labelled(entry: &MethodEntry) -> Option<&'static Declaration> {
            entry
                .declaration
                .filter(|it| it.parameter_names().len() > 1 || it.has_custom_selector())
        }
        let shape = |it: &Declaration| (it.about().name, it.parameter_names().len());

        let mut by_shape: HashMap<Class, HashMap<_, &Declaration>> = HashMap::default();
        let mut problems = Vec::new();
        for (&class, table) in &self.staged.methods {
            for (&selector, entry) in table {
                let Some(new) = entry.declaration.filter(|it| !it.has_custom_selector()) else {
                    continue;
                };
                for owner in class.ancestry() {
                    let shapes = by_shape.entry(owner).or_insert_with(|| {
                        let staged =
                            self.staged.methods.get(&owner).into_iter().flat_map(|it| it.values());
                        let slots = staged.chain(self.runtime[owner].methods.values());
                        slots.filter_map(labelled).map(|it| (shape(it), it)).collect()
                    });
                    let Some(old) = shapes.get(&shape(new)) else { continue };
                    let overrides =
                        || class.ancestry().skip(1).any(|it| self.entry(it, selector).is_some());
                    if old.selector_name() != new.selector_name() && !overrides() {
                        problems.push(format!(
                            "{}: {} has the name and argument count of {} ({}), but other labels; to \
                             override it, use its labels or its `#[selector]`, and for a separate \
                             method write `#[selector(\"{selector}\")]`",
                            new.about().source,
                            class.label(selector),
                            owner.label(old.selector_name()),
                            old.about().source,
                        ));
                    }
                }
            }
        }
        problems
    }

    /// The compiler has seen a declaration of each wrapped method, but perhaps not the one that counts.
    fn unfit_wrappers(&self) -> Vec<String> {
        let wrappings =
            self.staged.blocks.iter().flat_map(|&(class, block)| block.wrappings(class));
        let problem = |Wrapping { side, selector, signature, source, .. }| {
            let label = side.label(selector);
            match side.ancestry().find_map(|owner| self.entry(owner, selector)) {
                None => Some(format!("{source}: there is no {label} to wrap; remove `#[wraps]`")),
                Some(entry) if entry.typed.signature != signature => Some(format!(
                    "{source}: the wrapper is `{signature}`, but {label} ({}) is `{}`; make the \
                     signatures match",
                    place(entry),
                    entry.typed.signature,
                )),
                Some(_) => None,
            }
        };
        wrappings.filter_map(problem).collect()
    }

    /// The compiler checks a protocol's own methods; this checks those of the ones it includes.
    fn unmet_protocols(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for &(class, block) in &self.staged.blocks {
            for protocol in block.protocol.into_iter().flat_map(|protocol| protocol.closure()) {
                for wanted in protocol.methods() {
                    let side = if wanted.is_class_method() { class.metaclass() } else { class };
                    let selector = Sel::intern(wanted.selector_name());
                    let found = side.ancestry().find_map(|owner| self.entry(owner, selector));
                    if found.map_or(!wanted.is_optional(), |it| {
                        it.typed.signature != wanted.signature()
                    }) {
                        problems.push(format!(
                            "{}: the protocol `{protocol}` needs {} to be `{}`; define it so",
                            block.source,
                            side.label(selector),
                            wanted.signature(),
                        ));
                    }
                }
            }
        }
        problems
    }
}
