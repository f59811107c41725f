//! Rows, from each thread's blocks to the three arrays of a CSR matrix.
//!
//! Rows wait in spill blocks until the total number of entries is known. The arrays are then
//! allocated once, at their final size and type, and filled in parallel as the blocks are freed.
//!
//! A waiting row is its length, a shift, and a `u32` for each entry: the column, with the count
//! shifted above it. If some count does not fit there, the shift is [`UNPACKED`], and all the
//! columns are followed by all the counts.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};
use num_traits::AsPrimitive;

use super::counter::RowCounter;
use super::weighting::Values;
use crate::collections::slices::{front, tagged_rows};
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

const UNPACKED: u32 = 32;
/// A block is closed once it has this many values, while they are still in the cache.
const BLOCK: usize = 1 << 15;

#[derive(Clone, Copy, Default)]
struct Totals {
    rows: usize,
    entries: usize,
    highest_count: u32,
}

pub struct RowBlock {
    values: SpillBlock<u32>,
    totals: Totals,
}

pub struct RowWriter {
    level: Level,
    counter: RowCounter,
    signed: bool,
    column_bits: u32,
    occurrences: Vec<u32>,
    values: Vec<u32>,
    totals: Totals,
    spill: SpillWriter,
    blocks: Vec<RowBlock>,
}

impl RowWriter {
    /// If `signed`, an occurrence is twice its column, plus 1 if it counts as -1.
    pub fn new(columns: u32, signed: bool, memory: &Arc<Memory>) -> Self {
        Self {
            level: crate::runtime::simd::level(),
            counter: RowCounter::new((columns as usize) << u8::from(signed)),
            signed,
            column_bits: columns.next_power_of_two().ilog2(),
            occurrences: Vec::new(),
            values: Vec::new(),
            totals: Totals::default(),
            spill: SpillWriter::new(memory),
            blocks: Vec::new(),
        }
    }

    /// Adds a row. `find` appends the column of each of its occurrences.
    pub fn add(&mut self, find: impl FnOnce(&mut Vec<u32>)) -> Result<()> {
        self.occurrences.clear();
        find(&mut self.occurrences);
        dispatch!(self.level, simd => self.write_row(simd));
        if self.values.len() >= BLOCK { self.close_block() } else { Ok(()) }
    }

    /// The rows since the last call.
    pub fn finish(&mut self) -> Result<Vec<RowBlock>> {
        self.close_block()?;
        Ok(std::mem::take(&mut self.blocks))
    }

    #[inline(always)]
    fn write_row<S: Simd>(&mut self, simd: S) {
        self.counter.count(simd, &mut self.occurrences);
        if self.signed {
            self.counter.apply_signs();
        }
        let (RowCounter { columns, counts, .. }, shift) = (&self.counter, self.column_bits);
        let highest = counts.iter().fold(0, |highest, count| count.unsigned_abs().max(highest));
        if highest < 1 << (31 - shift) {
            self.values.extend([columns.len() as u32, shift]);
            let start = self.values.len();
            self.values.extend_from_slice(columns);
            for (entry, count) in self.values[start..].iter_mut().zip(counts) {
                *entry |= (count << shift) as u32;
            }
        } else {
            self.values.extend([2 * columns.len() as u32, UNPACKED]);
            self.values.extend_from_slice(columns);
            self.values.extend_from_slice(bytemuck::cast_slice(counts));
        }
        self.totals.rows += 1;
        self.totals.entries += columns.len();
        self.totals.highest_count = self.totals.highest_count.max(highest);
    }

    fn close_block(&mut self) -> Result<()> {
        let values = self.spill.put(&self.values)?;
        self.values.clear();
        self.blocks.push(RowBlock { values, totals: std::mem::take(&mut self.totals) });
        Ok(())
    }
}

/// All the rows of a matrix, in order, before its arrays are allocated.
pub struct PendingRows(Vec<RowBlock>);

pub struct Csr<I, V> {
    pub indptr: Vec<I>,
    pub indices: Vec<I>,
    pub data: Vec<V>,
}

/// One thread's room for a block that was on disk, and for a row's columns and counts.
#[derive(Default)]
struct Buffers(Vec<u32>, Vec<u32>, Vec<i32>);

