//! Documents in memory, with their classes, as a source of batches.

#![allow(unsafe_code, reason = "it borrows NumPy's memory")]

use std::ops::Range;
use std::sync::{Arc, Mutex};

use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{arrow, iterable::Iterable};
use crate::batch::{Batch, Source, batch_bytes};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

/// A row weighs this much besides its text, so that empty rows fill a batch too.
pub const ROW_BYTES: usize = 16;

/// One pass over some documents.
#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Input(pub Arc<dyn Source>);

type ClassArray<'py> = Option<PyReadonlyArray1<'py, u32>>;

#[pymethods]
impl Input {
    /// If `strict`, reading a lone surrogate raises `UnicodeEncodeError`.
    #[staticmethod]
    #[pyo3(signature = (texts, classes, strict=false))]
    fn from_iterable(texts: &Bound<PyAny>, classes: ClassArray, strict: bool) -> PyResult<Self> {
        Ok(Self(Arc::new(Iterable::new(texts, Classes::new(classes)?, strict)?)))
    }

    #[staticmethod]
    fn from_arrow(column: &Bound<PyAny>, classes: ClassArray) -> PyResult<Self> {
        Self::from_columns(arrow::import(column)?, classes)
    }

    /// From a NumPy `U` array viewed as rows of code points, padded with zeros.
    #[staticmethod]
    fn from_code_points(rows: PyBuffer<u32>, classes: ClassArray) -> PyResult<Self> {
        if rows.dimensions() != 2 || !rows.is_c_contiguous() {
            return Err(PyValueError::new_err("expected contiguous rows of code points"));
        }
        let column = CodePoints(rows);
        Self::from_columns(vec![Arc::new(column)], classes)
    }

    fn has_tokens(&self) -> bool {
        self.0.has_tokens()
    }
}

impl Input {
    fn from_columns(chunks: Vec<Arc<dyn Column>>, classes: ClassArray) -> PyResult<Self> {
        let (rows, classes) =
            (chunks.iter().map(|chunk| chunk.len()).sum(), Classes::new(classes)?);
        classes.check_length(rows)?;
        Ok(Self(Arc::new(Columns { chunks, rows, classes, cursor: Mutex::default() })))
    }
}

/// The class of each row, if there are labels.
pub struct Classes(Option<Vec<u32>>);

impl Classes {
    fn new(classes: ClassArray) -> PyResult<Self> {
        Ok(Self(classes.map(|classes| classes.to_vec()).transpose()?))
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<u32> {
        self.0.as_ref().map_or(Some(0), |classes| classes.get(row).copied())
    }

    pub fn len(&self) -> Option<usize> {
        self.0.as_ref().map(Vec::len)
    }

    pub fn check_length(&self, rows: usize) -> Result<()> {
        match self.len() {
            Some(labels) if labels != rows => Err(Error::Invalid(format!(
                "X has {rows} documents but y has {labels} labels. Pass one label for each document."
            ))),
            _ => Ok(()),
        }
    }
}

/// Texts that any thread can read without the interpreter.
pub trait Column: Send + Sync {
    fn len(&self) -> usize;

    /// About the work that a row makes, in bytes of text.
    fn size(&self, row: usize) -> usize;

    fn is_utf8(&self, _rows: Range<usize>) -> bool {
        true
    }

    fn has_tokens(&self) -> bool {
        false
    }

    /// Adds `rows` to `batch`, which keeps the column alive if it borrows their text.
    fn push(
        self: Arc<Self>,
        rows: Range<usize>,
        class_of: &dyn Fn(usize) -> u32,
        batch: &mut Batch,
    );
}

/// A NumPy `U` array. Its memory stays where it is for as long as the buffer is held.
struct CodePoints(PyBuffer<u32>);

impl Column for CodePoints {
    fn len(&self) -> usize {
        self.0.shape()[0]
    }

    /// Most of a row's width is usually padding, which is quick to pass.
    fn size(&self, _: usize) -> usize {
        self.0.shape()[1] / 2
    }

