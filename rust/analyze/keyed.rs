//! A hash table for short strings, each of which lives in its slot beside a 32-bit value.
//!
//! A lookup touches one cache line and compares whole machine words. The table is as small as it
//! can be, because cache and TLB misses on rare words cost more than all the frequent ones do.

use std::hash::{BuildHasher, Hasher};

use bytemuck::Zeroable;
use foldhash::fast::RandomState;

use crate::simd::prefetch;

const VALUE_SHIFT: u32 = 32;
const KEY_BITS: u64 = (1 << VALUE_SHIFT) - 1;

/// A string of up to `8 * N - 4` bytes, padded with zeros. All zeros is no string.
#[derive(Clone, Copy)]
pub struct Key<const N: usize>([u64; N]);

impl<const N: usize> Key<N> {
    pub const BYTES: usize = 8 * N - 4;
    pub const NONE: Self = Self([0; N]);

    /// For each length, the bits of the string. One that is too long keeps none.
    const MASKS: [[u64; N]; 32] = {
        let mut masks = [[0; N]; 32];
        let mut length = 1;
        while length <= Self::BYTES {
            masks[length] = masks[length - 1];
            masks[length][(length - 1) / 8] |= 0xFF << ((length - 1) % 8 * 8);
            length += 1;
        }
        masks
    };

    /// The key of the first `length` bytes, which do not end in NUL.
    #[inline(always)]
    pub fn of_prefix(bytes: &[u8; 32], length: usize) -> Self {
        let (mut key, (words, _)) = (*Self::mask(length), bytes.as_chunks::<8>());
        for at in 0..N {
            key[at] &= u64::from_le_bytes(words[at]);
        }
        Self(key)
    }

    #[inline(always)]
    fn mask(length: usize) -> &'static [u64; N] {
        let masks: &'static _ = &Self::MASKS;
        &masks[length.min(31)]
    }
}

/// A key with the value in the upper half of its last word.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(16))]
struct Slot<const N: usize>([u64; N]);

impl<const N: usize> Slot<N> {
    #[inline(always)]
    fn value(self) -> u32 {
        (self.0[N - 1] >> VALUE_SHIFT) as u32
    }

    #[inline(always)]
    fn key(mut self) -> Key<N> {
        self.0[N - 1] &= KEY_BITS;
        Key(self.0)
    }

    #[inline(always)]
    fn holds(self, key: Key<N>) -> bool {
        let (own, mut difference) = (self.key(), 0);
        for at in 0..N {
            difference |= own.0[at] ^ key.0[at];
        }
        difference == 0
    }
}

/// Open addressing with linear probing. A value of 0 marks an empty slot.
pub struct Keyed<const N: usize> {
    slots: Vec<Slot<N>>,
    filled: usize,
    hasher: RandomState,
}

impl<const N: usize> Keyed<N> {
    pub fn with_slots(slots: usize) -> Self {
        assert!(slots.is_power_of_two());
        Self { slots: bytemuck::zeroed_vec(slots), filled: 0, hasher: RandomState::default() }
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline(always)]
    pub fn hash(&self, key: Key<N>) -> usize {
        let mut hasher = self.hasher.build_hasher();
        for word in key.0 {
            hasher.write_u64(word);
        }
        hasher.finish() as usize
    }

    #[inline(always)]
    fn slot(&self, at: usize) -> &Slot<N> {
        // SAFETY: the number of slots is a power of two, so the masked index is below it.
        unsafe { self.slots.get_unchecked(at & (self.slots.len() - 1)) }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: usize) {
        prefetch(self.slot(hash));
    }

    /// The value of a key that sits in its home slot, and otherwise 0.
    #[inline(always)]
    pub fn at_home(&self, key: Key<N>, hash: usize) -> u32 {
        let slot = *self.slot(hash);
        if slot.holds(key) { slot.value() } else { 0 }
    }

    /// The key's slot, or the empty one where it belongs, and the value there.
    #[inline(always)]
    pub fn find(&self, key: Key<N>) -> (usize, u32) {
        let mut at = self.hash(key);
        while self.slot(at).value() != 0 && !self.slot(at).holds(key) {
            at = at.wrapping_add(1);
        }
        (at & (self.slots.len() - 1), self.slot(at).value())
    }

    /// Writes to the slot that [`Keyed::find`] has just given for `key`.
    #[inline(always)]
    pub fn set(&mut self, at: usize, mut key: Key<N>, value: u32) {
        self.filled += usize::from(self.slots[at].value() == 0);
        key.0[N - 1] |= u64::from(value) << VALUE_SHIFT;
        self.slots[at] = Slot(key.0);
        // Frequent words come early and get their home slots, so a fairly full table is fine.
        if 4 * self.filled > 3 * self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let factor = if self.memory() <= 1 << 20 { 4 } else { 2 };
        let larger = bytemuck::zeroed_vec(factor * self.slots.len());
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.value() != 0 {
                let (at, _) = self.find(slot.key());
                self.slots[at] = slot;
            }
        }
    }
}
