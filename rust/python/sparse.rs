//! Passes over a matrix that Python holds.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::limits::Limits;
use crate::matrix::{self, CsrView, NestedBayes};

/// A CSR matrix as its data, its indices, its row offsets and its number of columns.
type Matrix<'py, V> = (V, Bound<'py, PyAny>, Bound<'py, PyAny>, usize);

#[derive(FromPyObject)]
pub enum Values<'py> {
    I32(PyReadonlyArray1<'py, i32>),
    I64(PyReadonlyArray1<'py, i64>),
    F32(PyReadonlyArray1<'py, f32>),
    F64(PyReadonlyArray1<'py, f64>),
}

/// Evaluates `$body` with `$view` bound to the matrix, whichever type its indices have.
macro_rules! with_view {
    ($matrix:expr, $data:expr, |$view:ident| $body:expr) => {
        if $matrix.1.is_instance_of::<PyArray1<i32>>() {
            with_view!(i32, $matrix, $data, $view, $body)
        } else {
            with_view!(i64, $matrix, $data, $view, $body)
        }
    };
    ($index:ty, $matrix:expr, $data:expr, $view:ident, $body:expr) => {{
        let indices: PyReadonlyArray1<$index> = $matrix.1.extract()?;
        let indptr: PyReadonlyArray1<$index> = $matrix.2.extract()?;
        let (indices, indptr) = (indices.as_slice()?, indptr.as_slice()?);
        let $view = CsrView { data: $data.as_slice()?, indices, indptr, columns: $matrix.3 };
        $body
    }};
}

/// DF and TF, flat. TF is int64 for whole numbers, and float64 otherwise.
#[pyfunction]
pub fn class_counts<'py>(
    py: Python<'py>,
    matrix: Matrix<'py, Values<'py>>,
    classes: PyReadonlyArray1<isize>,
    n_classes: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    let classes = classes.as_slice()?;
    macro_rules! summed_as {
        ($total:ty, $data:expr) => {
            with_view!(matrix, $data, |view| {
                let (df, tf): (_, Vec<$total>) = limits.run(py, None, |workers| {
                    matrix::class_counts(view, classes, n_classes, workers)
                })?;
                (array(py, df), array(py, tf)).into_pyobject(py)
            })
        };
    }
    match &matrix.0 {
        Values::I32(data) => summed_as!(i64, data),
        Values::I64(data) => summed_as!(i64, data),
        Values::F32(data) => summed_as!(f64, data),
        Values::F64(data) => summed_as!(f64, data),
    }
}

/// `(data, indices, indptr)` of some rows and columns.
#[pyfunction]
pub fn take<'py>(
    py: Python<'py>,
    matrix: Matrix<'py, PyReadonlyArray1<'py, i32>>,
    rows: PyReadonlyArray1<isize>,
    columns: PyReadonlyArray1<isize>,
) -> PyResult<Bound<'py, PyTuple>> {
    let (rows, columns) = (rows.as_slice()?, columns.as_slice()?);
    with_view!(matrix, matrix.0, |view| {
        let csr = py.detach(|| matrix::take(view, rows, columns));
        (array(py, csr.data), array(py, csr.indices), array(py, csr.indptr)).into_pyobject(py)
    })
}

/// The class of each of `rows` by the first `size` of `terms`, for each size, flat.
#[pyfunction]
pub fn naive_bayes<'py>(
    py: Python<'py>,
    matrix: Matrix<'py, PyReadonlyArray1<'py, i32>>,
    rows: PyReadonlyArray1<isize>,
    terms: PyReadonlyArray1<isize>,
    sizes: Vec<usize>,
    training: (PyReadonlyArray2<i64>, Vec<i64>),
    limits: &Limits,
) -> PyResult<Bound<'py, PyAny>> {
    let (rows, terms) = (rows.as_slice()?, terms.as_slice()?);
    let (tf, n_docs) = (training.0.as_slice()?, &training.1);
    let classes = with_view!(matrix, matrix.0, |view| {
        limits.run(py, None, |workers| {
            NestedBayes::new(view, terms, &sizes, tf, n_docs).predict(rows, workers)
        })
    });
    Ok(array(py, classes?))
}

fn array<T: Element>(py: Python<'_>, values: Vec<T>) -> Bound<'_, PyAny> {
    values.into_pyarray(py).into_any()
}
