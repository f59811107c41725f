//! Phrases in a stream of texts: each occurrence with the text around it, or the rows that hold one.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::analyze::{Analyzer, FIRST_WORD, Locator, Matcher, PhraseSets, Token, Tokenizer};
use crate::batch::{Batch, Source, TOKEN_START};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// A tokenizer remembers every word. Past this it starts afresh, so that a stream may be endless.
const LARGEST_TOKENIZER: usize = 64 << 20;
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

/// One thread's means to find phrases.
struct Finder {
    sets: Arc<PhraseSets>,
    tokenizer: Tokenizer,
    matcher: Matcher,
    locator: Locator,
}

impl Finder {
    fn new(analyzer: &Arc<Analyzer>, sets: &Arc<PhraseSets>) -> Self {
        Self {
            sets: sets.clone(),
            tokenizer: Tokenizer::new(analyzer, true),
            matcher: Matcher::new(sets),
            locator: Locator::new(analyzer),
        }
    }

    /// Visits each candidate of `batch`, in order of row and start.
    fn scan(&mut self, batch: &Batch, mut visit: impl FnMut(Candidate)) -> Result<()> {
        let mut row = 0;
        self.tokenizer.tokenize(batch, |_, ids, vocabulary| {
            self.matcher.learn(vocabulary);
            self.matcher.for_each_match(ids, |found| {
                let (set, phrase) = (found.set, found.phrase);
                let (first, last) = (found.ids.start, found.ids.end - 1);
                let tokens = self.sets.tokens(phrase).iter().filter(|token| !token.word.is_empty());
                let words = tokens.zip(found.ids.filter(|&at| ids[at] >= FIRST_WORD));
                let signed = words.filter(|(token, _)| token.has_signs()).map(|(_, at)| at);
                visit(Candidate { row, set, phrase, first, last, signed: signed.collect() });
            });
            row += 1;
            Ok(())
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
    fn lines(&mut self, batch: &Batch, context: usize, limit: usize) -> Result<Vec<Line>> {
        let (mut candidates, mut certain) = (Vec::<Candidate>::new(), 0);
        self.scan(batch, |new| {
            let is_new_start =
                candidates.last().is_none_or(|x| (x.row, x.first) < (new.row, new.first));
            if certain < limit || !is_new_start {
                certain += usize::from(is_new_start && new.signed.is_empty());
                candidates.push(new);
            }
        })?;
        let mut lines = Vec::with_capacity(candidates.len());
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
            lines.extend(cut(&text, ranges, context, row, batch.classes[row]));
        }
        lines.truncate(limit);
        Ok(lines)
    }

    /// Each set and row of `batch` such that the row holds a phrase of the set.
    fn postings(&mut self, batch: &Batch) -> Result<Vec<(u32, u32)>> {
        let (mut pairs, mut unconfirmed) = (Vec::new(), Vec::new());
        let mut latest_row = vec![usize::MAX; self.sets.n_sets()];
        self.scan(batch, |candidate| match candidate {
            Candidate { row, set, .. } if latest_row[set] == row => {}
            Candidate { row, set, signed, .. } if signed.is_empty() => {
                latest_row[set] = row;
                pairs.push((set as u32, row as u32));
            }
            signed => unconfirmed.push(signed),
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
fn cut(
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

/// A search for some phrases, through one source or through many in turn.
pub struct Concordance {
    analyzer: Arc<Analyzer>,
    sets: Arc<PhraseSets>,
    /// The finders of earlier searches, with the words that they remember.
    idle: Mutex<Vec<Finder>>,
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
        workers: &Workers,
    ) -> Result<Vec<Line>> {
        let (limit, total) = (limit.unwrap_or(usize::MAX), AtomicUsize::new(0));
        let (_, blocks) = self.map_batches(source, workers, |finder, batch| {
            let lines = finder.lines(batch, context, limit)?;
            let is_enough = total.fetch_add(lines.len(), Relaxed) + lines.len() >= limit;
            Ok((lines, is_enough))
        })?;
        let renumbered = blocks.into_iter().flat_map(|(first_row, lines)| {
            lines.into_iter().map(move |line| Line { row: first_row + line.row, ..line })
        });
        Ok(renumbered.take(limit).collect())
    }

    /// The number of rows, and for each set the rows that hold any of its phrases, ascending.
    pub fn postings(
        &self,
        source: &dyn Source,
        workers: &Workers,
    ) -> Result<(usize, Vec<Vec<u32>>)> {
        let step = |finder: &mut Finder, batch: &Batch| Ok((finder.postings(batch)?, false));
        let (n_rows, blocks) = self.map_batches(source, workers, step)?;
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
        workers: &Workers,
        step: impl Fn(&mut Finder, &Batch) -> Result<(R, bool)> + Sync,
    ) -> Result<(usize, Vec<(usize, R)>)> {
        let blocks = Mutex::new(Vec::new());
        let fresh = || Finder::new(&self.analyzer, &self.sets);
        let finder = || self.idle.lock().unwrap().pop().unwrap_or_else(fresh);
        let drained = workers.drain(source, finder, |finder, batch| {
            if finder.tokenizer.memory() > LARGEST_TOKENIZER {
                *finder = fresh();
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
            for line in cut(&spans.text, spans.ranges.into_iter(), context, row, class) {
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
