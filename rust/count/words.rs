//! Merges the threads' words into code-point order.
//!
//! Each thread numbered its words as it met them. A word's place in the merged order is its
//! *rank*, which is the same for every thread and every run. If one thread met `the`, `lamp` and
//! another `a`, `the`, the words are `a`, `lamp`, `the`, and the threads' ranks `[2, 1]`, `[0, 2]`.
//!
//! Each thread's words are sorted alone. The sorted lists are then cut at the same words, and the
//! stretches between the cuts are merged in parallel.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::pruner::Pruner;
use super::tally::Tally;
use crate::analyze::FIRST_WORD;
use crate::collections::slices::front;
use crate::collections::strings::Strings;
use crate::count::terms::NO_RANK;
use crate::error::{Error, Result};
use crate::runtime::simd::{prefetch, with_upcoming};
use crate::runtime::workers::Workers;

/// The subject and the remedy of the error for words that pass the memory limit.
pub const WHAT: &str = "the distinct words";
pub const REMEDY: &str = "Every distinct word is held, with its counts, before min_df applies, so \
                          raise memory_limit or lower n_jobs.";

const WORDS_PER_STRETCH: usize = 512;
/// The bytes of a word that fit in its [`SortKey`].
const PREFIX: usize = 11;
/// The bits of a [`SortKey`] for a thread and an id.
const SOURCE_BITS: u32 = 36;

/// One thread's words and their counts.
pub struct ThreadWords {
    pub words: Strings,
    pub tally: Tally,
}

impl ThreadWords {
    /// The bytes of these words, and of the sort keys, runs, ranks and counts that [`merge`] makes of them.
    pub fn memory_to_merge(&self) -> usize {
        let each = size_of::<SortKey>() + size_of::<[u32; 4]>();
        2 * (self.words.memory() + self.tally.memory()) + each * self.words.len()
    }
}

/// A number that sorts as its word does, unless two words share their first [`PREFIX`] bytes.
///
/// From the high bits down: those bytes, the word's length capped at `PREFIX + 1`, and its
/// *source*: the thread that has it, and its id there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey(u128);

impl SortKey {
    #[inline]
    fn new(words: &Strings, id: usize, source: u64) -> Self {
        let length = words.get(id).len();
        let prefix =
            u128::from_be_bytes(words.padded(id)) & !(u128::MAX >> (8 * length.min(PREFIX)));
        Self(prefix | (length.min(PREFIX + 1) as u128) << SOURCE_BITS | u128::from(source))
    }

    /// The key without its source. Equal words have equal heads.
    fn head(self) -> u128 {
        self.0 >> SOURCE_BITS
    }

    fn length(self) -> usize {
        self.head() as usize & 0xF
    }

    fn source(self) -> u64 {
        self.0 as u64 & ((1 << SOURCE_BITS) - 1)
    }
}

/// Consecutive words of the merged order, their counts, and where each came from.
type Run = (Strings, Tally, Vec<Origin>);

/// The counts of the merged words: a tally for each run of them.
pub struct WordCounts(Vec<Tally>);

/// Parallel arrays, with an entry for each word that is a term or can be a part of one.
#[derive(Default)]
pub struct NeededWords {
    pub ranks: Vec<u32>,
    pub patterns: Vec<u32>,
    /// Empty unless it was asked for.
    pub tf: Vec<u64>,
}

impl WordCounts {
    /// The sum of finished `tallies`, whose ids are the ranks of `words` words.
    pub fn sum(tallies: &[Tally], words: usize, classes: usize, workers: &Workers) -> Result<Self> {
        let starts = (0..words).step_by(WORDS_PER_STRETCH).collect();
        let runs = workers.sized_for(words * tallies.len()).map(starts, |start| {
            let (mut run, len) = (Tally::new(classes), WORDS_PER_STRETCH.min(words - start));
            run.reserve(len);
            for tally in tallies {
                (0..len as u32).for_each(|id| run.add_from(id, tally, start as u32 + id));
            }
            run.finish();
            Ok(run)
        })?;
        Ok(Self(runs))
    }

    pub fn memory(&self) -> usize {
        self.0.iter().map(Tally::memory).sum()
    }

    /// The occurrences of all words.
    pub fn total_tf(&self) -> u64 {
        let in_run = |run: &Tally| (0..run.len() as u32).map(|id| run.totals(id).1).sum::<u64>();
        self.0.iter().map(in_run).sum()
    }

    /// The words that a pruner needs. `pruner` makes each thread's [`Pruner`].
    pub fn select<'a>(
        &self,
        pruner: impl Fn() -> Pruner<'a> + Sync,
        with_tf: bool,
        workers: &Workers,
    ) -> Result<NeededWords> {
        let workers = workers.sized_for(self.memory() / 4);
        let runs = workers.map_with(self.0.iter().collect(), pruner, |pruner, run| {
            let mut needed = NeededWords::default();
            pruner.select(run, 1, &mut needed.ranks, &mut needed.patterns)?;
            if with_tf {
                needed.tf.extend(needed.ranks.iter().map(|&id| run.totals(id).1));
            }
            Ok(needed)
        })?;
        let (mut all, mut first_rank) = (NeededWords::default(), 0);
        let n_needed = runs.iter().map(|run| run.ranks.len()).sum();
        all.ranks.reserve_exact(n_needed);
        all.patterns.reserve_exact(n_needed);
        all.tf.reserve_exact(if with_tf { n_needed } else { 0 });
        for (needed, run) in runs.into_iter().zip(&self.0) {
            all.ranks.extend(needed.ranks.iter().map(|id| first_rank + id));
            all.patterns.extend(needed.patterns);
            all.tf.extend(needed.tf);
            first_rank += run.len() as u32;
        }
        Ok(all)
    }
}

