//! A few kilobytes of documents, which are lower-cased and cut into pieces 64 bytes at a time.
//!
//! Each property of a block's bytes is a 64-bit mask, with a bit for each byte. A grammar's
//! [`Cutter`] works out two such masks, and this file turns them into lists.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64, u32x8};

use super::Settings;
use super::piece_cache::Padded;
use crate::collections::short_strings::LANES;

pub const BLOCK: usize = 64;

/// Decides where text is cut. Analyzing the pieces one by one must equal analyzing the whole text.
/// Within that rule more cuts are better, since fewer distinct pieces make the cache smaller.
pub trait Cutter {
    /// Cuts the next block. `letters` marks its ASCII letters, and `next` is the byte after it.
    fn cut<S: Simd>(&mut self, block: u8x64<S>, letters: mask8x64<S>, next: u8) -> Cuts;
}

pub struct Cuts {
    /// The bytes that belong to some piece.
    pub inside: u64,
    /// The bytes that start a new piece, even if they follow another directly.
    pub forced: u64,
}

/// Piece `i` is `text[starts[i]..ends[i]]`.
#[derive(Default)]
pub struct Page {
    /// Each document padded with spaces to whole blocks, and then one more block of spaces.
    pub text: Vec<u8>,
    pub document_ends: Vec<usize>,
    starts: Vec<u32>,
    ends: Vec<u32>,
    pub piece_count: usize,
    /// For each block, the number of pieces that start in it or before it.
    counts: Vec<u32>,
}

impl Page {
    /// Makes `part` of a document the whole page.
    pub fn fill(&mut self, part: &[u8]) {
        self.document_ends.clear();
        self.text.clear();
        self.text.extend_from_slice(part);
        self.text.resize((part.len() + 1).next_multiple_of(BLOCK) + BLOCK, b' ');
    }

    #[inline(always)]
    pub fn range(&self, at: usize) -> Range<usize> {
        self.starts[at] as usize..self.ends[at] as usize
    }

    #[inline(always)]
    pub fn piece(&self, at: usize) -> Padded<'_> {
        let Range { start, end } = self.range(at);
        let padded = self.text[start..].first_chunk().expect("the page ends in a block of spaces");
        Padded { bytes: &self.text[start..end], start: padded }
    }

    /// The number of pieces in a document and those before it.
    #[inline(always)]
    pub fn pieces_through(&self, document: usize) -> usize {
        self.counts[self.document_ends[document] / BLOCK - 1] as usize
    }

    /// The text of each document. Without `document_ends`, all of it is one.
    pub fn documents(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let (len, mut rest) = (self.text.len(), &mut self.text[..]);
        let ends = self.document_ends.iter().copied().chain([len]);
        ends.filter_map(move |end| rest.split_off_mut(..end - (len - rest.len())))
    }

    /// The starts and ends, filled up to whole vectors with empty pieces.
    #[inline(always)]
    pub fn bounds(&self) -> (&[[u32; LANES]], &[[u32; LANES]]) {
        let len = self.piece_count.next_multiple_of(LANES);
        (self.starts[..len].as_chunks().0, self.ends[..len].as_chunks().0)
    }

    /// Lower-cases ASCII, and finds the pieces.
    #[inline(always)]
    pub fn scan<S: Simd>(&mut self, simd: S, settings: &Settings, cutter: &mut impl Cutter) {
        let text = &mut self.text[..];
        let (mut started, mut ended, mut previous_inside) = (0, 0, 0);
        self.counts.resize(text.len() / BLOCK - 1, 0);
        for (at, count) in (0..).step_by(BLOCK).zip(&mut self.counts) {
            let block = u8x64::from_slice(simd, &text[at..at + 64]);
            let letter = within(block | 0x20, b'a', b'z');
            if settings.lowercase {
                // In Turkish I is ı, which takes two bytes: that is left to `normalize`.
                let lower = if settings.turkish { letter & block.simd_ne(b'I') } else { letter };
                lower.select(block | 0x20, block).store_slice(&mut text[at..at + 64]);
            }
            let Cuts { inside, forced } = cutter.cut(block, letter, text[at + 64]);
            let follows = after(inside, previous_inside);
            append_bits(simd, &mut self.starts, &mut started, inside & (!follows | forced), at);
            append_bits(simd, &mut self.ends, &mut ended, follows & (!inside | forced), at);
            (previous_inside, *count) = (inside, started as u32);
        }
        self.starts[started..][..LANES].fill(0);
        self.ends[started..][..LANES].fill(0);
        self.piece_count = started;
    }
}

/// The bytes that follow those in `mask`. `before` is the same mask for the previous block.
#[inline(always)]
pub fn after(mask: u64, before: u64) -> u64 {
    mask << 1 | before >> 63
}

#[inline(always)]
pub fn within<S: Simd>(block: u8x64<S>, low: u8, high: u8) -> mask8x64<S> {
    (block - low).simd_le(high - low)
}

/// For each byte, the positions of its set bits.
static SET_BITS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut rest, mut at) = (byte, 0);
        while rest != 0 {
            table[byte][at] = usize::trailing_zeros(rest);
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        byte += 1;
    }
    table
};

/// Writes the positions of the set bits of `mask`, plus `base`, at `list[*len..]`.
#[inline(always)]
pub fn append_bits<S: Simd>(simd: S, list: &mut Vec<u32>, len: &mut usize, mask: u64, base: usize) {
    if list.len() < *len + 64 + LANES {
        list.resize(2 * *len + 256, 0);
    }
    let out = &mut list[*len..*len + 64];
    let count = mask.count_ones() as usize;
    *len += count;
    // Only AVX-512 has an instruction to compress bytes.
    if S::u8s::LEN < 64 {
        let (mut first, mut written) = (u32x8::splat(simd, base as u32), 0);
        for byte in mask.to_le_bytes() {
            let positions = u32x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + first;
            positions.store_slice(&mut out[written..written + 8]);
            (first, written) = (first + 8, written + byte.count_ones() as usize);
        }
        return;
    }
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
}
