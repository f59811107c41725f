//! The origins and the kept fields of some rows, as arrays.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::read::{self, Label, ValueKind};

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Side(pub read::Side);

#[pymethods]
impl Side {
    /// Each row's part, and its number there.
    fn origins<'py>(&self, py: Python<'py>) -> (Array<'py, u32>, Array<'py, i64>) {
        (PyArray1::from_slice(py, &self.0.parts), PyArray1::from_slice(py, &self.0.rows))
    }

    /// Each row's place among a field's distinct values, and those in their natural order.
    fn ordered<'py>(
        &self,
        py: Python<'py>,
        field: usize,
        exact: bool,
    ) -> (Array<'py, i32>, Vec<Label>) {
        let (codes, values) = py.detach(|| self.0.columns[field].ordered(exact));
        (codes.into_pyarray(py), values)
    }

    /// Each row's place among a field's values as they were written, those values, and whether
    /// each is JSON other than a string.
    fn written<'py>(
        &self,
        py: Python<'py>,
        field: usize,
    ) -> (Array<'py, u32>, Vec<Option<&str>>, Array<'py, bool>) {
        let column = &self.0.columns[field];
        let values =
            column.values().map(|(kind, text)| (kind != ValueKind::Absent).then_some(text));
        let literal = column.values().map(|(kind, _)| kind == ValueKind::Literal);
        (
            PyArray1::from_slice(py, &column.codes),
            values.collect(),
            PyArray1::from_iter(py, literal),
        )
    }
}
