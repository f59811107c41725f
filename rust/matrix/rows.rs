//! The rows of a document-term matrix, in blocks that go to disk past the memory limit.
//!
//! A block is the end of each of its rows, and then a `u32` for each entry: the column, with the
//! count shifted above it. If some count does not fit there, all the columns are followed by all
//! the counts.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::counter::RowCounter;
use crate::collections::slices::{extend_if, places};
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::simd::level;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A block is closed once it has this many values, while they are still in the cache.
const BLOCK: usize = 1 << 13;

/// A column and its count.
pub type Entry = [u32; 2];

pub struct RowBlock {
    pub(super) values: SpillBlock<u32>,
    first_row: usize,
    pub(super) rows: usize,
    pub(super) entries: usize,
    highest_count: u32,
    /// The bits below each count, if the counts fit above the columns.
    pub(super) shift: Option<u32>,
}

/// One thread's scratch space for a block that was on disk, and for the entries of some of its
/// rows.
pub type BlockBuffers = (Vec<u32>, Vec<Entry>, Vec<usize>);

impl RowBlock {
    /// The entries of each of `rows`, which are numbered as in the whole matrix.
    pub fn read<'a>(
        &self,
        rows: &[isize],
        (buffer, entries, offsets): &'a mut BlockBuffers,
    ) -> Result<impl Iterator<Item = &'a [Entry]> + use<'a>> {
        let stored = self.values.read(buffer)?;
        let (ends, values) = stored.split_at(self.rows);
        entries.clear();
        offsets.clear();
        offsets.push(0);
        for row in rows.iter().map(|&row| row as usize - self.first_row) {
            let span = row.checked_sub(1).map_or(0, |row| ends[row]) as usize..ends[row] as usize;
            let own = values[span.clone()].iter();
            if let Some(shift) = self.shift {
                entries.extend(own.map(|entry| [entry & ((1 << shift) - 1), entry >> shift]));
            } else {
                entries.extend(own.zip(&values[self.entries..][span]).map(|(&a, &b)| [a, b]));
            }
            offsets.push(entries.len());
        }
        let entries = &entries[..];
        Ok(offsets.windows(2).map(move |span| &entries[span[0]..span[1]]))
    }
}

pub struct RowWriter {
    counter: RowCounter,
    signed: bool,
    column_bits: u32,
    /// Where each row ends among the counter's entries. Closing a block appends the entries here.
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
        self.blocks.push(RowBlock { values, first_row: 0, rows, entries, highest_count, shift });
        self.ends.clear();
        self.counter.truncate(0);
        Ok(())
    }

    /// Adds a row, from the column of each occurrence of a term in it.
    pub fn add(&mut self, occurrences: &mut Vec<u32>) -> Result<()> {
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

    /// The rows since the last call.
    pub fn finish(&mut self) -> Result<Vec<RowBlock>> {
        self.close_block()?;
        Ok(std::mem::take(&mut self.blocks))
    }
}

pub struct StoredRows {
    pub(super) blocks: Vec<RowBlock>,
    pub n_rows: usize,
    pub n_columns: usize,
    pub n_entries: usize,
}

impl StoredRows {
    /// From the blocks of each batch, in row order.
    pub(super) fn new(batches: Vec<Vec<RowBlock>>, n_columns: u32) -> Self {
        let mut blocks: Vec<_> = batches.into_iter().flatten().filter(|x| x.rows > 0).collect();
        let (mut n_rows, mut n_entries) = (0, 0);
        for block in &mut blocks {
            block.first_row = n_rows;
            (n_rows, n_entries) = (n_rows + block.rows, n_entries + block.entries);
        }
        Self { blocks, n_rows, n_columns: n_columns as usize, n_entries }
    }

    /// The rows of each of `parts` in turn.
    pub fn concatenate(parts: Vec<Self>) -> Self {
        let n_columns = parts.first().map_or(0, |part| part.n_columns as u32);
        Self::new(parts.into_iter().map(|part| part.blocks).collect(), n_columns)
    }

    pub fn highest_count(&self) -> u32 {
        self.blocks.iter().map(|block| block.highest_count).max().unwrap_or(0)
    }

    /// Each block that has any of the ascending `rows`, with its share of `rows`.
    pub fn blocks_of<'a>(&self, mut rows: &'a [isize]) -> Vec<(&RowBlock, &'a [isize])> {
        let blocks = self.blocks.iter().map(|block| {
            let end = block.first_row + block.rows;
            let own;
            (own, rows) = rows.split_at(rows.partition_point(|&row| (row as usize) < end));
            (block, own)
        });
        blocks.filter(|(_, rows)| !rows.is_empty()).collect()
    }

    /// Some ascending `rows`, with some ascending `columns` or with all.
    pub fn take(
        &self,
        rows: &[isize],
        columns: Option<&[isize]>,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        let width = columns.map_or(self.n_columns, <[isize]>::len) as u32;
        let places = columns.map(|columns| places(columns, self.n_columns));
        let worker = || (RowWriter::new(width, false, memory), BlockBuffers::default(), Vec::new());
        let blocks = workers.map_with(self.blocks_of(rows), worker, |state, (block, rows)| {
            let (writer, buffers, kept) = state;
            for mut row in block.read(rows, buffers)? {
                if let Some(places) = &places {
                    let renumbered =
                        row.iter().map(|&[column, count]| (places[column as usize], count));
                    kept.clear();
                    extend_if(
                        kept,
                        renumbered.map(|(at, count)| ([at.wrapping_sub(1), count], at > 0)),
                    );
                    row = kept;
                }
                writer.counter.columns.extend(row.iter().map(|entry| entry[0]));
                writer.counter.counts.extend(row.iter().map(|entry| entry[1] as i32));
                writer.ends.push(writer.counter.columns.len() as u32);
            }
            writer.finish()
        })?;
        Ok(Self::new(blocks, width))
    }
}
