//! One thread's analyzer: documents in, word ids out.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use super::keyed::{GROUP, LANES, Staging};
use super::lexicon::{BREAK, CLAUSE_END, Lexicon, NEGATOR, NOTHING, PAYLOAD, Padded};
use super::scan::{PADDING, Pieces};
use super::{Analyzer, Item, markup};
use crate::batch::{FIELD_BREAK, TOKEN_START};
use crate::error::{Error, Result};
use crate::strings::Strings;

/// Positions in a document are 32 bits wide, and it may bring as many new ids as it has bytes.
const LONGEST_DOCUMENT: usize = 1 << 29;
/// In a negation's scope a symbol stays itself.
const SYMBOL: u32 = u32::MAX;

pub struct Tokenizer {
    level: Level,
    text: Vec<u8>,
    pieces: Pieces,
    staging: Box<Staging>,
    words: Words,
}

/// The part that turns pieces into ids.
struct Words {
    analyzer: Arc<Analyzer>,
    /// Whether the ids will make n-grams, in which a space separates words.
    phrases: bool,
    lexicon: Lexicon,
    /// For each id, that of its `NOT_` form, 0 until it is needed, or [`SYMBOL`].
    negated: Vec<u32>,
    buffer: String,
    piece_ids: Vec<u32>,
}

impl Tokenizer {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        let words = Words {
            analyzer: analyzer.clone(),
            phrases,
            lexicon: Lexicon::new(),
            negated: Vec::new(),
            buffer: String::new(),
            piece_ids: Vec::new(),
        };
        Self { level: crate::simd::level(), staging: bytemuck::zeroed_box(), text: Vec::new(), pieces: Pieces::default(), words }
    }

    /// The word of each id given out so far. Those below `FIRST_WORD` are empty.
    pub fn words(&self) -> &Strings {
        self.words.lexicon.words()
    }

    pub fn into_words(self) -> Strings {
        self.words.lexicon.into_words()
    }

    pub fn memory(&self) -> usize {
        self.words.lexicon.memory() + size_of_val(&self.words.negated[..])
    }

    /// Appends the ids of `document`'s tokens, with [`BREAK`] wherever n-grams stop.
    pub fn tokenize(&mut self, document: &[u8], ids: &mut Vec<u32>) -> Result<()> {
        if document.len() > LONGEST_DOCUMENT {
            return Err(Error::Invalid("a document is longer than the limit of 512 MiB".into()));
        }
        if self.words().len() + document.len() > PAYLOAD as usize {
            return Err(Error::Invalid("the limit is a billion distinct words".into()));
        }
        let start = ids.len();
        if let Some(tokens) = document.strip_prefix(&[TOKEN_START]) {
            tokens.split(|&byte| byte == TOKEN_START).for_each(|t| self.words.given_token(t, ids));
        } else {
            dispatch!(self.level, simd => self.tokenize_text(simd, document, ids));
        }
        if self.words.analyzer.settings.negation {
            self.words.mark_negation(ids, start);
        }
        Ok(())
    }

    #[inline(always)]
    fn tokenize_text<S: Simd>(&mut self, simd: S, document: &[u8], ids: &mut Vec<u32>) {
        let analyzer = &self.words.analyzer;
        self.text.clear();
        if analyzer.settings.html {
            markup::resolve(document, &mut self.text);
        } else {
            self.text.extend_from_slice(document);
        }
        loop {
            self.text.extend_from_slice(&[b' '; PADDING]);
            self.pieces.scan(simd, &mut self.text, &analyzer.settings);
            if !(self.pieces.greek && lowercase_sigmas(analyzer, &mut self.text)) {
                break;
            }
        }
        let (starts, ends) = self.pieces.bounds();
        let mut left = self.pieces.len();
        for (starts, ends) in starts.chunks(GROUP / LANES).zip(ends.chunks(GROUP / LANES)) {
            // SAFETY: a piece starts before the padding, which is longer than a key.
            unsafe { self.words.lexicon.short.peek(simd, &self.text, (starts, ends), &mut self.staging) };
            let bounds = (starts.as_flattened(), ends.as_flattened());
            self.words.settle(simd, &self.text, bounds, &mut self.staging.values, left.min(GROUP), ids);
            left = left.saturating_sub(GROUP);
        }
    }
}

/// Python decides between σ and ς by looking past punctuation, and so past the end of a piece.
/// Returns whether `text` had to be rewritten.
#[cold]
fn lowercase_sigmas(analyzer: &Analyzer, text: &mut Vec<u8>) -> bool {
    let Some(rules) = analyzer.sklearn.as_ref() else { return false };
    if !analyzer.settings.lowercase || memchr::memmem::find(text, "Σ".as_bytes()).is_none() {
        return false;
    }
    let lower =
        text.utf8_chunks().map(|c| [rules.lowercase(c.valid()).as_bytes(), c.invalid()].concat());
    *text = lower.collect::<Vec<_>>().concat();
    true
}

