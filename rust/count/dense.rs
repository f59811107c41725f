//! DF and TF as the dense arrays that callers get.

use std::sync::Arc;

use crate::collections::slices::front;
use crate::error::Result;
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::workers::Workers;

pub const KEEP_FEWER: &str = "Raise min_df to keep fewer terms, or raise memory_limit.";

/// Row-major arrays of classes × terms.
pub struct DenseCounts {
    pub classes: usize,
    pub terms: usize,
    pub df: Vec<i64>,
    pub tf: Vec<i64>,
    _reservation: Reservation,
}

/// Some consecutive columns, for one thread to fill: a slice of DF and one of TF for each class.
pub type Window<'a> = Vec<(&'a mut [i64], &'a mut [i64])>;

impl DenseCounts {
    /// Reserves memory for the arrays and `term_bytes` more, or fails with `remedy`.
    pub(super) fn zeros(
        classes: usize,
        terms: usize,
        term_bytes: usize,
        memory: &Arc<Memory>,
        remedy: &str,
    ) -> Result<Self> {
        let what = format!("the counts of {terms} terms in {classes} classes");
        let mut reservation = memory.reserve();
        reservation.resize(term_bytes + 16 * terms * classes, &what, remedy)?;
        let zeros = || vec![0; classes * terms];
        Ok(Self { classes, terms, df: zeros(), tf: zeros(), _reservation: reservation })
    }

    /// Cuts the columns into consecutive windows of the given `lengths`.
    pub(super) fn windows(&mut self, lengths: impl Iterator<Item = usize>) -> Vec<Window<'_>> {
        let width = self.terms.max(1);
        let mut rows: Window = self.df.chunks_mut(width).zip(self.tf.chunks_mut(width)).collect();
        let window =
            |len| rows.iter_mut().map(|(df, tf)| (front(df, len), front(tf, len))).collect();
        lengths.map(window).collect()
    }

    /// A term's DF and TF in each row.
    pub(super) fn counts(&self, term: usize) -> impl ExactSizeIterator<Item = (u32, u64)> {
        let places = (0..self.classes).map(move |class| class * self.terms + term);
        places.map(|at| (self.df[at] as u32, self.tf[at] as u64))
    }

    /// Each term's sum over the classes of `counts`, which is `df` or `tf`.
    pub(super) fn totals(&self, counts: &[i64]) -> Vec<u64> {
        let mut totals = vec![0; self.terms];
        for row in counts.chunks(self.terms.max(1)) {
            totals.iter_mut().zip(row).for_each(|(total, &count)| *total += count as u64);
        }
        totals
    }

    /// The columns of the ascending `terms`. All of them need no copy, unless the counts are shared.
    pub(super) fn take(
        mut self: Arc<Self>,
        terms: &[u32],
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        if terms.len() == self.terms && Arc::get_mut(&mut self).is_some() {
            return Ok(Arc::into_inner(self).expect("nothing shares it"));
        }
        let mut taken = Self::zeros(self.classes, terms.len(), 0, memory, KEEP_FEWER)?;
        let arrays = vec![(&self.df, &mut taken.df), (&self.tf, &mut taken.tf)];
        workers.sized_for(self.df.len()).map(arrays, |(from, to)| {
            for (from, to) in from.chunks(self.terms.max(1)).zip(to.chunks_mut(terms.len().max(1)))
            {
                to.iter_mut().zip(terms).for_each(|(to, &term)| *to = from[term as usize]);
            }
            Ok(())
        })?;
        Ok(taken)
    }

    /// Moves row `i` to row `targets[i]`, in place.
    pub(super) fn move_rows(&mut self, targets: &[usize]) {
        let (mut targets, width) = (targets.to_vec(), self.terms);
        for row in 0..targets.len() {
            while targets[row] != row {
                let target = targets[row];
                for values in [&mut self.df, &mut self.tf] {
                    let (before, after) = values.split_at_mut(target * width);
                    before[row * width..][..width].swap_with_slice(&mut after[..width]);
                }
                targets.swap(row, target);
            }
        }
    }
}
