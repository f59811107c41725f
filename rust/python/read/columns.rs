//! A part whose blocks a Python library decodes: a Parquet file, or a table in memory.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::error::{Error, Result};
use crate::python::arrow::import_array;
use crate::python::input::ROW_BYTES;
use crate::read::{
    CorpusPart, Fault, FieldKey, Parse, RECORD_LIMIT, RecordSink, ValueKind, put_list,
};
use crate::runtime::workers::Workers;

pub struct ArrowPart {
    name: String,
    /// Yields a list of columns, and the progress that they stand for. A column is an array of
    /// `large_binary` or `binary_view`, and whether its values are JSON other than strings.
    batches: Py<PyAny>,
    row: usize,
    consumed: u64,
    /// The last batch, and those of its rows that no block has taken.
    columns: Arc<[(ArrayRef, bool)]>,
    left: Range<usize>,
}

impl ArrowPart {
    pub fn new(name: String, batches: Py<PyAny>, first_row: usize) -> Self {
        Self { name, batches, row: first_row, consumed: 0, columns: Arc::default(), left: 0..0 }
    }

    fn next(&mut self, py: Python) -> PyResult<Option<Vec<(ArrayRef, bool)>>> {
        let Some(batch) = self.batches.bind(py).cast::<PyIterator>()?.clone().next() else {
            return Ok(None);
        };
        let (columns, progress): (Vec<(Bound<PyAny>, bool)>, u64) = batch?.extract()?;
        self.consumed += progress;
        let import = |(column, literal): &(Bound<PyAny>, bool)| {
            let array = import_array(column)?;
            match array.data_type() {
                DataType::LargeBinary | DataType::BinaryView => Ok((array, *literal)),
                other => Err(PyValueError::new_err(format!("expected bytes, not {other}"))),
            }
        };
        columns.iter().map(import).collect::<PyResult<_>>().map(Some)
    }
}

impl CorpusPart for ArrowPart {
    fn take(&mut self, _: &mut Vec<u8>, size: usize, _: &Workers) -> Result<Option<Parse>> {
        while self.left.is_empty() {
            let next =
                Python::attach(|py| self.next(py).map_err(|error| super::ordered_error(py, error)));
            let Some(columns) = next? else { return Ok(None) };
            self.left = 0..columns.iter().map(|(column, _)| column.len()).min().unwrap_or(0);
            self.columns = columns.into();
        }
        let (texts, start, mut room) = (ByteColumn::of(&self.columns[0].0), self.left.start, size);
        while room > 0
            && let Some(row) = self.left.next()
        {
            room = room.saturating_sub(texts.get(row).map_or(0, <[u8]>::len) + ROW_BYTES);
        }
        let (name, columns, first_row) = (self.name.clone(), self.columns.clone(), self.row);
        let mut taken = start..self.left.start;
        self.row += taken.len();
        Ok(Some(Box::new(move |_, rows| {
            let columns: Vec<_> =
                columns.iter().map(|(array, literal)| (ByteColumn::of(array), *literal)).collect();
            taken.try_for_each(|row| {
                record(&columns, row, rows).map_err(|fault| {
                    let fault = match fault {
                        Fault::Encoding(at) => Fault::Malformed(at, "not valid UTF-8".into()),
                        other => other,
                    };
                    Error::Invalid(format!("{name}, row {}: {fault}", first_row + row - start + 1))
                })
            })
        })))
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn consumed(&self) -> u64 {
        self.consumed
    }
}

enum ByteColumn<'a> {
    Large(&'a arrow_array::LargeBinaryArray),
    View(&'a arrow_array::BinaryViewArray),
}

impl<'a> ByteColumn<'a> {
    fn of(array: &'a ArrayRef) -> Self {
        array.as_binary_opt().map_or_else(|| Self::View(array.as_binary_view()), Self::Large)
    }

    #[inline]
    fn get(&self, row: usize) -> Option<&[u8]> {
        match self {
            Self::Large(array) => array.is_valid(row).then(|| array.value(row)),
            Self::View(array) => array.is_valid(row).then(|| array.value(row)),
        }
    }
}

fn record(
    columns: &[(ByteColumn, bool)],
    row: usize,
    sink: &mut impl RecordSink,
) -> std::result::Result<(), Fault> {
    for (index, (column, literal)) in columns.iter().enumerate() {
        let Some(value) = column.get(row) else { continue };
        if value.len() > RECORD_LIMIT {
            let why = format!("a value passes the limit of {} MiB.", RECORD_LIMIT >> 20);
            return Err(Fault::Fatal(0, why));
        }
        if *literal && value.starts_with(b"[") {
            match put_list(FieldKey::Column(index), 0, value, sink) {
                Ok(()) => continue,
                Err(fault) => return sink.reject(fault),
            }
        }
        sink.put(FieldKey::Column(index), 0, value);
        if *literal {
            sink.set_kind(ValueKind::Literal);
        }
    }
    sink.end_record()
}
