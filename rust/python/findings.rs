//! The passes of `contrast` over a tokenized corpus.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use xxhash_rust::xxh3::xxh3_64;

use super::Array;
use super::concordance::PhraseSets;
use super::counting::TokenizedCorpus;
use super::input::Input;
use super::limits::Limits;
use super::terms::Terms;
use crate::collections::strings::Strings;
use crate::count::{self, TermFilter};
use crate::findings::boilerplate::{self, Boilerplate};
use crate::findings::figures::{Figures, Measurer};
use crate::findings::growth::{self, Language};
use crate::findings::screening::{self, Screened};
use crate::findings::{matches, strata};

type Rows<'py> = Vec<PyReadonlyArray1<'py, u32>>;

/// The passages of boilerplate that a result names.
const PASSAGES_REPORTED: usize = 10;

pub fn register(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("SAMPLED_WORDS", 2 * boilerplate::SAMPLED_AT_EACH_END)?;
    module.add_class::<Strata>()?;
    module.add_function(wrap_pyfunction!(without_boilerplate, module)?)?;
    module.add_function(wrap_pyfunction!(near, module)?)?;
    module.add_function(wrap_pyfunction!(postings, module)?)?;
    module.add_function(wrap_pyfunction!(first_places, module)?)?;
    module.add_function(wrap_pyfunction!(grow, module)?)?;
    module.add_function(wrap_pyfunction!(text_digests, module)?)
}

fn slices<'a>(lists: &'a Rows) -> PyResult<Vec<&'a [u32]>> {
    lists.iter().map(|rows| Ok(rows.as_slice()?)).collect()
}

fn arrays(py: Python<'_>, lists: Vec<Vec<u32>>) -> Vec<Array<'_, u32>> {
    lists.into_iter().map(|rows| rows.into_pyarray(py)).collect()
}

fn spelt(words: &Strings, ids: &[u32]) -> Vec<String> {
    ids.iter().map(|&id| words.str(id as usize).into()).collect()
}

/// The blanked corpus, if there is boilerplate, and its commonest passages with their rows.
type Blanked = Option<(TokenizedCorpus, Vec<(Vec<String>, usize)>)>;

#[pyfunction]
fn without_boilerplate(
    py: Python,
    corpus: &TokenizedCorpus,
    digests: PyReadonlyArray1<u64>,
    highest: u64,
    long: usize,
    limits: &Limits,
) -> PyResult<Blanked> {
    let (corpus, sample) = (corpus.get()?, (digests.as_slice()?, highest));
    limits.run(py, None, |workers| {
        let boilerplate = Boilerplate::learn(&corpus, sample, long, workers)?;
        if boilerplate.is_empty() {
            return Ok(None);
        }
        let (blanked, passages) = boilerplate.blank(&corpus, workers)?;
        let passages = passages.iter().take(PASSAGES_REPORTED);
        Ok(Some((
            blanked.into(),
            passages.map(|(ids, n)| (spelt(corpus.words(), ids), *n)).collect(),
        )))
    })
}

#[pyfunction]
fn near(
    py: Python,
    corpus: &TokenizedCorpus,
    sets: &PhraseSets,
    window: usize,
    limits: &Limits,
) -> PyResult<TokenizedCorpus> {
    let corpus = corpus.get()?;
    Ok(limits.run(py, None, |workers| matches::near(&corpus, &sets.0, window, workers))?.into())
}

#[pyfunction]
fn postings<'py>(
    py: Python<'py>,
    corpus: &TokenizedCorpus,
    sets: &PhraseSets,
    limits: &Limits,
) -> PyResult<Vec<Array<'py, u32>>> {
    let corpus = corpus.get()?;
    Ok(arrays(py, limits.run(py, None, |workers| matches::postings(&corpus, &sets.0, workers))?))
}

/// The starts and the ends, for all the sets' `rows` end to end.
#[pyfunction]
fn first_places<'py>(
    py: Python<'py>,
    corpus: &TokenizedCorpus,
    sets: &PhraseSets,
    rows: Rows,
    limits: &Limits,
) -> PyResult<[Array<'py, u32>; 2]> {
    let (corpus, rows) = (corpus.get()?, slices(&rows)?);
    let places =
        limits.run(py, None, |workers| matches::first_places(&corpus, &sets.0, &rows, workers))?;
    let (starts, ends): (Vec<_>, Vec<_>) =
        places.iter().flatten().map(|x| (x.start as u32, x.end as u32)).unzip();
    Ok([starts, ends].map(|values| values.into_pyarray(py)))
}

/// Each form's words and share, and whether the seed is mostly denied.
type Grown = (Vec<(Vec<String>, f64)>, bool);

