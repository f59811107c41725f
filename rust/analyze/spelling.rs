//! The most frequent known word within two edits, by Damerau-Levenshtein distance.
//!
//! Two words within `d` edits become equal after at most `d` deletions from each, and so do their
//! first letters. So known words are filed under every such deletion of their first letters, and
//! a lookup measures the distance only to the few words filed under its own deletions.

use foldhash::{HashMap, HashSet};

use super::normalize::is_lengthened;
use crate::strings::{Index, Strings};

const MAX_EDITS: usize = 2;
const PREFIX: usize = 7;

pub struct Speller {
    /// Most frequent first, so that the lowest id wins.
    words: Strings,
    index: Index,
    shapes: Vec<Shape>,
    alphabet: HashSet<char>,
    /// The words under bucket `b` are `filed[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    filed: Vec<u32>,
}

/// Enough of a word to rule out most candidates without measuring their distance.
#[derive(Clone, Copy)]
struct Shape {
    length: u32,
    letters: u32,
}

impl Shape {
    fn of(word: &str) -> Self {
        let letters = word.chars().fold(0, |letters, char| letters | 1 << (char as u32 % 32));
        Self { length: word.chars().count() as u32, letters }
    }

    fn fewest_edits(self, other: Self) -> usize {
        let (gone, new) = (self.letters & !other.letters, other.letters & !self.letters);
        self.length.abs_diff(other.length).max(gone.count_ones()).max(new.count_ones()) as usize
    }
}

impl Speller {
    pub fn new(frequencies: impl Iterator<Item = (String, f64)>) -> Self {
        let mut totals = HashMap::<String, f64>::default();
        for (word, frequency) in frequencies {
            *totals.entry(word).or_default() += frequency;
        }
        // A correction is one token, so it cannot be a phrase.
        totals.retain(|word, _| !word.is_empty() && word.bytes().all(|byte| byte > b' '));
        let mut ranked: Vec<_> = totals.into_iter().collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let ranked: Vec<String> = ranked.into_iter().map(|(word, _)| word).collect();

        let (mut words, mut index) = (Strings::default(), Index::default());
        let buckets = 4 * ranked.len() + 1;
        let mut starts = vec![0; buckets + 1];
        for word in &ranked {
            index.intern(&mut words, word.as_bytes());
            deletions(word, MAX_EDITS, buckets, |bucket| starts[bucket] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut filed = vec![0; total as usize];
        for (id, word) in ranked.iter().enumerate().rev() {
            deletions(word, MAX_EDITS, buckets, |bucket| {
                starts[bucket] -= 1;
                filed[starts[bucket] as usize] = id as u32;
            });
        }
        let shapes = ranked.iter().map(|word| Shape::of(word)).collect();
        let letters = ranked.iter().flat_map(|word| word.chars());
        let alphabet = letters.filter(|char| char.is_alphabetic()).collect();
        Self { words, index, shapes, alphabet, starts, filed }
    }

    pub fn correct<'a>(&'a self, word: &'a str) -> &'a str {
        // Digits, apostrophes and other scripts are all outside the alphabet.
        let protected = self.index.find(&self.words, word.as_bytes()).is_some()
            || word.chars().nth(2).is_none()
            || is_lengthened(word)
            || !word.chars().all(|char| self.alphabet.contains(&char));
        if protected {
            return word;
        }
        (1..=MAX_EDITS).find_map(|edits| self.best_within(word, edits)).unwrap_or(word)
    }

    fn best_within(&self, word: &str, edits: usize) -> Option<&str> {
        let shape = Shape::of(word);
        let mut candidates = Vec::new();
        deletions(word, edits, self.starts.len() - 1, |bucket| {
            let ids = &self.filed[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
            let ids = ids.iter().map(|&id| id as usize);
            candidates.extend(ids.filter(|&id| shape.fewest_edits(self.shapes[id]) <= edits));
        });
        candidates.sort_unstable();
        candidates.dedup();
        let mut known = candidates.into_iter().map(|id| self.words.str(id));
        known.find(|known| strsim::damerau_levenshtein(word, known) <= edits)
    }
}

/// Visits the bucket of `word`'s first letters with each choice of up to `edits` of them deleted.
fn deletions(word: &str, edits: usize, buckets: usize, mut visit: impl FnMut(usize)) {
    // A byte a letter. Letters that share one only add candidates, which are measured anyway.
    let prefix = word.chars().take(PREFIX);
    let (packed, length) =
        prefix.fold((0, 0), |(all, n), c| (all << 8 | u64::from(c as u8), n + 1));
    let without =
        |all: u64, at: usize| all >> 8 >> (8 * at) << (8 * at) | all & ((1 << (8 * at)) - 1);
    let mut file = |key: u64| {
        let hash = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        visit(((hash * buckets as u64) >> 32) as usize);
    };
    file(packed);
    for first in 0..length {
        let shorter = without(packed, first);
        file(shorter);
        if edits > 1 {
            (0..first).for_each(|second| file(without(shorter, second)));
        }
    }
}
