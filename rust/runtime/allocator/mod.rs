//! Large allocations as their own mappings, on huge pages.
//!
//! Counting probes tables at random and fills large arrays once. With 4 KiB pages, TLB misses and
//! first-touch faults cost about as much as the counting. All but a few mappings go back to the
//! system when they are freed, which keeps the process near its memory limit.
//!
//! Smaller allocations go to mimalloc. glibc gives back a growing table's pages and faults in new
//! ones at every step, which costs a third of the time on a corpus of a megabyte.

mod mappings;
#[cfg(test)]
mod tests;

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

use crate::runtime::memory::HUGE_PAGE;

#[cfg_attr(not(test), global_allocator)]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

fn is_large(layout: Layout) -> bool {
    layout.size() >= HUGE_PAGE && layout.align() <= 4096
}

fn mapped(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

// SAFETY: a block's layout alone decides whether it is a mapping or mimalloc's, so
// each block goes back where it came from. Mappings are aligned to a page.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout) {
            return mappings::obtain(mapped(layout.size())).0;
        }
        // SAFETY: the caller's contract is passed on.
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !is_large(layout) {
            // SAFETY: the caller's contract is passed on.
            return unsafe { MiMalloc.alloc_zeroed(layout) };
        }
        let (block, used) = mappings::obtain(mapped(layout.size()));
        if !block.is_null() {
            // SAFETY: the mapping is at least this long.
            unsafe { block.write_bytes(0, used.min(layout.size())) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `block` came from `alloc` with this layout.
        unsafe {
            if is_large(layout) {
                mappings::release(block, mapped(layout.size()));
            } else {
                MiMalloc.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: `block` came from `alloc` with layout `old`, and `size` is valid for its alignment.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (is_large(old), is_large(new)) {
                (false, false) => MiMalloc.realloc(block, old, size),
                (true, true) => mappings::resize(block, mapped(old.size()), mapped(size)),
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(size));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}
