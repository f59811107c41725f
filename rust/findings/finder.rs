//! Phrases in one batch of texts, matched by their tokens and then traced to the text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::analyze::{
    Analyzer, FIRST_WORD, Locator, Matcher, PhraseSets, Prefilter, Token, Tokenizer,
};
use crate::batch::Batch;
use crate::error::Result;
use crate::runtime::memory::Reservation;

/// Measured: what a line takes, at most, on its way into a data frame.
const BYTES_PER_LINE: usize = 1000;
const COPIES_OF_TEXT: usize = 6;
/// Includes the ranges that locating the candidate takes.
const BYTES_PER_CANDIDATE: usize = 256;
/// Slack before the prefilter is given up, since a few long texts may all hold a rare phrase.
const FEWEST_TO_JUDGE: usize = 16;
const REMEDY: &str = "Pass a limit or a smaller width, or raise memory_limit.";
/// The most characters that a sign takes in a text, where it may be an entity such as `&percnt;`.
const LONGEST_SIGN: usize = 8;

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

impl Line {
    pub fn memory(&self) -> usize {
        BYTES_PER_LINE + COPIES_OF_TEXT * (self.left.len() + self.matched.len() + self.right.len())
    }
}

/// An occurrence among the tokens of a batch, whose signs have not been checked.
struct Candidate {
    row: usize,
    set: usize,
    phrase: usize,
    /// Positions among the ids of the row: of the first word, the last, and each that has signs.
    first: usize,
    last: usize,
    signed: Vec<usize>,
}

/// Finds phrases in one batch at a time. Each thread has its own.
pub struct PhraseFinder {
    sets: Arc<PhraseSets>,
    tokenizer: Tokenizer,
    matcher: Matcher,
    locator: Locator,
    prefilter: Option<Prefilter>,
    /// The rows of a batch that the prefilter passed.
    passed: Batch,
}

impl PhraseFinder {
    pub fn new(analyzer: &Arc<Analyzer>, sets: &Arc<PhraseSets>) -> Self {
        Self {
            sets: sets.clone(),
            tokenizer: Tokenizer::new(analyzer, true),
            matcher: Matcher::new(sets),
            locator: Locator::new(analyzer),
            prefilter: Prefilter::new(analyzer, sets),
            passed: Batch::default(),
        }
    }

    /// The bytes of the words that the tokenizer remembers.
    pub fn memory(&self) -> usize {
        self.tokenizer.memory()
    }

    /// Visits each candidate of `batch`, in order of row and start.
    fn scan(
        &mut self,
        batch: &Batch,
        mut visit: impl FnMut(Candidate) -> Result<()>,
    ) -> Result<()> {
        let mut rows: Vec<usize> = (0..batch.len()).collect();
        if let Some(prefilter) = &mut self.prefilter {
            let upcoming = |row: usize| batch.text((row + 2).min(batch.len() - 1));
            rows.retain(|&row| prefilter.may_match(batch.text(row), upcoming(row)));
            // The phrase is too common for the filter to pay.
            if rows.len() > batch.len() / 2 + FEWEST_TO_JUDGE {
                self.prefilter = None;
            }
        }
        self.passed.clear();
        let mut texts = batch;
        if rows.len() < batch.len() {
            rows.iter().for_each(|&row| self.passed.push(batch.text(row), 0));
            texts = &self.passed;
        }
        let mut rows = rows.into_iter();
        self.tokenizer.tokenize(texts, |_, ids, vocabulary| {
            let (row, mut result) = (rows.next().unwrap_or_default(), Ok(()));
            self.matcher.learn(vocabulary);
            self.matcher.for_each_match(ids, |found| {
                let (set, phrase) = (found.set, found.phrase);
                let (first, last) = (found.ids.start, found.ids.end - 1);
                let tokens = self.sets.tokens(phrase).iter().filter(|token| !token.word.is_empty());
                let words = tokens.zip(found.ids.filter(|&at| ids[at] >= FIRST_WORD));
                let signed = words.filter(|(token, _)| token.has_signs()).map(|(_, at)| at);
                if result.is_ok() {
                    result = visit(Candidate {
                        row,
                        set,
                        phrase,
                        first,
                        last,
                        signed: signed.collect(),
                    });
                }
            });
            result
        })
    }

