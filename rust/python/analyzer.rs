//! The analyzer, from the settings that Python has checked.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::input::Input;
use super::limits::Limits;
use crate::analyze::{
    self, Accents, AnyTokenizer, FIRST_WORD, Grammar, PatternRules, Preprocessor, PythonUnicode,
    Settings, SklearnRules, Treatment,
};

/// The arguments of [`PatternRules::new`].
#[derive(FromPyObject)]
struct Pattern(String, Vec<(u32, [u8; 4])>, Vec<u8>);

/// A grammar that lower-cases whole documents takes that step out of `settings`.
fn grammar_named(
    py: Python,
    name: &str,
    settings: &mut Settings,
    accents: Option<&str>,
    pattern: Option<Pattern>,
) -> PyResult<Grammar> {
    if name == "review" {
        return Ok(Grammar::Review);
    }
    let version: String = py.import("unicodedata")?.getattr("unidata_version")?.extract()?;
    let major_minor = version.rsplit_once('.').map_or(&*version, |(start, _)| start);
    let unicode = Arc::new(PythonUnicode::new(major_minor));
    if name == "sklearn" && pattern.is_none() {
        return Ok(Grammar::Sklearn(SklearnRules(unicode)));
    }
    let preprocessor = Preprocessor {
        unicode,
        lowercase: std::mem::take(&mut settings.lowercase),
        accents: accents
            .map(|name| if name == "ascii" { Accents::Ascii } else { Accents::Unicode }),
    };
    Ok(match pattern {
        Some(Pattern(regex, symbols, separators)) => {
            Grammar::Pattern(PatternRules::new(preprocessor, &regex, symbols, &separators)?)
        }
        None if name == "char" => Grammar::Characters(preprocessor),
        None => Grammar::Subwords(PatternRules::whitespace(preprocessor)),
    })
}

fn treatment(name: &str) -> Treatment {
    match name {
        "label" => Treatment::Label,
        "drop" => Treatment::Drop,
        _ => Treatment::Keep,
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Analyzer(pub Arc<analyze::Analyzer>);

#[pymethods]
impl Analyzer {
    #[new]
    #[pyo3(signature = (grammar, steps, accents=None, pattern=None))]
    fn new(
        py: Python,
        grammar: &str,
        steps: &Bound<PyDict>,
        accents: Option<&str>,
        pattern: Option<Pattern>,
    ) -> PyResult<Self> {
        let step = |name: &str| steps.as_any().get_item(name);
        let mut settings = Settings {
            html: step("html")?.extract()?,
            urls: treatment(step("urls")?.extract()?),
            lowercase: step("lowercase")?.extract()?,
            turkish: step("turkish")?.extract()?,
            elision: step("elision")?.extract()?,
            nfc: step("nfc")?.extract()?,
            widths: step("fold")?.extract()?,
            arabic: step("arabic")?.extract()?,
            squeeze: step("squeeze")?.extract()?,
            punctuation: step("punctuation")?.extract()?,
            emoticons: treatment(step("emoticons")?.extract()?),
            brackets: step("brackets")?.extract()?,
            emoji: step("emoji")?.extract()?,
            sentences: step("sentences")?.extract()?,
            syllables: step("syllables")?.extract()?,
            spelling: step("spelling")?.extract()?,
            english_typos: step("english_typos")?.extract()?,
            stop_words: step("stop_words")?.extract()?,
            negators: step("negators")?.extract()?,
            negation: step("negation")?.extract()?,
            stem: step("stem")?.extract()?,
            verbatim: step("verbatim")?.extract()?,
        };
        let grammar = grammar_named(py, grammar, &mut settings, accents, pattern)?;
        Ok(Self(Arc::new(py.detach(|| analyze::Analyzer::new(grammar, settings))?)))
    }

    /// The analyzer for counting n-grams of these `lengths`, and the lengths in its tokens.
    pub fn for_ngrams(&self, lengths: (usize, usize)) -> (Self, (usize, usize)) {
        let (analyzer, lengths) = self.0.for_ngrams(lengths);
        (Self(analyzer), lengths)
    }

    /// The tokens of a single document, in stretches that no n-gram bridges.
    fn sentences(&self, py: Python, input: &Input, limits: &Limits) -> PyResult<Vec<Vec<String>>> {
        limits.run(py, None, |workers| {
            let worker = || (AnyTokenizer::new(&self.0, false), Vec::new());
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

/// NLTK's stop words for a language code such as `en`.
#[pyfunction]
pub fn stop_words(language: &str) -> Option<Vec<&'static str>> {
    ::stop_words::lookup(language).map(<[_]>::to_vec)
}
