//! From an n-gram to the whole phrase that it is part of, judged on a sample of its occurrences.
//!
//! The n-gram grows a word at a time while most occurrences agree, so "desk" becomes "front desk",
//! and then sheds the function words that it gained at its ends. If most occurrences are denied, it
//! starts at the negator. The occurrences may differ in their inflections and negators, so the
//! result is several *forms*.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashSet;

use super::matches::visit_rows;
use crate::collections::strings::Strings;
use crate::count::{Boundary, NO_WORD, Row, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// A negator among this many words before a phrase, in its clause, denies it, as in "can't get my
/// new card to work".
const NEGATOR_REACH: usize = 6;
/// Words that share this many first characters are taken for inflections of one word.
const STEM_LENGTH: usize = 6;
/// Up to this many words may fill the opening of a fragment: "waste" and "save" for "your money".
const MOST_OPENERS: usize = 3;

/// The words are in lower case.
pub struct Language {
    pub function_words: HashSet<String>,
    /// The function words with which a phrase may end, as "top up" does.
    pub last_words: HashSet<String>,
    pub negators: HashSet<String>,
    /// The length, in words, of a sentence that people would not write alike by chance.
    pub long: usize,
    /// Whether the texts are mostly prose, so that a log or a listing stands out among them.
    pub is_prose: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Last,
    Negator,
    /// A run of `!` and `?`.
    Mark,
    /// A word with a digit or an underscore.
    Code,
    Content,
}

impl Language {
    fn kind(&self, word: &str) -> Kind {
        let word = word.trim_start_matches("NOT_");
        let lower = word.contains(char::is_uppercase).then(|| word.to_lowercase());
        match lower.as_deref().unwrap_or(word) {
            word if word.bytes().any(|byte| byte.is_ascii_digit() || byte == b'_') => Kind::Code,
            word if word.starts_with(['!', '?']) => Kind::Mark,
            word if !self.function_words.contains(word) => Kind::Content,
            word if self.negators.contains(word) => Kind::Negator,
            word if self.last_words.contains(word) => Kind::Last,
            _ => Kind::Function,
        }
    }
}

#[derive(Default)]
pub struct Grown {
    /// The word ids of each form, and the share of the occurrences that have it. The commonest is
    /// first.
    pub forms: Vec<(Vec<u32>, f64)>,
    /// Whether the n-gram by itself would mislead, as it is mostly denied.
    pub is_denied: bool,
}

/// An n-gram in its sentence.
struct Occurrence {
    words: Vec<u32>,
    /// Positions among `words`.
    seed: Range<usize>,
    clause_start: usize,
    /// Whether the text around the n-gram looks like a log: many codes, and few function words.
    is_in_log: bool,
}

impl Occurrence {
    fn first(row: Row, seed: &[u32], kinds: &[Kind], reach: usize) -> Option<Self> {
        let at = row.words.windows(seed.len()).position(|x| x[0] == seed[0] && x == seed)?;
        let is_word = |word: &&u32| **word != NO_WORD;
        let before = row.words[..at].iter().rev().take(reach).take_while(is_word).count();
        let after = row.words[at + seed.len()..].iter().take(reach).take_while(is_word).count();
        let boundaries = &row.boundaries[at - before..=at];
        let around = &row.words[at.saturating_sub(2 * reach)..row.words.len().min(at + 2 * reach)];
        let mut counts = [0; 6];
        around.iter().filter_map(|&x| kinds.get(x as usize)).for_each(|&x| counts[x as usize] += 1);
        let [function, last, negators, _, codes, content] = counts;
        Some(Self {
            is_in_log: 2 * codes > (function + last + negators).max(2) && codes + content >= reach,
            words: row.words[at - before..at + seed.len() + after].to_vec(),
            seed: before..before + seed.len(),
            clause_start: boundaries.iter().rposition(|&x| x != Boundary::None).unwrap_or(0),
        })
    }

    /// The word `distance` places to the left (side 0) or the right (side 1) of the n-gram.
    fn beside(&self, side: usize, distance: usize) -> Option<u32> {
        let places = [self.seed.start.wrapping_sub(distance), self.seed.end + distance - 1];
        self.words.get(places[side]).copied()
    }
}

struct Grower<'a> {
    vocabulary: &'a Strings,
    kinds: &'a [Kind],
    language: &'a Language,
}

