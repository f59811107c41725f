//! Step 1: writes each occurrence of an n-gram to the partition of its first word.

use std::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::dispatch;

use super::occurrence::{Head, Layout, specialized};
use crate::batch::UNCOUNTED;
use crate::count::TokenizedBatch;
use crate::count::tally::Document;
use crate::count::terms::NO_RANK;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::scatter::{Bucket, Scatter};
use crate::runtime::simd::{level, prefetch};

/// A longer document is written in parts, because its routes take twice the memory of its ids.
const MOST_ROUTES: usize = 4096;

/// Where the occurrences that start with one word go.
#[derive(Clone, Copy)]
pub struct Route {
    rank: u32,
    partition: u16,
    /// The word's place in its partition.
    offset: u16,
}

impl Route {
    /// The route of what no n-gram may hold: the end of a sentence, or a word below `min_df`.
    pub const NONE: Self = Self { rank: NO_RANK, partition: 0, offset: 0 };

    pub fn new(rank: usize, partition: usize, offset: usize) -> Self {
        Self { rank: rank as u32, partition: partition as u16, offset: offset as u16 }
    }
}

/// One thread's state.
pub struct OccurrenceWriter {
    layout: Layout,
    /// Holds the records, in a bucket for each partition.
    pub scatter: Scatter,
    /// The number of the document being written, from 1.
    document: u32,
    /// For each bucket, the document of its latest record.
    last_documents: Vec<u32>,
    buffer: Vec<u32>,
    /// The route of each word of the document.
    words: Vec<Route>,
}

impl OccurrenceWriter {
    pub fn new(
        layout: Layout,
        partitions: usize,
        positions: usize,
        memory: &Arc<Memory>,
        threads: usize,
    ) -> Self {
        // Staging may take a sixteenth of the limit.
        let affordable = memory.limit() / 16 / threads / partitions / (4 * layout.len());
        // Small blocks stay in the cache, and large ones make fewer reads from disk. The number is
        // odd, so that the staging areas do not all start in the same cache sets.
        let records = (positions / partitions / 256).clamp(512, 4096).min(affordable) | 1;
        // More writers free memory sooner, but each wastes the end of a slab.
        let writers = (positions >> 18).min(memory.limit() >> 24).min(16) / threads;
        Self {
            layout,
            scatter: Scatter::new(partitions, records * layout.len(), writers, memory),
            document: 0,
            last_documents: vec![0; partitions],
            buffer: Vec::new(),
            words: Vec::new(),
        }
    }

    /// `routes` has the route of each word id in `batch`.
    pub fn write(&mut self, batch: &TokenizedBatch, routes: &[Route]) -> Result<()> {
        let Self { layout, scatter, document, last_documents, buffer, words } = self;
        let layout = *layout;
        let block = batch.ids.read(buffer)?;
        for (class, ids) in batch.rows(&block).filter(|row| row.0 != UNCOUNTED) {
            *document += 1;
            let document = Document { number: *document, class };
            for start in (0..ids.len().saturating_sub(1)).step_by(MOST_ROUTES) {
                let windows = (ids.len() - 1 - start).min(MOST_ROUTES);
                let ids = ids[start..].iter().take(windows + layout.width - 1);
                words.clear();
                words.extend(ids.map(|&id| routes[id as usize]));
                // Padded, so that the last bigram starts a window of full width too.
                words.resize(windows + layout.width - 1, Route::NONE);
                let mut rest = &words[..];
                while let Some(full) = dispatch!(level(), _ => specialized!(layout => {
                    stage(layout, &mut rest, document, last_documents, &mut scatter.buckets, &mut scatter.staged)
                })) {
                    scatter.flush(full)?;
                }
            }
        }
        Ok(())
    }
}

/// Stages a record for each position of `words`. If a bucket fills up, returns its number and
/// leaves the remaining positions in `words`.
#[inline(always)]
fn stage(
    layout: Layout,
    words: &mut &[Route],
    document: Document,
    last_documents: &mut [u32],
    buckets: &mut [Bucket],
    staged: &mut [u32],
) -> Option<usize> {
    let last_documents = &mut last_documents[..buckets.len()];
    for (at, gram) in words.windows(layout.width).enumerate() {
        let partition = usize::from(gram[0].partition);
        let (free, last_document) = (&mut buckets[partition], &mut last_documents[partition]);
        let opens_document = *last_document != document.number;
        let head = Head { offset: gram[0].offset.into(), class: document.class, opens_document };
        // A store that missed the cache would hold up all later ones.
        prefetch(staged.as_ptr().wrapping_add(free.start + 16));
        let record = &mut staged[free.start..][..layout.len()];
        layout.write(record, head, |n| gram[n].rank);
        // Where no n-gram starts, as at the end of a sentence, the record is left to be overwritten.
        // That is faster than a branch, which could not be predicted.
        let is_kept = gram[0].rank.max(gram[1].rank) != NO_RANK;
        free.start += layout.len() * usize::from(is_kept);
        *last_document = select_unpredictable(is_kept, document.number, *last_document);
        if free.start == free.end {
            *words = &words[at + 1..];
            return Some(partition);
        }
    }
    None
}
