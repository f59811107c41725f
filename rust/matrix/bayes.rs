//! Multinomial naive Bayes with add-one smoothing, for every prefix of a ranking at once.
//!
//! A document's score for a class is Σ x log(tf + 1) − (Σ x) log Σ (tf + 1) + log prior, summed
//! over the model's terms. Every sum only grows with the prefix, so one pass over a document, adding
//! each term to the first prefix that has it, serves all the models.

use std::hint::select_unpredictable;

use super::view::{CsrView, IndexType};
use crate::collections::slices::extend_if;
use crate::error::Result;
use crate::runtime::workers::Workers;

const ROWS_PER_JOB: usize = 4096;

pub struct NestedBayes<'a, I> {
    matrix: CsrView<'a, I, i32>,
    /// For each column, its term's place in the ranking from 1, or 0 if no model has it.
    places: Vec<u32>,
    /// For each term, the first prefix that has it.
    prefixes: Vec<u32>,
    /// For each term, log(tf + 1) in each class, and then a 1, so that the same loop also sums Σ x.
    weights: Vec<f64>,
    /// For each prefix, log Σ (tf + 1) in each class.
    totals: Vec<f64>,
    priors: Vec<f64>,
}

impl<'a, I: IndexType> NestedBayes<'a, I> {
    /// A model of the first `size` of `terms` for each of the ascending `sizes`, the last of which
    /// is all of them. `tf` is classes × columns.
    pub fn new(
        matrix: CsrView<'a, I, i32>,
        terms: &[isize],
        sizes: &[usize],
        tf: &[i64],
        n_docs: &[i64],
    ) -> Self {
        let (mut prefixes, mut weights) = (Vec::new(), Vec::new());
        let (mut sums, mut totals) = (vec![0.0; n_docs.len()], Vec::new());
        for (prefix, &size) in sizes.iter().enumerate() {
            for &term in &terms[prefixes.len()..size] {
                for (sum, tf) in sums.iter_mut().zip(tf.chunks(matrix.columns)) {
                    let smoothed = (tf[term as usize] + 1) as f64;
                    *sum += smoothed;
                    weights.push(smoothed.ln());
                }
                weights.push(1.0);
                prefixes.push(prefix as u32);
            }
            totals.extend(sums.iter().map(|sum| sum.ln()));
        }
        let all = (n_docs.iter().sum::<i64>() as f64).ln();
        let priors = n_docs.iter().map(|&n| (n as f64).ln() - all).collect();
        Self { matrix, places: matrix.places(terms), prefixes, weights, totals, priors }
    }

    /// Each row's class under each model, rows × sizes. A tie goes to the first class.
    pub fn predict(&self, rows: &[isize], workers: &Workers) -> Result<Vec<u16>> {
        let n_models = self.totals.len() / self.priors.len();
        let mut classes = vec![0; rows.len() * n_models];
        let jobs = rows.chunks(ROWS_PER_JOB).zip(classes.chunks_mut(ROWS_PER_JOB * n_models));
        workers.map(jobs.collect(), |(rows, classes)| {
            // A constant width unrolls the inner loop, for the usual numbers of classes.
            match self.priors.len() + 1 {
                3 => self.predict_with(3, rows, classes),
                4 => self.predict_with(4, rows, classes),
                6 => self.predict_with(6, rows, classes),
                11 => self.predict_with(11, rows, classes),
                width => self.predict_with(width, rows, classes),
            }
            Ok(())
        })?;
        Ok(classes)
    }

    #[inline(always)]
    fn predict_with(&self, width: usize, rows: &[isize], classes: &mut [u16]) {
        let n_models = classes.len() / rows.len();
        let mut sums = vec![0.0; n_models * width];
        let (mut running, mut found) = (vec![0.0; width], Vec::new());
        for (&row, classes) in rows.iter().zip(classes.chunks_exact_mut(n_models)) {
            sums.fill(0.0);
            running.fill(0.0);
            let entries = self.matrix.row(row as usize);
            let entries = entries.map(|(column, count)| (self.places[column], count));
            found.clear();
            extend_if(&mut found, entries.map(|entry| (entry, entry.0 != 0)));
            for &(place, count) in &found {
                let place = place as usize - 1;
                let sums = &mut sums[self.prefixes[place] as usize * width..][..width];
                add_scaled(sums, &self.weights[place * width..][..width], count.into());
            }
            let models = sums.chunks_exact(width).zip(self.totals.chunks_exact(width - 1));
            for ((sums, totals), class) in models.zip(classes) {
                add_scaled(&mut running, sums, 1.0);
                let (mut highest, mut best) = (f64::NEG_INFINITY, 0);
                for (number, (total, prior)) in totals.iter().zip(&self.priors).enumerate() {
                    let score = running[number] - running[width - 1] * total + prior;
                    best = select_unpredictable(score > highest, number, best);
                    highest = if score > highest { score } else { highest };
                }
                *class = best as u16;
            }
        }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f64], weights: &[f64], factor: f64) {
    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
}
