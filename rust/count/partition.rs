//! Counts the n-grams of one partition, and writes its terms in order.
//!
//! Terms are nodes of a trie. The partition's words are nodes `0..words.len()`, and an n-gram is
//! its first n - 1 words' node and its last word's rank. A space sorts below every byte of a word,
//! so walking the trie by rank gives the code-point order of the terms' strings.

use std::ops::Range;

use super::table::{Part, PartWriter};
use super::tally::Tally;
use super::words::NO_RANK;
use super::{Tokens, Wanted};
use crate::branchless::{extend_if, retain_if};
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::Lease;
use crate::pairs::Pairs;
use crate::simd::prefetch;
use crate::spool::Block;

/// The start of a record: its first word's offset in the partition, its class, and whether it is
/// its document's first record in this partition.
#[derive(Clone, Copy)]
pub struct Head(pub u32);

impl Head {
    pub const MOST_WORDS: usize = 1 << 15;

    #[inline(always)]
    pub fn new(offset: u16, class: u32, opens_document: bool) -> Self {
        Self(class << 16 | u32::from(offset) << 1 | u32::from(opens_document))
    }

    fn class(self) -> u16 {
        (self.0 >> 16) as u16
    }

    fn offset(self) -> u32 {
        (self.0 & 0xFFFF) >> 1
    }

    fn opens_document(self) -> u32 {
        self.0 & 1
    }
}

#[derive(Clone, Copy)]
struct Edge {
    /// The parent's node, then the last word's rank.
    key: u64,
    node: u32,
}

/// A record on its way down the trie.
#[derive(Clone, Copy)]
struct Open {
    node: u32,
    /// Its position in its block.
    start: u32,
    document: u32,
    class: u16,
}

pub struct Counter<'a> {
    tokens: &'a Tokens,
    word_df: &'a [u64],
    wanted: Wanted,
    trie: Pairs,
    edges: Vec<Edge>,
    tally: Tally,
    open: Vec<Open>,
    missed: Vec<u32>,
    /// For each node, the position in the sorted `edges` of its first child, if it has one.
    first_child: Vec<u32>,
    buffer: Vec<u32>,
    writer: PartWriter,
    lease: Lease,
}

impl<'a> Counter<'a> {
    pub fn new(tokens: &'a Tokens, word_df: &'a [u64], wanted: Wanted) -> Self {
        Self {
            tokens,
            word_df,
            wanted,
            trie: Pairs::with_slots(0),
            edges: Vec::new(),
            tally: Tally::new(tokens.n_docs.len()),
            first_child: Vec::new(),
            open: Vec::new(),
            missed: Vec::new(),
            buffer: Vec::new(),
            writer: PartWriter::new(&tokens.memory),
            lease: tokens.memory.lease(),
        }
    }

    pub fn count(
        &mut self,
        words: Range<usize>,
        blocks: Vec<Block<u32>>,
        crew: &Crew,
    ) -> Result<Part> {
        let width = self.wanted.max_n;
        let records = blocks.iter().map(Block::len).sum::<usize>() / width;
        self.trie.reset((2 * records).min(1 << 15) * (width - 1).min(4));
        self.edges.clear();
        self.tally.clear();
        let (mut buffer, mut document) = (std::mem::take(&mut self.buffer), 0);
        let mut blocks = blocks.into_iter().enumerate().peekable();
        while let Some((index, block)) = blocks.next() {
            blocks.peek().inspect(|(_, next)| next.prefetch());
            self.add(block.read(&mut buffer)?, words.len() as u32, &mut document)?;
            if index % 32 == 31 {
                crew.check()?;
                self.account()?;
            }
        }
        self.buffer = buffer;
        self.write(words);
        self.account()?;
        self.writer.finish()
    }

    fn account(&mut self) -> Result<()> {
        let edges = self.edges.capacity() * (size_of::<Edge>() + 16);
        let tally = self.tally.memory().max(self.tally.memory_for(self.edges.len(), 0));
        let bytes = self.trie.memory() + edges + tally + self.writer.memory();
        let remedy = "Raise min_df or memory_limit, lower n_jobs, or use fewer classes.";
        self.lease.resize(bytes, "the n-grams that start with one word", remedy)
    }

