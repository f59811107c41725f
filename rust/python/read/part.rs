//! A file, or a piece of one, with what to take from its records.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;

use super::columns::Columns;
use super::spent;
use super::stream::{self, Stream};
use super::syntax::Syntax;
use crate::read::{self, Documents, Field, Fields, Label, Origin, TextFile};

#[derive(FromPyObject)]
enum FieldArgument {
    Column(usize),
    Name(String),
}

/// Mirrors `sentisel_fast.reading.fields.Choice`.
#[derive(FromPyObject)]
struct Choice {
    text: Vec<FieldArgument>,
    label: Option<FieldArgument>,
    named_class: Option<String>,
}

impl From<Choice> for Fields {
    fn from(choice: Choice) -> Self {
        let field = |field| match field {
            FieldArgument::Column(column) => Field::Column(column),
            FieldArgument::Name(name) => Field::Name(name),
        };
        Self {
            text: choice.text.into_iter().map(field).collect(),
            label: choice.label.map(field),
            class: choice.named_class.as_deref().and_then(Label::parse),
        }
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Part(Mutex<Option<(Box<dyn read::Part>, Fields)>>);

#[pymethods]
impl Part {
    #[staticmethod]
    fn text(stream: &Stream, syntax: Syntax, choice: Choice) -> PyResult<Self> {
        let file =
            TextFile::new(stream.take()?, syntax.format()?, syntax.preamble, syntax.mac_lines);
        Ok(Self::new(file, choice))
    }

    /// Each of `files` is its name in messages and its path.
    #[staticmethod]
    fn documents(
        files: Vec<(String, PathBuf)>,
        encoding: Option<&str>,
        choice: Choice,
    ) -> PyResult<Self> {
        let encoding = stream::encoding(encoding)?;
        let stream = |(name, path)| read::Stream::new(name, Origin::File(path), encoding);
        Ok(Self::new(Documents::new(files.into_iter().map(stream)), choice))
    }

    #[staticmethod]
    fn columns(name: String, batches: Py<PyAny>, first_row: usize, choice: Choice) -> Self {
        Self::new(Columns { name, batches, row: first_row, consumed: 0 }, choice)
    }
}

impl Part {
    fn new(part: impl read::Part + 'static, choice: Choice) -> Self {
        Self(Mutex::new(Some((Box::new(part), choice.into()))))
    }

    pub fn take(&self) -> PyResult<(Box<dyn read::Part>, Fields)> {
        self.0.lock().unwrap().take().ok_or_else(spent)
    }
}
