//! Documents to the arrays of a CSR matrix.

use bytemuck::Zeroable;
use num_traits::AsPrimitive;
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::call::Call;
use super::counting::Tokens;
use super::input::Input;
use super::terms::Terms;
use crate::matrix::{self, Rows, Vocabulary};
use crate::memory::Memory;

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
        call: &Call,
    ) -> PyResult<Self> {
        let (min_n, max_n) = ngram_range;
        let vocabulary =
            call.run(py, None, |crew| Vocabulary::new(&terms.0, min_n, max_n, crew))?;
        Ok(Self(matrix::Transformer::new(analyzer.0.clone(), vocabulary)))
    }

    /// `(data, indices, indptr)`. The data are int64 unless `dtype` is `f`, `d` or `i`.
    /// With `last`, tokens are used up.
    #[pyo3(signature = (documents, call, binary, dtype, last=true))]
    fn transform<'py>(
        &self,
        documents: &Bound<'py, PyAny>,
        call: &Call,
        binary: bool,
        dtype: char,
        last: bool,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let py = documents.py();
        let rows = if let Ok(input) = documents.cast::<Input>() {
            let (source, memory) = (&*input.get().0, Memory::new(call.memory_limit));
            call.run(py, Some(source), |crew| self.0.transform(source, &memory, crew))?
        } else {
            let tokens = &mut documents.cast::<Tokens>()?.try_borrow_mut()?.0;
            call.run(py, None, |crew| self.0.transform_tokens(tokens, last, crew))?
        };
        match dtype {
            'f' => arrays::<f32>(py, rows, binary, call),
            'd' => arrays::<f64>(py, rows, binary, call),
            'i' => arrays::<i32>(py, rows, binary, call),
            _ => arrays::<i64>(py, rows, binary, call),
        }
    }
}

fn arrays<'py, V>(
    py: Python<'py>,
    rows: Rows,
    binary: bool,
    call: &Call,
) -> PyResult<Bound<'py, PyTuple>>
where
    V: Element + Copy + Zeroable + 'static,
    u32: AsPrimitive<V>,
{
    macro_rules! with_indices {
        ($index:ty) => {{
            let csr = call.run(py, None, |crew| rows.into_csr::<$index, V>(binary, crew))?;
            let (indices, indptr) = (csr.indices.into_pyarray(py), csr.indptr.into_pyarray(py));
            (csr.data.into_pyarray(py), indices, indptr).into_pyobject(py)
        }};
    }
    if rows.fits_i32() { with_indices!(i32) } else { with_indices!(i64) }
}
