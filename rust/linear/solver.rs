//! Logistic regression by stochastic dual coordinate ascent (Shalev-Shwartz and Zhang, 2013).
//!
//! At the optimum, each weight is its prior variance times the sum, over the rows, of the term's
//! value times the row's residual (its class minus its predicted probability). The solver keeps
//! that equation true throughout, and searches for the residuals. Each row has its own estimate `q`
//! of its probability, which starts at its class, so all residuals and weights start at 0. A visit
//! moves `q` towards the probability `p` that the weights predict, and updates the weights to
//! match. When `q = p` in every row, the weights are the optimum.
//!
//! For example, take one row of class 1, with one term of value 1 and variance 1, and no intercept:
//!
//! | Visit | `p` before | `q` after | Residual `1 - q`, and weight |
//! |-------|------------|-----------|------------------------------|
//! | 1     | 0.500      | 0.600     | 0.400                        |
//! | 2     | 0.599      | 0.599     | 0.401                        |
//!
//! Real data take a handful of passes, a page of rows at a time, with no learning rate to choose.

use fearless_simd::dispatch;

use super::rows::{Row, TrainingRows, column, decode_rows};
use super::weights::{WeightMatrix, damped, value, with_strip_width};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// Reached only with far too little regularization for the data.
const MOST_PASSES: usize = 1000;
/// For judging whether the work is worth starting threads.
const USUAL_PASSES: usize = 10;

/// Minimizes the log loss, under a normal prior on the weights with mean 0.
pub struct Problem<'a> {
    /// The prior's variance for each term, then for the intercept. scikit-learn calls it `C`.
    pub variances: &'a [f32],
    /// The covariance of one term's weights among the outputs, `width` × `width`.
    pub coupling: &'a [f32],
    /// An output for each class, or with two classes one, for the second.
    pub width: usize,
    /// The duality gap to stop at, in nats a row: roughly, how far `q` is from `p`.
    pub tolerance: f32,
}

struct Solver<'a, const N: usize> {
    problem: &'a Problem<'a>,
    weights: WeightMatrix<N>,
    intercepts: Vec<f32>,
    /// The decision values of the row being visited.
    outputs: Vec<f32>,
    /// Its `q - p` for each output, which is the direction in which its residual moves.
    direction: Vec<f32>,
    /// The coupling times `direction`, which is the direction in which the weights move.
    coupled: Vec<f32>,
}

pub struct Solution {
    /// A row for each term, and a last one of intercepts.
    pub weights: Vec<f32>,
    /// A row for each training row.
    pub residuals: Vec<f32>,
    /// False if the passes ran out before the tolerance was met.
    pub converged: bool,
}

impl TrainingRows {
    /// Solves the problems in parallel, each on one thread.
    pub fn solve_each(&self, problems: Vec<Problem>, workers: &Workers) -> Result<Vec<Solution>> {
        let values: usize = self.pages.iter().map(|page| page.values.len()).sum();
        let workers = &workers.sized_for(USUAL_PASSES * values);
        workers.map(problems, |problem| self.solve(&problem, workers))
    }

    fn solve(&self, problem: &Problem, workers: &Workers) -> Result<Solution> {
        let (mut reservation, width) = (self.memory.reserve(), problem.width);
        let bytes = 4 * ((width + 1) * self.n_rows + 3 * width * self.n_columns);
        let remedy = "Raise memory_limit, lower k, or use fewer classes.";
        reservation.resize(bytes, "the weights and each row's residuals", remedy)?;
        let mut residuals = vec![0.0; self.n_rows * width];
        let mut weights = vec![0.0; self.n_columns * width];
        let converged = with_strip_width!(width, N => {
            let mut solver = Solver::<N>::new(problem, self.n_columns);
            let level = crate::runtime::simd::level();
            let converged = dispatch!(level, _ => solver.run(self, &mut residuals, workers))?;
            solver.weights.add_to(&mut weights);
            weights.extend(solver.intercepts);
            converged
        });
        Ok(Solution { weights, residuals, converged })
    }
}

impl<'a, const N: usize> Solver<'a, N> {
    fn new(problem: &'a Problem<'a>, terms: usize) -> Self {
        let [intercepts, outputs, direction, coupled] = [(); 4].map(|()| vec![0.0; problem.width]);
        let weights = WeightMatrix::zeros(terms, problem.width);
        Self { problem, weights, intercepts, outputs, direction, coupled }
    }

