//! Counts n-grams, a range of first words at a time.
//!
//! A partition is a range of words in code-point order, with about as many occurrences as fit in
//! the cache. So partitions share no term, each is counted by one thread with no lock or merge,
//! their results follow each other in order, and they can wait on disk until their turn.

mod assemble;
mod frontier;
mod occurrence;
mod partition;
mod scatter;
mod trie_order;

use std::ops::Range;
use std::sync::Arc;

use self::assemble::PartitionTerms;
pub use self::assemble::assemble;
use self::occurrence::Layout;
use self::partition::PartitionCounter;
use self::scatter::{OccurrenceWriter, Route};
use crate::count::{DenseCounts, TermFilter, TokenizedBatch, Tokens};
use crate::error::Result;
use crate::runtime::scatter::gather;
use crate::runtime::workers::Workers;

const POSITIONS_PER_PARTITION: u64 = 1 << 15;
/// More than this, and dealing would miss the cache at every position.
const MOST_PARTITIONS: u64 = 2048;

/// N-grams are made of the words that have the ranks `kept` in `tokens`, and the counts `words`.
pub fn count(
    tokens: &Tokens,
    words: &DenseCounts,
    kept: &[u32],
    batches: Vec<Arc<TokenizedBatch>>,
    filter: TermFilter,
    workers: &Workers,
) -> Result<Vec<PartitionTerms>> {
    let (tf, memory) = (words.totals(&words.tf), &tokens.memory);
    let layout = Layout::new(tf.len(), words.classes, filter.max_n);
    let positions = tf.iter().sum::<u64>() as usize;
    let ranges = partitions(&tf, positions as u64, layout.most_words());
    let mut routes = vec![Route::NONE; kept.last().map_or(0, |&last| last as usize + 1)];
    for (partition, range) in ranges.iter().enumerate() {
        for (offset, rank) in range.clone().enumerate() {
            routes[kept[rank] as usize] = Route::new(rank, partition, offset);
        }
    }
    let routes = tokens.by_id(&routes, Route::NONE);
    let scattered = workers.fold(
        batches,
        || OccurrenceWriter::new(layout, ranges.len(), positions, memory, workers.threads()),
        |writer, batch| writer.write(&batch, &routes[batch.thread]),
        |writer| writer.scatter.finish(),
    )?;
    let partitions = ranges.into_iter().zip(gather(scattered)).collect();
    let counter = || PartitionCounter::new(words, layout, filter, memory);
    workers.map_with(partitions, counter, |counter, (range, blocks)| {
        counter.count(range, blocks, workers)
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
