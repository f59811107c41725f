//! Allocations of middling size, packed into the huge pages of one mapping.
//!
//! A bit for each unit says whether it is in use, and an allocation takes the first free run that
//! is long enough. So what one step of a call frees, the next reuses, whichever thread it is on.
//! Against the system's allocator, that saves a tenth of the CPU time of a first count of words,
//! and a fifth of the peak memory of a count of 1-2-grams.

use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::sync::{Mutex, MutexGuard};

use super::mappings;
use crate::runtime::memory::HUGE_PAGE;

pub const UNIT: usize = 4096;
const PAGES: usize = 128;
const UNITS_PER_PAGE: usize = HUGE_PAGE / UNIT;
const UNITS: usize = PAGES * UNITS_PER_PAGE;
/// The first pages stay between calls, so that a small call has no page to clear.
const KEPT_PAGES: usize = 1;
const LOCK_ATTEMPTS: usize = 1000;

static START: AtomicPtr<u8> = AtomicPtr::new(null_mut());
/// Bits are set only by the holder of [`TOUCHED`], but cleared by anyone.
static USED: [AtomicU64; UNITS / 64] = [const { AtomicU64::new(0) }; _];
/// Which pages the system may have filled.
static TOUCHED: Mutex<[bool; PAGES]> = Mutex::new([false; _]);

/// Spins and then gives up, because after a fork the thread that holds the lock may not exist.
fn lock() -> Option<MutexGuard<'static, [bool; PAGES]>> {
    (0..LOCK_ATTEMPTS).find_map(|_| TOUCHED.try_lock().map_err(|_| std::hint::spin_loop()).ok())
}

/// The first of `units` that is in use, or with `used` false the first that is free.
fn first(units: Range<usize>, used: bool) -> Option<usize> {
    let mut at = units.start;
    while at < units.end {
        let word = USED[at / 64].load(Acquire);
        match (if used { word } else { !word }) >> (at % 64) {
            0 => at = (at / 64 + 1) * 64,
            bits => return Some(at + bits.trailing_zeros() as usize).filter(|&at| at < units.end),
        }
    }
    None
}

/// The words of [`USED`] that hold `units`, each with the mask of their bits.
fn masks(units: Range<usize>) -> impl Iterator<Item = (&'static AtomicU64, u64)> {
    (units.start / 64..units.end.div_ceil(64)).map(move |word| {
        let before = units.start.saturating_sub(64 * word);
        let after = (64 * (word + 1)).saturating_sub(units.end);
        (&USED[word], (u64::MAX << before) & (u64::MAX >> after))
    })
}

fn take(units: Range<usize>, touched: &mut [bool; PAGES]) {
    touched[units.start / UNITS_PER_PAGE..units.end.div_ceil(UNITS_PER_PAGE)].fill(true);
    masks(units).for_each(|(word, mask)| _ = word.fetch_or(mask, Relaxed));
}

fn release(units: Range<usize>) {
    masks(units).for_each(|(word, mask)| _ = word.fetch_and(!mask, Release));
}

/// The unit at which `block` starts, if it is in the pool.
pub fn unit_of(block: *mut u8) -> Option<usize> {
    let start = START.load(Relaxed);
    let unit = block.addr().wrapping_sub(start.addr()) / UNIT;
    (!start.is_null() && unit < UNITS).then_some(unit)
}

/// Room for `size` bytes, unless the pool is full or busy.
pub fn allocate(size: usize) -> Option<*mut u8> {
    let mut touched = lock()?;
    if START.load(Relaxed).is_null() {
        START.store(mappings::map(PAGES * HUGE_PAGE), Relaxed);
    }
    let start = Some(START.load(Relaxed)).filter(|start| !start.is_null())?;
    let (length, mut at) = (size.div_ceil(UNIT), 0);
    loop {
        at = first(at..UNITS + 1 - length, false)?;
        match first(at..at + length, true) {
            Some(used) => at = used,
            None => break,
        }
    }
    take(at..at + length, &mut touched);
    Some(start.wrapping_add(at * UNIT))
}

/// Changes the size of the block at `unit` where it is, or returns false.
pub fn resize(unit: usize, from: usize, to: usize) -> bool {
    let (old_end, end) = (unit + from.div_ceil(UNIT), unit + to.div_ceil(UNIT));
    if end <= old_end {
        release(end..old_end);
        return true;
    }
    let has_room = |_: &_| end <= UNITS && first(old_end..end, true).is_none();
    lock().filter(has_room).map(|mut touched| take(old_end..end, &mut touched)).is_some()
}

pub fn free(unit: usize, size: usize) {
    release(unit..unit + size.div_ceil(UNIT));
}

/// Gives the pages that hold nothing back to the system, and with `parts` all that is free in the
/// others, which splits them into small pages.
pub fn trim(parts: bool) {
    let Ok(mut touched) = TOUCHED.try_lock() else { return };
    let kept = if parts { 0 } else { KEPT_PAGES };
    for (page, touched) in touched.iter_mut().enumerate().skip(kept).filter(|page| *page.1) {
        let (mut at, page_end) = (page * UNITS_PER_PAGE, (page + 1) * UNITS_PER_PAGE);
        while let Some(start) = first(at..page_end, false) {
            at = first(start..page_end, true).unwrap_or(page_end);
            *touched = at - start < UNITS_PER_PAGE;
            if !*touched || parts && can_give_back_units() {
                let free = START.load(Relaxed).wrapping_add(start * UNIT);
                // SAFETY: these units are free, and stay so while the lock is held.
                unsafe { libc::madvise(free.cast(), (at - start) * UNIT, libc::MADV_DONTNEED) };
            }
        }
    }
}

/// With larger pages, the system would round a range up and take what is in use too.
fn can_give_back_units() -> bool {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize <= UNIT }
}

#[cfg(test)]
pub fn is_empty() -> bool {
    first(0..UNITS, true).is_none() && !TOUCHED.lock().unwrap()[KEPT_PAGES..].contains(&true)
}
