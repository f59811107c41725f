//! Multinomial naive Bayes with add-one smoothing, for every prefix of a ranking at once.
//!
//! A document's score for a class is Σ x log(tf + 1) − (Σ x) log Σ (tf + 1) + log prior, summed
//! over the model's terms. Every sum only grows with the prefix, so one pass over a document, adding
//! each term to the first prefix that has it, serves all the models. A class that lacks a term gets
//! log 1 from it, so the weights are as sparse as the counts. With this, `evaluate`'s default grid on
//! film reviews takes a seventh of the time that it takes with scikit-learn's `MultinomialNB`.

use std::hint::select_unpredictable;

use num_traits::AsPrimitive;

use super::PatternsView;
use crate::collections::slices::extend_if;
use crate::error::Result;
use crate::matrix::CsrView;
use crate::runtime::workers::Workers;

const ROWS_PER_JOB: usize = 1024;
/// A pattern gets a dense row of weights unless its zeros exceed half of the row by more than this.
const SPARE_ZEROS: usize = 6;
/// The counts whose logarithms are looked up.
const SMALL_COUNTS: usize = 256;
const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Term {
    /// 1 more than the first prefix that has the term, or 0 if none does.
    prefix: u32,
    /// The term's row of `weights`, or `NO_ROW` if its cells are read instead.
    row: u32,
}

pub struct NestedBayes<'a> {
    patterns: PatternsView<'a>,
    /// For each column.
    terms: Vec<Term>,
    /// Rows of log(tf + 1) in each class, and then a 1, so that the same loop also sums Σ x.
    weights: Vec<f64>,
    small_weights: Vec<f64>,
    /// For each prefix, log Σ (tf + 1) in each class.
    totals: Vec<f64>,
    priors: Vec<f64>,
}

impl<'a> NestedBayes<'a> {
    /// A model of the first `size` of `ranking` for each of the ascending `sizes`, the last of
    /// which is all of them.
    pub fn new(
        patterns: PatternsView<'a>,
        ranking: &[isize],
        sizes: &[usize],
        n_docs: &[i64],
    ) -> Self {
        let all = (n_docs.iter().sum::<i64>() as f64).ln();
        let mut model = Self {
            patterns,
            terms: vec![Term::default(); patterns.term_patterns.len()],
            weights: Vec::new(),
            small_weights: (1..=SMALL_COUNTS).map(|smoothed| (smoothed as f64).ln()).collect(),
            totals: Vec::new(),
            priors: n_docs.iter().map(|&n| (n as f64).ln() - all).collect(),
        };
        let (mut rows, mut sums) = (vec![NO_ROW; patterns.n_patterns()], vec![0; n_docs.len()]);
        let mut start = 0;
        for (prefix, &size) in (1..).zip(sizes) {
            for &column in &ranking[start..size] {
                let pattern = patterns.term_patterns[column as usize] as usize;
                for at in patterns.cells(pattern) {
                    sums[usize::from(patterns.classes[at])] += patterns.tf.get(at);
                }
                if rows[pattern] == NO_ROW {
                    rows[pattern] = model.add_row(pattern);
                }
                model.terms[column as usize] = Term { prefix, row: rows[pattern] };
            }
            model.totals.extend(sums.iter().map(|sum| ((sum + size as u64) as f64).ln()));
            start = size;
        }
        model
    }

    fn add_row(&mut self, pattern: usize) -> u32 {
        let (cells, width) = (self.patterns.cells(pattern), self.priors.len() + 1);
        if cells.len() + SPARE_ZEROS < width / 2 {
            return NO_ROW;
        }
        let start = self.weights.len();
        self.weights.resize(start + width - 1, 0.0);
        self.weights.push(1.0);
        for at in cells {
            self.weights[start + usize::from(self.patterns.classes[at])] = self.weight(at);
        }
        (start / width) as u32
    }

    #[inline(always)]
    fn weight(&self, cell: usize) -> f64 {
        let count = self.patterns.tf.get(cell);
        self.small_weights.get(count as usize).copied().unwrap_or_else(|| ((count + 1) as f64).ln())
    }

    /// Each row's class under each model, rows × sizes. A tie goes to the first class.
    pub fn predict<I: AsPrimitive<usize> + Sync>(
        &self,
        matrix: CsrView<I, i32>,
        workers: &Workers,
    ) -> Result<Vec<u16>> {
        let n_models = self.totals.len() / self.priors.len();
        let mut classes = vec![0; (matrix.indptr.len() - 1) * n_models];
        let jobs = (0..).step_by(ROWS_PER_JOB).zip(classes.chunks_mut(ROWS_PER_JOB * n_models));
        workers.map(jobs.collect(), |(first, classes)| {
            // A constant width unrolls the inner loop, for the usual numbers of classes.
            match self.priors.len() + 1 {
                3 => self.predict_with(3, matrix, first, classes),
                4 => self.predict_with(4, matrix, first, classes),
                6 => self.predict_with(6, matrix, first, classes),
                11 => self.predict_with(11, matrix, first, classes),
                width => self.predict_with(width, matrix, first, classes),
            }
            Ok(())
        })?;
        Ok(classes)
    }

    #[inline(always)]
    fn predict_with<I: AsPrimitive<usize> + Sync>(
        &self,
        width: usize,
        matrix: CsrView<I, i32>,
        first_row: usize,
        classes: &mut [u16],
    ) {
        let n_models = self.totals.len() / (width - 1);
        let mut sums = vec![0.0; n_models * width];
        let (mut running, mut found) = (vec![0.0; width], Vec::new());
        for (row, classes) in (first_row..).zip(classes.chunks_exact_mut(n_models)) {
            sums.fill(0.0);
            running.fill(0.0);
            let entries = matrix.row(row).map(|(at, count)| (self.terms[at], at as u32, count));
            found.clear();
            extend_if(&mut found, entries.map(|entry| (entry, entry.0.prefix != 0)));
            for &(term, column, count) in &found {
                let sums = &mut sums[(term.prefix as usize - 1) * width..][..width];
                if term.row == NO_ROW {
                    self.add_cells(sums, column as usize, count.into());
                } else {
                    let weights = &self.weights[term.row as usize * width..][..width];
                    add_scaled(sums, weights, count.into());
                }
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

    #[inline(never)]
    fn add_cells(&self, sums: &mut [f64], column: usize, count: f64) {
        for at in self.patterns.cells(self.patterns.term_patterns[column] as usize) {
            sums[usize::from(self.patterns.classes[at])] += count * self.weight(at);
        }
        sums[sums.len() - 1] += count;
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f64], weights: &[f64], factor: f64) {
    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += factor * weight);
}
