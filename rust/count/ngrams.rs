//! Counts n-grams, a range of first words at a time.
//!
//! A partition is a range of words in code-point order, with about as many occurrences as fit in
//! the cache. So partitions share no term, each is counted by one thread with no lock or merge,
//! their results follow each other in order, and they can wait on disk until their turn.

use std::ops::Range;
use std::sync::Arc;

use super::dealer::{Dealer, Route};
use super::part::Part;
use super::partition::Counter;
use super::record::Layout;
use super::{Chunk, Table, Wanted};
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::Memory;

const POSITIONS_PER_PARTITION: u64 = 1 << 15;
/// More than this, and dealing would miss the cache at every position.
const MOST_PARTITIONS: u64 = 2048;

/// `ranks` gives each thread's ids their positions in `words`, if n-grams may hold them.
pub fn count(
    (words, ranks): (&Table, &[Vec<u32>]),
    chunks: Vec<Arc<Chunk>>,
    wanted: Wanted,
    memory: &Arc<Memory>,
    crew: &Crew,
) -> Result<Vec<Part>> {
    let tf = words.totals(&words.tf);
    let (layout, positions) = (Layout::new(tf.len(), words.classes, wanted.max_n), tf.iter().sum());
    let ranges = partitions(&tf, positions, layout.most_words());
    let mut routes = Vec::with_capacity(tf.len());
    for (partition, range) in ranges.iter().enumerate() {
        routes.extend(range.clone().map(|rank| Route::new(rank, partition, rank - range.start)));
    }
    let route = |&rank: &u32| routes.get(rank as usize).copied().unwrap_or(Route::NONE);
    let routes: Vec<Vec<Route>> =
        ranks.iter().map(|ranks| ranks.iter().map(route).collect()).collect();
    let dealt = crew.fold(
        chunks,
        || Dealer::new(layout, ranges.len(), positions as usize, memory, crew.threads()),
        |dealer, chunk| dealer.deal(&chunk, &routes[chunk.share]),
        Dealer::finish,
    )?;
    let mut partitions: Vec<_> = ranges.into_iter().map(|range| (range, Vec::new())).collect();
    for piles in dealt {
        partitions.iter_mut().zip(piles).for_each(|((_, blocks), pile)| blocks.extend(pile));
    }
    let counter = || Counter::new(words, layout, wanted, memory);
    crew.map_with(partitions, counter, |counter, (range, blocks)| {
        counter.count(range, blocks, crew)
    })
}

/// Cuts the words, which occur `tf` times, into ranges.
fn partitions(tf: &[u64], positions: u64, most_words: usize) -> Vec<Range<usize>> {
    let target = POSITIONS_PER_PARTITION.max(positions / MOST_PARTITIONS);
    let (mut ranges, mut start, mut filled) = (Vec::new(), 0, 0);
    for (rank, &tf) in tf.iter().enumerate() {
        if rank > start && (filled + tf > target || rank - start == most_words) {
            ranges.push(start..rank);
            (start, filled) = (rank, 0);
        }
        filled += tf;
    }
    ranges.push(start..tf.len());
    ranges
}
