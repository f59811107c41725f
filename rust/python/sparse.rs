//! Passes over a matrix, or a table of counts, that Python holds.

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::counting::{Unsigned, pattern_arrays};
use super::limits::Limits;
use crate::collections::narrow::NarrowSlice;
use crate::matrix::CsrView;
use crate::sparse::{self, Addend, Candidates, NestedBayes, PatternsView, SparseTable};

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

impl Unsigned<'_> {
    fn as_slice(&self) -> PyResult<NarrowSlice<'_>> {
        Ok(match self {
            Self::U8(values) => NarrowSlice::U8(values.as_slice()?),
            Self::U16(values) => NarrowSlice::U16(values.as_slice()?),
            Self::U32(values) => NarrowSlice::U32(values.as_slice()?),
            Self::U64(values) => NarrowSlice::U64(values.as_slice()?),
        })
    }
}

/// The arrays of a [`SparseTable`], as a tuple.
#[derive(FromPyObject)]
pub struct PatternArrays<'py>(
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, u16>,
    Unsigned<'py>,
    Unsigned<'py>,
);

impl PatternArrays<'_> {
    fn view(&self) -> PyResult<PatternsView<'_>> {
        Ok(PatternsView {
            term_patterns: self.0.as_slice()?,
            offsets: self.1.as_slice()?,
            classes: self.2.as_slice()?,
            df: self.3.as_slice()?,
            tf: self.4.as_slice()?,
        })
    }
}

/// The fields of an [`Addend`].
#[derive(FromPyObject)]
pub struct AddendArrays<'py>(
    PatternArrays<'py>,
    Option<PyReadonlyArray1<'py, isize>>,
    PyReadonlyArray1<'py, isize>,
    bool,
);

/// The patterns of a matrix's counts by class. For a matrix of floats, TF is the bits of a float64.
#[pyfunction]
fn class_counts<'py>(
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
                limits.run(py, None, |workers| {
                    sparse::class_counts::<_, _, $total>(view, classes, n_classes, workers)
                })?
            })
        };
    }
    let patterns = match &matrix.0 {
        Values::I32(data) => summed_as!(i64, data),
        Values::I64(data) => summed_as!(i64, data),
        Values::F32(data) => summed_as!(f64, data),
        Values::F64(data) => summed_as!(f64, data),
    };
    table_arrays(py, patterns)
}

/// The patterns of flat arrays of classes × terms.
#[pyfunction]
fn patterns_of_dense<'py>(
    py: Python<'py>,
    df: Unsigned,
    tf: Unsigned,
    shape: (usize, usize),
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    let (df, tf) = (df.as_slice()?, tf.as_slice()?);
    table_arrays(py, limits.run(py, None, |workers| sparse::from_dense(df, tf, shape, workers))?)
}

#[pyfunction]
fn sum_patterns<'py>(
    py: Python<'py>,
    addends: Vec<AddendArrays>,
    shape: (usize, usize),
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    let mut views = Vec::new();
    for AddendArrays(patterns, places, classes, negative) in &addends {
        views.push(Addend {
            patterns: patterns.view()?,
            places: places.as_ref().map(PyReadonlyArray1::as_slice).transpose()?,
            classes: classes.as_slice()?,
            negative: *negative,
        });
    }
    table_arrays(py, limits.run(py, None, |workers| sparse::sum(&views, shape, workers))?)
}

/// The `k` best terms of each group in turn, and how many each group has.
#[pyfunction]
fn best_terms<'py>(
    term_patterns: PyReadonlyArray1<'py, u32>,
    keys: PyReadonlyArray1<f64>,
    df: PyReadonlyArray1<i64>,
    groups: PyReadonlyArray1<u16>,
    n_groups: usize,
    k: usize,
    limits: &Limits,
) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    let py = term_patterns.py();
    let candidates = Candidates {
        term_patterns: term_patterns.as_slice()?,
        keys: keys.as_slice()?,
        df: df.as_slice()?,
        groups: groups.as_slice()?,
    };
    let lists =
        limits.run(py, None, |workers| sparse::best_terms(&candidates, n_groups, k, workers))?;
    let terms = lists.iter().flatten().map(|&term| term as isize).collect();
    Ok((array(py, terms), array(py, lists.iter().map(|list| list.len() as isize).collect())))
}

/// The class of each row by the first `size` of `terms`, for each size, flat.
#[pyfunction]
fn naive_bayes<'py>(
    py: Python<'py>,
    matrix: Matrix<'py, PyReadonlyArray1<'py, i32>>,
    terms: PyReadonlyArray1<isize>,
    sizes: Vec<usize>,
    counts: PatternArrays,
    n_docs: Vec<i64>,
    limits: &Limits,
) -> PyResult<Bound<'py, PyAny>> {
    let (terms, counts) = (terms.as_slice()?, counts.view()?);
    let classes = with_view!(matrix, matrix.0, |view| {
        limits.run(py, None, |workers| {
            NestedBayes::new(counts, terms, &sizes, &n_docs).predict(view, workers)
        })
    });
    Ok(array(py, classes?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(best_terms, module)?)?;
    module.add_function(wrap_pyfunction!(class_counts, module)?)?;
    module.add_function(wrap_pyfunction!(naive_bayes, module)?)?;
    module.add_function(wrap_pyfunction!(patterns_of_dense, module)?)?;
    module.add_function(wrap_pyfunction!(sum_patterns, module)?)
}

fn table_arrays(py: Python<'_>, table: SparseTable) -> PyResult<Bound<'_, PyTuple>> {
    pattern_arrays(py, table.term_patterns, table.patterns).into_pyobject(py)
}

fn array<T: Element>(py: Python<'_>, values: Vec<T>) -> Bound<'_, PyAny> {
    values.into_pyarray(py).into_any()
}
