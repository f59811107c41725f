//! Gives ids to what the analyzer makes of a piece, and marks negation among them.

mod letters;

use std::borrow::Cow;

use self::letters::Letters;
use super::piece_cache::{
    BREAK, CLAUSE_END, FIELD_END, FIRST_WORD, LINE_END, NEGATOR, Padded, PieceCache,
};
use super::{Analyzer, Item, WORD_JOINER, urls};
use crate::batch::FIELD_BREAK;

/// Marks the id of a symbol, which gets no `NOT_` form.
const SYMBOL: u32 = u32::MAX;

#[derive(Default)]
pub struct Encoder {
    pub cache: PieceCache,
    /// For each id: the id of its `NOT_` form, 0 until that form is needed, or [`SYMBOL`].
    negated: Vec<u32>,
    letters: Letters,
    buffer: String,
}

impl Encoder {
    pub fn memory(&self) -> usize {
        self.cache.memory() + size_of_val(&self.negated[..])
    }

    /// Appends the ids of a piece of `text` that the cache does not know.
    #[inline(never)]
    pub fn add_piece(
        &mut self,
        analyzer: &Analyzer,
        piece: Padded,
        text: &[u8],
        ids: &mut Vec<u32>,
    ) {
        let word = analyzer.grammar.plain_word(piece, &analyzer.settings);
        let word = word.or_else(|| self.letters.word(analyzer, piece.bytes));
        let (start, mut buffer) = (ids.len(), std::mem::take(&mut self.buffer));
        let mut is_its_own_word = false;
        let mut emit = |item: Item| ids.push(self.id_of(analyzer, item, text));
        if let Some(word) = word {
            analyzer.word_steps(word, &mut |item| match item {
                Item::Word(same) if std::ptr::eq(same, word) => is_its_own_word = true,
                other => emit(other),
            });
        } else if piece.bytes == FIELD_BREAK.trim_ascii() {
            ids.push(if analyzer.boundaries { FIELD_END } else { BREAK });
        } else if analyzer.boundaries && matches!(piece.bytes, b"\n" | b"\r") {
            ids.push(LINE_END);
        } else if let Some(label) = urls::label(piece.bytes) {
            emit(Item::Symbol(label));
        } else {
            analyzer.analyze(&String::from_utf8_lossy(piece.bytes), &mut buffer, &mut emit);
        }
        self.buffer = buffer;
        // A break ends the clause too, and a piece with one id is looked up faster.
        if ids[start..] == [CLAUSE_END, BREAK] {
            ids.swap_remove(start);
        }
        if is_its_own_word {
            ids.push(self.cache.insert_word(piece));
        } else {
            self.cache.insert(piece, &ids[start..]);
        }
    }

    /// Appends the ids of a token that the user cut. Only the word steps apply to it.
    pub fn add_token(
        &mut self,
        analyzer: &Analyzer,
        token: &[u8],
        phrases: bool,
        ids: &mut Vec<u32>,
    ) {
        let token = as_one_word(String::from_utf8_lossy(token), analyzer, phrases);
        let mut emit = |item: Item| ids.push(self.id_of(analyzer, item, &[]));
        if analyzer.settings.negation && token.chars().all(|char| ",;:.!?".contains(char)) {
            emit(Item::ClauseEnd);
        }
        if !token.is_empty() || analyzer.settings.verbatim {
            analyzer.word_steps(&token, &mut emit);
        }
    }

    #[inline(always)]
    fn id_of(&mut self, analyzer: &Analyzer, item: Item, text: &[u8]) -> u32 {
        match item {
            Item::Word(word) => self.cache.intern_from(word.as_bytes(), text),
            Item::Symbol(symbol) => {
                let id = self.cache.intern_from(symbol.as_bytes(), text);
                if analyzer.settings.negation {
                    *entry(&mut self.negated, id) = SYMBOL;
                }
                id
            }
            Item::Negator => NEGATOR,
            Item::ClauseEnd => CLAUSE_END,
            Item::Break => BREAK,
        }
    }

    /// Replaces the words between a negator and the end of its clause, and drops the negators.
    pub fn mark_negation(&mut self, ids: &mut Vec<u32>, keep_clause_ends: bool) {
        let (mut kept, mut in_scope) = (0, false);
        for at in 0..ids.len() {
            let id = ids[at];
            if id == NEGATOR || id == CLAUSE_END && !keep_clause_ends {
                in_scope = id == NEGATOR;
                continue;
            }
            in_scope &= id >= FIRST_WORD;
            ids[kept] = if in_scope { self.negate(id) } else { id };
            kept += 1;
        }
        ids.truncate(kept);
    }

    fn negate(&mut self, id: u32) -> u32 {
        match *entry(&mut self.negated, id) {
            SYMBOL => id,
            0 => {
                let word = [b"NOT_", self.cache.storage.words.get(id as usize)].concat();
                self.negated[id as usize] = self.cache.intern_from(&word, &[]);
                self.negated[id as usize]
            }
            negated => negated,
        }
    }
}

/// If n-grams (`phrases`) will be made, a token must not hold their joiner.
#[inline]
fn as_one_word<'a>(token: Cow<'a, str>, analyzer: &Analyzer, phrases: bool) -> Cow<'a, str> {
    if phrases
        && !analyzer.settings.verbatim
        && token.bytes().any(|byte| char::from(byte) <= WORD_JOINER)
    {
        return token.replace(|char| char <= WORD_JOINER, "_").into();
    }
    token
}

fn entry(values: &mut Vec<u32>, id: u32) -> &mut u32 {
    if values.len() <= id as usize {
        values.resize(id as usize + 1, 0);
    }
    &mut values[id as usize]
}
