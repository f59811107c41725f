//! Arrow columns through the PyCapsule interface, without a copy of their text.

#![allow(unsafe_code, reason = "it imports arrays through Arrow's C interface")]

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::DataType;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::input::Column;
use crate::batch::{Batch, TOKEN_START};

/// A typical token's size, with the byte that starts it.
const TOKEN_BYTES: usize = 6;

/// The chunks of an object that has `__arrow_c_stream__` or `__arrow_c_array__`.
pub fn import(column: &Bound<PyAny>) -> PyResult<Vec<Arc<dyn Column>>> {
    let chunks = if column.hasattr("__arrow_c_stream__")? {
        import_stream(&column.call_method0("__arrow_c_stream__")?.cast_into()?)?
    } else {
        vec![import_array(column)?]
    };
    chunks.into_iter().map(|chunk| Ok(Arc::new(Texts::new(chunk)?) as Arc<dyn Column>)).collect()
}

/// The array of an object that has `__arrow_c_array__`.
pub fn import_array(column: &Bound<PyAny>) -> PyResult<ArrayRef> {
    let (schema, array): (Bound<PyCapsule>, Bound<PyCapsule>) =
        column.call_method0("__arrow_c_array__")?.extract()?;
    let schema = schema.pointer_checked(Some(c"arrow_schema"))?.cast();
    let array = array.pointer_checked(Some(c"arrow_array"))?.cast();
    // SAFETY: capsules of these names hold these structs, and the array is ours to move.
    unsafe { to_array(FFI_ArrowArray::from_raw(array.as_ptr()), schema.as_ref()) }
}

fn import_stream(capsule: &Bound<PyCapsule>) -> PyResult<Vec<ArrayRef>> {
    let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast();
    // SAFETY: a capsule of this name holds a stream, which is ours to move.
    let mut stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.as_ptr()) };
    let check = |code: i32| match code {
        0 => Ok(()),
        _ => Err(PyValueError::new_err(format!("X's Arrow stream failed with code {code}"))),
    };
    let (Some(get_schema), Some(get_next), Some(_)) =
        (stream.get_schema(), stream.get_next(), stream.release())
    else {
        return Err(PyValueError::new_err("X's Arrow stream has already been read"));
    };
    let mut schema = FFI_ArrowSchema::empty();
    // SAFETY: the stream is live, and this is its own callback.
    check(unsafe { get_schema(&raw mut stream, &raw mut schema) })?;
    let mut chunks = Vec::new();
    loop {
        let mut array = FFI_ArrowArray::empty();
        // SAFETY: as above.
        check(unsafe { get_next(&raw mut stream, &raw mut array) })?;
        if array.is_released() {
            return Ok(chunks);
        }
        // SAFETY: the stream's arrays follow its schema.
        chunks.push(unsafe { to_array(array, &schema) }?);
    }
}

/// # Safety
/// `array` must follow `schema`.
unsafe fn to_array(array: FFI_ArrowArray, schema: &FFI_ArrowSchema) -> PyResult<ArrayRef> {
    // Polars gives its all-null columns a buffer that the format does not allow.
    if schema.format() == "n" {
        return Ok(Arc::new(arrow_array::NullArray::new(array.len())));
    }
    // SAFETY: the caller's promise.
    let data = unsafe { from_ffi(array, schema) };
    data.map(make_array).map_err(|error| PyValueError::new_err(format!("X: {error}")))
}

enum Texts {
    Missing(usize),
    Small(arrow_array::StringArray),
    Large(arrow_array::LargeStringArray),
    View(arrow_array::StringViewArray),
    Dictionary { keys: Vec<usize>, array: ArrayRef, values: Box<Texts> },
    Tokens { offsets: Vec<usize>, array: ArrayRef, tokens: Box<Texts> },
}

impl Texts {
    fn new(array: ArrayRef) -> PyResult<Self> {
        let inner = |values: &ArrayRef| Self::new(values.clone()).map(Box::new);
        Ok(match array.data_type() {
            _ if array.logical_null_count() == array.len() => Self::Missing(array.len()),
            DataType::Utf8 => Self::Small(array.as_string().clone()),
            DataType::LargeUtf8 => Self::Large(array.as_string().clone()),
            DataType::Utf8View => Self::View(array.as_string_view().clone()),
            DataType::Dictionary(_, value) if value.is_string() => {
                let dictionary = array.as_any_dictionary();
                let (keys, values) = (dictionary.normalized_keys(), inner(dictionary.values())?);
                Self::Dictionary { keys, array, values }
            }
            DataType::List(item) if item.data_type().is_string() => {
                let list = array.as_list::<i32>();
                let offsets = list.offsets().iter().map(|&at| at as usize).collect();
                Self::Tokens { offsets, tokens: inner(list.values())?, array }
            }
            DataType::LargeList(item) if item.data_type().is_string() => {
                let list = array.as_list::<i64>();
                let offsets = list.offsets().iter().map(|&at| at as usize).collect();
                Self::Tokens { offsets, tokens: inner(list.values())?, array }
            }
            // A table of one column, such as a query's result.
            DataType::Struct(columns) if columns.len() == 1 && array.null_count() == 0 => {
                Self::new(array.as_struct().column(0).clone())?
            }
            other => {
                let message = format!("X holds {other}, not text. Pass one column of strings.");
                return Err(PyTypeError::new_err(message));
            }
        })
    }

