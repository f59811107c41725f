//! Lower-cases ASCII and cuts a document into pieces, 64 bytes at a time.
//!
//! A cut must fall where no rule looks across, so that analyzing the pieces one by one equals
//! analyzing the whole text. More cuts mean fewer distinct pieces, and that is their only purpose.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use super::keyed::LANES;
use super::{Grammar, Settings};

pub const BLOCK: usize = 64;

/// Piece `i` is `text[starts[i]..ends[i]]`.
#[derive(Default)]
pub struct Pieces {
    starts: Vec<u32>,
    ends: Vec<u32>,
    len: usize,
    /// For each block, the number of pieces that start in it or before it.
    counts: Vec<u32>,
    /// Whether the text has a byte that starts a Greek capital.
    pub greek: bool,
}

impl Pieces {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of pieces before `position`, which ends a block.
    #[inline(always)]
    pub fn before(&self, position: usize) -> usize {
        self.counts[position / BLOCK - 1] as usize
    }

    /// The starts and ends, filled up to whole vectors with empty pieces.
    #[inline(always)]
    pub fn bounds(&self) -> (&[[u32; LANES]], &[[u32; LANES]]) {
        let len = self.len.next_multiple_of(LANES);
        (self.starts[..len].as_chunks().0, self.ends[..len].as_chunks().0)
    }

    /// `text` is whole blocks, and ends in more than a block of spaces.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, simd: S, text: &mut [u8], settings: &Settings) {
        let sklearn = settings.grammar != Grammar::Review;
        let (mut started, mut ended, mut greek) = (0, 0, 0);
        let mut before = Classes::default();
        self.counts.resize(text.len() / BLOCK - 1, 0);
        for (at, count) in (0..).step_by(BLOCK).zip(&mut self.counts) {
            let block = u8x64::from_slice(simd, &text[at..at + 64]);
            let letter = within(block | 0x20, b'a', b'z');
            if settings.lowercase {
                // In Turkish I is ı, which takes two bytes: the rules for one piece see to it.
                let lower = if settings.turkish { letter & block.simd_ne(b'I') } else { letter };
                lower.select(block | 0x20, block).store_slice(&mut text[at..at + 64]);
            }
            let (classes, cuts) = if sklearn {
                greek |= block.simd_eq(0xCE).to_bitmask();
                let word = letter | within(block, b'0', b'9') | block.simd_eq(b'_');
                (Classes { inside: (word | block.simd_ge(0x80)).to_bitmask(), ..before }, 0)
            } else {
                review_cuts(block, letter.to_bitmask(), before, text[at + 64])
            };
            let (inside, follows) = (classes.inside, after(classes.inside, before.inside));
            append(simd, &mut self.starts, &mut started, inside & (!follows | cuts), at);
            append(simd, &mut self.ends, &mut ended, follows & (!inside | cuts), at);
            (before, *count) = (classes, started as u32);
        }
        self.starts[started..][..LANES].fill(0);
        self.ends[started..][..LANES].fill(0);
        self.len = started;
        self.greek = greek != 0;
    }
}

/// A bit for each byte of a block.
#[derive(Clone, Copy, Default)]
struct Classes {
    /// Part of some piece.
    inside: u64,
    letter: u64,
    non_ascii: u64,
    /// A piece by itself.
    single: u64,
}

/// The bytes that follow those in `mask`, whose previous block was `before`.
#[inline(always)]
fn after(mask: u64, before: u64) -> u64 {
    mask << 1 | before >> 63
}

#[inline(always)]
fn within<S: Simd>(block: u8x64<S>, low: u8, high: u8) -> mask8x64<S> {
    (block - low).simd_le(high - low)
}

/// Besides spaces, cuts off the punctuation that most often clings to a word.
#[inline(always)]
fn review_cuts<S: Simd>(block: u8x64<S>, letter: u64, before: Classes, next: u8) -> (Classes, u64) {
    let line_break = (block.simd_eq(b'\n') | block.simd_eq(b'\r')).to_bitmask();
    let non_ascii = block.simd_ge(0x80).to_bitmask();
    // Hebrew writes a quotation mark inside its abbreviations.
    let quote = block.simd_eq(b'"').to_bitmask() & !after(non_ascii, before.non_ascii);
    let blank = block.simd_le(b' ').to_bitmask() | quote;
    let inside = !blank | line_break;
    let stop = (block.simd_eq(b'.') | block.simd_eq(b',')).to_bitmask();
    let link = (block.simd_eq(b'-') | block.simd_eq(b'/') | block.simd_eq(b')')).to_bitmask();
    let shout = (block.simd_eq(b'!') | block.simd_eq(b'?')).to_bitmask();
    let after_letter = after(letter, before.letter);
    let before_blank = blank >> 1 | u64::from(next <= b' ') << 63;
    let single = line_break
        | stop & (after_letter | before_blank)
        | link & after_letter
        | block.simd_eq(b'(').to_bitmask() & !after(inside, before.inside);
    let cuts = single | after(single, before.single) | shout & after_letter;
    (Classes { inside, letter, non_ascii, single }, cuts)
}

/// Writes the positions of the set bits of `mask`, plus `base`, at `positions[*len..]`.
#[inline(always)]
pub fn append<S: Simd>(simd: S, positions: &mut Vec<u32>, len: &mut usize, mask: u64, base: usize) {
    if positions.len() < *len + 64 + LANES {
        positions.resize(2 * *len + 256, 0);
    }
    let out = &mut positions[*len..*len + 64];
    let count = mask.count_ones() as usize;
    let offsets = u8x64::from_fn(simd, |lane| lane as u8);
    let (low, high) = offsets.compress(mask8x64::from_bitmask(simd, mask)).widen();
    // Writing more than `count` is cheaper than a loop whose length cannot be predicted.
    let (first, second) = low.widen();
    (first + base as u32).store_slice(&mut out[..16]);
    (second + base as u32).store_slice(&mut out[16..32]);
    if count > 32 {
        let (third, fourth) = high.widen();
        (third + base as u32).store_slice(&mut out[32..48]);
        (fourth + base as u32).store_slice(&mut out[48..]);
    }
    *len += count;
}
