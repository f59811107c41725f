//! Kept texts, and the passes over them that `contrast` makes.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::analyzer::Analyzer;
use super::input::Input;
use super::limits::Limits;
use super::matrix::Transformer;
use crate::findings::texts::{self, Facts};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Texts>()?;
    module.add_function(wrap_pyfunction!(holders, module)?)
}

#[pyclass(frozen, module = "sentisel_fast._core")]
struct Texts(Arc<texts::Texts>);

#[pymethods]
impl Texts {
    /// The texts, and each row's class, length, digest and spelling.
    #[staticmethod]
    fn read<'py>(
        py: Python<'py>,
        input: &Input,
        analyzer: &Analyzer,
        windows: Option<&Analyzer>,
        limits: &Limits,
    ) -> PyResult<(Self, Bound<'py, PyTuple>)> {
        let (source, memory) = (&*input.0, limits.memory.clone());
        let (texts, Facts { classes, lengths, digests, spellings }) =
            limits.run(py, Some(source), |workers| {
                texts::Texts::read(source, &analyzer.0, windows.map(|x| &x.0), &memory, workers)
            })?;
        let [classes, lengths, spellings] =
            [classes, lengths, spellings].map(|values| values.into_pyarray(py));
        let facts = (classes, lengths, digests.into_pyarray(py), spellings).into_pyobject(py)?;
        Ok((Self(Arc::new(texts)), facts))
    }

    fn input(&self, rows: PyReadonlyArray1<u32>, tags: PyReadonlyArray1<u32>) -> PyResult<Input> {
        Ok(Input(Arc::new(self.0.replay(rows.to_vec()?, tags.to_vec()?))))
    }
}

#[pyfunction]
fn holders<'py>(
    py: Python<'py>,
    input: &Input,
    transformer: &Transformer,
    limits: &Limits,
) -> PyResult<Vec<Bound<'py, PyArray1<u32>>>> {
    let source = &*input.0;
    let holders = limits.run(py, Some(source), |workers| {
        crate::findings::holders::holders(source, &transformer.0, workers)
    })?;
    Ok(holders.into_iter().map(|own| own.into_pyarray(py)).collect())
}
