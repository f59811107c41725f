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

use fearless_simd::{Simd, dispatch};

use super::rows::{Row, TrainingRows};
use super::schedule::Schedule;
use super::weights::{WeightMatrix, damped, with_strip_width};
use crate::error::Result;
use crate::runtime::simd::{prefetch, prefetch_lines};
use crate::runtime::workers::Workers;

/// Reached only with far too little regularization for the data.
const MOST_PASSES: usize = 1000;
/// For judging whether the work is worth starting threads.
const USUAL_PASSES: usize = 10;

/// Minimizes the log loss, under a normal prior on the weights with mean 0.
pub struct Problem<'a> {
    pub rows: &'a TrainingRows,
    /// The prior's variance for each term, or terms × `width` with tags. scikit-learn calls it `C`.
    pub variances: &'a [f32],
    pub intercept_variance: f32,
    /// The covariance of one term's weights among the outputs, `width` × `width`.
    pub coupling: &'a [f32],
    /// An output for each class or tag. Two classes have one, for the second.
    pub width: usize,
    /// Classes × `width`: whether a class, which is then a set of tags, has each tag. Each of at
    /// most 16 tags is a regression of its own, with no coupling. If this is empty, the outputs
    /// share a softmax.
    pub tags: &'a [bool],
    /// Rows × `width`, or empty: the decisions of an earlier model, which this one adds to.
    pub baseline: &'a [f32],
    /// Multiplies the weight of each class's rows. With tags, there are two for each: for the rows
    /// without it and those with it. Empty if all are 1.
    pub class_weights: &'a [f32],
    /// The duality gap to stop at, in nats a row: roughly, how far `q` is from `p`.
    pub tolerance: f32,
    pub wanted: Wanted<'a>,
}

/// What to keep of a solved problem. Each has a column for each output.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// A row for each term, and a last one of intercepts.
    Weights,
    /// For each training row, its one-hot class minus its predicted probabilities.
    Residuals,
    /// The decision values of other rows with the same columns.
    Decisions(&'a TrainingRows),
}

struct Solver<'a, const N: usize> {
    problem: &'a Problem<'a>,
    weights: WeightMatrix<N>,
    /// With tags, the prior's variances in the layout of the weights.
    tag_variances: Option<WeightMatrix<N>>,
    intercepts: Vec<f32>,
    /// The decision values of the row being visited.
    outputs: Vec<f32>,
    /// Its `q - p` for each output, which is the direction in which its residual moves.
    direction: Vec<f32>,
    /// The coupling times `direction`, which is the direction in which the weights move.
    coupled: Vec<f32>,
    /// The coupling's diagonal, if it has nothing else. That saves most of the work with very many
    /// classes.
    diagonal: Option<Vec<f32>>,
}

pub struct Solution {
    pub values: Vec<f32>,
    /// False if the passes ran out before the tolerance was met.
    pub converged: bool,
}

impl Problem<'_> {
    /// Solves each problem on one thread, as many at once as there is room for.
    pub fn solve_each(problems: &[Self], workers: &Workers) -> Result<Vec<Solution>> {
        let pages = problems.iter().flat_map(|problem| &problem.rows.pages);
        let values: usize = pages.map(|page| page.values.len()).sum();
        let workers = &workers.sized_for(USUAL_PASSES * values);
        let room = |problem: &Self| problem.rows.memory.free() / 2 / problem.bytes().max(1);
        let at_once = match problems.iter().map(room).min() {
            Some(room) if room < workers.threads() => room.max(1),
            _ => usize::MAX,
        };
        let mut solutions = Vec::new();
        for problems in problems.chunks(at_once) {
            solutions.extend(workers.map(problems.iter().collect(), |x| x.solve(workers))?);
        }
        Ok(solutions)
    }

    fn bytes(&self) -> usize {
        let padded = with_strip_width!(self.width, N => self.width.next_multiple_of(N));
        let copies = if self.tags.is_empty() { 1 } else { 2 };
        let values = (self.width + 1) * self.rows.n_rows + padded * self.rows.n_columns;
        4 * copies * values + Schedule::BYTES_PER_ROW * self.rows.n_rows
    }

    fn solve(&self, workers: &Workers) -> Result<Solution> {
        let (mut reservation, width) = (self.rows.memory.reserve(), self.width);
        let remedy = "Raise memory_limit, lower k, or use fewer classes.";
        reservation.resize(self.bytes(), "the weights and each row's residuals", remedy)?;
        let mut residuals = vec![0.0; self.rows.n_rows * width];
        with_strip_width!(width, N => {
            let mut solver = Solver::<N>::new(self);
            let level = crate::runtime::simd::level();
            let converged = dispatch!(level, simd => solver.run(simd, &mut residuals, workers))?;
            Ok(Solution { values: solver.finish(residuals)?, converged })
        })
    }
}