impl Words {
    /// Appends the ids of `count` pieces of `text`, given the `values` of their home slots. The few
    /// that those leave open are settled one by one.
    #[inline(always)]
    fn settle<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        (starts, ends): (&[u32], &[u32]),
        values: &mut [[u32; LANES]; GROUP / LANES],
        count: usize,
        ids: &mut Vec<u32>,
    ) {
        let mut open = 0;
        for values in values.iter().rev() {
            let unsettled = u32x16::load_array_ref(simd, values).cast_signed().simd_le(0);
            open = open << LANES | u128::from(unsettled.to_bitmask());
        }
        open &= u128::MAX >> (GROUP - count);
        let values = values.as_flattened_mut();
        let mut written = 0;
        while open != 0 {
            let at = open.trailing_zeros() as usize;
            open &= open - 1;
            let bytes = &text[starts[at] as usize..ends[at] as usize];
            let piece = Padded { bytes, start: text[starts[at] as usize..].first_chunk().expect("the text is padded") };
            self.piece_ids.clear();
            if !self.lexicon.recall(piece, &mut self.piece_ids) {
                self.new_piece(piece, text);
            }
            values[at] = self.piece_ids.pop().unwrap_or(NOTHING);
            if !self.piece_ids.is_empty() {
                append_ids(simd, values, written..at, ids);
                ids.extend_from_slice(&self.piece_ids);
                written = at;
            }
        }
        append_ids(simd, values, written..count, ids);
    }

    #[inline(never)]
    fn new_piece(&mut self, piece: Padded, text: &[u8]) {
        let Self { analyzer, lexicon, negated, buffer, piece_ids: ids, .. } = self;
        let mut emit = |item: Item| ids.push(id_of(item, text, analyzer, lexicon, negated));
        match simdutf8::basic::from_utf8(piece.bytes) {
            Ok(piece) => analyzer.analyze(piece, buffer, &mut emit),
            Err(_) if piece.bytes == FIELD_BREAK.trim_ascii() => emit(Item::Break),
            Err(_) => analyzer.analyze(&String::from_utf8_lossy(piece.bytes), buffer, &mut emit),
        }
        lexicon.remember(piece, ids);
    }

    /// A token that the user cut: it skips normalization and splitting, but not the word steps.
    fn given_token(&mut self, token: &[u8], ids: &mut Vec<u32>) {
        let Self { analyzer, lexicon, negated, .. } = self;
        let mut token = String::from_utf8_lossy(token);
        if self.phrases && token.bytes().any(|byte| byte <= b' ') {
            token = token.replace(|char| char <= ' ', "_").into();
        }
        let mut emit = |item: Item| ids.push(id_of(item, &[], analyzer, lexicon, negated));
        if analyzer.settings.negation && token.chars().all(|char| ",;:.!?".contains(char)) {
            emit(Item::ClauseEnd);
        }
        if !token.is_empty() {
            analyzer.finish_word(&token, &mut emit);
        }
    }

    /// Replaces the words between a negator and the end of its clause, and drops both markers.
    fn mark_negation(&mut self, ids: &mut Vec<u32>, start: usize) {
        let (mut kept, mut in_scope) = (start, false);
        for at in start..ids.len() {
            let id = ids[at];
            if id == NEGATOR || id == CLAUSE_END {
                in_scope = id == NEGATOR;
                continue;
            }
            in_scope &= id != BREAK;
            ids[kept] = if in_scope { self.negate(id) } else { id };
            kept += 1;
        }
        ids.truncate(kept);
    }

    fn negate(&mut self, id: u32) -> u32 {
        match *grown(&mut self.negated, id) {
            SYMBOL => id,
            0 => {
                let word = [b"NOT_", self.lexicon.words().get(id as usize)].concat();
                self.negated[id as usize] = self.lexicon.intern_near(&word, &[]);
                self.negated[id as usize]
            }
            negated => negated,
        }
    }
}

/// Appends the ids in `values[range]`, without those that stand for nothing.
#[inline(always)]
fn append_ids<S: Simd>(simd: S, values: &[u32], range: Range<usize>, ids: &mut Vec<u32>) {
    let lanes = S::u32s::LEN;
    ids.reserve(GROUP + lanes);
    let mut len = ids.len();
    for at in (range.start / lanes * lanes..range.end).step_by(lanes) {
        let found = S::u32s::from_slice(simd, &values[at..at + lanes]) & PAYLOAD;
        let wanted = (1 << (range.end - at).min(lanes)) - (1 << range.start.saturating_sub(at));
        let kept = found.simd_ne(NOTHING).to_bitmask() & wanted;
        let packed = found.compress(SimdMask::from_bitmask(simd, kept));
        // SAFETY: there is room for all the values, and for a whole vector after them.
        unsafe { ids.as_mut_ptr().add(len).copy_from_nonoverlapping(packed.as_slice().as_ptr(), lanes) };
        len += kept.count_ones() as usize;
    }
    // SAFETY: every id below `len` has been written.
    unsafe { ids.set_len(len) };
}

#[inline]
fn id_of(item: Item, text: &[u8], analyzer: &Analyzer, lexicon: &mut Lexicon, negated: &mut Vec<u32>) -> u32 {
    match item {
        Item::Word(word) => lexicon.intern_near(word.as_bytes(), text),
        Item::Symbol(symbol) => {
            let id = lexicon.intern_near(symbol.as_bytes(), text);
            if analyzer.settings.negation {
                *grown(negated, id) = SYMBOL;
            }
            id
        }
        Item::Negator => NEGATOR,
        Item::ClauseEnd => CLAUSE_END,
        Item::Break => BREAK,
    }
}

fn grown(values: &mut Vec<u32>, id: u32) -> &mut u32 {
    if values.len() <= id as usize {
        values.resize(id as usize + 1, 0);
    }
    &mut values[id as usize]
}
