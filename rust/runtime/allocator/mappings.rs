//! Anonymous mappings on huge pages.

use std::ptr::null_mut;

use crate::runtime::memory::HUGE_PAGE;

/// A multiple of every system's page size.
const PAGE: usize = 64 << 10;

/// The length of the mapping for `size` bytes. Small pages are slow to fill, so the mapping's tail
/// gets small pages only if the tail is a small part of the whole.
fn length(size: usize) -> usize {
    size.next_multiple_of(if size % HUGE_PAGE <= size / 16 { PAGE } else { HUGE_PAGE })
}

/// `size` zeros that start at a huge page, or null.
pub fn map(size: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let (kind, length) = (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, length(size));
    // SAFETY: a new anonymous mapping touches no existing memory, only its own ends are unmapped,
    // and the advice is only a hint.
    unsafe {
        let wider = libc::mmap(null_mut(), length + HUGE_PAGE, access, kind, -1, 0);
        if wider == libc::MAP_FAILED {
            return null_mut();
        }
        let before = wider.addr().next_multiple_of(HUGE_PAGE) - wider.addr();
        let start = wider.add(before);
        if before > 0 {
            libc::munmap(wider, before);
        }
        libc::munmap(start.add(length), HUGE_PAGE - before);
        libc::madvise(start, length, libc::MADV_HUGEPAGE);
        start.cast()
    }
}

/// A mapping for `to` bytes with the contents of the one at `start`, or null. Nothing is copied.
///
/// # Safety
/// `start` must be a mapping for `from` bytes, which is gone unless this fails.
pub unsafe fn resize(start: *mut u8, from: usize, to: usize) -> *mut u8 {
    // SAFETY: the caller's promise.
    let moved =
        unsafe { libc::mremap(start.cast(), length(from), length(to), libc::MREMAP_MAYMOVE) };
    if moved == libc::MAP_FAILED { null_mut() } else { moved.cast() }
}

/// # Safety
/// `start` must be a mapping for `size` bytes, which is not used again.
pub unsafe fn unmap(start: *mut u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(start.cast(), length(size)) };
}
