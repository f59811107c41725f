//! One thread's cache of the ids that each piece gives, and of the id of each word.
//!
//! Most pieces are a word as they stand, so one slot serves a string in both roles. Strings of up
//! to 12 bytes go to one table and those of up to 28 to another. Longer pieces seldom repeat and
//! are not cached.

use std::hint::select_unpredictable;

use crate::collections::short_strings::{Key, ShortStringMap};
use crate::collections::strings::{Index, Strings};
use crate::runtime::simd::prefetch_lines;

/// Stands for a piece that gives nothing. It never leaves the tokenizer.
pub const NOTHING: u32 = 1;
/// In a stream of word ids, a place that no n-gram bridges.
pub const BREAK: u32 = 2;
pub const CLAUSE_END: u32 = 3;
pub const NEGATOR: u32 = 4;
/// `LINE_END` and `FIELD_END` take the place of a `BREAK` where boundaries are marked.
pub const LINE_END: u32 = 5;
pub const FIELD_END: u32 = 6;
pub const FIRST_WORD: u32 = 7;

// A slot's value is two flags and a payload:
//
// | IS_WORD | IS_INDIRECT | The string is                       | The payload is             |
// |---------|-------------|-------------------------------------|----------------------------|
// | yes     | no          | a word, and a piece that gives it   | its id                     |
// | no      | no          | a piece that gives one other id     | that id                    |
// | yes     | yes         | a word not yet met as a piece       | its id                     |
// | no      | yes         | a piece that gives several ids      | a position in `expansions` |
pub const PAYLOAD: u32 = (1 << 30) - 1;
const IS_WORD: u32 = 1 << 30;
const IS_INDIRECT: u32 = 1 << 31;

type ShortKey = Key<4>;
type LongKey = Key<8>;

pub struct PieceCache {
    /// A value that is positive as an `i32` has a piece's one id as its [`PAYLOAD`].
    pub short: ShortStringMap<4>,
    long: ShortStringMap<8>,
    pub storage: Storage,
}

/// What the slots of both tables point into.
pub struct Storage {
    /// The word of each id. Those below `FIRST_WORD` are empty.
    pub words: Strings,
    /// The words without a slot: they are too long, or their slot holds what the same string gives
    /// as a piece.
    overflow: Index,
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
    ($cache:ident, $string:ident, |$table:pat_param, $key:ident| $action:expr, $otherwise:expr) => {
        match $string.bytes.len() {
            length @ 1..=ShortKey::BYTES => {
                let ($table, $key) = (&mut $cache.short, Key::of_prefix($string.start, length));
                $action
            }
            length @ 1..=LongKey::BYTES => {
                let ($table, $key) = (&mut $cache.long, Key::of_prefix($string.start, length));
                $action
            }
            _ => $otherwise,
        }
    };
}

impl Default for PieceCache {
    fn default() -> Self {
        let words = (0..FIRST_WORD).map(|_| "").collect();
        Self {
            short: ShortStringMap::with_slots(1 << 12),
            long: ShortStringMap::with_slots(1 << 8),
            storage: Storage { words, overflow: Index::default(), expansions: Vec::new() },
        }
    }
}

impl PieceCache {
    pub fn memory(&self) -> usize {
        let Storage { words, overflow, expansions } = &self.storage;
        let tables = self.short.memory() + self.long.memory();
        tables + words.memory() + overflow.memory() + size_of_val(&expansions[..])
    }

    /// Starts loading the slots that looking up `piece` will probe.
    #[inline(always)]
    pub fn prefetch(&self, piece: Padded) {
        // Hashing for both tables is cheaper than a mispredicted branch.
        let length = piece.bytes.len();
        let short = self.short.address(Key::of_prefix(piece.start, length.min(ShortKey::BYTES)));
        let long = self.long.address(Key::of_prefix(piece.start, length.min(LongKey::BYTES)));
        prefetch_lines(select_unpredictable(length <= ShortKey::BYTES, short, long), 0..128);
    }

    /// Appends the ids of a piece, if it is in the cache.
    #[inline(always)]
    pub fn get(&mut self, piece: Padded, ids: &mut Vec<u32>) -> bool {
        let value = with_key!(self, piece, |table, key| table.find(key).1, 0);
        if value as i32 > 0 {
            ids.push(value & PAYLOAD);
        } else if value & !PAYLOAD == IS_INDIRECT {
            let expansion = &self.storage.expansions[(value & PAYLOAD) as usize..];
            expansion[1..=expansion[0] as usize].iter().for_each(|&id| ids.push(id));
        } else {
            return false;
        }
        true
    }

    #[inline]
    pub fn insert(&mut self, piece: Padded, ids: &[u32]) {
        with_key!(self, piece, |table, key| self.storage.insert(table, key, ids), ());
    }

    /// The id of a new piece that is its own word. Most take one probe.
    #[inline]
    pub fn insert_word(&mut self, piece: Padded) -> u32 {
        let id = self.storage.words.len() as u32;
        let is_new = with_key!(
            self,
            piece,
            |table, key| match table.find(key) {
                (at, 0) => {
                    table.set(at, key, IS_WORD | id);
                    true
                }
                _ => false,
            },
            false
        );
        if is_new {
            self.storage.words.push_prefix(piece.start, piece.bytes.len());
            return id;
        }
        let id = self.intern(piece);
        self.insert(piece, &[id]);
        id
    }

    /// The id of `word`. A word that is met for the first time gets the next id.
    #[inline(always)]
    fn intern(&mut self, word: Padded) -> u32 {
        let Storage { words, overflow, .. } = &mut self.storage;
        // A final NUL would be taken for padding.
        if word.bytes.ends_with(&[0]) {
            return overflow.intern(words, word.bytes);
        }
        with_key!(
            self,
            word,
            |table, key| match table.find(key) {
                (at, 0) => {
                    let id = words.len() as u32;
                    words.push_prefix(word.start, word.bytes.len());
                    table.set(at, key, IS_INDIRECT | IS_WORD | id);
                    id
                }
                (_, value) if value & IS_WORD != 0 => value & PAYLOAD,
                _ => overflow.intern(words, word.bytes),
            },
            overflow.intern(words, word.bytes)
        )
    }

    /// The id of `word`. If it is a slice of `text`, the bytes after it serve as its padding.
    #[inline]
    pub fn intern_from(&mut self, word: &[u8], text: &[u8]) -> u32 {
        let offset = (word.as_ptr() as usize).wrapping_sub(text.as_ptr() as usize);
        if let Some(start) = text.get(offset..).and_then(<[u8]>::first_chunk) {
            return self.intern(Padded { bytes: word, start });
        }
        let mut start = [0; 32];
        start[..word.len().min(32)].copy_from_slice(&word[..word.len().min(32)]);
        self.intern(Padded { bytes: word, start: &start })
    }
}

impl Storage {
    #[inline(always)]
    fn insert<const N: usize>(&mut self, table: &mut ShortStringMap<N>, key: Key<N>, ids: &[u32]) {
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
                IS_INDIRECT | position
            }
        };
        if let Some(id) = word {
            self.overflow.insert(&self.words, id);
        }
        table.set(at, key, value);
    }
}
