//! Tells from its bytes that a text cannot hold a phrase, several times faster than tokenizing it.
//!
//! A token's run of ASCII letters and digits stands in the text as it is, case and markup aside,
//! unless a step rewrites words or the text has a character that normalizing turns into such a
//! letter or removes. The filter is not used with those steps, and passes every such text.

use std::sync::Arc;

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::{Analyzer, Grammar, PhraseSets, Settings, Token};
use crate::batch::TOKEN_START;

/// Each phrase costs a pass over the text.
const MOST_PHRASES: usize = 8;
/// Nearly every text has any shorter run.
const SHORTEST_NEEDLE: usize = 2;
const LONGEST_TEXT: usize = 128 << 10;

pub struct Prefilter {
    analyzer: Arc<Analyzer>,
    /// For each phrase, what a text must have all of, longest first.
    needles: Vec<Vec<Finder<'static>>>,
    /// For each character met so far, whether it leaves the ASCII letters around it as they are.
    is_inert: HashMap<char, bool>,
    text: Vec<u8>,
}

impl Prefilter {
    pub fn new(analyzer: &Arc<Analyzer>, sets: &PhraseSets) -> Option<Self> {
        let Settings { squeeze, negation, .. } = analyzer.settings;
        let keeps_words = matches!(*analyzer.grammar, Grammar::Review | Grammar::Sklearn(_))
            && !(squeeze || negation || analyzer.speller.is_some() || analyzer.stemmer.is_some());
        if !keeps_words || sets.phrases().count() > MOST_PHRASES {
            return None;
        }
        Some(Self {
            analyzer: analyzer.clone(),
            needles: sets.phrases().map(needles).collect::<Option<_>>()?,
            is_inert: HashMap::default(),
            text: Vec::new(),
        })
    }

    pub fn may_match(&mut self, document: &[u8]) -> bool {
        if document.len() > LONGEST_TEXT || document.first() == Some(&TOKEN_START) {
            return true;
        }
        self.text.clear();
        self.analyzer.resolve_markup(document, &mut self.text, &mut ());
        let all_bits = self.text.iter().fold(0, |all, byte| all | byte);
        if !all_bits.is_ascii() && !self.has_only_inert_characters() {
            return true;
        }
        // Setting one bit lowers the case of letters and leaves digits alone.
        self.text.iter_mut().for_each(|byte| *byte |= 0x20);
        let has = |needle: &Finder| needle.find(&self.text).is_some();
        self.needles.iter().any(|phrase| phrase.iter().all(has))
    }

    fn has_only_inert_characters(&mut self) -> bool {
        let Analyzer { grammar, settings, .. } = &*self.analyzer;
        let is_inert = |char: char| {
            // Between two of these, since a dot above an i is dropped.
            let (probe, mut buffer) = (format!("i{char}i"), String::new());
            let normal = grammar.normalize(&probe, settings, &mut buffer);
            let middle = normal.strip_prefix('i').and_then(|rest| rest.strip_suffix('i'));
            middle.is_some_and(|x| !x.is_empty() && !x.bytes().any(|b| b.is_ascii_alphanumeric()))
        };
        let blocks = self.text.chunks(32).enumerate().filter(|(_, block)| !block.is_ascii());
        let mut starts = blocks.flat_map(|(number, block)| {
            (32 * number..).zip(block).filter(|(_, byte)| (0xC2..0xF5).contains(*byte))
        });
        starts.all(|(at, byte)| {
            let bytes = self.text.get(at..at + byte.leading_ones() as usize);
            let char = bytes.and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next());
            char.is_some_and(|char| *self.is_inert.entry(char).or_insert_with(|| is_inert(char)))
        })
    }
}

/// Labels such as `URL` are in capitals and in no text, so only runs in lower case are taken.
fn needles(phrase: &[Token]) -> Option<Vec<Finder<'static>>> {
    let is_other = |char: char| !char.is_ascii_lowercase() && !char.is_ascii_digit();
    let runs = phrase.iter().flat_map(|token| token.word.split(is_other));
    let mut runs: Vec<&str> = runs.filter(|run| run.len() >= SHORTEST_NEEDLE).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    (!runs.is_empty()).then(|| runs.iter().map(|run| Finder::new(run).into_owned()).collect())
}
