//! Makes [`TrainingRows`]: scatters rows to buckets by their digest, then sorts each bucket.

use std::sync::Arc;

use fearless_simd::{Simd, dispatch};

use super::rows::{COUNT_BITS, MOST_COLUMNS, MOST_COUNT, Row, TrainingRows, decode_rows};
use super::{count_words, length_scale};
use crate::batch::UNCOUNTED;
use crate::collections::slices::tagged_rows;
use crate::count::{Documents, Tokens};
use crate::error::{Error, Result};
use crate::matrix::{Scratch, Transformer, count_runs, sort};
use crate::runtime::memory::Memory;
use crate::runtime::scatter::{BucketBlocks, Scatter, gather};
use crate::runtime::spill::SpillWriter;
use crate::runtime::workers::Workers;

/// A page should stay in the cache while the solver hops among its rows.
const PAGE_VALUES: usize = 1 << 16;
const MOST_BUCKETS: usize = 512;
/// A bucket's values are written out this many at a time.
const BLOCK_VALUES: usize = 1 << 12;
const BUCKETS_PER_WRITER: usize = 128;

/// One thread's rows on their way to the buckets.
struct RowShuffler {
    /// The row in the making: room for its scale, then its entries.
    content: Vec<u32>,
    buckets: usize,
    scatter: Scatter,
}

impl RowShuffler {
    fn new(entries: usize, memory: &Arc<Memory>) -> Self {
        let buckets = (entries / PAGE_VALUES).clamp(1, MOST_BUCKETS);
        let writers = buckets.div_ceil(BUCKETS_PER_WRITER);
        Self {
            content: vec![0],
            buckets,
            scatter: Scatter::new(buckets, BLOCK_VALUES, writers, memory),
        }
    }

    /// Makes the row's entries from `columns`, which has a column for each occurrence of a term.
    #[inline(always)]
    fn set_entries<S: Simd>(&mut self, simd: S, columns: &mut Vec<u32>) {
        sort(simd, columns, 0);
        self.content.resize(1 + columns.len(), 0);
        let entries = &mut self.content[1..];
        let len = count_runs(columns, |run, column, count| entries[run] = entry(column, count));
        self.content.truncate(1 + len);
    }

    /// Sends the row to its bucket, in the form that [`rows`] reads.
    fn finish_row(&mut self, class: u32, length: usize) -> Result<()> {
        self.content[0] = (length_scale(length) as f32).to_bits();
        let digest = Row { class, content: &self.content }.digest();
        let bucket = ((u128::from(digest) * self.buckets as u128) >> 64) as usize;
        self.scatter.extend(bucket, &[self.content.len() as u32, class])?;
        self.scatter.extend(bucket, &self.content)?;
        self.content.truncate(1);
        Ok(())
    }
}

fn entry(column: u32, count: u32) -> u32 {
    column << COUNT_BITS | count.min(MOST_COUNT)
}

impl TrainingRows {
    /// The counted documents of `tokens`. `positions` renumbers their classes. A row's length is
    /// its number of words if `by_words`, and otherwise that of the terms found in it.
    /// The rows will have about so many `entries`, and leave `reserved` bytes for the caller.
    pub fn from_tokens(
        tokens: Tokens,
        transformer: &Transformer,
        positions: &[u32],
        by_words: bool,
        entries: usize,
        reserved: usize,
        workers: &Workers,
    ) -> Result<Self> {
        let columns = transformer.vocabulary().columns as usize;
        check_columns(columns)?;
        let nodes = transformer.nodes(&tokens);
        let Documents { batches, memory, .. } = tokens.documents;
        let mut reservation = memory.reserve();
        let bytes = reserved.min(memory.limit() / 2);
        reservation.resize(bytes, "the terms' counts", "Raise min_df or memory_limit.")?;
        let (vocabulary, level) = (transformer.vocabulary(), crate::runtime::simd::level());
        let scattered = workers.fold(
            batches,
            || (RowShuffler::new(entries, &memory), Scratch::default(), Vec::new()),
            |(shuffler, scratch, buffer), batch| {
                let mut columns = Vec::new();
                let counted = tagged_rows(batch.ids.read(buffer)?).filter(|row| row.0 != UNCOUNTED);
                for (class, ids) in counted {
                    columns.clear();
                    vocabulary.find(ids, &nodes[batch.thread], scratch, &mut columns);
                    let length = if by_words { count_words(ids) } else { columns.len() };
                    dispatch!(level, simd => shuffler.set_entries(simd, &mut columns));
                    shuffler.finish_row(positions[class as usize], length)?;
                }
                Ok(())
            },
            |(shuffler, ..)| shuffler.scatter.finish(),
        )?;
        let rows = sort_buckets(gather(scattered), columns, &memory, workers)?;
        Ok(Self { _reserved: Some(reservation), ..rows })
    }

