//! The solver's packing of sparse rows: four bytes an entry, in pages that can go to disk.
//!
//! The solver waits on memory, so it would take twice as long over the usual eight bytes.
//!
//! A row is stored as its size, its class, a header, and an entry for each of its terms. A subword
//! has an entry for each word that holds it, and these are side by side. The rows are sorted by a
//! digest of their text. That shuffles them, as the solver needs, into the same order however they
//! arrived. The first rows are therefore a fair sample, and the copies of a text are side by side.

use std::sync::Arc;

use super::weights::{Damped, value};
use crate::collections::slices::tagged_rows;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::simd::prefetch_lines;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// An entry holds a term's count in this many low bits, and its column in the rest.
pub(super) const COUNT_BITS: u32 = 8;
pub(super) const MOST_COUNT: u32 = (1 << COUNT_BITS) - 1;
pub(super) const MOST_COLUMNS: usize = 1 << (32 - COUNT_BITS);
/// The values before a row's entries: two of its digest, its id, its weight's bits and its scale's.
pub(super) const HEADER: usize = 5;

#[inline(always)]
pub(super) fn column(entry: u32) -> usize {
    (entry >> COUNT_BITS) as usize
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub class: u32,
    /// The header, then the entries.
    pub content: &'a [u32],
}

impl<'a> Row<'a> {
    /// The factor that the row's length gives its values.
    #[inline]
    pub fn scale(self) -> f32 {
        f32::from_bits(self.content[4])
    }

    /// The factor of the row's loss.
    #[inline]
    pub fn weight(self) -> f32 {
        f32::from_bits(self.content[3])
    }

    /// The row's position in the input.
    pub fn id(self) -> u32 {
        self.content[2]
    }

    #[inline]
    pub fn entries(self) -> &'a [u32] {
        &self.content[HEADER..]
    }

    #[inline(always)]
    pub fn prefetch(self) {
        prefetch_lines(self.content.as_ptr(), 0..size_of_val(self.content).min(1024));
    }

    /// Calls `visit` with each column and the square of its value.
    #[inline(always)]
    pub fn for_each_square(self, damped: &Damped, mut visit: impl FnMut(usize, f32)) {
        let (entries, mut sum) = (self.entries(), 0.0);
        for (at, &entry) in entries.iter().enumerate() {
            sum += self.scale() * value(damped, entry);
            if entries.get(at + 1).is_none_or(|&next| column(next) != column(entry)) {
                visit(column(entry), sum * sum);
                sum = 0.0;
            }
        }
    }

    /// Equal for the copies of a text.
    #[inline]
    pub fn digest(self) -> u64 {
        u64::from(self.content[0]) | u64::from(self.content[1]) << 32
    }

    pub fn append_to(self, values: &mut Vec<u32>) {
        values.extend([self.content.len() as u32, self.class]);
        values.extend_from_slice(self.content);
    }
}

pub(super) fn decode_rows(values: &[u32]) -> impl Iterator<Item = Row<'_>> {
    tagged_rows(values).map(|(class, content)| Row { class, content })
}

/// Consecutive rows, of which the first is row number `first`.
pub(super) struct Page {
    pub values: SpillBlock<u32>,
    pub first: usize,
    pub rows: usize,
}

/// Parallel arrays of the rows' ids, classes, scales, weights and digests.
pub type Headers = (Vec<u32>, Vec<u32>, Vec<f32>, Vec<f32>, Vec<u64>);

pub struct TrainingRows {
    pub(super) pages: Vec<Page>,
    pub(super) memory: Arc<Memory>,
    pub n_rows: usize,
    pub n_columns: usize,
}

impl TrainingRows {
    /// From blocks in order, each with its number of rows.
    pub(super) fn new(
        blocks: impl IntoIterator<Item = (SpillBlock<u32>, usize)>,
        n_columns: usize,
        memory: &Arc<Memory>,
    ) -> Self {
        let (mut pages, mut n_rows) = (Vec::new(), 0);
        for (values, rows) in blocks.into_iter().filter(|&(_, rows)| rows > 0) {
            pages.push(Page { values, first: n_rows, rows });
            n_rows += rows;
        }
        Self { pages, memory: memory.clone(), n_rows, n_columns }
    }

