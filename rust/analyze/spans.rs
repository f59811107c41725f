//! Where tokens stand in the text as it was given.
//!
//! The [`Tokenizer`] keeps no positions, since nearly no caller wants them. So a document that
//! holds a match goes through the stages once more, and each is then undone:
//!
//! ```text
//! given        <b>Wi&#8209;FÍ</b>
//! prepared      Wi‑FÍ               the edits that `prepare` logged lead back from here,
//! piece         wi‑fÍ               the page has the bounds of each piece,
//! normalized    wi‑fí               and `align` gives the edits within one piece
//! token            fí
//! ```

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::dispatch;
use memchr::memmem;

use super::edits::{EditLog, Edits};
use super::normalize::starts_cluster;
use super::page::Page;
use super::piece_cache::{BREAK, CLAUSE_END, FIRST_WORD};
use super::{Analyzer, Item, Settings, Tokenizer, Treatment};
use crate::batch::{FIELD_BREAK, TOKEN_START};

/// A walk over the pieces of a document, which notes the bytes of the tokens that are wanted.
struct Trace<'a> {
    /// Ascending positions among the document's ids.
    wanted: &'a [usize],
    position: usize,
    spans: Vec<Range<usize>>,
}

impl Trace<'_> {
    fn is_done(&self) -> bool {
        self.spans.len() == self.wanted.len()
    }

    /// The next piece has these `ids` and `bytes`. `split` gives the range of each token in it.
    #[inline]
    fn add(
        &mut self,
        ids: &[u32],
        settings: &Settings,
        bytes: Range<usize>,
        split: impl Fn() -> Vec<Range<usize>>,
    ) {
        // Marking negation uses up the negators and the clause ends.
        let stays = |id| id >= FIRST_WORD || id == BREAK || id == CLAUSE_END && !settings.negation;
        let (mut tokens, mut nth) = (None, 0);
        for &id in ids.iter().filter(|&&id| stays(id)) {
            if self.wanted.get(self.spans.len()) == Some(&self.position) {
                self.spans.push(match tokens.get_or_insert_with(&split).get(nth) {
                    Some(Range { start, end }) => bytes.start + start..bytes.start + end,
                    None => bytes.clone(),
                });
            }
            self.position += 1;
            nth += usize::from(id >= FIRST_WORD);
        }
    }
}

/// A document as its user sees it, and some ranges of its bytes.
pub struct Spans<'a> {
    pub text: Cow<'a, str>,
    pub ranges: Vec<Range<usize>>,
}

pub struct Locator {
    analyzer: Arc<Analyzer>,
    /// Splits as the analyzer does, but every token is a slice of the text, and none a label.
    unlabelled: Settings,
    unsqueezed: Settings,
    page: Page,
}

impl Locator {
    pub fn new(analyzer: &Arc<Analyzer>) -> Self {
        let settings = &analyzer.settings;
        let emoticons = match settings.emoticons {
            Treatment::Label => Treatment::Keep,
            other => other,
        };
        Self {
            analyzer: analyzer.clone(),
            unlabelled: Settings { emoticons, ..settings.clone() },
            unsqueezed: Settings { squeeze: false, ..settings.clone() },
            page: Page::default(),
        }
    }