    /// Takes a block one n at a time, in loops that have no branch on the data, and so overlap
    /// their cache misses. Only n-grams that are not in their home slots are looked for singly.
    fn add(&mut self, records: &[u32], first_ngram: u32, document: &mut u32) -> Result<()> {
        let width = self.wanted.max_n;
        self.open.clear();
        self.open.extend(records.chunks_exact(width).zip((0..).step_by(width)).map(
            |(record, start)| {
                let head = Head(record[0]);
                *document += head.opens_document();
                Open { node: head.offset(), start, document: *document, class: head.class() }
            },
        ));
        for n in 1..width {
            let Self { trie, edges, open, missed, .. } = self;
            let rank = |open: &Open| records[open.start as usize + n];
            if n > 1 {
                retain_if(open, |open| rank(open) != NO_RANK);
            }
            missed.clear();
            extend_if(
                missed,
                open.iter_mut().enumerate().map(|(at, open)| {
                    let (found, node) = trie.at_home(open.node, rank(open));
                    open.node = std::hint::select_unpredictable(found, node, open.node);
                    (at as u32, !found)
                }),
            );
            for &at in &*missed {
                let open = &mut open[at as usize];
                let key = u64::from(open.node) << 32 | u64::from(rank(open));
                open.node = trie.intern(open.node, rank(open), || {
                    let node = first_ngram + edges.len() as u32;
                    edges.push(Edge { key, node });
                    node
                });
            }
            // With hundreds of classes, a few blocks could take all the memory there is.
            if self.tally.memory_for(self.edges.len(), 0) > self.lease.bytes() {
                self.account()?;
            }
            let Self { edges, tally, open, .. } = self;
            tally.reserve(edges.len(), 0);
            tally.add(open.iter().map(|open| (open.node - first_ngram, open.class, open.document)));
        }
        Ok(())
    }

    fn write(&mut self, words: Range<usize>) {
        let first_ngram = words.len() as u32;
        self.first_child.clear();
        self.first_child.resize(words.len() + self.edges.len(), u32::MAX);
        if self.wanted.min_df > 1 {
            self.edges.retain(|edge| self.tally.df(edge.node - first_ngram) >= self.wanted.min_df);
        }
        self.edges.sort_unstable_by_key(|edge| edge.key);
        let table = &self.tokens.words;
        for (at, edge) in self.edges.iter().enumerate().rev() {
            self.first_child[(edge.key >> 32) as usize] = at as u32;
            prefetch(table.terms.get(edge.key as u32 as usize).as_ptr());
        }
        let mut term = Vec::new();
        for (node, rank) in words.enumerate() {
            term.clear();
            term.extend_from_slice(table.terms.get(rank));
            if self.wanted.keeps(1, self.word_df[rank]) {
                self.writer.push(&term, table.counts(rank));
            }
            self.write_children(node as u32, first_ngram, 2, &mut term);
        }
    }

    /// Writes the `n`-grams that extend `parent`, whose string is `term`, and all below them.
    fn write_children(&mut self, parent: u32, first_ngram: u32, n: usize, term: &mut Vec<u8>) {
        let mut at = self.first_child[parent as usize] as usize;
        let length = term.len();
        while let Some(&edge) = self.edges.get(at).filter(|edge| (edge.key >> 32) as u32 == parent)
        {
            term.truncate(length);
            term.push(b' ');
            self.tokens.words.terms.append_to(edge.key as u32 as usize, term);
            let id = edge.node - first_ngram;
            if self.wanted.keeps(n, self.tally.df(id)) {
                self.writer.push(term, self.tally.counts(id));
            }
            if n < self.wanted.max_n {
                self.write_children(edge.node, first_ngram, n + 1, term);
            }
            at += 1;
        }
    }
}
