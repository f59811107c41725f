//! [`ShortStringMap::get_at_home`] for AVX2, where moving values between the halves of a vector is
//! slow. Each key is loaded straight into the half in which it is needed.

#[allow(clippy::wildcard_imports, reason = "the intrinsics")]
use std::arch::x86_64::*;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{Key, LANES, LookupBuffers, SPREAD, ShortStringMap};

/// The first, second, third and fourth word of the keys at eight `offsets` from `base`.
///
/// # Safety
/// Sixteen bytes must follow each offset.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn fetch<T>(base: *const T, offsets: &[u32; 8]) -> [__m256i; 4] {
    let key = |at: usize| base.wrapping_add(offsets[at] as usize).cast();
    // SAFETY: the caller's promise.
    let two = |at: usize| unsafe { _mm256_loadu2_m128i(key(at + 4), key(at)) };
    let (a, b, c, d) = (two(0), two(1), two(2), two(3));
    let (front_ab, back_ab) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (front_cd, back_cd) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(front_ab, front_cd),
        _mm256_unpackhi_epi64(front_ab, front_cd),
        _mm256_unpacklo_epi64(back_ab, back_cd),
        _mm256_unpackhi_epi64(back_ab, back_cd),
    ]
}

/// # Safety
/// Sixteen bytes of `text` must follow each start.
#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn get_at_home(
    map: &ShortStringMap<4>,
    text: &[u8],
    (starts, ends): (&[[u32; LANES]], &[[u32; LANES]]),
    buffers: &mut LookupBuffers,
    values: &mut [[u32; LANES]],
) {
    let splat = |value: u32| _mm256_set1_epi32(value as i32);
    let (starts, ends): (&[[u32; 8]], &[[u32; 8]]) = (cast_slice(starts), cast_slice(ends));
    let keys: &mut [[[u32; 8]; 3]] = cast_slice_mut(&mut buffers.keys);
    let homes: &mut [[u32; 8]] = cast_slice_mut(&mut buffers.homes);
    let (multipliers, shift) = (map.multipliers.map(splat), splat(map.shift()));
    for (((starts, &ends), keys), homes) in starts.iter().zip(ends).zip(&mut *keys).zip(&mut *homes)
    {
        // SAFETY: the caller's promise.
        let words = unsafe { fetch(text.as_ptr(), starts) };
        let length = _mm256_sub_epi32(cast(ends), cast(*starts));
        // A string that is too long becomes the empty one, whose value is 0.
        let too_long = _mm256_cmpgt_epi32(length, splat(Key::<4>::BYTES as u32));
        let bits = _mm256_slli_epi32::<3>(_mm256_andnot_si256(too_long, length));
        let mut mixed = splat(0);
        for word in 0..3 {
            let kept_bits = _mm256_subs_epu16(bits, splat(32 * word as u32));
            let key =
                _mm256_andnot_si256(_mm256_sllv_epi32(splat(u32::MAX), kept_bits), words[word]);
            keys[word] = cast(key);
            mixed = _mm256_xor_si256(mixed, _mm256_mullo_epi32(key, multipliers[word]));
        }
        mixed = _mm256_xor_si256(mixed, _mm256_srli_epi32::<16>(mixed));
        let home = _mm256_srlv_epi32(_mm256_mullo_epi32(mixed, splat(SPREAD)), shift);
        *homes = cast(home);
    }
    let values: &mut [[u32; 8]] = cast_slice_mut(values);
    for ((values, keys), homes) in values.iter_mut().zip(&*keys).zip(&*homes) {
        // SAFETY: the shift leaves just the bits of an index.
        let slots = unsafe { fetch(map.slots.as_ptr(), homes) };
        let same = |word: usize| _mm256_cmpeq_epi32(slots[word], cast(keys[word]));
        let found = _mm256_and_si256(_mm256_and_si256(same(0), same(1)), same(2));
        *values = cast(_mm256_and_si256(found, slots[3]));
    }
}
