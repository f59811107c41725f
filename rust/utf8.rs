//! Code points to UTF-8, for strings that Python and NumPy hold in their own wide forms.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask8x64, u8x16, u32x16};

pub const LANES: usize = 16;

/// Appends `code_points` to `out`. A lone surrogate becomes U+FFFD.
pub fn encode(code_points: &[u32], out: &mut Vec<u8>) {
    dispatch!(crate::runtime::simd::level(), simd => {
        let (runs, rest) = code_points.as_chunks::<LANES>();
        for run in runs {
            encode_run(u32x16::from_slice(simd, run), out);
        }
        if rest.is_empty() {
            return;
        }
        // Padded with NULs, which take a byte each and are then cut off.
        let mut last = [0; LANES];
        last[..rest.len()].copy_from_slice(rest);
        encode_run(u32x16::from_slice(simd, &last), out);
        out.truncate(out.len() - (LANES - rest.len()));
    });
}

#[inline(always)]
fn encode_run<S: Simd>(codes: u32x16<S>, out: &mut Vec<u8>) {
    // Mostly-English text has a few curly quotes among long runs of ASCII.
    if codes.simd_lt(0x80).all_true() {
        return out.extend_from_slice(&codes.to_array().map(|code| code as u8));
    }
    let (start, mut written) = (out.len(), 0);
    out.extend_from_slice(&[0; 4 * LANES]);
    let room = &mut out[start..];
    // Only AVX-512 has an instruction to compress bytes.
    if S::u8s::LEN == 64 {
        let bytes = spread(codes).0.to_bytes();
        // A code point's last byte is used even if it is 0.
        let used = bytes.simd_ne(0).to_bitmask() | 0x8888_8888_8888_8888;
        bytes.compress(mask8x64::from_bitmask(codes.simd, used)).store_slice(room);
        return out.truncate(start + used.count_ones() as usize);
    }
    let (bytes, [low, high]) = spread(codes);
    let (first, second) = bytes.split();
    for (bytes, at) in [(first, 0), (second, 8)] {
        let (low, high) = ((low >> at) as u8, (high >> at) as u8);
        let shapes = [low & 0xF | high << 4, low >> 4 | high & 0xF0];
        for (four, shape) in <[_; 2]>::from(bytes.to_bytes().split()).into_iter().zip(shapes) {
            let (order, length) = &SQUEEZES[usize::from(shape)];
            let order = u8x16::load_array_ref(codes.simd, order);
            four.swizzle_dyn(order).store_slice(&mut room[written..][..16]);
            written += usize::from(*length);
        }
    }
    out.truncate(start + written);
}

/// Each code point's UTF-8 at the end of its own four bytes, and masks of the low and the high
/// bit of its length less one.
#[inline(always)]
fn spread<S: Simd>(codes: u32x16<S>) -> (u32x16<S>, [u64; 2]) {
    let splat = |value| u32x16::splat(codes.simd, value);
    let invalid = (codes >> 11).simd_eq(0xD800 >> 11) | codes.simd_gt(char::MAX as u32);
    let codes = invalid.select(splat(char::REPLACEMENT_CHARACTER as u32), codes);
    let from = |first: i32| codes.cast_signed().simd_gt(first - 1);
    let (two, three, four) = (from(0x80), from(0x800), from(0x1_0000));
    let sixes = (codes >> 18)
        | (codes >> 4 & 0x3F00)
        | (codes << 10 & 0x3F_0000)
        | (codes << 24 & 0x3F00_0000);
    let marks = three.select(splat(0x8080_E000), splat(0x80C0_0000));
    let bytes = two.select(sixes | four.select(splat(0x8080_80F0), marks), codes << 24);
    (bytes, [(two ^ three ^ four).to_bitmask(), three.to_bitmask()])
}

/// For each *shape* of four code points, the places of the bytes that they use, and how many those
/// are. Bits `i` and `4 + i` of a shape are the length of code point `i`, less one.
static SQUEEZES: [([u8; 16], u8); 256] = {
    let mut table = [([0; 16], 0); 256];
    let mut at = 0;
    while at < 256 * 16 {
        let (shape, place) = (at / 16, at % 16);
        let bits = shape >> (place / 4);
        if place % 4 + (bits & 1) + (bits >> 3 & 2) >= 3 {
            let (order, length) = &mut table[shape];
            order[*length as usize] = place as u8;
            *length += 1;
        }
        at += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    #[test]
    fn code_points_are_encoded_as_the_standard_library_does() {
        let mut codes: Vec<u32> = (0..0x11_0003).chain([u32::MAX]).collect();
        let mut random = fastrand::Rng::with_seed(1);
        codes.extend((0..9_999).map(|_| [0x61, 0xE9, 0x20AC, 0x1_F600][random.usize(..4)]));
        let expected: String =
            codes.iter().map(|&code| char::from_u32(code).unwrap_or('\u{FFFD}')).collect();
        let mut encoded = Vec::new();
        super::encode(&codes, &mut encoded);
        assert!(encoded == expected.as_bytes());
    }
}
