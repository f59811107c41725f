//! A file, or a piece of one, with its parser and what to take from its records.

use std::sync::Mutex;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use super::already_read;
use super::columns::ArrowPart;
use super::stream::{self, Stream};
use crate::read::{
    self, Dialect, DocumentFiles, Field, Format, Period, Projection, Quoting, TextFile, View,
};

/// Mirrors `sentisel_fast.reading.streams.Syntax`.
#[derive(FromPyObject)]
pub struct Syntax {
    parser: String,
    separator: char,
    quoting: Option<bool>,
    quote: char,
    escape: Option<char>,
    loose_column: Option<usize>,
    wrapper: String,
    width: (usize, usize),
    header_rows: Vec<Vec<u8>>,
    pub preamble: usize,
    pub mac_lines: bool,
}

impl Syntax {
    pub fn format(&self) -> PyResult<Format> {
        Ok(match self.parser.as_str() {
            "jsonl" => Format::JsonLines,
            "json" => Format::Json { array: false },
            "json array" => Format::Json { array: true },
            "wrapped json" => Format::WrappedJson(self.wrapper.clone()),
            "snap" => Format::Snap,
            "blitzer" => Format::Blitzer,
            "fasttext" => Format::FastText,
            "lines" => Format::Lines { keep_blank: false },
            "all lines" => Format::Lines { keep_blank: true },
            "table" | "arff" => Format::Table(Dialect {
                separator: self.separator as u8,
                quoting: match self.quoting {
                    Some(true) => Quoting::On,
                    Some(false) => Quoting::Off,
                    None => Quoting::Either,
                },
                quote: self.quote as u8,
                escape: self.escape.map(|escape| escape as u8),
                loose_column: self.loose_column,
                arff: self.parser == "arff",
                width: self.width.0..=self.width.1,
                header_rows: self.header_rows.clone(),
            }),
            other => return Err(PyValueError::new_err(format!("no parser is called {other:?}"))),
        })
    }
}

#[derive(FromPyObject)]
enum FieldArgument {
    Column(usize),
    Name(String),
    Constant(PyBackedBytes),
}

/// Mirrors `sentisel_fast.reading.projection.View`.
#[derive(FromPyObject)]
struct ViewArgument(usize, Option<String>, Option<bool>);

/// Mirrors `sentisel_fast.reading.projection.Projection`.
#[derive(FromPyObject)]
struct ProjectionArgument {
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

impl From<ProjectionArgument> for Projection {
    fn from(projection: ProjectionArgument) -> Self {
        let field = |field| match field {
            FieldArgument::Column(column) => Field::Column(column),
            FieldArgument::Name(name) => Field::Name(name),
            FieldArgument::Constant(value) => Field::Constant(value.to_vec()),
        };
        Self {
            fields: projection.fields.into_iter().map(field).collect(),
            texts: projection.texts,
            label: projection.label.map(View::from),
            marks_are_labels: projection.marks_are_labels,
            tested: projection.tested.into_iter().map(View::from).collect(),
            kept: projection.kept.into_iter().map(View::from).collect(),
            others: projection.others,
        }
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Part(Mutex<Option<(Box<dyn read::CorpusPart>, Projection)>>);

#[pymethods]
impl Part {
    #[staticmethod]
    fn text(stream: &Stream, syntax: Syntax, projection: ProjectionArgument) -> PyResult<Self> {
        let file =
            TextFile::new(stream.take()?, syntax.format()?, syntax.preamble, syntax.mac_lines);
        Ok(Self::new(file, projection))
    }

    /// Each of `files` is its name in messages and its origin, as for a `Stream`.
    #[staticmethod]
    fn documents(
        files: Vec<(String, Bound<PyAny>)>,
        encoding: Option<&str>,
        projection: ProjectionArgument,
    ) -> PyResult<Self> {
        let encoding = stream::encoding(encoding)?;
        let stream =
            |(name, origin)| Ok(read::Stream::new(name, stream::origin(&origin, false)?, encoding));
        let streams = files.into_iter().map(stream).collect::<PyResult<Vec<_>>>()?;
        Ok(Self::new(DocumentFiles::new(streams), projection))
    }

    #[staticmethod]
    fn columns(
        name: String,
        batches: Py<PyAny>,
        first_row: usize,
        projection: ProjectionArgument,
    ) -> Self {
        Self::new(ArrowPart::new(name, batches, first_row), projection)
    }
}

impl Part {
    fn new(part: impl read::CorpusPart + 'static, projection: ProjectionArgument) -> Self {
        Self(Mutex::new(Some((Box::new(part), projection.into()))))
    }

    pub fn take(&self) -> PyResult<(Box<dyn read::CorpusPart>, Projection)> {
        self.0.lock().unwrap().take().ok_or_else(already_read)
    }
}
