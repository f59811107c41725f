//! Occurrences of phrases, as columns.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use crate::analyze::{self, Token};
use crate::findings::concordance::{self, Line};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<PhraseSets>()?;
    module.add_class::<Concordance>()?;
    module.add_function(wrap_pyfunction!(lines_at, module)?)
}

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

/// A word as it stands, or the fields of a [`Token`].
#[derive(FromPyObject)]
enum GivenToken {
    Word(String),
    Fields(String, bool, String, String),
}

impl From<GivenToken> for Token {
    fn from(token: GivenToken) -> Self {
        match token {
            GivenToken::Word(word) => Self { word, ..Self::default() },
            GivenToken::Fields(word, is_prefix, before, after) => {
                Self { word, is_prefix, before, after }
            }
        }
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct PhraseSets(pub Arc<analyze::PhraseSets>);

#[pymethods]
impl PhraseSets {
    #[new]
    fn new(sets: Vec<Vec<Vec<GivenToken>>>, negators: Vec<String>) -> PyResult<Self> {
        let phrase = |tokens: Vec<GivenToken>| tokens.into_iter().map(Token::from).collect();
        let sets = sets.into_iter().map(|set| set.into_iter().map(phrase).collect()).collect();
        Ok(Self(Arc::new(analyze::PhraseSets::new(sets, negators)?)))
    }

    /// Whether some phrase has signs, which only a search of the texts can check.
    #[getter]
    fn has_signs(&self) -> bool {
        self.0.phrases().flatten().any(Token::has_signs)
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
struct Concordance(concordance::Concordance);

/// Each line's row and class, its [`columns`], and the bytes that they will take.
/// Lists and no arrays, so that the command need not import NumPy.
type Lines<'py> = (Vec<usize>, Vec<i32>, Vec<Bound<'py, PyList>>, usize);

#[pymethods]
impl Concordance {
    #[new]
    fn new(analyzer: &Analyzer, sets: &PhraseSets) -> Self {
        Self(concordance::Concordance::new(&analyzer.0, sets.0.clone()))
    }

    fn lines<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        context: usize,
        limit: Option<usize>,
        limits: &Limits,
    ) -> PyResult<Lines<'py>> {
        let source = &*input.0;
        let lines = limits.run(py, Some(source), |workers| {
            self.0.lines(source, context, limit, &limits.memory, workers)
        })?;
        Ok((
            lines.iter().map(|line| line.row).collect(),
            lines.iter().map(|line| line.class as i32).collect(),
            columns(py, lines.iter())?,
            lines.iter().map(Line::memory).sum(),
        ))
    }

    /// The number of rows, and for each set the rows that hold any of its phrases.
    fn postings<'py>(
        &self,
        py: Python<'py>,
        input: &Input,
        limits: &Limits,
    ) -> PyResult<(usize, Vec<Bound<'py, PyArray1<u32>>>)> {
        let source = &*input.0;
        let (n_rows, postings) = limits
            .run(py, Some(source), |workers| self.0.postings(source, &limits.memory, workers))?;
        Ok((n_rows, postings.into_iter().map(|rows| rows.into_pyarray(py)).collect()))
    }
}

#[pyfunction]
fn lines_at<'py>(
    py: Python<'py>,
    input: &Input,
    analyzer: &Analyzer,
    starts: PyReadonlyArray1<u32>,
    ends: PyReadonlyArray1<u32>,
    context: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    let places = (starts.as_slice()?, ends.as_slice()?);
    let found = limits.run(py, Some(&*input.0), |workers| {
        concordance::lines_at(&*input.0, &analyzer.0, places, context, workers)
    })?;
    let mut columns = columns(py, found.iter().map(|(line, _)| line))?;
    columns.push(PyList::new(py, found.iter().map(|(_, normal)| normal))?);
    PyTuple::new(py, columns)
}
