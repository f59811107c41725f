//! One Python object as a document.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};
use pyo3::{ffi, intern};

use super::labels::is_missing;
use crate::batch::{Batch, TOKEN_START};
use crate::simd::prefetch;

/// The C function behind `str.isascii`. The stable ABI has no quicker way to ask.
pub fn is_ascii(py: Python<'_>) -> PyResult<ffi::PyCFunction> {
    static FUNCTION: PyOnceLock<ffi::PyCFunction> = PyOnceLock::new();
    let find = || {
        let method = PyString::new(py, "").getattr("isascii")?;
        // SAFETY: both calls check that the object is a built-in function.
        let (flags, function) = unsafe {
            (
                ffi::PyCFunction_GetFlags(method.as_ptr()),
                ffi::PyCFunction_GetFunction(method.as_ptr()),
            )
        };
        let unexpected = || PyTypeError::new_err("str.isascii is not the built-in method");
        function.filter(|_| flags == ffi::METH_NOARGS).ok_or_else(unexpected)
    };
    FUNCTION.get_or_try_init(py, find).copied()
}

/// Adds one document to `batch`, and returns about its size in bytes.
///
/// # Safety
/// The batch's owner must keep `item` alive.
#[inline]
pub unsafe fn push(
    item: &Bound<PyAny>,
    row: usize,
    class: u32,
    is_ascii: ffi::PyCFunction,
    batch: &mut Batch,
) -> PyResult<usize> {
    let Ok(text) = item.cast::<PyString>() else {
        return push_other(item, row, class, is_ascii, batch);
    };
    if let Some(text) = borrow_ascii(text, is_ascii)? {
        // SAFETY: a str never changes, and the caller has the owner keep it alive.
        unsafe { batch.push_borrowed(text, class) };
        return Ok(text.len());
    }
    let start = batch.code_points.len();
    widen(text, &mut batch.code_points)?;
    batch.push_wide(start..batch.code_points.len(), class);
    Ok(2 * (batch.code_points.len() - start))
}

/// Any other string is left alone: CPython would keep a UTF-8 copy on it for good.
#[inline]
fn borrow_ascii<'a>(
    text: &'a Bound<PyString>,
    is_ascii: ffi::PyCFunction,
) -> PyResult<Option<&'a [u8]>> {
    // SAFETY: the function is a method of str that takes no arguments, and `text` is a str.
    let answer = unsafe {
        Bound::from_owned_ptr_or_err(text.py(), is_ascii(text.as_ptr(), std::ptr::null_mut()))?
    };
    let ascii = answer.is(pyo3::types::PyBool::new(text.py(), true));
    ascii.then(|| text.to_str().map(str::as_bytes)).transpose()
}

fn widen(text: &Bound<PyString>, out: &mut Vec<u32>) -> PyResult<()> {
    // SAFETY: `text` is a str, and the copy goes to reserved room of the length that is passed.
    unsafe {
        let length = ffi::PyUnicode_GetLength(text.as_ptr());
        out.reserve(length as usize);
        // The characters usually follow the header, in up to two bytes each.
        let lines = (64..(2 * length as usize).min(4096)).step_by(64);
        lines.for_each(|at| prefetch(text.as_ptr().cast::<u8>().wrapping_add(at)));
        if ffi::PyUnicode_AsUCS4(text.as_ptr(), out.as_mut_ptr().add(out.len()), length, 0)
            .is_null()
        {
            return Err(PyErr::fetch(text.py()));
        }
        out.set_len(out.len() + length as usize);
    }
    Ok(())
}

/// A list of tokens, UTF-8 bytes, or a missing text.
fn push_other(
    item: &Bound<PyAny>,
    row: usize,
    class: u32,
    is_ascii: ffi::PyCFunction,
    batch: &mut Batch,
) -> PyResult<usize> {
    let wrong_type = |what: &str, found: &Bound<PyAny>| -> PyResult<usize> {
        let name = found.get_type().name()?;
        let remedy = "Each document must be a str, a list of str tokens, or missing.";
        Err(PyTypeError::new_err(format!("X[{row}] {what} of type {name}. {remedy}")))
    };
    let start = batch.bytes.len();
    let is_array =
        || item.getattr(intern!(item.py(), "ndim")).is_ok_and(|n| n.eq(1).unwrap_or(false));
    if let Ok(bytes) = item.cast::<PyBytes>() {
        let invalid = |_| PyValueError::new_err(format!("X[{row}] is not UTF-8. Decode it first."));
        batch
            .bytes
            .extend_from_slice(str::from_utf8(bytes.as_bytes()).map_err(invalid)?.as_bytes());
    } else if item.is_instance_of::<PyTuple>() {
        // A row of a `Corpus`, a `zip` or a cursor would pass for tokens, its label among them.
        return Err(PyTypeError::new_err(format!(
            "X[{row}] is a tuple. Pass the texts as X and the labels as y, or tokens as a list."
        )));
    } else if item.is_instance_of::<PyList>() || is_array() {
        let mut wide = Vec::new();
        for token in item.try_iter()? {
            let token = token?;
            let Ok(token) = token.cast::<PyString>() else {
                return wrong_type("has a token", &token);
            };
            batch.bytes.push(TOKEN_START);
            if let Some(ascii) = borrow_ascii(token, is_ascii)? {
                batch.bytes.extend_from_slice(ascii);
            } else {
                wide.clear();
                widen(token, &mut wide)?;
                crate::utf8::encode(&wide, &mut batch.bytes);
            }
        }
    } else if !is_missing(item) {
        return wrong_type("is", item);
    }
    batch.push_range(start..batch.bytes.len(), class);
    Ok(batch.bytes.len() - start)
}
