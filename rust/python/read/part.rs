//! A file, or a piece of one, with what to take from its records.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::columns::ArrowPart;
use super::spent;
use super::stream::{self, Stream};
use super::syntax::Syntax;
use crate::read::{self, DocumentFiles, Field, Period, Selection, TextFile, View};

#[derive(FromPyObject)]
enum FieldArgument {
    Column(usize),
    Name(String),
    Constant(PyBackedBytes),
}

/// Mirrors `sentisel_fast.reading.selection.View`.
#[derive(FromPyObject)]
struct ViewArgument(usize, Option<String>, Option<bool>);

/// Mirrors `sentisel_fast.reading.selection.Selection`.
#[derive(FromPyObject)]
struct SelectionArgument {
    fields: Vec<FieldArgument>,
    texts: usize,
    label: Option<ViewArgument>,
    marks_are_labels: bool,
    tested: Vec<ViewArgument>,
    kept: Vec<ViewArgument>,
    others: Vec<String>,
}

impl From<ViewArgument> for View {
    fn from(ViewArgument(field, period, day_first): ViewArgument) -> Self {
        let period = period.map(|period| match period.as_str() {
            "year" => Period::Year,
            "quarter" => Period::Quarter,
            "month" => Period::Month,
            _ => Period::Day,
        });
        Self { field, period, day_first }
    }
}

impl From<SelectionArgument> for Selection {
    fn from(selection: SelectionArgument) -> Self {
        let field = |field| match field {
            FieldArgument::Column(column) => Field::Column(column),
            FieldArgument::Name(name) => Field::Name(name),
            FieldArgument::Constant(value) => Field::Constant(value.to_vec()),
        };
        Self {
            fields: selection.fields.into_iter().map(field).collect(),
            texts: selection.texts,
            label: selection.label.map(View::from),
            marks_are_labels: selection.marks_are_labels,
            tested: selection.tested.into_iter().map(View::from).collect(),
            kept: selection.kept.into_iter().map(View::from).collect(),
            others: selection.others,
        }
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Part(Mutex<Option<(Box<dyn read::CorpusPart>, Selection)>>);

#[pymethods]
impl Part {
    #[staticmethod]
    fn text(stream: &Stream, syntax: Syntax, selection: SelectionArgument) -> PyResult<Self> {
        let file =
            TextFile::new(stream.take()?, syntax.format()?, syntax.preamble, syntax.mac_lines);
        Ok(Self::new(file, selection))
    }

    /// Each of `files` is its name in messages and its origin, as for a `Stream`.
    #[staticmethod]
    fn documents(
        files: Vec<(String, Bound<PyAny>)>,
        encoding: Option<&str>,
        selection: SelectionArgument,
    ) -> PyResult<Self> {
        let encoding = stream::encoding(encoding)?;
        let stream =
            |(name, origin)| Ok(read::Stream::new(name, stream::origin(&origin, false)?, encoding));
        let streams = files.into_iter().map(stream).collect::<PyResult<Vec<_>>>()?;
        Ok(Self::new(DocumentFiles::new(streams), selection))
    }

    #[staticmethod]
    fn columns(
        name: String,
        batches: Py<PyAny>,
        first_row: usize,
        selection: SelectionArgument,
    ) -> Self {
        Self::new(ArrowPart::new(name, batches, first_row), selection)
    }
}

impl Part {
    fn new(part: impl read::CorpusPart + 'static, selection: SelectionArgument) -> Self {
        Self(Mutex::new(Some((Box::new(part), selection.into()))))
    }

    pub fn take(&self) -> PyResult<(Box<dyn read::CorpusPart>, Selection)> {
        self.0.lock().unwrap().take().ok_or_else(spent)
    }
}
