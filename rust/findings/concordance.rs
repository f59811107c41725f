//! The occurrences of phrases, each with the text around it.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::analyze::{Analyzer, Locator, Spans, Tokenizer};
use crate::batch::{Batch, Source, TOKEN_START};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// A tokenizer remembers every word. Past this it starts afresh, so that a stream may be endless.
const LARGEST_TOKENIZER: usize = 64 << 20;

/// One occurrence, in the text as it was given.
pub struct Line {
    /// The document's position among those that were searched.
    pub row: usize,
    pub class: u32,
    /// In characters.
    pub span: Range<usize>,
    pub left: String,
    pub matched: String,
    pub right: String,
}

/// One thread's means to find phrases.
struct Finder {
    tokenizer: Tokenizer,
    locator: Locator,
    /// The most characters on each side of a match.
    context: usize,
}

impl Finder {
    fn new(analyzer: &Arc<Analyzer>, context: usize) -> Self {
        Self { tokenizer: Tokenizer::new(analyzer, true), locator: Locator::new(analyzer), context }
    }

    /// The first `limit` occurrences of `words` in `batch`.
    fn every_line(&mut self, batch: &Batch, words: &[String], limit: usize) -> Result<Vec<Line>> {
        let (phrase, mut found, mut row) = (self.tokenizer.phrase(words), Vec::new(), 0);
        self.tokenizer.tokenize(batch, |_, ids, _| {
            found.extend(phrase.occurrences(ids).take(limit - found.len()).map(|run| (row, run)));
            row += 1;
            Ok(())
        })?;
        Ok(self.lines(batch, &found))
    }

    /// The lines for `found`: rows of `batch` in order, each with positions among its ids.
    fn lines(&mut self, batch: &Batch, found: &[(usize, Range<usize>)]) -> Vec<Line> {
        let mut lines = Vec::with_capacity(found.len());
        for in_row in found.chunk_by(|a, b| a.0 == b.0) {
            let (row, runs) = (in_row[0].0, in_row.iter().map(|(_, run)| run.clone()));
            let Spans { text, ranges } =
                self.locator.locate(&mut self.tokenizer, batch.text(row), runs);
            let (mut counted, mut start) = (0, 0);
            for range in ranges {
                start += text[counted..range.start].chars().count();
                counted = range.start;
                let (before, after) = (&text[..range.start], &text[range.end..]);
                let left = before.char_indices().rev().take(self.context).last();
                let right = after.char_indices().nth(self.context);
                lines.push(Line {
                    row,
                    class: batch.classes[row],
                    span: start..start + text[range.clone()].chars().count(),
                    left: left.map_or("", |(at, _)| &before[at..]).into(),
                    matched: text[range].into(),
                    right: right.map_or(after, |(at, _)| &after[..at]).into(),
                });
            }
        }
        lines
    }
}

/// A search for one phrase, through one source or through many in turn.
pub struct Concordance {
    analyzer: Arc<Analyzer>,
    words: Vec<String>,
    context: usize,
    /// The finders of earlier searches, with the words that they remember.
    idle: Mutex<Vec<Finder>>,
}

impl Concordance {
    pub fn new(analyzer: Arc<Analyzer>, words: Vec<String>, context: usize) -> Self {
        Self { analyzer, words, context, idle: Mutex::default() }
    }

    /// Every occurrence in row order, or the first `limit`. Reading stops once there are enough,
    /// so a source that is given a `limit` must hand out its batches in order.
    pub fn search(
        &self,
        source: &dyn Source,
        limit: Option<usize>,
        workers: &Workers,
    ) -> Result<Vec<Line>> {
        let (limit, total) = (limit.unwrap_or(usize::MAX), AtomicUsize::new(0));
        let blocks = Mutex::new(Vec::new());
        let fresh = || Finder::new(&self.analyzer, self.context);
        let finder = || self.idle.lock().unwrap().pop().unwrap_or_else(fresh);
        let drained = workers.drain(source, finder, |finder, batch| {
            if finder.tokenizer.memory() > LARGEST_TOKENIZER {
                *finder = fresh();
            }
            let lines = finder.every_line(batch, &self.words, limit)?;
            let is_enough = total.fetch_add(lines.len(), Relaxed) + lines.len() >= limit;
            blocks.lock().unwrap().push((batch.position, batch.len(), lines));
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
        let (mut all, mut first_row) = (Vec::new(), 0);
        for (_, rows, lines) in blocks {
            all.extend(lines.into_iter().map(|line| Line { row: first_row + line.row, ..line }));
            first_row += rows;
        }
        all.truncate(limit);
        Ok(all)
    }
}

/// For each row in order, the first occurrence of the phrase that its class is the index of, and
/// that match as the analyzer normalizes it.
pub fn first_matches(
    source: &dyn Source,
    analyzer: &Arc<Analyzer>,
    phrases: &[Vec<String>],
    context: usize,
    workers: &Workers,
) -> Result<Vec<(Line, String)>> {
    let finder = || Finder::new(analyzer, context);
    let (_, lines) = workers.map_batches(source, finder, |finder, batch| {
        let mut wanted = HashMap::default();
        for &class in &batch.classes {
            let words = phrases.get(class as usize);
            let words = words.ok_or_else(|| Error::Invalid(format!("no phrase {class}")))?;
            wanted.entry(class).or_insert_with(|| finder.tokenizer.phrase(words));
        }
        let mut found = Vec::with_capacity(batch.len());
        finder.tokenizer.tokenize(batch, |class, ids, _| {
            let lacks = || Error::Invalid(format!("a text lacks {:?}", phrases[class as usize]));
            found.push((found.len(), wanted[&class].occurrences(ids).next().ok_or_else(lacks)?));
            Ok(())
        })?;
        let lines = finder.lines(batch, &found);
        let with_normal = |line: Line| {
            // Tokens that the user cut are not normalized.
            let normal = match batch.text(line.row).first() {
                Some(&TOKEN_START) => line.matched.clone(),
                _ => finder.locator.normalized(&line.matched),
            };
            (line, normal)
        };
        Ok(lines.into_iter().map(with_normal).collect::<Vec<_>>())
    })?;
    Ok(lines.into_iter().flatten().collect())
}
