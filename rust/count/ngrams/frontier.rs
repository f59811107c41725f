//! The occurrences of one block, each about to grow by one word.
//!
//! Every pass over a partition unpacks a block of records into the arrays here. Each step of the
//! pass is then one loop over an array, with no branch on the data.

use fearless_simd::dispatch;

use super::occurrence::{Layout, specialized};
use crate::collections::pairs::{ABSENT, Pair};
use crate::count::tally::Document;

/// Parallel arrays, with one entry for each occurrence that can still grow into a longer n-gram.
#[derive(Default)]
pub struct Frontier {
    pub documents: Vec<Document>,
    /// The longer n-gram, as the node of its prefix and the rank of its last word.
    pub edges: Vec<Pair>,
    /// The longer n-gram's own id, which the caller looks up.
    pub ids: Vec<u32>,
    /// The index of the occurrence's record in the block. Only [`Frontier::resume`] sets it.
    record_indices: Vec<u32>,
}

impl Frontier {
    /// Fills the arrays with the bigram of every record. Documents are numbered on from
    /// `last_document`, which is updated for the next block.
    pub fn start(&mut self, layout: Layout, records: &[u32], last_document: &mut u32) {
        let len = records.len() / layout.len();
        self.edges.resize(len, [0; 2]);
        self.documents.resize(len, Document::default());
        let (edges, documents) = (&mut self.edges[..], &mut self.documents[..]);
        dispatch!(crate::runtime::simd::level(), _ => specialized!(layout => {
            unpack(layout, records, edges, documents);
        }));
        *last_document = self.documents.iter_mut().fold(*last_document, |last, document| {
            document.number += last;
            document.number
        });
    }

    /// After [`Frontier::start`], swaps the bigrams for n-grams of `n` words. `prefixes` has the
    /// node of each record's first `n - 1` words. Records with no such node, or no more words, go.
    pub fn resume(&mut self, layout: Layout, records: &[u32], n: usize, prefixes: &[u32]) {
        let (len, word, mut kept) = (prefixes.len(), layout.field(n - 1), 0);
        self.record_indices.resize(len, 0);
        let (indices, documents) = (&mut self.record_indices[..len], &mut self.documents[..len]);
        let edges = &mut self.edges[..len];
        for (at, (&prefix, record)) in
            prefixes.iter().zip(records.chunks_exact(layout.len())).enumerate()
        {
            (indices[kept], documents[kept], edges[kept]) =
                (at as u32, documents[at], [prefix, word.of(record)]);
            kept += usize::from((prefix != ABSENT) & (word.of(record) != word.mask));
        }
        self.edges.truncate(kept);
        self.documents.truncate(kept);
    }

    /// After [`Frontier::resume`], stores each record's id as its prefix for the next pass.
    pub fn save_prefixes(&self, prefixes: &mut [u32]) {
        prefixes.fill(ABSENT);
        self.record_indices.iter().zip(&self.ids).for_each(|(&at, &id)| prefixes[at as usize] = id);
    }
}

/// A document's `number` is left as 1 where a new one opens and 0 elsewhere, for a running sum.
#[inline(always)]
fn unpack(layout: Layout, records: &[u32], edges: &mut [Pair], documents: &mut [Document]) {
    let word = layout.field(1);
    for ((edge, document), record) in
        edges.iter_mut().zip(documents).zip(records.chunks_exact(layout.len()))
    {
        let head = layout.head(record);
        // A partition's words are the first nodes of its trie, so a word's offset is its node.
        *edge = [head.offset, word.of(record)];
        *document = Document { number: head.opens_document.into(), class: head.class };
    }
}
