//! The records of one block, on their way down a partition's trie.

use fearless_simd::dispatch;

use super::occurrence::{Layout, specialized};
use crate::collections::pairs::{ABSENT, Pair};
use crate::count::terms::NO_RANK;

/// Each list has an item for every record that goes on.
#[derive(Default)]
pub struct Frontier {
    /// Documents and classes.
    pub owners: Vec<[u32; 2]>,
    /// The n-gram to come, as a node and a rank.
    pub steps: Vec<Pair>,
    /// That n-gram's own node.
    pub nodes: Vec<u32>,
    /// Places in the block, once some records have stopped.
    places: Vec<u32>,
}

impl Frontier {
    /// Starts with every record's first two words. `document` is the number of the last one so far.
    pub fn start(&mut self, layout: Layout, records: &[u32], document: &mut u32) {
        let len = records.len() / layout.len();
        self.steps.resize(len, [0; 2]);
        self.owners.resize(len, [0; 2]);
        let (steps, owners) = (&mut self.steps[..], &mut self.owners[..]);
        dispatch!(crate::runtime::simd::level(), _ => specialized!(layout => {
            unpack(layout, records, steps, owners);
        }));
        *document = self.owners.iter_mut().fold(*document, |last, owner| {
            owner[0] += last;
            owner[0]
        });
    }

    /// Goes on from the nodes `reached` to the word `n` places after the first, where there is one.
    pub fn resume(&mut self, layout: Layout, records: &[u32], n: usize, reached: &[u32]) {
        let (len, place, mut kept) = (reached.len(), layout.rank(n).0, 0);
        self.places.resize(len, 0);
        let (places, owners) = (&mut self.places[..len], &mut self.owners[..len]);
        let steps = &mut self.steps[..len];
        for (at, (&node, record)) in
            reached.iter().zip(records.chunks_exact(layout.len())).enumerate()
        {
            (places[kept], owners[kept], steps[kept]) =
                (at as u32, owners[at], [node, record[place]]);
            kept += usize::from((node != ABSENT) & (record[place] != NO_RANK));
        }
        self.steps.truncate(kept);
        self.owners.truncate(kept);
    }

    /// Notes where each record has come to since [`Frontier::resume`].
    pub fn suspend(&self, reached: &mut [u32]) {
        reached.fill(ABSENT);
        self.places.iter().zip(&self.nodes).for_each(|(&at, &node)| reached[at as usize] = node);
    }
}

#[inline(always)]
fn unpack(layout: Layout, records: &[u32], steps: &mut [Pair], owners: &mut [[u32; 2]]) {
    let (place, bits) = layout.rank(1);
    for ((step, owner), record) in
        steps.iter_mut().zip(owners).zip(records.chunks_exact(layout.len()))
    {
        let (offset, class, opens_document) = layout.head(record);
        (*step, *owner) = ([offset, record[place] & bits], [opens_document, class]);
    }
}
