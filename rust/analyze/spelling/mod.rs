//! Corrects an unknown word to a known one within two edits, by Damerau-Levenshtein distance.
//!
//! Two words within `d` edits become equal after at most `d` deletions from each, and so do their
//! first letters. So known words are indexed under every such deletion of their first letters,
//! and a lookup measures the distance only to the few words under its own deletions. For example,
//! `lmap` finds `lamp` because deleting one letter from each gives `lap`.

mod typos;

use foldhash::{HashMap, HashSet};

use self::typos::{CHEAPEST_TYPO, least_typo_cost, typo_cost, unlisted_cost};
use super::normalize::is_lengthened;
use crate::collections::slices::extend_if;
use crate::collections::strings::{Index, Strings};
use crate::runtime::simd::prefetch;

const MAX_EDITS: usize = 2;
const PREFIX: usize = 7;

pub struct Speller {
    /// Most frequent first, so that the lowest id wins.
    words: Strings,
    index: Index,
    /// For English, minus the base-10 logarithm of each word's share of all text.
    word_costs: Option<Vec<f32>>,
    alphabet: HashSet<char>,
    /// The words under bucket `b` are `entries[starts[b]..starts[b + 1]]`.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

/// A word's id, and enough of the word to rule out most candidates without fetching them.
#[derive(Clone, Copy, Default)]
struct Entry {
    id: u32,
    /// A bit for each letter, and the length in the top six bits.
    shape: u32,
}

const LETTER_BITS: u32 = 26;

fn shape(word: &str) -> u32 {
    let letters = word.chars().fold(0, |letters, char| letters | 1 << (char as u32 % LETTER_BITS));
    (word.chars().count().min(63) as u32) << LETTER_BITS | letters
}

/// An edit changes the length by one at most, and removes one letter and adds one at most.
fn may_be_within(a: u32, b: u32, edits: usize) -> bool {
    let few = |letters: u32| {
        let letters = letters << (32 - LETTER_BITS);
        let others = letters & letters.wrapping_sub(1);
        (if edits > 1 { others & others.wrapping_sub(1) } else { others }) == 0
    };
    ((a >> LETTER_BITS).abs_diff(b >> LETTER_BITS) as usize <= edits) & few(a & !b) & few(b & !a)
}

impl Speller {
    pub fn new(frequencies: impl Iterator<Item = (String, f64)>, english: bool) -> Self {
        let mut totals = HashMap::<String, f64>::default();
        // The English list gives no frequency to a word that it only wants left alone.
        let mut uncounted = Vec::new();
        for (word, frequency) in frequencies {
            if english && frequency == 0.0 {
                uncounted.push(word);
            } else {
                *totals.entry(word).or_default() += frequency;
            }
        }
        // A correction is one token, so it cannot be a phrase.
        totals.retain(|word, _| !word.is_empty() && word.bytes().all(|byte| byte > b' '));
        let mut ranked: Vec<_> = totals.into_iter().collect();
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let total: f64 = ranked.iter().map(|(_, count)| count).sum();
        let word_costs = english
            .then(|| ranked.iter().map(|(_, count)| (total / count).log10() as f32).collect());
        let ranked: Vec<String> = ranked.into_iter().map(|(word, _)| word).collect();

        let (mut words, mut index) = (Strings::default(), Index::default());
        for word in ranked.iter().chain(&uncounted) {
            index.intern(&mut words, word.as_bytes());
        }
        let buckets = 4 * ranked.len() + 1;
        let mut starts = vec![0; buckets + 1];
        for word in &ranked {
            deletions(word, MAX_EDITS, buckets, |bucket| starts[bucket] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut entries = vec![Entry::default(); total as usize];
        for (id, word) in ranked.iter().enumerate().rev() {
            let entry = Entry { id: id as u32, shape: shape(word) };
            deletions(word, MAX_EDITS, buckets, |bucket| {
                starts[bucket] -= 1;
                entries[starts[bucket] as usize] = entry;
            });
        }
        let letters = ranked.iter().flat_map(|word| word.chars());
        let alphabet = letters.filter(|char| char.is_alphabetic()).collect();
        Self { words, index, word_costs, alphabet, starts, entries }
    }

    pub fn correct<'a>(&'a self, word: &'a str) -> &'a str {
        // Digits, apostrophes and other scripts are all outside the alphabet.
        let protected = self.knows(word)
            || word.chars().nth(2).is_none()
            || is_lengthened(word)
            || !word.chars().all(|char| self.alphabet.contains(&char));
        if protected {
            return word;
        }
        match &self.word_costs {
            Some(costs) => self.likeliest(word, costs),
            None => self.nearest(word).unwrap_or(word),
        }
    }

    fn knows(&self, word: &str) -> bool {
        self.index.find(&self.words, word.as_bytes()).is_some()
    }

    /// The most frequent of the words that take the fewest edits.
    fn nearest(&self, word: &str) -> Option<&str> {
        (1..=MAX_EDITS).find_map(|edits| {
            let ids = self.candidates(word, edits, self.words.len());
            ids.into_iter().map(|id| self.words.str(id)).find(|known| is_within(word, known, edits))
        })
    }

    /// What the writer most likely meant, which may be `word` itself.
    fn likeliest<'a>(&'a self, word: &'a str, word_costs: &[f32]) -> &'a str {
        // A plural, or a possessive without its apostrophe, as in "dvds" and "todays".
        if word.strip_suffix('s').is_some_and(|stem| !stem.ends_with('s') && self.knows(stem)) {
            return word;
        }
        let (mut best, mut lowest) = (word, unlisted_cost(word));
        for edits in 1..=MAX_EDITS {
            // Only a frequent word can make up for the cost of its slips.
            let slips = edits as f32 * CHEAPEST_TYPO;
            let frequent = word_costs.partition_point(|cost| cost + slips < lowest);
            for id in self.candidates(word, edits, frequent) {
                if word_costs[id] + slips >= lowest {
                    break;
                }
                let known = self.words.str(id);
                let (typed, meant) = (word.as_bytes(), known.as_bytes());
                if word_costs[id] + least_typo_cost(typed, meant, edits) >= lowest {
                    continue;
                }
                let cost = word_costs[id] + typo_cost(typed, meant);
                if cost < lowest && is_within(word, known, edits) {
                    (best, lowest) = (known, cost);
                }
            }
        }
        best
    }

    /// Candidates with ids `below` a limit, most frequent first. They include every such word that
    /// is within `edits` of `word`.
    fn candidates(&self, word: &str, edits: usize, below: usize) -> Vec<usize> {
        let (shape, mut candidates) = (shape(word), Vec::new());
        // All the buckets are found before any is read, so that their cache misses overlap.
        let mut buckets = Vec::with_capacity(32);
        deletions(word, edits, self.starts.len() - 1, |bucket| {
            buckets.push(
                &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize],
            );
        });
        buckets.iter().for_each(|bucket| prefetch(bucket.as_ptr()));
        for bucket in buckets {
            let near =
                |entry: &Entry| (entry.id as usize, may_be_within(shape, entry.shape, edits));
            let frequent = bucket.partition_point(|entry| (entry.id as usize) < below);
            extend_if(&mut candidates, bucket[..frequent].iter().map(near));
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

fn is_within(a: &str, b: &str, edits: usize) -> bool {
    // A shared prefix or suffix costs no edits, and near words are mostly that.
    let equal = |pair: &(char, char)| pair.0 == pair.1;
    let length = |pair: (char, char)| pair.0.len_utf8();
    let start: usize = a.chars().zip(b.chars()).take_while(equal).map(length).sum();
    let (a, b) = (&a[start..], &b[start..]);
    let end: usize = a.chars().rev().zip(b.chars().rev()).take_while(equal).map(length).sum();
    let (a, b) = (&a[..a.len() - end], &b[..b.len() - end]);
    // Optimal string alignment is far quicker than the full distance, and too high only
    // when an edit falls between two swapped letters. That takes both edits, and leaves
    // two letters that differ in one word and three in the other.
    strsim::osa_distance(a, b) <= edits
        || edits > 1
            && a.chars().count() + b.chars().count() == 5
            && strsim::damerau_levenshtein(a, b) <= edits
}

/// Visits the bucket of `word`'s first letters with each choice of up to `edits` of them deleted.
fn deletions(word: &str, edits: usize, buckets: usize, mut visit: impl FnMut(usize)) {
    // Each letter is packed into one byte.
    // Letters with the same low byte only add candidates, which are measured anyway.
    let prefix = word.chars().take(PREFIX);
    let (packed, length) =
        prefix.fold((0, 0), |(all, n), c| (all << 8 | u64::from(c as u8), n + 1));
    let without =
        |all: u64, at: usize| all >> 8 >> (8 * at) << (8 * at) | all & ((1 << (8 * at)) - 1);
    let mut visit_key = |key: u64| {
        let hash = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
        visit(((hash * buckets as u64) >> 32) as usize);
    };
    visit_key(packed);
    for first in 0..length {
        let shorter = without(packed, first);
        visit_key(shorter);
        if edits > 1 {
            (0..first).for_each(|second| visit_key(without(shorter, second)));
        }
    }
}
