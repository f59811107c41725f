//! Training rows and prediction. The package's own Python passes arrays of the right shapes.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::counting::TokenizedCorpus;
use super::input::Input;
use super::limits::Limits;
use super::matrix::{StoredRows, Transformer};
use super::terms::Terms;
use crate::batch::Source;
use crate::error::Result;
use crate::linear::{self, Detail, Problem, RowPlan, Solution, Subwords, Wanted, WordPlan};
use crate::runtime::workers::Workers;

type Matrix<'py, T> = PyResult<Bound<'py, PyArray2<T>>>;

fn matrix<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> Matrix<'_, T> {
    let shape = [values.len() / width.max(1), width];
    values.into_pyarray(py).reshape(shape)
}

/// See [`WordPlan`].
#[derive(FromPyObject)]
struct Words<'py> {
    is_unique: PyReadonlyArray1<'py, bool>,
    weights: Option<PyReadonlyArray1<'py, f32>>,
    subwords: bool,
}

/// Python's form of a [`Problem`].
#[derive(FromPyObject)]
struct Regression<'py> {
    rows: PyRef<'py, TrainingRows>,
    variances: PyReadonlyArray1<'py, f32>,
    coupling: PyReadonlyArray2<'py, f32>,
    intercept_variance: f32,
    class_weights: Option<PyReadonlyArray1<'py, f32>>,
    tags: Option<PyReadonlyArray2<'py, bool>>,
    baseline: Option<PyReadonlyArray2<'py, f32>>,
    tolerance: f32,
    unseen: Option<PyRef<'py, TrainingRows>>,
}

impl Regression<'_> {
    fn problem(&self, residuals: bool) -> PyResult<Problem<'_>> {
        Ok(Problem {
            rows: &self.rows.0,
            variances: self.variances.as_slice()?,
            coupling: self.coupling.as_slice()?,
            width: self.coupling.shape()[0],
            intercept_variance: self.intercept_variance,
            class_weights: self.class_weights.as_ref().map_or(Ok(&[][..]), |x| x.as_slice())?,
            tags: self.tags.as_ref().map_or(Ok(&[][..]), |tags| tags.as_slice())?,
            baseline: self.baseline.as_ref().map_or(Ok(&[][..]), |x| x.as_slice())?,
            tolerance: self.tolerance,
            wanted: match &self.unseen {
                Some(unseen) => Wanted::Decisions(&unseen.0),
                None if residuals => Wanted::Residuals,
                None => Wanted::Weights,
            },
        })
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct TrainingRows(linear::TrainingRows);

#[pymethods]
impl TrainingRows {
    /// The rows, and the subwords that have columns after the terms. `entries` estimates the number
    /// of entries for terms.
    #[staticmethod]
    fn from_corpus(
        corpus: &Bound<TokenizedCorpus>,
        transformer: &Transformer,
        positions: Vec<u32>,
        pivot: f64,
        entries: usize,
        words: Option<Words>,
        limits: &Limits,
    ) -> PyResult<(Self, Terms)> {
        let words = match &words {
            Some(Words { is_unique, weights, subwords }) => Some(WordPlan {
                is_unique: is_unique.as_slice()?,
                weights: weights.as_ref().map(|weights| weights.as_slice()).transpose()?,
                subwords: *subwords,
            }),
            None => None,
        };
        let plan = RowPlan { positions: &positions, pivot, entries, words };
        let (py, corpus, transformer) = (corpus.py(), corpus.get().take()?, &transformer.0);
        let (rows, subwords) = limits.run(py, None, |workers| {
            linear::TrainingRows::from_corpus(corpus, transformer, &plan, workers)
        })?;
        Ok((Self(rows), subwords.strings().clone().into()))
    }

    #[staticmethod]
    fn from_csr(
        indptr: PyReadonlyArray1<i64>,
        indices: PyReadonlyArray1<u32>,
        counts: PyReadonlyArray1<u32>,
        classes: PyReadonlyArray1<u32>,
        columns: usize,
        pivot: f64,
        limits: &Limits,
    ) -> PyResult<Self> {
        let py = indptr.py();
        let csr = (indptr.as_slice()?, indices.as_slice()?, counts.as_slice()?);
        let (classes, memory) = (classes.as_slice()?, limits.memory.clone());
        limits.run(py, None, |workers| {
            linear::TrainingRows::from_csr(csr, classes, columns, pivot, &memory, workers).map(Self)
        })
    }

    #[staticmethod]
    fn from_stored(
        matrix: &StoredRows,
        rows: PyReadonlyArray1<isize>,
        columns: PyReadonlyArray1<isize>,
        classes: PyReadonlyArray1<u32>,
        pivot: f64,
        limits: &Limits,
    ) -> PyResult<Self> {
        let (py, chosen) = (rows.py(), (rows.as_slice()?, columns.as_slice()?));
        let (classes, memory) = (classes.as_slice()?, limits.memory.clone());
        limits.run(py, None, |workers| {
            linear::TrainingRows::from_stored(&matrix.0, chosen, classes, pivot, &memory, workers)
                .map(Self)
        })
    }

    fn __len__(&self) -> usize {
        self.0.n_rows
    }

