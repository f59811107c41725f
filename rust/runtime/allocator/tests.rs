//! Calls the allocator directly. It is not the tests' own, so that a sanitizer still sees their heap.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::Barrier;

use fastrand::Rng;

use super::{ALLOCATOR, HUGE_PAGE, pool};

/// An allocation, and a `Vec` of what it should hold.
struct Allocation {
    start: *mut u8,
    layout: Layout,
    expected: Vec<u8>,
}

impl Allocation {
    fn new(random: &mut Rng) -> Self {
        let size = random_size(random);
        let layout =
            Layout::from_size_align(size, [1, 8, 64, 4096, 8192][random.usize(..5)]).unwrap();
        let zeroed = random.bool();
        // SAFETY: the size is not zero.
        let start = unsafe {
            if zeroed { ALLOCATOR.alloc_zeroed(layout) } else { ALLOCATOR.alloc(layout) }
        };
        let mut allocation =
            Self { start, layout, expected: vec![0; if zeroed { size } else { 0 }] };
        allocation.check_and_fill(random);
        allocation
    }

    fn resize(&mut self, random: &mut Rng) {
        let size = random_size(random);
        // SAFETY: the block came from this allocator with this layout, and the size is not zero.
        self.start = unsafe { ALLOCATOR.realloc(self.start, self.layout, size) };
        self.layout = Layout::from_size_align(size, self.layout.align()).unwrap();
        self.expected.truncate(size);
        self.check_and_fill(random);
    }

    /// Never fills with zeros, so that a reused block that was not cleared shows.
    fn check_and_fill(&mut self, random: &mut Rng) {
        assert!(!self.start.is_null() && self.start.addr().is_multiple_of(self.layout.align()));
        // SAFETY: as many bytes as `expected` has were written or asked for as zeros.
        let held = unsafe { std::slice::from_raw_parts(self.start, self.expected.len()) };
        assert!(held == self.expected, "the contents of {:?} changed", self.layout);
        let pattern: [u8; 251] = std::array::from_fn(|_| random.u8(1..));
        self.expected = pattern.repeat(self.layout.size().div_ceil(pattern.len()));
        self.expected.truncate(self.layout.size());
        // SAFETY: the block is this long.
        unsafe { self.start.copy_from_nonoverlapping(self.expected.as_ptr(), self.layout.size()) };
    }

    fn free(mut self, random: &mut Rng) {
        self.check_and_fill(random);
        // SAFETY: the block came from this allocator with this layout.
        unsafe { ALLOCATOR.dealloc(self.start, self.layout) };
    }
}

/// Small, middling, large, or within a byte of a whole number of huge pages.
fn random_size(random: &mut Rng) -> usize {
    match random.u8(..8) {
        0 => random.usize(1..5000),
        3..6 => random.usize(5000..300_000),
        6.. => random.usize(300_000..HUGE_PAGE),
        1 => random.usize(HUGE_PAGE..4 * HUGE_PAGE),
        2 => random.usize(1..4) * HUGE_PAGE + random.usize(..3) - 1,
    }
}

fn allocate_at_random(seed: u64) {
    let (random, mut live) = (&mut Rng::with_seed(seed), Vec::<Allocation>::new());
    for _ in 0..100 {
        match random.usize(..6) {
            at if at >= live.len() => live.push(Allocation::new(random)),
            at if random.bool() => live[at].resize(random),
            at => live.swap_remove(at).free(random),
        }
    }
    live.into_iter().for_each(|allocation| allocation.free(random));
}

/// One test, because the pool belongs to the whole process.
#[test]
fn allocations_hold_what_a_vec_does_and_are_given_back() {
    allocate_at_random(0);
    let barrier = &Barrier::new(2);
    std::thread::scope(|scope| {
        for seed in [1, 2] {
            scope.spawn(move || {
                barrier.wait();
                allocate_at_random(seed);
            });
        }
    });
    // More than the pool can hold.
    let middling = Layout::from_size_align(HUGE_PAGE - 5000, 8).unwrap();
    // SAFETY: the size is not zero, and each block is freed with its layout.
    unsafe {
        let blocks: Vec<_> = (0..140).map(|_| ALLOCATOR.alloc(middling)).collect();
        assert!(pool::unit_of(blocks[0]).is_some() && pool::unit_of(blocks[139]).is_none());
        blocks.into_iter().for_each(|block| ALLOCATOR.dealloc(block, middling));
    }
    super::trim(false);
    assert!(pool::is_empty());

    let large = Layout::from_size_align(2 * HUGE_PAGE, 8).unwrap();
    let impossible = Layout::from_size_align(1 << (usize::BITS - 2), 8).unwrap();
    // SAFETY: no size is zero, and the one block is freed with its layout.
    unsafe {
        assert!(ALLOCATOR.alloc_zeroed(impossible).is_null());
        let block = ALLOCATOR.alloc(large);
        block.write(7);
        assert!(ALLOCATOR.realloc(block, large, impossible.size()).is_null());
        assert_eq!(block.read(), 7);
        ALLOCATOR.dealloc(block, large);
    }
}
