//! The texts of a corpus, kept for more passes than a pipe or a generator can give.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use xxhash_rust::xxh3::xxh3_64;

use crate::analyze::{Analyzer, FIRST_WORD, Tokenizer};
use crate::batch::{Batch, Source};
use crate::collections::slices::extend_if;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// In row order, in memory or past the limit on disk.
pub struct Texts {
    blocks: Vec<TextBlock>,
}

/// The texts of consecutive rows, end to end.
struct TextBlock {
    first_row: usize,
    bytes: SpillBlock<u8>,
    ends: Vec<u32>,
}

impl TextBlock {
    fn range(&self, row: usize) -> Range<usize> {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        start as usize..self.ends[row] as usize
    }
}

/// Parallel arrays, with one entry for each row.
#[derive(Default)]
pub struct Facts {
    pub classes: Vec<u32>,
    /// In words, of the windows alone if there are any.
    pub lengths: Vec<u32>,
    /// Equal for rows with the same words.
    pub digests: Vec<u64>,
    /// Equal for rows with the same bytes.
    pub spellings: Vec<u32>,
}

/// One thread's share of [`Texts::read`].
struct Recorder {
    tokenizer: Tokenizer,
    window_tokenizer: Option<Tokenizer>,
    /// Of the word of each id. Unlike the ids, they are the same in every thread.
    word_hashes: Vec<u64>,
    hashes: Vec<u64>,
    bytes: Vec<u8>,
    writer: SpillWriter,
}

impl Recorder {
    fn record(&mut self, batch: &Batch) -> Result<(TextBlock, Facts)> {
        let Self { tokenizer, word_hashes, hashes, bytes, .. } = self;
        let (mut facts, mut ends) = (Facts::default(), Vec::with_capacity(batch.len()));
        tokenizer.tokenize(batch, |class, ids, words| {
            let new = word_hashes.len()..words.len();
            word_hashes.extend(new.map(|id| xxh3_64(words.get(id)).to_le()));
            hashes.clear();
            let words = ids.iter().map(|&id| (word_hashes[id as usize], id >= FIRST_WORD));
            extend_if(hashes, words);
            facts.classes.push(class);
            facts.lengths.push(hashes.len() as u32);
            facts.digests.push(xxh3_64(bytemuck::cast_slice(hashes)));
            Ok(())
        })?;
        if let Some(tokenizer) = &mut self.window_tokenizer {
            facts.lengths.clear();
            tokenizer.tokenize(batch, |_, ids, _| {
                facts.lengths.push(ids.iter().filter(|&&id| id >= FIRST_WORD).count() as u32);
                Ok(())
            })?;
        }
        bytes.clear();
        for (text, _) in batch.rows() {
            bytes.extend_from_slice(text);
            ends.push(bytes.len() as u32);
            facts.spellings.push(xxh3_64(text) as u32);
        }
        Ok((TextBlock { first_row: 0, bytes: self.writer.put(bytes)?, ends }, facts))
    }
}

impl Texts {
    /// `windows` is an analyzer that keeps only the words near a phrase.
    pub fn read(
        source: &dyn Source,
        analyzer: &Arc<Analyzer>,
        windows: Option<&Arc<Analyzer>>,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<(Self, Facts)> {
        let recorder = || Recorder {
            tokenizer: Tokenizer::new(analyzer, false),
            window_tokenizer: windows.map(|windows| Tokenizer::new(windows, false)),
            word_hashes: Vec::new(),
            hashes: Vec::new(),
            bytes: Vec::new(),
            writer: SpillWriter::new(memory),
        };
        let (_, batches) = workers.map_batches(source, recorder, Recorder::record)?;
        let (mut blocks, mut all) = (Vec::new(), Facts::default());
        for (block, facts) in batches {
            blocks.push(TextBlock { first_row: all.classes.len(), ..block });
            all.classes.extend(facts.classes);
            all.lengths.extend(facts.lengths);
            all.digests.extend(facts.digests);
            all.spellings.extend(facts.spellings);
        }
        Ok((Self { blocks }, all))
    }

    /// A pass over `rows`, which are in order and may repeat, with `tags` for their classes.
    pub fn replay(self: &Arc<Self>, rows: Vec<u32>, tags: Vec<u32>) -> impl Source + use<> {
        Replay { texts: self.clone(), rows, tags, next: AtomicUsize::new(0) }
    }
}

struct Replay {
    texts: Arc<Texts>,
    rows: Vec<u32>,
    tags: Vec<u32>,
    next: AtomicUsize,
}

impl Source for Replay {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let mut buffer = Vec::new();
        while batch.is_empty() {
            let index = self.next.fetch_add(1, Relaxed);
            let Some(block) = self.texts.blocks.get(index) else { return Ok(false) };
            let place = |row: usize| self.rows.partition_point(|&other| (other as usize) < row);
            let wanted = place(block.first_row)..place(block.first_row + block.ends.len());
            if !wanted.is_empty() {
                batch.position = (0, index as u32);
                let bytes = block.bytes.read(&mut buffer)?;
                for (&row, &tag) in self.rows[wanted.clone()].iter().zip(&self.tags[wanted]) {
                    batch.push(&bytes[block.range(row as usize - block.first_row)], tag);
                }
            }
        }
        Ok(true)
    }

    fn progress(&self) -> (u64, Option<u64>) {
        let total = self.texts.blocks.len();
        (self.next.load(Relaxed).min(total) as u64, Some(total as u64))
    }
}
