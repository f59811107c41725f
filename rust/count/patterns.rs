//! The counts of a result, as *patterns* that terms point at.
//!
//! Most terms are rare, and millions of them share a few thousand patterns, such as "once in class
//! 0". A pattern lists only the classes in which it has counts. So a term takes four bytes when the
//! classes are few, and no more than its non-zero counts when they are many.

use std::sync::{Arc, Mutex};

use super::sums::Cell;
use crate::collections::narrow::Narrow;
use crate::error::Result;
use crate::runtime::memory::{Memory, Reservation};
use crate::runtime::workers::Workers;

pub const KEEP_FEWER: &str = "Raise min_df to keep fewer terms, or raise memory_limit.";

/// Pattern `p` has the cells `offsets[p]..offsets[p + 1]`, in the order of their classes.
pub struct Patterns {
    pub offsets: Vec<i64>,
    pub classes: Vec<u16>,
    pub df: Narrow,
    pub tf: Narrow,
}

impl Default for Patterns {
    fn default() -> Self {
        Self { offsets: vec![0], classes: Vec::new(), df: Narrow::default(), tf: Narrow::default() }
    }
}

/// Patterns that one thread has yet to add to the [`SharedPatterns`].
#[derive(Default)]
pub struct NewPatterns {
    ends: Vec<usize>,
    classes: Vec<u16>,
    df: Vec<u64>,
    tf: Vec<u64>,
}

impl NewPatterns {
    #[inline(always)]
    pub fn push_cell(&mut self, cell: Cell) {
        self.classes.push(cell.class as u16);
        self.df.push(cell.df);
        self.tf.push(cell.tf);
    }

    /// Makes a pattern of the cells since the last.
    pub fn end_pattern(&mut self) {
        self.ends.push(self.classes.len());
    }

    pub fn cells(&self) -> usize {
        self.classes.len()
    }
}

/// The patterns of all threads, while they are counted.
pub struct SharedPatterns(Mutex<(Patterns, Reservation)>);

impl SharedPatterns {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self(Mutex::new((Patterns::default(), memory.reserve())))
    }

    /// Takes the `new` patterns, and returns the number of the first.
    pub fn append(&self, new: &mut NewPatterns) -> Result<u32> {
        let (Patterns { offsets, classes, df, tf }, reservation) = &mut *self.0.lock().unwrap();
        let first = offsets.len() as u32 - 1;
        offsets.extend(new.ends.drain(..).map(|end| (classes.len() + end) as i64));
        classes.append(&mut new.classes);
        for (all, new) in [(&mut *df, &mut new.df), (&mut *tf, &mut new.tf)] {
            all.extend(new);
            new.clear();
        }
        let bytes = 8 * offsets.len() + 2 * classes.len() + df.memory() + tf.memory();
        reservation.resize(bytes, "the terms' counts", KEEP_FEWER)?;
        Ok(first)
    }

    pub fn into_inner(self) -> Patterns {
        self.0.into_inner().unwrap().0
    }
}

/// A row-major array of classes × terms. `term_patterns` has each term's pattern, and `values` the DF or
/// the TF of each cell.
pub fn dense<T: Copy + Into<u64> + Sync>(
    term_patterns: &[u32],
    (offsets, classes, values): (&[i64], &[u16], &[T]),
    n_classes: usize,
    workers: &Workers,
) -> Result<Vec<i64>> {
    let mut dense = vec![0; n_classes * term_patterns.len()];
    let workers = workers.sized_for(dense.len());
    // One stretch for each thread, because two that touch a fresh page at once both clear it.
    let length = dense.len().div_ceil(workers.threads()).max(1);
    let stretches = (0..).step_by(length).zip(dense.chunks_mut(length)).collect();
    workers.map(stretches, |(start, mut rest): (usize, &mut [i64])| {
        let (mut class, mut term) = (start / term_patterns.len(), start % term_patterns.len());
        let cells = |bounds: &[i64]| &classes[bounds[0] as usize..bounds[1] as usize];
        let passed = |bounds| cells(bounds).partition_point(|&at| usize::from(at) < class);
        // For each pattern, its first cell in this class or a later one, and its value in this one.
        let mut next: Vec<_> = offsets.windows(2).map(|at| at[0] as usize + passed(at)).collect();
        let mut by_pattern = vec![0; next.len()];
        while !rest.is_empty() && !values.is_empty() {
            workers.check()?;
            for ((value, next), &end) in by_pattern.iter_mut().zip(&mut next).zip(&offsets[1..]) {
                let cell = (*next).min(values.len() - 1);
                let is_here = (*next < end as usize) & (usize::from(classes[cell]) == class);
                *value = values[cell].into() as i64 * i64::from(is_here);
                *next += usize::from(is_here);
            }
            let row;
            (row, rest) = rest.split_at_mut(rest.len().min(term_patterns.len() - term));
            for (to, &pattern) in row.iter_mut().zip(&term_patterns[term..]) {
                *to = by_pattern[pattern as usize];
            }
            (class, term) = (class + 1, 0);
        }
        Ok(())
    })?;
    Ok(dense)
}
