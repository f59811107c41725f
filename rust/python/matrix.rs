//! Documents to the arrays of a CSR matrix.

use std::ops::Mul;

use bytemuck::Zeroable;
use num_traits::AsPrimitive;
use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::counting::TokenizedCorpus;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::matrix::{self, Norm, TfIdf, Unweighted, Values, Vocabulary};

/// `(data, indices, indptr)`.
type Arrays<'py> = PyResult<Bound<'py, PyTuple>>;

/// A function from the highest count to the value of each count from 1 on, a factor for each
/// column, and the name of a norm. The arrays have the matrix's type, which is a float.
#[derive(FromPyObject)]
struct Weighting<'py>(Option<Bound<'py, PyAny>>, Option<Bound<'py, PyAny>>, Option<String>);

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
        let (Analyzer(analyzer), (min_n, max_n)) = analyzer.for_ngrams(ngram_range);
        let vocabulary = limits.run(py, None, |workers| {
            Vocabulary::new(&terms.0, min_n..=max_n, analyzer.joiner(), workers)
        })?;
        Ok(Self(matrix::Transformer::new(analyzer, vocabulary)))
    }

    /// The data are int64 unless `dtype` is `f`, `d` or `i`. `documents` is an `Input` or a
    /// `TokenizedCorpus`.
    #[pyo3(signature = (documents, limits, binary, dtype, weighting=None))]
    fn transform<'py>(
        &self,
        documents: &Bound<'py, PyAny>,
        limits: &Limits,
        binary: bool,
        dtype: char,
        weighting: Option<Weighting<'py>>,
    ) -> Arrays<'py> {
        let py = documents.py();
        let rows = if let Ok(input) = documents.cast::<Input>() {
            let (source, memory) = (&*input.get().0, &limits.memory);
            limits.run(py, Some(source), |workers| self.0.transform(source, memory, workers))?
        } else {
            let corpus = documents.cast::<TokenizedCorpus>()?.get().take()?;
            limits.run(py, None, |workers| self.0.transform_corpus(corpus, workers))?
        };
        Output { py, rows, binary, limits }.into_arrays(dtype, weighting)
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Hasher(matrix::Hasher);

#[pymethods]
impl Hasher {
    #[new]
    fn new(analyzer: &Analyzer, ngram_range: (usize, usize), columns: u32, signed: bool) -> Self {
        let (Analyzer(analyzer), ngram_range) = analyzer.for_ngrams(ngram_range);
        Self(matrix::Hasher::new(analyzer, ngram_range, columns, signed))
    }

    /// As `Transformer.transform`.
    fn transform<'py>(
        &self,
        documents: &Bound<'py, Input>,
        limits: &Limits,
        binary: bool,
        dtype: char,
        weighting: Option<Weighting<'py>>,
    ) -> Arrays<'py> {
        let (py, source) = (documents.py(), &*documents.get().0);
        let memory = &limits.memory;
        let rows =
            limits.run(py, Some(source), |workers| self.0.transform(source, memory, workers))?;
        Output { py, rows, binary, limits }.into_arrays(dtype, weighting)
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct StoredRows(pub matrix::StoredRows);

#[pymethods]
impl StoredRows {
    /// The rows of each of `parts` in turn.
    #[new]
    fn new(
        py: Python,
        transformer: &Transformer,
        parts: Vec<PyRef<TokenizedCorpus>>,
        limits: &Limits,
    ) -> PyResult<Self> {
        let parts = parts.iter().map(|part| part.take()).collect::<PyResult<Vec<_>>>()?;
        limits.run(py, None, |workers| {
            let parts = parts.into_iter().map(|part| transformer.0.transform_corpus(part, workers));
            Ok(Self(matrix::StoredRows::concatenate(parts.collect::<Result<_, _>>()?)))
        })
    }

    fn __len__(&self) -> usize {
        self.0.n_rows
    }

    #[getter]
    fn entries(&self) -> usize {
        self.0.n_entries
    }

    /// Some ascending rows, with some ascending columns or all. The data are int32.
    fn take<'py>(
        &self,
        rows: PyReadonlyArray1<'py, isize>,
        columns: Option<PyReadonlyArray1<isize>>,
        binary: bool,
        limits: &Limits,
    ) -> Arrays<'py> {
        let (py, rows) = (rows.py(), rows.as_slice()?);
        let columns = columns.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        let rows =
            limits.run(py, None, |workers| self.0.take(rows, columns, &limits.memory, workers))?;
        Output { py, rows, binary, limits }.into_arrays('i', None)
    }
}

struct Output<'a, 'py> {
    py: Python<'py>,
    rows: matrix::StoredRows,
    binary: bool,
    limits: &'a Limits,
}

impl<'py> Output<'_, 'py> {
    fn into_arrays(self, dtype: char, weighting: Option<Weighting<'py>>) -> Arrays<'py> {
        let weighting = weighting.unwrap_or(Weighting(None, None, None));
        match dtype {
            'f' => self.weighted::<f32>(weighting),
            'd' => self.weighted::<f64>(weighting),
            'i' => self.arrays::<i32>(&Unweighted),
            _ => self.arrays::<i64>(&Unweighted),
        }
    }

    fn weighted<F>(self, Weighting(tf, idf, norm): Weighting<'py>) -> Arrays<'py>
    where
        F: Element + Zeroable + AsPrimitive<f64> + Mul<Output = F>,
        i32: AsPrimitive<F>,
        f64: AsPrimitive<F>,
    {
        let tf = tf.map(|table| table.call1((self.rows.highest_count(),))).transpose()?;
        let array = |values: Bound<'py, PyAny>| values.extract::<PyReadonlyArray1<F>>();
        let (tf, idf) = (tf.map(array).transpose()?, idf.map(array).transpose()?);
        self.arrays(&TfIdf {
            tf: tf.as_ref().map(PyReadonlyArray1::as_slice).transpose()?,
            idf: idf.as_ref().map(PyReadonlyArray1::as_slice).transpose()?,
            norm: norm.map(|name| if name == "l1" { Norm::L1 } else { Norm::L2 }),
        })
    }

    fn arrays<V: Element + Copy + Zeroable + 'static>(
        self,
        values: &impl Values<V>,
    ) -> Arrays<'py> {
        let Self { py, rows, binary, limits } = self;
        macro_rules! with_indices {
            ($index:ty) => {{
                let (data, indices, indptr) = limits
                    .run(py, None, |workers| rows.into_csr::<$index, V>(binary, values, workers))?;
                (data.into_pyarray(py), indices.into_pyarray(py), indptr.into_pyarray(py))
                    .into_pyobject(py)
            }};
        }
        if rows.fits_i32() { with_indices!(i32) } else { with_indices!(i64) }
    }
}
