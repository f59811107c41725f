//! Anonymous mappings on huge pages, a few of which are kept for reuse when they are freed.
//!
//! A fresh page costs a fault and its clearing, and under a hypervisor that takes idle memory back
//! it can cost more than counting does. Pages are kept only while little is mapped, so that a large
//! job's peak stays the same, and the kernel may take them whenever memory is short.
//!
//! Every length here is a multiple of a huge page, to which the kernel then aligns the mapping.

use std::ptr::null_mut;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::runtime::memory::HUGE_PAGE;

/// Freed mappings are kept only while their bytes and those in use add up to no more than this.
pub const MOST_KEPT: usize = 96 << 20;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// The address and the length of each kept mapping, and zeros for none. Nobody waits for the lock:
/// after a fork, its holder may not exist.
static KEPT: Mutex<[(usize, usize); MOST_KEPT / HUGE_PAGE]> = Mutex::new([(0, 0); _]);

/// A mapping of `length` bytes, or null. Also how many of its first bytes are reused, and so may
/// not be zero.
pub fn obtain(length: usize) -> (*mut u8, usize) {
    let Some((start, kept)) = take_kept(length, 1) else { return (map(length), 0) };
    IN_USE.fetch_add(kept, Relaxed);
    // SAFETY: the kept mapping is now ours alone.
    unsafe {
        let whole = remap(start, kept, length);
        if whole.is_null() {
            release(start, kept);
        }
        (whole, kept)
    }
}

/// A mapping of length `to` with the contents of the one at `start`, or null.
///
/// # Safety
/// `start` and `from` must be a whole mapping from this module, which is gone unless this fails.
pub unsafe fn resize(start: *mut u8, from: usize, to: usize) -> *mut u8 {
    if to > from
        && let Some((kept, _)) = take_kept(to, to)
    {
        IN_USE.fetch_add(to, Relaxed);
        // SAFETY: the caller's promise, and a kept mapping overlaps no other.
        unsafe {
            kept.copy_from_nonoverlapping(start, from);
            release(start, from);
        }
        return kept;
    }
    // SAFETY: the caller's promise.
    unsafe { remap(start, from, to) }
}

/// As [`resize`], but never reuses a kept mapping, so the bytes that it adds are zero.
unsafe fn remap(start: *mut u8, from: usize, to: usize) -> *mut u8 {
    if to == from {
        return start;
    }
    give_back(to.saturating_sub(from));
    // SAFETY: the caller's promise.
    let moved = unsafe { libc::mremap(start.cast(), from, to, libc::MREMAP_MAYMOVE) };
    if moved == libc::MAP_FAILED {
        return null_mut();
    }
    IN_USE.fetch_add(to.wrapping_sub(from), Relaxed);
    moved.cast()
}

/// # Safety
/// `start` and `length` must be a whole mapping from this module, which is not used again.
pub unsafe fn release(start: *mut u8, length: usize) {
    let (in_use, mut keep) = (IN_USE.fetch_sub(length, Relaxed) - length, 0);
    if let Ok(mut kept) = KEPT.try_lock() {
        let held = in_use + kept.iter().map(|mapping| mapping.1).sum::<usize>();
        if let Some(free) = kept.iter_mut().find(|mapping| mapping.1 == 0) {
            keep = length.min(MOST_KEPT.saturating_sub(held));
            // SAFETY: the contents no longer matter.
            unsafe { libc::madvise(start.cast(), keep, libc::MADV_FREE) };
            *free = (start.expose_provenance(), keep);
        }
    }
    if keep < length {
        // SAFETY: the caller's promise.
        unsafe { libc::munmap(start.add(keep).cast(), length - keep) };
    }
}

fn map(length: usize) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new anonymous mapping touches no existing memory, and the advice is only a hint.
    unsafe {
        let start = libc::mmap(null_mut(), length, access, kind, -1, 0);
        if start == libc::MAP_FAILED {
            return null_mut();
        }
        libc::madvise(start, length, libc::MADV_HUGEPAGE);
        IN_USE.fetch_add(length, Relaxed);
        start.cast()
    }
}

/// Between `least` and `most` bytes, from the kept mapping that fits `most` best.
fn take_kept(most: usize, least: usize) -> Option<(*mut u8, usize)> {
    let mut kept = KEPT.try_lock().ok()?;
    let usable = kept.iter_mut().filter(|mapping| mapping.1 >= least);
    let best = usable.min_by_key(|mapping| (mapping.1 < most, mapping.1.abs_diff(most)))?;
    let (start, length) = (best.0, best.1.min(most));
    *best = (start + length, best.1 - length);
    Some((std::ptr::with_exposed_provenance_mut(start), length))
}

/// Unmaps kept memory, to make up for `length` fresh bytes.
fn give_back(mut length: usize) {
    while length > 0
        && let Some((start, taken)) = take_kept(length, 1)
    {
        // SAFETY: the kept mapping is now ours alone.
        unsafe { libc::munmap(start.cast(), taken) };
        length -= taken;
    }
}

#[cfg(test)]
pub fn bytes_in_use_and_kept() -> (usize, usize) {
    (IN_USE.load(Relaxed), KEPT.lock().unwrap().iter().map(|mapping| mapping.1).sum())
}