/// Says that a thread's `id` is the word at `index` in a run.
#[derive(Clone, Copy)]
struct Origin {
    thread: u32,
    id: u32,
    index: u32,
}

/// The merged words with their counts, and with `ranked`, for each thread the rank of each id.
pub fn merge(
    mut threads: Vec<ThreadWords>,
    classes: usize,
    ranked: bool,
    workers: &Workers,
) -> Result<(Strings, WordCounts, Vec<Vec<u32>>)> {
    let workers =
        &workers.sized_for(32 * threads.iter().map(|thread| thread.words.len()).sum::<usize>());
    let runs = sort(&mut threads, classes, ranked, workers)?;
    let unranked = |thread: ThreadWords| -> Vec<_> {
        let ids = if ranked { thread.words.len() } else { 0 };
        (0..ids).map(|_| AtomicU32::new(NO_RANK)).collect()
    };
    let ranks: Vec<_> = threads.into_iter().map(unranked).collect();
    let n_words = runs.iter().map(|run| run.0.len()).sum();
    let n_bytes = runs.iter().map(|run| run.0.bytes.len()).sum();
    let mut words = Strings { bytes: vec![0; n_bytes], offsets: vec![0; n_words + 1] };
    let (mut bytes, mut ends) = (&mut words.bytes[..], &mut words.offsets[1..]);
    let jobs = runs.into_iter().map(|(words, tally, origins)| {
        let (first_rank, first_byte) =
            ((n_words - ends.len()) as u32, (n_bytes - bytes.len()) as u64);
        let (bytes, ends) = (front(&mut bytes, words.bytes.len()), front(&mut ends, words.len()));
        let ranks = &ranks;
        move || {
            bytes.copy_from_slice(&words.bytes);
            ends.iter_mut().zip(&words.offsets[1..]).for_each(|(to, end)| *to = first_byte + end);
            for Origin { thread, id, index } in origins {
                ranks[thread as usize][id as usize].store(first_rank + index, Relaxed);
            }
            Ok(tally)
        }
    });
    let counts = workers.sized_for(n_words).map(jobs.collect(), |job| job())?;
    let plain = |ranks: Vec<AtomicU32>| ranks.into_iter().map(AtomicU32::into_inner).collect();
    Ok((words, WordCounts(counts), ranks.into_iter().map(plain).collect()))
}

/// The counts of a run of `words` words, from those of the threads.
fn add_up(threads: &[ThreadWords], origins: &[Origin], words: usize, classes: usize) -> Tally {
    let mut tally = Tally::new(classes);
    tally.reserve(words);
    for (Origin { thread, id, index }, upcoming) in with_upcoming(origins) {
        upcoming.iter().for_each(|later| threads[later.thread as usize].tally.prefetch(later.id));
        tally.add_from(index, &threads[thread as usize].tally, id);
    }
    tally.finish();
    tally
}

/// The runs of the merged order. They have no origins unless `ranked`.
fn sort(
    threads: &mut [ThreadWords],
    classes: usize,
    ranked: bool,
    workers: &Workers,
) -> Result<Vec<Run>> {
    let sizes = || threads.iter().map(|thread| thread.words.len());
    let id_bits = sizes().max().unwrap_or(0).next_power_of_two().ilog2();
    if sizes().sum::<usize>() >= NO_RANK as usize
        || (threads.len() as u64) << id_bits > 1 << SOURCE_BITS
    {
        return Err(Error::Invalid(
            "the limit is 4 billion distinct words over all threads".into(),
        ));
    }
    let sorted = workers.map((0_u64..).zip(&mut *threads).collect(), |(number, thread)| {
        let ThreadWords { words, tally } = thread;
        tally.finish();
        let counted = (FIRST_WORD as usize..words.len()).filter(|&id| tally.has(id as u32));
        let mut sorted = Vec::with_capacity(words.len());
        sorted.extend(counted.map(|id| SortKey::new(words, id, number << id_bits | id as u64)));
        sorted.sort_unstable();
        Ok(sorted)
    })?;

    let threads = &*threads;
    let locate = |entry: &SortKey| {
        ((entry.source() >> id_bits) as usize, entry.source() as usize & ((1 << id_bits) - 1))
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
        // In a loop of their own, so that the cache misses overlap.
        for (entry, upcoming) in with_upcoming(entries) {
            for (thread, id) in upcoming.iter().map(locate) {
                threads[thread].words.prefetch_bounds(id);
            }
            prefetch(word(&entry).as_ptr());
        }
        let mut words = Strings::with_capacity(entries.len(), 16 * entries.len());
        let mut origins = Vec::with_capacity(entries.len());
        let mut add = |same: &[SortKey]| {
            for (thread, id) in same.iter().map(locate) {
                origins.push(Origin {
                    thread: thread as u32,
                    id: id as u32,
                    index: words.len() as u32,
                });
            }
            let (thread, id) = locate(&same[0]);
            words.push_from(&threads[thread].words, id);
        };
        for alike in entries.chunk_by_mut(|a, b| a.head() == b.head()) {
            if alike.len() == 1 || alike[0].length() <= PREFIX {
                add(alike);
            } else {
                alike.sort_unstable_by_key(word);
                alike.chunk_by(|a, b| word(a) == word(b)).for_each(&mut add);
            }
        }
        let tally = add_up(threads, &origins, words.len(), classes);
        Ok((words, tally, if ranked { origins } else { Vec::new() }))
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
