//! Puts [`TrainingRows`] in order: scatters them to buckets by their digest, then sorts each bucket.

use std::sync::Arc;

use fearless_simd::Simd;
use xxhash_rust::xxh3::xxh3_64;

use super::length_scale;
use super::rows::{COUNT_BITS, HEADER, MOST_COUNT, Row, TrainingRows, decode_rows};
use crate::error::Result;
use crate::matrix::{count_runs, sort};
use crate::runtime::memory::Memory;
use crate::runtime::scatter::{BucketBlocks, Scatter};
use crate::runtime::spill::SpillWriter;
use crate::runtime::workers::Workers;

/// A page should stay in the cache while the solver hops among its rows.
const PAGE_VALUES: usize = 1 << 16;
const MOST_BUCKETS: usize = 512;
/// A bucket's values are written out this many at a time.
const BLOCK_VALUES: usize = 1 << 12;
const BUCKETS_PER_WRITER: usize = 128;

/// One thread's rows on their way to the buckets.
pub(super) struct RowShuffler {
    /// The row in the making: room for its header, then its entries.
    content: Vec<u32>,
    pivot: f64,
    buckets: usize,
    scatter: Scatter,
}

impl RowShuffler {
    pub fn new(entries: usize, pivot: f64, memory: &Arc<Memory>) -> Self {
        let buckets = (entries / PAGE_VALUES).clamp(1, MOST_BUCKETS);
        let writers = buckets.div_ceil(BUCKETS_PER_WRITER);
        let scatter = Scatter::new(buckets, BLOCK_VALUES, writers, memory);
        Self { content: vec![0; HEADER], pivot, buckets, scatter }
    }

    /// Makes the row's entries from `columns`, which has a column for each occurrence of a term.
    #[inline(always)]
    pub fn set_entries<S: Simd>(&mut self, simd: S, columns: &mut Vec<u32>) {
        sort(simd, columns, 0);
        self.content.resize(HEADER + columns.len(), 0);
        let entries = &mut self.content[HEADER..];
        let len = count_runs(columns, |run, column, count| entries[run] = entry(column, count));
        self.content.truncate(HEADER + len);
    }

    pub fn add_entries(&mut self, columns: &[u32], counts: &[u32]) {
        self.content.extend(columns.iter().zip(counts).map(|(&column, &n)| entry(column, n)));
    }

    /// For each distinct word of `ids`, gives each of its subwords an entry with the word's count.
    #[inline(always)]
    pub fn add_subwords<'a, S: Simd>(
        &mut self,
        simd: S,
        ids: &mut Vec<u32>,
        first_column: u32,
        subwords: impl Fn(u32) -> &'a [u32],
    ) {
        sort(simd, ids, 0);
        let start = self.content.len();
        for run in ids.chunk_by(u32::eq) {
            let columns = subwords(run[0]).iter().map(|subword| first_column + subword);
            self.content.extend(columns.map(|column| entry(column, run.len() as u32)));
        }
        sort(simd, &mut self.content, start);
    }

    /// Sends the row to its bucket. Its `digest` is by default that of its scale and entries.
    pub fn finish_row(
        &mut self,
        (id, class): (usize, u32),
        length: usize,
        weight: f32,
        digest: Option<u64>,
    ) -> Result<()> {
        self.content[HEADER - 1] = (length_scale(length, self.pivot) as f32).to_bits();
        let digest =
            digest.unwrap_or_else(|| xxh3_64(bytemuck::cast_slice(&self.content[HEADER - 1..])));
        self.content[..HEADER - 1].copy_from_slice(&[
            digest as u32,
            (digest >> 32) as u32,
            id as u32,
            weight.to_bits(),
        ]);
        let bucket = ((u128::from(digest) * self.buckets as u128) >> 64) as usize;
        self.scatter.extend(bucket, &[self.content.len() as u32, class])?;
        self.scatter.extend(bucket, &self.content)?;
        self.content.truncate(HEADER);
        Ok(())
    }

    pub fn finish(self) -> Result<BucketBlocks> {
        self.scatter.finish()
    }
}

fn entry(column: u32, count: u32) -> u32 {
    column << COUNT_BITS | count.min(MOST_COUNT)
}

pub(super) fn sort_buckets(
    buckets: BucketBlocks,
    columns: usize,
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<TrainingRows> {
    let worker = || (SpillWriter::new(memory), Vec::new(), Vec::new(), Vec::new());
    let pages = workers.map_with(buckets, worker, |(spill, buffer, values, page), blocks| {
        values.clear();
        for block in blocks {
            values.extend_from_slice(&block.read(buffer)?);
        }
        let mut sorted: Vec<_> = decode_rows(values).map(|row| (row.digest(), row)).collect();
        sorted.sort_unstable_by_key(|&(digest, row)| {
            // Ids depend on the order of the input, so they only break ties.
            (digest, row.class, &row.content[3..], row.id())
        });
        sorted.chunk_by_mut(|a, b| a.0 == b.0).for_each(interleave);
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

/// Spreads each class, and each weight, evenly among the sorted `copies` of one text: `aaaabb`
/// becomes `abaaba`. Any stretch of them then has the classes in their true shares. Given a page
/// of one class and then a page of another, the solver would swing between the two for ever.
fn interleave(copies: &mut [(u64, Row)]) {
    let kind =
        |(_, row): &(u64, Row)| u64::from(row.class) << 32 | u64::from(row.weight().to_bits());
    if kind(&copies[0]) == kind(&copies[copies.len() - 1]) {
        return;
    }
    let mut placed = Vec::with_capacity(copies.len());
    for alike in copies.chunk_by(|a, b| kind(a) == kind(b)) {
        // Without an offset of their own, rows that each have another weight would stay sorted.
        let offset = fastrand::Rng::with_seed(kind(&alike[0])).f64();
        let fractions = (0..alike.len()).map(|rank| (rank as f64 + offset) / alike.len() as f64);
        placed.extend(fractions.zip(alike.iter().copied()));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    copies.iter_mut().zip(placed).for_each(|(copy, (_, row))| *copy = row);
}
