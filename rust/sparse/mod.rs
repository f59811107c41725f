//! Tables of counts by term and class, which hold only the cells that are not zero.
//!
//! Each term points at a *pattern*: a run of cells, each with a class, a DF and a TF, in order of
//! class. Most terms are rare, and millions of them share a few thousand patterns. So a table
//! takes little more than four bytes a term, and scoring its patterns is a small part of the work.

mod bayes;
mod best;
mod sum;
#[cfg(test)]
mod tests;
mod transpose;
mod writer;

use std::ops::Range;

pub use self::bayes::NestedBayes;
pub use self::best::{Candidates, best_terms};
pub use self::sum::{Addend, sum};
pub use self::transpose::class_counts;
pub use self::writer::{SparseTable, from_dense};
use crate::collections::narrow::NarrowSlice;

/// A borrowed [`SparseTable`].
#[derive(Clone, Copy)]
pub struct PatternsView<'a> {
    pub term_patterns: &'a [u32],
    pub offsets: &'a [i64],
    pub classes: &'a [u16],
    pub df: NarrowSlice<'a>,
    pub tf: NarrowSlice<'a>,
}

impl PatternsView<'_> {
    fn n_patterns(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where a pattern's cells are in `classes`, `df` and `tf`.
    #[inline(always)]
    fn cells(&self, pattern: usize) -> Range<usize> {
        self.offsets[pattern] as usize..self.offsets[pattern + 1] as usize
    }
}
