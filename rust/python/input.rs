//! Documents in memory, with their classes, as a source of batches.

use std::sync::{Arc, Mutex};

use numpy::{PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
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
    #[staticmethod]
    fn from_iterable(texts: &Bound<PyAny>, classes: ClassArray) -> PyResult<Self> {
        Ok(Self(Arc::new(Iterable::new(texts, Classes::new(classes)?)?)))
    }

    #[staticmethod]
    fn from_arrow(column: &Bound<PyAny>, classes: ClassArray) -> PyResult<Self> {
        Self::from_columns(arrow::import(column)?, classes)
    }

    /// From a NumPy `U` array viewed as rows of code points, padded with zeros.
    #[staticmethod]
    fn from_code_points(rows: PyReadonlyArray2<u32>, classes: ClassArray) -> PyResult<Self> {
        let column = CodePoints {
            values: rows.as_slice()?,
            shape: [rows.shape()[0], rows.shape()[1]],
            _array: rows.as_any().clone().unbind(),
        };
        Self::from_columns(vec![Arc::new(column)], classes)
    }
}

impl Input {
    fn from_columns(chunks: Vec<Arc<dyn Column>>, classes: ClassArray) -> PyResult<Self> {
        let (rows, classes) =
            (chunks.iter().map(|chunk| chunk.len()).sum(), Classes::new(classes)?);
        classes.check_length(rows)?;
        Ok(Self(Arc::new(Columns {
            chunks: Arc::new(chunks),
            rows,
            classes,
            cursor: Mutex::default(),
        })))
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

    /// Adds a row to `batch` and returns about its size in bytes.
    ///
    /// # Safety
    /// The batch's owner must keep this column alive.
    unsafe fn push(&self, row: usize, class: u32, batch: &mut Batch) -> usize;
}

struct CodePoints {
    values: *const [u32],
    shape: [usize; 2],
    _array: Py<PyAny>,
}

// SAFETY: `values` is only read, and `_array` keeps it alive.
unsafe impl Send for CodePoints {}
// SAFETY: as above.
unsafe impl Sync for CodePoints {}

impl Column for CodePoints {
    fn len(&self) -> usize {
        self.shape[0]
    }

    unsafe fn push(&self, row: usize, class: u32, batch: &mut Batch) -> usize {
        // SAFETY: `_array` keeps the values alive.
        let mut text = &unsafe { &*self.values }[row * self.shape[1]..][..self.shape[1]];
        while let Some((rest, [0, ..])) = text.split_last_chunk::<64>()
            && text[rest.len()..].iter().fold(0, |all, code| all | code) == 0
        {
            text = rest;
        }
        let length = text.iter().rposition(|&code| code != 0).map_or(0, |last| last + 1);
        // SAFETY: the caller has the owner keep `_array` alive.
        unsafe { batch.push_wide(&text[..length], class) };
        length
    }
}

#[derive(Default)]
struct Cursor {
    chunk: usize,
    row_in_chunk: usize,
    row: usize,
    batches: u32,
}

struct Columns {
    chunks: Arc<Vec<Arc<dyn Column>>>,
    rows: usize,
    classes: Classes,
    cursor: Mutex<Cursor>,
}

impl Source for Columns {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let mut cursor = self.cursor.lock().unwrap();
        batch.owner = Some(Box::new(self.chunks.clone()));
        batch.position = (0, cursor.batches);
        let mut room = batch_bytes(cursor.batches);
        cursor.batches += 1;
        while let Some(chunk) = self.chunks.get(cursor.chunk).filter(|_| room > 0) {
            if cursor.row_in_chunk == chunk.len() {
                (cursor.chunk, cursor.row_in_chunk) = (cursor.chunk + 1, 0);
                continue;
            }
            let class = self.classes.get(cursor.row).expect("the lengths were checked");
            // SAFETY: the batch's owner holds every chunk.
            let bytes = unsafe { chunk.push(cursor.row_in_chunk, class, batch) };
            room = room.saturating_sub(bytes + ROW_BYTES);
            cursor.row_in_chunk += 1;
            cursor.row += 1;
        }
        Ok(!batch.is_empty())
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (self.cursor.lock().unwrap().row as u64, Some(self.rows as u64))
    }
}
