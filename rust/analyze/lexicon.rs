//! One thread's memory of the pieces it has analyzed and the words it has numbered.
//!
//! A string of up to 24 bytes is its own key and lives in its slot, so the usual lookup touches
//! one cache line. Most pieces are also words, so one slot serves a string in both roles. Longer
//! pieces seldom repeat and are not remembered; longer words go to a second table.

use std::hash::BuildHasher;

use bytemuck::Zeroable;
use foldhash::fast::RandomState;

use crate::simd::prefetch;
use crate::strings::{Index, Strings};

/// Stands for a piece that gives nothing. It never leaves the tokenizer.
pub const NOTHING: u32 = 1;
/// In a stream of word ids, a place that no n-gram bridges.
pub const BREAK: u32 = 2;
pub const CLAUSE_END: u32 = 3;
pub const NEGATOR: u32 = 4;
pub const FIRST_WORD: u32 = 5;

pub const KEY_BYTES: usize = 24;

/// A short string padded with zeros. All zeros stands for a string that is too long.
#[derive(Clone, Copy, Default, Zeroable)]
pub struct Key([u64; 3]);

static MASKS: [[u64; 4]; KEY_BYTES + 2] = {
    let mut masks = [[0; 4]; KEY_BYTES + 2];
    let mut length = 1;
    while length <= KEY_BYTES {
        masks[length] = masks[length - 1];
        masks[length][(length - 1) / 8] |= 0xFF << ((length - 1) % 8 * 8);
        length += 1;
    }
    masks
};

impl Key {
    /// The key of the first `length` bytes.
    #[inline(always)]
    pub fn of_prefix(bytes: &[u8; KEY_BYTES], length: usize) -> Self {
        let mask = &MASKS[length.min(KEY_BYTES + 1)];
        let (words, _) = bytes.as_chunks::<8>();
        Self(std::array::from_fn(|at| u64::from_le_bytes(words[at]) & mask[at]))
    }

    fn of(string: &[u8]) -> Option<Self> {
        let mut bytes = [0; KEY_BYTES];
        bytes.get_mut(..string.len())?.copy_from_slice(string);
        // A final NUL would be taken for padding.
        (*string.last()? != 0).then(|| Self::of_prefix(&bytes, string.len()))
    }

    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.equals(Self::default())
    }

    #[inline(always)]
    fn equals(self, other: Self) -> bool {
        (self.0[0] ^ other.0[0]) | (self.0[1] ^ other.0[1]) | (self.0[2] ^ other.0[2]) == 0
    }
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(32))]
struct Slot {
    key: Key,
    /// As a piece: its one id if positive, minus the position of its ids in `expansions` if
    /// negative, and 0 if it has not been analyzed.
    piece: i32,
    /// As a word: its id, or 0.
    word: u32,
}

pub struct Lexicon {
    slots: Vec<Slot>,
    filled: usize,
    hasher: RandomState,
    /// For each piece that gives several ids, their number and then the ids.
    expansions: Vec<u32>,
    long_words: Index,
    pub words: Strings,
}

impl Lexicon {
    pub fn new() -> Self {
        Self {
            slots: bytemuck::zeroed_vec(1 << 10),
            filled: 0,
            hasher: RandomState::default(),
            expansions: vec![0],
            long_words: Index::default(),
            words: (0..FIRST_WORD).map(|_| "").collect(),
        }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
            + size_of_val(&self.expansions[..])
            + self.long_words.memory()
            + self.words.memory()
    }

    #[inline(always)]
    pub fn hash(&self, key: Key) -> u32 {
        let [a, b, c] = key.0;
        self.hasher.hash_one((a, b, c)) as u32
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(hash)));
    }

    /// The piece's id, in the usual case that it gives just one and sits in its home slot.
    #[inline(always)]
    pub fn quick_id(&self, key: Key, hash: u32) -> Option<u32> {
        // SAFETY: `home` is below the number of slots, which is a power of two.
        let slot = unsafe { self.slots.get_unchecked(self.home(hash)) };
        (slot.key.equals(key) && slot.piece > 0).then_some(slot.piece as u32)
    }

    /// Appends the ids of a piece that has been remembered.
    #[inline(always)]
    pub fn recall(&self, key: Key, hash: u32, ids: &mut Vec<u32>) -> bool {
        let piece = self.slots[self.probe(key, hash)].piece;
        if piece < 0 {
            let at = -piece as usize;
            ids.extend(self.expansions[at + 1..][..self.expansions[at] as usize].iter().copied());
        } else if piece > NOTHING as i32 {
            ids.push(piece as u32);
        }
        piece != 0
    }

    pub fn remember(&mut self, key: Key, ids: &[u32]) {
        let piece = match *ids {
            [] => NOTHING as i32,
            [id] => id as i32,
            _ => {
                let Ok(at) = i32::try_from(self.expansions.len()) else { return };
                self.expansions.push(ids.len() as u32);
                self.expansions.extend_from_slice(ids);
                -at
            }
        };
        let at = self.claim(key);
        self.slots[at].piece = piece;
    }

    /// The id of `word`, which is new if the word is.
    #[inline]
    pub fn intern(&mut self, word: &[u8]) -> u32 {
        let Some(key) = Key::of(word) else { return self.long_words.intern(&mut self.words, word) };
        let at = self.claim(key);
        if self.slots[at].word == 0 {
            self.slots[at].word = self.words.len() as u32;
            self.words.push(word);
        }
        self.slots[at].word
    }

    /// The slot that holds `key`, or the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: Key, hash: u32) -> usize {
        let mut at = self.home(hash);
        while !self.slots[at].key.equals(key) && !self.slots[at].key.is_none() {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline]
    fn claim(&mut self, key: Key) -> usize {
        // Frequent words come early and get their home slots, so a fairly full table is fine.
        if 8 * self.filled > 5 * self.slots.len() {
            self.grow();
        }
        let at = self.probe(key, self.hash(key));
        self.filled += usize::from(self.slots[at].key.is_none());
        self.slots[at].key = key;
        at
    }

    #[cold]
    fn grow(&mut self) {
        let factor = if self.slots.len() < 1 << 18 { 4 } else { 2 };
        let larger = bytemuck::zeroed_vec(factor * self.slots.len());
        for slot in std::mem::replace(&mut self.slots, larger) {
            if !slot.key.is_none() {
                let at = self.probe(slot.key, self.hash(slot.key));
                self.slots[at] = slot;
            }
        }
    }
}
