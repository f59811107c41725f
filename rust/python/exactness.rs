//! Whether the core would take Python's strings exactly as they are.
//!
//! It makes a lone surrogate U+FFFD, skips an empty token, and keeps spaces out of an n-gram's words.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3::{ffi, intern};

use super::iterable::prefetch_item;

/// Whether every item is a `str`, and has no surrogate unless `surrogates` are allowed.
#[pyfunction]
pub fn are_texts(items: &Bound<PyList>, surrogates: bool) -> PyResult<bool> {
    let is_ascii = items.py().get_type::<PyString>().getattr(intern!(items.py(), "isascii"))?;
    let mut buffer = Vec::new();
    for (index, item) in items.iter().enumerate() {
        prefetch_item(items, index + 16, 64);
        let Ok(text) = item.cast::<PyString>() else { return Ok(false) };
        if !surrogates
            && !is_ascii.call1((text,))?.is_truthy()?
            && any(code_points(text, &mut buffer)?, is_surrogate)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether every item is a `str` that can be a term or, with `phrases`, a word of an n-gram.
#[pyfunction]
pub fn are_tokens(items: &Bound<PyList>, phrases: bool) -> PyResult<bool> {
    let (lowest, mut buffer) = (if phrases { u32::from(b' ') + 1 } else { 0 }, Vec::new());
    for item in items {
        let Ok(token) = item.cast::<PyString>() else { return Ok(false) };
        let codes = code_points(token, &mut buffer)?;
        if codes.is_empty() || any(codes, |code| is_surrogate(code) | (code < lowest)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_surrogate(code: u32) -> bool {
    code >> 11 == 0xD800 >> 11
}

/// With no early exit, so that it vectorizes.
fn any(codes: &[u32], test: impl Fn(u32) -> bool) -> bool {
    codes.iter().fold(false, |any, &code| any | test(code))
}

/// The code points of `text`, copied into `buffer`.
fn code_points<'a>(text: &Bound<PyString>, buffer: &'a mut Vec<u32>) -> PyResult<&'a [u32]> {
    // SAFETY: `text` is a str, and the copy goes to room of the length that is passed.
    unsafe {
        let length = ffi::PyUnicode_GetLength(text.as_ptr());
        buffer.resize(buffer.len().max(length as usize + 1), 0);
        if ffi::PyUnicode_AsUCS4(text.as_ptr(), buffer.as_mut_ptr(), length, 0).is_null() {
            return Err(PyErr::fetch(text.py()));
        }
        Ok(&buffer[..length as usize])
    }
}
