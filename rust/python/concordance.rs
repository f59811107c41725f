//! Occurrences of phrases, as columns.

use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use crate::findings::concordance::{self, Line};

/// The lists start, end, left, match and right.
fn columns<'py, 'a>(
    py: Python<'py>,
    lines: impl ExactSizeIterator<Item = &'a Line> + Clone,
) -> PyResult<Vec<Bound<'py, PyList>>> {
    Ok(vec![
        PyList::new(py, lines.clone().map(|line| line.span.start))?,
        PyList::new(py, lines.clone().map(|line| line.span.end))?,
        PyList::new(py, lines.clone().map(|line| &line.left))?,
        PyList::new(py, lines.clone().map(|line| &line.matched))?,
        PyList::new(py, lines.map(|line| &line.right))?,
    ])
}

/// An empty word stands for a sentence end, so it may only come between two others.
pub fn check_phrase(words: &[String]) -> PyResult<()> {
    match (words.first(), words.last()) {
        (Some(first), Some(last)) if !first.is_empty() && !last.is_empty() => Ok(()),
        _ => Err(PyValueError::new_err("a phrase must start and end with a token")),
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Concordance(concordance::Concordance);

/// Each line's row and class, and its [`columns`].
type Lines<'py> = (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i32>>, Vec<Bound<'py, PyList>>);

#[pymethods]
impl Concordance {
    #[new]
    fn new(analyzer: &Analyzer, words: Vec<String>, context: usize) -> PyResult<Self> {
        check_phrase(&words)?;
        Ok(Self(concordance::Concordance::new(analyzer.0.clone(), words, context)))
    }

    fn search<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        limit: Option<usize>,
        limits: &Limits,
    ) -> PyResult<Lines<'py>> {
        let lines =
            limits.run(py, Some(&*input.0), |workers| self.0.search(&*input.0, limit, workers))?;
        Ok((
            PyArray1::from_iter(py, lines.iter().map(|line| line.row as i64)),
            PyArray1::from_iter(py, lines.iter().map(|line| line.class as i32)),
            columns(py, lines.iter())?,
        ))
    }
}

#[pyfunction]
pub fn first_matches<'py>(
    py: Python<'py>,
    input: &Input,
    analyzer: &Analyzer,
    phrases: Vec<Vec<String>>,
    context: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    phrases.iter().try_for_each(|words| check_phrase(words))?;
    let found = limits.run(py, Some(&*input.0), |workers| {
        concordance::first_matches(&*input.0, &analyzer.0, &phrases, context, workers)
    })?;
    let mut columns = columns(py, found.iter().map(|(line, _)| line))?;
    columns.push(PyList::new(py, found.iter().map(|(_, normal)| normal))?);
    PyTuple::new(py, columns)
}
