//! Tokenizing and counting.

use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::collections::narrow::{Narrow, with_values};
use crate::count::patterns::{self, Patterns};
use crate::count::{self, Counts, TermFilter};
use crate::runtime::memory::Memory;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// Each term's pattern, and the patterns' offsets, classes, DF and TF.
type PatternArrays<'py> =
    (Array<'py, u32>, Array<'py, i64>, Array<'py, u16>, Bound<'py, PyAny>, Bound<'py, PyAny>);

pub fn pattern_arrays(py: Python<'_>, of_terms: Vec<u32>, patterns: Patterns) -> PatternArrays<'_> {
    let Patterns { offsets, classes, df, tf } = patterns;
    let narrow =
        |counts| with_values!(Narrow, counts, values => values.into_pyarray(py).into_any());
    let (offsets, classes) = (offsets.into_pyarray(py), classes.into_pyarray(py));
    (of_terms.into_pyarray(py), offsets, classes, narrow(df), narrow(tf))
}

/// Counting, transforming and making training rows each consume it, and leave `None`.
#[pyclass(module = "sentisel_fast._core")]
pub struct Tokens(Option<count::Tokens>);

impl Tokens {
    fn get(&self) -> PyResult<&count::Tokens> {
        self.0.as_ref().ok_or_else(consumed)
    }

    pub fn take(&mut self) -> PyResult<count::Tokens> {
        self.0.take().ok_or_else(consumed)
    }
}

fn consumed() -> PyErr {
    PyValueError::new_err("these tokens have been consumed. To use them twice, share() them first.")
}

#[pymethods]
impl Tokens {
    #[new]
    #[pyo3(signature = (input, analyzer, limits, *, phrases, keep))]
    fn new(
        py: Python,
        input: &Input,
        analyzer: &Analyzer,
        limits: &Limits,
        phrases: bool,
        keep: bool,
    ) -> PyResult<Self> {
        let (source, memory) = (&*input.0, Memory::new(limits.memory_limit));
        limits.run(py, Some(source), |workers| {
            count::Tokens::new(source, &analyzer.0, phrases, keep, memory, workers)
                .map(Some)
                .map(Self)
        })
    }

    /// Another handle to the same data, which stays until every handle is consumed or dropped.
    fn share(&self) -> Self {
        Self(self.0.clone())
    }

    #[getter]
    fn n_docs(&self) -> PyResult<Vec<u64>> {
        Ok(self.get()?.n_docs.clone())
    }

    #[getter]
    fn n_rows(&self) -> PyResult<u64> {
        Ok(self.get()?.n_rows)
    }

    #[getter]
    fn n_words(&self) -> PyResult<usize> {
        Ok(self.get()?.words().len())
    }

    #[getter]
    fn n_tokens(&self) -> PyResult<u64> {
        Ok(self.get()?.n_tokens())
    }

    #[pyo3(signature = (ngram_range, df_range, rows, limits, *, class_min_df = Vec::new()))]
    fn count<'py>(
        &mut self,
        py: Python<'py>,
        ngram_range: (usize, usize),
        df_range: (u64, u64),
        rows: Vec<usize>,
        limits: &Limits,
        class_min_df: Vec<(usize, u64)>,
    ) -> PyResult<(Terms, PatternArrays<'py>)> {
        let ((min_n, max_n), (min_df, max_df)) = (ngram_range, df_range);
        let filter =
            TermFilter { min_n, max_n, min_df, class_min_df: &class_min_df, max_df: Some(max_df) };
        let tokens = self.take()?;
        let Counts { terms, of_terms, patterns } =
            limits.run(py, None, |workers| tokens.count(filter, &rows, workers))?;
        Ok((Terms(terms), pattern_arrays(py, of_terms, patterns)))
    }

    fn rows<'py>(
        &self,
        py: Python<'py>,
        limits: &Limits,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u64>)> {
        let tokens = self.get()?;
        let (classes, digests) = limits.run(py, None, |workers| tokens.rows(workers))?;
        Ok((classes.into_pyarray(py), digests.into_pyarray(py)))
    }
}

#[derive(FromPyObject)]
pub enum Unsigned<'py> {
    U8(PyReadonlyArray1<'py, u8>),
    U16(PyReadonlyArray1<'py, u16>),
    U32(PyReadonlyArray1<'py, u32>),
    U64(PyReadonlyArray1<'py, u64>),
}

/// An array of classes × terms, from each term's pattern and the patterns' cells.
#[pyfunction]
pub fn dense_counts<'py>(
    py: Python<'py>,
    of_terms: PyReadonlyArray1<u32>,
    offsets: PyReadonlyArray1<i64>,
    classes: PyReadonlyArray1<u16>,
    values: Unsigned,
    n_classes: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (of_terms, offsets, classes) =
        (of_terms.as_slice()?, offsets.as_slice()?, classes.as_slice()?);
    let dense = with_values!(Unsigned, &values, values => {
        let cells = (offsets, classes, values.as_slice()?);
        limits.run(py, None, |workers| patterns::dense(of_terms, cells, n_classes, workers))?
    });
    dense.into_pyarray(py).reshape([n_classes, of_terms.len()])
}
