//! DF and TF from a matrix.

use std::ops::AddAssign;

use bytemuck::Zeroable;

use super::{Index, View};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// DF and TF, classes × columns. Rows with a negative class are left out.
pub fn class_counts<I: Index, V, T>(
    matrix: View<I, V>,
    classes: &[isize],
    n_classes: usize,
    workers: &Workers,
) -> Result<(Vec<i64>, Vec<T>)>
where
    V: Copy + Default + PartialEq + Sync,
    T: From<V> + AddAssign + Zeroable + Send,
{
    let mut members = vec![Vec::new(); n_classes];
    for (row, &class) in classes.iter().enumerate().filter(|(_, class)| **class >= 0) {
        members[class as usize].push(row);
    }
    let mut df: Vec<i64> = bytemuck::zeroed_vec(n_classes * matrix.columns);
    let mut tf: Vec<T> = bytemuck::zeroed_vec(df.len());
    let width = matrix.columns.max(1);
    // A class at a time: its two rows stay in cache, and no thread needs a table of its own.
    let mut jobs: Vec<_> =
        members.iter().zip(df.chunks_mut(width).zip(tf.chunks_mut(width))).collect();
    jobs.sort_by_key(|(rows, _)| std::cmp::Reverse(rows.len()));
    let count = |(rows, (df, tf)): (&Vec<usize>, (&mut [i64], &mut [T]))| {
        for &row in rows {
            for (column, value) in matrix.row(row) {
                let (Some(df), Some(tf)) = (df.get_mut(column), tf.get_mut(column)) else {
                    return Err(Error::Invalid(format!("row {row} of X has no column {column}.")));
                };
                *df += i64::from(value != V::default());
                *tf += value.into();
            }
        }
        Ok(())
    };
    workers.sized_for(matrix.data.len()).map(jobs, count)?;
    Ok((df, tf))
}
