//! A part whose blocks a Python library decodes, as Parquet's are.

use arrow_array::cast::AsArray;
use arrow_array::{Array, LargeStringArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::error::{Error, Result};
use crate::python::arrow::import_array;
use crate::read::{Key, Parse, Part, RECORD_LIMIT, Sink};
use crate::runtime::workers::Workers;

pub struct Columns {
    pub name: String,
    /// Yields a list of `large_string` arrays, and the bytes of the file that they stand for.
    pub batches: Py<PyAny>,
    pub row: usize,
    pub consumed: u64,
}

impl Columns {
    fn next(&mut self, py: Python) -> PyResult<Option<Vec<LargeStringArray>>> {
        let Some(batch) = self.batches.bind(py).cast::<PyIterator>()?.clone().next() else {
            return Ok(None);
        };
        let (columns, bytes): (Vec<Bound<PyAny>>, u64) = batch?.extract()?;
        self.consumed += bytes;
        columns.iter().map(import).collect::<PyResult<_>>().map(Some)
    }
}

impl Part for Columns {
    fn take(&mut self, _: &mut Vec<u8>, _: usize, _: &Workers) -> Result<Option<Parse>> {
        let columns = Python::attach(|py| {
            self.next(py).map_err(|error| {
                // As the crate's own error it waits its turn behind earlier ones.
                if error.is_instance_of::<PyValueError>(py) {
                    Error::Invalid(error.value(py).to_string())
                } else {
                    Error::Host(error.into())
                }
            })
        })?;
        let Some(columns) = columns else { return Ok(None) };
        let (name, first_row) = (self.name.clone(), self.row);
        let length = columns.iter().map(Array::len).min().unwrap_or(0);
        self.row += length;
        Ok(Some(Box::new(move |_, rows| {
            (0..length).try_for_each(|row| {
                let refuse =
                    |why| Error::Invalid(format!("{name}, row {}: {why}", first_row + row + 1));
                for (index, column) in columns.iter().enumerate().filter(|(_, c)| c.is_valid(row)) {
                    // Nothing has checked yet that these bytes are UTF-8.
                    let offsets = column.value_offsets();
                    let value =
                        &column.value_data()[offsets[row] as usize..offsets[row + 1] as usize];
                    if value.len() > RECORD_LIMIT {
                        return Err(refuse(format!(
                            "a value passes the limit of {} MiB.",
                            RECORD_LIMIT >> 20
                        )));
                    }
                    rows.put(Key::Column(index), 0, value);
                }
                rows.end_record()
                    .map_err(|_| refuse("not valid UTF-8, which Parquet requires.".into()))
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

fn import(column: &Bound<PyAny>) -> PyResult<LargeStringArray> {
    let array = import_array(column)?;
    array.as_string_opt().cloned().ok_or_else(|| PyValueError::new_err("expected large_string"))
}
