//! Text to decision values, with no matrix in between.

use fearless_simd::dispatch;

use super::weights::with_strip_width;
use super::{DAMPED, count_words, length_scale};
use crate::batch::Source;
use crate::error::Result;
use crate::matrix::{DocumentSink, Scratch, Transformer, count_runs};
use crate::runtime::workers::Workers;

pub struct Predictor {
    transformer: Transformer,
    /// A row for each term, then the intercepts, and padding for the last vector load.
    weights: Vec<f32>,
    terms: usize,
    width: usize,
}

/// The terms found in each document, by column, and their values.
#[derive(Default)]
pub struct Matches {
    /// The number of terms in each document.
    pub sizes: Vec<u32>,
    pub columns: Vec<u32>,
    pub counts: Vec<u32>,
    pub values: Vec<f64>,
}

impl Predictor {
    /// `weights` has `width` columns, a row for each term, and a last row of intercepts.
    pub fn new(transformer: Transformer, weights: &[f32], width: usize) -> Self {
        let terms = weights.len() / width - 1;
        Self { transformer, weights: [weights, &[0.0; 16]].concat(), terms, width }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Each document's `width` decision values and, if asked to `explain`, its terms.
    pub fn decide(
        &self,
        source: &dyn Source,
        explain: bool,
        workers: &Workers,
    ) -> Result<(Vec<f64>, Matches)> {
        let sink = || Decider {
            model: self,
            scratch: Scratch::default(),
            columns: Vec::new(),
            seen: vec![0; self.terms],
            values: Vec::new(),
            decisions: Vec::new(),
            matches: explain.then(Matches::default),
        };
        let (mut decisions, mut all) = (Vec::new(), Matches::default());
        for (block, matches) in self.transformer.scan(source, sink, workers)? {
            decisions.extend(block);
            all.sizes.extend(matches.sizes);
            all.columns.extend(matches.columns);
            all.counts.extend(matches.counts);
            all.values.extend(matches.values);
        }
        Ok((decisions, all))
    }
}

struct Decider<'a> {
    model: &'a Predictor,
    scratch: Scratch,
    /// The column of each occurrence of a term in the document.
    columns: Vec<u32>,
    /// Each term's count. All are 0 between documents.
    seen: Vec<u8>,
    /// For each of `columns`: the term's value at its first occurrence, and 0 at the others.
    values: Vec<f64>,
    decisions: Vec<f64>,
    matches: Option<Matches>,
}

impl Decider<'_> {
    #[inline(always)]
    fn decide<const N: usize>(&mut self, scale: f64) {
        let Predictor { weights, terms, width, .. } = self.model;
        for &column in &self.columns {
            self.seen[column as usize] = self.seen[column as usize].saturating_add(1);
        }
        let (damped, seen) = (&*DAMPED, &mut self.seen[..]);
        let value = |&column: &u32| damped[usize::from(std::mem::take(&mut seen[column as usize]))];
        self.values.clear();
        self.values.extend(self.columns.iter().map(value));
        for first in (0..*width).step_by(N) {
            // Lanes past the width add up other terms' weights, and are thrown away.
            let mut sums = [0.0; N];
            for (&column, value) in self.columns.iter().zip(&self.values) {
                let weights = &weights[column as usize * width + first..][..N];
                sums = std::array::from_fn(|lane| sums[lane] + value * f64::from(weights[lane]));
            }
            let intercepts = &weights[terms * width..][first..*width];
            let sums = sums.iter().zip(intercepts);
            self.decisions.extend(sums.map(|(sum, &intercept)| scale * sum + f64::from(intercept)));
        }
    }
}

impl DocumentSink for Decider<'_> {
    type Output = (Vec<f64>, Matches);

    fn add(&mut self, ids: &[u32], nodes: &[u32]) {
        self.columns.clear();
        self.model.transformer.vocabulary().find(ids, nodes, &mut self.scratch, &mut self.columns);
        let scale = length_scale(count_words(ids));
        let level = crate::runtime::simd::level();
        with_strip_width!(self.model.width, N => dispatch!(level, _ => self.decide::<N>(scale)));
        if let Some(matches) = &mut self.matches {
            self.columns.sort_unstable();
            let mut runs = vec![(0, 0); self.columns.len()];
            let size = count_runs(&self.columns, |run, column, count| runs[run] = (column, count));
            for &(column, count) in &runs[..size] {
                matches.columns.push(column);
                matches.counts.push(count);
                matches.values.push(scale * DAMPED[(count as usize).min(DAMPED.len() - 1)]);
            }
            matches.sizes.push(size as u32);
        }
    }

    fn finish(&mut self) -> Result<Self::Output> {
        let matches = self.matches.as_mut().map(std::mem::take).unwrap_or_default();
        Ok((std::mem::take(&mut self.decisions), matches))
    }
}
