//! The analyzer, from the settings that Python has checked.

use std::sync::Arc;

use pyo3::prelude::*;

use super::input::Input;
use super::limits::Limits;
use crate::analyze::{self, Emoticons, FIRST_WORD, Grammar, Settings, Tokenizer, Urls};

/// The keys of the dictionary that `Analyzer` passes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
#[allow(clippy::struct_excessive_bools, reason = "each is an independent step")]
struct Steps {
    /// For the `sklearn` tokenizer, Python's version of Unicode.
    unicode: Option<String>,
    html: bool,
    urls: String,
    lowercase: bool,
    turkish: bool,
    elision: bool,
    nfc: bool,
    squeeze: bool,
    punctuation: bool,
    emoticons: String,
    emoji: bool,
    sentences: bool,
    syllables: bool,
    spelling: Option<Vec<(String, f64)>>,
    english_typos: bool,
    stop_words: Vec<String>,
    negators: Vec<String>,
    negation: bool,
    stem: Option<String>,
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Analyzer(pub Arc<analyze::Analyzer>);

#[pymethods]
impl Analyzer {
    #[new]
    fn new(py: Python, steps: Steps) -> PyResult<Self> {
        let settings = Settings {
            grammar: steps.unicode.map_or(Grammar::Review, |unicode| Grammar::Sklearn { unicode }),
            html: steps.html,
            urls: match steps.urls.as_str() {
                "label" => Urls::Label,
                "drop" => Urls::Drop,
                _ => Urls::Split,
            },
            lowercase: steps.lowercase,
            turkish: steps.turkish,
            elision: steps.elision,
            nfc: steps.nfc,
            squeeze: steps.squeeze,
            punctuation: steps.punctuation,
            emoticons: match steps.emoticons.as_str() {
                "label" => Emoticons::Label,
                "drop" => Emoticons::Drop,
                _ => Emoticons::Keep,
            },
            emoji: steps.emoji,
            sentences: steps.sentences,
            syllables: steps.syllables,
            spelling: steps.spelling,
            english_typos: steps.english_typos,
            stop_words: steps.stop_words,
            negators: steps.negators,
            negation: steps.negation,
            stem: steps.stem,
        };
        Ok(Self(Arc::new(py.detach(|| analyze::Analyzer::new(settings))?)))
    }

    /// The tokens of a single document, in stretches that no n-gram bridges.
    fn sentences(&self, py: Python, input: &Input, limits: &Limits) -> PyResult<Vec<Vec<String>>> {
        limits.run(py, None, |workers| {
            let worker = || (Tokenizer::new(&self.0, false), Vec::new());
            let states = workers.drain(&*input.0, worker, |(tokenizer, ids), batch| {
                tokenizer.tokenize(batch, |_, document, _| {
                    ids.extend_from_slice(document);
                    Ok(())
                })
            })?;
            let (tokenizer, ids) = &states[0];
            let word = |&id: &u32| tokenizer.words().str(id as usize).to_owned();
            let sentences = ids.split(|&id| id < FIRST_WORD).filter(|ids| !ids.is_empty());
            Ok(sentences.map(|ids| ids.iter().map(word).collect()).collect())
        })
    }
}

#[pyfunction]
pub fn stop_words(language: &str) -> Option<Vec<&'static str>> {
    analyze::stop_words(language).map(<[_]>::to_vec)
}
