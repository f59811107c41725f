//! The 32-bit `MurmurHash3` with seed 0, of many short strings at once.
//!
//! One string at a time, the loop over its blocks would end at an unpredictable place for each.
//! Here every lane of a vector has a string, and sits out the rounds that it does not need. On
//! pairs of words, that is four times as fast.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};

const LANES: usize = 16;
/// The bytes that must follow the last slice.
pub const PADDING: usize = 16;

/// This macro and the next three work on one `u32` and on a vector alike.
macro_rules! rotate {
    ($value:expr, $bits:expr) => {{
        let value = $value;
        (value << $bits) | (value >> (32 - $bits))
    }};
}
macro_rules! scramble {
    ($block:expr, $constant:expr) => {{
        let rotated = rotate!($block * $constant(0xCC9E_2D51), 15);
        rotated * $constant(0x1B87_3593)
    }};
}
macro_rules! advance {
    ($mixed:expr, $constant:expr) => {
        rotate!($mixed, 13) * $constant(5) + $constant(0xE654_6B64)
    };
}
macro_rules! avalanche {
    ($hash:expr, $constant:expr) => {{
        let hash = $hash;
        let hash = (hash ^ (hash >> 16)) * $constant(0x85EB_CA6B);
        let hash = (hash ^ (hash >> 13)) * $constant(0xC2B2_AE35);
        hash ^ (hash >> 16)
    }};
}

pub fn hash(bytes: &[u8]) -> u32 {
    use std::num::Wrapping;
    let (blocks, tail) = bytes.as_chunks::<4>();
    let hash = blocks.iter().fold(Wrapping(0), |hash, &block| {
        advance!(hash ^ scramble!(Wrapping(u32::from_le_bytes(block)), Wrapping), Wrapping)
    });
    let tail = tail.iter().rfold(0, |tail, &byte| tail << 8 | u32::from(byte));
    avalanche!(hash ^ scramble!(Wrapping(tail), Wrapping) ^ Wrapping(bytes.len() as u32), Wrapping)
        .0
}

/// Appends the hash of each `text[start..end]`.
pub fn hash_slices(
    text: &[u8],
    mut slices: impl ExactSizeIterator<Item = (u32, u32)>,
    hashes: &mut Vec<u32>,
) {
    dispatch!(crate::runtime::simd::level(), simd => while slices.len() > 0 {
        let (mut starts, mut lengths, count) = ([0; LANES], [0; LANES], slices.len().min(LANES));
        for (lane, (start, end)) in (0..LANES).zip(&mut slices) {
            (starts[lane], lengths[lane]) = (start, end - start);
        }
        hashes.extend_from_slice(&hash_lanes(simd, text, starts, lengths));
        hashes.truncate(hashes.len() - (LANES - count));
    });
}

#[inline(always)]
fn hash_lanes<S: Simd>(
    simd: S,
    text: &[u8],
    starts: [u32; LANES],
    lengths: [u32; LANES],
) -> [u32; LANES] {
    let splat = |value: u32| u32x16::splat(simd, value);
    let (starts, lengths) = (u32x16::load_array(simd, starts), u32x16::load_array(simd, lengths));
    let (mut hash, mut left) = (splat(0), lengths);
    while left.simd_ne(0).any_true() {
        // Sixteen bytes of each string, and then the first, second, third and fourth block of all.
        let (places, mut rows) = ((starts + lengths - left).to_array(), [[0; 16]; LANES]);
        for lane in 0..LANES {
            rows[lane].copy_from_slice(&text[places[lane] as usize..][..16]);
        }
        let [a, b, c, d]: [[u32; LANES]; 4] = bytemuck::cast(rows);
        let (even, odd) = u32x16::load_array(simd, a).deinterleave(u32x16::load_array(simd, b));
        let (even2, odd2) = u32x16::load_array(simd, c).deinterleave(u32x16::load_array(simd, d));
        let ((first, third), (second, fourth)) = (even.deinterleave(even2), odd.deinterleave(odd2));
        for block in [first, second, third, fourth] {
            let is_whole = left.simd_ge(4);
            // A tail of no bytes scrambles to 0, which leaves the hash as it is.
            let block = is_whole.select(block, block & !(splat(u32::MAX) << (left << 3)));
            let mixed = hash ^ scramble!(block, splat);
            hash = is_whole.select(advance!(mixed, splat), mixed);
            left = left.saturating_sub(4);
        }
    }
    avalanche!(hash ^ lengths, splat).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_published_hashes() {
        let text = b"The quick brown fox jumps over the lazy dog";
        assert_eq!([hash(b""), hash(b"test"), hash(text)], [0, 0xBA6B_D213, 0x2E4F_F723]);
        let slices: Vec<_> = (0..=43).flat_map(|end| (0..=end).map(move |at| (at, end))).collect();
        let mut hashes = Vec::new();
        hash_slices(&[&text[..], &[7; PADDING]].concat(), slices.iter().copied(), &mut hashes);
        let expected = slices.iter().map(|&(start, end)| hash(&text[start as usize..end as usize]));
        assert!(hashes.into_iter().eq(expected));
    }
}
