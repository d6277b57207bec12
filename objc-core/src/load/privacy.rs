//! Keeps a private method from being replaced by chance, by another module's method of the same name.

use foldhash::HashMap;

use super::attach::Staged;
use crate::class::Class;
use crate::class::descriptor::Declaration;
use crate::class::runtime::Runtime;
use crate::types::selector::Sel;
use crate::types::source::Visibility;

/// A declaration, and the class or metaclass that has it.
#[derive(Clone, Copy)]
struct Declared {
    owner: Class,
    method: &'static Declaration,
}

/// A problem for each method that overrides a private one from another module without saying so.
pub(super) fn unmarked_overrides(runtime: &Runtime, staged: &Staged) -> Vec<String> {
    // The method tables keep only the last declaration of a selector, so go by the blocks.
    let mut in_batch: HashMap<(Class, Sel), Vec<&'static Declaration>> = HashMap::default();
    for &(class, block) in &staged.blocks {
        for method in block.declarations() {
            let owner = if method.is_class_method() { class.metaclass() } else { class };
            in_batch.entry((owner, Sel::intern(method.selector_name()))).or_default().push(method);
        }
    }
    let attached = |owner: Class, selector| runtime[owner].methods.get(&selector)?.declaration;
    let newest_first = |owner: Class, selector: Sel| {
        let staged = in_batch.get(&(owner, selector)).into_iter().flatten().rev().copied();
        staged.chain(attached(owner, selector)).map(move |method| Declared { owner, method })
    };

    let mut problems = Vec::new();
    for (&(class, selector), methods) in &in_batch {
        let nearest_first = class.ancestry().flat_map(|owner| newest_first(owner, selector));
        let line: Vec<_> = nearest_first.collect();
        for at in 0..methods.len() {
            problems.extend(problem(line[at], &line[at + 1..]));
        }
        // A class from an earlier batch may have subclasses, which now override the new method.
        for owner in runtime.descendants(class) {
            let Some(method) = attached(owner, selector) else { continue };
            let above = owner.ancestry().skip(1).flat_map(|owner| newest_first(owner, selector));
            problems.extend(problem(Declared { owner, method }, &above.collect::<Vec<_>>()));
        }
    }
    problems
}

/// What is wrong, if anything, with `new` taking the place of `hidden`, which is nearest first.
fn problem(new: Declared, hidden: &[Declared]) -> Option<String> {
    let old = hidden.first()?;
    let is_known = |it: &Declared| {
        it.method.about().visibility == Visibility::Public || it.method.module == new.method.module
    };
    if new.method.is_marked_overrides() || new.method.code.is_none() || hidden.iter().any(is_known)
    {
        return None;
    }
    let selector = new.method.selector_name();
    Some(format!(
        "{}: {} would replace {} ({}), which is in another module and is not `pub`; rename one, or \
         mark this one `#[overrides]` if that is what it is for",
        new.method.about().source,
        new.owner.label(selector),
        old.owner.label(selector),
        old.method.about().source,
    ))
}
