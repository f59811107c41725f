//! The tokenized corpus: what it holds, and how its terms are counted.

use std::sync::Arc;

use super::kept_text::TextBlock;
use super::pass::check_classes;
use super::patterns::{Patterns, SharedPatterns};
use super::pruner::Pruner;
use super::tally::{Document, Tally};
use super::terms::Terms;
use super::words::{self, WordCounts};
use super::{TermFilter, ngrams};
use crate::batch::UNCOUNTED;
use crate::collections::slices::tagged_rows;
use crate::collections::strings::Strings;
use crate::error::{Error, Result};
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::SpillBlock;
use crate::runtime::workers::Workers;

/// A corpus after its one pass: its words in code-point order and, if they were kept, its rows.
///
/// It never changes, and a clone shares all the data. Work that takes it by value drops each batch
/// once it is read, so the last handle frees the corpus while the result grows.
#[derive(Clone)]
pub struct TokenizedCorpus {
    /// The number of counted rows in each class.
    pub n_docs: Vec<u64>,
    /// The number of rows, counted or not.
    pub n_rows: usize,
    pub(super) joiner: Option<u8>,
    pub(super) words: Arc<Strings>,
    /// The words' counts from the pass.
    pub(super) counts: Arc<(WordCounts, Reservation)>,
    /// Whether the classes or the words have changed since the pass, which outdates `counts`.
    pub(super) is_derived: bool,
    pub(crate) documents: Documents,
}

/// The rows, in the word ids of the threads that tokenized them.
///
/// Renumbering them all would take one more pass. Instead a reader translates each id as it looks
/// up whatever it needs to know of the word: see [`Documents::by_id`].
#[derive(Clone)]
pub struct Documents {
    /// In row order. Empty if the rows were not kept.
    pub batches: Vec<TokenizedBatch>,
    /// For each thread, the rank of each of its word ids.
    pub(super) ranks: Arc<[Vec<u32>]>,
    /// The most ids in one row.
    pub(super) longest: usize,
    pub memory: Arc<Memory>,
}

/// Consecutive rows.
#[derive(Clone)]
pub struct TokenizedBatch {
    pub first_row: usize,
    pub n_rows: usize,
    /// The thread that tokenized it.
    pub(crate) thread: usize,
    /// Each row is stored as its length, its class in the source, and then its ids.
    pub(crate) ids: Arc<SpillBlock<u32>>,
    /// Classes that replace those of the source.
    pub(super) classes: Option<Arc<[u32]>>,
    /// A `Boundary` for each id.
    pub(super) boundaries: Option<Arc<SpillBlock<u8>>>,
    pub(super) text: Option<Arc<TextBlock>>,
}

/// Terms, each with the number of its pattern of counts.
pub struct Counts {
    pub terms: Terms,
    pub term_patterns: Vec<u32>,
    pub patterns: Patterns,
}

impl TokenizedBatch {
    /// Each row's class and ids. `block` is what reading `self.ids` gave.
    pub fn rows<'a>(&'a self, block: &'a [u32]) -> impl Iterator<Item = (u32, &'a [u32])> {
        let mut classes = self.classes.as_deref().unwrap_or_default().iter();
        tagged_rows(block).map(move |(class, ids)| (classes.next().map_or(class, |&new| new), ids))
    }
}

impl Documents {
    /// Turns a list indexed by rank into a list for each thread, indexed by that thread's word ids.
    /// An id with no rank, or with one past the end of `by_rank`, gets `none`.
    pub fn by_id<T: Copy>(&self, by_rank: &[T], none: T) -> Vec<Vec<T>> {
        let item = |&rank: &u32| by_rank.get(rank as usize).copied().unwrap_or(none);
        self.ranks.iter().map(|ranks| ranks.iter().map(item).collect()).collect()
    }
}

impl TokenizedCorpus {
    /// The occurrences of all words in the pass. A derived corpus may have fewer.
    pub fn n_tokens(&self) -> u64 {
        self.counts.0.total_tf()
    }

    /// The words of the rows that the pass counted.
    pub fn words(&self) -> &Arc<Strings> {
        &self.words
    }

    pub fn word_id(&self, word: &[u8]) -> Option<u32> {
        let (mut low, mut high) = (0, self.words.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.words.get(middle) < word { low = middle + 1 } else { high = middle }
        }
        (low < self.words.len() && self.words.get(low) == word).then_some(low as u32)
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.documents.memory
    }

