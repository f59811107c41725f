//! A document-term matrix that is read many times, a few rows at a time, and so may wait on disk.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use num_traits::AsPrimitive;

use crate::collections::slices::{front, places};
use crate::count::TokenizedCorpus;
use crate::error::Result;
use crate::matrix::{Csr, Scratch, Transformer, count_runs, sort};
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A column and its count.
pub type Entry = [u32; 2];

/// The rows of one batch of documents.
pub struct StoredBlock {
    first_row: usize,
    /// Where each row's entries start, and then where the last one's end.
    offsets: SpillBlock<u32>,
    entries: SpillBlock<Entry>,
}

/// One thread's room for a block that was on disk.
pub type BlockBuffers = (Vec<u32>, Vec<Entry>);

impl StoredBlock {
    /// The entries of each of `rows`, which are numbered as in the whole matrix.
    pub fn read<'a>(
        &'a self,
        rows: &'a [isize],
        buffers: &'a mut BlockBuffers,
    ) -> Result<impl Iterator<Item = &'a [Entry]>> {
        let offsets = self.offsets.read(&mut buffers.0)?.to_vec();
        let entries = self.entries.read(&mut buffers.1)?.to_vec();
        *buffers = (offsets, entries);
        let (offsets, entries) = &*buffers;
        let rows = rows.iter().map(|&row| row as usize - self.first_row);
        Ok(rows.map(|row| &entries[offsets[row] as usize..offsets[row + 1] as usize]))
    }
}

#[derive(Default)]
pub struct StoredRows {
    blocks: Vec<StoredBlock>,
    pub n_rows: usize,
    pub n_columns: usize,
    pub n_entries: usize,
}

impl StoredRows {
    /// Adds a row for each document of `tokens`, which are freed as the matrix grows.
    pub fn extend(
        &mut self,
        tokens: TokenizedCorpus,
        transformer: &Transformer,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<()> {
        let (vocabulary, level) = (transformer.vocabulary(), crate::runtime::simd::level());
        let (nodes, batches) = (transformer.nodes(&tokens), tokens.documents.batches);
        let worker = || (SpillWriter::new(memory), Scratch::default(), Vec::new(), Vec::new());
        let blocks =
            workers.map_with(batches, worker, |(spill, scratch, ids, entries), batch| {
                let (mut offsets, mut found, mut len) = (vec![0], Vec::new(), 0);
                for (_, ids) in batch.rows(&batch.ids.read(ids)?) {
                    found.clear();
                    vocabulary.find(ids, &nodes[batch.thread], scratch, &mut found);
                    dispatch!(level, simd => sort(simd, &mut found, 0));
                    entries.resize(entries.len().max(len + found.len()), [0; 2]);
                    let row = &mut entries[len..];
                    len += count_runs(&found, |run, column, count| row[run] = [column, count]);
                    offsets.push(len as u32);
                }
                Ok((spill.put(&offsets)?, spill.put(&entries[..len])?))
            })?;
        self.n_columns = vocabulary.columns as usize;
        for (offsets, entries) in blocks {
            let first_row = self.n_rows;
            self.n_rows += offsets.len() - 1;
            self.n_entries += entries.len();
            self.blocks.push(StoredBlock { first_row, offsets, entries });
        }
        Ok(())
    }

    /// Each block that has any of the ascending `rows`, with those that it has.
    pub fn blocks_of<'a>(&self, mut rows: &'a [isize]) -> Vec<(&StoredBlock, &'a [isize])> {
        let blocks = self.blocks.iter().map(|block| {
            let end = block.first_row + block.offsets.len() - 1;
            let own;
            (own, rows) = rows.split_at(rows.partition_point(|&row| (row as usize) < end));
            (block, own)
        });
        blocks.filter(|(_, rows)| !rows.is_empty()).collect()
    }

    /// Some ascending `rows`, with some ascending `columns` or with all. The entries are counted
    /// first, so that the arrays are allocated once.
    pub fn take<I: Copy + Send + Zeroable + 'static>(
        &self,
        rows: &[isize],
        columns: Option<&[isize]>,
        workers: &Workers,
    ) -> Result<Csr<I, i32>>
    where
        usize: AsPrimitive<I>,
    {
        let places = columns.map(|columns| places(columns, self.n_columns));
        let blocks = self.blocks_of(rows);
        let place = |column: u32| places.as_ref().map_or(column + 1, |all| all[column as usize]);
        let length = |row: &[Entry]| match places {
            Some(_) => row.iter().filter(|entry| place(entry[0]) != 0).count(),
            None => row.len(),
        };
        let sizes =
            workers.map_with(blocks.clone(), Default::default, |buffers, (block, rows)| {
                Ok(block.read(rows, buffers)?.map(length).sum::<usize>())
            })?;
        let total = sizes.iter().sum();
        let mut csr = Csr {
            indptr: bytemuck::zeroed_vec(rows.len() + 1),
            indices: bytemuck::zeroed_vec(total),
            data: bytemuck::zeroed_vec(total),
        };
        let mut free = (&mut csr.indptr[1..], &mut csr.indices[..], &mut csr.data[..]);
        let jobs = blocks.into_iter().zip(sizes).map(|((block, rows), size)| {
            let (start, ends) = (total - free.1.len(), front(&mut free.0, rows.len()));
            (block, rows, start, ends, front(&mut free.1, size), front(&mut free.2, size))
        });
        workers.map_with(jobs.collect(), Default::default, |buffers, job| {
            let ((block, rows, start, ends, indices, data), mut len) = (job, 0);
            for (row, end) in block.read(rows, buffers)?.zip(ends) {
                for &[column, count] in row {
                    // An unwanted entry is written and overwritten, since a branch could not be
                    // predicted.
                    let (Some(index), Some(value)) = (indices.get_mut(len), data.get_mut(len))
                    else {
                        break;
                    };
                    let place = place(column) as usize;
                    (*index, *value) = (place.wrapping_sub(1).as_(), count as i32);
                    len += usize::from(place != 0);
                }
                *end = (start + len).as_();
            }
            Ok(())
        })?;
        Ok(csr)
    }
}
