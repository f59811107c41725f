//! Text to tokens. The analyzer knows no files.
//!
//! A document goes through four stages:
//!
//! 1. [`Analyzer::prepare`] applies the steps that need the whole text, such as HTML.
//! 2. The [`Grammar`] cuts the text into *pieces*, at places that no later rule looks across.
//! 3. [`Analyzer::analyze`] splits one piece into tokens, and applies the word steps to each.
//! 4. The [`encoder`] gives each token an id, and marks negation.
//!
//! The [`Tokenizer`] runs them, and caches the ids of each piece. So stage 3 is plain code that is
//! paid for once for each distinct piece. The [`Locator`] traces tokens back through the stages.

mod any_tokenizer;
mod boundaries;
mod characters;
mod chars;
mod contractions;
mod edits;
mod encoder;
mod grammar;
mod markup;
mod matcher;
mod normalize;
mod page;
mod piece_cache;
mod prefilter;
mod python;
mod spans;
mod spelling;
#[cfg(test)]
mod tests;
mod tokenizer;
mod urls;

use std::sync::Arc;

use foldhash::HashSet;
use frostem::Stemmer;

pub use self::any_tokenizer::AnyTokenizer;
pub use self::boundaries::Boundary;
use self::edits::EditLog;
pub use self::grammar::{Grammar, PatternRules, SklearnRules};
pub use self::matcher::{Match, Matcher, PhraseSets, Token};
pub use self::piece_cache::{BREAK, CLAUSE_END, FIRST_WORD};
pub use self::prefilter::Prefilter;
pub use self::python::{Accents, Preprocessor, PythonUnicode};
pub use self::spans::Locator;
use self::spelling::Speller;
pub use self::tokenizer::Tokenizer;
use crate::error::{Error, Result};

/// Stands between the words of an n-gram. No word has this character, or a lower one.
const WORD_JOINER: char = ' ';
/// In bytes. No real word is longer, and Snowball's rules take quadratic time on one that is.
const LONGEST_STEMMED: usize = 256;

/// What becomes of an emoticon or a URL.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Treatment {
    #[default]
    Keep,
    Label,
    Drop,
}

/// The steps, as `Analyzer` documents them in Python.
#[derive(Clone, Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is an independent step")]
pub struct Settings {
    pub html: bool,
    pub urls: Treatment,
    pub lowercase: bool,
    pub turkish: bool,
    /// An apostrophe ends a word, as in French `l'hôtel`.
    pub elision: bool,
    pub nfc: bool,
    /// Full-width and half-width letters take their usual forms.
    pub widths: bool,
    /// Arabic letters that writers use for one another are one, and vowel marks go.
    pub arabic: bool,
    pub squeeze: bool,
    pub punctuation: bool,
    pub emoticons: Treatment,
    pub brackets: bool,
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
    /// Takes a user's tokens as they are, even empty ones. None may hold a space.
    pub verbatim: bool,
}

