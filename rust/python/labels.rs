//! Python labels to class numbers.

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::iterable::prefetch_item;

/// None, or one of the values that are not equal to themselves: NaN, NaT and `pandas.NA`.
pub fn is_missing(value: &Bound<PyAny>) -> bool {
    let Ok(same) = value.rich_compare(value, pyo3::basic::CompareOp::Eq) else { return false };
    value.is_none() || same.is_truthy().map_or_else(|_| same.is(value), |same| !same)
}

/// The distinct labels in the order met, and each row's position among them.
#[pyfunction]
pub fn factorize<'py>(
    labels: &Bound<'py, PyList>,
) -> PyResult<(Bound<'py, PyList>, Bound<'py, PyArray1<u32>>)> {
    let numbers = PyDict::new(labels.py());
    // Labels are mostly a few objects repeated, and the list keeps their addresses valid.
    let mut recent = [(0, 0); 64];
    let mut classes = Vec::with_capacity(labels.len());
    let mut fetching = true;
    for (row, label) in labels.iter().enumerate() {
        // Only labels that are objects of their own have to be fetched.
        if fetching {
            prefetch_item(labels, row + 16, 1);
        }
        let address = label.as_ptr() as usize;
        let entry = &mut recent[(address >> 4 ^ address >> 10) % 64];
        fetching = entry.0 != address;
        if fetching {
            let known = numbers.get_item(&label).map_err(|error| {
                PyTypeError::new_err(format!(
                    "y[{row}] cannot be a class ({error}). Pass one column. Only Classifier takes \
                     lists of tags as y: for others, make classes of them with read(frame).relabel."
                ))
            })?;
            let class = known.as_ref().map_or(Ok(numbers.len() as u32), PyAnyMethods::extract)?;
            if known.is_none() {
                if is_missing(&label) {
                    let message =
                        format!("y[{row}] is missing. Drop that row, or give it a label.");
                    return Err(PyValueError::new_err(message));
                }
                numbers.set_item(&label, class)?;
            }
            *entry = (address, class);
        }
        classes.push(entry.1);
    }
    Ok((numbers.keys(), classes.into_pyarray(labels.py())))
}
