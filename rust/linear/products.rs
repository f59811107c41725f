//! Products of the training rows' matrix `X` with dense arrays, which are row-major.

use fearless_simd::dispatch;

use super::rows::{Page, TrainingRows, column, decode_rows};
use super::weights::{WeightMatrix, damped, value, with_strip_width};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// Sums over rows are made in this many parts, not one a thread, so that rounding is repeatable.
const PARTS: usize = 4;

impl Page {
    /// The page's rows times a `matrix` of `width` columns.
    pub fn multiply<const N: usize>(
        &self,
        matrix: &WeightMatrix<N>,
        width: usize,
        buffer: &mut Vec<u32>,
    ) -> Result<Vec<f32>> {
        let mut products = vec![0.0; self.rows * width];
        let stored = self.values.read(buffer)?;
        let rows = decode_rows(&stored).zip(products.chunks_mut(width));
        dispatch!(crate::runtime::simd::level(), simd => for (row, products) in rows {
            matrix.multiply(simd, row, products);
        });
        Ok(products)
    }
}

impl TrainingRows {
    /// `X weights`, for `weights` of `width` columns.
    pub fn multiply(&self, weights: &[f32], width: usize, workers: &Workers) -> Result<Vec<f32>> {
        with_strip_width!(width, N => {
            let matrix = WeightMatrix::<N>::new(weights, width);
            let parts = workers.map_with(self.pages.iter().collect(), Vec::new, |buffer, page| {
                page.multiply(&matrix, width, buffer)
            })?;
            Ok(parts.concat())
        })
    }

    /// `X' values`, over as many rows as `values` has.
    pub fn correlate(&self, values: &[f32], width: usize, workers: &Workers) -> Result<Vec<f32>> {
        let mut sums = vec![0.0; self.n_columns * width];
        with_strip_width!(width, N => {
            let matrices = workers.map(self.parts(values.len() / width), |pages| {
                let mut matrix = WeightMatrix::<N>::zeros(self.n_columns, width);
                let mut buffer = Vec::new();
                for page in pages {
                    workers.check()?;
                    let values = values[page.first * width..].chunks(width);
                    let stored = page.values.read(&mut buffer)?;
                    let rows = decode_rows(&stored).zip(values);
                    dispatch!(crate::runtime::simd::level(), simd => for (row, values) in rows {
                        matrix.add(simd, row, values, |_| 1.0);
                    });
                }
                Ok(matrix)
            })?;
            for matrix in matrices {
                matrix.add_to(&mut sums);
            }
        });
        Ok(sums)
    }

    /// `X' diag(weights) X`, over as many rows as there are `weights`.
    pub fn gram(&self, weights: &[f32], workers: &Workers) -> Result<Vec<f32>> {
        let (n, damped) = (self.n_columns, damped());
        // Each pair of a row's entries is added once, on whichever side of the diagonal it falls.
        let halves = workers.map(self.parts(weights.len()), |pages| {
            let (mut half, mut buffer) = (vec![0.0; n * n], Vec::new());
            for page in pages {
                workers.check()?;
                for (row, weight) in
                    decode_rows(&page.values.read(&mut buffer)?).zip(&weights[page.first..])
                {
                    for (at, &entry) in row.entries().iter().enumerate() {
                        let x = weight * row.scale() * row.scale() * value(damped, entry);
                        let sums = &mut half[column(entry) * n..][..n];
                        for &other in &row.entries()[at..] {
                            sums[column(other)] += x * value(damped, other);
                        }
                    }
                }
            }
            Ok(half)
        })?;
        let mut gram = vec![0.0; n * n];
        for half in halves {
            gram.iter_mut().zip(half).for_each(|(sum, x)| *sum += x);
        }
        for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
            gram[i * n + j] += gram[j * n + i];
            gram[j * n + i] = gram[i * n + j];
        }
        Ok(gram)
    }

    fn parts(&self, n_rows: usize) -> Vec<&[Page]> {
        let pages = self.pages_up_to(n_rows);
        pages.chunks(pages.len().div_ceil(PARTS).max(1)).collect()
    }
}
