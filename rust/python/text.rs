//! One Python object as a document.

#![allow(unsafe_code, reason = "it calls CPython's C API")]

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyList, PyString, PyTuple};
use pyo3::{ffi, intern};

use super::iterable::prefetch_item;
use super::labels::is_missing;
use crate::batch::{Batch, TOKEN_START};
use crate::runtime::simd::prefetch_lines;
use crate::utf8;

/// A longer string is encoded in parts, because its code points take four bytes each.
const MOST_CODE_POINTS: isize = 1 << 16;

/// Takes the text of Python objects by the stable ABI.
pub struct Extractor {
    /// The C function behind `str.isascii`. The stable ABI has no quicker way to ask.
    is_ascii: ffi::PyCFunction,
    /// One string's code points. Encoding them at once, from the cache, is quicker than leaving
    /// four bytes a character for another core to fetch.
    wide: Vec<u32>,
    /// Whether a lone surrogate raises `UnicodeEncodeError`. Otherwise it becomes U+FFFD.
    strict: bool,
}

impl Extractor {
    pub fn new(py: Python, strict: bool) -> PyResult<Self> {
        let method = PyString::new(py, "").getattr(intern!(py, "isascii"))?;
        // SAFETY: both calls check that the object is a built-in function.
        let (flags, function) = unsafe {
            (
                ffi::PyCFunction_GetFlags(method.as_ptr()),
                ffi::PyCFunction_GetFunction(method.as_ptr()),
            )
        };
        let unexpected = || PyTypeError::new_err("str.isascii is not the built-in method");
        let is_ascii = function.filter(|_| flags == ffi::METH_NOARGS).ok_or_else(unexpected)?;
        Ok(Self { is_ascii, wide: Vec::new(), strict })
    }

    /// Adds one document to `batch` and returns its size in bytes. If its text is borrowed, `lent`
    /// takes the object.
    ///
    /// # Safety
    /// The batch must keep `lent` alive.
    #[inline]
    pub unsafe fn push(
        &mut self,
        item: Bound<PyAny>,
        (row, class): (usize, u32),
        batch: &mut Batch,
        lent: &mut Vec<Py<PyAny>>,
    ) -> PyResult<usize> {
        let start = batch.bytes.len();
        if let Ok(text) = item.cast::<PyString>() {
            if let Some(text) = self.borrow_ascii(text)? {
                let length = text.len();
                // SAFETY: a str never changes, and the owner keeps it alive.
                unsafe { batch.push_borrowed(text, class) };
                lent.push(item.unbind());
                return Ok(length);
            }
            self.encode(text, &mut batch.bytes)?;
        } else {
            self.append_other(&item, row, &mut batch.bytes)?;
        }
        batch.push_range(start..batch.bytes.len(), class);
        Ok(batch.bytes.len() - start)
    }

