//! A hash table for short strings, each of which lives in its slot beside a 32-bit value.
//!
//! The table is as small as it can be, because cache and TLB misses on rare words cost more than
//! all the frequent ones do. Keys are made of 32-bit words, so that sixteen can be cut, hashed and
//! compared at once. A string's *home* is the slot that its hash picks, where probing starts.
//!
//! On hotel reviews, look-ups are nearly four times as fast as in `HashMap` with foldhash.

#![allow(unsafe_code, reason = "vector loads have no bounds checks")]

#[cfg(target_arch = "x86_64")]
mod avx2;

use std::hash::BuildHasher;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use foldhash::fast::RandomState;

use super::slices::extend_if;

pub const LANES: usize = 16;
/// The most strings that [`ShortStringMap::get_at_home`] takes at once.
pub const KEYS_AT_ONCE: usize = 8 * LANES;

const SPREAD: u32 = 0x9E37_79B1;

/// A string padded with zeros in all words but the last, which is for the value.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Key<const N: usize>([u32; N]);

impl<const N: usize> Key<N> {
    pub const BYTES: usize = 4 * (N - 1);

    /// The key of the first `length` bytes, which fit and do not end in NUL.
    #[inline(always)]
    pub fn of_prefix(bytes: &[u8; 32], length: usize) -> Self {
        const ONES_THEN_ZEROS: [[u8; 32]; 2] = [[0xFF; 32], [0; 32]];
        let read = |bytes: &[u8]| bytemuck::pod_read_unaligned::<Self>(&bytes[..4 * N]).0;
        let (mut key, mask) = (read(bytes), read(&ONES_THEN_ZEROS.as_flattened()[32 - length..]));
        for at in 0..N {
            key[at] &= mask[at];
        }
        Self(key)
    }

    #[inline(always)]
    fn value(&self) -> u32 {
        self.0[N - 1]
    }

    #[inline(always)]
    fn matches(&self, other: &Self) -> bool {
        self.0[..N - 1] == other.0[..N - 1]
    }
}

/// Open addressing with linear probing. A value of 0 marks an empty slot.
pub struct ShortStringMap<const N: usize> {
    slots: Vec<Key<N>>,
    filled: usize,
    /// Random and odd, so that no text can be written to collide.
    multipliers: [u32; N],
}

