//! From a document-term matrix to its counts by class.
//!
//! Rows are summed a class at a time, so that the sums stay in cache and no thread needs a table of
//! its own. The classes' lists are then dealt out to their terms.

use std::cmp::Reverse;
use std::ops::AddAssign;

use bytemuck::Zeroable;
use num_traits::AsPrimitive;

use super::writer::{PatternWriter, SparseTable};
use crate::count::sums::Cell;
use crate::error::{Error, Result};
use crate::matrix::CsrView;
use crate::runtime::workers::Workers;

/// The terms whose cells are gathered at once.
const BLOCK: usize = 1 << 13;

/// The type of a TF. A table holds a float as its bits.
pub trait Total: AddAssign + Copy + Zeroable + Send {
    fn bits(self) -> u64;
}

impl Total for i64 {
    fn bits(self) -> u64 {
        self as u64
    }
}

impl Total for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}

#[derive(Clone, Copy)]
struct TermCount {
    term: u32,
    df: u32,
    tf: u64,
}

/// Rows with a negative class are left out.
pub fn class_counts<I: AsPrimitive<usize> + Sync, V, T>(
    matrix: CsrView<I, V>,
    classes: &[isize],
    n_classes: usize,
    workers: &Workers,
) -> Result<SparseTable>
where
    V: Copy + Default + PartialEq + Sync,
    T: Total + From<V>,
{
    let mut members = vec![Vec::new(); n_classes];
    for (row, &class) in classes.iter().enumerate().filter(|(_, class)| **class >= 0) {
        members[class as usize].push(row as u32);
    }
    let mut jobs: Vec<_> = members.into_iter().enumerate().collect();
    jobs.sort_by_key(|(_, rows)| Reverse(rows.len()));
    let mut lists = workers.sized_for(matrix.data.len()).map_with(
        jobs,
        || bytemuck::zeroed_vec::<(u32, T)>(matrix.columns),
        |sums, (class, rows)| Ok((class, sum_rows(matrix, &rows, sums)?)),
    )?;
    lists.sort_unstable_by_key(|(class, _)| *class);
    by_term(&lists, matrix.columns, workers)
}

/// The counts of the terms in `rows`, in order. `sums` is all zeros, before and after.
fn sum_rows<I: AsPrimitive<usize> + Sync, V: Copy + Default + PartialEq, T: Total + From<V>>(
    matrix: CsrView<I, V>,
    rows: &[u32],
    sums: &mut [(u32, T)],
) -> Result<Vec<TermCount>> {
    // A bit for each term, so that a small class need not look at every term's sums.
    let mut seen = vec![0_u64; sums.len().div_ceil(64)];
    let is_small =
        rows.iter().map(|&row| matrix.row(row as usize).len()).sum::<usize>() < sums.len();
    for &row in rows {
        for (column, value) in matrix.row(row as usize) {
            let Some((df, tf)) = sums.get_mut(column) else {
                return Err(Error::Invalid(format!("row {row} of X has no column {column}.")));
            };
            *df += u32::from(value != V::default());
            *tf += value.into();
            if is_small {
                seen[column / 64] |= 1 << (column % 64);
            }
        }
    }
    if !is_small {
        for (bits, sums) in seen.iter_mut().zip(sums.chunks(64)) {
            *bits = sums.iter().rev().fold(0, |bits, sums| bits << 1 | u64::from(sums.0 != 0));
        }
    }
    let mut counts = Vec::with_capacity(seen.iter().map(|bits| bits.count_ones() as usize).sum());
    for (word, mut bits) in seen.into_iter().enumerate() {
        while bits != 0 {
            let term = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            let (df, tf) = std::mem::replace(&mut sums[term], Zeroable::zeroed());
            if df != 0 {
                counts.push(TermCount { term: term as u32, df, tf: tf.bits() });
            }
        }
    }
    Ok(counts)
}

/// A counting sort of each class's list by term, a block of terms at a time.
fn by_term(
    lists: &[(usize, Vec<TermCount>)],
    n_terms: usize,
    workers: &Workers,
) -> Result<SparseTable> {
    let mut writer = PatternWriter::new(n_terms);
    let mut left: Vec<&[TermCount]> = lists.iter().map(|(_, list)| &list[..]).collect();
    let (mut ends, mut cells) = (Vec::new(), Vec::new());
    for start in (0..n_terms).step_by(BLOCK) {
        workers.check()?;
        let width = BLOCK.min(n_terms - start);
        let in_block = |count: &&TermCount| (count.term as usize) < start + width;
        ends.clear();
        ends.resize(width, 0);
        for count in left.iter().flat_map(|list| list.iter().take_while(in_block)) {
            ends[count.term as usize - start] += 1;
        }
        // Each becomes its term's start, and filling then moves it to the end.
        let total = ends.iter_mut().fold(0, |total, end| total + std::mem::replace(end, total));
        cells.resize(total, Cell { class: 0, df: 0, tf: 0 });
        for (&(class, _), list) in lists.iter().zip(&mut left) {
            while let Some(count) = list.first().filter(in_block) {
                let end = &mut ends[count.term as usize - start];
                cells[*end] = Cell { class, df: count.df.into(), tf: count.tf };
                *end += 1;
                *list = &list[1..];
            }
        }
        let mut first = 0;
        for &end in &ends {
            writer.push(&cells[first..end]);
            first = end;
        }
    }
    Ok(writer.finish())
}
