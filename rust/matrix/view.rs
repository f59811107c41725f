//! Passes over a document-term matrix that already exists.

use bytemuck::Zeroable;
use num_traits::AsPrimitive;

use super::Csr;
use crate::collections::slices::places;

/// The type of a matrix's column numbers and row offsets.
pub trait IndexType: AsPrimitive<usize> + Send + Sync {}
impl IndexType for i32 {}
impl IndexType for i64 {}

/// A borrowed CSR matrix in which no row has a column twice.
#[derive(Clone, Copy)]
pub struct CsrView<'a, I, V> {
    pub data: &'a [V],
    pub indices: &'a [I],
    pub indptr: &'a [I],
    pub columns: usize,
}

impl<I: AsPrimitive<usize>, V: Copy> CsrView<'_, I, V> {
    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, V)> {
        let span = self.indptr[row].as_()..self.indptr[row + 1].as_();
        self.indices[span.clone()].iter().zip(&self.data[span]).map(|(i, v)| (i.as_(), *v))
    }
}

/// The given rows and columns, in one pass. Ascending `columns` keep each row sorted.
pub fn take<I, V>(matrix: CsrView<I, V>, rows: &[isize], columns: &[isize]) -> Csr<I, V>
where
    I: IndexType + Zeroable,
    V: Copy + Zeroable,
    usize: AsPrimitive<I>,
{
    let places = places(columns, matrix.columns);
    let (mut indptr, mut indices, mut data) = (vec![0.as_()], Vec::new(), Vec::new());
    let mut len = 0;
    for &row in rows {
        let entries = matrix.row(row as usize);
        if indices.len() < len + entries.len() {
            indices.resize(len + entries.len(), I::zeroed());
            data.resize(len + entries.len(), V::zeroed());
        }
        // An unwanted entry is written and overwritten, since a branch could not be predicted.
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
