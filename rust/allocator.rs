//! Large allocations as their own mappings, on huge pages.
//!
//! Counting probes tables at random and fills large arrays once. With 4 KiB pages, TLB misses and
//! first-touch faults cost about as much as the counting. A mapping also goes back to the system
//! when it is freed, which keeps the process near its memory limit.
//!
//! Smaller ones go to mimalloc. glibc returns a growing table's pages and faults in new ones at
//! every step, which took a third of the time on a corpus of a megabyte.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;

use mimalloc::MiMalloc;

use crate::memory::HUGE_PAGE;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

struct HugePages;

fn is_large(layout: Layout) -> bool {
    layout.size() >= HUGE_PAGE && layout.align() <= 4096
}

/// The kernel aligns a mapping to a huge page when its length is a multiple of one.
fn mapped(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

fn map(size: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping touches no existing memory, and the advice is only a hint.
    unsafe {
        let start = libc::mmap(null_mut(), mapped(size), access, kind, -1, 0);
        if start == libc::MAP_FAILED {
            return null_mut();
        }
        libc::madvise(start, mapped(size), libc::MADV_HUGEPAGE);
        start.cast()
    }
}

// SAFETY: a block's layout alone decides whether it is a mapping or mimalloc's, so
// each block goes back where it came from. Mappings are zeroed and aligned to a page.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        if is_large(layout) { map(layout.size()) } else { unsafe { MiMalloc.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        if is_large(layout) { map(layout.size()) } else { unsafe { MiMalloc.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `block` came from `alloc` with this layout.
        unsafe {
            if is_large(layout) {
                libc::munmap(block.cast(), mapped(layout.size()));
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
                (true, true) => {
                    let (from, to) = (mapped(old.size()), mapped(size));
                    let moved = libc::mremap(block.cast(), from, to, libc::MREMAP_MAYMOVE);
                    if moved == libc::MAP_FAILED { null_mut() } else { moved.cast() }
                }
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
