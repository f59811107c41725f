//! The pieces from which Python builds a reader: streams, formats, samples and parts.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Mutex;

use encoding_rs::{Encoding, UTF_8};
use pyo3::exceptions::{PyLookupError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyString};

use super::call::Call;
use super::read_columns::Columns;
use crate::crew::Crew;
use crate::error::Result;
use crate::read::{
    self, Documents, Field, Fields, Format, Label, Origin, Quoting, Table, TextFile,
};

/// Runs `work` on this thread without the GIL, and lets Ctrl-C stop it.
pub fn interruptible<T: Send>(
    py: Python,
    work: impl FnOnce(&Crew) -> Result<T> + Send,
) -> PyResult<T> {
    Call::new(1, usize::MAX, None).run(py, None, work)
}

fn spent() -> PyErr {
    PyValueError::new_err("this input has already been read")
}

fn encoding(label: Option<&str>) -> PyResult<&'static Encoding> {
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    label.map_or(Some(UTF_8), find).ok_or_else(|| PyLookupError::new_err("unknown encoding"))
}

#[pyfunction]
pub fn knows_encoding(label: &str) -> bool {
    encoding(Some(label)).is_ok()
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Stream(Mutex<Option<read::Stream>>);

#[pymethods]
impl Stream {
    /// `origin` is the bytes themselves, a path, or `None` for standard input.
    #[new]
    #[pyo3(signature = (name, origin, encoding, *, pipe = false))]
    fn new(
        name: String,
        origin: &Bound<PyAny>,
        encoding: Option<&str>,
        pipe: bool,
    ) -> PyResult<Self> {
        let origin = match origin.cast::<PyBytes>() {
            Ok(bytes) => Origin::Memory(bytes.as_bytes().to_vec()),
            Err(_) if pipe => Origin::Pipe(origin.extract()?),
            Err(_) => Origin::File(origin.extract()?),
        };
        Ok(Self(Mutex::new(Some(read::Stream::new(name, origin, self::encoding(encoding)?)))))
    }

    /// Looks `size` bytes ahead. Returns up to `shown` of them, and whether the stream is shorter.
    fn peek<'py>(
        &self,
        py: Python<'py>,
        size: usize,
        shown: usize,
    ) -> PyResult<(Bound<'py, PyBytes>, bool)> {
        self.with_head(py, size, |head| {
            (PyBytes::new(py, &head[..shown.min(head.len())]), head.len() < size)
        })
    }

    /// Up to `most` of the records in the first `size` bytes.
    #[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts by value")]
    fn sample(
        &self,
        py: Python,
        syntax: Syntax,
        size: usize,
        most: usize,
    ) -> PyResult<Vec<Sampled>> {
        let format = syntax.format()?;
        let records = self.with_head(py, size, |head| {
            let mut head = Cow::from(head);
            if syntax.mac_lines {
                read::mend_mac_lines(head.to_mut());
            }
            read::sample(&format, &head, head.len() < size, most)
        })?;
        Ok(records.into_iter().map(sampled).collect())
    }

    /// Reads to the end and counts the bytes: the floor that the benchmark compares a pass with.
    fn length(&self, py: Python) -> PyResult<usize> {
        let (mut stream, mut buffer, mut length) = (self.take()?, vec![0; 512 << 10], 0);
        interruptible(py, |crew| {
            loop {
                let mut filled = 0;
                stream.fill(&mut buffer, &mut filled, crew)?;
                length += filled;
                if filled < buffer.len() {
                    return Ok(length);
                }
            }
        })
    }

    fn is_compressed(&self) -> bool {
        self.0.lock().unwrap().as_ref().is_some_and(read::Stream::is_compressed)
    }
}

impl Stream {
    fn with_head<T>(&self, py: Python, size: usize, view: impl FnOnce(&[u8]) -> T) -> PyResult<T> {
        let mut stream = self.take()?;
        let viewed = interruptible(py, |crew| stream.peek(size, crew)).map(view);
        *self.0.lock().unwrap() = Some(stream);
        viewed
    }

    fn take(&self) -> PyResult<read::Stream> {
        self.0.lock().unwrap().take().ok_or_else(spent)
    }
}

/// Mirrors `sentisel_fast._reading.syntax.Syntax`.
#[derive(FromPyObject)]
pub struct Syntax {
    parser: String,
    separator: char,
    quoting: Option<bool>,
    width: (usize, usize),
    header: Vec<u8>,
    preamble: usize,
    mac_lines: bool,
}

impl Syntax {
    fn format(&self) -> PyResult<Format> {
        Ok(match self.parser.as_str() {
            "jsonl" => Format::JsonLines,
            "json" => Format::Json { array: false },
            "json array" => Format::Json { array: true },
            "snap" => Format::Snap,
            "blitzer" => Format::Blitzer,
            "fasttext" => Format::FastText,
            "lines" => Format::Lines { keep_blank: false },
            "all lines" => Format::Lines { keep_blank: true },
            "table" => Format::Table(Table {
                separator: self.separator as u8,
                quoting: match self.quoting {
                    Some(true) => Quoting::On,
                    Some(false) => Quoting::Off,
                    None => Quoting::Either,
                },
                width: self.width.0..=self.width.1,
                header: self.header.clone(),
            }),
            other => return Err(PyValueError::new_err(format!("no parser is called {other:?}"))),
        })
    }
}

/// A record's offset, its field names, their values, and why it could not be read.
type Sampled = (usize, Vec<String>, Vec<String>, Option<String>);

fn sampled(record: read::Record) -> Sampled {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let (names, values) =
        record.fields.iter().map(|(name, value)| (text(name), text(value))).unzip();
    (record.at, names, values, record.fault)
}

#[pyfunction]
pub fn parse_label(text: &str) -> Option<Label> {
    Label::parse(text)
}

impl<'py> IntoPyObject<'py> for Label {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> std::result::Result<Self::Output, Self::Error> {
        Ok(match self {
            Self::Whole(whole) => whole.into_pyobject(py)?.into_any(),
            Self::Fraction(bits) => PyFloat::new(py, f64::from_bits(bits)).into_any(),
            Self::Text(text) => PyString::new(py, &text).into_any(),
        })
    }
}

#[derive(FromPyObject)]
enum FieldArgument {
    Column(usize),
    Name(String),
}

/// Mirrors `sentisel_fast._reading.fields.Choice`.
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
    #[expect(clippy::needless_pass_by_value, reason = "PyO3 extracts by value")]
    fn text(stream: &Stream, syntax: Syntax, choice: Choice) -> PyResult<Self> {
        let file =
            TextFile::new(stream.take()?, syntax.format()?, syntax.preamble, syntax.mac_lines);
        Ok(Self::new(file, choice))
    }

    #[staticmethod]
    fn documents(paths: Vec<PathBuf>, encoding: Option<&str>, choice: Choice) -> PyResult<Self> {
        let encoding = self::encoding(encoding)?;
        let stream = |path: PathBuf| {
            let escape = |char: char| {
                if char.is_control() { char.escape_debug().collect() } else { char.to_string() }
            };
            let name = path.to_string_lossy().chars().map(escape).collect();
            read::Stream::new(name, Origin::File(path), encoding)
        };
        Ok(Self::new(Documents::new(paths.into_iter().map(stream)), choice))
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
