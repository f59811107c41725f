//! Sentences and their co-occurrences, as arrays.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::concordance::PhraseSets;
use super::counting::TokenizedCorpus;
use super::limits::Limits;
use crate::findings::contexts::{self, Lists, Sentences};

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(sentences, module)?)?;
    module.add_function(wrap_pyfunction!(cooccurrences, module)?)
}

/// The fields of [`Sentences`], in their order.
#[pyfunction]
fn sentences<'py>(
    corpus: &Bound<'py, TokenizedCorpus>,
    context_words: Vec<(String, u32)>,
    sets: &PhraseSets,
    set_classes: Vec<u32>,
    limits: &Limits,
) -> PyResult<Bound<'py, PyTuple>> {
    let (py, corpus) = (corpus.py(), corpus.get().get()?);
    let found = limits.run(py, None, |workers| {
        Sentences::of(&corpus, &context_words, (&sets.0, &set_classes), workers)
    })?;
    let [rows, lengths, columns, sets, sentences] =
        [found.rows, found.lengths, found.columns, found.sets, found.sentences]
            .map(|values| values.into_pyarray(py));
    (rows, lengths, columns, sets, sentences, found.places.into_pyarray(py)).into_pyobject(py)
}

/// The offsets and the indices of a CSR matrix.
type Csr<'py> = (PyReadonlyArray1<'py, i32>, PyReadonlyArray1<'py, i32>);

fn lists<'a>((offsets, items): &'a Csr) -> PyResult<Lists<'a>> {
    Ok(Lists { offsets: offsets.as_slice()?, items: items.as_slice()? })
}

#[pyfunction]
fn cooccurrences<'py>(
    py: Python<'py>,
    postings: Csr,
    sentences: Csr,
    n_columns: usize,
    limits: &Limits,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let (postings, sentences) = (lists(&postings)?, lists(&sentences)?);
    let counts = limits.run(py, None, |workers| {
        contexts::cooccurrences(postings, sentences, n_columns, workers)
    })?;
    Ok(counts.into_pyarray(py))
}