    /// The text of a document, and the bytes there of each of its `candidates` that has its signs.
    fn confirm<'a, 'b>(
        &mut self,
        document: &'a [u8],
        candidates: &'b [Candidate],
    ) -> (Cow<'a, str>, Vec<(&'b Candidate, Range<usize>)>) {
        let runs = candidates.iter().flat_map(|x| {
            std::iter::once(x.first..x.last + 1).chain(x.signed.iter().map(|&at| at..at + 1))
        });
        let spans = self.locator.locate(&mut self.tokenizer, document, runs);
        let (mut ranges, mut confirmed) = (&spans.ranges[..], Vec::new());
        for candidate in candidates {
            let own;
            (own, ranges) = ranges.split_at(1 + candidate.signed.len());
            let tokens =
                self.sets.tokens(candidate.phrase).iter().filter(|token| token.has_signs());
            let whole = tokens.zip(&own[1..]).try_fold(own[0].clone(), |whole, (token, word)| {
                let word = self.with_signs(&spans.text, word, token)?;
                Some(whole.start.min(word.start)..whole.end.max(word.end))
            });
            confirmed.extend(whole.map(|whole| (candidate, whole)));
        }
        (spans.text, confirmed)
    }

    /// The bytes of `word` and of the signs that `token` wants at its edges, if `text` has them.
    fn with_signs(&self, text: &str, word: &Range<usize>, token: &Token) -> Option<Range<usize>> {
        let (before, after) = (&text[..word.start], &text[word.end..]);
        let endings = before.char_indices().rev().map(|(at, _)| &before[at..]);
        let starts = after.char_indices().map(|(at, char)| &after[..at + char.len_utf8()]);
        let start = word.start - self.length_of(&token.before, endings)?;
        Some(start..word.end + self.length_of(&token.after, starts)?)
    }

    /// The length of the first of ever longer `stretches` that reads as `signs`.
    fn length_of<'a>(
        &self,
        signs: &str,
        stretches: impl Iterator<Item = &'a str>,
    ) -> Option<usize> {
        if signs.is_empty() {
            return Some(0);
        }
        let normal = self.locator.normalized(signs);
        let reads_as_signs = |text: &&str| self.locator.normalized(text) == normal;
        stretches.take(LONGEST_SIGN * signs.len()).find(reads_as_signs).map(str::len)
    }

    /// The first `limit` occurrences in `batch`. Phrases that match the same text give one line.
    pub fn lines(
        &mut self,
        batch: &Batch,
        context: usize,
        limit: usize,
        held: &mut Reservation,
    ) -> Result<Vec<Line>> {
        let (mut candidates, mut certain) = (Vec::<Candidate>::new(), 0);
        self.scan(batch, |new| {
            let is_new_start =
                candidates.last().is_none_or(|x| (x.row, x.first) < (new.row, new.first));
            if certain < limit || !is_new_start {
                certain += usize::from(is_new_start && new.signed.is_empty());
                candidates.push(new);
                if candidates.len().is_multiple_of(1024) {
                    held.resize(BYTES_PER_CANDIDATE * candidates.len(), "The matches", REMEDY)?;
                }
            }
            Ok(())
        })?;
        let (mut lines, mut bytes) = (Vec::with_capacity(candidates.len()), 0);
        for in_row in candidates.chunk_by(|a, b| a.row == b.row) {
            let row = in_row[0].row;
            let (text, confirmed) = self.confirm(batch.text(row), in_row);
            let mut ranges: Vec<_> =
                confirmed.into_iter().map(|(x, at)| (at, x.first, x.last)).collect();
            ranges.sort_unstable_by_key(|(range, first, last)| {
                (range.start, *first, *last, range.end)
            });
            ranges.dedup();
            let ranges = ranges.into_iter().map(|(range, ..)| range);
            for line in
                cut_lines(&text, ranges, context, row, batch.classes[row]).take(limit - lines.len())
            {
                bytes += line.memory();
                held.resize(bytes.max(held.bytes()), "The matches", REMEDY)?;
                lines.push(line);
            }
        }
        Ok(lines)
    }

    /// Each set and row of `batch` such that the row holds a phrase of the set.
    pub fn postings(&mut self, batch: &Batch) -> Result<Vec<(u32, u32)>> {
        let (mut pairs, mut unconfirmed) = (Vec::new(), Vec::new());
        let mut latest_row = vec![usize::MAX; self.sets.n_sets()];
        self.scan(batch, |candidate| {
            match candidate {
                Candidate { row, set, .. } if latest_row[set] == row => {}
                Candidate { row, set, signed, .. } if signed.is_empty() => {
                    latest_row[set] = row;
                    pairs.push((set as u32, row as u32));
                }
                signed => unconfirmed.push(signed),
            }
            Ok(())
        })?;
        for in_row in unconfirmed.chunk_by(|a, b| a.row == b.row) {
            let (_, confirmed) = self.confirm(batch.text(in_row[0].row), in_row);
            pairs.extend(confirmed.iter().map(|(x, _)| (x.set as u32, x.row as u32)));
        }
        if !unconfirmed.is_empty() {
            pairs.sort_unstable();
            pairs.dedup();
        }
        Ok(pairs)
    }
}

/// A line for each of `ranges`, whose starts ascend, with `context` characters on each side.
pub fn cut_lines(
    text: &str,
    ranges: impl Iterator<Item = Range<usize>>,
    context: usize,
    row: usize,
    class: u32,
) -> impl Iterator<Item = Line> {
    let (mut counted, mut start) = (0, 0);
    ranges.map(move |range| {
        start += text[counted..range.start].chars().count();
        counted = range.start;
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let left = before.char_indices().rev().take(context).last();
        let right = after.char_indices().nth(context);
        Line {
            row,
            class,
            span: start..start + text[range.clone()].chars().count(),
            left: left.map_or("", |(at, _)| &before[at..]).into(),
            matched: text[range].into(),
            right: right.map_or(after, |(at, _)| &after[..at]).into(),
        }
    })
}