impl Grower<'_> {
    fn is_negator(&self, word: u32) -> bool {
        self.kinds[word as usize] == Kind::Negator
    }

    fn is_filler(&self, word: u32) -> bool {
        matches!(self.kinds[word as usize], Kind::Function | Kind::Last | Kind::Mark)
    }

    fn stem(&self, id: u32) -> &str {
        let word = self.vocabulary.str(id as usize);
        let length = STEM_LENGTH + if word.starts_with("NOT_") { 4 } else { 0 };
        let end = word.char_indices().nth(length).filter(|_| self.kinds[id as usize] != Kind::Code);
        end.map_or(word, |(end, _)| &word[..end])
    }

    /// The words at a place beside the n-gram, one for each stem, and the commonest first.
    fn neighbours(&self, found: &[&Occurrence], side: usize, distance: usize) -> Vec<(usize, u32)> {
        // Ids are in the order of the words, so those of one stem are consecutive.
        let mut words: Vec<u32> = found.iter().filter_map(|x| x.beside(side, distance)).collect();
        words.sort_unstable();
        let stems = words.chunk_by(|&a, &b| a == b || self.stem(a) == self.stem(b));
        let mut counted: Vec<_> = stems.map(|own| (own.len(), own[0])).collect();
        counted.sort_by_key(|&(count, _)| Reverse(count));
        counted
    }

    fn has(&self, found: &Occurrence, side: usize, distance: usize, word: u32) -> bool {
        found.beside(side, distance).is_some_and(|x| x == word || self.stem(x) == self.stem(word))
    }

    /// The words that most of `all` have on each side, the nearest first.
    fn agreed(&self, all: &[Occurrence]) -> [Vec<u32>; 2] {
        let (mut found, mut sides): (Vec<_>, [Vec<u32>; 2]) =
            (all.iter().collect(), <_>::default());
        loop {
            let next = |side: usize| {
                let (count, word) =
                    *self.neighbours(&found, side, sides[side].len() + 1).first()?;
                // Negators differ, so they are left to `negator_before`.
                let is_open = side == 1 || !self.is_negator(word);
                (is_open && 2 * count > all.len().max(4)).then_some((count, side, word))
            };
            let Some((_, side, word)) = next(0).max(next(1)) else { return sides };
            sides[side].push(word);
            found.retain(|x| self.has(x, side, sides[side].len(), word));
        }
    }

    fn having<'a>(&self, all: &'a [Occurrence], sides: &[Vec<u32>; 2]) -> Vec<&'a Occurrence> {
        let has = |x, side: usize| (1..).zip(&sides[side]).all(|(at, &y)| self.has(x, side, at, y));
        all.iter().filter(|x| has(x, 0) && has(x, 1)).collect()
    }

    fn negator_before(&self, found: &Occurrence, start: usize) -> Option<usize> {
        let first = found.clause_start.max(start.saturating_sub(NEGATOR_REACH));
        (first..start).rev().find(|&at| self.is_negator(found.words[at]))
    }

    fn grow(&self, all: &[Occurrence]) -> Grown {
        let Some(seed) = all.first().map(|x| &x.words[x.seed.clone()]) else {
            return Grown::default();
        };
        if self.language.is_prose && 2 * all.iter().filter(|x| x.is_in_log).count() > all.len() {
            return Grown::default();
        }
        let mut sides = self.agreed(all);
        let is_fixed = 10 * self.having(all, &sides).len() >= 9 * all.len();
        // A whole short sentence keeps its function words.
        let is_set_phrase =
            is_fixed && 3 * (sides[0].len() + seed.len() + sides[1].len()) > self.language.long;
        let is_fragment = seed.len() > 1 && self.is_filler(seed[0]);
        if is_fragment && !is_fixed {
            // A fragment may have several openers, which are chosen below.
            sides[0].clear();
        }
        for (side, words) in sides.iter_mut().enumerate() {
            // "In need" has no meaning without its "of".
            let is_kept = is_set_phrase || is_fixed && is_fragment && side == 1;
            let is_shed = |word: &mut u32| match self.kinds[*word as usize] {
                Kind::Mark => true,
                Kind::Function => !is_kept,
                Kind::Last => !is_kept && side == 0,
                _ => false,
            };
            while words.pop_if(is_shed).is_some() {}
        }
        let (found, [left, right]) = (self.having(all, &sides), sides.each_ref().map(Vec::len));
        // Hiragana right after another word is an ending of that word.
        let first = self.vocabulary.str(*sides[0].last().unwrap_or(&seed[0]) as usize);
        let is_glued = |x: &&&Occurrence| x.beside(0, left + 1).is_some_and(|y| !self.is_filler(y));
        if first.starts_with(|char| ('ぁ'..='ゖ').contains(&char))
            && 2 * found.iter().filter(is_glued).count() > found.len()
        {
            return Grown::default();
        }
        let holds_negator = seed.iter().chain(&sides[1]).any(|&word| self.is_negator(word));
        let denied = |x: &&Occurrence| self.negator_before(x, x.seed.start - left);
        let is_denied = !holds_negator && 2 * found.iter().filter_map(denied).count() > found.len();
        let mut openers =
            if is_fragment && left == 0 { self.neighbours(&found, 0, 1) } else { Vec::new() };
        openers
            .retain(|&(count, word)| count > 2 && !self.is_filler(word) && !self.is_negator(word));
        openers.truncate(MOST_OPENERS);
        let is_opened = 2 * openers.iter().map(|x| x.0).sum::<usize>() > found.len();
        let start = |x: &&Occurrence| match (is_denied, is_opened) {
            (true, _) => denied(x),
            (_, true) => openers.iter().any(|y| self.has(x, 0, 1, y.1)).then(|| x.seed.start - 1),
            _ => Some(x.seed.start - left),
        };
        let mut forms: Vec<(Vec<u32>, f64)> = Vec::new();
        let share = 1.0 / all.len() as f64;
        for (found, start) in found.iter().filter_map(|x| Some((x, start(x)?))) {
            let words = &found.words[start..found.seed.end + right];
            match forms.iter_mut().find(|form| form.0 == words) {
                Some(form) => form.1 += share,
                None => forms.push((words.to_vec(), share)),
            }
        }
        forms.sort_by_key(|form| (Reverse(form.1.to_bits()), form.0.len()));
        Grown { forms, is_denied }
    }
}

