//! Tokenizing and counting.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::Array;
use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::collections::narrow::{Narrow, with_values};
use crate::count::patterns::{self, Patterns};
use crate::count::{self, Counts, Keep, TermFilter};

/// Each term's pattern, and the patterns' offsets, classes, DF and TF.
type PatternArrays<'py> =
    (Array<'py, u32>, Array<'py, i64>, Array<'py, u16>, Bound<'py, PyAny>, Bound<'py, PyAny>);

pub fn pattern_arrays(
    py: Python<'_>,
    term_patterns: Vec<u32>,
    patterns: Patterns,
) -> PatternArrays<'_> {
    let Patterns { offsets, classes, df, tf } = patterns;
    let narrow =
        |counts| with_values!(Narrow, counts, values => values.into_pyarray(py).into_any());
    let (offsets, classes) = (offsets.into_pyarray(py), classes.into_pyarray(py));
    (term_patterns.into_pyarray(py), offsets, classes, narrow(df), narrow(tf))
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct TokenizedCorpus {
    /// `None` after the last use.
    corpus: Mutex<Option<count::TokenizedCorpus>>,
    next_use_is_last: AtomicBool,
}

impl From<count::TokenizedCorpus> for TokenizedCorpus {
    fn from(corpus: count::TokenizedCorpus) -> Self {
        Self { corpus: Mutex::new(Some(corpus)), next_use_is_last: AtomicBool::new(false) }
    }
}

impl TokenizedCorpus {
    /// A handle that shares the data.
    pub fn get(&self) -> PyResult<count::TokenizedCorpus> {
        let freed = || PyValueError::new_err("the tokenized corpus was freed by its last use");
        self.corpus.lock().unwrap().clone().ok_or_else(freed)
    }

    /// As [`Self::get`], for work that frees the rows as it goes if it has the only handle.
    pub fn take(&self) -> PyResult<count::TokenizedCorpus> {
        let corpus = self.get()?;
        if self.next_use_is_last.load(Relaxed) {
            *self.corpus.lock().unwrap() = None;
        }
        Ok(corpus)
    }
}

#[pymethods]
impl TokenizedCorpus {
    #[new]
    #[pyo3(signature = (input, analyzer, limits, *, phrases, keep, text=false, boundaries=false))]
    #[allow(clippy::fn_params_excessive_bools, reason = "Python passes them by name")]
    fn new(
        input: &Bound<Input>,
        analyzer: &Analyzer,
        limits: &Limits,
        phrases: bool,
        keep: bool,
        text: bool,
        boundaries: bool,
    ) -> PyResult<Self> {
        let (source, memory) = (&*input.get().0, limits.memory.clone());
        let keep = (keep || phrases || text || boundaries).then_some(Keep { text, boundaries });
        limits.run(input.py(), Some(source), |workers| {
            count::TokenizedCorpus::new(source, &analyzer.0, phrases, keep, memory, workers)
                .map(Self::from)
        })
    }

    /// Lets the next count, matrix or training rows free the corpus as they are made.
    fn last_use(this: Bound<Self>) -> Bound<Self> {
        this.get().next_use_is_last.store(true, Relaxed);
        this
    }

    #[getter]
    fn n_docs(&self) -> PyResult<Vec<u64>> {
        Ok(self.get()?.n_docs)
    }

    #[getter]
    fn n_rows(&self) -> PyResult<usize> {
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

    fn with_classes(&self, classes: PyReadonlyArray1<u32>, n_classes: usize) -> PyResult<Self> {
        Ok(self.get()?.with_classes(classes.as_slice()?, n_classes)?.into())
    }

    fn texts(&self, rows: PyReadonlyArray1<u32>) -> PyResult<Input> {
        Ok(Input(Arc::new(self.get()?.texts(rows.to_vec()?)?)))
    }

    #[pyo3(signature = (ngram_range, df_range, positions, limits, *, class_min_df = Vec::new()))]
    fn count<'py>(
        &self,
        py: Python<'py>,
        ngram_range: (usize, usize),
        df_range: (u64, u64),
        positions: Vec<usize>,
        limits: &Limits,
        class_min_df: Vec<(usize, u64)>,
    ) -> PyResult<(Terms, PatternArrays<'py>)> {
        let ((min_n, max_n), (min_df, max_df)) = (ngram_range, df_range);
        let filter = TermFilter { min_n, max_n, min_df, class_min_df: &class_min_df, max_df };
        let corpus = self.take()?;
        let Counts { terms, term_patterns, patterns } =
            limits.run(py, None, |workers| corpus.count(filter, &positions, workers))?;
        Ok((Terms(terms), pattern_arrays(py, term_patterns, patterns)))
    }

    fn classes<'py>(&self, py: Python<'py>, limits: &Limits) -> PyResult<Array<'py, u32>> {
        let corpus = self.get()?;
        Ok(limits.run(py, None, |workers| corpus.classes(workers))?.into_pyarray(py))
    }

    fn lengths<'py>(&self, py: Python<'py>, limits: &Limits) -> PyResult<Array<'py, u32>> {
        let corpus = self.get()?;
        Ok(limits.run(py, None, |workers| corpus.lengths(workers))?.into_pyarray(py))
    }

    fn digests<'py>(&self, py: Python<'py>, limits: &Limits) -> PyResult<Array<'py, u64>> {
        let corpus = self.get()?;
        Ok(limits.run(py, None, |workers| corpus.digests(workers))?.into_pyarray(py))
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
    term_patterns: PyReadonlyArray1<u32>,
    offsets: PyReadonlyArray1<i64>,
    classes: PyReadonlyArray1<u16>,
    values: Unsigned,
    n_classes: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (term_patterns, offsets, classes) =
        (term_patterns.as_slice()?, offsets.as_slice()?, classes.as_slice()?);
    let dense = with_values!(Unsigned, &values, values => {
        let cells = (offsets, classes, values.as_slice()?);
        limits.run(py, None, |workers| patterns::dense(term_patterns, cells, n_classes, workers))?
    });
    dense.into_pyarray(py).reshape([n_classes, term_patterns.len()])
}
