//! Counts n-grams, a range of first words at a time.
//!
//! One table of all n-grams would miss the cache at every look-up, and threads would have to lock
//! it or merge their copies. But n-grams that start with different words are never equal. So the
//! sorted words are cut into ranges, the *partitions*, each with about as many occurrences as fit
//! in the cache. One thread counts a partition alone, and the others can wait on disk meanwhile.
//!
//! Take the 1-2-grams of two documents, "not good not bad" and "not good". Their words are already
//! counted and sorted: `bad`, `good`, `not`. Say that the partitions are `bad..=good` and `not`.
//!
//! 1. [`scatter`] writes each occurrence of an n-gram to the partition of its first word, as a
//!    record that [`occurrence`] packs into a few bytes.
//!
//!    ```text
//!    bad..=good   "good not" in document 1
//!    not          "not good" in 1, "not bad" in 1, "not good" in 2
//!    ```
//!
//! 2. [`partition`] counts one partition's records in a trie, where an n-gram is the node of its
//!    prefix and its last word. Longer n-grams take one more pass for each word ([`frontier`]).
//!
//!    ```text
//!    node 0 = not     node 1 = (0, good), DF 2     node 2 = (0, bad), DF 1
//!    ```
//!
//! 3. [`trie_order`] sorts the nodes as their text would sort: `not`, `not bad`, `not good`.
//!
//! 4. [`mod@assemble`] puts the partitions end to end, which leaves all terms sorted: `bad`, `good`,
//!    `good not`, then `not`, `not bad`, `not good`.
//!
//! No step touches text. A word is its *rank*: its place in the sorted list of words.

mod assemble;
mod frontier;
mod occurrence;
mod partition;
mod scatter;
mod trie_order;

use std::ops::Range;

use self::assemble::PartitionTerms;
pub use self::assemble::assemble;
use self::occurrence::Layout;
use self::partition::PartitionCounter;
use self::scatter::{OccurrenceWriter, Route};
use crate::count::Documents;
use crate::count::pruner::Pruner;
use crate::count::words::NeededWords;
use crate::error::Result;
use crate::runtime::scatter::gather;
use crate::runtime::workers::Workers;

const POSITIONS_PER_PARTITION: u64 = 1 << 15;
/// With more partitions, the scatter's staging areas would not fit in the cache.
const MOST_PARTITIONS: u64 = 2048;

/// Steps 1 to 3, for n-grams of up to `max_n` words. They are made only of the needed `words`,
/// which are ranked anew from 0. `pruner` makes each thread's [`Pruner`].
pub fn count<'a>(
    documents: Documents,
    words: &NeededWords,
    (classes, max_n): (usize, usize),
    pruner: impl Fn() -> Pruner<'a> + Sync,
    workers: &Workers,
) -> Result<Vec<PartitionTerms>> {
    let (NeededWords { ranks: kept, tf, patterns }, memory) = (words, &documents.memory);
    let layout = Layout::new(tf.len(), classes, max_n);
    let positions = tf.iter().sum::<u64>() as usize;
    let ranges = partitions(tf, positions as u64, layout.most_words());
    let mut routes = vec![Route::NONE; kept.last().map_or(0, |&last| last as usize + 1)];
    for (partition, range) in ranges.iter().enumerate() {
        for (offset, rank) in range.clone().enumerate() {
            routes[kept[rank] as usize] = Route::new(rank, partition, offset);
        }
    }
    let routes = documents.by_id(&routes, Route::NONE);
    let scattered = workers.fold(
        documents.batches,
        || OccurrenceWriter::new(layout, ranges.len(), positions, memory, workers.threads()),
        |writer, batch| writer.write(&batch, &routes[batch.thread]),
        |writer| writer.scatter.finish(),
    )?;
    drop(routes);
    let partitions = ranges.into_iter().zip(gather(scattered)).collect();
    let counter = || PartitionCounter::new(layout, classes, pruner(), memory);
    workers.map_with(partitions, counter, |counter, (range, blocks)| {
        counter.count(range.clone(), &patterns[range], blocks, workers)
    })
}

/// Cuts the words into ranges with about equal sums of `tf`, whose total is `positions`. A very
/// common word has a range to itself.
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