#[pyfunction]
fn grow(
    py: Python,
    corpus: &TokenizedCorpus,
    seeds: Vec<Vec<PyBackedStr>>,
    rows: Rows,
    language: &Bound<PyAny>,
    limits: &Limits,
) -> PyResult<Vec<Grown>> {
    let (corpus, rows) = (corpus.get()?, slices(&rows)?);
    let ids = |seed: &Vec<PyBackedStr>| seed.iter().map(|x| corpus.word_id(x.as_bytes())).collect();
    let seeds: Option<Vec<Vec<u32>>> = seeds.iter().map(ids).collect();
    let seeds = seeds.ok_or_else(|| PyValueError::new_err("a seed has a word that no text has"))?;
    let words = |name: &str| {
        language.getattr(name)?.try_iter()?.map(|x| x?.extract()).collect::<PyResult<_>>()
    };
    let language = Language {
        function_words: words("function_words")?,
        last_words: words("last_words")?,
        negators: words("negators")?,
        long: language.getattr("long")?.extract()?,
        is_prose: language.getattr("is_prose")?.extract()?,
    };
    let grown = limits
        .run(py, None, |workers| growth::grow(&corpus, (&seeds, &rows), &language, workers))?;
    let form = |(ids, share): &(Vec<u32>, f64)| (spelt(corpus.words(), ids), *share);
    Ok(grown.iter().map(|x| (x.forms.iter().map(form).collect(), x.is_denied)).collect())
}

/// Equal for texts with the same bytes.
#[pyfunction]
fn text_digests<'py>(py: Python<'py>, input: &Input, limits: &Limits) -> PyResult<Array<'py, u64>> {
    let (_, batches) = limits.run(py, None, |workers| {
        workers.map_batches(
            &*input.0,
            || (),
            |(), batch| Ok(batch.rows().map(|(text, _)| xxh3_64(text)).collect::<Vec<_>>()),
        )
    })?;
    Ok(batches.concat().into_pyarray(py))
}

#[pyclass(frozen, module = "sentisel_fast._core")]
struct Strata {
    inner: strata::Strata,
    priorities: Vec<u64>,
    sources: Option<Vec<u32>>,
}

/// The number of terms; the best ones, each with its class and DF; and the background's cells.
type Best<'py> = (usize, Terms, Vec<u32>, Vec<u32>, Array<'py, u32>);

#[pymethods]
impl Strata {
    #[new]
    fn new(
        class_ids: PyReadonlyArray1<u32>,
        group_ids: PyReadonlyArray1<u32>,
        lengths: PyReadonlyArray1<u32>,
        priorities: PyReadonlyArray1<u64>,
        sources: Option<PyReadonlyArray1<u32>>,
    ) -> PyResult<Self> {
        Ok(Self {
            inner: strata::Strata::new(
                class_ids.to_vec()?,
                group_ids.as_slice()?,
                lengths.as_slice()?,
            ),
            priorities: priorities.to_vec()?,
            sources: sources.map(|sources| sources.to_vec()).transpose()?,
        })
    }

    fn band_ids<'py>(&self, py: Python<'py>) -> Array<'py, u32> {
        PyArray1::from_slice(py, &self.inner.band_ids)
    }

    fn comparable(&self) -> u32 {
        self.inner.comparable()
    }

    fn screen<'py>(
        &self,
        py: Python<'py>,
        corpus: &TokenizedCorpus,
        ngram_range: (usize, usize),
        df_range: (u64, u64),
        per_class: usize,
        limits: &Limits,
    ) -> PyResult<Best<'py>> {
        let ((min_n, max_n), (min_df, max_df), corpus) = (ngram_range, df_range, corpus.get()?);
        let filter = TermFilter { min_n, max_n, min_df, class_min_df: &[], max_df };
        let Screened { n_terms, terms, classes, texts, background } =
            limits.run(py, None, |workers| {
                screening::screen(&corpus, &self.inner, filter, per_class, workers)
            })?;
        let terms = Terms(count::terms::Terms::from(terms));
        Ok((n_terms, terms, classes, texts, background.into_flattened().into_pyarray(py)))
    }

    /// The fields of each set's [`Figures`], end to end.
    fn figures<'py>(
        &self,
        py: Python<'py>,
        classes: Vec<u32>,
        postings: Rows,
        n_words: Vec<u32>,
        limits: &Limits,
    ) -> PyResult<Array<'py, f64>> {
        let sets = classes.into_iter().zip(slices(&postings)?).zip(n_words).collect();
        let sources = self.sources.as_deref().map(|sources| (sources, &self.priorities[..]));
        let measurer = || Measurer::new(&self.inner, sources);
        let figures = limits.run(py, None, |workers| {
            workers.map_with(sets, measurer, |measurer, ((class, rows), n_words)| {
                let Figures { holding, expected, evidence, z, sums, spread, length_ratio } =
                    measurer.measure(class, rows, n_words);
                Ok([holding, [expected, evidence], z, sums, [spread, length_ratio]])
            })
        })?;
        Ok(figures.into_flattened().into_flattened().into_pyarray(py))
    }

    /// Up to `sizes` of each set's rows in its class, no two of them from one source.
    fn samples<'py>(
        &self,
        py: Python<'py>,
        classes: Vec<u32>,
        postings: Rows,
        sizes: Vec<usize>,
        limits: &Limits,
    ) -> PyResult<Vec<Array<'py, u32>>> {
        let sets = classes.into_iter().zip(slices(&postings)?).zip(sizes).collect();
        let samples = limits.run(py, None, |workers| {
            workers.map(sets, |((class, rows), n)| {
                let in_class = |row: usize| self.inner.class_ids[row] == class;
                Ok(matches::sample(rows, in_class, &self.priorities, self.sources.as_deref(), n))
            })
        })?;
        Ok(arrays(py, samples))
    }
}
