//! Counts the n-grams of one partition, and writes its terms in order.
//!
//! Terms are nodes of a trie. The partition's words come first, and an n-gram is the node of its
//! first n - 1 words and the rank of its last, so a node always comes after its parent.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::dispatch;

use super::part::{Part, PartWriter};
use super::record::{Layout, specialized};
use super::tally::Tally;
use super::walk::Walk;
use super::{Table, Wanted};
use crate::branchless::extend_if;
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::{Lease, Memory};
use crate::pairs::{Pair, Pairs};
use crate::spool::Block;
use crate::terms::NO_RANK;

pub struct Counter<'a> {
    words: &'a Table,
    layout: Layout,
    wanted: Wanted,
    trie: Pairs,
    /// Each node's parent and rank. Those of the words mean nothing.
    edges: Vec<Pair>,
    /// By node.
    tally: Tally,
    open: Open,
    walk: Walk,
    buffer: Vec<u32>,
    writer: PartWriter,
    lease: Lease,
}

/// The records of a block on their way down the trie, with an item for each in every list.
#[derive(Default)]
struct Open {
    /// Positions in the block, counted in records.
    records: Vec<u32>,
    /// Documents and classes.
    owners: Vec<[u32; 2]>,
    /// The n-gram to come, as a node and a rank.
    steps: Vec<Pair>,
    nodes: Vec<u32>,
}

impl Open {
    /// Starts with every record's first two words. `document` is the number of the last one so far.
    #[inline(always)]
    fn start(&mut self, layout: Layout, records: &[u32], document: &mut u32) {
        let (len, (place, bits)) = (records.len() / layout.len(), layout.rank(1));
        self.steps.resize(len, [0; 2]);
        self.owners.resize(len, [0; 2]);
        let lists = self.steps.iter_mut().zip(&mut self.owners);
        for ((step, owner), record) in lists.zip(records.chunks_exact(layout.len())) {
            let (offset, class, opens_document) = layout.head(record);
            (*step, *owner) = ([offset, record[place] & bits], [opens_document, class]);
        }
        *document = self.owners.iter_mut().fold(*document, |last, owner| {
            owner[0] += last;
            owner[0]
        });
        self.records.clear();
        self.records.extend(0..if layout.width > 2 { len as u32 } else { 0 });
    }

    /// Goes on to the word `n` places after the first, with the records that have one.
    fn advance(&mut self, layout: Layout, block: &[u32], n: usize) {
        let (len, place, mut kept) = (self.nodes.len(), layout.rank(n).0, 0);
        let (records, owners) = (&mut self.records[..len], &mut self.owners[..len]);
        let steps = &mut self.steps[..len];
        for (at, &node) in self.nodes.iter().enumerate() {
            let rank = block[records[at] as usize * layout.len() + place];
            (records[kept], owners[kept], steps[kept]) = (records[at], owners[at], [node, rank]);
            kept += usize::from(rank != NO_RANK);
        }
        self.steps.truncate(kept);
    }
}

impl<'a> Counter<'a> {
    pub fn new(words: &'a Table, layout: Layout, wanted: Wanted, memory: &Arc<Memory>) -> Self {
        Self {
            words,
            layout,
            wanted,
            trie: Pairs::with_slots(0),
            edges: Vec::new(),
            tally: Tally::new(words.classes),
            open: Open::default(),
            walk: Walk::default(),
            buffer: Vec::new(),
            writer: PartWriter::new(memory),
            lease: memory.lease(),
        }
    }

    pub fn count(
        &mut self,
        words: Range<usize>,
        blocks: Vec<Block<u32>>,
        crew: &Crew,
    ) -> Result<Part> {
        let layout = self.layout;
        let records = blocks.iter().map(Block::len).sum::<usize>() / layout.len();
        self.trie.reset((2 * records).min(1 << 15) * (layout.width - 1).min(4));
        self.edges.clear();
        self.edges.resize(words.len(), [0; 2]);
        self.tally.clear();
        let (mut buffer, mut document) = (std::mem::take(&mut self.buffer), 0);
        let mut blocks = blocks.into_iter().enumerate().peekable();
        while let Some((index, block)) = blocks.next() {
            blocks.peek().inspect(|(_, next)| next.prefetch(0..1024));
            let records = block.read(&mut buffer)?;
            dispatch!(crate::simd::level(), _ => specialized!(layout => {
                self.open.start(layout, records, &mut document);
            }));
            self.add(records)?;
            if index % 32 == 31 {
                crew.check()?;
                self.account()?;
            }
        }
        self.buffer = buffer;
        specialized!(layout => self.write(words, layout.width));
        self.account()?;
        self.writer.finish()
    }

    fn account(&mut self) -> Result<()> {
        let nodes = self.edges.len();
        let tally = self.tally.memory().max(self.tally.memory_for(nodes, 0));
        let trie = self.trie.memory() + size_of_val(&self.edges[..]) + Walk::memory_for(nodes);
        let bytes = trie + tally + self.writer.memory();
        let remedy = "Raise min_df or memory_limit, lower n_jobs, or use fewer classes.";
        self.lease.resize(bytes, "the n-grams that start with one word", remedy)
    }

    /// Takes a block one n at a time, in loops that have no branch on the data, and so overlap
    /// their cache misses.
    fn add(&mut self, records: &[u32]) -> Result<()> {
        for n in 1..self.layout.width {
            if n > 1 {
                self.open.advance(self.layout, records, n);
            }
            self.trie.number(&self.open.steps, &mut self.edges, &mut self.open.nodes);
            // With hundreds of classes, a few blocks could take all the memory there is.
            if self.tally.memory_for(self.edges.len(), 0) > self.lease.bytes() {
                self.account()?;
            }
            self.tally.reserve(self.edges.len(), 0);
            self.tally.add_each(&self.open.nodes, &self.open.owners);
        }
        Ok(())
    }

    #[inline(always)]
    fn write(&mut self, words: Range<usize>, width: usize) {
        let Self { edges, tally, wanted, walk, writer, open: Open { nodes, .. }, .. } = self;
        let ngrams = words.len() as u32..edges.len() as u32;
        nodes.clear();
        if wanted.min_df > 1 {
            extend_if(nodes, ngrams.map(|node| (node, tally.df(node) >= wanted.min_df)));
        } else {
            nodes.extend(ngrams);
        }
        let mut path = vec![NO_RANK; width];
        for visit in walk.through(edges, words.len(), nodes) {
            let n = visit.n as usize;
            path[n - 1] = visit.rank;
            if n == 1 {
                path[0] += words.start as u32;
            }
            let ranks = (0..width).map(|at| path[at] | u32::from(at >= n).wrapping_neg());
            if n == 1 {
                let counts = || self.words.counts(path[0] as usize);
                if wanted.keeps(1, || counts().map(|(df, _)| u64::from(df)).sum()) {
                    writer.push(ranks, counts());
                }
            } else if wanted.keeps(n, || tally.df(visit.node)) {
                writer.push(ranks, tally.counts(visit.node));
            }
        }
    }
}
