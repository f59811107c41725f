//! Terms, for Python.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyString, PyType};

use super::Array;
use super::limits::Limits;
use crate::collections::strings::Strings;
use crate::count::terms::{self, Phrases};

type Parts<'py> = (Array<'py, u8>, Array<'py, u64>);
type Trie<'py> = (Terms, Array<'py, u32>, Option<Array<'py, u32>>, Option<u8>);

/// A list of strings that has no Python object for each until they are asked for.
#[pyclass(frozen, eq, module = "sentisel_fast._core")]
pub struct Terms(pub terms::Terms);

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

    #[getter]
    fn nbytes(&self) -> usize {
        self.0.memory()
    }

    /// Shards, by a hash of each term's first word that is the same on every machine, each with the
    /// numbers that its terms had.
    fn split<'py>(&self, py: Python<'py>, shards: usize) -> Vec<(Self, Array<'py, isize>)> {
        let shard = |word: &[u8]| (xxhash_rust::xxh3::xxh3_64(word) % shards as u64) as usize;
        let shards = py.detach(|| self.0.split(shards, shard)).into_iter();
        shards.map(|(terms, numbers)| (Self(terms), numbers.into_pyarray(py))).collect()
    }

    /// The arguments of `from_trie`, or `None` if the terms are spelt out.
    fn trie<'py>(&self, py: Python<'py>) -> Option<Trie<'py>> {
        let terms::Terms::Phrases(Phrases { words, nodes, chosen, joiner }) = &self.0 else {
            return None;
        };
        let nodes = PyArray1::from_slice(py, nodes.as_flattened());
        let chosen = chosen.as_ref().map(|chosen| PyArray1::from_slice(py, chosen));
        Some((Self(terms::Terms::Spelt(words.clone())), nodes, chosen, *joiner))
    }

    #[staticmethod]
    fn from_trie(
        words: &Self,
        nodes: PyReadonlyArray1<u32>,
        chosen: Option<PyReadonlyArray1<u32>>,
        joiner: Option<u8>,
    ) -> PyResult<Self> {
        let words = Arc::new(words.0.spelt().into_owned());
        let nodes = Arc::new(nodes.as_slice()?.as_chunks().0.to_vec());
        let chosen = chosen.map(|chosen| chosen.to_vec()).transpose()?;
        Ok(Self(terms::Terms::Phrases(Phrases { words, nodes, chosen, joiner })))
    }

    /// The sorted union of sorted lists, and where each list's terms are in it.
    #[staticmethod]
    fn union<'py>(
        py: Python<'py>,
        lists: Vec<PyRef<Self>>,
        limits: &Limits,
    ) -> PyResult<(Self, Vec<Bound<'py, PyArray1<isize>>>)> {
        let lists: Vec<_> = lists.iter().map(|list| &list.0).collect();
        let (union, places) =
            limits.run(py, None, |workers| terms::Terms::union(&lists, workers))?;
        Ok((Self(union), places.into_iter().map(|places| places.into_pyarray(py)).collect()))
    }
}