    /// The span of each of `runs`, which are positions among the ids that `tokenizer` gave for
    /// `document`. Each starts and ends with a token.
    pub fn locate<'a>(
        &mut self,
        tokenizer: &mut Tokenizer,
        document: &'a [u8],
        runs: impl Iterator<Item = Range<usize>>,
    ) -> Spans<'a> {
        let mut edits = Edits::default();
        let text = as_given(document, &mut edits);
        let runs: Vec<_> = runs.collect();
        let mut wanted: Vec<_> = runs.iter().flat_map(|run| [run.start, run.end - 1]).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let mut trace = Trace { wanted: &wanted, position: 0, spans: Vec::new() };
        if document.first() == Some(&TOKEN_START) {
            self.trace_list(tokenizer, document, &mut trace);
        } else {
            let prepared = self.analyzer.prepare_for_paging(document, &mut edits);
            let (mut pages, mut offset) = (self.analyzer.pages(&prepared), 0);
            while let Some(part) = pages.next().filter(|_| !trace.is_done()) {
                self.trace_page(tokenizer, part, offset, &mut trace);
                offset += part.len();
            }
        }
        let span = |position| &trace.spans[wanted.partition_point(|&at| at < position)];
        let ranges = runs.iter().map(|x| edits.origin(span(x.start).start..span(x.end - 1).end));
        Spans { text, ranges: ranges.collect() }
    }

    /// `text` with its markup resolved, and normalized, but not cut.
    pub fn normalized(&self, text: &str) -> String {
        let Analyzer { grammar, settings, .. } = &*self.analyzer;
        let mut resolved = Vec::new();
        self.analyzer.resolve_markup(text.as_bytes(), &mut resolved, &mut ());
        grammar.normalize(&String::from_utf8_lossy(&resolved), settings, &mut String::new()).into()
    }

    /// Takes in `part` of a prepared document, which starts at its byte `offset`.
    fn trace_page(
        &mut self,
        tokenizer: &mut Tokenizer,
        part: &[u8],
        offset: usize,
        trace: &mut Trace,
    ) {
        let Tokenizer { encoder, ids, level, .. } = tokenizer;
        let (page, Analyzer { grammar, settings, .. }) = (&mut self.page, &*self.analyzer);
        page.fill(part);
        dispatch!(*level, simd => grammar.cut(simd, page, settings));
        for at in 0..self.page.piece_count {
            ids.clear();
            if !encoder.cache.get(self.page.piece(at), ids) {
                encoder.add_piece(&self.analyzer, self.page.piece(at), &self.page.text, ids);
            }
            let Range { start, end } = self.page.range(at);
            trace.add(ids, settings, offset + start..offset + end, || self.split(at));
            if trace.is_done() {
                return;
            }
        }
    }

    /// Takes in a document that is a list of tokens.
    fn trace_list(&self, tokenizer: &mut Tokenizer, document: &[u8], trace: &mut Trace) {
        let Tokenizer { encoder, ids, phrases, .. } = tokenizer;
        let mut start = 1;
        for token in document[1..].split(|&byte| byte == TOKEN_START) {
            ids.clear();
            encoder.add_token(&self.analyzer, token, *phrases, ids);
            trace.add(ids, &self.analyzer.settings, start..start + token.len(), Vec::new);
            start += token.len() + 1;
        }
    }

    /// The range in a piece of each token that it gives. Empty if its one token is all of it.
    fn split(&self, at: usize) -> Vec<Range<usize>> {
        let (piece, Analyzer { grammar, settings, .. }) = (self.page.piece(at), &*self.analyzer);
        let (None, Ok(piece)) = (grammar.plain_word(piece, settings), str::from_utf8(piece.bytes))
        else {
            return Vec::new();
        };
        let (mut buffer, mut ranges) = (String::new(), Vec::new());
        let normal = grammar.normalize(piece, settings, &mut buffer);
        let edits = if normal == piece { Edits::default() } else { self.align(piece, normal) };
        grammar.split_normalized(normal, &self.unlabelled, &mut |item| {
            let mut keep = |token: &str| {
                let start = token.as_ptr().addr() - normal.as_ptr().addr();
                ranges.push(edits.origin(start..start + token.len()));
            };
            match item {
                Item::Symbol(symbol) => keep(symbol),
                Item::Word(word) => self.analyzer.word_steps(word, &mut |result| {
                    if result != Item::Negator {
                        keep(word);
                    }
                }),
                _ => {}
            }
        });
        ranges
    }

    /// The edits that make `normal` of `piece`.
    ///
    /// Case and composition change a cluster to the same length wherever it stands, so each can be
    /// normalized alone. Squeezing then only shortens runs.
    fn align(&self, piece: &str, normal: &str) -> Edits {
        let (mut edits, mut buffer) = (Edits::default(), String::new());
        let grammar = &self.analyzer.grammar;
        edits.start_step();
        let (mut start, mut written) = (0, 0);
        let later_starts =
            piece.char_indices().skip(1).filter(|&(at, char)| starts_cluster(piece, at, char));
        for end in later_starts.map(|(at, _)| at).chain([piece.len()]) {
            let cluster = grammar.normalize(&piece[start..end], &self.unsqueezed, &mut buffer);
            if *cluster != piece[start..end] {
                edits.replace(start..end, written..written + cluster.len());
            }
            (start, written) = (end, written + cluster.len());
        }
        if written > normal.len() {
            edits.start_step();
            let unsqueezed = grammar.normalize(piece, &self.unsqueezed, &mut buffer);
            for ((char, long), (_, short)) in runs(unsqueezed).zip(runs(normal)) {
                // The last character that is kept stands for those that are not.
                let (width, dropped) = (char.len_utf8(), long.len() - short.len());
                if dropped > 0 {
                    edits.replace(
                        long.end - dropped - width..long.end,
                        short.end - width..short.end,
                    );
                }
            }
        }
        edits
    }
}

/// Each run of one character.
fn runs(text: &str) -> impl Iterator<Item = (char, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, char) = (end, text[end..].chars().next()?);
        end = text.len() - text[start..].trim_start_matches(char).len();
        Some((char, start..end))
    })
}

/// The document with its fields joined by line breaks, or its tokens by spaces.
fn as_given<'a>(document: &'a [u8], edits: &mut Edits) -> Cow<'a, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(document) {
        return text.into();
    }
    edits.start_step();
    let mut text = Vec::with_capacity(document.len());
    if let Some(tokens) = document.strip_prefix(&[TOKEN_START]) {
        edits.replace(0..0, 0..1);
        text.extend(tokens.iter().map(|&byte| if byte == TOKEN_START { b' ' } else { byte }));
    } else {
        let mut copied = 0;
        for at in memmem::find_iter(document, FIELD_BREAK) {
            text.extend_from_slice(&document[copied..at]);
            copied = at + FIELD_BREAK.len();
            edits.replace(text.len()..text.len() + 1, at..copied);
            text.push(b'\n');
        }
        text.extend_from_slice(&document[copied..]);
    }
    String::from_utf8(text).expect("each field and each token is UTF-8").into()
}
