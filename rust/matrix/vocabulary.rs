//! Finds a fixed list of terms in a stream of words.
//!
//! The terms form a trie. A node that is a term is numbered by its column, so finding it is all
//! the work. Words and prefixes that are no terms get the numbers after the last column.

use crate::branchless::{extend_if, retain_if};
use crate::crew::Crew;
use crate::error::{Error, Result};
use crate::pairs::Pairs;
use crate::strings::{Index, Strings};

/// The node of a word that is in no term.
pub const NO_NODE: u32 = u32::MAX;

/// Terms whose slots are fetched together, before the first of them is inserted.
const GROUP: usize = 32;

pub struct Vocabulary {
    columns: u32,
    nodes: u32,
    max_n: usize,
    words: Strings,
    index: Index,
    word_nodes: Vec<u32>,
    trie: Pairs,
}

/// Reusable room for [`Vocabulary::find`].
#[derive(Default)]
pub struct Scratch {
    words: Vec<u32>,
    /// The node of each n-gram that may go on, and the position of its next word.
    open: Vec<(u32, u32)>,
}

impl Vocabulary {
    /// `terms` are distinct and in column order. Those outside `min_n..=max_n` words never match.
    pub fn new(terms: &Strings, min_n: usize, max_n: usize, crew: &Crew) -> Result<Self> {
        if terms.len() > i32::MAX as usize {
            return Err(Error::Invalid("a matrix has at most 2,147,483,647 columns".into()));
        }
        let mut by_length: Vec<Vec<u32>> = vec![Vec::new()];
        for (column, term) in terms.iter().enumerate() {
            // Without n-grams, a token that the user cut may hold a space.
            let n = if max_n == 1 { 1 } else { split(term).count() };
            if (min_n..=max_n).contains(&n) && !term.is_empty() {
                by_length.resize_with(by_length.len().max(n), Vec::new);
                by_length[n - 1].push(column as u32);
            }
        }
        let phrases = terms.len() - by_length[0].len();
        let mut vocabulary = Self {
            columns: terms.len() as u32,
            nodes: terms.len() as u32,
            max_n,
            words: Strings::default(),
            index: Index::default(),
            word_nodes: std::mem::take(&mut by_length[0]),
            // Most lookups in a small vocabulary miss, and a miss is cheap only in a sparse table.
            trie: Pairs::with_slots((16 * phrases).min(1 << 16).max(2 * phrases)),
        };
        for &column in &vocabulary.word_nodes {
            vocabulary.index.intern(&mut vocabulary.words, terms.get(column as usize));
        }
        if vocabulary.words.len() < vocabulary.word_nodes.len() {
            return Err(Error::Invalid("the vocabulary repeats a term".into()));
        }
        // Shorter terms first, so that a prefix that is a term already has its column.
        for (n, columns) in (1..).zip(by_length).skip(1) {
            vocabulary.add_phrases(terms, &columns, n, crew)?;
        }
        Ok(vocabulary)
    }

    fn add_phrases(
        &mut self,
        terms: &Strings,
        columns: &[u32],
        n: usize,
        crew: &Crew,
    ) -> Result<()> {
        let words = |&column: &u32| split(terms.get(column as usize));
        let stretches: Vec<&[u32]> = columns.chunks(GROUP << 10).collect();
        let known = crew.map(stretches.clone(), |columns| {
            Ok(columns.iter().flat_map(words).map(|word| self.word(word)).collect::<Vec<_>>())
        })?;
        for (columns, mut nodes) in stretches.into_iter().zip(known) {
            crew.check()?;
            for (columns, nodes) in columns.chunks(GROUP).zip(nodes.chunks_mut(GROUP * n)) {
                for (column, nodes) in columns.iter().zip(nodes.chunks_mut(n)) {
                    if nodes.contains(&NO_NODE) {
                        nodes
                            .iter_mut()
                            .zip(words(column))
                            .for_each(|(to, w)| *to = self.add_word(w));
                    }
                    nodes[0] = nodes[1..n - 1].iter().fold(nodes[0], |prefix, &word| {
                        self.trie.intern(prefix, word, || take_next(&mut self.nodes))
                    });
                    self.trie.prefetch(nodes[0], nodes[n - 1]);
                }
                for (&column, nodes) in columns.iter().zip(nodes.chunks(n)) {
                    self.trie.intern(nodes[0], nodes[n - 1], || column);
                }
            }
        }
        Ok(())
    }

    fn add_word(&mut self, word: &[u8]) -> u32 {
        let id = self.index.intern(&mut self.words, word) as usize;
        if id == self.word_nodes.len() {
            self.word_nodes.push(take_next(&mut self.nodes));
        }
        self.word_nodes[id]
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
        let Scratch { words, open } = scratch;
        words.clear();
        words.extend(ids.iter().map(|&id| nodes[id as usize]));
        extend_if(columns, words.iter().map(|&node| (node, node < self.columns)));
        if self.max_n == 1 {
            return;
        }
        words.push(NO_NODE);
        open.clear();
        let pairs = words.windows(2).enumerate();
        extend_if(
            open,
            pairs.map(|(at, w)| ((w[0], at as u32 + 1), (w[0] != NO_NODE) & (w[1] != NO_NODE))),
        );
        for n in 2..=self.max_n {
            open.iter().for_each(|&(node, next)| self.trie.prefetch(node, words[next as usize]));
            for (node, next) in open.iter_mut() {
                *node = self.trie.get(*node, words[*next as usize]).unwrap_or(NO_NODE);
                *next += 1;
            }
            extend_if(columns, open.iter().map(|&(node, _)| (node, node < self.columns)));
            if n == self.max_n || open.is_empty() {
                break;
            }
            retain_if(open, |&(node, next)| (node != NO_NODE) & (words[next as usize] != NO_NODE));
        }
    }
}

fn split(term: &[u8]) -> impl Iterator<Item = &[u8]> {
    term.split(|&byte| byte == b' ')
}

fn take_next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}
