//! Makes [`TrainingRows`] from tokenized documents, or from a matrix of counts.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::count_words;
use super::rows::{MOST_COLUMNS, TrainingRows};
use super::shuffle::{RowShuffler, sort_buckets};
use super::subwords::Subwords;
use crate::batch::UNCOUNTED;
use crate::collections::slices::places;
use crate::count::{Documents, TokenizedCorpus};
use crate::error::{Error, Result};
use crate::matrix::{NO_NODE, Scratch, StoredRows, Transformer};
use crate::runtime::memory::Memory;
use crate::runtime::scatter::gather;
use crate::runtime::workers::Workers;

/// About how many subwords a word has, for sizing the pages.
const SUBWORDS_PER_WORD: usize = 12;

/// How to make rows of documents.
pub struct RowPlan<'a> {
    /// The position of each of the source's classes.
    pub positions: &'a [u32],
    /// Added to each row's length. See [`super::length_scale`].
    pub pivot: f64,
    /// About how many entries the rows will have for terms.
    pub entries: usize,
    /// If `None`, a row is the one that [`TrainingRows::from_csr`] makes of its terms' counts.
    pub words: Option<WordPlan<'a>>,
}

/// For rows whose length and digest come from their words.
pub struct WordPlan<'a> {
    /// For each column, whether its term is in only one document.
    pub is_unique: &'a [bool],
    /// For each row of the corpus.
    pub weights: Option<&'a [f32]>,
    /// Whether to add a column for each subword, after those of the terms.
    pub subwords: bool,
}

impl TrainingRows {
    /// The counted documents of `corpus`, and the subwords that have columns.
    pub fn from_corpus(
        corpus: TokenizedCorpus,
        transformer: &Transformer,
        plan: &RowPlan,
        workers: &Workers,
    ) -> Result<(Self, Subwords)> {
        let (vocabulary, level) = (transformer.vocabulary(), crate::runtime::simd::level());
        let (mut subwords, mut lists, mut entries) = (Subwords::default(), vec![], plan.entries);
        if plan.words.as_ref().is_some_and(|words| words.subwords) {
            lists.extend(corpus.words().iter().map(|word| subwords.learn(word)));
            entries += SUBWORDS_PER_WORD * corpus.n_tokens() as usize;
        }
        let columns = vocabulary.columns as usize + subwords.strings().len();
        check_columns(columns)?;
        let word_nodes = vocabulary.words(corpus.words());
        let digests = plan.words.as_ref().map(|words| {
            let is_rare = |&node: &u32| words.is_unique.get(node as usize).copied();
            let is_rare = word_nodes.iter().map(|node| is_rare(node).unwrap_or(*node == NO_NODE));
            corpus.digests_ignoring(&is_rare.collect::<Vec<_>>(), workers)
        });
        let digests = digests.transpose()?;
        let nodes = corpus.documents.by_id(&word_nodes, NO_NODE);
        let by_rank: Vec<_> = lists.iter().map(Vec::as_slice).collect();
        let by_id = (!lists.is_empty()).then(|| corpus.documents.by_id(&by_rank, &[]));
        let weights = plan.words.as_ref().and_then(|words| words.weights);
        let Documents { batches, memory, .. } = corpus.documents;
        let scattered = workers.fold(
            batches,
            || (RowShuffler::new(entries, plan.pivot, &memory), Scratch::default(), Vec::new()),
            |(shuffler, scratch, buffer), batch| {
                let (mut found, block) = (Vec::new(), batch.ids.read(buffer)?);
                for (number, (class, ids)) in (batch.first_row..).zip(batch.rows(&block)) {
                    if class == UNCOUNTED {
                        continue;
                    }
                    let row = (number, plan.positions[class as usize]);
                    found.clear();
                    vocabulary.find(ids, &nodes[batch.thread], scratch, &mut found);
                    let occurrences = found.len();
                    dispatch!(level, simd => shuffler.set_entries(simd, &mut found));
                    let Some(digests) = &digests else {
                        shuffler.finish_row(row, occurrences, 1.0, None)?;
                        continue;
                    };
                    if let Some(lists) = by_id.as_ref().map(|lists| &lists[batch.thread]) {
                        ids.clone_into(&mut found);
                        let (first, of) = (vocabulary.columns, |id| lists[id as usize]);
                        dispatch!(level, simd => shuffler.add_subwords(simd, &mut found, first, of));
                    }
                    let weight = weights.map_or(1.0, |weights| weights[number]);
                    shuffler.finish_row(row, count_words(ids), weight, Some(digests[number]))?;
                }
                Ok(())
            },
            |(shuffler, ..)| shuffler.finish(),
        )?;
        Ok((sort_buckets(gather(scattered), columns, &memory, workers)?, subwords))
    }

    /// The rows of a CSR matrix of counts, with sorted columns. A row's length is its sum.
    pub fn from_csr(
        (indptr, indices, counts): (&[i64], &[u32], &[u32]),
        classes: &[u32],
        columns: usize,
        pivot: f64,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        check_columns(columns)?;
        let scattered = workers.fold(
            (0..classes.len()).step_by(256).collect(),
            || RowShuffler::new(indices.len(), pivot, memory),
            |shuffler, first| {
                for row in first..classes.len().min(first + 256) {
                    let span = indptr[row] as usize..indptr[row + 1] as usize;
                    let (indices, counts) = (&indices[span.clone()], &counts[span]);
                    shuffler.add_entries(indices, counts);
                    let length = counts.iter().map(|&count| count as usize).sum();
                    shuffler.finish_row((row, classes[row]), length, 1.0, None)?;
                }
                Ok(())
            },
            RowShuffler::finish,
        )?;
        sort_buckets(gather(scattered), columns, memory, workers)
    }

    /// As [`Self::from_csr`], for some ascending `rows` and `columns`. Each row has its class.
    pub fn from_stored(
        matrix: &StoredRows,
        (rows, columns): (&[isize], &[isize]),
        mut classes: &[u32],
        pivot: f64,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        check_columns(columns.len())?;
        let places = places(columns, matrix.n_columns);
        let blocks = matrix.blocks_of(rows).into_iter();
        let jobs = blocks.map(|block| (block, classes.split_off(..block.1.len()).unwrap_or(&[])));
        let scattered = workers.fold(
            jobs.collect(),
            || (RowShuffler::new(matrix.n_entries, pivot, memory), Default::default()),
            |(shuffler, buffers), ((block, rows), classes)| {
                let (mut indices, mut counts) = (Vec::new(), Vec::new());
                for (row, &class) in block.read(rows, buffers)?.zip(classes) {
                    indices.clear();
                    counts.clear();
                    for &[column, count] in row {
                        if let Some(place) = places[column as usize].checked_sub(1) {
                            indices.push(place);
                            counts.push(count);
                        }
                    }
                    shuffler.add_entries(&indices, &counts);
                    let length = counts.iter().map(|&count| count as usize).sum();
                    shuffler.finish_row((0, class), length, 1.0, None)?;
                }
                Ok(())
            },
            |(shuffler, _)| shuffler.finish(),
        )?;
        sort_buckets(gather(scattered), columns.len(), memory, workers)
    }
}

fn check_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a model chooses from at most {MOST_COLUMNS} terms, not {columns}. Raise min_df."
    )))
}
