//! A dense matrix of weights with a row for each term, for sparse rows to read and update.
//!
//! Its columns are cut into strips of `N`, at most the width of a vector register, so that one load
//! fetches a term's weights in a strip. With 20 classes, one strip of 16 holds classes 0 to 15 for
//! every term, and a second holds the other 4 and padding. Sums run in the same order on every CPU.

use std::sync::LazyLock;

use super::DAMPED;
use super::rows::{MOST_COUNT, Row, column};

/// Evaluates `$body` with the constant `$n` set to the strip width that suits `$width` columns.
macro_rules! with_strip_width {
    ($width:expr, $n:ident => $body:expr) => {
        with_strip_width!($width, $n => $body; 1 => 1, 2 => 2, 3 | 4 => 4, 5..=8 => 8, _ => 16)
    };
    ($width:expr, $n:ident => $body:expr; $($widths:pat => $lanes:literal),*) => {
        match $width {
            $($widths => {
                const $n: usize = $lanes;
                $body
            })*
        }
    };
}
pub(super) use with_strip_width;

/// `1 + ln count` for each count, in single precision.
pub type Damped = [f32; 256];

pub fn damped() -> &'static Damped {
    static SINGLE: LazyLock<Damped> = LazyLock::new(|| DAMPED.map(|value| value as f32));
    &SINGLE
}

/// An entry's value, before its row's scale.
#[inline(always)]
pub fn value(damped: &Damped, entry: u32) -> f32 {
    damped[(entry & MOST_COUNT) as usize]
}

pub struct WeightMatrix<const N: usize> {
    /// The strips, one after another from `start`.
    values: Vec<f32>,
    /// Aligns the strips to a cache line, so that no term's weights in a strip lie across two.
    start: usize,
    terms: usize,
    width: usize,
    damped: &'static Damped,
}

impl<const N: usize> WeightMatrix<N> {
    pub fn zeros(terms: usize, width: usize) -> Self {
        let values = vec![0.0; terms * width.next_multiple_of(N) + 16];
        let start = values.as_ptr().align_offset(64).min(16);
        Self { values, start, terms, width, damped: damped() }
    }

    /// From row-major `values`.
    pub fn new(values: &[f32], width: usize) -> Self {
        let mut matrix = Self::zeros(values.len() / width, width);
        for (term, values) in values.chunks(width).enumerate() {
            for (strip, values) in values.chunks(N).enumerate() {
                matrix.strip_mut(strip)[term][..values.len()].copy_from_slice(values);
            }
        }
        matrix
    }

    /// Adds the matrix to row-major `sums`.
    pub fn add_to(&self, sums: &mut [f32]) {
        for (term, sums) in sums.chunks_mut(self.width).enumerate() {
            for (strip, sums) in sums.chunks_mut(N).enumerate() {
                sums.iter_mut().zip(self.strip(strip)[term]).for_each(|(sum, x)| *sum += x);
            }
        }
    }

    #[inline(always)]
    fn strip(&self, strip: usize) -> &[[f32; N]] {
        &self.values[self.start..].as_chunks().0[strip * self.terms..][..self.terms]
    }

    #[inline(always)]
    fn strip_mut(&mut self, strip: usize) -> &mut [[f32; N]] {
        &mut self.values[self.start..].as_chunks_mut().0[strip * self.terms..][..self.terms]
    }

    /// Sets `products` to the row times the matrix.
    #[inline(always)]
    pub fn multiply(&self, row: Row, products: &mut [f32]) {
        for (strip, products) in products.chunks_mut(N).enumerate() {
            let strip = self.strip(strip);
            let add = |sum: &mut [f32; N], entry: u32| {
                let (x, weights) = (value(self.damped, entry), &strip[column(entry)]);
                *sum = std::array::from_fn(|lane| sum[lane] + x * weights[lane]);
            };
            // Two sums, so that an addition need not wait for the one before.
            let (mut even, mut odd) = ([0.0; N], [0.0; N]);
            let (pairs, rest) = row.entries().as_chunks();
            for &[first, second] in pairs {
                add(&mut even, first);
                add(&mut odd, second);
            }
            for &entry in rest {
                add(&mut even, entry);
            }
            let sums: [f32; N] = std::array::from_fn(|lane| row.scale() * (even[lane] + odd[lane]));
            products.copy_from_slice(&sums[..products.len()]);
        }
    }

    /// For each term of the row, adds `steps` times its value and its `factor`.
    #[inline(always)]
    pub fn add(&mut self, row: Row, steps: &[f32], factor: impl Fn(usize) -> f32) {
        let damped = self.damped;
        for (strip, steps) in steps.chunks(N).enumerate() {
            let steps: [f32; N] =
                std::array::from_fn(|lane| steps.get(lane).map_or(0.0, |step| step * row.scale()));
            let strip = self.strip_mut(strip);
            for &entry in row.entries() {
                let weights = &mut strip[column(entry)];
                let x = value(damped, entry) * factor(column(entry));
                *weights = std::array::from_fn(|lane| weights[lane] + x * steps[lane]);
            }
        }
    }
}
