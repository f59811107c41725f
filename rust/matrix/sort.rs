//! Sorts the few hundred columns of one row, and counts their repeats.
//!
//! A comparison sort mispredicts a branch for every other value, which would be most of the time of
//! building a matrix. So this is a bitonic network on whole vectors, which has no branch that
//! depends on the values. On hotel reviews it is four times as fast as `sort_unstable`.

use fearless_simd::prelude::*;

/// Beyond this, the network's extra factor of log n costs more than mispredictions do.
const LONGEST_NETWORK: usize = 1 << 12;

/// Sorts `values[start..]`.
#[inline(always)]
pub fn sort<S: Simd>(simd: S, values: &mut Vec<u32>, start: usize) {
    let (end, lanes) = (values.len(), S::u32s::LEN);
    if end - start > LONGEST_NETWORK {
        return values[start..].sort_unstable();
    }
    let vectors = (end - start).div_ceil(lanes);
    values.resize(start + vectors * lanes, u32::MAX);
    let row = &mut values[start..];
    for chunk in row.chunks_exact_mut(lanes) {
        sort_lanes(simd, S::u32s::from_slice(simd, chunk)).store_slice(chunk);
    }
    // Every step puts the smaller value first, so vectors past the end can be left out.
    let mut run = 1;
    while run < vectors {
        for (lows, highs) in halves(row, run * lanes) {
            for (low, high) in lows.rchunks_exact_mut(lanes).zip(highs.chunks_exact_mut(lanes)) {
                let (a, b) =
                    (S::u32s::from_slice(simd, low), S::u32s::from_slice(simd, high).reverse());
                a.min(b).store_slice(low);
                a.max(b).reverse().store_slice(high);
            }
        }
        let mut distance = run / 2;
        while distance > 0 {
            for (lows, highs) in halves(row, distance * lanes) {
                for (low, high) in lows.chunks_exact_mut(lanes).zip(highs.chunks_exact_mut(lanes)) {
                    let (a, b) = (S::u32s::from_slice(simd, low), S::u32s::from_slice(simd, high));
                    a.min(b).store_slice(low);
                    a.max(b).store_slice(high);
                }
            }
            distance /= 2;
        }
        for chunk in row.chunks_exact_mut(lanes) {
            halve(simd, S::u32s::from_slice(simd, chunk), lanes).store_slice(chunk);
        }
        run *= 2;
    }
    values.truncate(end);
}

/// Counts the runs of equal columns in a `sorted` row, and returns how many there are.
///
/// Calls `write(run, column, count so far)` for every value, so the last call for a run has its
/// whole count. Overwriting is faster than a branch at the end of each run.
#[inline(always)]
pub fn count_runs(sorted: &[u32], mut write: impl FnMut(usize, u32, u32)) -> usize {
    let (mut runs, mut previous, mut count) = (0, u32::MAX, 0);
    for &column in sorted {
        let is_repeat = column == previous;
        runs += usize::from(!is_repeat);
        count = count * u32::from(is_repeat) + 1;
        write(runs - 1, column, count);
        previous = column;
    }
    runs
}

/// Cuts `row` into pairs of stretches that each have `len` values, or fewer at its end.
#[inline(always)]
fn halves(row: &mut [u32], len: usize) -> impl Iterator<Item = (&mut [u32], &mut [u32])> {
    row.chunks_mut(2 * len).map(move |both| both.split_at_mut(len.min(both.len())))
}

#[inline(always)]
fn sort_lanes<S: Simd>(simd: S, mut values: S::u32s) -> S::u32s {
    values = exchange::<S, 1>(simd, values);
    values = halve(simd, exchange::<S, 3>(simd, values), 2);
    values = halve(simd, exchange::<S, 7>(simd, values), if S::u32s::LEN > 4 { 4 } else { 0 });
    halve(simd, exchange::<S, 15>(simd, values), if S::u32s::LEN > 8 { 8 } else { 0 })
}

/// Sorts each bitonic stretch of `width` lanes.
#[inline(always)]
fn halve<S: Simd>(simd: S, mut values: S::u32s, width: usize) -> S::u32s {
    if width > 8 {
        values = exchange::<S, 8>(simd, values);
    }
    if width > 4 {
        values = exchange::<S, 4>(simd, values);
    }
    if width > 2 {
        values = exchange::<S, 2>(simd, values);
    }
    if width > 1 {
        values = exchange::<S, 1>(simd, values);
    }
    values
}

/// Orders each lane `i` with lane `i ^ FLIP`, where the vector is that wide.
#[inline(always)]
fn exchange<S: Simd, const FLIP: usize>(simd: S, values: S::u32s) -> S::u32s {
    if FLIP >= S::u32s::LEN {
        return values;
    }
    let partners = values.swizzle_dyn(S::u8s::from_fn(simd, |byte| (byte ^ (4 * FLIP)) as u8));
    let lanes = S::u32s::from_fn(simd, |lane| lane as u32);
    lanes.simd_lt(lanes ^ FLIP as u32).select(values.min(partners), values.max(partners))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_sort_at_every_level() {
        let mut random = fastrand::Rng::with_seed(0);
        for (_, level) in crate::runtime::simd::levels() {
            for len in (3..300).chain([1000, 4099, 5000]) {
                let mut values: Vec<u32> = (0..len).map(|_| random.u32(..len)).collect();
                let mut expected = values.clone();
                expected[3..].sort_unstable();
                fearless_simd::dispatch!(level, simd => sort(simd, &mut values, 3));
                assert_eq!(values, expected);
            }
        }
    }
}
