//! Documents to the arrays of a CSR matrix.

use bytemuck::Zeroable;
use num_traits::AsPrimitive;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::counting::Tokens;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::matrix::{self, PendingRows, Vocabulary};
use crate::runtime::memory::Memory;

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Transformer(pub matrix::Transformer);

#[pymethods]
impl Transformer {
    #[new]
    pub fn new(
        py: Python,
        analyzer: &Analyzer,
        terms: &Terms,
        ngram_range: (usize, usize),
        limits: &Limits,
    ) -> PyResult<Self> {
        let (min_n, max_n) = ngram_range;
        let vocabulary =
            limits.run(py, None, |workers| Vocabulary::new(&terms.0, min_n, max_n, workers))?;
        Ok(Self(matrix::Transformer::new(analyzer.0.clone(), vocabulary)))
    }

    /// `(data, indices, indptr)`. The data are int64 unless `dtype` is `f`, `d` or `i`.
    /// `documents` is an `Input`, or `Tokens`, which are consumed.
    fn transform<'py>(
        &self,
        documents: &Bound<'py, PyAny>,
        limits: &Limits,
        binary: bool,
        dtype: char,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let py = documents.py();
        let rows = if let Ok(input) = documents.cast::<Input>() {
            let (source, memory) = (&*input.get().0, Memory::new(limits.memory_limit));
            limits.run(py, Some(source), |workers| self.0.transform(source, &memory, workers))?
        } else {
            let tokens = documents.cast::<Tokens>()?.try_borrow_mut()?.take()?;
            limits.run(py, None, |workers| self.0.transform_tokens(tokens, workers))?
        };
        match dtype {
            'f' => arrays::<f32>(py, rows, binary, limits),
            'd' => arrays::<f64>(py, rows, binary, limits),
            'i' => arrays::<i32>(py, rows, binary, limits),
            _ => arrays::<i64>(py, rows, binary, limits),
        }
    }
}

fn arrays<'py, V>(
    py: Python<'py>,
    rows: PendingRows,
    binary: bool,
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>>
where
    V: Element + Copy + Zeroable + 'static,
    u32: AsPrimitive<V>,
{
    macro_rules! with_indices {
        ($index:ty) => {{
            let csr =
                limits.run(py, None, |workers| rows.into_csr::<$index, V>(binary, workers))?;
            let (indices, indptr) = (csr.indices.into_pyarray(py), csr.indptr.into_pyarray(py));
            (csr.data.into_pyarray(py), indices, indptr).into_pyobject(py)
        }};
    }
    if rows.fits_i32() { with_indices!(i32) } else { with_indices!(i64) }
}
