//! A hash table from a pair of ids to an id. As (prefix, next word) -> n-gram, it is a trie.

use std::hash::BuildHasher;

use bytemuck::Zeroable;
use foldhash::fast::RandomState;

use crate::simd::prefetch;

#[derive(Clone, Copy, Zeroable)]
#[repr(C, packed(4))]
struct Slot {
    /// The complement of the pair, so that zeroed memory is an empty table.
    key: u64,
    value: u32,
}

/// Open addressing with linear probing, never more than two thirds full.
pub struct Pairs {
    slots: Vec<Slot>,
    len: usize,
    hasher: RandomState,
}

#[inline(always)]
fn key(first: u32, second: u32) -> u64 {
    !(u64::from(first) << 32 | u64::from(second))
}

impl Pairs {
    pub fn with_slots(slots: usize) -> Self {
        let slots = bytemuck::zeroed_vec(slots.max(8));
        Self { slots, len: 0, hasher: RandomState::default() }
    }

    /// Empties the table and gives it `slots` slots.
    pub fn reset(&mut self, slots: usize) {
        self.slots.clear();
        self.slots.resize(slots.max(8), Slot::zeroed());
        self.len = 0;
    }

    pub fn memory(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>()
    }

    #[inline(always)]
    fn home(&self, key: u64) -> usize {
        ((u128::from(self.hasher.hash_one(key)) * self.slots.len() as u128) >> 64) as usize
    }

    /// The slot that holds `key`, or the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: u64) -> usize {
        let mut at = self.home(key);
        loop {
            let found = self.slots[at].key;
            if found == key || found == 0 {
                return at;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, first: u32, second: u32) {
        prefetch(self.slots.as_ptr().wrapping_add(self.home(key(first, second))));
    }

    /// Whether the pair sits in its home slot, and the value there.
    #[inline(always)]
    pub fn at_home(&self, first: u32, second: u32) -> (bool, u32) {
        let key = key(first, second);
        let slot = self.slots[self.home(key)];
        (slot.key == key, slot.value)
    }

    #[inline(always)]
    pub fn get(&self, first: u32, second: u32) -> Option<u32> {
        let slot = self.slots[self.probe(key(first, second))];
        (slot.key != 0).then_some(slot.value)
    }

    /// The pair's value, which `new` supplies the first time. Both ids cannot be `u32::MAX`.
    #[inline(always)]
    pub fn intern(&mut self, first: u32, second: u32, new: impl FnOnce() -> u32) -> u32 {
        let key = key(first, second);
        let at = self.probe(key);
        if self.slots[at].key != 0 {
            return self.slots[at].value;
        }
        let value = new();
        self.slots[at] = Slot { key, value };
        self.len += 1;
        if 3 * self.len > 2 * self.slots.len() {
            self.grow();
        }
        value
    }

    #[cold]
    fn grow(&mut self) {
        let larger = bytemuck::zeroed_vec(2 * self.slots.len());
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.key != 0 {
                let at = self.probe(slot.key);
                self.slots[at] = slot;
            }
        }
    }
}
