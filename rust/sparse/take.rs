//! Part of a matrix.

use bytemuck::Zeroable;
use num_traits::AsPrimitive;

use super::{Index, View};
use crate::matrix::Csr;

/// The given rows and columns, in one pass. Ascending `columns` keep each row sorted.
pub fn take<I, V>(matrix: View<I, V>, rows: &[isize], columns: &[isize]) -> Csr<I, V>
where
    I: Index + Zeroable,
    V: Copy + Zeroable,
    usize: AsPrimitive<I>,
{
    let places = matrix.places(columns);
    let (mut indptr, mut indices, mut data) = (vec![0.as_()], Vec::new(), Vec::new());
    let mut len = 0;
    for &row in rows {
        let entries = matrix.row(row as usize);
        if indices.len() < len + entries.len() {
            indices.resize(len + entries.len(), I::zeroed());
            data.resize(len + entries.len(), V::zeroed());
        }
        // An unwanted entry is written and then overwritten, since a branch would be a coin toss.
        for (column, value) in entries {
            let place = places[column] as usize;
            (indices[len], data[len]) = (place.wrapping_sub(1).as_(), value);
            len += usize::from(place != 0);
        }
        indptr.push(len.as_());
    }
    indices.truncate(len);
    data.truncate(len);
    Csr { indptr, indices, data }
}
