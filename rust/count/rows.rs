//! Walks the rows of a [`TokenizedCorpus`] in parallel, as word ids that all threads share.

use std::sync::Arc;

use bytemuck::Zeroable;
use xxhash_rust::xxh3::xxh3_64;

use super::corpus::{TokenizedBatch, TokenizedCorpus};
use super::terms::NO_RANK;
use crate::analyze::{BREAK, Boundary, CLAUSE_END, FIRST_WORD};
use crate::collections::slices::{extend_if, front};
use crate::collections::strings::Strings;
use crate::error::Result;
use crate::runtime::spill::SpillWriter;
use crate::runtime::workers::Workers;

/// A place that no n-gram bridges: the end of a sentence, a line or a field, or a blanked word.
pub const NO_WORD: u32 = NO_RANK;

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub number: usize,
    /// `UNCOUNTED` if the row is left out.
    pub class: u32,
    /// Each is a position in [`TokenizedCorpus::words`], or [`NO_WORD`].
    pub words: &'a [u32],
    /// What ends just before each of `words`. Empty unless the boundaries were kept.
    pub boundaries: &'a [Boundary],
}

impl Row<'_> {
    /// Sets `ids` to the row as a tokenizer with clause ends gives it, which a `Matcher` takes.
    /// [`TokenizedCorpus::marked_words`] spells them.
    pub fn marked_ids(&self, ids: &mut Vec<u32>) {
        ids.resize(2 * self.words.len(), 0);
        let (mut boundaries, room, mut len) = (self.boundaries.iter(), &mut ids[..], 0);
        for &word in self.words {
            // Overwritten unless a clause ends here, which is quicker than a branch.
            room[len] = CLAUSE_END;
            let is_after_end = boundaries.next().is_some_and(|&x| x != Boundary::None);
            len += usize::from(is_after_end & (word != NO_WORD));
            room[len] = marked_id(word);
            len += 1;
        }
        ids.truncate(len);
    }
}

fn marked_id(word: u32) -> u32 {
    if word == NO_WORD { BREAK } else { word + FIRST_WORD }
}

/// The rows of one batch.
#[derive(Clone)]
pub struct Rows<'a> {
    number: usize,
    /// Each row's class and length.
    headers: &'a [(u32, usize)],
    words: &'a [u32],
    boundaries: &'a [Boundary],
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let &(class, len) = self.headers.split_off_first()?;
        self.number += 1;
        let words = self.words.split_off(..len)?;
        let boundaries = self.boundaries.split_off(..len).unwrap_or_default();
        Some(Row { number: self.number - 1, class, words, boundaries })
    }
}

/// One thread's scratch space for a batch.
#[derive(Default)]
struct Buffers {
    ids: Vec<u32>,
    headers: Vec<(u32, usize)>,
    words: Vec<u32>,
    boundaries: Vec<u8>,
}

impl TokenizedCorpus {
    fn with_rows<R>(
        &self,
        batch: &TokenizedBatch,
        Buffers { ids, headers, words, boundaries }: &mut Buffers,
        visit: impl FnOnce(Rows) -> Result<R>,
    ) -> Result<R> {
        let ranks = &self.documents.ranks[batch.thread][..];
        headers.clear();
        words.clear();
        for (class, ids) in batch.rows(&batch.ids.read(ids)?) {
            headers.push((class, ids.len()));
            words.extend(ids.iter().map(|&id| ranks[id as usize]));
        }
        let bytes = batch.boundaries.as_ref().map(|block| block.read(boundaries)).transpose()?;
        let boundaries = bytemuck::checked::cast_slice(bytes.as_deref().unwrap_or_default());
        visit(Rows { number: batch.first_row, headers, words, boundaries })
    }

