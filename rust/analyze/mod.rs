//! Text to tokens. The analyzer knows no files.
//!
//! Analysis has two levels. [`scan`] cuts a document into *pieces* with vector instructions, only
//! at places where no rule looks across. [`Analyzer::analyze`] then applies every rule to one
//! piece, in plain code, and the [`lexicon`] remembers the answer. So Unicode, spelling and
//! stemming are paid once for each distinct piece, and each rule is written once.

mod chars;
mod contractions;
mod emoticons;
mod keyed;
mod lexicon;
mod markup;
mod normalize;
mod numbering;
mod review;
mod scan;
mod sklearn;
mod spelling;
#[cfg(test)]
mod tests;
mod tokenizer;
mod typos;
mod urls;

use foldhash::HashSet;
use frostem::Stemmer;

pub use self::lexicon::{BREAK, FIRST_WORD};
use self::spelling::Speller;
pub use self::tokenizer::Tokenizer;
use crate::error::{Error, Result};

/// In bytes. No real word is longer, and Snowball's rules take quadratic time on one that is.
const LONGEST_STEMMED: usize = 256;

#[derive(Clone, Default, PartialEq, Eq)]
pub enum Grammar {
    #[default]
    Review,
    /// `CountVectorizer`'s tokens, as in a Python that knows this version of Unicode.
    Sklearn { unicode: String },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Emoticons {
    #[default]
    Keep,
    Label,
    Drop,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Urls {
    #[default]
    Split,
    Label,
    Drop,
}

/// The steps, as `Analyzer` documents them in Python.
#[derive(Clone, Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is an independent step")]
pub struct Settings {
    pub grammar: Grammar,
    pub html: bool,
    pub urls: Urls,
    pub lowercase: bool,
    pub turkish: bool,
    /// An apostrophe ends a word, as in French `l'hôtel`.
    pub elision: bool,
    pub nfc: bool,
    pub squeeze: bool,
    pub punctuation: bool,
    pub emoticons: Emoticons,
    pub emoji: bool,
    pub sentences: bool,
    pub syllables: bool,
    pub spelling: Option<Vec<(String, f64)>>,
    /// Weigh each correction by the typos of English, and do not just take the nearest word.
    pub english_typos: bool,
    pub stop_words: Vec<String>,
    /// Spelling never touches these, whether or not negation is marked.
    pub negators: Vec<String>,
    pub negation: bool,
    pub stem: Option<String>,
}

/// What the rules make of a stretch of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Item<'a> {
    Word(&'a str),
    /// A token that no word step changes: an emoji, an emoticon, a run of `!` and `?`.
    Symbol(&'a str),
    Negator,
    ClauseEnd,
    /// No n-gram bridges it.
    Break,
}

pub struct Analyzer {
    settings: Settings,
    sklearn: Option<sklearn::Rules>,
    speller: Option<Speller>,
    stop_words: HashSet<String>,
    negators: HashSet<String>,
    stemmer: Option<Stemmer>,
    has_word_steps: bool,
}

impl Analyzer {
    pub fn new(mut settings: Settings) -> Result<Self> {
        let sklearn = match &settings.grammar {
            Grammar::Sklearn { unicode } => Some(sklearn::Rules::new(unicode)),
            Grammar::Review => None,
        };
        let spelling = settings.spelling.take();
        let normal = |word: &String| match sklearn {
            // scikit-learn compares its stop words as they are given.
            Some(_) => word.clone(),
            None => normalize::normalize(word.trim(), &settings, &mut String::new()).to_owned(),
        };
        // Tokens that the user cut are not normalized.
        let both_forms = |word: &String| [normal(word), word.clone()];
        Ok(Self {
            has_word_steps: spelling.is_some()
                || settings.negation
                || !settings.stop_words.is_empty()
                || settings.stem.is_some(),
            speller: spelling.map(|words| {
                Speller::new(
                    words.iter().map(|(word, n)| (normal(word), *n)),
                    settings.english_typos,
                )
            }),
            stop_words: settings.stop_words.iter().flat_map(both_forms).collect(),
            negators: settings.negators.iter().flat_map(both_forms).collect(),
            stemmer: settings.stem.as_deref().map(stemmer).transpose()?,
            sklearn,
            settings,
        })
    }

    /// Applies every rule but HTML and the scope of negation, which reach across pieces.
    fn analyze(&self, piece: &str, buffer: &mut String, emit: &mut impl FnMut(Item)) {
        let mut finish = |item: Item| match item {
            Item::Word(word) => self.finish_word(word, emit),
            Item::ClauseEnd if !self.settings.negation => {}
            other => emit(other),
        };
        if let Some(rules) = &self.sklearn {
            rules.split(piece, &self.settings, buffer, &mut finish);
        } else {
            let normal = normalize::normalize(piece, &self.settings, buffer);
            review::split(normal, &self.settings, &mut finish);
        }
    }

    /// Spelling, negators, stop words and stemming, in that order.
    #[inline(always)]
    fn finish_word(&self, word: &str, emit: &mut impl FnMut(Item)) {
        if self.has_word_steps { self.word_steps(word, emit) } else { emit(Item::Word(word)) }
    }

    fn word_steps(&self, word: &str, emit: &mut impl FnMut(Item)) {
        let word = match &self.speller {
            Some(speller) if !self.is_negator(word) && !self.stop_words.contains(word) => {
                speller.correct(word)
            }
            _ => word,
        };
        if self.settings.negation && self.is_negator(word) {
            emit(Item::Negator);
        } else if !self.stop_words.contains(word) {
            let stemmer = self.stemmer.as_ref().filter(|_| word.len() <= LONGEST_STEMMED);
            match stemmer.map(|stemmer| stemmer.stem(word)) {
                // Porter stems "s" to nothing, and an empty term helps nobody.
                Some(stem) if !stem.is_empty() => emit(Item::Word(&stem)),
                _ => emit(Item::Word(word)),
            }
        }
    }

    /// Negators are matched in any case, so that they act where case is kept.
    fn is_negator(&self, word: &str) -> bool {
        self.negators.contains(word)
            || word.contains(char::is_uppercase) && self.negators.contains(&word.to_lowercase())
    }
}

fn stemmer(name: &str) -> Result<Stemmer> {
    Stemmer::try_from_name(name).map_err(|_| {
        let names: Vec<_> = frostem::Algorithm::all().iter().map(|known| known.name()).collect();
        Error::Invalid(format!("stem={name:?} is unknown. Choose from {}.", names.join(", ")))
    })
}

/// NLTK's stop words for a language code such as `en`.
pub fn stop_words(language: &str) -> Option<&'static [&'static str]> {
    stop_words::lookup(language)
}
