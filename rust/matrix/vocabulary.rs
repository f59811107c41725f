//! Finds a fixed list of terms in a stream of words.
//!
//! The terms form a trie. A node that is a term has its column as its number, so no second look-up
//! is needed. Words and prefixes that are not terms get the numbers after the last column. For the
//! terms "good" and "not good", `good` is node 0, `not` is node 2, and the edge (2, 0) leads to 1.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::letter_trie::{LetterTrie, Walk};
use crate::collections::edges::Edges;
use crate::collections::pairs::{ABSENT, Pair};
use crate::collections::strings::{Index, Strings};
use crate::count::terms::{NO_PARENT, Phrases, Terms};
use crate::error::{Error, Result};
use crate::runtime::simd;
use crate::runtime::workers::Workers;

/// The node of a word that is in no term.
pub const NO_NODE: u32 = ABSENT;

pub struct Vocabulary {
    pub columns: u32,
    max_n: usize,
    words: Arc<Strings>,
    /// Finds a word in `words`, if it has a node. Made when it is first needed.
    index: OnceLock<Index>,
    word_nodes: Vec<u32>,
    trie: Trie,
}

enum Trie {
    /// From a prefix's node and the next word's node to the longer n-gram's node.
    Hashed(Edges),
    Letters(LetterTrie),
}

/// The documents that wait for [`Vocabulary::find_each`], and room for its work.
#[derive(Default)]
pub struct Scratch {
    /// The node of each word, with [`NO_NODE`] after each document, and where each document ends.
    words: Vec<u32>,
    ends: Vec<u32>,
    /// For each n-gram that may go on: its node and its next word, and the position of that word.
    steps: Vec<Pair>,
    positions: Vec<u32>,
    nodes: Vec<u32>,
    searches: Vec<[u32; 2]>,
    walk: Walk,
}

impl Scratch {
    /// Adds a document. `nodes` gives each id its word's node, and an id past its end has none.
    #[inline(always)]
    pub(super) fn push(&mut self, ids: &[u32], nodes: &[u32]) {
        self.words.extend(ids.iter().map(|&id| nodes.get(id as usize).copied().unwrap_or(NO_NODE)));
        self.words.push(NO_NODE);
        self.ends.push(self.words.len() as u32);
    }

    pub(super) fn n_words(&self) -> usize {
        self.words.len()
    }
}

impl Vocabulary {
    /// `terms` are distinct and in column order. Those outside these `lengths` in words never match.
    pub fn new(
        terms: &Terms,
        lengths: RangeInclusive<usize>,
        joiner: Option<u8>,
        workers: &Workers,
    ) -> Result<Self> {
        if terms.len() > i32::MAX as usize {
            return Err(Error::Invalid("a matrix has at most 2,147,483,647 columns".into()));
        }
        let max_n = *lengths.end();
        let phrases = if max_n > 1 { terms.phrases(joiner) } else { Cow::Owned(terms.as_words()) };
        let depths = phrases.inherit(|_| 1_u32, |n| n + 1);
        let (numbers, mut next) = number_nodes(&phrases, &depths, lengths);
        let used = phrases.nodes.iter().zip(&numbers).filter(|(_, node)| **node != NO_NODE);
        let mut word_nodes = vec![NO_NODE; phrases.words.len()];
        for (&[_, rank], &node) in used.clone().filter(|(edge, _)| edge[0] == NO_PARENT) {
            word_nodes[rank as usize] = node;
        }
        if word_nodes.contains(&NO_NODE) {
            for (&[_, rank], _) in used.clone() {
                number_once(&mut word_nodes[rank as usize], &mut next);
            }
        }
        let is_letters = joiner.is_none() && max_n > 1;
        let letters = is_letters.then(|| LetterTrie::new(&phrases, &numbers, &word_nodes, workers));
        let trie = if let Some(letters) = letters.transpose()?.flatten() {
            Trie::Letters(letters)
        } else {
            let edges = used.filter(|(edge, _)| edge[0] != NO_PARENT).map(|(edge, &node)| {
                ([numbers[edge[0] as usize], word_nodes[edge[1] as usize]], node)
            });
            Trie::Hashed(Edges::new(edges, if max_n > 1 { next as usize } else { 0 }, workers)?)
        };
        let (columns, words) = (terms.len() as u32, phrases.words.clone());
        Ok(Self { columns, max_n, words, index: OnceLock::new(), word_nodes, trie })
    }

    pub fn has_phrases(&self) -> bool {
        self.max_n > 1
    }

    pub fn word(&self, word: &[u8]) -> u32 {
        let index = self.index.get_or_init(|| {
            let known = || (0..).zip(&self.word_nodes).filter(|word| *word.1 != NO_NODE);
            let mut index = Index::with_capacity(known().count());
            known().for_each(|(rank, _)| index.insert(&self.words, rank));
            index
        });
        index.find(&self.words, word).map_or(NO_NODE, |id| self.word_nodes[id as usize])
    }

