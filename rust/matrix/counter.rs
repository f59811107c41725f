//! Turns the columns of a row's occurrences into its distinct columns, in order, and their counts.

use fearless_simd::Simd;

use super::sort::{count_runs, sort};

/// A bit set is used if it has fewer words than this for each occurrence.
const WORDS_PER_OCCURRENCE: usize = 5;

pub struct RowCounter {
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

    /// Fills `columns` and `counts`. The `occurrences` may be reordered.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, occurrences: &mut Vec<u32>) {
        if self.words < WORDS_PER_OCCURRENCE * occurrences.len() {
            return self.count_by_rank(occurrences);
        }
        sort(simd, occurrences, 0);
        self.resize(occurrences.len());
        let (columns, counts) = (&mut self.columns[..], &mut self.counts[..]);
        let len = count_runs(occurrences, |run, column, count| {
            (columns[run], counts[run]) = (column, count as i32);
        });
        self.resize(len);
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
        self.counts.clear();
        self.resize(len as usize);
        let (bits, ranks) = (&self.bits[..self.words], &self.ranks[..self.words]);
        let (columns, counts) =
            (&mut self.columns[..len as usize], &mut self.counts[..len as usize]);
        for &column in occurrences {
            let word = column as usize / 64;
            let place = ranks[word] + (bits[word] & ((1 << (column % 64)) - 1)).count_ones();
            columns[place as usize] = column;
            counts[place as usize] += 1;
        }
        self.bits.fill(0);
    }

    /// Takes the lowest bit off each column as the sign of its count, and adds up what then
    /// shares a column. As in scikit-learn, a sum of 0 keeps its entry.
    #[inline(always)]
    pub fn apply_signs(&mut self) {
        let (mut len, mut previous, mut sum) = (0, u32::MAX, 0);
        let (columns, counts) = (&mut self.columns[..], &mut self.counts[..]);
        for at in 0..columns.len() {
            let (column, sign) = (columns[at] >> 1, 1 - 2 * (columns[at] & 1) as i32);
            len += usize::from(column != previous);
            sum = sum * i32::from(column == previous) + sign * counts[at];
            (columns[len - 1], counts[len - 1], previous) = (column, sum, column);
        }
        self.resize(len);
    }

    #[inline(always)]
    fn resize(&mut self, len: usize) {
        self.columns.resize(len, 0);
        self.counts.resize(len, 0);
    }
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
                let level = crate::runtime::simd::level();
                fearless_simd::dispatch!(level, simd => counter.count(simd, &mut row));
                assert!(counter.columns.iter().zip(&counter.counts).eq(&expected));
            }
        }
    }
}