    /// The buffer that holds a row's text, and where. A null is an empty text. These are bytes and
    /// not a `str`, since whoever made the array may not have checked them.
    #[inline]
    fn locate(&self, row: usize) -> (&[u8], Range<usize>) {
        match self {
            Self::Small(array) if array.is_valid(row) => {
                let offsets = array.value_offsets();
                (array.value_data(), offsets[row] as usize..offsets[row + 1] as usize)
            }
            Self::Large(array) if array.is_valid(row) => {
                let offsets = array.value_offsets();
                (array.value_data(), offsets[row] as usize..offsets[row + 1] as usize)
            }
            Self::View(array) if array.is_valid(row) => {
                // A view is a length, then up to 12 bytes of text or else a prefix, a buffer's
                // number and an offset.
                let view = array.views()[row];
                let length = view as u32 as usize;
                let (buffer, start) = if length <= 12 {
                    (array.views().inner(), 16 * row + 4)
                } else {
                    (&array.data_buffers()[(view >> 64) as u32 as usize], (view >> 96) as usize)
                };
                (buffer, start..start + length)
            }
            Self::Dictionary { keys, array, values } if array.is_valid(row) => {
                values.locate(keys[row])
            }
            _ => (&[], 0..0),
        }
    }

    fn text(&self, row: usize) -> &[u8] {
        let (buffer, range) = self.locate(row);
        &buffer[range]
    }
}

impl Column for Texts {
    fn len(&self) -> usize {
        match self {
            Self::Missing(len) => *len,
            Self::Small(array) => array.len(),
            Self::Large(array) => array.len(),
            Self::View(array) => array.len(),
            Self::Dictionary { array, .. } | Self::Tokens { array, .. } => array.len(),
        }
    }

    fn size(&self, row: usize) -> usize {
        match self {
            Self::Tokens { offsets, .. } => TOKEN_BYTES * (offsets[row + 1] - offsets[row]),
            _ => self.locate(row).1.len(),
        }
    }

    /// Texts that lie end to end are checked as one, which is several times quicker. Each of them
    /// is then UTF-8 too, unless it starts inside a character.
    fn is_utf8(&self, rows: Range<usize>) -> bool {
        if let Self::Tokens { offsets, array, tokens } = self {
            let mut rows = rows.filter(|&row| array.is_valid(row));
            return rows.all(|row| tokens.is_utf8(offsets[row]..offsets[row + 1]));
        }
        let is_sound = |bytes| simdutf8::basic::from_utf8(bytes).is_ok();
        let (mut held, mut run): (&[u8], _) = (&[], 0..0);
        let mut sound = true;
        for (buffer, range) in rows.map(|row| self.locate(row)).filter(|(_, at)| !at.is_empty()) {
            if std::ptr::eq(buffer, held) && range.start == run.end {
                sound &= buffer[range.start] & 0xC0 != 0x80;
                run.end = range.end;
            } else {
                sound &= is_sound(&held[run]);
                (held, run) = (buffer, range);
            }
        }
        sound && is_sound(&held[run])
    }

    fn has_tokens(&self) -> bool {
        matches!(self, Self::Tokens { .. })
    }

    fn push(
        self: Arc<Self>,
        rows: Range<usize>,
        class_of: &dyn Fn(usize) -> u32,
        batch: &mut Batch,
    ) {
        batch.keep_alive(self.clone());
        for row in rows {
            if let Self::Tokens { offsets, array, tokens } = &*self
                && array.is_valid(row)
            {
                let start = batch.bytes.len();
                for token in offsets[row]..offsets[row + 1] {
                    batch.bytes.push(TOKEN_START);
                    batch.bytes.extend_from_slice(tokens.text(token));
                }
                batch.push_range(start..batch.bytes.len(), class_of(row));
            } else {
                // SAFETY: Arrow buffers are immutable, and the batch keeps them alive.
                unsafe { batch.push_borrowed(self.text(row), class_of(row)) };
            }
        }
    }
}