impl<'a, const N: usize> Solver<'a, N> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let width = problem.width;
        let [intercepts, outputs, direction, coupled] = [(); 4].map(|()| vec![0.0; width]);
        let weights = WeightMatrix::zeros(problem.rows.n_columns, width);
        let is_uncoupled = problem.coupling.iter().filter(|&&x| x != 0.0).count() == width;
        let diagonal = problem.coupling.iter().copied().step_by(width + 1);
        let diagonal = is_uncoupled.then(|| diagonal.collect());
        let has_tags = !problem.tags.is_empty();
        let tag_variances = has_tags.then(|| WeightMatrix::new(problem.variances, width));
        Self { problem, weights, tag_variances, intercepts, outputs, direction, coupled, diagonal }
    }

    /// Returns whether it converged.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, residuals: &mut [f32], workers: &Workers) -> Result<bool> {
        let (training, width, mut buffer) = (self.problem.rows, self.problem.width, Vec::new());
        let n_norms = if self.tag_variances.is_some() { width } else { 1 };
        let mut squared_norms = vec![0.0; training.n_rows * n_norms];
        // Rows that always come in one order converge far more slowly.
        let mut random = fastrand::Rng::with_seed(0);
        let mut pages: Vec<_> = training.pages.iter().collect();
        let mut schedule = Schedule::new(training.n_rows);
        for pass in 0..MOST_PASSES {
            let salt = random.u64(..);
            random.shuffle(&mut pages);
            for page in &pages {
                workers.check()?;
                let stored = page.values.read(&mut buffer)?;
                let rows = schedule.rows(page, &stored, salt);
                for (at, &(number, row)) in rows.iter().enumerate() {
                    if let Some(&[(_, next), _, (number, later)]) = rows.get(at + 1..at + 4) {
                        self.weights.prefetch(next);
                        later.prefetch();
                        prefetch_lines(residuals[number * width..].as_ptr(), 0..128);
                        prefetch(&raw const squared_norms[number * n_norms]);
                    }
                    let norms = &mut squared_norms[number * n_norms..][..n_norms];
                    if pass == 0 {
                        self.find_squared_norms(row, norms);
                    }
                    self.decide(simd, number, row);
                    let residual = &mut residuals[number * width..][..width];
                    let gap = if self.tag_variances.is_some() {
                        self.visit_tags(row, norms, residual)
                    } else {
                        self.visit(simd, row, norms[0], residual)
                    };
                    schedule.set_gap(number, gap);
                }
            }
            if schedule.finish_pass() <= self.problem.tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn finish(self, residuals: Vec<f32>) -> Result<Vec<f32>> {
        let width = self.problem.width;
        match self.problem.wanted {
            Wanted::Residuals => Ok(residuals),
            Wanted::Weights => {
                let mut weights = self.weights.into_rows(self.problem.rows.n_columns);
                weights.extend(&self.intercepts);
                Ok(weights)
            }
            Wanted::Decisions(rows) => {
                let (mut decisions, mut buffer) = (Vec::new(), Vec::new());
                for page in &rows.pages {
                    decisions.extend(page.multiply(&self.weights, width, &mut buffer)?);
                }
                decisions.iter_mut().zip(self.intercepts.iter().cycle()).for_each(|(x, b)| *x += b);
                Ok(decisions)
            }
        }
    }

    /// The row's squared norm under the prior: how far its outputs move if its residual moves by 1.
    #[inline(always)]
    fn find_squared_norms(&self, row: Row, norms: &mut [f32]) {
        norms.fill(self.problem.intercept_variance);
        if let Some(variances) = &self.tag_variances {
            norms.iter_mut().zip(variances.multiply_squares(row)).for_each(|(norm, x)| *norm += x);
        } else {
            let (variances, mut sum) = (self.problem.variances, 0.0);
            row.for_each_square(damped(), |term, square| sum += square * variances[term]);
            norms[0] += sum;
        }
    }

    /// Sets `outputs`.
    #[inline(always)]
    fn decide<S: Simd>(&mut self, simd: S, number: usize, row: Row) {
        self.weights.multiply(simd, row, &mut self.outputs);
        self.outputs.iter_mut().zip(&self.intercepts).for_each(|(output, b)| *output += b);
        let baseline = self.problem.baseline.get(number * self.problem.width..).unwrap_or_default();
        self.outputs.iter_mut().zip(baseline).for_each(|(output, x)| *output += x);
    }

    /// As [`Self::visit`], with a step of its own for each tag.
    #[inline(always)]
    fn visit_tags(&mut self, row: Row, squared_norms: &[f32], residual: &mut [f32]) -> f32 {
        let Problem { tags, width, class_weights, intercept_variance, tolerance, .. } =
            *self.problem;
        let (mut gap, mut moves, mut steps) = (0.0, [0.0; N], [0.0; N]);
        for (tag, &has_tag) in tags[row.class as usize * width..][..width].iter().enumerate() {
            let (q, p) = (f32::from(has_tag) - residual[tag], logistic(self.outputs[tag]));
            let by_class = class_weights.get(2 * tag + usize::from(has_tag)).unwrap_or(&1.0);
            let weight = row.weight() * by_class;
            let curvature = binary_curvature(q, p).max(f32::MIN_POSITIVE);
            gap += weight * curvature / 2.0;
            let stiffness = weight * squared_norms[tag] * (q - p).powi(2);
            moves[tag] = (q - p) * curvature / (curvature + stiffness);
            steps[tag] = weight * moves[tag];
        }
        if let Some(variances) = &self.tag_variances
            && gap >= tolerance / 32.0
        {
            for tag in 0..width {
                residual[tag] += moves[tag];
                self.intercepts[tag] += intercept_variance * steps[tag];
            }
            self.weights.add_by_lane(row, &steps, variances);
        }
        gap
    }

    /// Improves one row's residual, and returns about what the row added to the duality gap.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        row: Row,
        squared_norm: f32,
        residual: &mut [f32],
    ) -> f32 {
        let curvature = self.find_direction(row.class as usize, residual);
        let weight =
            row.weight() * self.problem.class_weights.get(row.class as usize).unwrap_or(&1.0);
        let gap = weight * curvature / 2.0;
        if gap < self.problem.tolerance / 32.0 {
            return gap;
        }
        self.couple();
        let length: f32 = self.direction.iter().zip(&self.coupled).map(|(a, b)| a * b).sum();
        // The curvature is a lower bound along the way, so this step never overshoots.
        let step = curvature / (curvature + weight * squared_norm * length);
        residual.iter_mut().zip(&self.direction).for_each(|(r, x)| *r += step * x);
        self.coupled.iter_mut().for_each(|x| *x *= weight * step);
        let Problem { variances, intercept_variance: of_intercept, .. } = *self.problem;
        self.intercepts.iter_mut().zip(&self.coupled).for_each(|(b, x)| *b += of_intercept * x);
        self.weights.add(simd, row, &self.coupled, |term| variances[term]);
        gap
    }

    /// Sets `direction` to `q - p`, and returns a lower bound on the entropy's curvature between
    /// `q` and `p`.
    #[inline(always)]
    fn find_direction(&mut self, class: usize, residual: &[f32]) -> f32 {
        if N == 1 {
            let (q, p) = (class as f32 - residual[0], logistic(self.outputs[0]));
            self.direction[0] = q - p;
            return binary_curvature(q, p);
        }
        let highest = self.outputs.iter().fold(f32::MIN, |a, &b| a.max(b));
        self.outputs.iter_mut().for_each(|output| *output = (*output - highest).exp());
        let share = self.outputs.iter().sum::<f32>().recip();
        let (mut curvature, mut distance) = (0.0, 0.0);
        for (output, direction) in self.direction.iter_mut().enumerate() {
            let q = f32::from(output == class) - residual[output];
            let p = self.outputs[output] * share;
            *direction = q - p;
            curvature += chi_square(q, p);
            distance += direction.abs();
        }
        // Pinsker's inequality is the better bound where the two are far apart.
        curvature.max(distance * distance)
    }

    /// Sets `coupled` to the coupling times `direction`.
    #[inline(always)]
    fn couple(&mut self) {
        if let Some(diagonal) = &self.diagonal {
            let products = diagonal.iter().zip(&self.direction).map(|(m, x)| m * x);
            return self.coupled.iter_mut().zip(products).for_each(|(sum, x)| *sum = x);
        }
        self.coupled.fill(0.0);
        for (row, x) in self.problem.coupling.chunks(self.problem.width).zip(&self.direction) {
            self.coupled.iter_mut().zip(row).for_each(|(sum, m)| *sum += m * x);
        }
    }
}

#[inline(always)]
fn logistic(decision: f32) -> f32 {
    1.0 / (1.0 + (-decision).exp())
}

#[inline(always)]
fn chi_square(q: f32, p: f32) -> f32 {
    (q - p).powi(2) / q.max(p).max(f32::MIN_POSITIVE)
}

/// The bound of [`Solver::find_direction`] for an output with two outcomes.
#[inline(always)]
fn binary_curvature(q: f32, p: f32) -> f32 {
    (chi_square(q, p) + chi_square(1.0 - q, 1.0 - p)).max(4.0 * (q - p).powi(2))
}