    /// The same rows in other classes. A row of class [`UNCOUNTED`] is left out.
    pub fn with_classes(&self, classes: &[u32], n_classes: usize) -> Result<Self> {
        check_classes(n_classes)?;
        let mut derived = Self { n_docs: vec![0; n_classes], is_derived: true, ..self.clone() };
        let is_valid = |&class: &u32| class == UNCOUNTED || (class as usize) < n_classes;
        if classes.len() != self.n_rows || !classes.iter().all(is_valid) {
            return Err(Error::Invalid(format!("each row needs one of {n_classes} classes")));
        }
        for &class in classes.iter().filter(|&&class| class != UNCOUNTED) {
            derived.n_docs[class as usize] += 1;
        }
        for batch in &mut derived.documents.batches {
            batch.classes = Some(classes[batch.first_row..][..batch.n_rows].into());
        }
        Ok(derived)
    }

    /// Counts the terms that pass `filter`. `positions` gives each class its position in the result.
    pub fn count(
        mut self,
        filter: TermFilter,
        positions: &[usize],
        workers: &Workers,
    ) -> Result<Counts> {
        let filter = TermFilter {
            max_n: filter.max_n.min(self.documents.longest.max(filter.min_n.min(2))),
            min_df: if filter.min_df > 1 { filter.min_df } else { 0 },
            max_df: if filter.max_df < self.n_docs.iter().sum() { filter.max_df } else { u64::MAX },
            ..filter
        };
        if self.is_derived {
            self.counts = Arc::new(self.count_words(workers)?);
        }
        // In a derived corpus, some words may have lost all their rows.
        let least_df = filter.min_df.max(self.is_derived.into());
        let memory = self.memory().clone();
        let patterns = SharedPatterns::new(&memory);
        let word_pruner =
            || Pruner::new(TermFilter { min_df: least_df, ..filter }, positions, &patterns);
        let needed = self.counts.0.select(word_pruner, filter.max_n > 1, workers)?;
        drop(self.counts);
        if needed.ranks.len() < self.words.len() {
            self.words = Arc::new(self.words.take(needed.ranks.iter().map(|&rank| rank as usize)));
        }
        let (terms, term_patterns) = if filter.max_n == 1 {
            (Terms::Spelt(self.words), needed.patterns)
        } else {
            let shape = (positions.len(), filter.max_n);
            let pruner = || Pruner::new(filter, positions, &patterns);
            let parts = ngrams::count(self.documents, &needed, shape, pruner, workers)?;
            drop(needed);
            let (phrases, term_patterns) =
                ngrams::assemble(self.words, self.joiner, parts, &memory, workers)?;
            (Terms::Phrases(phrases), term_patterns)
        };
        Ok(Counts { terms, term_patterns, patterns: patterns.into_inner() })
    }

    fn count_words(&self, workers: &Workers) -> Result<(WordCounts, Reservation)> {
        let (n_words, n_classes) = (self.words.len(), self.n_docs.len());
        // Breaks are counted under one more id, which saves a branch.
        let ids: Vec<u32> = (0..n_words as u32).collect();
        let ids = self.documents.by_id(&ids, n_words as u32);
        let worker = || (Tally::new(n_classes), self.memory().reserve(), Vec::new(), Vec::new());
        let tallies = workers.fold(
            self.documents.batches.iter().collect(),
            worker,
            |(tally, reservation, buffer, words), batch| {
                tally.reserve(n_words + 1);
                let (block, ids) = (batch.ids.read(buffer)?, &ids[batch.thread]);
                for (number, (class, row)) in (batch.first_row as u32 + 1..).zip(batch.rows(&block))
                {
                    if class != UNCOUNTED {
                        words.clear();
                        words.extend(row.iter().map(|&id| ids[id as usize]));
                        tally.add_document(words, Document { number, class });
                    }
                }
                reservation.resize(tally.memory(), words::WHAT, words::REMEDY)
            },
            |(mut tally, ..)| {
                tally.reserve(n_words + 1);
                tally.finish();
                Ok(tally)
            },
        )?;
        let mut reservation = self.memory().reserve();
        let bytes = tallies.iter().map(Tally::memory).sum::<usize>();
        reservation.resize(2 * bytes, words::WHAT, words::REMEDY)?;
        Ok((WordCounts::sum(&tallies, n_words, n_classes, workers)?, reservation))
    }
}
