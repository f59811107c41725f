//! Phrases in a stream of texts: each occurrence with the text around it, or the rows that hold one.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub use super::finder::Line;
use super::finder::{PhraseFinder, cut_lines};
use crate::analyze::{Analyzer, Locator, PhraseSets, Tokenizer};
use crate::batch::{Batch, Source, TOKEN_START};
use crate::error::{Error, Result};
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

/// A tokenizer remembers every word, so it is replaced at a size in this range, as the memory limit
/// allows. A stream may then be endless.
const LARGEST_TOKENIZER: Range<usize> = 2 << 20..64 << 20;

/// A search for some phrases, through one source or through many in turn.
pub struct Concordance {
    analyzer: Arc<Analyzer>,
    sets: Arc<PhraseSets>,
    /// The finders of earlier searches, with the words that they remember.
    idle: Mutex<Vec<PhraseFinder>>,
}

impl Concordance {
    pub fn new(analyzer: &Arc<Analyzer>, sets: Arc<PhraseSets>) -> Self {
        let analyzer =
            if sets.skips_denied() { analyzer.with_clause_ends().into() } else { analyzer.clone() };
        Self { analyzer, sets, idle: Mutex::default() }
    }

    /// Every occurrence in row order, or the first `limit`. Reading stops once there are enough,
    /// so a source that is given a `limit` must hand out its batches in order.
    pub fn lines(
        &self,
        source: &dyn Source,
        context: usize,
        limit: Option<usize>,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Vec<Line>> {
        let (limit, total) = (limit.unwrap_or(usize::MAX), AtomicUsize::new(0));
        let (_, blocks) = self.map_batches(source, memory, workers, |finder, batch| {
            let mut held = memory.reserve();
            let lines = finder.lines(batch, context, limit, &mut held)?;
            let is_enough = total.fetch_add(lines.len(), Relaxed) + lines.len() >= limit;
            Ok(((lines, held), is_enough))
        })?;
        let renumbered = blocks.into_iter().flat_map(|(first_row, (lines, _))| {
            lines.into_iter().map(move |line| Line { row: first_row + line.row, ..line })
        });
        Ok(renumbered.take(limit).collect())
    }

    /// The number of rows, and for each set the rows that hold any of its phrases, ascending.
    pub fn postings(
        &self,
        source: &dyn Source,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<(usize, Vec<Vec<u32>>)> {
        let step = |finder: &mut PhraseFinder, batch: &Batch| Ok((finder.postings(batch)?, false));
        let (n_rows, blocks) = self.map_batches(source, memory, workers, step)?;
        u32::try_from(n_rows).map_err(|_| Error::Invalid("the limit is 4 billion rows".into()))?;
        let mut postings = vec![Vec::new(); self.sets.n_sets()];
        for (first_row, pairs) in blocks {
            for (set, row) in pairs {
                postings[set as usize].push(first_row as u32 + row);
            }
        }
        Ok((n_rows, postings))
    }

    /// The number of rows read, and each batch's first row and result, in order. `step` also says
    /// whether to stop reading.
    fn map_batches<R: Send>(
        &self,
        source: &dyn Source,
        memory: &Arc<Memory>,
        workers: &Workers,
        step: impl Fn(&mut PhraseFinder, &Batch) -> Result<(R, bool)> + Sync,
    ) -> Result<(usize, Vec<(usize, R)>)> {
        let blocks = Mutex::new(Vec::new());
        let Range { start, end } = LARGEST_TOKENIZER;
        let largest = (memory.limit() / 8 / workers.threads()).clamp(start, end);
        let fresh = || PhraseFinder::new(&self.analyzer, &self.sets);
        let finder = || self.idle.lock().unwrap().pop().unwrap_or_else(fresh);
        let drained = workers.drain(source, finder, |finder, batch| {
            if finder.memory() > largest {
                *finder = fresh();
            }
            let longest = batch.rows().map(|(text, _)| self.analyzer.working_memory(text)).max();
            let (bytes, mut working) = (batch.bytes.len() + longest.unwrap_or(0), memory.reserve());
            if longest > Some(0) {
                working.resize(bytes, "A long text", "Raise memory_limit, or split the text.")?;
            }
            let (result, is_enough) = step(finder, batch)?;
            blocks.lock().unwrap().push((batch.position, batch.len(), result));
            // The other workers still finish the batches that they hold, so none is skipped.
            if is_enough { Err(Error::Stopped) } else { Ok(()) }
        });
        match drained {
            Ok(finders) => self.idle.lock().unwrap().extend(finders),
            Err(Error::Stopped) => {}
            Err(error) => return Err(error),
        }
        let mut blocks = blocks.into_inner().unwrap();
        blocks.sort_unstable_by_key(|(position, ..)| *position);
        let (mut results, mut n_rows) = (Vec::new(), 0);
        for (_, rows, result) in blocks {
            results.push((n_rows, result));
            n_rows += rows;
        }
        Ok((n_rows, results))
    }
}

/// For each row in order, a line and its match as the analyzer normalizes it. The match runs from
/// one of `starts` to one of `ends`, which are positions among ids and are indexed by the class.
pub fn lines_at(
    source: &dyn Source,
    analyzer: &Arc<Analyzer>,
    (starts, ends): (&[u32], &[u32]),
    context: usize,
    workers: &Workers,
) -> Result<Vec<(Line, String)>> {
    let state = || (Tokenizer::new(analyzer, true), Locator::new(analyzer));
    let (_, lines) = workers.map_batches(source, state, |(tokenizer, locator), batch| {
        let mut lines = Vec::with_capacity(batch.len());
        for (row, (document, class)) in batch.rows().enumerate() {
            let run = starts[class as usize] as usize..ends[class as usize] as usize;
            let spans = locator.locate(tokenizer, document, std::iter::once(run));
            for line in cut_lines(&spans.text, spans.ranges.into_iter(), context, row, class) {
                // Tokens that the user cut are not normalized.
                let normal = match document.first() {
                    Some(&TOKEN_START) => line.matched.clone(),
                    _ => locator.normalized(&line.matched),
                };
                lines.push((line, normal));
            }
        }
        Ok(lines)
    })?;
    Ok(lines.into_iter().flatten().collect())
}
