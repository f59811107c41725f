//! Turns the columns of a row's occurrences into its distinct columns, in order, and their counts.

use fearless_simd::Simd;

use super::sort::{count_runs, sort};

/// A bit set is used if it has fewer words than this for each occurrence.
const WORDS_PER_OCCURRENCE: usize = 5;

pub struct RowCounter {
    /// The entries of the rows so far, end to end.
    pub columns: Vec<u32>,
    pub counts: Vec<i32>,
    /// The words that `bits` needs.
    words: usize,
    /// A bit for each column of the matrix. All are 0 between rows.
    bits: Vec<u64>,
    /// For each word of `bits`, the number of bits set in those before it.
    ranks: Vec<u32>,
}

impl RowCounter {
    /// For columns below `width`.
    pub fn new(width: usize) -> Self {
        let words = width.div_ceil(64);
        Self { columns: Vec::new(), counts: Vec::new(), words, bits: Vec::new(), ranks: Vec::new() }
    }

    /// Appends a row. The `occurrences` may be reordered.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, occurrences: &mut Vec<u32>) {
        if self.words < WORDS_PER_OCCURRENCE * occurrences.len() {
            return self.count_by_rank(occurrences);
        }
        sort(simd, occurrences, 0);
        let start = self.columns.len();
        let (columns, counts) = grow(&mut self.columns, &mut self.counts, occurrences.len());
        let len = count_runs(occurrences, |run, column, count| {
            (columns[run], counts[run]) = (column, count as i32);
        });
        self.truncate(start + len);
    }

    /// Needs no sorting: a column's place in the row is the number of bits set before its own.
    #[inline(always)]
    fn count_by_rank(&mut self, occurrences: &[u32]) {
        self.bits.resize(self.words, 0);
        self.ranks.resize(self.words, 0);
        let bits = &mut self.bits[..];
        for &column in occurrences {
            bits[column as usize / 64] |= 1 << (column % 64);
        }
        let mut len = 0;
        for (rank, word) in self.ranks.iter_mut().zip(&*bits) {
            *rank = len;
            len += word.count_ones();
        }
        let (bits, ranks) = (&self.bits[..self.words], &self.ranks[..self.words]);
        let (columns, counts) = grow(&mut self.columns, &mut self.counts, len as usize);
        for &column in occurrences {
            let word = column as usize / 64;
            let place = ranks[word] + (bits[word] & ((1 << (column % 64)) - 1)).count_ones();
            columns[place as usize] = column;
            counts[place as usize] += 1;
        }
        self.bits.fill(0);
    }

    /// From `start` on, takes the lowest bit off each column as the sign of its count, and adds up
    /// what then shares a column. As in scikit-learn, a sum of 0 keeps its entry.
    #[inline(always)]
    pub fn apply_signs(&mut self, start: usize) {
        let (columns, counts) = (&mut self.columns[start..], &mut self.counts[start..]);
        for (column, count) in columns.iter_mut().zip(&mut *counts) {
            (*column, *count) = (*column >> 1, *count * (1 - 2 * (*column & 1) as i32));
        }
        // Few rows have a column with both signs, and this test is of whole vectors.
        let Some(later) = columns.get(1..) else { return };
        if !columns.iter().zip(later).fold(false, |any, (one, next)| any | (one == next)) {
            return;
        }
        let mut len = 1;
        for at in 1..columns.len() {
            if columns[at] == columns[len - 1] {
                counts[len - 1] += counts[at];
            } else {
                (columns[len], counts[len]) = (columns[at], counts[at]);
                len += 1;
            }
        }
        self.truncate(start + len);
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.columns.truncate(len);
        self.counts.truncate(len);
    }
}

/// Appends `len` zeros to both vectors, and returns the new parts.
#[inline(always)]
fn grow<'a>(
    columns: &'a mut Vec<u32>,
    counts: &'a mut Vec<i32>,
    len: usize,
) -> (&'a mut [u32], &'a mut [i32]) {
    let start = columns.len();
    columns.resize(start + len, 0);
    counts.resize(start + len, 0);
    (&mut columns[start..][..len], &mut counts[start..][..len])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn short_and_long_rows_agree_with_a_map() {
        let mut random = fastrand::Rng::with_seed(0);
        for width in [1, 64, 65, 5000, 200_000] {
            let mut counter = RowCounter::new(width as usize);
            for len in [0, 1, 10, 3000, 7, 5000] {
                let mut row: Vec<u32> = (0..len).map(|_| random.u32(..width)).collect();
                let mut expected = BTreeMap::new();
                row.iter().for_each(|&column| *expected.entry(column).or_insert(0) += 1);
                let (level, start) = (crate::runtime::simd::level(), counter.columns.len());
                fearless_simd::dispatch!(level, simd => counter.count(simd, &mut row));
                assert!(counter.columns.iter().zip(&counter.counts).skip(start).eq(&expected));
            }
        }
    }
}
