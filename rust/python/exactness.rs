//! Whether the core would take Python's strings exactly as they are.
//!
//! It skips an empty token, and keeps spaces out of an n-gram's words.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::iterable::prefetch_item;
use super::text::code_points;

/// Whether every item is a `str`.
#[pyfunction]
pub fn are_texts(items: &Bound<PyList>) -> bool {
    items.iter().enumerate().all(|(index, item)| {
        prefetch_item(items, index + 16, 64);
        item.is_instance_of::<PyString>()
    })
}

/// Whether every item is a `str` that can be a term or, with `phrases`, a word of an n-gram.
#[pyfunction]
pub fn are_tokens(items: &Bound<PyList>, phrases: bool) -> PyResult<bool> {
    let mut codes = Vec::new();
    for item in items {
        let Ok(token) = item.cast::<PyString>() else { return Ok(false) };
        code_points(token, &mut codes)?;
        if codes.is_empty() || phrases && codes.iter().any(|&code| code <= u32::from(b' ')) {
            return Ok(false);
        }
    }
    Ok(true)
}
