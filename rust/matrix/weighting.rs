//! A row's values from its counts: the counts themselves, or TF-IDF as scikit-learn rounds it.

use std::ops::Mul;

use num_traits::AsPrimitive;

/// Partial sums, so that no addition waits for the one before.
const LANES: usize = 8;

pub trait Values<V>: Sync {
    fn write(&self, columns: &[u32], counts: &[i32], values: &mut [V]);
}

pub struct Unweighted;

impl<V: Copy + 'static> Values<V> for Unweighted
where
    i32: AsPrimitive<V>,
{
    #[inline(always)]
    fn write(&self, _: &[u32], counts: &[i32], values: &mut [V]) {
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
    fn write(&self, columns: &[u32], counts: &[i32], values: &mut [F]) {
        if let Some(tf) = self.tf {
            for (value, &count) in values.iter_mut().zip(counts) {
                *value = tf[count as usize - 1];
            }
        } else {
            Unweighted.write(columns, counts, values);
        }
        if let Some(idf) = self.idf {
            for (value, &column) in values.iter_mut().zip(columns) {
                *value = *value * idf[column as usize];
            }
        }
        let length = match self.norm {
            None => return,
            Some(Norm::L1) => sum(values, |value| value.as_().abs()),
            Some(Norm::L2) => sum(values, |value| (value * value).as_()).sqrt(),
        };
        if length != 0.0 {
            for value in values {
                *value = (value.as_() / length).as_();
            }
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
