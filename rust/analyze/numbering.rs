//! Gives ids to what the analyzer makes of a piece, and marks negation among them.

use std::sync::Arc;

use super::lexicon::{BREAK, CLAUSE_END, Lexicon, NEGATOR, Padded};
use super::{Analyzer, Item, urls};
use crate::batch::FIELD_BREAK;

/// In a negation's scope a symbol stays itself.
const SYMBOL: u32 = u32::MAX;

pub struct Numbering {
    pub analyzer: Arc<Analyzer>,
    pub lexicon: Lexicon,
    /// Whether the ids will make n-grams, in which a space separates words.
    phrases: bool,
    /// For each id, that of its `NOT_` form, 0 until it is needed, or [`SYMBOL`].
    negated: Vec<u32>,
    buffer: String,
}

impl Numbering {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        let (analyzer, lexicon) = (analyzer.clone(), Lexicon::new());
        Self { analyzer, lexicon, phrases, negated: Vec::new(), buffer: String::new() }
    }

    pub fn memory(&self) -> usize {
        self.lexicon.memory() + size_of_val(&self.negated[..])
    }

    /// Appends the ids of a piece of `text` that the lexicon does not know.
    #[inline(never)]
    pub fn new_piece(&mut self, piece: Padded, text: &[u8], ids: &mut Vec<u32>) {
        let Self { analyzer, lexicon, negated, buffer, .. } = self;
        let start = ids.len();
        let mut emit = |item: Item| ids.push(id_of(item, text, analyzer, lexicon, negated));
        if let Some(word) = plain_word(piece).filter(|_| !analyzer.settings.squeeze) {
            analyzer.finish_word(word, &mut emit);
        } else if piece.bytes == FIELD_BREAK.trim_ascii() {
            emit(Item::Break);
        } else if let Ok(piece) = str::from_utf8(piece.bytes) {
            analyzer.analyze(piece, buffer, &mut emit);
        } else if let Some(label) = urls::label(piece.bytes) {
            emit(Item::Symbol(label));
        } else {
            analyzer.analyze(&String::from_utf8_lossy(piece.bytes), buffer, &mut emit);
        }
        lexicon.remember(piece, &ids[start..]);
    }

    /// A token that the user cut: it skips normalization and splitting, but not the word steps.
    pub fn given_token(&mut self, token: &[u8], ids: &mut Vec<u32>) {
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
    pub fn mark_negation(&mut self, ids: &mut Vec<u32>) {
        let (mut kept, mut in_scope) = (0, false);
        for at in 0..ids.len() {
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

/// Most new pieces are two or more of a to z and digits, which is one word under every grammar.
#[inline]
fn plain_word(piece: Padded<'_>) -> Option<&str> {
    let length = piece.bytes.len();
    // Over all 32 bytes, which compiles to a few vector instructions.
    let others = (0..).zip(piece.start).fold(0, |others, (at, byte): (u8, &u8)| {
        let plain = (byte.wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
        others | u8::from(!plain & (at < length as u8))
    });
    // SAFETY: every byte of the piece has been seen to be ASCII.
    (others == 0 && (2..=32).contains(&length))
        .then(|| unsafe { str::from_utf8_unchecked(piece.bytes) })
}

#[inline(always)]
fn id_of(
    item: Item,
    text: &[u8],
    analyzer: &Analyzer,
    lexicon: &mut Lexicon,
    negated: &mut Vec<u32>,
) -> u32 {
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
