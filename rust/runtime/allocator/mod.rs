//! Puts all but the smallest allocations on huge pages.
//!
//! Counting probes tables at random and fills large arrays once. With 4 KiB pages, TLB misses and
//! first-touch faults cost about as much as the counting.
//!
//! | Size                | Comes from                                                       |
//! |---------------------|------------------------------------------------------------------|
//! | a huge page or more | a mapping of its own, which goes back to the system when freed   |
//! | from 4 KiB          | the [`pool`], or the system's allocator if that is full          |
//! | less                | the system's allocator                                           |

#![allow(unsafe_code, reason = "an allocator hands out raw memory")]

mod mappings;
mod pool;
#[cfg(test)]
mod tests;

use std::alloc::{GlobalAlloc, Layout, System};

pub use self::pool::trim;
use crate::runtime::memory::HUGE_PAGE;

#[cfg_attr(not(test), global_allocator)]
static ALLOCATOR: HugePages = HugePages;

/// A zeroed allocation this large is a result, and memory peaks when a result is made. It then pays
/// to give back even parts of the pool's pages.
const WORTH_SPLITTING: usize = 8 << 20;

struct HugePages;

#[derive(PartialEq)]
enum Size {
    Small,
    Middling,
    Large,
}

#[inline]
fn size(layout: Layout) -> Size {
    match layout.size() {
        _ if layout.align() > pool::UNIT => Size::Small,
        ..pool::UNIT => Size::Small,
        pool::UNIT..HUGE_PAGE => Size::Middling,
        _ => Size::Large,
    }
}

// SAFETY: a block's layout says whether it is a mapping, and its address whether it is in the pool,
// so each block goes back where it came from. Both align their blocks to 4 KiB.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        let from_system = || unsafe { System.alloc(layout) };
        match size(layout) {
            Size::Small => from_system(),
            Size::Middling => pool::allocate(layout.size()).unwrap_or_else(from_system),
            Size::Large => {
                pool::trim(false);
                mappings::map(layout.size())
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= WORTH_SPLITTING {
            pool::trim(true);
        }
        // SAFETY: the caller's contract is passed on, and the block is as long as its layout.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() && size(layout) != Size::Large {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `block` came from `alloc` with this layout.
        unsafe {
            match pool::unit_of(block) {
                Some(unit) => pool::free(unit, layout.size()),
                None if size(layout) == Size::Large => mappings::unmap(block, layout.size()),
                None => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: `block` came from `alloc` with layout `old`, and `bytes` suits its alignment.
        unsafe {
            let new = Layout::from_size_align_unchecked(bytes, old.align());
            let resize_in_pool = |unit| pool::resize(unit, old.size(), bytes);
            match (size(old), size(new)) {
                (Size::Small, Size::Small) => System.realloc(block, old, bytes),
                (Size::Large, Size::Large) => mappings::resize(block, old.size(), bytes),
                (_, Size::Middling) if pool::unit_of(block).is_some_and(resize_in_pool) => block,
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(bytes));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}
