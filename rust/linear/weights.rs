//! A dense matrix of weights with a row for each term, for sparse rows to read and update.
//!
//! A row is cut into strips of `N`, at most the width of a cache line, so that one load fetches a
//! term's weights in a strip. With 20 classes, one strip of 16 holds classes 0 to 15, and the next
//! holds the other 4 and padding. Sums run in the same order on every CPU.

use std::sync::LazyLock;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::DAMPED;
use super::rows::{MOST_COUNT, Row, column};
use crate::runtime::simd::prefetch;

/// With several strips, the weights of the term this many entries ahead are prefetched.
const AHEAD: usize = 6;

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
    /// The terms' strips, one after another from `start`.
    values: Vec<f32>,
    /// Aligns the strips to a cache line, so that no term's weights in a strip lie across two.
    start: usize,
    width: usize,
    damped: &'static Damped,
}

impl<const N: usize> WeightMatrix<N> {
    pub fn zeros(terms: usize, width: usize) -> Self {
        // One more row leaves room for the intercepts after `into_rows`.
        let values = vec![0.0; (terms + 1) * width.next_multiple_of(N) + 16];
        let start = values.as_ptr().align_offset(64).min(16);
        Self { values, start, width, damped: damped() }
    }

    /// From row-major `values`.
    pub fn new(values: &[f32], width: usize) -> Self {
        let mut matrix = Self::zeros(values.len() / width, width);
        for (term, values) in values.chunks(width).enumerate() {
            for (strip, values) in values.chunks(N).enumerate() {
                matrix.term_mut(term)[strip][..values.len()].copy_from_slice(values);
            }
        }
        matrix
    }

    /// The row-major values of the first `terms`, in the same memory.
    pub fn into_rows(mut self, terms: usize) -> Vec<f32> {
        for term in 0..terms {
            let start = self.start + term * self.width.next_multiple_of(N);
            self.values.copy_within(start..start + self.width, term * self.width);
        }
        self.values.truncate(terms * self.width);
        self.values
    }

    /// Adds the matrix to row-major `sums`.
    pub fn add_to(&self, sums: &mut [f32]) {
        for (term, sums) in sums.chunks_mut(self.width).enumerate() {
            for (strip, sums) in sums.chunks_mut(N).enumerate() {
                sums.iter_mut().zip(self.term(term)[strip]).for_each(|(sum, x)| *sum += x);
            }
        }
    }

    #[inline(always)]
    fn term(&self, term: usize) -> &[[f32; N]] {
        let strips = self.width.div_ceil(N);
        &self.values[self.start..].as_chunks().0[term * strips..][..strips]
    }

    #[inline(always)]
    fn term_mut(&mut self, term: usize) -> &mut [[f32; N]] {
        let strips = self.width.div_ceil(N);
        &mut self.values[self.start..].as_chunks_mut().0[term * strips..][..strips]
    }

    /// Starts loading the weights of a row's first terms. A short row is over before the CPU could
    /// overlap their cache misses by itself.
    #[inline(always)]
    pub fn prefetch(&self, row: Row) {
        let (first, stride) = (self.values[self.start..].as_ptr(), self.width.next_multiple_of(N));
        for &entry in row.entries().iter().take(if N > 1 { 32 } else { 0 }) {
            prefetch(first.wrapping_add(column(entry) * stride));
        }
    }

    /// Sets `products` to the row times the matrix.
    #[inline(always)]
    pub fn multiply<S: Simd>(&self, simd: S, row: Row, products: &mut [f32]) {
        if N == 16 && self.width > N {
            return self.multiply_strips(simd, row, products);
        }
        let terms = self.values[self.start..].as_chunks().0;
        let add = |sum: &mut [f32; N], entry: u32| {
            add_scaled(sum, value(self.damped, entry), &terms[column(entry)]);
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
        add_scaled(&mut even, 1.0, &odd);
        let mut sums = [0.0; N];
        add_scaled(&mut sums, row.scale(), &even);
        products.copy_from_slice(&sums[..products.len()]);
    }

    /// A matrix with several strips misses the cache, so each term's strips are fetched together
    /// and early.
    #[inline(always)]
    fn multiply_strips<S: Simd>(&self, simd: S, row: Row, products: &mut [f32]) {
        products.fill(0.0);
        let (whole, rest) = products.split_at_mut((self.width - 1) / N * N);
        let (sums, mut last_sum, entries) = (whole.as_chunks_mut().0, [0.0; N], row.entries());
        for (at, &entry) in entries.iter().enumerate() {
            if let Some(&later) = entries.get(at + AHEAD) {
                self.term(column(later)).iter().for_each(|strip| prefetch(strip.as_ptr()));
            }
            let (x, strips) = (row.scale() * value(self.damped, entry), self.term(column(entry)));
            add_scaled_strips(simd, sums, x, strips);
            add_scaled(&mut last_sum, x, &strips[strips.len() - 1]);
        }
        rest.copy_from_slice(&last_sum[..rest.len()]);
    }

    /// For each term of the row, adds `steps` times its value and its own row of `factors`.
    /// The width must be at most `N`.
    #[inline(always)]
    pub fn add_by_lane(&mut self, row: Row, steps: &[f32; N], factors: &Self) {
        let terms = self.values[self.start..].as_chunks_mut().0;
        let factors: &[[f32; N]] = factors.values[factors.start..].as_chunks().0;
        for &entry in row.entries() {
            let mut scaled = factors[column(entry)];
            for lane in 0..N {
                scaled[lane] *= steps[lane];
            }
            add_scaled(&mut terms[column(entry)], row.scale() * value(self.damped, entry), &scaled);
        }
    }

    /// The squares of the row's values times the matrix, whose width must be at most `N`.
    #[inline(always)]
    pub fn multiply_squares(&self, row: Row) -> [f32; N] {
        let (terms, mut sums) = (self.values[self.start..].as_chunks().0, [0.0; N]);
        row.for_each_square(self.damped, |term, square| {
            add_scaled(&mut sums, square, &terms[term]);
        });
        sums
    }

    /// For each term of the row, adds `steps` times its value and its `factor`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        row: Row,
        steps: &[f32],
        factor: impl Fn(usize) -> f32,
    ) {
        let damped = self.damped;
        let (whole, rest) = steps.split_at(if N == 16 { (self.width - 1) / N * N } else { 0 });
        let mut last = [0.0; N];
        last[..rest.len()].copy_from_slice(rest);
        let (whole, all) = (whole.as_chunks().0, self.values[self.start..].as_chunks_mut().0);
        for &entry in row.entries() {
            let x = row.scale() * value(damped, entry) * factor(column(entry));
            let strips = &mut all[column(entry) * (whole.len() + 1)..][..=whole.len()];
            add_scaled_strips(simd, strips, x, whole);
            add_scaled(&mut strips[whole.len()], x, &last);
        }
    }
}

/// For strips of 16. Left to itself, the compiler would vectorize across the strips, with gathers
/// that take many times as long.
#[inline(always)]
fn add_scaled_strips<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [[f32; N]],
    x: f32,
    values: &[[f32; N]],
) {
    for (sums, values) in sums.iter_mut().zip(values) {
        (f32x16::from_slice(simd, sums) + f32x16::from_slice(simd, values) * x).store_slice(sums);
    }
}

#[inline(always)]
fn add_scaled<const N: usize>(sums: &mut [f32; N], x: f32, values: &[f32; N]) {
    // On a copy, so that the compiler need not fear that the two overlap.
    let mut new = *sums;
    for lane in 0..N {
        new[lane] += x * values[lane];
    }
    *sums = new;
}
