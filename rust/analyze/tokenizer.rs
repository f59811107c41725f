//! One thread's analyzer: documents in, word ids out.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::lexicon::{BREAK, CLAUSE_END, Lexicon, NEGATOR, NOTHING, PAYLOAD, Padded, ShortKey, single_id};
use super::scan::{PADDING, Pieces};
use super::{Analyzer, Item, markup};
use crate::batch::{FIELD_BREAK, TOKEN_START};
use crate::error::{Error, Result};
use crate::strings::Strings;

/// Positions in a document are 32 bits wide, and it may bring as many new ids as it has bytes.
const LONGEST_DOCUMENT: usize = 1 << 29;
/// Pieces whose slots are fetched together, before the first of them is probed.
const GROUP: usize = 64;
/// In a negation's scope a symbol stays itself.
const SYMBOL: u32 = u32::MAX;

pub struct Tokenizer {
    level: Level,
    text: Vec<u8>,
    pieces: Pieces,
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
}

impl Tokenizer {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        let words = Words {
            analyzer: analyzer.clone(),
            phrases,
            lexicon: Lexicon::new(),
            negated: Vec::new(),
            buffer: String::new(),
        };
        Self { level: crate::simd::level(), text: Vec::new(), pieces: Pieces::default(), words }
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
        let mut keys = [(ShortKey::NONE, 0); GROUP];
        let text = &self.text[..];
        // SAFETY: a piece starts before the padding, which is longer than this.
        let padded = |start: u32| unsafe { &*text.as_ptr().add(start as usize).cast::<[u8; 32]>() };
        for (starts, ends) in starts.chunks(GROUP).zip(ends.chunks(GROUP)) {
            let table = &self.words.lexicon.short;
            for ((&start, &end), entry) in starts.iter().zip(ends).zip(&mut keys) {
                let key = ShortKey::of_prefix(padded(start), (end - start) as usize);
                *entry = (key, table.hash(key));
                table.prefetch(entry.1);
            }
            let (keys, mut done) = (&keys[..starts.len()], 0);
            loop {
                done += self.words.known_pieces(&keys[done..], ids);
                let Some(&start) = starts.get(done) else { break };
                let bytes = &text[start as usize..ends[done] as usize];
                let piece = Padded { bytes, start: padded(start) };
                if !self.words.lexicon.recall(piece, ids) {
                    self.words.new_piece(piece, text, ids);
                }
                done += 1;
            }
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
    /// Appends ids until a piece needs more than one probe, and returns how many pieces that took.
    #[inline(always)]
    fn known_pieces(&self, keys: &[(ShortKey, usize)], ids: &mut Vec<u32>) -> usize {
        ids.reserve(keys.len());
        let (out, mut len, mut done) = (ids.as_mut_ptr(), ids.len(), 0);
        for &(key, hash) in keys {
            let Some(id) = single_id(self.lexicon.short.at_home(key, hash)) else { break };
            // SAFETY: there is room for an id for each key.
            unsafe { out.add(len).write(id) };
            len += usize::from(id != NOTHING);
            done += 1;
        }
        // SAFETY: every id below `len` has been written.
        unsafe { ids.set_len(len) };
        done
    }

    #[inline(never)]
    fn new_piece(&mut self, piece: Padded, text: &[u8], ids: &mut Vec<u32>) {
        let Self { analyzer, lexicon, negated, buffer, .. } = self;
        let start = ids.len();
        let mut emit = |item: Item| ids.push(id_of(item, text, analyzer, lexicon, negated));
        match simdutf8::basic::from_utf8(piece.bytes) {
            Ok(piece) => analyzer.analyze(piece, buffer, &mut emit),
            Err(_) if piece.bytes == FIELD_BREAK.trim_ascii() => emit(Item::Break),
            Err(_) => analyzer.analyze(&String::from_utf8_lossy(piece.bytes), buffer, &mut emit),
        }
        lexicon.remember(piece, &ids[start..]);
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