impl<const N: usize> ShortStringMap<N> {
    pub fn with_slots(slots: usize) -> Self {
        assert!(slots > 1 && slots.is_power_of_two());
        let random = RandomState::default();
        let multipliers = std::array::from_fn(|at| random.hash_one(at) as u32 | 1);
        Self { slots: bytemuck::zeroed_vec(slots), filled: 0, multipliers }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// The top bits of a hash pick the slot, so growing writes the new table in order.
    #[inline(always)]
    fn shift(&self) -> u32 {
        32 - self.slots.len().trailing_zeros()
    }

    #[inline(always)]
    fn home(&self, key: &Key<N>) -> usize {
        let mut mixed = 0;
        for at in 0..N - 1 {
            mixed ^= key.0[at].wrapping_mul(self.multipliers[at]);
        }
        ((mixed ^ mixed >> 16).wrapping_mul(SPREAD) >> self.shift()) as usize
    }

    /// Where probing for `key` starts, to prefetch it.
    #[inline(always)]
    pub fn address(&self, key: Key<N>) -> *const u8 {
        self.slots.as_ptr().wrapping_add(self.home(&key)).cast()
    }

    /// The key's slot, or the empty one where it belongs, and the value there.
    #[inline(always)]
    pub fn find(&self, key: Key<N>) -> (usize, u32) {
        let mut at = self.home(&key);
        while self.slots[at].value() != 0 && !self.slots[at].matches(&key) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        (at, self.slots[at].value())
    }

    /// Writes to the slot that [`ShortStringMap::find`] has just given for `key`.
    #[inline(always)]
    pub fn set(&mut self, at: usize, mut key: Key<N>, value: u32) {
        self.filled += usize::from(self.slots[at].value() == 0);
        key.0[N - 1] = value;
        self.slots[at] = key;
        // Frequent words come early and get their home slots, so a fairly full table is fine.
        if 8 * self.filled > 5 * self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let factor = if self.memory() <= 1 << 18 { 4 } else { 2 };
        let larger = bytemuck::zeroed_vec(factor * self.slots.len());
        let old = std::mem::replace(&mut self.slots, larger);
        let (mut filled, mut homeless) = (Vec::new(), Vec::new());
        // Homes are given out first, or a rare key that probes on could take a frequent one's.
        for slots in old.chunks(64) {
            filled.clear();
            extend_if(&mut filled, slots.iter().map(|&slot| (slot, slot.value() != 0)));
            for &slot in &filled {
                let home = self.home(&slot);
                match self.slots[home].value() {
                    0 => self.slots[home] = slot,
                    _ => homeless.push(slot),
                }
            }
        }
        for slot in homeless {
            let (at, _) = self.find(slot);
            self.slots[at] = slot;
        }
    }
}

/// Scratch space for [`ShortStringMap::get_at_home`].
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct LookupBuffers {
    /// First each string's bytes, and then its home slot.
    fetched: [[Key<4>; LANES]; KEYS_AT_ONCE / LANES],
    keys: [[[u32; LANES]; 3]; KEYS_AT_ONCE / LANES],
    homes: [[u32; LANES]; KEYS_AT_ONCE / LANES],
}

impl ShortStringMap<4> {
    /// Sets `values` to the value of each string `text[start..end]` that sits in its home slot,
    /// and to 0 for any other. No step branches on the data, so cache misses overlap.
    ///
    /// # Safety
    /// Sixteen bytes of `text` must follow each start.
    #[inline(always)]
    pub unsafe fn get_at_home<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        (starts, ends): (&[[u32; LANES]], &[[u32; LANES]]),
        buffers: &mut LookupBuffers,
        values: &mut [[u32; LANES]],
    ) {
        #[cfg(target_arch = "x86_64")]
        if matches!(simd.level(), fearless_simd::Level::Avx2(_)) {
            // SAFETY: the CPU has AVX2, and the caller's promise is passed on.
            return unsafe { avx2::get_at_home(self, text, (starts, ends), buffers, values) };
        }
        let LookupBuffers { fetched, keys, homes } = buffers;
        let fetched = &mut fetched[..starts.len()];
        for (fetched, starts) in fetched.iter_mut().zip(starts) {
            for lane in 0..LANES {
                let start = starts[lane] as usize;
                // SAFETY: the caller's promise.
                fetched[lane] =
                    unsafe { text.as_ptr().add(start).cast::<Key<4>>().read_unaligned() };
            }
        }
        for at in 0..starts.len() {
            let length = u32x16::load_array(simd, ends[at]) - u32x16::load_array(simd, starts[at]);
            let (words, mut mixed) = (transpose(simd, &fetched[at]), u32x16::splat(simd, 0));
            for word in 0..3 {
                let key = words[word] & byte_mask(length.saturating_sub(4 * word as u32));
                // A string that is too long becomes the empty one, whose value is 0.
                let key =
                    length.simd_le(Key::<4>::BYTES as u32).select(key, u32x16::splat(simd, 0));
                key.store_array(&mut keys[at][word]);
                mixed ^= key * self.multipliers[word];
            }
            (((mixed ^ (mixed >> 16)) * SPREAD) >> self.shift()).store_array(&mut homes[at]);
        }
        for (fetched, homes) in fetched.iter_mut().zip(&*homes) {
            for lane in 0..LANES {
                // SAFETY: the shift leaves just the bits of an index.
                fetched[lane] = unsafe { *self.slots.get_unchecked(homes[lane] as usize) };
            }
        }
        for at in 0..starts.len() {
            let (slots, mut difference) = (transpose(simd, &fetched[at]), u32x16::splat(simd, 0));
            for word in 0..3 {
                difference |= slots[word] ^ u32x16::load_array(simd, keys[at][word]);
            }
            difference
                .simd_eq(0)
                .select(slots[3], u32x16::splat(simd, 0))
                .store_array(&mut values[at]);
        }
    }
}

/// The bits of the first `bytes` bytes of a word, or of all four.
#[inline(always)]
fn byte_mask<S: Simd>(bytes: u32x16<S>) -> u32x16<S> {
    let ones = u32x16::splat(bytes.simd, u32::MAX);
    bytes.simd_lt(4).select(!(ones << (bytes << 3)), ones)
}

/// The first, second, third and fourth word of every key.
#[inline(always)]
fn transpose<S: Simd>(simd: S, keys: &[Key<4>; LANES]) -> [u32x16<S>; 4] {
    let [a, b, c, d]: &[[u32; LANES]; 4] = bytemuck::cast_ref(keys);
    let (even, odd) = u32x16::load_array_ref(simd, a).deinterleave(u32x16::load_array_ref(simd, b));
    let (even2, odd2) =
        u32x16::load_array_ref(simd, c).deinterleave(u32x16::load_array_ref(simd, d));
    let ((first, third), (second, fourth)) = (even.deinterleave(even2), odd.deinterleave(odd2));
    [first, second, third, fourth]
}

const _: () =
    assert!(cfg!(target_endian = "little"), "byte_mask takes the low bytes for the first");
