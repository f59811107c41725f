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

use super::assemble::{PartitionTerms, TermWriter};
use super::frontier::Frontier;
use super::occurrence::Layout;
use super::trie_order::TrieOrder;
use crate::collections::pairs::{ABSENT, Pair, Pairs};
use crate::count::tally::Tally;
use crate::count::terms::NO_PARENT;
use crate::count::{DenseCounts, TermFilter};
use crate::error::Result;
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::SpillBlock;
use crate::runtime::workers::Workers;

/// One thread's tables, reused from each partition to the next.
pub struct PartitionCounter<'a> {
    words: &'a DenseCounts,
    layout: Layout,
    filter: TermFilter<'a>,
    /// From an edge to its node, for the n-grams of the current pass only.
    level: Pairs,
    /// Each node's edge: its parent, and the rank of its last word.
    edges: Vec<Pair>,
    /// Each node's DF and TF. Those of single words are in `words` instead.
    tally: Tally,
    /// For each record, its node in the previous pass, or [`ABSENT`] if it can grow no longer.
    prefixes: Vec<u32>,
    frontier: Frontier,
    order: TrieOrder,
    buffer: Vec<u32>,
    writer: TermWriter,
    reservation: Reservation,
}

impl<'a> PartitionCounter<'a> {
    pub fn new(
        words: &'a DenseCounts,
        layout: Layout,
        filter: TermFilter<'a>,
        memory: &Arc<Memory>,
    ) -> Self {
        Self {
            words,
            layout,
            filter,
            level: Pairs::with_slots(0),
            edges: Vec::new(),
            tally: Tally::new(words.classes),
            prefixes: Vec::new(),
            frontier: Frontier::default(),
            order: TrieOrder::default(),
            buffer: Vec::new(),
            writer: TermWriter::new(memory),
            reservation: memory.reserve(),
        }
    }

    /// Counts the records in `blocks`, whose first words have the ranks `words`.
    pub fn count(
        &mut self,
        words: Range<usize>,
        blocks: Vec<SpillBlock<u32>>,
        workers: &Workers,
    ) -> Result<PartitionTerms> {
        let records = blocks.iter().map(SpillBlock::len).sum::<usize>() / self.layout.len();
        self.edges.clear();
        self.edges.extend(words.clone().map(|rank| [NO_PARENT, rank as u32]));
        self.tally.truncate(0);
        self.prefixes.clear();
        for n in 2..=self.layout.width {
            let first = self.edges.len();
            self.level.reset((2 * records).min(1 << 15));
            self.count_level(n, &blocks, workers)?;
            if n == self.layout.width {
                self.prefixes.clear();
            }
            self.prune(first);
            if self.edges.len() == first {
                break;
            }
        }
        drop(blocks);
        let nodes = self.edges.len();
        self.reserve(TrieOrder::memory_for(nodes) + TermWriter::memory_for(nodes))?;
        self.write(words.len());
        self.reserve(TrieOrder::memory_for(nodes))?;
        self.writer.finish()
    }

    /// Reserves the memory that is held now, and `more` bytes.
    fn reserve(&mut self, more: usize) -> Result<()> {
        let tally = self.tally.memory().max(self.tally.memory_for(self.edges.len(), 0));
        let trie = self.level.memory() + size_of_val(&self.edges[..]);
        let bytes = trie + tally + size_of_val(&self.prefixes[..]) + self.writer.memory();
        let remedy = "Raise min_df or memory_limit, lower n_jobs, or use fewer classes.";
        self.reservation.resize(bytes + more, "the n-grams that start with one word", remedy)
    }

    /// One pass: gives every n-gram of `n` words a node, and counts it.
    fn count_level(
        &mut self,
        n: usize,
        blocks: &[SpillBlock<u32>],
        workers: &Workers,
    ) -> Result<()> {
        let (layout, mut document, mut done) = (self.layout, 0, 0);
        for (index, block) in blocks.iter().enumerate() {
            blocks.get(index + 1).inspect(|next| next.prefetch(0..1024));
            let records = block.read(&mut self.buffer)?;
            let in_block = done..done + records.len() / layout.len();
            done = in_block.end;
            self.frontier.start(layout, records, &mut document);
            if n > 2 {
                self.frontier.resume(layout, records, n, &self.prefixes[in_block.clone()]);
            }
            self.level.number(&self.frontier.edges, &mut self.edges, &mut self.frontier.nodes);
            // With hundreds of classes, a few blocks could take all the memory there is.
            if index % 32 == 31
                || self.tally.memory_for(self.edges.len(), 0) > self.reservation.bytes()
            {
                workers.check()?;
                self.reserve(0)?;
            }
            self.tally.reserve(self.edges.len(), 0);
            self.tally.add_each(&self.frontier.nodes, &self.frontier.documents);
            match n {
                _ if n == layout.width => {}
                2 => self.prefixes.extend_from_slice(&self.frontier.nodes),
                _ => self.frontier.save_prefixes(&mut self.prefixes[in_block]),
            }
        }
        Ok(())
    }

    /// Drops the nodes from `first` on that fall short of `min_df`, and closes their gaps.
    fn prune(&mut self, first: usize) {
        if self.filter.min_df <= 1 {
            return;
        }
        let (renumbered, mut kept) = (&mut self.buffer, first);
        renumbered.clear();
        for node in first..self.edges.len() {
            let df_in = |class| self.tally.df_in(node as u32, class);
            if !self.filter.is_frequent(self.tally.df(node as u32), df_in) {
                renumbered.push(ABSENT);
                continue;
            }
            self.edges[kept] = self.edges[node];
            self.tally.renumber(node as u32, kept as u32);
            renumbered.push(kept as u32);
            kept += 1;
        }
        self.edges.truncate(kept);
        self.tally.truncate(kept);
        // A prefix that is already `ABSENT` is clamped to this last entry, with no branch.
        renumbered.push(ABSENT);
        let new =
            |node: u32| renumbered[(node as usize).wrapping_sub(first).min(renumbered.len() - 1)];
        self.prefixes.iter_mut().for_each(|node| *node = new(*node));
    }

    /// Hands the nodes to the writer in sorted order. The first `roots` are the single words.
    fn write(&mut self, roots: usize) {
        let Self { edges, tally, filter, order, writer, .. } = self;
        for sorted in order.sort(edges, roots) {
            let (n, rank) = (sorted.n as usize, sorted.edge[1] as usize);
            writer.push_node(sorted.edge);
            if n == 1 {
                let counts = || self.words.counts(rank);
                if filter.keeps(1, || counts().map(|(df, _)| u64::from(df)).sum()) {
                    writer.push_term(counts());
                }
            } else if filter.keeps(n, || tally.df(sorted.node)) {
                writer.push_term(tally.counts(sorted.node));
            }
        }
    }
}