impl PendingRows {
    pub(super) fn new(batches: Vec<Vec<RowBlock>>) -> Self {
        Self(batches.into_iter().flatten().filter(|block| block.totals.rows > 0).collect())
    }

    fn entries(&self) -> usize {
        self.0.iter().map(|block| block.totals.entries).sum()
    }

    pub fn highest_count(&self) -> u32 {
        self.0.iter().map(|block| block.totals.highest_count).max().unwrap_or(0)
    }

    /// Whether 32-bit indices will do. scikit-learn's linear models take no others.
    pub fn fits_i32(&self) -> bool {
        i32::try_from(self.entries()).is_ok()
    }

    /// With `binary`, every count is 1.
    pub fn into_csr<I, V>(
        self,
        binary: bool,
        values: &impl Values<V>,
        workers: &Workers,
    ) -> Result<Csr<I, V>>
    where
        I: Copy + Send + Zeroable + 'static,
        V: Copy + Send + Zeroable + 'static,
        usize: AsPrimitive<I>,
        u32: AsPrimitive<I>,
    {
        let rows = self.0.iter().map(|block| block.totals.rows).sum::<usize>();
        let entries = self.entries();
        let mut csr = Csr {
            indptr: bytemuck::zeroed_vec(rows + 1),
            indices: bytemuck::zeroed_vec(entries),
            data: bytemuck::zeroed_vec(entries),
        };
        let (mut ends, mut indices, mut data) =
            (&mut csr.indptr[1..], &mut csr.indices[..], &mut csr.data[..]);
        let mut jobs = self.0.into_iter().map(|block| {
            let Totals { rows, entries: len, .. } = block.totals;
            let (mut end, ends) = (entries - indices.len(), front(&mut ends, rows));
            let (mut indices, mut data) = (front(&mut indices, len), front(&mut data, len));
            move |Buffers(buffer, columns, counts): &mut Buffers| {
                let rows = tagged_rows(block.values.read(buffer)?).zip(ends);
                dispatch!(crate::runtime::simd::level(), _ => for ((shift, row), row_end) in rows {
                    unpack(row, shift, columns, counts);
                    if binary {
                        counts.fill(1);
                    }
                    for (index, &column) in front(&mut indices, columns.len()).iter_mut().zip(&*columns) {
                        *index = column.as_();
                    }
                    values.write(columns, counts, front(&mut data, columns.len()));
                    end += columns.len();
                    *row_end = end.as_();
                });
                Ok(())
            }
        });
        // Threads work far apart, or each would wait for the huge page that another is faulting in.
        let size = (jobs.len() / (8 * workers.threads())).clamp(1, 128);
        let group = || Some(jobs.by_ref().take(size).collect::<Vec<_>>()).filter(|x| !x.is_empty());
        let groups = std::iter::from_fn(group).collect();
        workers.map_with(groups, Buffers::default, |buffers, group| {
            group.into_iter().try_for_each(|job| job(buffers))
        })?;
        Ok(csr)
    }
}

#[inline(always)]
fn unpack(row: &[u32], shift: u32, columns: &mut Vec<u32>, counts: &mut Vec<i32>) {
    let len = if shift == UNPACKED { row.len() / 2 } else { row.len() };
    columns.resize(len, 0);
    counts.resize(len, 0);
    if shift == UNPACKED {
        columns.copy_from_slice(&row[..len]);
        return counts.copy_from_slice(bytemuck::cast_slice(&row[len..]));
    }
    for ((column, count), &entry) in columns.iter_mut().zip(counts).zip(row) {
        (*column, *count) = (entry & ((1 << shift) - 1), entry as i32 >> shift);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_widen_past_31_bits() {
        let mut spill = SpillWriter::new(&Memory::new(1 << 20));
        let mut block = |entries| {
            let totals = Totals { entries, ..Totals::default() };
            RowBlock { values: spill.put(&[]).unwrap(), totals }
        };
        assert!(PendingRows(vec![block(1 << 30), block((1 << 30) - 1)]).fits_i32());
        assert!(!PendingRows(vec![block(1 << 30), block(1 << 30)]).fits_i32());
    }
}
