//! A run of a source's rows, held in memory.

#![allow(unsafe_code, reason = "a batch borrows the texts of a chunk")]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::reader::CorpusReader;
use crate::batch::{Batch, Source};
use crate::error::Result;
use crate::runtime::workers::Workers;

#[derive(Clone)]
pub struct RowChunk(Arc<[HeldBatch]>);

/// A batch's text, and where each row lies in it and its class.
struct HeldBatch {
    bytes: Vec<u8>,
    rows: Vec<(Range<usize>, u32)>,
}

impl HeldBatch {
    fn new(batch: &Batch) -> Self {
        let mut bytes = Vec::with_capacity(batch.bytes.len());
        let hold = |(text, class): (&[u8], u32)| {
            bytes.extend_from_slice(text);
            (bytes.len() - text.len()..bytes.len(), class)
        };
        let rows = batch.rows().map(hold).collect();
        Self { bytes, rows }
    }

    /// Counts each row's entry as well as its text, or empty rows would never fill a chunk.
    fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.rows[..])
    }

    fn rows(&self) -> impl Iterator<Item = (&[u8], u32)> {
        self.rows.iter().map(|(range, class)| (&self.bytes[range.clone()], *class))
    }
}

impl RowChunk {
    /// The next rows of `reader`: about `size` bytes of them, or fewer if its pipe pauses. They
    /// are in row order as long as no other thread takes from `reader`.
    pub fn take(reader: &CorpusReader, size: usize, workers: &Workers) -> Result<Option<Self>> {
        let (mut batches, mut held) = (Vec::new(), 0);
        let mut batch = Batch::default();
        while held < size && reader.step(&mut batch, workers)? {
            if !batch.is_empty() {
                let rows = HeldBatch::new(&batch);
                held += rows.size();
                batches.push(rows);
            }
            if held > 0 && reader.is_paused() {
                break;
            }
        }
        Ok((held > 0).then(|| Self(batches.into())))
    }

    pub fn rows(&self) -> impl Iterator<Item = (&[u8], u32)> {
        self.0.iter().flat_map(HeldBatch::rows)
    }

    /// A source of these rows, from the first.
    pub fn replay(&self) -> impl Source + use<> {
        Replay { chunk: self.clone(), next: AtomicUsize::new(0) }
    }
}

struct Replay {
    chunk: RowChunk,
    next: AtomicUsize,
}

impl Source for Replay {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let index = self.next.fetch_add(1, Relaxed);
        let Some(held) = self.chunk.0.get(index) else { return Ok(false) };
        batch.position = (0, index as u32);
        batch.keep_alive(self.chunk.clone());
        for (text, class) in held.rows() {
            // SAFETY: the owner shares the chunk, which keeps `text` and never changes it.
            unsafe { batch.push_borrowed(text, class) };
        }
        Ok(true)
    }

    fn progress(&self) -> (u64, Option<u64>) {
        let total = self.chunk.0.len();
        (self.next.load(Relaxed).min(total) as u64, Some(total as u64))
    }
}
