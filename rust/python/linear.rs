//! Training rows and prediction. The package's own Python passes arrays of the right shapes.

use numpy::{
    Element, IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::counting::Tokens;
use super::input::Input;
use super::limits::Limits;
use super::matrix::Transformer;
use super::terms::Terms;
use crate::linear::{self, Problem, Solution};
use crate::runtime::memory::Memory;

type Matrix<'py, T> = PyResult<Bound<'py, PyArray2<T>>>;
type Counts<'py> = Bound<'py, PyArray2<i64>>;

fn matrix<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> Matrix<'_, T> {
    let shape = [values.len() / width.max(1), width];
    values.into_pyarray(py).reshape(shape)
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct TrainingRows(linear::TrainingRows);

#[pymethods]
impl TrainingRows {
    #[staticmethod]
    #[pyo3(signature = (tokens, transformer, positions, limits, *, by_words, entries, reserved))]
    fn from_tokens(
        tokens: &Bound<Tokens>,
        transformer: &Transformer,
        positions: Vec<u32>,

        limits: &Limits,
        by_words: bool,
        entries: usize,
        reserved: usize,
    ) -> PyResult<Self> {
        let (py, tokens, transformer) =
            (tokens.py(), tokens.try_borrow_mut()?.take()?, &transformer.0);
        limits.run(py, None, |workers| {
            linear::TrainingRows::from_tokens(
                tokens,
                transformer,
                &positions,
                by_words,
                entries,
                reserved,
                workers,
            )
            .map(Self)
        })
    }

    #[staticmethod]
    fn from_csr(
        indptr: PyReadonlyArray1<i64>,
        indices: PyReadonlyArray1<u32>,
        counts: PyReadonlyArray1<u32>,
        classes: PyReadonlyArray1<u32>,
        columns: usize,
        limits: &Limits,
    ) -> PyResult<Self> {
        let py = indptr.py();
        let (indptr, indices, counts) =
            (indptr.as_slice()?, indices.as_slice()?, counts.as_slice()?);
        let (classes, memory) = (classes.as_slice()?, Memory::new(limits.memory_limit));
        limits.run(py, None, |workers| {
            linear::TrainingRows::from_csr(
                indptr, indices, counts, classes, columns, &memory, workers,
            )
            .map(Self)
        })
    }

    fn __len__(&self) -> usize {
        self.0.n_rows
    }

    /// Each row's class, scale and digest.
    fn headers<'py>(&self, py: Python<'py>, limits: &Limits) -> PyResult<Bound<'py, PyTuple>> {
        let (classes, scales, digests) = limits.run(py, None, |workers| self.0.headers(workers))?;
        (classes.into_pyarray(py), scales.into_pyarray(py), digests.into_pyarray(py))
            .into_pyobject(py)
    }

    fn take(
        &self,
        columns: PyReadonlyArray1<isize>,
        kept: PyReadonlyArray1<bool>,
        limits: &Limits,
    ) -> PyResult<Self> {
        let (py, kept) = (kept.py(), kept.as_slice()?);
        let columns: Vec<usize> = columns.as_array().iter().map(|&at| at as usize).collect();
        limits.run(py, None, |workers| self.0.take(&columns, kept, workers)).map(Self)
    }

    fn class_counts<'py>(
        &self,
        chosen: PyReadonlyArray1<'py, bool>,
        n_classes: usize,
        limits: &Limits,
    ) -> PyResult<(Counts<'py>, Counts<'py>)> {
        let (py, chosen) = (chosen.py(), chosen.as_slice()?);
        let [df, tf] =
            limits.run(py, None, |workers| self.0.class_counts(chosen, n_classes, workers))?;
        let shape = [n_classes, self.0.n_columns];
        Ok((df.into_pyarray(py).reshape(shape)?, tf.into_pyarray(py).reshape(shape)?))
    }

    fn multiply<'py>(
        &self,
        weights: PyReadonlyArray2<'py, f32>,
        limits: &Limits,
    ) -> Matrix<'py, f32> {
        let (py, width, weights) = (weights.py(), weights.shape()[1], weights.as_slice()?);
        matrix(py, limits.run(py, None, |workers| self.0.multiply(weights, width, workers))?, width)
    }

    fn correlate<'py>(
        &self,
        values: PyReadonlyArray2<'py, f32>,
        limits: &Limits,
    ) -> Matrix<'py, f32> {
        let (py, width, values) = (values.py(), values.shape()[1], values.as_slice()?);
        matrix(py, limits.run(py, None, |workers| self.0.correlate(values, width, workers))?, width)
    }

    fn gram<'py>(&self, weights: PyReadonlyArray1<'py, f32>, limits: &Limits) -> Matrix<'py, f32> {
        let (py, weights) = (weights.py(), weights.as_slice()?);
        matrix(py, limits.run(py, None, |workers| self.0.gram(weights, workers))?, self.0.n_columns)
    }

    /// For each row of `variances`: the weights, the residuals, and whether the solver converged.
    fn solve<'py>(
        &self,
        variances: PyReadonlyArray2<f32>,
        coupling: PyReadonlyArray2<'py, f32>,
        tolerance: f32,
        limits: &Limits,
    ) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let (py, width, coupling) = (coupling.py(), coupling.shape()[0], coupling.as_slice()?);
        let problem = |variances| Problem { variances, coupling, width, tolerance };
        let problems = variances.as_slice()?.chunks(self.0.n_columns + 1).map(problem).collect();
        let solutions = limits.run(py, None, |workers| self.0.solve_each(problems, workers))?;
        let to_tuple = |s: Solution| {
            (matrix(py, s.weights, width)?, matrix(py, s.residuals, width)?, s.converged)
                .into_pyobject(py)
        };
        solutions.into_iter().map(to_tuple).collect()
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Predictor(linear::Predictor);

#[pymethods]
impl Predictor {
    #[new]
    fn new(
        analyzer: &Analyzer,
        terms: &Terms,
        ngram_range: (usize, usize),
        weights: PyReadonlyArray2<f32>,
        limits: &Limits,
    ) -> PyResult<Self> {
        let transformer = Transformer::new(weights.py(), analyzer, terms, ngram_range, limits)?;
        Ok(Self(linear::Predictor::new(transformer.0, weights.as_slice()?, weights.shape()[1])))
    }

    fn decide<'py>(&self, py: Python<'py>, input: &Input, limits: &Limits) -> Matrix<'py, f64> {
        let source = &*input.0;
        let (decisions, _) =
            limits.run(py, Some(source), |workers| self.0.decide(source, false, workers))?;
        matrix(py, decisions, self.0.width())
    }

    /// The decisions, each document's number of terms, and the terms' columns, counts and values.
    fn explain<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        limits: &Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let source = &*input.0;
        let (decisions, found) =
            limits.run(py, Some(source), |workers| self.0.decide(source, true, workers))?;
        let [sizes, columns, counts] =
            [found.sizes, found.columns, found.counts].map(|values| values.into_pyarray(py));
        let decisions = matrix(py, decisions, self.0.width())?;
        (decisions, sizes, columns, counts, found.values.into_pyarray(py)).into_pyobject(py)
    }
}