    /// Any other string is left alone: CPython would keep a UTF-8 copy on it for good.
    #[inline]
    fn borrow_ascii<'a>(&self, text: &'a Bound<PyString>) -> PyResult<Option<&'a [u8]>> {
        // SAFETY: the function is a method of str that takes no arguments, and `text` is a str.
        let answer = unsafe {
            let answer = (self.is_ascii)(text.as_ptr(), std::ptr::null_mut());
            Bound::from_owned_ptr_or_err(text.py(), answer)?
        };
        let ascii = answer.is(PyBool::new(text.py(), true));
        ascii.then(|| text.to_str().map(str::as_bytes)).transpose()
    }

    fn encode(&mut self, text: &Bound<PyString>, out: &mut Vec<u8>) -> PyResult<()> {
        // SAFETY: `text` is a str.
        let length = unsafe { ffi::PyUnicode_GetLength(text.as_ptr()) };
        if length > MOST_CODE_POINTS {
            return (0..length).step_by(MOST_CODE_POINTS as usize).try_for_each(|start| {
                // SAFETY: as above. The call clamps its end, and returns a new str or an error.
                let part = unsafe {
                    let end = start + MOST_CODE_POINTS;
                    let part = ffi::PyUnicode_Substring(text.as_ptr(), start, end);
                    Bound::from_owned_ptr_or_err(text.py(), part)?.cast_into_unchecked()
                };
                self.encode(&part, out)
            });
        }
        // The characters usually follow the header, in up to two bytes each.
        prefetch_lines(text.as_ptr(), 256..(2 * length as usize).min(4096));
        code_points(text, &mut self.wide)?;
        // With no early exit, so that it vectorizes.
        if self.strict
            && self.wide.iter().fold(false, |any, code| any | (code >> 11 == 0xD800 >> 11))
        {
            text.to_str()?;
        }
        // Whole vectors are quicker to encode. The NULs take a byte each, and are then cut off.
        let padding = self.wide.len().next_multiple_of(utf8::LANES) - self.wide.len();
        self.wide.extend_from_slice(&[0; utf8::LANES]);
        utf8::encode(&self.wide[..length as usize + padding], out);
        out.truncate(out.len() - padding);
        Ok(())
    }

    /// A list of tokens, UTF-8 bytes, or a missing text.
    fn append_other(&mut self, item: &Bound<PyAny>, row: usize, out: &mut Vec<u8>) -> PyResult<()> {
        let wrong_type = |what: &str, found: &Bound<PyAny>| {
            let name = found.get_type().name()?;
            let remedy = "Each document must be a str, a list of str tokens, or missing.";
            Err(PyTypeError::new_err(format!("X[{row}] {what} of type {name}. {remedy}")))
        };
        let is_array =
            || item.getattr(intern!(item.py(), "ndim")).is_ok_and(|n| n.eq(1).unwrap_or(false));
        if let Ok(bytes) = item.cast::<PyBytes>() {
            let invalid =
                |_| PyValueError::new_err(format!("X[{row}] is not UTF-8. Decode it first."));
            out.extend_from_slice(str::from_utf8(bytes.as_bytes()).map_err(invalid)?.as_bytes());
        } else if item.is_instance_of::<PyTuple>() {
            // A row of a `Corpus`, a `zip` or a cursor would pass for tokens, its label among them.
            return Err(PyTypeError::new_err(format!(
                "X[{row}] is a tuple. Pass the texts as X and the labels as y, or tokens as a list."
            )));
        } else if item.is_instance_of::<PyList>() || is_array() {
            for token in item.try_iter()? {
                let token = token?;
                let Ok(token) = token.cast::<PyString>() else {
                    return wrong_type("has a token", &token);
                };
                out.push(TOKEN_START);
                match self.borrow_ascii(token)? {
                    Some(ascii) => out.extend_from_slice(ascii),
                    None => self.encode(token, out)?,
                }
            }
        } else if !is_missing(item) {
            return wrong_type("is", item);
        }
        Ok(())
    }
}

/// Whether every item is a `str`.
#[pyfunction]
pub fn are_texts(items: &Bound<PyList>) -> bool {
    items.iter().enumerate().all(|(index, item)| {
        prefetch_item(items, index + 16, 64);
        item.is_instance_of::<PyString>()
    })
}

/// Replaces `codes` by the code points of `text`.
#[inline]
fn code_points(text: &Bound<PyString>, codes: &mut Vec<u32>) -> PyResult<()> {
    codes.clear();
    // SAFETY: `text` is a str, and the copy goes to reserved room of the length that is passed.
    unsafe {
        let length = ffi::PyUnicode_GetLength(text.as_ptr());
        codes.reserve(length as usize);
        if ffi::PyUnicode_AsUCS4(text.as_ptr(), codes.as_mut_ptr(), length, 0).is_null() {
            return Err(PyErr::fetch(text.py()));
        }
        codes.set_len(length as usize);
    }
    Ok(())
}
