//! The edges of a finished trie: from a node and the next word to the child node.
//!
//! Each node has a small hash table of its own, and these lie end to end. So a slot need not name
//! its parent, and a trie in sorted order is filled from front to back, in the cache.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};
use foldhash::fast::RandomState;

use super::pairs::{ABSENT, Pair};
use crate::error::{Error, Result};
use crate::runtime::simd::{level, prefetch};
use crate::runtime::workers::Workers;

/// This many slots are compared at once, which settles nearly every search.
const WINDOW: usize = 4;
/// How many windows to fetch before they are needed.
const AHEAD: usize = 24;

pub struct Edges {
    /// Node `n` has `slots[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    /// The complements of a word and of its child, so that zeroed memory is empty and [`ABSENT`].
    slots: Vec<Pair>,
    /// Random and odd, so that no text can be written to collide.
    multipliers: [u32; 2],
}

impl Edges {
    /// Each of the distinct `edges` is `([parent, word], child)`, with a parent below `nodes`.
    pub fn new(
        edges: impl Iterator<Item = (Pair, u32)> + Clone,
        nodes: usize,
        workers: &Workers,
    ) -> Result<Self> {
        let mut starts = vec![0; nodes + 1];
        edges.clone().for_each(|([parent, _], _)| starts[parent as usize] += 1);
        let mut len = 0;
        for start in &mut starts {
            let children = std::mem::replace(start, len as u32) as usize;
            len += if children <= WINDOW { children } else { 2 * children };
        }
        u32::try_from(len).map_err(|_| Error::Invalid("the limit is 2 billion n-grams".into()))?;
        let random = RandomState::default();
        let multipliers = [0, 1].map(|at| random.hash_one(at) as u32 | 1);
        let mut table = Self { starts, slots: bytemuck::zeroed_vec(len + WINDOW), multipliers };
        for (at, (edge, child)) in edges.enumerate() {
            if at.is_multiple_of(1 << 16) {
                workers.check()?;
            }
            let slot = table.probe(edge);
            table.slots[slot] = [!edge[1], !child];
        }
        Ok(table)
    }

    /// Where a search starts, which leaves room for a whole window, and the slots of the parent.
    #[inline(always)]
    fn home(&self, [parent, word]: Pair) -> (u32, Range<u32>) {
        let (start, end) = (self.starts[parent as usize], self.starts[parent as usize + 1]);
        let mixed = word.wrapping_mul(self.multipliers[0]);
        let hash = (mixed ^ mixed >> 16).wrapping_mul(self.multipliers[1]);
        let homes = (end - start).saturating_sub(WINDOW as u32 - 1);
        (start + ((u64::from(hash) * u64::from(homes)) >> 32) as u32, start..end)
    }

    /// The slot that holds `edge`, or the empty one where it belongs. There must be one of the two.
    #[inline(always)]
    fn probe(&self, edge: Pair) -> usize {
        let (mut at, own) = self.home(edge);
        while ![0, !edge[1]].contains(&self.slots[at as usize][0]) {
            at = if at + 1 == own.end { own.start } else { at + 1 };
        }
        at as usize
    }

    /// Sets `children` to the child of each of `sought`, or to [`ABSENT`]. `windows` is scratch space.
    ///
    /// No branch depends on what a window holds, so the cache misses overlap.
    #[inline(never)]
    pub fn find(&self, sought: &[Pair], children: &mut Vec<u32>, windows: &mut Vec<[u32; 2]>) {
        windows.resize(sought.len() + AHEAD, [0; 2]);
        children.resize(sought.len(), 0);
        let (slots, windows) = (&self.slots[..], &mut windows[..sought.len() + AHEAD]);
        for (window, &edge) in windows.iter_mut().zip(sought) {
            let (home, own) = self.home(edge);
            *window = [home, own.end - own.start];
        }
        let fetch = |[home, _]: [u32; 2]| {
            prefetch(slots.as_ptr().wrapping_add(home as usize));
            prefetch(slots.as_ptr().wrapping_add(home as usize + WINDOW - 1));
        };
        windows[..AHEAD].iter().copied().for_each(fetch);
        // The searches that are not settled take the places of the windows that have been read.
        let mut open = 0;
        dispatch!(level(), simd => for (at, (&[_, word], child)) in sought.iter().zip(&mut *children).enumerate() {
            fetch(windows[at + AHEAD]);
            let [home, len] = windows[at];
            let window = slots[home as usize..][..WINDOW].as_flattened();
            let holding = |value| u32x8::from_slice(simd, window).simd_eq(value).to_bitmask() & 0x55;
            let found = holding(!word) & ((1 << (2 * len.min(WINDOW as u32))) - 1);
            *child = select_unpredictable(found == 0, ABSENT, !window[(found.trailing_zeros() as usize + 1) % 8]);
            windows[open][0] = at as u32;
            open += usize::from((found | holding(0) | u64::from(len as usize <= WINDOW)) == 0);
        });
        for &[at, _] in &windows[..open] {
            children[at as usize] = !slots[self.probe(sought[at as usize])][1];
        }
    }
}

const _: () = assert!(ABSENT == !0);

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn finding_agrees_with_a_hash_map_for_any_number_of_children() {
        let mut random = fastrand::Rng::with_seed(1);
        for words in [3, 12, 2000] {
            let mut expected = HashMap::new();
            for parent in 0..60 {
                for _ in 0..random.u32(..=parent * parent / 8) {
                    expected.insert([parent, random.u32(..words)], random.u32(..9));
                }
            }
            let edges = expected.iter().map(|(&edge, &child)| (edge, child));
            let table = Edges::new(edges, 61, &Workers::unwatched(1)).unwrap();
            let sought: Vec<_> = (0..61 * words).map(|at| [at % 61, at / 61]).collect();
            let mut found = Vec::new();
            table.find(&sought, &mut found, &mut Vec::new());
            assert!(found.iter().eq(sought.iter().map(|x| expected.get(x).unwrap_or(&ABSENT))));
        }
    }
}
