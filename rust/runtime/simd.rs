//! Which vector instructions to use, chosen at run time.

#![allow(unsafe_code, reason = "prefetching has no safe form")]

use std::ops::Range;
use std::sync::LazyLock;

use fearless_simd::Level;

/// The best level of this CPU, or the lower one that `SENTISEL_SIMD` names.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let (wanted, levels) = (std::env::var("SENTISEL_SIMD").unwrap_or_default(), levels());
        levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[0]).1
    });
    *LEVEL
}

/// The levels that this CPU has, best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// Starts loading the cache line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 CPU has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults and changes no register.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    let _ = address;
}

/// Each of `items`, with those that should be prefetched before it is used: the first few, and from
/// then on one. A CPU drops most of a long burst of prefetches, so they are spread among the work.
#[inline(always)]
pub fn with_upcoming<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, &[T])> {
    const AHEAD: usize = 8;
    let mut fetched = 0;
    items.iter().enumerate().map(move |(at, &item)| {
        let start = std::mem::replace(&mut fetched, items.len().min(at + 1 + AHEAD));
        (item, &items[start..fetched])
    })
}

/// [`prefetch`] for each cache line's worth of the `bytes` after `start`.
#[inline(always)]
pub fn prefetch_lines<T>(start: *const T, bytes: Range<usize>) {
    bytes.step_by(64).for_each(|at| prefetch(start.wrapping_byte_add(at)));
}