    fn push(
        self: Arc<Self>,
        rows: Range<usize>,
        class_of: &dyn Fn(usize) -> u32,
        batch: &mut Batch,
    ) {
        assert!(rows.end <= self.len());
        let width = self.0.shape()[1];
        for row in rows {
            // SAFETY: the buffer is held, aligned and contiguous, and has this row. As for NumPy's
            // own functions, no other thread may write to the array during the call.
            let padded = unsafe {
                std::slice::from_raw_parts(self.0.buf_ptr().cast::<u32>().add(row * width), width)
            };
            let start = batch.bytes.len();
            crate::utf8::encode(without_padding(padded), &mut batch.bytes);
            batch.push_range(start..batch.bytes.len(), class_of(row));
        }
    }
}

fn without_padding(mut text: &[u32]) -> &[u32] {
    while let Some((rest, last @ [0, ..])) = text.split_last_chunk::<64>()
        && last.iter().fold(0, |all, code| all | code) == 0
    {
        text = rest;
    }
    &text[..text.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1)]
}

/// The first row that no batch has taken.
#[derive(Default)]
struct Cursor {
    chunk: usize,
    row_in_chunk: usize,
    row: usize,
    batches: u32,
}

/// Consecutive rows of one chunk.
struct Span {
    chunk: usize,
    rows: Range<usize>,
    /// The rows of all earlier chunks.
    rows_before: usize,
}

struct Columns {
    chunks: Vec<Arc<dyn Column>>,
    rows: usize,
    classes: Classes,
    cursor: Mutex<Cursor>,
}

impl Columns {
    /// The next batch's number and rows. Their text is read later, without the lock.
    fn claim(&self) -> (u32, Vec<Span>) {
        let mut cursor = self.cursor.lock().unwrap();
        let (mut spans, mut room) = (Vec::new(), batch_bytes(cursor.batches));
        while let Some(chunk) = self.chunks.get(cursor.chunk).filter(|_| room > 0) {
            let (mut rows, len) = (cursor.row_in_chunk..cursor.row_in_chunk, chunk.len());
            while rows.end < len && room > 0 {
                room = room.saturating_sub(chunk.size(rows.end) + ROW_BYTES);
                rows.end += 1;
            }
            let span = Span { chunk: cursor.chunk, rows_before: cursor.row - rows.start, rows };
            cursor.row += span.rows.len();
            cursor.row_in_chunk = span.rows.end;
            if span.rows.end == len {
                (cursor.chunk, cursor.row_in_chunk) = (cursor.chunk + 1, 0);
            }
            spans.push(span);
        }
        cursor.batches += 1;
        (cursor.batches - 1, spans)
    }

    /// Names the first bad row of all, so that the error does not depend on the threads' timing.
    fn not_utf8(&self) -> Error {
        let mut rows = self
            .chunks
            .iter()
            .flat_map(|chunk| (0..chunk.len()).map(|row| chunk.is_utf8(row..row + 1)));
        let row = rows.position(|sound| !sound).unwrap_or_default();
        Error::Invalid(format!(
            "X[{row}] is not UTF-8, which Arrow requires of strings. Decode it first."
        ))
    }
}

impl Source for Columns {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let (number, spans) = self.claim();
        batch.position = (0, number);
        for Span { chunk, rows, rows_before } in spans {
            let chunk = self.chunks[chunk].clone();
            if !chunk.is_utf8(rows.clone()) {
                return Err(self.not_utf8());
            }
            let class_of =
                |row| self.classes.get(rows_before + row).expect("the lengths were checked");
            chunk.push(rows, &class_of, batch);
        }
        Ok(!batch.is_empty())
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (self.cursor.lock().unwrap().row as u64, Some(self.rows as u64))
    }

    fn has_tokens(&self) -> bool {
        self.chunks.iter().any(|chunk| chunk.has_tokens())
    }
}
