//! What a rebuilt plug-in must have in common with its earlier builds.
//!
//! An earlier build is never unloaded. Its values live on in objects and in [`Value`](crate::Value)s,
//! and its code in whatever the new build does not replace. Both builds know a type by its `TypeId`,
//! which stays the same when the types of its fields change. So no type may come back under the
//! same id with other insides.

use foldhash::HashMap;

use super::manifest::TypeDigest;
use crate::class::descriptor::{BlockParts, Registration};
use crate::class::handle_type::HandleType;
use crate::class::protocol::Protocol;
use crate::types::ty::Type;
use crate::value::type_ops::TypeOps;

/// What one build of a plug-in declared.
pub(super) struct Build {
    pub(super) types: &'static [TypeDigest],
    pub(super) registrations: Vec<&'static Registration>,
}

impl Build {
    /// A message for each type that one of the `earlier` builds of the plug-in defined otherwise.
    pub(super) fn changed_types(&self, plugin: &str, earlier: &[&Self]) -> Vec<String> {
        let mut changed = Vec::new();
        for build in earlier {
            changed.extend(self.with_other_source(build).map(|path| match path.split_once("::") {
                Some(("crate", path)) => format!("{plugin}::{path}"),
                _ => path.to_owned(),
            }));
            changed.extend(self.with_other_layout(build).map(str::to_owned));
        }
        let problem = |name| {
            format!(
                "the type `{name}`, or something that it contains, is not as an earlier build defined \
                 it, and values of that build may be alive; restart the program, or rename the type"
            )
        };
        changed.into_iter().map(problem).collect()
    }

    fn with_other_source(&self, earlier: &Self) -> impl Iterator<Item = &'static str> {
        let mut by_path: HashMap<_, Vec<_>> = HashMap::default();
        for old in earlier.types {
            by_path.entry(old.path).or_default().push(old);
        }
        // Blocks in one function may each define a type of one name, so any namesake will do.
        let has_changed = move |new: &&TypeDigest| {
            let namesakes = by_path.get(new.path).map_or(&[][..], Vec::as_slice);
            namesakes.iter().any(|old| old.may_share_id(new))
                && !namesakes.iter().any(|old| old.is_defined_as(new))
        };
        self.types.iter().filter(has_changed).map(|new| new.path)
    }

    /// Catches, where a signature has them, some types whose source the digests do not cover.
    fn with_other_layout(&self, earlier: &Self) -> impl Iterator<Item = &'static str> {
        let layouts: HashMap<_, _> =
            earlier.signature_types().map(|ty| (ty.id, ty.layout)).collect();
        let has_changed =
            move |ty: &&Type| layouts.get(&ty.id).is_some_and(|&old| old != ty.layout);
        self.signature_types().filter(has_changed).map(Type::full_name)
    }

    fn signature_types(&self) -> impl Iterator<Item = &'static Type> {
        let signatures = self.blocks().flat_map(BlockParts::declarations).map(|it| it.signature());
        signatures.flat_map(|it| it.parameters().iter().copied().chain([it.result()]))
    }

    fn blocks(&self) -> impl Iterator<Item = &'static BlockParts> {
        self.registrations.iter().filter_map(|registration| match registration {
            Registration::Block(block) => Some(&block.0),
            _ => None,
        })
    }

    fn protocols(&self) -> impl Iterator<Item = Protocol> {
        self.registrations.iter().filter_map(|registration| match registration {
            Registration::Protocol(protocol) => Some(*protocol),
            _ => None,
        })
    }

    fn type_ops(&self) -> impl Iterator<Item = &'static TypeOps> {
        let of_blocks = self.blocks().map(|block| block.type_ops);
        let lists = of_blocks.chain(self.protocols().map(Protocol::type_ops));
        lists.flat_map(|list| (0..).map_while(|index| list.get(index)?.downcast_ref()))
    }

    fn handles(&self) -> impl Iterator<Item = &'static HandleType> {
        self.protocols().flat_map(Protocol::handles)
    }

    /// Makes this build's functions the ones that parse, clone, print and cast to a type, wherever
    /// those came from one of the `earlier` builds.
    pub(super) fn take_over_types(&self, earlier: &[&Self]) {
        let type_ops: HashMap<_, _> = self.type_ops().map(|new| (new.id(), new)).collect();
        for old in earlier.iter().flat_map(|build| build.type_ops()) {
            if let Some(new) = type_ops.get(&old.id()) {
                new.supersede(old);
            }
        }
        let handles: HashMap<_, _> = self.handles().map(|new| (new.id, new)).collect();
        for old in earlier.iter().flat_map(|build| build.handles()) {
            if let Some(new) = handles.get(&old.id) {
                new.supersede(old);
            }
        }
    }
}
