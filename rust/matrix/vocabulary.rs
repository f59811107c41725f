//! Finds a fixed list of terms in a stream of words.
//!
//! The terms form a trie. A node that is a term is numbered by its column, so finding it is all
//! the work. Words and prefixes that are no terms get the numbers after the last column.

use std::sync::Arc;

use crate::branchless::extend_if;
use crate::crew::Crew;
use crate::error::{Error, Result};
use crate::pairs::{ABSENT, Pair, Pairs};
use crate::strings::{Index, Strings};
use crate::terms::{NO_RANK, Phrases, Terms};

/// The node of a word that is in no term.
pub const NO_NODE: u32 = ABSENT;

/// Terms whose slots are fetched together, before the first of them is inserted.
const GROUP: usize = 32;

pub struct Vocabulary {
    columns: u32,
    nodes: u32,
    max_n: usize,
    words: Arc<Strings>,
    /// Of the words that have a node.
    index: Index,
    word_nodes: Vec<u32>,
    trie: Pairs,
}

/// Reusable room for [`Vocabulary::find`].
#[derive(Default)]
pub struct Scratch {
    words: Vec<u32>,
    /// For each n-gram that may go on: its node and its next word, and the position of that word.
    steps: Vec<Pair>,
    positions: Vec<u32>,
    nodes: Vec<u32>,
    searches: Vec<[u32; 2]>,
}

impl Vocabulary {
    /// `terms` are distinct and in column order. Those outside `min_n..=max_n` words never match.
    pub fn new(terms: &Terms, min_n: usize, max_n: usize, crew: &Crew) -> Result<Self> {
        if terms.len() > i32::MAX as usize {
            return Err(Error::Invalid("a matrix has at most 2,147,483,647 columns".into()));
        }
        let phrases = terms.phrases(max_n);
        let mut by_length: Vec<Vec<u32>> = vec![Vec::new(); phrases.width + 1];
        for (column, ranks) in (0..).zip(phrases.iter()) {
            let n = ranks.iter().filter(|&&rank| rank != NO_RANK).count();
            by_length[if (min_n..=max_n).contains(&n) { n } else { 0 }].push(column);
        }
        let n_phrases: usize = by_length[2..].iter().map(Vec::len).sum();
        let mut vocabulary = Self {
            columns: terms.len() as u32,
            nodes: terms.len() as u32,
            max_n,
            words: phrases.words.clone(),
            index: Index::with_capacity(by_length[1].len()),
            word_nodes: vec![NO_NODE; phrases.words.len()],
            // Most lookups in a small vocabulary miss, and a miss is cheap only in a sparse table.
            trie: Pairs::with_slots(
                (16 * n_phrases).min(1 << 16).max((4 * n_phrases).min(1 << 20)).max(2 * n_phrases),
            ),
        };
        for &column in &by_length[1] {
            let word = &mut vocabulary.word_nodes[phrases.get(column as usize)[0] as usize];
            if std::mem::replace(word, column) != NO_NODE {
                return Err(Error::Invalid("the vocabulary repeats a term".into()));
            }
        }
        // Shorter terms first, so that a prefix that is a term already has its column.
        for (n, columns) in by_length.iter().enumerate().skip(2) {
            for columns in columns.chunks(GROUP << 10) {
                crew.check()?;
                vocabulary.add_phrases(&phrases, columns, n);
            }
        }
        for (rank, _) in (0..).zip(&vocabulary.word_nodes).filter(|word| *word.1 != NO_NODE) {
            vocabulary.index.insert(&vocabulary.words, rank);
        }
        Ok(vocabulary)
    }

    fn add_phrases(&mut self, phrases: &Phrases, columns: &[u32], n: usize) {
        for columns in columns.chunks(GROUP) {
            let mut edges = [[0; 2]; GROUP];
            for (&column, edge) in columns.iter().zip(&mut edges) {
                let ranks = &phrases.get(column as usize)[..n];
                *edge = [self.add_word(ranks[0]), self.add_word(ranks[1])];
                for &rank in &ranks[2..] {
                    let prefix = self.trie.intern(*edge, || take_next(&mut self.nodes));
                    *edge = [prefix, self.add_word(rank)];
                }
                self.trie.prefetch(*edge);
            }
            for (&column, edge) in columns.iter().zip(edges) {
                self.trie.intern(edge, || column);
            }
        }
    }

    fn add_word(&mut self, rank: u32) -> u32 {
        let node = &mut self.word_nodes[rank as usize];
        if *node == NO_NODE {
            *node = take_next(&mut self.nodes);
        }
        *node
    }

    pub fn has_phrases(&self) -> bool {
        self.max_n > 1
    }

    /// The node of `word`. The tokenizer's markers have the empty word, which has none.
    pub fn word(&self, word: &[u8]) -> u32 {
        let id = self.index.find(&self.words, word).filter(|_| !word.is_empty());
        id.map_or(NO_NODE, |id| self.word_nodes[id as usize])
    }

    /// Appends the column of every occurrence of a term. `nodes` gives each id its word's node.
    #[inline(always)]
    pub fn find(&self, ids: &[u32], nodes: &[u32], scratch: &mut Scratch, columns: &mut Vec<u32>) {
        let Scratch { words, steps, positions, nodes: reached, searches } = scratch;
        words.clear();
        words.extend(ids.iter().map(|&id| nodes[id as usize]));
        extend_if(columns, words.iter().map(|&node| (node, node < self.columns)));
        if self.max_n == 1 {
            return;
        }
        words.push(NO_NODE);
        reached.clone_from(words);
        reached.pop();
        positions.clear();
        positions.extend(0..ids.len() as u32);
        for _ in 1..self.max_n {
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
            self.trie.find(&steps[..kept], reached, searches);
            extend_if(columns, reached.iter().map(|&node| (node, node < self.columns)));
        }
    }
}

fn take_next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}
