//! Numbers pairs of ids, or any other 64 bits, in the order in which they come.
//!
//! It is how a growing trie finds its nodes, each of which is a parent and a word. Taking
//! many pairs at once, it numbers bigrams 1.3 times as fast as `HashMap` with foldhash.

#![allow(unsafe_code, reason = "the inner loop has no bounds checks")]

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use foldhash::fast::RandomState;

pub type Pair = [u32; 2];
pub const ABSENT: u32 = u32::MAX;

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
    /// Random and odd, so that no text can be written to collide.
    multipliers: [u32; 3],
    /// Scratch space for [`Pairs::number`]: the pairs whose home slot holds another.
    collided: Vec<u32>,
}

#[inline(always)]
fn key(pair: Pair) -> u64 {
    !bytemuck::cast::<_, u64>(pair)
}

/// The slot where the search for a pair starts. The hash uses 32-bit arithmetic so that it vectorizes.
#[inline(always)]
fn home([first, second]: Pair, multipliers: [u32; 3], slots: u32) -> u32 {
    let mixed = first.wrapping_mul(multipliers[0]) ^ second.wrapping_mul(multipliers[1]);
    let hash = (mixed ^ mixed >> 16).wrapping_mul(multipliers[2]);
    ((u64::from(hash) * u64::from(slots)) >> 32) as u32
}

fn empty(slots: usize) -> Vec<Slot> {
    assert!(u32::try_from(slots).is_ok(), "a table of pairs has fewer than 2³² slots");
    bytemuck::zeroed_vec(slots.max(8))
}

impl Pairs {
    pub fn with_slots(slots: usize) -> Self {
        let random = RandomState::default();
        let multipliers = [0, 1, 2].map(|at| random.hash_one(at) as u32 | 1);
        Self { slots: empty(slots), len: 0, multipliers, collided: Vec::new() }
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
    fn n_slots(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The slot that holds `pair`, or the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, pair: Pair) -> usize {
        let mut at = home(pair, self.multipliers, self.n_slots()) as usize;
        loop {
            let found = self.slots[at].key;
            if found == key(pair) || found == 0 {
                return at;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }

    /// Sets `values` to the value of each of `pairs`. A new pair is added to `known`, and its
    /// value is its position there. `[u32::MAX; 2]` cannot be stored.
    ///
    /// Whether a pair is new cannot be predicted, so its home slot is written either way. Only the
    /// pairs whose home slot holds another pair are then probed for, one at a time.
    #[inline(never)]
    pub fn number(&mut self, pairs: &[Pair], known: &mut Vec<Pair>, values: &mut Vec<u32>) {
        self.reserve(pairs.len());
        values.resize(pairs.len(), 0);
        let (multipliers, n_slots) = (self.multipliers, self.n_slots());
        dispatch!(crate::runtime::simd::level(), _ => for (value, &pair) in values.iter_mut().zip(pairs) {
            *value = home(pair, multipliers, n_slots);
        });
        let mut collided = std::mem::take(&mut self.collided);
        collided.resize(collided.len().max(pairs.len()), 0);
        known.reserve(pairs.len());
        let (slots, room, first_new) = (self.slots.as_mut_ptr(), known.as_mut_ptr(), known.len());
        let (mut next, mut collisions) = (first_new, 0);
        for (at, (&pair, value)) in pairs.iter().zip(&mut *values).enumerate() {
            // SAFETY: a home is one of the slots. Each pair moves `next` and `collisions` by one at
            // most, and both lists have room for that.
            unsafe {
                let slot = &mut *slots.add(*value as usize);
                let is_new = slot.key == 0;
                let owner = select_unpredictable(is_new, key(pair), slot.key);
                *value = select_unpredictable(is_new, next as u32, slot.value);
                *slot = Slot { key: owner, value: *value };
                room.add(next).write(pair);
                next += usize::from(is_new);
                *collided.get_unchecked_mut(collisions) = at as u32;
                collisions += usize::from(owner != key(pair));
            }
        }
        // SAFETY: `next` only moved past a pair that had just been written.
        unsafe { known.set_len(next) };
        self.len += next - first_new;
        for &at in &collided[..collisions] {
            values[at as usize] = self.number_one(pairs[at as usize], known);
        }
        self.collided = collided;
    }

    /// [`Pairs::number`] for a single pair.
    #[inline(always)]
    pub fn number_one(&mut self, pair: Pair, known: &mut Vec<Pair>) -> u32 {
        let at = self.probe(pair);
        if self.slots[at].key != 0 {
            return self.slots[at].value;
        }
        self.slots[at] = Slot { key: key(pair), value: known.len() as u32 };
        known.push(pair);
        self.len += 1;
        self.reserve(0);
        known.len() as u32 - 1
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        while 3 * (self.len + more) > 2 * self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger = empty(2 * self.slots.len());
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.key != 0 {
                let at = self.probe(bytemuck::cast(!slot.key));
                self.slots[at] = slot;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use fastrand::Rng;

    use super::*;

    /// Ids below `range`, with the extremes that an empty slot could be mistaken for.
    fn random_pairs(random: &mut Rng, range: u32) -> Vec<Pair> {
        let extremes = [[0, 0], [u32::MAX, 0], [0, u32::MAX], [u32::MAX, u32::MAX - 1]];
        let len = random.usize(..600);
        let pair = |_| match random.usize(..50) {
            at @ 0..4 => extremes[at],
            _ => [random.u32(..range), random.u32(..range)],
        };
        (0..len).map(pair).collect()
    }

    #[test]
    fn each_distinct_pair_gets_one_number_and_a_reset_forgets_them() {
        let mut random = Rng::with_seed(2);
        let (mut table, mut numbers) = (Pairs::with_slots(0), Vec::new());
        for range in [100, 2, u32::MAX, 20] {
            table.reset(random.usize(..100));
            // Numbers go on from what the list already holds.
            let (mut known, mut expected) = (vec![[u32::MAX; 2]; 3], HashMap::new());
            for _ in 0..20 {
                let mut pairs = random_pairs(&mut random, range);
                table.number(&pairs, &mut known, &mut numbers);
                pairs.push([random.u32(..range), 1]);
                numbers.push(table.number_one(pairs[pairs.len() - 1], &mut known));
                assert_eq!(numbers.len(), pairs.len());
                for (&pair, &number) in pairs.iter().zip(&numbers) {
                    assert_eq!(*expected.entry(pair).or_insert(number), number);
                    assert_eq!(known[number as usize], pair);
                }
                assert_eq!((known.len() - 3, table.len), (expected.len(), expected.len()));
            }
        }
    }
}
