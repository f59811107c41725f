//! From a tally to terms: which ids pass the filter, and the pattern of each.

use super::patterns::{NewPatterns, SharedPatterns};
use super::sums::{Cell, ClassSums};
use super::tally::Tally;
use crate::collections::pairs::{Pair, Pairs};
use crate::collections::slices::extend_if;
use crate::error::Result;

/// In place of a pattern: this is no term, but only a part of longer ones.
pub const NO_PATTERN: u32 = u32::MAX;
/// Ids whose keys are looked up together.
const BLOCK: usize = 1024;
/// New patterns go to the shared list once they have this many cells, while those are in the cache.
const MOST_NEW_CELLS: usize = 4096;

/// Which terms to keep.
#[derive(Clone, Copy)]
pub struct TermFilter<'a> {
    pub min_n: usize,
    pub max_n: usize,
    /// 0 also keeps ids with no counts, which is faster where there are none.
    pub min_df: u64,
    /// Pairs of a class and a DF. A term with that DF in that class is kept even below `min_df`.
    pub class_min_df: &'a [(usize, u64)],
    /// `u64::MAX` keeps every term, and skips summing its DF.
    pub max_df: u64,
}

/// One thread's state. All the tallies that it sees must have records of one length.
pub struct Pruner<'a> {
    filter: TermFilter<'a>,
    /// For each class, the DF in that class that keeps a term; and the lowest such DF.
    class_min_df: (Vec<u64>, u64),
    /// For each class, its position in the result.
    positions: &'a [usize],
    shared: &'a SharedPatterns,
    new: NewPatterns,
    sums: ClassSums,
    /// Numbers the keys of small counts. Number 0 is for all counts that have no key.
    numbering: Pairs,
    known_keys: Vec<Pair>,
    /// The pattern of each number, or [`NO_PATTERN`] until it has one.
    by_number: Vec<u32>,
    keys: Vec<Pair>,
    numbers: Vec<u32>,
}

impl<'a> Pruner<'a> {
    pub fn new(filter: TermFilter<'a>, positions: &'a [usize], shared: &'a SharedPatterns) -> Self {
        let mut by_class = vec![u64::MAX; positions.len()];
        filter.class_min_df.iter().for_each(|&(class, least)| by_class[class] = least);
        let lowest = by_class.iter().copied().fold(u64::MAX, u64::min);
        let (mut numbering, mut known_keys) = (Pairs::with_slots(0), Vec::new());
        numbering.number_one([0; 2], &mut known_keys);
        Self {
            filter,
            class_min_df: (by_class, lowest),
            positions,
            shared,
            new: NewPatterns::default(),
            sums: ClassSums::new(positions.len()),
            numbering,
            known_keys,
            by_number: Vec::new(),
            keys: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// For a grouped tally of terms with `n` words, sets `needed` to the ids that are terms or can
    /// be a part of one, and appends the pattern of each of those to `patterns`.
    pub fn select(
        &mut self,
        tally: &Tally,
        n: usize,
        needed: &mut Vec<u32>,
        patterns: &mut Vec<u32>,
    ) -> Result<()> {
        let TermFilter { min_n, max_n, min_df, max_df, .. } = self.filter;
        let ids = 0..tally.len() as u32;
        needed.clear();
        if min_df == 0 && (n < max_n || max_df == u64::MAX) {
            needed.extend(ids);
        } else {
            // An n-gram is in no more documents than any part of it.
            let is_needed = |id| {
                let df = tally.totals(id).0;
                let passes =
                    df >= self.class_min_df.1 && df < min_df && self.passes_class_min_df(tally, id);
                (id, ((df >= min_df) | passes) & ((n < max_n) | (df <= max_df)))
            };
            extend_if(needed, ids.map(is_needed));
        }
        let first = patterns.len();
        patterns.resize(first + needed.len(), NO_PATTERN);
        if n >= min_n {
            let is_term = |id| max_df == u64::MAX || tally.totals(id).0 <= max_df;
            for (ids, patterns) in needed.chunks(BLOCK).zip(patterns[first..].chunks_mut(BLOCK)) {
                self.find_patterns(tally, ids, is_term, patterns)?;
            }
        }
        Ok(())
    }

    fn passes_class_min_df(&mut self, tally: &Tally, id: u32) -> bool {
        let mut passes = false;
        tally.for_each_cell(id, |cell| self.sums.add(cell));
        self.sums.drain(|cell| passes |= cell.df >= self.class_min_df.0[cell.class]);
        passes
    }

    /// Sets the pattern of each of `ids` that is a term. Nearly all have a key that is known.
    fn find_patterns(
        &mut self,
        tally: &Tally,
        ids: &[u32],
        is_term: impl Fn(u32) -> bool,
        patterns: &mut [u32],
    ) -> Result<()> {
        self.keys.clear();
        let key = |&id| bytemuck::cast::<u64, Pair>(tally.key(id).unwrap_or(0));
        self.keys.extend(ids.iter().map(key));
        self.numbering.number(&self.keys, &mut self.known_keys, &mut self.numbers);
        self.by_number.resize(self.known_keys.len(), NO_PATTERN);
        // The places in `ids` whose patterns are in `self.new`.
        let mut waiting = Vec::new();
        for (at, &id) in ids.iter().enumerate() {
            let number = self.numbers[at] as usize;
            if self.by_number[number] != NO_PATTERN || !is_term(id) {
                continue;
            }
            let in_position = |cell: Cell| Cell { class: self.positions[cell.class], ..cell };
            tally.for_each_cell(id, |cell| self.sums.add(in_position(cell)));
            self.sums.drain(|cell| self.new.push_cell(cell));
            self.new.end_pattern();
            waiting.push(at);
            if number != 0 {
                // A placeholder, until `publish` gives the pattern its number.
                self.by_number[number] = 0;
            }
            if self.new.cells() >= MOST_NEW_CELLS {
                self.publish(&mut waiting, patterns)?;
            }
        }
        self.publish(&mut waiting, patterns)?;
        for (pattern, &number) in patterns.iter_mut().zip(&self.numbers) {
            // One of the two is `NO_PATTERN`, the highest value, or both are equal.
            *pattern = self.by_number[number as usize].min(*pattern);
        }
        Ok(())
    }

    fn publish(&mut self, waiting: &mut Vec<usize>, patterns: &mut [u32]) -> Result<()> {
        if !waiting.is_empty() {
            let first = self.shared.append(&mut self.new)?;
            for (at, pattern) in waiting.drain(..).zip(first..) {
                patterns[at] = pattern;
                self.by_number[self.numbers[at] as usize] = pattern;
            }
            self.by_number[0] = NO_PATTERN;
        }
        Ok(())
    }

    pub fn memory(&self) -> usize {
        self.numbering.memory() + self.known_keys.len() * size_of::<(Pair, u32)>()
    }
}
