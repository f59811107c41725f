//! Terms, for Python.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyString, PyType};

use super::limits::Limits;
use crate::collections::strings::Strings;

type Parts<'py> = (Bound<'py, PyArray1<u8>>, Bound<'py, PyArray1<u64>>);

/// A list of strings that has no Python object for each until they are asked for.
#[pyclass(frozen, eq, module = "sentisel_fast._core")]
pub struct Terms(pub crate::count::terms::Terms);

impl From<Strings> for Terms {
    fn from(strings: Strings) -> Self {
        Self(strings.into())
    }
}

impl PartialEq for Terms {
    fn eq(&self, other: &Self) -> bool {
        self.0.spelt() == other.0.spelt()
    }
}

#[pymethods]
impl Terms {
    #[new]
    fn new(utf8: PyReadonlyArray1<u8>, offsets: PyReadonlyArray1<u64>) -> PyResult<Self> {
        Ok(Strings::from_parts(utf8.to_vec()?, offsets.to_vec()?)?.into())
    }

    #[staticmethod]
    fn from_list(terms: Vec<PyBackedStr>) -> Self {
        terms.iter().collect::<Strings>().into()
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Parts<'py>) {
        (py.get_type::<Self>(), self.parts(py))
    }

    /// The UTF-8 bytes and the offsets from which the constructor makes this list again.
    fn parts<'py>(&self, py: Python<'py>) -> Parts<'py> {
        let Strings { bytes, offsets } = py.detach(|| self.0.spelt().into_owned());
        (bytes.into_pyarray(py), offsets.into_pyarray(py))
    }

    /// The terms as an array of `str` objects.
    fn strings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<Py<PyAny>>>> {
        let (spelt, mut strings) = (py.detach(|| self.0.spelt()), Vec::with_capacity(self.0.len()));
        for index in 0..self.0.len() {
            if index.is_multiple_of(1 << 16) {
                py.check_signals()?;
            }
            strings.push(PyString::new(py, spelt.str(index)).into_any().unbind());
        }
        Ok(strings.into_pyarray(py))
    }

    fn take(&self, indices: PyReadonlyArray1<isize>) -> PyResult<Self> {
        let indices = indices.as_array();
        if indices.iter().any(|&index| index as usize >= self.0.len()) {
            return Err(PyIndexError::new_err("term index out of range"));
        }
        Ok(Self(self.0.take(indices.iter().map(|&index| index as usize))))
    }

    fn is_sorted(&self) -> bool {
        self.0.spelt().iter().is_sorted_by(|a, b| a < b)
    }

    /// Each term's shard, by a hash of its first word that is the same on every machine.
    fn shards<'py>(&self, py: Python<'py>, shards: u64) -> Bound<'py, PyArray1<u32>> {
        let shard = |word: &[u8]| (xxhash_rust::xxh3::xxh3_64(word) % shards.max(1)) as u32;
        py.detach(|| self.0.map_first_words(shard)).into_pyarray(py)
    }

    /// The sorted union of sorted lists, and where each list's terms are in it.
    #[staticmethod]
    fn union<'py>(
        py: Python<'py>,
        lists: Vec<PyRef<Self>>,
        limits: &Limits,
    ) -> PyResult<(Self, Vec<Bound<'py, PyArray1<isize>>>)> {
        let lists: Vec<_> = lists.iter().map(|list| list.0.spelt()).collect();
        let lists: Vec<&Strings> = lists.iter().map(AsRef::as_ref).collect();
        let (union, places) =
            limits.run(py, None, |workers| crate::count::terms::union(&lists, workers))?;
        Ok((union.into(), places.into_iter().map(|places| places.into_pyarray(py)).collect()))
    }
}
