//! Training rows, at four bytes an entry, in pages that go to disk past the memory limit.
//!
//! A row is stored as its length, its class, its scale, and an entry for each of its terms. The
//! rows are sorted by a digest of their content. That shuffles them, as the solver needs, into the
//! same order however they arrived. The first rows are therefore a fair sample of the texts, and
//! the copies of a text are side by side.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::collections::slices::tagged_rows;
use crate::error::Result;
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// An entry holds a term's count in this many low bits, and its column in the rest.
pub(super) const COUNT_BITS: u32 = 8;
pub(super) const MOST_COUNT: u32 = (1 << COUNT_BITS) - 1;
pub(super) const MOST_COLUMNS: usize = 1 << (32 - COUNT_BITS);

#[inline(always)]
pub(super) fn column(entry: u32) -> usize {
    (entry >> COUNT_BITS) as usize
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub class: u32,
    /// The bits of the scale, then the entries.
    pub content: &'a [u32],
}

impl<'a> Row<'a> {
    /// The factor that the row's length gives its values.
    pub fn scale(self) -> f32 {
        f32::from_bits(self.content[0])
    }

    pub fn entries(self) -> &'a [u32] {
        &self.content[1..]
    }

    /// Equal for rows that differ at most in their class.
    pub fn digest(self) -> u64 {
        xxh3_64(bytemuck::cast_slice(self.content))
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

pub struct TrainingRows {
    pub(super) pages: Vec<Page>,
    pub(super) memory: Arc<Memory>,
    /// Room kept free of rows, for the caller's own arrays.
    pub(super) _reserved: Option<Reservation>,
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
        Self { pages, memory: memory.clone(), _reserved: None, n_rows, n_columns }
    }

    /// The pages that hold any of the first `n_rows`.
    pub(super) fn pages_up_to(&self, n_rows: usize) -> &[Page] {
        &self.pages[..self.pages.partition_point(|page| page.first < n_rows)]
    }

    /// Each row's class, scale and digest.
    pub fn headers(&self, workers: &Workers) -> Result<(Vec<u32>, Vec<f32>, Vec<u64>)> {
        let parts = workers.map_with(self.pages.iter().collect(), Vec::new, |buffer, page| {
            let rows = decode_rows(page.values.read(buffer)?);
            Ok(rows.map(|row| (row.class, row.scale(), row.digest())).collect::<Vec<_>>())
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
            let old = page.values.read(buffer)?;
            values.resize(values.len().max(old.len()), 0);
            let (mut len, mut n_rows) = (0, 0);
            for (row, _) in decode_rows(old).zip(&kept[page.first..]).filter(|&(_, &kept)| kept) {
                let (header, entries) = values[len..].split_at_mut(3);
                let mut n = 0;
                for &entry in row.entries() {
                    entries[n] = entry;
                    n += (wanted[column(entry) / 32] >> (column(entry) % 32) & 1) as usize;
                }
                for entry in &mut entries[..n] {
                    *entry = renumbered[column(*entry)] | *entry & MOST_COUNT;
                }
                header.copy_from_slice(&[n as u32 + 1, row.class, row.content[0]]);
                (len, n_rows) = (len + 3 + n, n_rows + 1);
            }
            Ok((spill.put(&values[..len])?, n_rows))
        })?;
        Ok(Self::new(blocks, columns.len(), &self.memory))
    }

    /// DF and TF in the `chosen` rows, as classes × columns.
    pub fn class_counts(
        &self,
        chosen: &[bool],
        n_classes: usize,
        workers: &Workers,
    ) -> Result<[Vec<i64>; 2]> {
        let [mut df, mut tf] = [(); 2].map(|()| vec![0; n_classes * self.n_columns]);
        let mut buffer = Vec::new();
        for page in self.pages_up_to(chosen.len()) {
            workers.check()?;
            let rows = decode_rows(page.values.read(&mut buffer)?).zip(&chosen[page.first..]);
            for (row, _) in rows.filter(|&(_, &chosen)| chosen) {
                for &entry in row.entries() {
                    let at = row.class as usize * self.n_columns + column(entry);
                    df[at] += 1;
                    tf[at] += i64::from(entry & MOST_COUNT);
                }
            }
        }
        Ok([df, tf])
    }
}
