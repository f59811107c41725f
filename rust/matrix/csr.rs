//! Rows, from each thread's blocks to the three arrays of a CSR matrix.
//!
//! Rows wait in spill blocks until the total number of entries is known. The arrays are then
//! allocated once, at their final size and type, and filled in parallel as the blocks are freed.
//!
//! A block is the end of each of its rows, and then a `u32` for each entry: the column, with the
//! count shifted above it. If some count does not fit there, all the columns are followed by all
//! the counts.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use num_traits::AsPrimitive;

use super::counter::RowCounter;
use super::finder::ColumnSink;
use super::weighting::Values;
use crate::collections::slices::front;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::simd::level;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A block is closed once it has this many values, while they are still in the cache.
const BLOCK: usize = 1 << 13;

pub struct RowBlock {
    values: SpillBlock<u32>,
    rows: usize,
    entries: usize,
    highest_count: u32,
    /// The bits below each count, if the counts fit above the columns.
    shift: Option<u32>,
}

pub struct RowWriter {
    counter: RowCounter,
    signed: bool,
    column_bits: u32,
    /// Where each row ends among the counter's entries. Closing a block appends those to it.
    ends: Vec<u32>,
    spill: SpillWriter,
    blocks: Vec<RowBlock>,
}

impl RowWriter {
    /// If `signed`, an occurrence is twice its column, plus 1 if it counts as -1.
    pub fn new(columns: u32, signed: bool, memory: &Arc<Memory>) -> Self {
        Self {
            counter: RowCounter::new((columns as usize) << u8::from(signed)),
            signed,
            column_bits: columns.next_power_of_two().ilog2(),
            ends: Vec::new(),
            spill: SpillWriter::new(memory),
            blocks: Vec::new(),
        }
    }

    fn close_block(&mut self) -> Result<()> {
        let (RowCounter { columns, counts, .. }, values) = (&self.counter, &mut self.ends);
        let (rows, entries) = (values.len(), columns.len());
        let sizes = counts.iter().map(|count| count.unsigned_abs());
        let highest_count = dispatch!(level(), _ => sizes.fold(0, u32::max));
        let shift = Some(self.column_bits).filter(|shift| highest_count < 1 << (31 - shift));
        if let Some(shift) = shift {
            let pack = |(column, count): (&u32, &i32)| column | (count << shift) as u32;
            values.extend(columns.iter().zip(counts).map(pack));
        } else {
            values.extend_from_slice(columns);
            values.extend_from_slice(bytemuck::cast_slice(counts));
        }
        let values = self.spill.put(values)?;
        self.blocks.push(RowBlock { values, rows, entries, highest_count, shift });
        self.ends.clear();
        self.counter.truncate(0);
        Ok(())
    }
}

impl ColumnSink for RowWriter {
    type Output = Vec<RowBlock>;

    fn add(&mut self, _: u32, occurrences: &mut Vec<u32>) -> Result<()> {
        let start = self.counter.columns.len();
        dispatch!(level(), simd => {
            self.counter.count(simd, occurrences);
            if self.signed {
                self.counter.apply_signs(start);
            }
        });
        let end = self.counter.columns.len();
        self.ends.push(end as u32);
        if self.ends.len() + end >= BLOCK { self.close_block() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<Vec<RowBlock>> {
        self.close_block()?;
        Ok(std::mem::take(&mut self.blocks))
    }
}

/// All the rows of a matrix, in order, before its arrays are allocated.
pub struct PendingRows(Vec<RowBlock>);

pub struct Csr<I, V> {
    pub indptr: Vec<I>,
    pub indices: Vec<I>,
    pub data: Vec<V>,
}

/// One thread's room for a block that was on disk, and for its columns and counts.
#[derive(Default)]
struct Buffers(Vec<u32>, Vec<u32>, Vec<i32>);

impl PendingRows {
    pub(super) fn new(batches: Vec<Vec<RowBlock>>) -> Self {
        Self(batches.into_iter().flatten().filter(|block| block.rows > 0).collect())
    }

    fn entries(&self) -> usize {
        self.0.iter().map(|block| block.entries).sum()
    }

    pub fn highest_count(&self) -> u32 {
        self.0.iter().map(|block| block.highest_count).max().unwrap_or(0)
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
        let rows = self.0.iter().map(|block| block.rows).sum::<usize>();
        let entries = self.entries();
        let mut csr = Csr {
            indptr: bytemuck::zeroed_vec(rows + 1),
            indices: bytemuck::zeroed_vec(entries),
            data: bytemuck::zeroed_vec(entries),
        };
        let (mut ends, mut indices, mut data) =
            (&mut csr.indptr[1..], &mut csr.indices[..], &mut csr.data[..]);
        let mut jobs = self.0.into_iter().map(|block| {
            let (first, indptr) = (entries - indices.len(), front(&mut ends, block.rows));
            let indices = front(&mut indices, block.entries);
            let data = front(&mut data, block.entries);
            move |Buffers(buffer, columns, counts): &mut Buffers| {
                let stored = block.values.read(buffer)?;
                let (ends, entries) = stored.split_at(block.rows);
                dispatch!(level(), _ => {
                    unpack(entries, block.shift, columns, counts);
                    if binary {
                        counts.fill(1);
                    }
                    for (to, &end) in indptr.iter_mut().zip(ends) {
                        *to = (first + end as usize).as_();
                    }
                    for (to, &column) in indices.iter_mut().zip(&*columns) {
                        *to = column.as_();
                    }
                    values.write(columns, counts, ends, data);
                });
                Ok(())
            }
        });
        // Threads work far apart, or each would wait for the huge page that another is faulting in.
        let size = (jobs.len() / (8 * workers.threads())).clamp(1, 512);
        let group = || Some(jobs.by_ref().take(size).collect::<Vec<_>>()).filter(|x| !x.is_empty());
        let groups = std::iter::from_fn(group).collect();
        workers.map_with(groups, Buffers::default, |buffers, group| {
            group.into_iter().try_for_each(|mut job| job(buffers))
        })?;
        Ok(csr)
    }
}

#[inline(always)]
fn unpack(entries: &[u32], shift: Option<u32>, columns: &mut Vec<u32>, counts: &mut Vec<i32>) {
    let Some(shift) = shift else {
        let (first_half, second_half) = entries.split_at(entries.len() / 2);
        first_half.clone_into(columns);
        return bytemuck::cast_slice(second_half).clone_into(counts);
    };
    columns.resize(entries.len(), 0);
    counts.resize(entries.len(), 0);
    for ((column, count), &entry) in columns.iter_mut().zip(counts).zip(entries) {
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
            let values = spill.put(&[]).unwrap();
            RowBlock { values, rows: 1, entries, highest_count: 1, shift: None }
        };
        assert!(PendingRows(vec![block(1 << 30), block((1 << 30) - 1)]).fits_i32());
        assert!(!PendingRows(vec![block(1 << 30), block(1 << 30)]).fits_i32());
    }
}