    /// The rows of a CSR matrix of counts, with sorted columns. A row's length is its sum.
    pub fn from_csr(
        indptr: &[i64],
        indices: &[u32],
        counts: &[u32],
        classes: &[u32],
        columns: usize,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        check_columns(columns)?;
        let scattered = workers.fold(
            (0..classes.len()).step_by(256).collect(),
            || RowShuffler::new(indices.len(), memory),
            |shuffler, first| {
                for row in first..classes.len().min(first + 256) {
                    let span = indptr[row] as usize..indptr[row + 1] as usize;
                    let entries = indices[span.clone()].iter().zip(&counts[span.clone()]);
                    shuffler.content.extend(entries.map(|(&column, &count)| entry(column, count)));
                    shuffler
                        .finish_row(classes[row], counts[span].iter().map(|&n| n as usize).sum())?;
                }
                Ok(())
            },
            |shuffler| shuffler.scatter.finish(),
        )?;
        sort_buckets(gather(scattered), columns, memory, workers)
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

fn sort_buckets(
    buckets: BucketBlocks,
    columns: usize,
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<TrainingRows> {
    let worker = || (SpillWriter::new(memory), Vec::new(), Vec::new(), Vec::new());
    let pages = workers.map_with(buckets, worker, |(spill, buffer, values, page), blocks| {
        values.clear();
        for block in blocks {
            values.extend_from_slice(block.read(buffer)?);
        }
        let mut sorted: Vec<_> = decode_rows(values).map(|row| (row.digest(), row)).collect();
        sorted.sort_unstable_by_key(|&(digest, row)| (digest, row.class));
        sorted.chunk_by_mut(|a, b| a.0 == b.0).for_each(interleave_classes);
        let mut pages = Vec::new();
        let rows_per_page = sorted.len().div_ceil((values.len() / PAGE_VALUES).max(1));
        for rows in sorted.chunks(rows_per_page.max(1)) {
            page.clear();
            for (_, row) in rows {
                row.append_to(page);
            }
            pages.push((spill.put(page)?, rows.len()));
        }
        Ok(pages)
    })?;
    Ok(TrainingRows::new(pages.into_iter().flatten(), columns, memory))
}

/// Spreads each class evenly among the `copies` of one text, which come sorted by class: `aaaabb`
/// becomes `abaaba`. Any stretch of them then has the classes in their true shares. Given a page
/// of one class and then a page of another, the solver would swing between the two for ever.
fn interleave_classes(copies: &mut [(u64, Row)]) {
    if copies[0].1.class == copies[copies.len() - 1].1.class {
        return;
    }
    let mut placed = Vec::with_capacity(copies.len());
    for class in copies.chunk_by(|a, b| a.1.class == b.1.class) {
        let fractions = (0..class.len()).map(|rank| (rank as f64 + 0.5) / class.len() as f64);
        placed.extend(fractions.zip(class.iter().copied()));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    copies.iter_mut().zip(placed).for_each(|(copy, (_, row))| *copy = row);
}