    /// Maps each batch of rows, and returns the results in row order. Each thread has a state.
    pub fn map_blocks<S, R: Send>(
        &self,
        workers: &Workers,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, Rows) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (batches, worker) = (self.documents.batches.iter(), || (init(), Buffers::default()));
        workers.map_with(batches.collect(), worker, |(state, buffers), batch| {
            self.with_rows(batch, buffers, |rows| step(state, rows))
        })
    }

    /// Folds the rows into a state for each thread, which sees its rows in ascending order.
    pub fn fold_rows<S: Send>(
        &self,
        workers: &Workers,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, Row) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        workers.fold(
            self.documents.batches.iter().collect(),
            || (init(), Buffers::default()),
            |(state, buffers), batch| {
                self.with_rows(batch, buffers, |mut rows| rows.try_for_each(|row| step(state, row)))
            },
            |(state, _)| Ok(state),
        )
    }

    /// This corpus without the words that `blank` sets to [`NO_WORD`] in its copy of a row's words.
    /// Every position stays where it is.
    pub fn masked<S>(
        &self,
        workers: &Workers,
        init: impl Fn() -> S + Sync,
        blank: impl Fn(&mut S, Row, &mut [u32]) + Sync,
    ) -> Result<Self> {
        let worker = || (init(), SpillWriter::new(self.memory()), Vec::new());
        let blocks = self.map_blocks(workers, worker, |(state, spill, block), rows| {
            block.clear();
            for row in rows {
                block.extend([row.words.len() as u32, row.class]);
                let start = block.len();
                block.extend_from_slice(row.words);
                blank(state, row, &mut block[start..]);
                block[start..].iter_mut().for_each(|word| *word = marked_id(*word));
            }
            spill.put(block)
        })?;
        // The new ids are the ranks, as if one thread had met all the words in order.
        let ranks = (0..FIRST_WORD).map(|_| NO_RANK).chain(0..self.words.len() as u32);
        let mut derived = Self { is_derived: true, ..self.clone() };
        derived.documents.ranks = Arc::new([ranks.collect()]);
        for (batch, ids) in derived.documents.batches.iter_mut().zip(blocks) {
            (batch.thread, batch.ids) = (0, Arc::new(ids));
        }
        Ok(derived)
    }

    /// The word of each id of [`Row::marked_ids`].
    pub fn marked_words(&self) -> Strings {
        (0..FIRST_WORD).map(|_| &[][..]).chain(self.words.iter()).collect()
    }

    pub fn classes(&self, workers: &Workers) -> Result<Vec<u32>> {
        self.column(workers, |(), _, class, _| class)
    }

    /// Each row's number of words.
    pub fn lengths(&self, workers: &Workers) -> Result<Vec<u32>> {
        self.column(workers, |(), _, _, ids| {
            ids.iter().map(|&id| u32::from(id >= FIRST_WORD)).sum()
        })
    }

    /// For each row, a digest that rows with the same words in the same order share.
    pub fn digests(&self, workers: &Workers) -> Result<Vec<u64>> {
        self.digests_ignoring(&[], workers)
    }

    /// The digests without the `ignored` words, in rows where those are at most a quarter of the
    /// words. Ignoring rare words makes "No comment from user 4711" a copy of "... user 4712".
    pub fn digests_ignoring(&self, ignored: &[bool], workers: &Workers) -> Result<Vec<u64>> {
        // Hashes of the words, unlike their ranks, let the rows of two corpora be compared.
        let mut hashes: Vec<u64> = self.words.iter().map(|word| xxh3_64(word).to_le()).collect();
        let all_hashes = self.documents.by_id(&hashes, 0);
        hashes.iter_mut().zip(ignored).for_each(|(hash, &ignored)| *hash *= u64::from(!ignored));
        let kept_hashes = (!ignored.is_empty()).then(|| self.documents.by_id(&hashes, 0));
        self.column(workers, |words: &mut Vec<u64>, thread, _, ids| {
            let mut hash_words = |hashes: &[u64]| {
                words.clear();
                extend_if(
                    words,
                    ids.iter().map(|&id| (hashes[id as usize], hashes[id as usize] != 0)),
                );
                words.len()
            };
            let n_words = || ids.iter().filter(|&&id| id >= FIRST_WORD).count();
            if kept_hashes.as_ref().is_none_or(|x| 4 * hash_words(&x[thread]) < 3 * n_words()) {
                hash_words(&all_hashes[thread]);
            }
            xxh3_64(bytemuck::cast_slice(words))
        })
    }

    /// A value for each row, from the thread that tokenized it, its class and that thread's ids.
    fn column<S: Default, T: Zeroable + Send>(
        &self,
        workers: &Workers,
        value: impl Fn(&mut S, usize, u32, &[u32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut column = bytemuck::zeroed_vec(self.n_rows);
        let mut free = &mut column[..];
        let batches = self.documents.batches.iter();
        let jobs = batches.map(|batch| (batch, front(&mut free, batch.n_rows))).collect();
        workers.map_with(jobs, <(S, Vec<u32>)>::default, |(state, buffer), (batch, values)| {
            for (to, (class, ids)) in values.iter_mut().zip(batch.rows(&batch.ids.read(buffer)?)) {
                *to = value(state, batch.thread, class, ids);
            }
            Ok(())
        })?;
        Ok(column)
    }
}
