//! Makes [`TrainingRows`] from tokenized documents, or from a matrix of counts.

use std::sync::Arc;

use fearless_simd::dispatch;
use xxhash_rust::xxh3::xxh3_64;

use super::count_words;
use super::rows::{MOST_COLUMNS, TrainingRows};
use super::shuffle::{RowShuffler, sort_buckets};
use super::subwords::Subwords;
use crate::batch::UNCOUNTED;
use crate::collections::slices::places;
use crate::count::{Documents, TokenizedBatch, TokenizedCorpus};
use crate::error::{Error, Result};
use crate::matrix::{NO_NODE, Scratch, Transformer};
use crate::runtime::memory::Memory;
use crate::runtime::scatter::gather;
use crate::runtime::workers::Workers;
use crate::sparse::StoredRows;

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
    /// The bytes to leave free for the caller.
    pub reserved: usize,
    /// Without this, a row is the one that [`TrainingRows::from_csr`] makes of its terms' counts.
    pub words: Option<WordPlan<'a>>,
}

/// For rows whose length and digest come from their words.
pub struct WordPlan<'a> {
    /// For each column, whether its term is in only one document.
    pub is_unique: &'a [bool],
    /// For each counted document.
    pub weights: Option<&'a [f32]>,
    /// Whether to add a column for each subword, after those of the terms.
    pub subwords: bool,
}

/// What a row's digest needs to know of a word.
#[derive(Clone, Copy, Default)]
struct Word {
    hash: u32,
    /// In only one document, or in no term.
    is_rare: bool,
}

impl TrainingRows {
    /// The counted documents of `tokens`, and the subwords that have columns.
    pub fn from_tokens(
        tokens: TokenizedCorpus,
        transformer: &Transformer,
        plan: &RowPlan,
        workers: &Workers,
    ) -> Result<(Self, Subwords)> {
        let (vocabulary, level) = (transformer.vocabulary(), crate::runtime::simd::level());
        let (mut subwords, mut lists, mut entries) = (Subwords::default(), vec![], plan.entries);
        if plan.words.as_ref().is_some_and(|words| words.subwords) {
            lists.extend(tokens.words().iter().map(|word| subwords.learn(word)));
            entries += SUBWORDS_PER_WORD * tokens.n_tokens() as usize;
        }
        let columns = vocabulary.columns as usize + subwords.strings().len();
        check_columns(columns)?;
        let nodes = transformer.nodes(&tokens);
        let words = plan.words.as_ref().map(|plan| describe(&tokens, transformer, plan));
        let by_rank: Vec<_> = lists.iter().map(Vec::as_slice).collect();
        let by_id = (!lists.is_empty()).then(|| tokens.documents.by_id(&by_rank, &[]));
        let weights = plan.words.as_ref().and_then(|words| words.weights);
        let weights = split_weights(weights, &tokens.documents, workers)?;
        let Documents { batches, memory, .. } = tokens.documents;
        let mut reservation = memory.reserve();
        let bytes = plan.reserved.min(memory.limit() / 2);
        reservation.resize(bytes, "the terms' counts", "Raise min_df or memory_limit.")?;
        let scattered = workers.fold(
            batches.into_iter().zip(weights).collect(),
            || (RowShuffler::new(entries, plan.pivot, &memory), Scratch::default(), Vec::new()),
            |(shuffler, scratch, buffer), (batch, weights)| {
                let (mut found, mut hashes) = (Vec::new(), Vec::new());
                for (row, (class, ids)) in counted(&batch, &batch.ids.read(buffer)?).enumerate() {
                    let class = plan.positions[class as usize];
                    found.clear();
                    vocabulary.find(ids, &nodes[batch.thread], scratch, &mut found);
                    let occurrences = found.len();
                    dispatch!(level, simd => shuffler.set_entries(simd, &mut found));
                    let Some(words) = words.as_ref().map(|words| &words[batch.thread]) else {
                        shuffler.finish_row(class, occurrences, 1.0, None)?;
                        continue;
                    };
                    if let Some(lists) = by_id.as_ref().map(|lists| &lists[batch.thread]) {
                        ids.clone_into(&mut found);
                        let (first, of) = (vocabulary.columns, |id| lists[id as usize]);
                        dispatch!(level, simd => shuffler.add_subwords(simd, &mut found, first, of));
                    }
                    let weight = weights.get(row).copied().unwrap_or(1.0);
                    let digest = digest(ids, words, &mut hashes);
                    shuffler.finish_row(class, count_words(ids), weight, Some(digest))?;
                }
                Ok(())
            },
            |(shuffler, ..)| shuffler.finish(),
        )?;
        let rows = sort_buckets(gather(scattered), columns, &memory, workers)?;
        Ok((Self { _reserved: Some(reservation), ..rows }, subwords))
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
                    shuffler.finish_row(classes[row], length, 1.0, None)?;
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
                    shuffler.finish_row(class, length, 1.0, None)?;
                }
                Ok(())
            },
            |(shuffler, _)| shuffler.finish(),
        )?;
        sort_buckets(gather(scattered), columns.len(), memory, workers)
    }
}

fn counted<'a>(
    batch: &'a TokenizedBatch,
    block: &'a [u32],
) -> impl Iterator<Item = (u32, &'a [u32])> {
    batch.rows(block).filter(|&(class, _)| class != UNCOUNTED)
}

/// For each thread that tokenized, the word of each of its ids.
fn describe(
    tokens: &TokenizedCorpus,
    transformer: &Transformer,
    plan: &WordPlan,
) -> Vec<Vec<Word>> {
    let nodes = transformer.vocabulary().words(tokens.words());
    let words = tokens.words().iter().zip(&*nodes).map(|(word, &node)| Word {
        hash: (xxh3_64(word) as u32).to_le(),
        is_rare: node == NO_NODE || plan.is_unique.get(node as usize) == Some(&true),
    });
    tokens.documents.by_id(&words.collect::<Vec<_>>(), Word::default())
}

/// Equal for texts with the same words, whatever else is in the corpus. Rare words are left out if
/// they are at most a quarter, so that "No comment from user 4711" is a copy of its like.
fn digest(ids: &[u32], words: &[Word], hashes: &mut Vec<u32>) -> u64 {
    let mut rare = 0;
    hashes.clear();
    hashes.extend(ids.iter().map(|&id| {
        let Word { hash, is_rare } = words[id as usize];
        rare += usize::from(is_rare);
        if is_rare { 0 } else { hash }
    }));
    if 4 * rare > count_words(ids) {
        hashes.extend(ids.iter().map(|&id| words[id as usize].hash));
    }
    xxh3_64(bytemuck::cast_slice(hashes))
}

/// Each batch's part of the counted documents' `weights`. Without any, the parts are empty.
fn split_weights<'a>(
    weights: Option<&'a [f32]>,
    documents: &Documents,
    workers: &Workers,
) -> Result<Vec<&'a [f32]>> {
    let Some(mut rest) = weights else { return Ok(vec![&[]; documents.batches.len()]) };
    let sizes = workers.map_with(documents.batches.clone(), Vec::new, |buffer, batch| {
        Ok(counted(&batch, &batch.ids.read(buffer)?).count())
    })?;
    Ok(sizes.into_iter().map(|size| rest.split_off(..size).unwrap_or_default()).collect())
}

fn check_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a model chooses from at most {MOST_COLUMNS} terms, not {columns}. Raise min_df."
    )))
}