    /// The pages that hold any of the first `n_rows`.
    pub(super) fn pages_up_to(&self, n_rows: usize) -> &[Page] {
        &self.pages[..self.pages.partition_point(|page| page.first < n_rows)]
    }

    pub fn headers(&self, workers: &Workers) -> Result<Headers> {
        let parts = workers.map_with(self.pages.iter().collect(), Vec::new, |buffer, page| {
            let header = |row: Row| (row.id(), row.class, row.scale(), row.weight(), row.digest());
            Ok(decode_rows(&page.values.read(buffer)?).map(header).collect::<Vec<_>>())
        })?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// The distinct `columns`, renumbered in that order, of the rows that are `kept`. Rows past the
    /// end of `kept` are left out.
    pub fn take(&self, columns: &[usize], kept: &[bool], workers: &Workers) -> Result<Self> {
        // Most entries are dropped, so they are tested against a bit set, which fits in the cache.
        let mut wanted = vec![0_u32; self.n_columns.div_ceil(32)];
        let mut renumbered = vec![0; self.n_columns];
        for (new, &old) in (0_u32..).zip(columns) {
            wanted[old / 32] |= 1 << (old % 32);
            renumbered[old] = new << COUNT_BITS;
        }
        let worker = || (SpillWriter::new(&self.memory), Vec::new(), Vec::new());
        let pages = self.pages_up_to(kept.len()).iter().collect();
        let blocks = workers.map_with(pages, worker, |(spill, buffer, values), page| {
            let old = &*page.values.read(buffer)?;
            values.resize(values.len().max(old.len()), 0);
            let (mut len, mut n_rows) = (0, 0);
            for (row, _) in decode_rows(old).zip(&kept[page.first..]).filter(|&(_, &kept)| kept) {
                let (header, entries) = values[len..].split_at_mut(2 + HEADER);
                let mut n = 0;
                for &entry in row.entries() {
                    entries[n] = entry;
                    n += (wanted[column(entry) / 32] >> (column(entry) % 32) & 1) as usize;
                }
                for entry in &mut entries[..n] {
                    *entry = renumbered[column(*entry)] | *entry & MOST_COUNT;
                }
                header[..2].copy_from_slice(&[(HEADER + n) as u32, row.class]);
                header[2..].copy_from_slice(&row.content[..HEADER]);
                (len, n_rows) = (len + 2 + HEADER + n, n_rows + 1);
            }
            Ok((spill.put(&values[..len])?, n_rows))
        })?;
        Ok(Self::new(blocks, columns.len(), &self.memory))
    }

    /// The counts, columns and row offsets of a CSR matrix of `rows`, which are ascending. It stops
    /// after the page in which it reaches `most_entries`, so it may have only the first of them.
    pub fn to_csr(
        &self,
        mut rows: &[isize],
        most_entries: usize,
    ) -> Result<(Vec<i32>, Vec<i32>, Vec<i32>)> {
        let (mut counts, mut columns, mut offsets) = (Vec::new(), Vec::new(), vec![0]);
        let mut buffer = Vec::new();
        while let Some(&first) = rows.first().filter(|_| counts.len() < most_entries) {
            let page = &self.pages[self.pages_up_to(first as usize + 1).len() - 1];
            for (number, row) in (page.first..).zip(decode_rows(&page.values.read(&mut buffer)?)) {
                if rows.first() != Some(&(number as isize)) {
                    continue;
                }
                for run in row.entries().chunk_by(|&a, &b| column(a) == column(b)) {
                    columns.push(column(run[0]) as i32);
                    counts.push(run.iter().map(|entry| (entry & MOST_COUNT) as i32).sum());
                }
                offsets.push(counts.len() as i32);
                rows = &rows[1..];
            }
        }
        Ok((counts, columns, offsets))
    }
}
