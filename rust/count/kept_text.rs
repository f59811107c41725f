//! The text of a corpus, kept for quotes, since a pipe or a generator cannot give it twice.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::corpus::TokenizedCorpus;
use crate::batch::{Batch, Source};
use crate::error::{Error, Result};
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// The texts of one batch, end to end: text `i` is `bytes[offsets[i]..offsets[i + 1]]`.
pub struct TextBlock {
    bytes: SpillBlock<u8>,
    offsets: SpillBlock<u32>,
}

impl TextBlock {
    pub fn new(batch: &Batch, buffer: &mut Vec<u8>, spill: &mut SpillWriter) -> Result<Self> {
        let mut offsets = Vec::with_capacity(batch.len() + 1);
        offsets.push(0);
        buffer.clear();
        for (text, _) in batch.rows() {
            buffer.extend_from_slice(text);
            offsets.push(buffer.len() as u32);
        }
        Ok(Self { bytes: spill.put(buffer)?, offsets: spill.put(&offsets)? })
    }
}

impl TokenizedCorpus {
    /// A pass over the texts of ascending `rows`, which may repeat. Each text's class is its
    /// position in `rows`.
    pub fn texts(&self, rows: Vec<u32>) -> Result<impl Source + use<>> {
        let batches = self.documents.batches.iter();
        let blocks = batches.map(|batch| Some((batch.first_row, batch.text.clone()?)));
        let is_valid = rows.is_sorted() && rows.last().is_none_or(|&x| (x as usize) < self.n_rows);
        match blocks.collect::<Option<Vec<_>>>() {
            Some(blocks) if is_valid => Ok(Replay { blocks, rows, next: AtomicUsize::new(0) }),
            _ => Err(Error::Invalid("the text must be kept, and the rows ascending".into())),
        }
    }
}

struct Replay {
    /// Each batch's text, with the number of its first row.
    blocks: Vec<(usize, Arc<TextBlock>)>,
    rows: Vec<u32>,
    next: AtomicUsize,
}

impl Source for Replay {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let (mut byte_buffer, mut offset_buffer) = (Vec::new(), Vec::new());
        while batch.is_empty() {
            let index = self.next.fetch_add(1, Relaxed);
            let Some((first_row, block)) = self.blocks.get(index) else { return Ok(false) };
            let place = |row: usize| self.rows.partition_point(|&other| (other as usize) < row);
            let wanted = place(*first_row)..place(first_row + block.offsets.len() - 1);
            if wanted.is_empty() {
                continue;
            }
            batch.position = (0, index as u32);
            let bytes = block.bytes.read(&mut byte_buffer)?;
            let offsets = block.offsets.read(&mut offset_buffer)?;
            for place in wanted {
                let row = self.rows[place] as usize - first_row;
                batch.push(&bytes[offsets[row] as usize..offsets[row + 1] as usize], place as u32);
            }
        }
        Ok(true)
    }

    fn progress(&self) -> (u64, Option<u64>) {
        let total = self.blocks.len();
        (self.next.load(Relaxed).min(total) as u64, Some(total as u64))
    }
}