    /// Each row's id, class, scale, weight and digest.
    fn headers<'py>(&self, py: Python<'py>, limits: &Limits) -> PyResult<Bound<'py, PyTuple>> {
        let (ids, classes, scales, weights, digests) =
            limits.run(py, None, |workers| self.0.headers(workers))?;
        let [scales, weights] = [scales, weights].map(|values| values.into_pyarray(py));
        let [ids, classes] = [ids, classes].map(|values| values.into_pyarray(py));
        (ids, classes, scales, weights, digests.into_pyarray(py)).into_pyobject(py)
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

    fn to_csr<'py>(
        &self,
        rows: PyReadonlyArray1<'py, isize>,
        most_entries: usize,
        limits: &Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let (py, rows) = (rows.py(), rows.as_slice()?);
        let csr = limits.run(py, None, |_| self.0.to_csr(rows, most_entries))?;
        let [counts, columns, offsets] = <[_; 3]>::from(csr).map(|values| values.into_pyarray(py));
        (counts, columns, offsets, self.0.n_columns).into_pyobject(py)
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

    /// For each regression, whether it converged, and its decisions on other rows if it names any.
    /// If not, its `residuals` or else its weights.
    #[staticmethod]
    fn solve<'py>(
        py: Python<'py>,
        regressions: Vec<Regression>,
        residuals: bool,
        limits: &Limits,
    ) -> PyResult<Vec<(bool, Bound<'py, PyArray2<f32>>)>> {
        let problems = regressions.iter().map(|regression| regression.problem(residuals));
        let problems = problems.collect::<PyResult<Vec<_>>>()?;
        let solutions = limits.run(py, None, |workers| Problem::solve_each(&problems, workers))?;
        let shaped = |(Solution { values, converged }, problem): (_, &Problem)| {
            Ok((converged, matrix(py, values, problem.width)?))
        };
        solutions.into_iter().zip(&problems).map(shaped).collect()
    }

    /// The number of words in each of the `analyzer`'s n-grams, up to 255.
    #[staticmethod]
    fn term_lengths<'py>(
        py: Python<'py>,
        terms: &Terms,
        analyzer: &Analyzer,
    ) -> Bound<'py, PyArray1<u8>> {
        let trie = terms.0.phrases(analyzer.0.joiner());
        let lengths = trie.inherit(|_| 1_u8, |length| length.saturating_add(1));
        PyArray1::from_iter(py, trie.terms().map(|node| lengths[node as usize]))
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct LinearModel {
    transformer: Transformer,
    subwords: Subwords,
    weights: Py<PyArray2<f32>>,
    pivot: f64,
}

impl LinearModel {
    fn run<R: Send>(
        &self,
        py: Python,
        input: &Input,
        limits: &Limits,
        work: impl FnOnce(&linear::LinearModel, &dyn Source, &Workers) -> Result<R> + Send,
    ) -> PyResult<R> {
        let (weights, source) = (self.weights.bind(py).try_readonly()?, &*input.0);
        let model = linear::LinearModel {
            transformer: &self.transformer.0,
            subwords: &self.subwords,
            weights: weights.as_slice()?,
            width: self.width(py),
            pivot: self.pivot,
        };
        limits.run(py, Some(source), |workers| work(&model, source, workers))
    }

    fn width(&self, py: Python) -> usize {
        self.weights.bind(py).shape()[1]
    }
}

#[pymethods]
impl LinearModel {
    #[new]
    fn new(
        analyzer: &Analyzer,
        terms: &Terms,
        ngram_range: (usize, usize),
        subwords: &Terms,
        weights: Bound<PyArray2<f32>>,
        pivot: f64,
        limits: &Limits,
    ) -> PyResult<Self> {
        let transformer = Transformer::new(weights.py(), analyzer, terms, ngram_range, limits)?;
        let subwords = Subwords::new(subwords.0.spelt().into_owned());
        Ok(Self { transformer, subwords, weights: weights.unbind(), pivot })
    }

    fn decide<'py>(&self, py: Python<'py>, input: &Input, limits: &Limits) -> Matrix<'py, f64> {
        let (decisions, _) = self
            .run(py, input, limits, |model, source, workers| model.decide(source, None, workers))?;
        matrix(py, decisions, self.width(py))
    }

    fn classify<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        offsets: PyReadonlyArray1<f64>,
        with_probability: bool,
        limits: &Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let offsets = offsets.as_slice()?;
        let (classes, probabilities) = self.run(py, input, limits, |model, source, workers| {
            model.classify(source, offsets, with_probability, workers)
        })?;
        (classes.into_pyarray(py), probabilities.into_pyarray(py)).into_pyobject(py)
    }

    /// The decisions, then the fields of `Matches`. They explain `output`, or given
    /// `offsets` the winner. With neither, they are the features.
    fn matches<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        output: Option<usize>,
        offsets: Option<Vec<f64>>,
        limits: &Limits,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let detail = output.map(Detail::Output).or(offsets.as_deref().map(Detail::Winner));
        let detail = Some(detail.unwrap_or(Detail::Features));
        let (decisions, found) = self.run(py, input, limits, |model, source, workers| {
            model.decide(source, detail, workers)
        })?;
        let [sizes, columns, counts] =
            [found.sizes, found.columns, found.counts].map(|values| values.into_pyarray(py));
        let (decisions, words) = (matrix(py, decisions, self.width(py))?, Terms::from(found.words));
        (decisions, sizes, columns, counts, found.values.into_pyarray(py), words).into_pyobject(py)
    }
}
