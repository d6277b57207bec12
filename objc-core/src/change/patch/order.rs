//! The order of patches: as they state it, and otherwise by name.

use foldhash::{HashMap, HashSet};

use crate::class::patched::{Layer, PatchName};
use crate::load::order;

/// What the applied patches say about each other.
#[derive(Default)]
pub(super) struct Constraints {
    earlier: HashMap<PatchName, Vec<PatchName>>,
    later: HashMap<PatchName, Vec<PatchName>>,
}

/// A patch with a greater rank comes later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The greatest name among this patch and those that come before it.
    greatest_name: PatchName,
    /// How many patches it is behind the one with that name.
    distance: usize,
}

/// The rank of every patch. Only those that a constraint holds back are stored, so a patch that
/// states no order is applied in the same time however many others there are.
#[derive(Default)]
pub(super) struct Order {
    held_back: HashMap<PatchName, Rank>,
}

impl Constraints {
    pub(super) fn add(&mut self, earlier: PatchName, later: PatchName) {
        self.earlier.entry(later).or_default().push(earlier);
        self.later.entry(earlier).or_default().push(later);
    }

    /// The patches that must come before `patch`, however indirectly.
    pub(super) fn all_before(&self, patch: PatchName) -> HashSet<PatchName> {
        reachable(&self.earlier, patch)
    }

    /// The patches that must come after `patch`, however indirectly.
    pub(super) fn all_after(&self, patch: PatchName) -> HashSet<PatchName> {
        reachable(&self.later, patch)
    }

    /// Takes, again and again, the first by name of the patches that wait for no other. `None` if
    /// there is a cycle.
    pub(super) fn order(&self) -> Option<Order> {
        let mut patches: Vec<_> = self.earlier.keys().chain(self.later.keys()).copied().collect();
        patches.sort_unstable();
        patches.dedup();
        let earlier = |patch| self.earlier.get(&patch).into_iter().flatten().map(|it| it.0);
        let sorted = order::sort(&patches, |patch| patch.0, earlier).ok()?;

        let mut order = Order::default();
        let mut previous: Option<Rank> = None;
        for patch in sorted {
            match &mut previous {
                Some(rank) if rank.greatest_name > patch => {
                    rank.distance += 1;
                    order.held_back.insert(patch, *rank);
                }
                _ => previous = Some(order.rank(patch)),
            }
        }
        Some(order)
    }
}

fn reachable(steps: &HashMap<PatchName, Vec<PatchName>>, start: PatchName) -> HashSet<PatchName> {
    let mut seen = HashSet::default();
    let mut pending = vec![start];
    while let Some(patch) = pending.pop() {
        pending.extend(steps.get(&patch).into_iter().flatten().filter(|&&next| seen.insert(next)));
    }
    seen
}

impl Order {
    pub(super) fn rank(&self, patch: PatchName) -> Rank {
        let by_name = Rank { greatest_name: patch, distance: 0 };
        self.held_back.get(&patch).copied().unwrap_or(by_name)
    }

    /// `None`, which is least, for a layer of no patch.
    pub(super) fn rank_of(&self, layer: &Layer) -> Option<Rank> {
        layer.patch.map(|patch| self.rank(patch))
    }

    /// The patches that have another rank in `other`.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = PatchName> {
        let candidates = self.held_back.keys().chain(other.held_back.keys()).copied();
        candidates.filter(|&patch| self.rank(patch) != other.rank(patch))
    }
}