/// Grows each of `seeds` in its `rows`, by up to a long sentence on each side. A seed that is
/// mostly in logs, or is an ending of other words, has no forms.
pub fn grow(
    corpus: &TokenizedCorpus,
    (seeds, rows): (&[Vec<u32>], &[&[u32]]),
    language: &Language,
    workers: &Workers,
) -> Result<Vec<Grown>> {
    let vocabulary = corpus.words();
    let kinds = workers.map((0..vocabulary.len()).step_by(4096).collect(), |first| {
        let ids = first..vocabulary.len().min(first + 4096);
        Ok(ids.map(|id| language.kind(vocabulary.str(id))).collect::<Vec<_>>())
    })?;
    let grower = Grower { vocabulary, kinds: &kinds.concat(), language };
    let first = |(): &mut (), seed: usize, row: Row| {
        Occurrence::first(row, &seeds[seed], grower.kinds, language.long)
    };
    let grow =
        |own: Vec<Option<_>>| Ok(grower.grow(&own.into_iter().flatten().collect::<Vec<_>>()));
    workers.map(visit_rows(corpus, rows, workers, first)?, grow)
}

#[cfg(test)]
mod tests {
    use super::super::testing::corpus;
    use super::*;

    /// The forms of `seed` in five copies of `texts`.
    fn forms(texts: &[&str], seed: &str) -> Vec<String> {
        let corpus = corpus(&texts.repeat(5));
        let set = |words: &str| words.split(' ').map(String::from).collect();
        let (function_words, negators) = (set("the is it your not isn't"), set("not isn't"));
        let language =
            Language { function_words, last_words: set("up"), negators, long: 11, is_prose: true };
        let seed = seed.split(' ').map(|x| corpus.word_id(x.as_bytes()).unwrap()).collect();
        let rows: Vec<u32> = (0..corpus.n_rows as u32).collect();
        let grown = grow(&corpus, (&[seed], &[&rows]), &language, &Workers::unwatched(1)).unwrap();
        let spelt =
            |ids: &[u32]| ids.iter().map(|&x| corpus.words().str(x as usize)).collect::<Vec<_>>();
        grown[0].forms.iter().map(|form| spelt(&form.0).join(" ")).collect()
    }

    #[test]
    fn a_phrase_grows_as_far_as_most_texts_agree() {
        assert_eq!(
            forms(&["the front desk a", "the front desk b", "a desk"], "desk"),
            ["front desk"]
        );
        assert_eq!(forms(&["front desk", "a desk"], "desk"), ["desk"]);
        assert_eq!(forms(&["the lid fell off!"], "lid"), ["the lid fell off"]);
    }

    #[test]
    fn a_phrase_that_is_mostly_denied_starts_at_its_negators() {
        let texts = ["not working", "not working", "it isn't really working", "working"];
        assert_eq!(forms(&texts, "working"), ["not working", "isn't really working"]);
        assert_eq!(forms(&["not now, working", "working"], "working"), ["working"]);
    }

    #[test]
    fn a_fragment_takes_its_usual_openers() {
        let texts = ["save your money", "waste your money", "it is your money"];
        assert_eq!(forms(&texts, "your money"), ["save your money", "waste your money"]);
    }
}
