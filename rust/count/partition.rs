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
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::Lease;
use crate::pairs::Pairs;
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

    fn class(self) -> usize {
        self.0 as usize >> 16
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

pub struct Counter<'a> {
    tokens: &'a Tokens,
    word_df: &'a [u64],
    wanted: Wanted,
    trie: Pairs,
    edges: Vec<Edge>,
    tally: Tally,
    df: Vec<u32>,
    /// For each node, the position in the sorted `edges` of its first child, if it has one.
    first_child: Vec<u32>,
    /// The position among the terms, and the node, of each n-gram and of each word that is kept.
    kept: [Vec<(u32, u32)>; 2],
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
            tally: Tally::default(),
            df: Vec::new(),
            first_child: Vec::new(),
            kept: Default::default(),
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
        for (index, block) in blocks.into_iter().enumerate() {
            let records = block.read(&mut buffer)?;
            match width {
                2 => self.add(records, 2, words.len(), &mut document),
                3 => self.add(records, 3, words.len(), &mut document),
                _ => self.add(records, width, words.len(), &mut document),
            }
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
        let bytes = self.trie.memory() + edges + self.tally.memory() + self.writer.memory();
        let remedy = "Raise min_df or memory_limit, or lower n_jobs.";
        self.lease.resize(bytes, "the n-grams that start with one word", remedy)
    }

    #[inline(always)]
    fn add(&mut self, records: &[u32], width: usize, words: usize, document: &mut u32) {
        for record in records.chunks_exact(width) {
            let head = Head(record[0]);
            *document += head.opens_document();
            let mut node = head.offset();
            for &rank in record[1..].iter().take_while(|&&rank| rank != NO_RANK) {
                let key = u64::from(node) << 32 | u64::from(rank);
                node = self.trie.intern(node, rank, || {
                    let node = (words + self.edges.len()) as u32;
                    self.edges.push(Edge { key, node });
                    node
                });
                self.tally.add(head.class(), *document, node);
            }
        }
    }

    fn write(&mut self, words: Range<usize>) {
        let nodes = words.len() + self.edges.len();
        self.tally.total_df(nodes, &mut self.df);
        self.edges.retain(|edge| u64::from(self.df[edge.node as usize]) >= self.wanted.min_df);
        self.edges.sort_unstable_by_key(|edge| edge.key);
        self.first_child.clear();
        self.first_child.resize(nodes, u32::MAX);
        for (at, edge) in self.edges.iter().enumerate().rev() {
            self.first_child[(edge.key >> 32) as usize] = at as u32;
        }

        self.kept.iter_mut().for_each(Vec::clear);
        let table = &self.tokens.words;
        let mut term = Vec::new();
        for (node, rank) in words.enumerate() {
            term.clear();
            term.extend_from_slice(table.terms.get(rank));
            if self.wanted.keeps(1, self.word_df[rank]) {
                self.kept[1].push((self.writer.terms.len() as u32, rank as u32));
                self.writer.terms.push(&term);
            }
            self.write_children(node as u32, 2, &mut term);
        }

        let [ngrams, words] = &self.kept;
        for (class, row) in self.tally.rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
            let counts = ngrams.iter().map(|&(term, node)| {
                let cell = row.get(node as usize).copied().unwrap_or_default();
                let carries = self.tally.carries(class).filter(|&id| id == node).count() as u64;
                (term, cell.df(), cell.tf() + (carries << 32))
            });
            self.writer.add(class, counts);
        }
        let width = table.terms.len().max(1);
        for (class, (df, tf)) in table.df.chunks(width).zip(table.tf.chunks(width)).enumerate() {
            let counts = words.iter().map(|&(term, rank)| (term, rank as usize));
            self.writer
                .add(class, counts.map(|(term, rank)| (term, df[rank] as u32, tf[rank] as u64)));
        }
    }

    /// Writes the `n`-grams that extend `parent`, whose string is `term`, and all below them.
    fn write_children(&mut self, parent: u32, n: usize, term: &mut Vec<u8>) {
        let mut at = self.first_child[parent as usize] as usize;
        let length = term.len();
        while let Some(&edge) = self.edges.get(at).filter(|edge| (edge.key >> 32) as u32 == parent)
        {
            term.truncate(length);
            term.push(b' ');
            term.extend_from_slice(self.tokens.words.terms.get(edge.key as u32 as usize));
            if self.wanted.keeps(n, u64::from(self.df[edge.node as usize])) {
                self.kept[0].push((self.writer.terms.len() as u32, edge.node));
                self.writer.terms.push(term);
            }
            if n < self.wanted.max_n {
                self.write_children(edge.node, n + 1, term);
            }
            at += 1;
        }
    }
}
