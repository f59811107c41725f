//! Rows, from each thread's blocks to the three arrays of a CSR matrix.
//!
//! Rows wait in spill blocks until the total number of entries is known. The arrays are then
//! allocated once, at their final size and type, and filled in parallel as the blocks are freed.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};
use num_traits::AsPrimitive;

use super::DocumentSink;
use super::sort::{count_runs, sort};
use super::vocabulary::{Scratch, Vocabulary};
use crate::collections::slices::{front, tagged_rows};
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// Each row is its length, its number of distinct columns, and a sorted column per occurrence.
pub struct RowBlock {
    columns: SpillBlock<u32>,
    rows: usize,
    entries: usize,
}

pub struct RowWriter<'a> {
    vocabulary: &'a Vocabulary,
    level: Level,
    scratch: Scratch,
    columns: Vec<u32>,
    rows: usize,
    entries: usize,
    spill: SpillWriter,
}

impl<'a> RowWriter<'a> {
    pub fn new(vocabulary: &'a Vocabulary, memory: &Arc<Memory>) -> Self {
        Self {
            vocabulary,
            level: crate::runtime::simd::level(),
            scratch: Scratch::default(),
            columns: Vec::new(),
            rows: 0,
            entries: 0,
            spill: SpillWriter::new(memory),
        }
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, ids: &[u32], nodes: &[u32]) {
        self.columns.extend([0, 0]);
        let start = self.columns.len();
        self.vocabulary.find(ids, nodes, &mut self.scratch, &mut self.columns);
        sort(simd, &mut self.columns, start);
        let (header, row) = self.columns[start - 2..].split_at_mut(2);
        let repeats: u32 = row.iter().zip(row.iter().skip(1)).map(|(a, b)| u32::from(a == b)).sum();
        header.copy_from_slice(&[row.len() as u32, row.len() as u32 - repeats]);
        self.rows += 1;
        self.entries += header[1] as usize;
    }
}

impl DocumentSink for RowWriter<'_> {
    type Output = RowBlock;

    fn add(&mut self, ids: &[u32], nodes: &[u32]) {
        dispatch!(self.level, simd => self.add_with(simd, ids, nodes));
    }

    fn finish(&mut self) -> Result<RowBlock> {
        let columns = self.spill.put(&self.columns)?;
        self.columns.clear();
        let (rows, entries) = (std::mem::take(&mut self.rows), std::mem::take(&mut self.entries));
        Ok(RowBlock { columns, rows, entries })
    }
}

/// All the rows of a matrix, in order, before its arrays are allocated.
pub struct PendingRows(pub(super) Vec<RowBlock>);

pub struct Csr<I, V> {
    pub indptr: Vec<I>,
    pub indices: Vec<I>,
    pub data: Vec<V>,
}

impl PendingRows {
    fn entries(&self) -> usize {
        self.0.iter().map(|block| block.entries).sum()
    }

    /// Whether 32-bit indices will do. scikit-learn's linear models take no others.
    pub fn fits_i32(&self) -> bool {
        i32::try_from(self.entries()).is_ok()
    }

    /// With `binary`, every count is 1.
    pub fn into_csr<I, V>(self, binary: bool, workers: &Workers) -> Result<Csr<I, V>>
    where
        I: Copy + Send + Zeroable + 'static,
        V: Copy + Send + Zeroable + 'static,
        usize: AsPrimitive<I>,
        u32: AsPrimitive<I> + AsPrimitive<V>,
    {
        let (rows, entries) =
            (self.0.iter().map(|block| block.rows).sum::<usize>(), self.entries());
        let mut csr = Csr {
            indptr: bytemuck::zeroed_vec(rows + 1),
            indices: bytemuck::zeroed_vec(entries),
            data: bytemuck::zeroed_vec(entries),
        };
        let (mut ends, mut indices, mut data) =
            (&mut csr.indptr[1..], &mut csr.indices[..], &mut csr.data[..]);
        let jobs = self.0.into_iter().map(|block| {
            let (first_entry, ends) = (entries - indices.len(), front(&mut ends, block.rows));
            let (indices, data) =
                (front(&mut indices, block.entries), front(&mut data, block.entries));
            move |buffer: &mut Vec<u32>| {
                let (mut len, most) = (0, if binary { 1 } else { u32::MAX });
                for ((_, row), end) in tagged_rows(block.columns.read(buffer)?).zip(&mut *ends) {
                    len += count_runs(row, |run, column, count| {
                        (indices[len + run], data[len + run]) =
                            (column.as_(), count.min(most).as_());
                    });
                    *end = (first_entry + len).as_();
                }
                Ok(())
            }
        });
        workers.map_with(jobs.collect(), Vec::new, |buffer, mut job| job(buffer))?;
        Ok(csr)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_widen_past_31_bits() {
        let mut spill = SpillWriter::new(&Memory::new(1 << 20));
        let mut block = |entries| RowBlock { columns: spill.put(&[]).unwrap(), rows: 0, entries };
        assert!(PendingRows(vec![block(1 << 30), block((1 << 30) - 1)]).fits_i32());
        assert!(!PendingRows(vec![block(1 << 30), block(1 << 30)]).fits_i32());
    }
}
