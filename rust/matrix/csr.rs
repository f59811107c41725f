//! The three arrays of a CSR matrix, as SciPy holds them.
//!
//! They are allocated once, at their final size and type, and filled in parallel as the blocks of
//! the stored rows are freed.

use bytemuck::Zeroable;
use fearless_simd::dispatch;
use num_traits::AsPrimitive;

use super::rows::StoredRows;
use super::weighting::Values;
use crate::collections::slices::front;
use crate::error::Result;
use crate::runtime::simd::level;
use crate::runtime::trim_memory;
use crate::runtime::workers::Workers;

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

/// One thread's scratch space for a block that was on disk, and for its columns and counts.
#[derive(Default)]
struct Buffers(Vec<u32>, Vec<u32>, Vec<i32>);

impl StoredRows {
    /// Whether 32-bit indices will do. scikit-learn's linear models take no others.
    pub fn fits_i32(&self) -> bool {
        i32::try_from(self.n_entries).is_ok()
    }

    /// `(data, indices, indptr)`. With `binary`, every count is 1.
    pub fn into_csr<I, V>(
        self,
        binary: bool,
        values: &impl Values<V>,
        workers: &Workers,
    ) -> Result<(Vec<V>, Vec<I>, Vec<I>)>
    where
        I: Copy + Send + Zeroable + 'static,
        V: Copy + Send + Zeroable + 'static,
        usize: AsPrimitive<I>,
        u32: AsPrimitive<I>,
    {
        let entries = self.n_entries;
        let mut indptr: Vec<I> = bytemuck::zeroed_vec(self.n_rows + 1);
        let mut arrays = (bytemuck::zeroed_vec(entries), bytemuck::zeroed_vec(entries));
        let (mut ends, mut data, mut indices): (_, _, &mut [I]) =
            (&mut indptr[1..], &mut arrays.0[..], &mut arrays.1[..]);
        let mut jobs = self.blocks.into_iter().map(|block| {
            let (first, indptr) = (entries - indices.len(), front(&mut ends, block.rows));
            let indices = front(&mut indices, block.entries);
            let data = front(&mut data, block.entries);
            move |Buffers(buffer, columns, counts): &mut Buffers| {
                let stored = block.values.read(buffer)?;
                let (ends, entries) = stored.split_at(block.rows);
                dispatch!(level(), _ => {
                    unpack(entries, block.shift, columns, counts);
                    if binary {
                        counts.fill(1);
                    }
                    for (to, &end) in indptr.iter_mut().zip(ends) {
                        *to = (first + end as usize).as_();
                    }
                    for (to, &column) in indices.iter_mut().zip(&*columns) {
                        *to = column.as_();
                    }
                    values.write(columns, counts, ends, data);
                });
                Ok(())
            }
        });
        // Threads work far apart, or each would wait for the huge page that another is faulting in.
        let size = (jobs.len() / (8 * workers.threads())).clamp(1, 512);
        let group = || Some(jobs.by_ref().take(size).collect::<Vec<_>>()).filter(|x| !x.is_empty());
        let groups = std::iter::from_fn(group).collect();
        workers.map_with(groups, Buffers::default, |buffers, group| {
            group.into_iter().try_for_each(|mut job| job(buffers)).map(|()| trim_memory())
        })?;
        Ok((arrays.0, arrays.1, indptr))
    }
}

#[inline(always)]
fn unpack(entries: &[u32], shift: Option<u32>, columns: &mut Vec<u32>, counts: &mut Vec<i32>) {
    let Some(shift) = shift else {
        let (first_half, second_half) = entries.split_at(entries.len() / 2);
        first_half.clone_into(columns);
        return bytemuck::cast_slice(second_half).clone_into(counts);
    };
    columns.resize(entries.len(), 0);
    counts.resize(entries.len(), 0);
    for ((column, count), &entry) in columns.iter_mut().zip(counts).zip(entries) {
        (*column, *count) = (entry & ((1 << shift) - 1), entry as i32 >> shift);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_widen_past_31_bits() {
        let rows = |n_entries| StoredRows { blocks: vec![], n_rows: 2, n_columns: 9, n_entries };
        assert!(rows((1 << 31) - 1).fits_i32());
        assert!(!rows(1 << 31).fits_i32());
    }
}
