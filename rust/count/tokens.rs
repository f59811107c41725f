//! The one pass over the text.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use xxhash_rust::xxh3::xxh3_64;

use super::patterns::{Patterns, SharedPatterns};
use super::selector::Selector;
use super::tally::{Document, Tally};
use super::words::{self, ThreadWords, WordCounts};
use super::{TermFilter, ngrams};
use crate::analyze::{Analyzer, AnyTokenizer};
use crate::batch::{Batch, MOST_CLASSES, Source, UNCOUNTED};
use crate::collections::slices::{front, tagged_rows};
use crate::collections::strings::Strings;
use crate::count::terms::{NO_RANK, Terms};
use crate::error::{Error, Result};
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A tally numbers documents in 32 bits.
const MOST_DOCUMENTS: u64 = u32::MAX as u64 - 1;

/// One batch as word ids. Each document is its length, its class, and then its ids.
pub struct TokenizedBatch {
    position: (u32, u32),
    /// The thread that tokenized it. Each thread numbers words in its own way.
    pub(crate) thread: usize,
    pub(crate) ids: SpillBlock<u32>,
}

/// A corpus after tokenizing: its words counted and, if asked for, its documents as word ids.
///
/// Whatever uses a corpus consumes it, and frees it piece by piece on the way, which keeps the peak
/// of memory low. To use one twice, clone it first. A clone shares all the data.
#[derive(Clone)]
pub struct Tokens {
    /// The number of documents in each class.
    pub n_docs: Vec<u64>,
    /// The number of documents, those that are not counted included.
    pub n_rows: u64,
    joiner: Option<u8>,
    words: Arc<Strings>,
    /// The words' counts, by the source's numbers for the classes, and the memory for them.
    counts: Arc<(WordCounts, Reservation)>,
    pub(crate) documents: Documents,
}

/// Terms, each with the number of its pattern of counts.
pub struct Counts {
    pub terms: Terms,
    pub of_terms: Vec<u32>,
    pub patterns: Patterns,
}

/// The documents as word ids.
#[derive(Clone)]
pub struct Documents {
    /// In row order. Empty if the documents were not kept.
    pub batches: Vec<Arc<TokenizedBatch>>,
    /// For each thread, the rank of each of its word ids.
    ranks: Arc<[Vec<u32>]>,
    /// The most ids in one document.
    longest: usize,
    pub memory: Arc<Memory>,
}

impl Documents {
    /// Turns a list indexed by rank into a list for each thread, indexed by that thread's word ids.
    /// An id with no rank, or with one past the end of `by_rank`, gets `none`.
    pub fn by_id<T: Copy>(&self, by_rank: &[T], none: T) -> Vec<Vec<T>> {
        let item = |&rank: &u32| by_rank.get(rank as usize).copied().unwrap_or(none);
        self.ranks.iter().map(|ranks| ranks.iter().map(item).collect()).collect()
    }
}

/// One thread's state during the pass.
struct WordCounter {
    tokenizer: AnyTokenizer,
    tally: Tally,
    n_docs: Vec<u64>,
    /// The number of the latest document, from 1.
    document: u32,
    longest: usize,
    ids: Vec<u32>,
    /// Present if the documents are kept.
    spill: Option<SpillWriter>,
    blocks: Vec<((u32, u32), SpillBlock<u32>)>,
    reservation: Reservation,
}

impl WordCounter {
    fn add(&mut self, batch: &Batch) -> Result<()> {
        let Self {
            tokenizer, tally, n_docs, document, longest, ids: kept, spill, reservation, ..
        } = self;
        kept.clear();
        tokenizer.tokenize(batch, |class, ids, words| {
            *longest = ids.len().max(*longest);
            if spill.is_some() {
                kept.extend([ids.len() as u32, class]);
                kept.extend_from_slice(ids);
            }
            if class == UNCOUNTED {
                return Ok(());
            }
            let class = class as usize;
            if n_docs.len() <= class {
                if class >= MOST_CLASSES {
                    return Err(Error::Invalid(format!("the limit is {MOST_CLASSES} classes")));
                }
                n_docs.resize(class + 1, 0);
            }
            n_docs[class] += 1;
            *document += 1;
            tally.reserve(words.len());
            tally.add_document(ids, Document { number: *document, class: class as u32 });
            Ok(())
        })?;
        if let Some(spill) = spill {
            self.blocks.push((batch.position, spill.put(kept)?));
        }
        let bytes = tokenizer.memory() + tally.memory();
        if tokenizer.page_memory() > bytes / 2 {
            let remedy = "A document is held whole, so split it or raise memory_limit.";
            return reservation.resize(bytes, "the longest document", remedy);
        }
        reservation.resize(bytes, words::WHAT, words::REMEDY)
    }
}

