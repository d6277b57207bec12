//! The order of classes and categories: as they state it, and otherwise by a stable key.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ptr;

use foldhash::HashMap;

/// Puts each of `items` after those of its `predecessors` that are among them, and otherwise keeps
/// their order. Items are known by the address of their `identity`.
///
/// Fails with the items that wait, directly or not, for themselves.
pub(crate) fn sort<T: Copy, I: 'static, P: IntoIterator<Item = &'static I>>(
    items: &[T],
    identity: impl Fn(T) -> &'static I,
    predecessors: impl Fn(T) -> P,
) -> Result<Vec<T>, Vec<T>> {
    let position: HashMap<*const I, usize> =
        items.iter().enumerate().map(|(at, &item)| (ptr::from_ref(identity(item)), at)).collect();
    let mut waits = vec![0_usize; items.len()];
    let mut followers = vec![Vec::new(); items.len()];
    for (at, &item) in items.iter().enumerate() {
        for predecessor in predecessors(item) {
            if let Some(&before) = position.get(&ptr::from_ref(predecessor)) {
                waits[at] += 1;
                followers[before].push(at);
            }
        }
    }

    let mut ready: BinaryHeap<_> =
        (0..items.len()).filter(|&at| waits[at] == 0).map(Reverse).collect();
    let mut sorted = Vec::with_capacity(items.len());
    while let Some(Reverse(at)) = ready.pop() {
        sorted.push(items[at]);
        for &follower in &followers[at] {
            waits[follower] -= 1;
            if waits[follower] == 0 {
                ready.push(Reverse(follower));
            }
        }
    }
    if sorted.len() == items.len() {
        return Ok(sorted);
    }
    Err(items.iter().zip(waits).filter(|&(_, waits)| waits > 0).map(|(&item, _)| item).collect())
}
