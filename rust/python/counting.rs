//! Tokenizing, counting, and the patterns of counts.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::count::{self, TermFilter};
use crate::runtime::memory::Memory;

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Counts<'py> = Bound<'py, PyArray2<i64>>;

#[pyclass(module = "sentisel_fast._core")]
pub struct Tokens(pub count::Tokens);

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
            count::Tokens::new(source, &analyzer.0, phrases, keep, memory, workers).map(Self)
        })
    }

    #[getter]
    fn n_docs(&self) -> Vec<u64> {
        self.0.n_docs.clone()
    }

    #[getter]
    fn n_words(&self) -> usize {
        self.0.words().len()
    }

    #[getter]
    fn n_tokens(&self) -> i64 {
        self.0.table.tf.iter().sum()
    }

    #[pyo3(signature = (ngram_range, df_range, rows, limits, *, last, class_min_df = Vec::new()))]
    fn count<'py>(
        &mut self,
        py: Python<'py>,
        ngram_range: (usize, usize),
        df_range: (u64, u64),
        rows: Vec<usize>,
        limits: &Limits,
        last: bool,
        class_min_df: Vec<(usize, u64)>,
    ) -> PyResult<(Terms, Counts<'py>, Counts<'py>)> {
        let ((min_n, max_n), (min_df, max_df)) = (ngram_range, df_range);
        let filter =
            TermFilter { min_n, max_n, min_df, class_min_df: &class_min_df, max_df: Some(max_df) };
        let (terms, table) =
            limits.run(py, None, |workers| self.0.count(filter, &rows, last, workers))?;
        let shape = [rows.len(), terms.len()];
        let array = |counts: Vec<i64>| counts.into_pyarray(py).reshape(shape);
        Ok((Terms(terms), array(table.df)?, array(table.tf)?))
    }

    fn rows<'py>(
        &self,
        py: Python<'py>,
        limits: &Limits,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u64>)> {
        let (classes, digests) = limits.run(py, None, |workers| self.0.rows(workers))?;
        Ok((classes.into_pyarray(py), digests.into_pyarray(py)))
    }
}

#[pyfunction]
pub fn distinct_columns<'py>(
    py: Python<'py>,
    arrays: Vec<PyReadonlyArray2<i64>>,
    limits: &Limits,
) -> PyResult<(Array<'py, isize>, Array<'py, isize>)> {
    let mut rows = Vec::new();
    for array in &arrays {
        rows.extend(array.as_slice()?.chunks(array.shape()[1].max(1)));
    }
    let (firsts, groups) =
        limits.run(py, None, |workers| count::distinct_columns(&rows, workers))?;
    Ok((firsts.into_pyarray(py), groups.into_pyarray(py)))
}
