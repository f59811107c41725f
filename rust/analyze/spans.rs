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
use foldhash::HashMap;
use memchr::memmem;

use super::edits::{EditLog, Edits};
use super::normalize::starts_cluster;
use super::page::{BLOCK, Page};
use super::piece_cache::{BREAK, CLAUSE_END, FIRST_WORD};
use super::{Analyzer, Item, Settings, Tokenizer, Treatment};
use crate::batch::{FIELD_BREAK, TOKEN_START};

/// The piece that gave a token, and how many tokens it gave before.
#[derive(Clone, Copy)]
struct Origin {
    piece: u32,
    nth: u32,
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
        let is_list = document.first() == Some(&TOKEN_START);
        let pieces = if is_list {
            listed_tokens(document)
        } else {
            self.cut(tokenizer, document, &mut edits)
        };
        let origins = self.origins(tokenizer, &pieces, is_list.then_some(document));
        let mut splits = HashMap::default();
        let mut span = |position: usize| {
            let Origin { piece, nth } = origins[position];
            let whole = &pieces[piece as usize];
            let split = || if is_list { Vec::new() } else { self.split(piece as usize) };
            match splits.entry(piece).or_insert_with(split).get(nth as usize) {
                Some(Range { start, end }) => whole.start + start..whole.start + end,
                None => whole.clone(),
            }
        };
        let ranges = runs.map(|run| edits.origin(span(run.start).start..span(run.end - 1).end));
        Spans { text, ranges: ranges.collect() }
    }

    /// `text` with its markup resolved, and normalized, but not cut.
    pub fn normalized(&self, text: &str) -> String {
        let Analyzer { grammar, settings, .. } = &*self.analyzer;
        let mut resolved = Vec::new();
        self.analyzer.resolve_markup(text.as_bytes(), &mut resolved, &mut ());
        grammar.normalize(&String::from_utf8_lossy(&resolved), settings, &mut String::new()).into()
    }

    /// Fills the page with `document`, and returns the bounds of its pieces.
    fn cut(
        &mut self,
        tokenizer: &Tokenizer,
        document: &[u8],
        edits: &mut Edits,
    ) -> Vec<Range<usize>> {
        let (page, Analyzer { grammar, settings, .. }) = (&mut self.page, &*self.analyzer);
        page.text.clear();
        self.analyzer.prepare(document, &mut page.text, edits);
        page.text.resize(page.text.len().next_multiple_of(BLOCK) + BLOCK, b' ');
        dispatch!(tokenizer.level, simd => grammar.cut(simd, page, settings));
        (0..page.piece_count).map(|at| page.range(at)).collect()
    }

    /// The origin of each id that the tokenizer gives for the page, or for a `list` of tokens.
    fn origins(
        &self,
        tokenizer: &mut Tokenizer,
        pieces: &[Range<usize>],
        list: Option<&[u8]>,
    ) -> Vec<Origin> {
        let Tokenizer { encoder, ids, phrases, .. } = tokenizer;
        let mut origins = Vec::new();
        let negation = self.analyzer.settings.negation;
        let is_kept = |id| id >= FIRST_WORD || id == BREAK || id == CLAUSE_END && !negation;
        ids.clear();
        for (at, bounds) in pieces.iter().enumerate() {
            let start = ids.len();
            if let Some(list) = list {
                encoder.add_token(&self.analyzer, &list[bounds.clone()], *phrases, ids);
            } else if !encoder.cache.get(self.page.piece(at), ids) {
                encoder.add_piece(&self.analyzer, self.page.piece(at), &self.page.text, ids);
            }
            let mut nth = 0;
            for &id in ids[start..].iter().filter(|&&id| is_kept(id)) {
                origins.push(Origin { piece: at as u32, nth });
                nth += u32::from(id >= FIRST_WORD);
            }
        }
        origins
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

/// The bounds of each token of a document that is a list.
fn listed_tokens(document: &[u8]) -> Vec<Range<usize>> {
    let mut end = 0;
    let bounds = |token: &[u8]| {
        end += 1 + token.len();
        end - token.len()..end
    };
    document[1..].split(|&byte| byte == TOKEN_START).map(bounds).collect()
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