impl Tokens {
    /// `keep` keeps the documents' ids, as `phrases` (n-grams) and matrices need.
    pub fn new(
        source: &dyn Source,
        analyzer: &Arc<Analyzer>,
        phrases: bool,
        keep: bool,
        memory: Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        let seen = AtomicU64::new(0);
        let worker = || WordCounter {
            tokenizer: AnyTokenizer::new(analyzer, phrases),
            tally: Tally::new(0),
            n_docs: Vec::new(),
            document: 0,
            longest: 0,
            ids: Vec::new(),
            spill: (keep || phrases).then(|| SpillWriter::new(&memory)),
            blocks: Vec::new(),
            reservation: memory.reserve(),
        };
        let for_source = Mutex::new(memory.reserve());
        let states = workers.drain(source, worker, |worker, batch| {
            let remedy = "Raise memory_limit, or remove the duplicates beforehand.";
            for_source.lock().unwrap().resize(source.memory(), "the digests for dedupe", remedy)?;
            if seen.fetch_add(batch.len() as u64, Relaxed) + batch.len() as u64 > MOST_DOCUMENTS {
                return Err(Error::Invalid(format!(
                    "one call counts at most {MOST_DOCUMENTS} documents. Count in parts and add them."
                )));
            }
            worker.add(batch)
        })?;

        let mut n_docs = vec![0; states.iter().map(|w| w.n_docs.len()).max().unwrap_or(0)];
        let longest = states.iter().map(|worker| worker.longest).max().unwrap_or(0);
        let (mut threads, mut batches) = (Vec::new(), Vec::new());
        for (thread, worker) in states.into_iter().enumerate() {
            n_docs.iter_mut().zip(&worker.n_docs).for_each(|(total, count)| *total += count);
            let blocks = worker.blocks.into_iter();
            batches.extend(
                blocks.map(|(position, ids)| Arc::new(TokenizedBatch { position, thread, ids })),
            );
            threads.push(ThreadWords { words: worker.tokenizer.into_words(), tally: worker.tally });
        }
        batches.sort_unstable_by_key(|batch| batch.position);

        let mut merging = memory.reserve();
        let bytes = threads.iter().map(ThreadWords::memory_to_merge).sum();
        merging.resize(bytes, words::WHAT, words::REMEDY)?;
        let (words, counts, ranks) = words::merge(threads, n_docs.len(), keep || phrases, workers)?;
        merging.resize(words.memory() + counts.memory(), words::WHAT, words::REMEDY)?;
        let documents = Documents { batches, ranks: ranks.into(), longest, memory };
        let (n_rows, joiner) = (seen.into_inner(), analyzer.joiner());
        Ok(Self {
            n_docs,
            n_rows,
            joiner,
            words: Arc::new(words),
            counts: Arc::new((counts, merging)),
            documents,
        })
    }

    /// The occurrences of all words.
    pub fn n_tokens(&self) -> u64 {
        self.counts.0.total_tf()
    }

    pub fn words(&self) -> &Strings {
        &self.words
    }

    /// Counts the terms that pass `filter`. `rows` gives each class its position in the result.
    pub fn count(
        mut self,
        filter: TermFilter,
        rows: &[usize],
        workers: &Workers,
    ) -> Result<Counts> {
        let filter = TermFilter {
            max_n: filter.max_n.min(self.documents.longest.max(filter.min_n.min(2))),
            max_df: filter.max_df.filter(|&most| most < self.n_docs.iter().sum()),
            ..filter
        };
        let memory = self.documents.memory.clone();
        let patterns = SharedPatterns::new(&memory);
        let selector = || Selector::new(filter, rows, &patterns);
        let needed = self.counts.0.select(selector, filter.max_n > 1, workers)?;
        drop(self.counts);
        if needed.ranks.len() < self.words.len() {
            self.words = Arc::new(self.words.take(needed.ranks.iter().map(|&rank| rank as usize)));
        }
        let (terms, of_terms) = if filter.max_n == 1 {
            (Terms::Spelt(self.words), needed.patterns)
        } else {
            let shape = (rows.len(), filter.max_n);
            let parts = ngrams::count(self.documents, &needed, shape, selector, workers)?;
            drop(needed);
            let (phrases, of_terms) =
                ngrams::assemble(self.words, self.joiner, parts, &memory, workers)?;
            (Terms::Phrases(phrases), of_terms)
        };
        Ok(Counts { terms, of_terms, patterns: patterns.into_inner() })
    }

    /// Each row's class, and a digest that is equal for rows with the same tokens.
    pub fn rows(&self, workers: &Workers) -> Result<(Vec<u32>, Vec<u64>)> {
        // Hashes of the words, unlike their ranks, let the rows of two corpora be compared.
        let hashes: Vec<u64> = self.words().iter().map(|word| xxh3_64(word).to_le()).collect();
        let batches = &self.documents.batches;
        // Counted first, so that millions of rows are never held twice.
        let sizes = workers.map_with(batches.clone(), Vec::new, |buffer, batch| {
            Ok(tagged_rows(batch.ids.read(buffer)?).count())
        })?;
        let n_rows = sizes.iter().sum();
        let (mut classes, mut digests) = (vec![0; n_rows], vec![0; n_rows]);
        let mut free = (&mut classes[..], &mut digests[..]);
        let parts = sizes.into_iter().map(|n| (front(&mut free.0, n), front(&mut free.1, n)));
        let (jobs, buffers) = (batches.iter().zip(parts).collect(), || (Vec::new(), Vec::new()));
        workers.map_with(jobs, buffers, |(buffer, hashed), (batch, (classes, digests))| {
            let ranks = &self.documents.ranks[batch.thread];
            for (row, (class, ids)) in tagged_rows(batch.ids.read(buffer)?).enumerate() {
                hashed.clear();
                let words = ids.iter().map(|&id| ranks[id as usize]);
                let words = words.filter(|&rank| rank != NO_RANK);
                hashed.extend(words.map(|rank| hashes[rank as usize]));
                (classes[row], digests[row]) = (class, xxh3_64(bytemuck::cast_slice(hashed)));
            }
            Ok(())
        })?;
        Ok((classes, digests))
    }
}
