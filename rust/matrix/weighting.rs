//! The values of rows from their counts: the counts themselves, or TF-IDF as scikit-learn rounds it.

use std::ops::Mul;

use num_traits::AsPrimitive;

use crate::runtime::simd::prefetch;

/// Partial sums, so that no addition waits for the one before.
const LANES: usize = 8;
/// How many entries early a column's factor is fetched. Most are in the cache already.
const AHEAD: usize = 64;

pub trait Values<V>: Sync {
    /// Fills `values` for consecutive rows, whose entries stop at `ends`.
    fn write(&self, columns: &[u32], counts: &[i32], ends: &[u32], values: &mut [V]);
}

pub struct Unweighted;

impl<V: Copy + 'static> Values<V> for Unweighted
where
    i32: AsPrimitive<V>,
{
    #[inline(always)]
    fn write(&self, _: &[u32], counts: &[i32], _: &[u32], values: &mut [V]) {
        for (value, count) in values.iter_mut().zip(counts) {
            *value = count.as_();
        }
    }
}

#[derive(Clone, Copy)]
pub enum Norm {
    L1,
    L2,
}

pub struct TfIdf<'a, F> {
    /// The value of each count from 1 on, if that is not the count itself.
    pub tf: Option<&'a [F]>,
    /// A factor for each column.
    pub idf: Option<&'a [F]>,
    pub norm: Option<Norm>,
}

impl<F> Values<F> for TfIdf<'_, F>
where
    F: AsPrimitive<f64> + Mul<Output = F> + Sync,
    i32: AsPrimitive<F>,
    f64: AsPrimitive<F>,
{
    #[inline(always)]
    fn write(&self, columns: &[u32], counts: &[i32], ends: &[u32], values: &mut [F]) {
        if let Some(tf) = self.tf {
            for (value, &count) in values.iter_mut().zip(counts) {
                *value = tf[count as usize - 1];
            }
        } else {
            Unweighted.write(columns, counts, ends, values);
        }
        if let Some(idf) = self.idf {
            for (at, (value, &column)) in values.iter_mut().zip(columns).enumerate() {
                let later = columns.get(at + AHEAD);
                later.inspect(|&&later| prefetch(idf.as_ptr().wrapping_add(later as usize)));
                *value = *value * idf[column as usize];
            }
        }
        let (Some(norm), mut start) = (self.norm, 0) else { return };
        for &end in ends {
            let row = &mut values[start..end as usize];
            let length = match norm {
                Norm::L1 => sum(row, |value| value.as_().abs()),
                Norm::L2 => sum(row, |value| (value * value).as_()).sqrt(),
            };
            if length != 0.0 {
                row.iter_mut().for_each(|value| *value = (value.as_() / length).as_());
            }
            start = end as usize;
        }
    }
}

#[inline(always)]
fn sum<F: Copy>(values: &[F], term: impl Fn(F) -> f64) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += term(chunk[lane]);
        }
    }
    rest.iter().fold(sums.iter().sum(), |sum, &value| sum + term(value))
}