    /// Returns whether it converged.
    #[inline(always)]
    fn run(
        &mut self,
        training: &TrainingRows,
        residuals: &mut [f32],
        workers: &Workers,
    ) -> Result<bool> {
        let (width, mut buffer) = (self.problem.width, Vec::new());
        let mut squared_norms = vec![0.0; training.n_rows];
        // Rows that always come in one order converge far more slowly.
        let mut random = fastrand::Rng::with_seed(0);
        let mut pages: Vec<_> = training.pages.iter().collect();
        for pass in 0..MOST_PASSES {
            let mut gap = 0.0;
            random.shuffle(&mut pages);
            for (turn, page) in pages.iter().enumerate() {
                workers.check()?;
                let mut rows: Vec<_> =
                    (page.first..).zip(decode_rows(page.values.read(&mut buffer)?)).collect();
                random.shuffle(&mut rows);
                // Decoding a page waits on each row's length in turn, so every visit prefetches a
                // share of the next page.
                let following = &pages[(turn + 1) % pages.len()].values;
                let share = following.len().div_ceil(rows.len());
                for (at, &(number, row)) in rows.iter().enumerate() {
                    following.prefetch(at * share..(at + 1) * share);
                    if pass == 0 {
                        squared_norms[number] = self.squared_norm(row);
                    }
                    let residual = &mut residuals[number * width..][..width];
                    gap += f64::from(self.visit(row, squared_norms[number], residual));
                }
            }
            if gap <= f64::from(self.problem.tolerance) * training.n_rows as f64 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The row's squared norm under the prior: how far its outputs move if its residual moves by 1.
    #[inline(always)]
    fn squared_norm(&self, row: Row) -> f32 {
        let (variances, damped) = (self.problem.variances, damped());
        let square = |&entry: &u32| value(damped, entry).powi(2) * variances[column(entry)];
        let terms: f32 = row.entries().iter().map(square).sum();
        terms * row.scale().powi(2) + variances[variances.len() - 1]
    }

    /// Improves one row's residual, and returns about what the row added to the duality gap.
    #[inline(always)]
    fn visit(&mut self, row: Row, squared_norm: f32, residual: &mut [f32]) -> f32 {
        self.weights.multiply(row, &mut self.outputs);
        self.outputs.iter_mut().zip(&self.intercepts).for_each(|(output, b)| *output += b);
        let curvature = self.find_direction(row.class as usize, residual);
        if curvature < self.problem.tolerance / 16.0 {
            return curvature / 2.0;
        }
        self.couple();
        let length: f32 = self.direction.iter().zip(&self.coupled).map(|(a, b)| a * b).sum();
        // The curvature is a lower bound along the way, so this step never overshoots.
        let step = curvature / (curvature + squared_norm * length);
        residual.iter_mut().zip(&self.direction).for_each(|(r, x)| *r += step * x);
        self.coupled.iter_mut().for_each(|x| *x *= step);
        let variances = self.problem.variances;
        let of_intercept = variances[variances.len() - 1];
        self.intercepts.iter_mut().zip(&self.coupled).for_each(|(b, x)| *b += of_intercept * x);
        self.weights.add(row, &self.coupled, |term| variances[term]);
        curvature / 2.0
    }

    /// Sets `direction` to `q - p`, and returns a lower bound on the entropy's curvature between
    /// `q` and `p`.
    #[inline(always)]
    fn find_direction(&mut self, class: usize, residual: &[f32]) -> f32 {
        let chi_square = |q: f32, p: f32| (q - p).powi(2) / q.max(p).max(f32::MIN_POSITIVE);
        let (curvature, distance) = if N == 1 {
            let (q, p) = (class as f32 - residual[0], 1.0 / (1.0 + (-self.outputs[0]).exp()));
            self.direction[0] = q - p;
            (chi_square(q, p) + chi_square(1.0 - q, 1.0 - p), 2.0 * (q - p))
        } else {
            let highest = self.outputs.iter().fold(f32::MIN, |a, &b| a.max(b));
            self.outputs.iter_mut().for_each(|output| *output = (*output - highest).exp());
            let share = self.outputs.iter().sum::<f32>().recip();
            let (mut curvature, mut distance) = (0.0, 0.0);
            for (output, direction) in self.direction.iter_mut().enumerate() {
                let (q, p) =
                    (f32::from(output == class) - residual[output], self.outputs[output] * share);
                *direction = q - p;
                curvature += chi_square(q, p);
                distance += direction.abs();
            }
            (curvature, distance)
        };
        // Pinsker's inequality is the better bound where the two are far apart.
        curvature.max(distance * distance)
    }

    /// Sets `coupled` to the coupling times `direction`.
    #[inline(always)]
    fn couple(&mut self) {
        self.coupled.fill(0.0);
        for (row, x) in self.problem.coupling.chunks(self.problem.width).zip(&self.direction) {
            self.coupled.iter_mut().zip(row).for_each(|(sum, m)| *sum += m * x);
        }
    }
}
