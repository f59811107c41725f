//! Passes over a document-term matrix that already exists.

mod bayes;
mod class_counts;
mod take;

use num_traits::AsPrimitive;

pub use self::bayes::NestedBayes;
pub use self::class_counts::class_counts;
pub use self::take::take;

/// The type of a matrix's column numbers and row offsets.
pub trait Index: AsPrimitive<usize> + Send + Sync {}
impl Index for i32 {}
impl Index for i64 {}

/// A borrowed CSR matrix in which no row has a column twice.
#[derive(Clone, Copy)]
pub struct View<'a, I, V> {
    pub data: &'a [V],
    pub indices: &'a [I],
    pub indptr: &'a [I],
    pub columns: usize,
}

impl<I: Index, V: Copy> View<'_, I, V> {
    #[inline(always)]
    fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, V)> {
        let span = self.indptr[row].as_()..self.indptr[row + 1].as_();
        self.indices[span.clone()].iter().zip(&self.data[span]).map(|(i, v)| (i.as_(), *v))
    }

    /// For each column, 1 more than its position in `chosen`, or 0 if it is not there.
    fn places(&self, chosen: &[isize]) -> Vec<u32> {
        let mut places = vec![0; self.columns];
        chosen.iter().zip(1..).for_each(|(&column, place)| places[column as usize] = place);
        places
    }
}
