//! Deals every position of the corpus to the partition of the word that starts there.

use std::sync::Arc;

use super::occurrence::{Head, Layout, specialized};
use crate::batch::UNCOUNTED;
use crate::collections::slices::tagged_rows;
use crate::count::TokenizedBatch;
use crate::count::tally::Document;
use crate::count::terms::NO_RANK;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};

/// Where the positions of one word go.
#[derive(Clone, Copy)]
pub struct Route {
    rank: u32,
    /// Pile 0 takes what starts no n-gram, since a branch at sentence ends cannot be predicted.
    pile: u16,
    offset: u16,
}

impl Route {
    pub const NONE: Self = Self { rank: NO_RANK, pile: 0, offset: 0 };

    pub fn new(rank: usize, partition: usize, offset: usize) -> Self {
        Self { rank: rank as u32, pile: partition as u16 + 1, offset: offset as u16 }
    }
}

/// A partition's stretch of the staged records.
#[derive(Clone, Copy)]
struct Pile {
    next: usize,
    end: usize,
    last_document: u32,
}

/// One thread's records on their way to the partitions.
pub struct Dealer {
    layout: Layout,
    staged: Vec<u32>,
    piles: Vec<Pile>,
    store: Store,
    document: u32,
    buffer: Vec<u32>,
    words: Vec<Route>,
}

struct Store {
    pile_size: usize,
    blocks: Vec<Vec<SpillBlock<u32>>>,
    /// Neighbouring partitions share a spool, so that memory is freed as they are counted.
    spools: Vec<SpillWriter>,
}

impl Dealer {
    pub fn new(
        layout: Layout,
        partitions: usize,
        positions: usize,
        memory: &Arc<Memory>,
        threads: usize,
    ) -> Self {
        // Small piles stay in the cache. Large ones make fewer, longer reads from disk.
        let affordable = memory.limit() / 16 / threads / partitions / (4 * layout.len());
        // An odd number, so that the piles do not all start in the same cache sets.
        let records = (positions / partitions / 256).clamp(1024, 4096).min(affordable) | 1;
        let pile_size = records * layout.len();
        let pile = |at| Pile { next: at * pile_size, end: (at + 1) * pile_size, last_document: 0 };
        let spools = (positions >> 21).min(memory.limit() >> 24).min(16) / threads;
        Self {
            layout,
            staged: vec![0; (partitions + 1) * pile_size],
            piles: (0..=partitions).map(pile).collect(),
            store: Store {
                pile_size,
                blocks: (0..partitions).map(|_| Vec::new()).collect(),
                spools: (0..spools.max(1)).map(|_| SpillWriter::new(memory)).collect(),
            },
            document: 0,
            buffer: Vec::new(),
            words: Vec::new(),
        }
    }

    pub fn deal(&mut self, batch: &TokenizedBatch, routes: &[Route]) -> Result<()> {
        let Self { layout, staged, piles, store, document, buffer, words } = self;
        let layout = *layout;
        for (class, ids) in tagged_rows(batch.ids.read(buffer)?).filter(|row| row.0 != UNCOUNTED) {
            *document += 1;
            words.clear();
            words.extend(ids.iter().map(|&id| routes[id as usize]));
            words.resize(ids.len() + layout.width - 2, Route::NONE);
            let mut rest = &words[..];
            while let Some(full) = specialized!(layout => stage(layout, &mut rest, Document { number: *document, class }, piles, staged))
            {
                store.flush(full, &mut piles[full], staged)?;
            }
        }
        Ok(())
    }

    /// Each partition's blocks.
    pub fn finish(mut self) -> Result<Vec<Vec<SpillBlock<u32>>>> {
        for (at, pile) in self.piles.iter_mut().enumerate() {
            self.store.flush(at, pile, &self.staged)?;
        }
        Ok(self.store.blocks)
    }
}

/// Takes positions off the front of `words`, until they end or the pile that is returned is full.
#[inline(always)]
fn stage(
    layout: Layout,
    words: &mut &[Route],
    Document { number: document, class }: Document,
    piles: &mut [Pile],
    staged: &mut [u32],
) -> Option<usize> {
    for (at, gram) in words.windows(layout.width).enumerate() {
        let number = std::hint::select_unpredictable(gram[1].pile == 0, 0, gram[0].pile);
        let pile = &mut piles[usize::from(number)];
        let head = Head {
            offset: gram[0].offset.into(),
            class,
            opens_document: pile.last_document != document,
        };
        let record = &mut staged[pile.next..][..layout.len()];
        layout.write(record, head, gram[1..].iter().map(|word| word.rank));
        (pile.next, pile.last_document) = (pile.next + layout.len(), document);
        if pile.next == pile.end {
            *words = &words[at + 1..];
            return Some(number.into());
        }
    }
    None
}

impl Store {
    #[cold]
    fn flush(&mut self, number: usize, pile: &mut Pile, staged: &[u32]) -> Result<()> {
        let start = pile.end - self.pile_size;
        let records = &staged[start..std::mem::replace(&mut pile.next, start)];
        if let Some(partition) = number.checked_sub(1) {
            let spool = partition * self.spools.len() / self.blocks.len();
            self.blocks[partition].push(self.spools[spool].put(records)?);
        }
        Ok(())
    }
}