    /// The node of each of `words`. Those from which the terms were counted need no look-up.
    pub fn words(&self, words: &Strings) -> Cow<'_, [u32]> {
        if std::ptr::eq(words, &raw const *self.words) {
            return Cow::Borrowed(&self.word_nodes);
        }
        words.iter().map(|word| self.word(word)).collect()
    }

    /// Appends the column of every occurrence of a term. `nodes` gives each id its word's node.
    #[inline(always)]
    pub fn find(&self, ids: &[u32], nodes: &[u32], scratch: &mut Scratch, columns: &mut Vec<u32>) {
        scratch.push(ids, nodes);
        self.find_each(scratch, std::slice::from_mut(columns));
    }

    /// Takes the documents out of `scratch`, and appends the columns of each to one of `rows`.
    pub(super) fn find_each(&self, scratch: &mut Scratch, rows: &mut [Vec<u32>]) {
        dispatch!(simd::level(), simd => {
            let Scratch { words, ends, nodes, walk, .. } = scratch;
            self.append_by_position(simd, words, ends, rows);
            match &self.trie {
                _ if self.max_n == 1 => {}
                Trie::Hashed(edges) => self.find_hashed(simd, edges, scratch, rows),
                Trie::Letters(trie) => {
                    trie.start(words, walk);
                    for n in 2..=self.max_n.min(words.len()) {
                        trie.step(words, n, walk, nodes);
                        if !self.append_by_position(simd, nodes, ends, rows) {
                            break;
                        }
                    }
                }
            }
        });
        scratch.words.clear();
        scratch.ends.clear();
    }

    /// `nodes` has the n-gram that starts at each position. Returns whether there was any.
    #[inline(always)]
    fn append_by_position<S: Simd>(
        &self,
        simd: S,
        nodes: &[u32],
        ends: &[u32],
        rows: &mut [Vec<u32>],
    ) -> bool {
        let mut start = 0;
        for (&end, row) in ends.iter().zip(rows) {
            let end = nodes.len().min(end as usize);
            self.append_terms(simd, &nodes[start..end], row);
            start = end;
        }
        nodes.iter().any(|&node| node != NO_NODE)
    }

    /// Appends those of `nodes` that are terms.
    #[inline(always)]
    fn append_terms<S: Simd>(&self, simd: S, nodes: &[u32], row: &mut Vec<u32>) {
        let (mut len, vectors) = (row.len(), nodes.chunks_exact(S::u32s::LEN));
        row.resize(len + nodes.len(), 0);
        let rest = vectors.remainder();
        for vector in vectors {
            let vector = S::u32s::from_slice(simd, vector);
            let is_term = vector.simd_lt(self.columns);
            vector.compress(is_term).store_slice(&mut row[len..len + S::u32s::LEN]);
            len += is_term.to_bitmask().count_ones() as usize;
        }
        for &node in rest {
            row[len] = node;
            len += usize::from(node < self.columns);
        }
        row.truncate(len);
    }

    /// Finds the n-grams one length at a time, and drops those that cannot grow.
    #[inline(always)]
    fn find_hashed<S: Simd>(
        &self,
        simd: S,
        edges: &Edges,
        scratch: &mut Scratch,
        rows: &mut [Vec<u32>],
    ) {
        let Scratch { words, ends, steps, positions, nodes: reached, searches, .. } = scratch;
        words[..words.len().saturating_sub(1)].clone_into(reached);
        positions.clear();
        positions.extend(0..reached.len() as u32);
        for _ in 2..=self.max_n {
            steps.resize(reached.len(), [0; 2]);
            let (room, positions, mut kept) = (&mut steps[..], &mut positions[..reached.len()], 0);
            for (at, &node) in reached.iter().enumerate() {
                let next = positions[at] + 1;
                let word = words[next as usize];
                (room[kept], positions[kept]) = ([node, word], next);
                kept += usize::from((node != NO_NODE) & (word != NO_NODE));
            }
            if kept == 0 {
                break;
            }
            edges.find(&steps[..kept], reached, searches);
            let mut start = 0;
            for (&end, row) in ends.iter().zip(&mut *rows) {
                let len = positions[start..kept].partition_point(|&position| position < end);
                self.append_terms(simd, &reached[start..start + len], row);
                start += len;
            }
        }
    }
}

/// Renumbers the nodes of `phrases`. A term of the right length gets its column, a prefix of one
/// gets a later number, and any other node [`NO_NODE`]. Also returns the first unused number.
fn number_nodes(
    phrases: &Phrases,
    depths: &[u32],
    lengths: RangeInclusive<usize>,
) -> (Vec<u32>, u32) {
    let (mut numbers, mut next) = (vec![NO_NODE; depths.len()], phrases.terms().len() as u32);
    for (column, node) in (0..).zip(phrases.terms()) {
        if lengths.contains(&(depths[node as usize] as usize)) {
            numbers[node as usize] = column;
        }
    }
    for (node, &[parent, _]) in phrases.nodes.iter().enumerate().rev() {
        if numbers[node] != NO_NODE && parent != NO_PARENT {
            number_once(&mut numbers[parent as usize], &mut next);
        }
    }
    (numbers, next)
}

/// Gives `node` the `next` number, unless it has one.
fn number_once(node: &mut u32, next: &mut u32) {
    if *node == NO_NODE {
        *node = std::mem::replace(next, *next + 1);
    }
}
