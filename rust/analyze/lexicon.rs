//! One thread's memory of the pieces it has analyzed and the words it has numbered.
//!
//! Most pieces are a word as they stand, so one slot serves a string in both roles. Strings of up
//! to 12 bytes go to one table and those of up to 28 to another. Longer pieces seldom repeat and
//! are not remembered.

use super::keyed::{Key, Keyed};
use crate::collections::strings::{Index, Strings};

/// Stands for a piece that gives nothing. It never leaves the tokenizer.
pub const NOTHING: u32 = 1;
/// In a stream of word ids, a place that no n-gram bridges.
pub const BREAK: u32 = 2;
pub const CLAUSE_END: u32 = 3;
pub const NEGATOR: u32 = 4;
pub const FIRST_WORD: u32 = 5;

/// The low bits of a slot's value: an id, or a position in `expansions`.
pub const PAYLOAD: u32 = (1 << 30) - 1;
/// The string is a word, and the payload is its id.
const IS_WORD: u32 = 1 << 30;
/// As a piece the string does not give just the payload: it is a word that has not been met as a
/// piece, or else a piece that gives several ids.
const IS_SPECIAL: u32 = 1 << 31;

type ShortKey = Key<4>;
type LongKey = Key<8>;

pub struct Lexicon {
    /// A value that is positive as an `i32` has a piece's one id as its [`PAYLOAD`].
    pub short: Keyed<4>,
    long: Keyed<8>,
    shared: Shared,
}

struct Shared {
    words: Strings,
    /// The words that have no slot: it is too small, or the same string as a piece has taken it.
    others: Index,
    /// For each piece that gives several ids, their number and then the ids.
    expansions: Vec<u32>,
}

/// A string, with at least 32 readable bytes from its start.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    pub bytes: &'a [u8],
    pub start: &'a [u8; 32],
}

/// Calls `$action` with the table and the key of a [`Padded`] string, if it has them.
macro_rules! with_key {
    ($lexicon:ident, $string:ident, |$table:pat_param, $key:ident| $action:expr, $otherwise:expr) => {
        match $string.bytes.len() {
            length @ 1..=ShortKey::BYTES => {
                let ($table, $key) = (&mut $lexicon.short, Key::of_prefix($string.start, length));
                $action
            }
            length @ 1..=LongKey::BYTES => {
                let ($table, $key) = (&mut $lexicon.long, Key::of_prefix($string.start, length));
                $action
            }
            _ => $otherwise,
        }
    };
}

impl Lexicon {
    pub fn new() -> Self {
        let words = (0..FIRST_WORD).map(|_| "").collect();
        Self {
            short: Keyed::with_slots(1 << 12),
            long: Keyed::with_slots(1 << 8),
            shared: Shared { words, others: Index::default(), expansions: Vec::new() },
        }
    }

    pub fn words(&self) -> &Strings {
        &self.shared.words
    }

    pub fn into_words(self) -> Strings {
        self.shared.words
    }

    pub fn memory(&self) -> usize {
        let Shared { words, others, expansions } = &self.shared;
        let tables = self.short.memory() + self.long.memory();
        tables + words.memory() + others.memory() + size_of_val(&expansions[..])
    }

    /// Starts loading the slot of a piece that is too long for the short table.
    #[inline(always)]
    pub fn prefetch(&self, piece: Padded) {
        // For any piece, since a needless load is cheaper than a mispredicted branch.
        self.long.prefetch(Key::of_prefix(piece.start, piece.bytes.len().min(LongKey::BYTES)));
    }

    /// Appends the ids of a piece, if it has been remembered.
    #[inline(always)]
    pub fn recall(&mut self, piece: Padded, ids: &mut Vec<u32>) -> bool {
        let value = with_key!(self, piece, |table, key| table.find(key).1, 0);
        if value as i32 > 0 {
            ids.push(value & PAYLOAD);
        } else if value & !PAYLOAD == IS_SPECIAL {
            let expansion = &self.shared.expansions[(value & PAYLOAD) as usize..];
            expansion[1..=expansion[0] as usize].iter().for_each(|&id| ids.push(id));
        } else {
            return false;
        }
        true
    }

    #[inline]
    pub fn remember(&mut self, piece: Padded, ids: &[u32]) {
        with_key!(self, piece, |table, key| self.shared.remember(table, key, ids), ());
    }

    /// The id of `word`, which is new if the word is.
    #[inline(always)]
    fn intern(&mut self, word: Padded) -> u32 {
        let Shared { words, others, .. } = &mut self.shared;
        // A final NUL would be taken for padding.
        if word.bytes.ends_with(&[0]) {
            return others.intern(words, word.bytes);
        }
        with_key!(
            self,
            word,
            |table, key| match table.find(key) {
                (at, 0) => {
                    let id = words.len() as u32;
                    words.push(word.bytes);
                    table.set(at, key, IS_SPECIAL | IS_WORD | id);
                    id
                }
                (_, value) if value & IS_WORD != 0 => value & PAYLOAD,
                _ => others.intern(words, word.bytes),
            },
            others.intern(words, word.bytes)
        )
    }

    /// The id of a word that may lie inside `text`, where reading past its end saves a copy.
    #[inline]
    pub fn intern_near(&mut self, word: &[u8], text: &[u8]) -> u32 {
        let offset = (word.as_ptr() as usize).wrapping_sub(text.as_ptr() as usize);
        if let Some(start) = text.get(offset..).and_then(<[u8]>::first_chunk) {
            return self.intern(Padded { bytes: word, start });
        }
        let mut start = [0; 32];
        start[..word.len().min(32)].copy_from_slice(&word[..word.len().min(32)]);
        self.intern(Padded { bytes: word, start: &start })
    }
}

impl Shared {
    #[inline(always)]
    fn remember<const N: usize>(&mut self, table: &mut Keyed<N>, key: Key<N>, ids: &[u32]) {
        let (at, old) = table.find(key);
        let word = (old & IS_WORD != 0).then_some(old & PAYLOAD);
        let value = match *ids {
            [id] if word == Some(id) => return table.set(at, key, IS_WORD | id),
            [id] => id,
            [] => NOTHING,
            _ if self.expansions.len() > PAYLOAD as usize => return,
            _ => {
                let position = self.expansions.len() as u32;
                self.expansions.push(ids.len() as u32);
                self.expansions.extend_from_slice(ids);
                IS_SPECIAL | position
            }
        };
        if let Some(id) = word {
            self.others.insert(&self.words, id);
        }
        table.set(at, key, value);
    }
}
