//! The one pass over the text, which makes a [`TokenizedCorpus`].

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::corpus::{Documents, TokenizedBatch, TokenizedCorpus};
use super::kept_text::TextBlock;
use super::tally::{Document, Tally};
use super::words::{self, ThreadWords};
use crate::analyze::{Analyzer, AnyTokenizer, Boundary};
use crate::batch::{Batch, MOST_CLASSES, Source, UNCOUNTED};
use crate::error::{Error, Result};
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::spill::SpillWriter;
use crate::runtime::workers::Workers;

/// A tally numbers documents in 32 bits.
const MOST_DOCUMENTS: usize = u32::MAX as usize - 1;

/// What to keep of each row besides its word ids.
#[derive(Clone, Copy, Default)]
pub struct Keep {
    pub text: bool,
    pub boundaries: bool,
}

/// One thread's state during the pass.
struct WordCounter<'a> {
    analyzer: &'a Analyzer,
    tokenizer: AnyTokenizer,
    tally: Tally,
    n_docs: Vec<u64>,
    /// The number of the latest document, from 1.
    document: u32,
    longest: usize,
    keep: Option<Keep>,
    /// What is kept of the current batch.
    ids: Vec<u32>,
    boundaries: Vec<Boundary>,
    text: Vec<u8>,
    spill: SpillWriter,
    /// The kept batches, each with its position in the source.
    batches: Vec<((u32, u32), TokenizedBatch)>,
    reservation: Reservation,
}

impl WordCounter<'_> {
    fn add(&mut self, batch: &Batch) -> Result<()> {
        let Self { tokenizer, tally, n_docs, document, longest, ids: kept, boundaries, .. } = self;
        kept.clear();
        boundaries.clear();
        tokenizer.tokenize(batch, |class, ids, words| {
            let (header, mut ids) = (kept.len(), ids);
            if let Some(keep) = self.keep {
                kept.extend([0, class]);
                if keep.boundaries {
                    self.analyzer.separate_boundaries(ids, kept, boundaries);
                } else {
                    kept.extend_from_slice(ids);
                }
                kept[header] = (kept.len() - header - 2) as u32;
                ids = &kept[header + 2..];
            }
            *longest = ids.len().max(*longest);
            if class == UNCOUNTED {
                return Ok(());
            }
            if n_docs.len() <= class as usize {
                check_classes(class as usize + 1)?;
                n_docs.resize(class as usize + 1, 0);
            }
            n_docs[class as usize] += 1;
            *document += 1;
            tally.reserve(words.len());
            tally.add_document(ids, Document { number: *document, class });
            Ok(())
        })?;
        let row_bytes = tokenizer.page_memory() + size_of_val(&kept[..]) + boundaries.len();
        let word_bytes = tokenizer.memory() - tokenizer.page_memory() + tally.memory();
        let (what, remedy) = if row_bytes > word_bytes {
            ("the longest document", "A document is held whole, so split it or raise memory_limit.")
        } else {
            (words::WHAT, words::REMEDY)
        };
        self.reservation.resize(row_bytes + word_bytes, what, remedy)?;
        self.keep.map_or(Ok(()), |keep| self.store(batch, keep))
    }

    fn store(&mut self, batch: &Batch, keep: Keep) -> Result<()> {
        let Self { ids, boundaries, text, spill, .. } = self;
        let boundaries = keep.boundaries.then(|| spill.put(bytemuck::cast_slice(boundaries)));
        let text = keep.text.then(|| TextBlock::new(batch, text, spill));
        let stored = TokenizedBatch {
            first_row: 0,
            n_rows: batch.len(),
            thread: 0,
            ids: Arc::new(spill.put(ids)?),
            classes: None,
            boundaries: boundaries.transpose()?.map(Arc::new),
            text: text.transpose()?.map(Arc::new),
        };
        self.batches.push((batch.position, stored));
        Ok(())
    }
}

pub(super) fn check_classes(n_classes: usize) -> Result<()> {
    if n_classes > MOST_CLASSES {
        return Err(Error::Invalid(format!("the limit is {MOST_CLASSES} classes")));
    }
    Ok(())
}

impl TokenizedCorpus {
    /// Without `keep`, only the words' counts remain. `phrases` (n-grams) and matrices need it.
    pub fn new(
        source: &dyn Source,
        analyzer: &Arc<Analyzer>,
        phrases: bool,
        keep: Option<Keep>,
        memory: Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        let with_boundaries = keep.is_some_and(|keep| keep.boundaries);
        let analyzer = if with_boundaries { &analyzer.marking_boundaries() } else { analyzer };
        let worker = || WordCounter {
            analyzer,
            tokenizer: AnyTokenizer::new(analyzer, phrases),
            tally: Tally::new(0),
            n_docs: Vec::new(),
            document: 0,
            longest: 0,
            keep,
            ids: Vec::new(),
            boundaries: Vec::new(),
            text: Vec::new(),
            spill: SpillWriter::new(&memory),
            batches: Vec::new(),
            reservation: memory.reserve(),
        };
        let (n_rows, source_reservation) = (AtomicUsize::new(0), Mutex::new(memory.reserve()));
        let states = workers.drain(source, worker, |worker, batch| {
            let remedy = "Raise memory_limit, or remove the duplicates beforehand.";
            source_reservation.lock().unwrap().resize(source.memory(), "the digests for dedupe", remedy)?;
            if n_rows.fetch_add(batch.len(), Relaxed) + batch.len() > MOST_DOCUMENTS {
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
            let own = worker.batches.into_iter();
            batches.extend(own.map(|(at, batch)| (at, TokenizedBatch { thread, ..batch })));
            threads.push(ThreadWords { words: worker.tokenizer.into_words(), tally: worker.tally });
        }

        let mut reservation = memory.reserve();
        let bytes = threads.iter().map(ThreadWords::memory_to_merge).sum();
        reservation.resize(bytes, words::WHAT, words::REMEDY)?;
        let (words, counts, ranks) = words::merge(threads, n_docs.len(), keep.is_some(), workers)?;
        reservation.resize(words.memory() + counts.memory(), words::WHAT, words::REMEDY)?;
        let batches = in_row_order(batches);
        Ok(Self {
            n_docs,
            n_rows: n_rows.into_inner(),
            joiner: analyzer.joiner(),
            words: Arc::new(words),
            counts: Arc::new((counts, reservation)),
            is_derived: false,
            documents: Documents { batches, ranks: ranks.into(), longest, memory },
        })
    }
}

fn in_row_order(mut batches: Vec<((u32, u32), TokenizedBatch)>) -> Vec<TokenizedBatch> {
    batches.sort_unstable_by_key(|(position, _)| *position);
    let mut end = 0;
    let numbered = batches.into_iter().map(|(_, batch)| {
        end += batch.n_rows;
        TokenizedBatch { first_row: end - batch.n_rows, ..batch }
    });
    numbered.collect()
}
