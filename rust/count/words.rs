//! Merges the threads' words into code-point order.
//!
//! Each thread numbered its words as it met them. A word's place in the merged order is its
//! *rank*, which is the same for every thread and every run. If one thread met `the`, `lamp` and
//! another `a`, `the`, the words are `a`, `lamp`, `the`, and the threads' ranks `[2, 1]`, `[0, 2]`.
//!
//! Each thread's words are sorted alone. The sorted lists are then cut at the same words, and the
//! stretches between the cuts are merged in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::dense::DenseCounts;
use super::tally::Tally;
use crate::collections::slices::front;
use crate::collections::strings::Strings;
use crate::count::terms::NO_RANK;
use crate::error::{Error, Result};
use crate::runtime::memory::Memory;
use crate::runtime::simd::prefetch;
use crate::runtime::workers::Workers;

/// The subject and the remedy of the error for words that pass the memory limit.
pub const WHAT: &str = "the distinct words";
pub const REMEDY: &str = "Every distinct word is held for every class before min_df applies, so \
                          raise memory_limit, lower n_jobs, or use fewer classes.";

const WORDS_PER_STRETCH: usize = 1024;
/// The bytes of a word that fit in its [`SortKey`].
const PREFIX: usize = 11;

/// One thread's words and their counts.
pub struct ThreadWords {
    pub words: Strings,
    pub tally: Tally,
}

impl ThreadWords {
    /// The bytes of these words, and of the sort keys, runs and ranks that [`merge`] makes of them.
    pub fn memory_to_merge(&self) -> usize {
        let each = size_of::<SortKey>() + size_of::<[u32; 4]>();
        2 * self.words.memory() + each * self.words.len() + self.tally.memory()
    }
}

/// A number that sorts as its word does, unless two words share their first [`PREFIX`] bytes.
///
/// From the high bits down: those bytes, the word's length capped at `PREFIX + 1`, and the word's
/// position if all threads' words were put end to end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u128);

impl SortKey {
    #[inline]
    fn new(words: &Strings, id: usize, first_position: usize) -> Self {
        let length = words.get(id).len();
        let prefix =
            u128::from_be_bytes(words.padded(id)) & !(u128::MAX >> (8 * length.min(PREFIX)));
        Self(prefix | (length.min(PREFIX + 1) as u128) << 32 | (first_position + id) as u128)
    }

    /// The key without its position. Equal words have equal heads.
    fn head(self) -> u128 {
        self.0 >> 32
    }

    fn length(self) -> usize {
        self.head() as u8 as usize
    }

    fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Consecutive words of the merged order, and where each came from.
type Run = (Strings, Vec<Origin>);

/// Says that a thread's `id` is the word at `index` in a run.
#[derive(Clone, Copy)]
struct Origin {
    thread: u32,
    id: u32,
    index: u32,
}

/// The merged words with their counts, and for each thread the rank of each id.
pub fn merge(
    threads: &[ThreadWords],
    classes: usize,
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<(Strings, DenseCounts, Vec<Vec<u32>>)> {
    let workers =
        &workers.sized_for(32 * threads.iter().map(|thread| thread.words.len()).sum::<usize>());
    let unranked =
        |thread: &ThreadWords| (0..thread.words.len()).map(|_| AtomicU32::new(NO_RANK)).collect();
    let ranks: Vec<Vec<AtomicU32>> = threads.iter().map(unranked).collect();
    let runs = sort(threads, workers)?;
    let n_words = runs.iter().map(|run| run.0.len()).sum();
    let n_bytes = runs.iter().map(|run| run.0.bytes.len()).sum();
    let mut table = DenseCounts::zeros(classes, n_words, n_bytes + 8 * n_words, memory, REMEDY)?;
    let mut words = Strings { bytes: vec![0; n_bytes], offsets: vec![0; n_words + 1] };
    let (mut bytes, mut ends) = (&mut words.bytes[..], &mut words.offsets[1..]);
    let windows = table.windows(runs.iter().map(|run| run.0.len()));
    let jobs = runs.into_iter().zip(windows).map(|((words, origins), mut window)| {
        let (first_rank, first_byte) =
            ((n_words - ends.len()) as u32, (n_bytes - bytes.len()) as u64);
        let (bytes, ends) = (front(&mut bytes, words.bytes.len()), front(&mut ends, words.len()));
        let ranks = &ranks;
        move || {
            bytes.copy_from_slice(&words.bytes);
            ends.iter_mut().zip(&words.offsets[1..]).for_each(|(to, end)| *to = first_byte + end);
            // Already zero, but reading an untouched page before writing it would fault twice.
            for (df, tf) in &mut window {
                df.fill(0);
                tf.fill(0);
            }
            for (at, &Origin { thread, id, index }) in origins.iter().enumerate() {
                if let Some(ahead) = origins.get(at + 12) {
                    threads[ahead.thread as usize].tally.prefetch(ahead.id);
                    prefetch(&raw const ranks[ahead.thread as usize][ahead.id as usize]);
                }
                ranks[thread as usize][id as usize].store(first_rank + index, Relaxed);
                let counts = threads[thread as usize].tally.counts(id);
                for ((all_df, all_tf), (df, tf)) in window.iter_mut().zip(counts) {
                    all_df[index as usize] += i64::from(df);
                    all_tf[index as usize] += tf as i64;
                }
            }
            Ok(())
        }
    });
    workers.map(jobs.collect(), |mut job| job())?;
    let plain = |ranks: Vec<AtomicU32>| ranks.into_iter().map(AtomicU32::into_inner).collect();
    Ok((words, table, ranks.into_iter().map(plain).collect()))
}

fn sort(threads: &[ThreadWords], workers: &Workers) -> Result<Vec<Run>> {
    let mut firsts = vec![0];
    threads.iter().for_each(|thread| firsts.push(firsts[firsts.len() - 1] + thread.words.len()));
    if firsts[threads.len()] >= NO_RANK as usize {
        return Err(Error::Invalid(
            "the limit is 4 billion distinct words over all threads".into(),
        ));
    }
    let sorted = workers.map(threads.iter().zip(&firsts).collect(), |(thread, &first)| {
        let ThreadWords { words, tally } = thread;
        let counted =
            (0..words.len()).filter(|&id| tally.has(id as u32) && !words.get(id).is_empty());
        let mut sorted = Vec::with_capacity(words.len());
        sorted.extend(counted.map(|id| SortKey::new(words, id, first)));
        sorted.sort_unstable();
        Ok(sorted)
    })?;

    let locate = |entry: &SortKey| {
        let thread = firsts.partition_point(|&first| first <= entry.position()) - 1;
        (thread, entry.position() - firsts[thread])
    };
    let word = |entry: &SortKey| {
        let (thread, id) = locate(entry);
        threads[thread].words.get(id)
    };
    workers.map_with(stretches(&sorted), Vec::new, |entries, stretch| {
        entries.clear();
        stretch.iter().for_each(|run| entries.extend_from_slice(run));
        // The stable sort finds the sorted runs and only merges them.
        entries.sort();
        // Fetched in one loop, so that the cache misses overlap.
        let long = entries.iter().filter(|entry| entry.length() > PREFIX);
        long.for_each(|entry| prefetch(word(entry).as_ptr()));
        let mut words = Strings::with_capacity(entries.len(), PREFIX * entries.len());
        let mut origins = Vec::with_capacity(entries.len());
        let mut add = |word: &[u8], same: &[SortKey]| {
            for (thread, id) in same.iter().map(locate) {
                origins.push(Origin {
                    thread: thread as u32,
                    id: id as u32,
                    index: words.len() as u32,
                });
            }
            words.push(word);
        };
        for alike in entries.chunk_by_mut(|a, b| a.head() == b.head()) {
            if alike[0].length() <= PREFIX {
                add(&alike[0].0.to_be_bytes()[..alike[0].length()], alike);
            } else {
                alike.sort_unstable_by_key(word);
                alike
                    .chunk_by(|a, b| word(a) == word(b))
                    .for_each(|same| add(word(&same[0]), same));
            }
        }
        Ok((words, origins))
    })
}

/// Cuts every list at the same words, so that each stretch can be merged alone.
fn stretches(lists: &[Vec<SortKey>]) -> Vec<Vec<&[SortKey]>> {
    let mut rests: Vec<&[SortKey]> = lists.iter().map(Vec::as_slice).collect();
    let longest = rests.iter().copied().max_by_key(|list| list.len()).unwrap_or_default();
    let mut stretches = Vec::new();
    for cut in longest.iter().step_by(WORDS_PER_STRETCH).skip(1) {
        let stretch = rests.iter_mut().map(|rest| {
            let before = rest.partition_point(|entry| entry.head() < cut.head());
            rest.split_off(..before).expect("a partition point is in range")
        });
        stretches.push(stretch.collect());
    }
    stretches.push(rests);
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::count::tally::Document;

    #[test]
    fn tf_is_exact_past_32_bits() {
        let thread = || {
            let mut tally = Tally::new(0);
            tally.reserve(1, 0);
            for number in 1..=3 {
                tally.add_document(&[0, 0], Document { number, class: 0 });
                tally.add_tf(0, 0, (1 << 31) - 2);
            }
            ThreadWords { words: ["the"].into_iter().collect(), tally }
        };
        let (memory, workers) = (Memory::new(1 << 20), Workers::unwatched(1));
        let counts = merge(&[thread(), thread()], 1, &memory, &workers).unwrap().1;
        assert_eq!((counts.df, counts.tf), (vec![6], vec![6 << 31]));
    }
}