/// A token, or a mark between tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Item<'a> {
    Word(&'a str),
    /// A token that no word step changes: an emoji, an emoticon, a run of `!` and `?`.
    Symbol(&'a str),
    Negator,
    ClauseEnd,
    /// A sentence end or a field end, which no n-gram bridges.
    Break,
}

#[derive(Clone)]
pub struct Analyzer {
    settings: Settings,
    grammar: Arc<Grammar>,
    speller: Option<Arc<Speller>>,
    stop_words: HashSet<String>,
    negators: HashSet<String>,
    stemmer: Option<Arc<Stemmer>>,
    /// The lengths of the character n-grams that take the place of each word.
    subwords: Option<(usize, usize)>,
    /// Whether the ids show where lines and fields end.
    boundaries: bool,
    /// Whether the ids show where clauses end.
    clause_ends: bool,
}

impl Analyzer {
    pub fn new(grammar: Grammar, mut settings: Settings) -> Result<Self> {
        let spelling = settings.spelling.take();
        let normal = |word: &String| grammar.normalize_entry(word, &settings);
        // Tokens that the user cut are not normalized.
        let both_forms = |word: &String| [normal(word), word.clone()];
        Ok(Self {
            speller: spelling.map(|words| {
                let words = words.iter().map(|(word, n)| (normal(word), *n));
                Arc::new(Speller::new(words, settings.english_typos))
            }),
            stop_words: settings.stop_words.iter().flat_map(both_forms).collect(),
            negators: settings.negators.iter().flat_map(both_forms).collect(),
            stemmer: settings.stem.as_deref().map(stemmer).transpose()?.map(Arc::new),
            grammar: Arc::new(grammar),
            settings,
            subwords: None,
            boundaries: false,
            clause_ends: false,
        })
    }

    /// This analyzer, leaving a [`CLAUSE_END`] among the ids at each comma or the like. Marking
    /// negation removes clause ends, so an analyzer with that step leaves none.
    #[must_use]
    pub fn with_clause_ends(&self) -> Self {
        Self { clause_ends: true, ..self.clone() }
    }

    /// The analyzer that gives n-grams of these `lengths`, and how many of its tokens make one.
    /// Within words, each character n-gram is a single token.
    pub fn for_ngrams(self: &Arc<Self>, lengths: (usize, usize)) -> (Arc<Self>, (usize, usize)) {
        match *self.grammar {
            Grammar::Subwords(_) => {
                (Arc::new(Self { subwords: Some(lengths), ..Self::clone(self) }), (1, 1))
            }
            _ => (self.clone(), lengths),
        }
    }

    /// What stands between the tokens of an n-gram. Nothing does between characters.
    pub fn joiner(&self) -> Option<u8> {
        let is_joined = !matches!(*self.grammar, Grammar::Characters(_));
        is_joined.then_some(WORD_JOINER as u8)
    }

    /// Appends `document` and a space to `out`, after the steps that reach across pieces.
    fn prepare(&self, document: &[u8], out: &mut Vec<u8>, edits: &mut impl EditLog) {
        let start = out.len();
        self.resolve_markup(document, out, edits);
        if self.settings.urls != Treatment::Keep {
            urls::replace(&out.split_off(start), self.settings.urls, out, edits);
        }
        self.grammar.prepare(out, start);
        out.push(b' ');
        if self.settings.negation {
            contractions::rejoin(&mut out[start..], |word| self.is_negator(word), edits);
        }
    }

    #[inline]
    fn resolve_markup(&self, text: &[u8], out: &mut Vec<u8>, edits: &mut impl EditLog) {
        if self.settings.html {
            markup::resolve(text, out, edits);
        } else {
            out.extend_from_slice(text);
        }
    }

    /// Emits the tokens of one piece, and the marks that negation and n-grams need among them.
    fn analyze(&self, piece: &str, buffer: &mut String, emit: &mut impl FnMut(Item)) {
        let mut finish = |item: Item| match item {
            Item::Word(word) => self.word_steps(word, emit),
            Item::ClauseEnd if !self.settings.negation && !self.clause_ends => {}
            other => emit(other),
        };
        self.grammar.split(piece, &self.settings, buffer, &mut finish);
    }

    /// Spelling, negators, stop words and stemming, in that order.
    #[inline(always)]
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

    fn is_negator(&self, word: &str) -> bool {
        is_negator(&self.negators, word)
    }
}

/// Negators are matched in any case, so that they act where case is kept.
#[inline]
fn is_negator(negators: &HashSet<String>, word: &str) -> bool {
    negators.contains(word)
        || word.contains(char::is_uppercase) && negators.contains(&word.to_lowercase())
}

fn stemmer(name: &str) -> Result<Stemmer> {
    Stemmer::try_from_name(name).map_err(|_| {
        let names: Vec<_> = frostem::Algorithm::all().iter().map(|known| known.name()).collect();
        Error::Invalid(format!("stem={name:?} is unknown. Choose from {}.", names.join(", ")))
    })
}
