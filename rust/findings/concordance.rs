//! The occurrences of phrases, each with the text around it.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::analyze::{Analyzer, Locator, Spans, Tokenizer};
use crate::batch::{Batch, Source, TOKEN_START};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// One occurrence, in the text as it was given.
pub struct Line {
    /// The document's position in its batch.
    pub row: usize,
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

/// For each row in order, the first occurrence of the phrase that its class is the index of, and
/// that match as the analyzer normalizes it.
pub fn first_matches(
    source: &dyn Source,
    analyzer: &Arc<Analyzer>,
    phrases: &[Vec<String>],
    context: usize,
    workers: &Workers,
) -> Result<Vec<(Line, String)>> {
    let worker = || (Finder::new(analyzer, context), Vec::new());
    let states = workers.drain(source, worker, |(finder, blocks), batch| {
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
        blocks.push((batch.position, lines.into_iter().map(with_normal).collect::<Vec<_>>()));
        Ok(())
    })?;
    let mut blocks: Vec<_> = states.into_iter().flat_map(|(_, blocks)| blocks).collect();
    blocks.sort_unstable_by_key(|(position, _)| *position);
    Ok(blocks.into_iter().flat_map(|(_, lines)| lines).collect())
}
