//! Code points to UTF-8, for strings that Python and NumPy hold in their own wide forms.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask8x16, mask8x64, u8x16, u32x16};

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

/// Encodes each code point within its own four bytes, then squeezes out the unused ones.
#[inline(always)]
fn encode_run<S: Simd>(codes: u32x16<S>, out: &mut Vec<u8>) {
    let simd = codes.simd;
    // Mostly-English text has a few curly quotes among long runs of ASCII.
    if codes.simd_lt(0x80).all_true() {
        return out.extend_from_slice(&codes.to_array().map(|code| code as u8));
    }
    let invalid = (codes >> 11).simd_eq(0xD800 >> 11) | codes.simd_gt(char::MAX as u32);
    let codes = invalid.select(u32x16::splat(simd, char::REPLACEMENT_CHARACTER as u32), codes);
    let four = (codes >> 18)
        | (codes >> 4 & 0x3F00)
        | (codes << 10 & 0x3F_0000)
        | (codes << 24 & 0x3F00_0000);
    let bytes = codes.simd_lt(0x1_0000).select((four >> 8) | 0x80_80E0, four | 0x8080_80F0);
    let bytes = codes.simd_lt(0x800).select((four >> 16) | 0x80C0, bytes);
    let bytes = codes.simd_lt(0x80).select(codes, bytes).to_bytes();
    let used = bytes.simd_ne(0).to_bitmask() | 0x1111_1111_1111_1111;
    // Only AVX-512 has an instruction to compress bytes.
    if S::u8s::LEN < 64 {
        let (start, mut written) = (out.len(), 0);
        out.extend_from_slice(&[0; 4 * LANES]);
        for (four, used) in
            bytes.as_array().as_chunks::<16>().0.iter().zip(bytemuck::cast::<_, [u16; 4]>(used))
        {
            let packed = u8x16::load_array_ref(simd, four)
                .compress(mask8x16::from_bitmask(simd, used.into()));
            packed.store_slice(&mut out[start + written..][..16]);
            written += used.count_ones() as usize;
        }
        return out.truncate(start + written);
    }
    let end = out.len() + used.count_ones() as usize;
    out.extend_from_slice(bytes.compress(mask8x64::from_bitmask(simd, used)).as_array());
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_code_point_is_encoded_as_the_standard_library_does() {
        let codes: Vec<u32> = (0..0x11_0003).collect();
        let expected: String =
            codes.iter().map(|&code| char::from_u32(code).unwrap_or('\u{FFFD}')).collect();
        let mut encoded = Vec::new();
        super::encode(&codes, &mut encoded);
        assert!(encoded == expected.as_bytes());
    }
}
