//! Step 2: counts the n-grams of one partition in a trie.
//!
//! Terms are nodes of a trie. The partition's words come first, and an n-gram is the node of its
//! first n - 1 words and the rank of its last, so a node always comes after its parent.
//!
//! The first pass over the records counts bigrams, the second trigrams, and so on. After each pass,
//! n-grams below `min_df` are dropped, and their records skipped from then on: an n-gram is in no
//! more documents than its prefix.

use std::ops::Range;
use std::sync::Arc;

use super::assemble::PartitionTerms;
use super::frontier::Frontier;
use super::occurrence::Layout;
use super::trie_order::TrieOrder;
use crate::collections::pairs::{ABSENT, Pair, Pairs};
use crate::count::pruner::{NO_PATTERN, Pruner};
use crate::count::tally::{RECORD_CLASSES, Tally};
use crate::count::terms::NO_PARENT;
use crate::error::Result;
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// One thread's tables, reused from each partition to the next.
pub struct PartitionCounter<'a> {
    layout: Layout,
    pruner: Pruner<'a>,
    /// Each node's edge (its parent, and the rank of its last word) and its pattern.
    edges: Vec<Pair>,
    patterns: Vec<u32>,
    /// The n-grams of the current pass: from an edge to an id, each id's edge, and its counts.
    ids: Pairs,
    candidates: Vec<Pair>,
    tally: Tally,
    /// The ids that become nodes.
    needed: Vec<u32>,
    /// For each record, its node in the previous pass, or [`ABSENT`] if it can grow no longer.
    prefixes: Vec<u32>,
    frontier: Frontier,
    order: TrieOrder,
    buffer: Vec<u32>,
    spill: SpillWriter,
    reservation: Reservation,
}

impl<'a> PartitionCounter<'a> {
    pub fn new(layout: Layout, classes: usize, pruner: Pruner<'a>, memory: &Arc<Memory>) -> Self {
        Self {
            layout,
            pruner,
            edges: Vec::new(),
            patterns: Vec::new(),
            ids: Pairs::with_slots(0),
            candidates: Vec::new(),
            // The classes come mixed, so either all of them use the records, or none.
            tally: Tally::new(if classes <= RECORD_CLASSES { classes } else { 0 }),
            needed: Vec::new(),
            prefixes: Vec::new(),
            frontier: Frontier::default(),
            order: TrieOrder::default(),
            buffer: Vec::new(),
            spill: SpillWriter::new(memory),
            reservation: memory.reserve(),
        }
    }

    /// Counts the records in `blocks`, whose first words have these `ranks` and `word_patterns`.
    pub fn count(
        &mut self,
        ranks: Range<usize>,
        word_patterns: &[u32],
        blocks: Vec<SpillBlock<u32>>,
        workers: &Workers,
    ) -> Result<PartitionTerms> {
        self.edges.clear();
        self.edges.extend(ranks.map(|rank| [NO_PARENT, rank as u32]));
        word_patterns.clone_into(&mut self.patterns);
        self.prefixes.clear();
        for n in 2..=self.layout.width {
            self.count_level(n, &blocks, workers)?;
            self.tally.group();
            self.pruner.select(&self.tally, n, &mut self.needed, &mut self.patterns)?;
            if n < self.layout.width {
                self.renumber_prefixes();
            }
            self.edges.extend(self.needed.iter().map(|&id| self.candidates[id as usize]));
            if self.needed.is_empty() {
                break;
            }
        }
        drop(blocks);
        self.reserve()?;
        let (edges, patterns) = self.order.sort(&self.edges, &self.patterns, word_patterns.len());
        Ok(PartitionTerms {
            edges: self.spill.put(edges)?,
            patterns: self.spill.put(patterns)?,
            terms: patterns.iter().filter(|&&pattern| pattern != NO_PATTERN).count(),
        })
    }

    /// Reserves the memory that is held now, and what sorting the nodes will take.
    fn reserve(&mut self) -> Result<()> {
        let level = self.ids.memory() + size_of_val(&self.candidates[..]) + self.tally.memory();
        let trie = self.edges.len() * (size_of::<(Pair, u32)>() + TrieOrder::BYTES_PER_NODE);
        let bytes = level + trie + size_of_val(&self.prefixes[..]) + self.pruner.memory();
        let remedy = "Raise min_df or memory_limit, or lower n_jobs.";
        self.reservation.resize(bytes, "the n-grams that start with one word", remedy)
    }

    /// One pass: gives every n-gram of `n` words an id, and counts it.
    fn count_level(
        &mut self,
        n: usize,
        blocks: &[SpillBlock<u32>],
        workers: &Workers,
    ) -> Result<()> {
        let (layout, mut document, mut done) = (self.layout, 0, 0);
        let records = blocks.iter().map(SpillBlock::len).sum::<usize>() / layout.len();
        self.ids.reset((2 * records).min(1 << 15));
        self.candidates.clear();
        self.tally.clear();
        for (index, block) in blocks.iter().enumerate() {
            blocks.get(index + 1).inspect(|next| next.prefetch(0..1024));
            let records = &*block.read(&mut self.buffer)?;
            let in_block = done..done + records.len() / layout.len();
            done = in_block.end;
            self.frontier.start(layout, records, &mut document);
            if n > 2 {
                self.frontier.resume(layout, records, n, &self.prefixes[in_block.clone()]);
            }
            self.ids.number(&self.frontier.edges, &mut self.candidates, &mut self.frontier.ids);
            self.tally.reserve(self.candidates.len());
            self.tally.add_each(&self.frontier.ids, &self.frontier.documents);
            match n {
                _ if n == layout.width => {}
                2 => self.prefixes.extend_from_slice(&self.frontier.ids),
                _ => self.frontier.save_prefixes(&mut self.prefixes[in_block]),
            }
            if index % 32 == 31 {
                workers.check()?;
                self.reserve()?;
            }
        }
        Ok(())
    }

    /// Turns each record's prefix from its id in this pass to the node that the id will become.
    fn renumber_prefixes(&mut self) {
        let (nodes, dropped) = (&mut self.buffer, self.candidates.len());
        nodes.clear();
        // A prefix that is already `ABSENT` is clamped to the last entry, with no branch.
        nodes.resize(dropped + 1, ABSENT);
        for (node, &id) in (self.edges.len() as u32..).zip(&self.needed) {
            nodes[id as usize] = node;
        }
        self.prefixes.iter_mut().for_each(|id| *id = nodes[dropped.min(*id as usize)]);
    }
}
