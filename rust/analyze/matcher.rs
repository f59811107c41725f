//! Finds the phrases of many sets at once among word ids.
//!
//! The phrases form a trie whose edges are *patterns*: a whole word, or a prefix such as `refund*`.
//! Each word of the vocabulary is compared with the patterns once. After that, two tokens that start
//! no phrase mostly cost two loads, however many phrases there are.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::piece_cache::{BREAK, CLAUSE_END, FIRST_WORD};
use super::{WORD_JOINER, is_negator};
use crate::collections::strings::Strings;
use crate::error::{Error, Result};

/// A mention is denied by a negator among this many tokens before it, in its clause.
const NEGATOR_REACH: usize = 2;
const FEW_WORDS: usize = 4;
const ROOT: u32 = 0;
const NO_PATTERN: u32 = u32::MAX;
/// The edge that lets a sentence end between two tokens.
const SENTENCE_END: u32 = u32::MAX - 1;

/// One token of a phrase. An empty `word` lets a sentence end there.
#[derive(Clone, Default)]
pub struct Token {
    /// Spelt as in terms.
    pub word: String,
    pub is_prefix: bool,
    /// The signs that the text must have at the word's edges, as in `#win` and `C++`. Word ids do
    /// not show signs, so the caller must check them in the text.
    pub before: String,
    pub after: String,
}

impl Token {
    pub fn has_signs(&self) -> bool {
        !self.before.is_empty() || !self.after.is_empty()
    }
}

/// One occurrence of a phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub set: usize,
    /// The phrase's index among the phrases of all the sets.
    pub phrase: usize,
    /// Positions among the document's ids. The first and the last are words.
    pub ids: Range<usize>,
}

/// The bit that every id has.
const ANY: u64 = 1 << 63;

/// A pattern's bit in a 63-bit Bloom filter, which rules out most ids that cannot come next.
fn bit(pattern: u32) -> u64 {
    1 << (pattern % 63)
}

#[derive(Default)]
struct Node {
    /// The phrases that end here.
    phrases: Vec<usize>,
    /// The [`bit`] of each pattern that leads on from here.
    next: u64,
    allows_sentence_end: bool,
}

/// Sets of phrases, ready to be matched against any vocabulary.
#[derive(Default)]
pub struct PhraseSets {
    n_sets: usize,
    /// Each phrase, with the number of its set.
    phrases: Vec<(usize, Vec<Token>)>,
    /// The number of each pattern.
    words: HashMap<Vec<u8>, u32>,
    prefixes: HashMap<Vec<u8>, u32>,
    /// Longest first.
    prefix_lengths: Vec<usize>,
    /// For each pattern, the longest other prefix that matches whatever it does.
    broader: Vec<u32>,
    nodes: Vec<Node>,
    /// From a node and a pattern to the next node.
    edges: HashMap<(u32, u32), u32>,
    /// For each pattern, its edge from the root, which most matches need alone.
    first_nodes: Vec<Option<u32>>,
    negators: HashSet<String>,
}

impl PhraseSets {
    /// A mention that closely follows one of `negators` is *denied*, and is no match. A phrase that
    /// holds a negator is never denied.
    pub fn new(sets: Vec<Vec<Vec<Token>>>, negators: Vec<String>) -> Result<Self> {
        let mut this = Self {
            n_sets: sets.len(),
            nodes: vec![Node::default()],
            negators: negators.into_iter().collect(),
            ..Self::default()
        };
        for (set, phrases) in sets.into_iter().enumerate() {
            phrases.into_iter().try_for_each(|phrase| this.insert(set, phrase))?;
        }
        this.prefix_lengths = this.prefixes.keys().map(Vec::len).collect();
        this.prefix_lengths.sort_unstable_by(|a, b| b.cmp(a));
        this.prefix_lengths.dedup();
        let words = this.words.iter().map(|(word, &pattern)| (&word[..], pattern));
        let prefixes = this.prefixes.iter().map(|(x, &pattern)| (&x[..x.len() - 1], pattern));
        let mut broader = vec![NO_PATTERN; this.words.len() + this.prefixes.len()];
        for (text, pattern) in words.chain(prefixes) {
            broader[pattern as usize] = this.longest_prefix(text);
        }
        let first_node = |pattern| this.edges.get(&(ROOT, pattern)).copied();
        let first_nodes = (0..broader.len() as u32).map(first_node).collect();
        Ok(Self { broader, first_nodes, ..this })
    }

    pub fn n_sets(&self) -> usize {
        self.n_sets
    }

    pub fn tokens(&self, phrase: usize) -> &[Token] {
        &self.phrases[phrase].1
    }

    pub fn phrases(&self) -> impl Iterator<Item = &[Token]> {
        self.phrases.iter().map(|(_, tokens)| &tokens[..])
    }

    pub fn skips_denied(&self) -> bool {
        !self.negators.is_empty()
    }

    fn insert(&mut self, set: usize, phrase: Vec<Token>) -> Result<()> {
        let is_word = |token: Option<&Token>| token.is_some_and(|token| !token.word.is_empty());
        if !is_word(phrase.first()) || !is_word(phrase.last()) {
            return Err(Error::Invalid("a phrase must start and end with a token".into()));
        }
        let mut node = ROOT;
        for token in &phrase {
            let pattern = if token.word.is_empty() {
                self.nodes[node as usize].allows_sentence_end = true;
                SENTENCE_END
            } else {
                let next = (self.words.len() + self.prefixes.len()) as u32;
                let patterns = if token.is_prefix { &mut self.prefixes } else { &mut self.words };
                // As the tokenizer spells a token that holds what joins the words of an n-gram.
                let word = token.word.replace(|char| char <= WORD_JOINER, "_");
                *patterns.entry(word.into_bytes()).or_insert(next)
            };
            self.nodes[node as usize].next |=
                if pattern == SENTENCE_END { ANY } else { bit(pattern) };
            node = *self.edges.entry((node, pattern)).or_insert_with(|| {
                self.nodes.push(Node::default());
                self.nodes.len() as u32 - 1
            });
        }
        self.nodes[node as usize].phrases.push(self.phrases.len());
        self.phrases.push((set, phrase));
        Ok(())
    }

    fn longest_prefix(&self, word: &[u8]) -> u32 {
        let mut starts = self.prefix_lengths.iter().filter_map(|&length| word.get(..length));
        starts.find_map(|start| self.prefixes.get(start)).map_or(NO_PATTERN, |&x| x)
    }

    /// `pattern`, and every broader one.
    fn with_broader(&self, pattern: u32) -> impl Iterator<Item = u32> {
        let some = |pattern: u32| (pattern != NO_PATTERN).then_some(pattern);
        std::iter::successors(some(pattern), move |&x| some(self.broader[x as usize]))
    }
}

/// [`PhraseSets`] in the ids of one vocabulary.
pub struct Matcher {
    sets: Arc<PhraseSets>,
    /// For each id: its narrowest pattern, and whether it is a negator.
    patterns: Vec<u32>,
    is_negator: Vec<bool>,
    /// The ids with which a phrase starts.
    first_words: Vec<u32>,
    /// For each id, two masks: the bits of its patterns, and the bits that may follow it in a
    /// phrase that it starts.
    bits: Vec<[u64; 2]>,
}

impl Matcher {
    pub fn new(sets: &Arc<PhraseSets>) -> Self {
        let markers = FIRST_WORD as usize;
        let mut bits = vec![[ANY, 0]; markers];
        // A phrase bridges a clause end, so a clause end passes every filter.
        bits[CLAUSE_END as usize][0] = u64::MAX;
        Self {
            sets: sets.clone(),
            patterns: vec![NO_PATTERN; markers],
            bits,
            is_negator: vec![false; markers],
            first_words: Vec::new(),
        }
    }

    /// Takes in the words that have been added to `vocabulary`, which has the word of each id.
    #[inline]
    pub fn learn(&mut self, vocabulary: &Strings) {
        let sets = &*self.sets;
        for id in self.patterns.len()..vocabulary.len() {
            let word = vocabulary.get(id);
            let pattern = sets.words.get(word).map_or_else(|| sets.longest_prefix(word), |&x| x);
            let mut bits = [ANY, 0];
            for pattern in sets.with_broader(pattern) {
                bits[0] |= bit(pattern);
                if let Some(node) = sets.first_nodes[pattern as usize] {
                    let Node { phrases, next, .. } = &sets.nodes[node as usize];
                    bits[1] |= if phrases.is_empty() { *next } else { ANY };
                }
            }
            self.patterns.push(pattern);
            self.first_words.extend((bits[1] != 0).then_some(id as u32));
            self.bits.push(bits);
            self.is_negator
                .push(sets.skips_denied() && is_negator(&sets.negators, vocabulary.str(id)));
        }
    }

    /// Visits each occurrence in order of its start, overlapping ones too.
    ///
    /// A match may bridge any [`CLAUSE_END`], and a [`BREAK`] only where the phrase has a sentence
    /// end.
    pub fn for_each_match(&self, ids: &[u32], mut visit: impl FnMut(Match)) {
        // Most documents lack a given word, and `contains` tests a vector at a time.
        if self.first_words.len() <= FEW_WORDS && !self.first_words.iter().any(|x| ids.contains(x))
        {
            return;
        }
        let sets = &*self.sets;
        // Nodes that have been reached, each with the position of the next id.
        let mut pending = Vec::new();
        for start in (0..ids.len()).step_by(64).flat_map(|first| self.starts(ids, first)) {
            for pattern in sets.with_broader(self.patterns[ids[start] as usize]) {
                pending.extend(sets.first_nodes[pattern as usize].map(|node| (node, start + 1)));
            }
            while let Some((number, end)) = pending.pop() {
                let node = &sets.nodes[number as usize];
                if !node.phrases.is_empty() && !self.is_denied(ids, start..end) {
                    for &phrase in &node.phrases {
                        visit(Match { set: sets.phrases[phrase].0, phrase, ids: start..end });
                    }
                }
                let past = |markers: &[u32]| {
                    end + ids[end..].iter().take_while(|id| markers.contains(id)).count()
                };
                if node.allows_sentence_end {
                    pending.push((sets.edges[&(number, SENTENCE_END)], past(&[BREAK, CLAUSE_END])));
                }
                if node.next != 0 {
                    self.follow(number, ids, past(&[CLAUSE_END]), &mut pending);
                }
            }
        }
    }

    /// Where a phrase may start among the 64 positions from `first`. No branch depends on an id.
    #[inline]
    fn starts(&self, ids: &[u32], first: usize) -> impl Iterator<Item = usize> + use<> {
        let (bits, end) = (&self.bits[..], ids.len().min(first + 64));
        let (mut mask, mut next) = (0_u64, ids.get(end).map_or(ANY, |&id| bits[id as usize][0]));
        for &id in ids[first..end].iter().rev() {
            let [own, needed] = bits[id as usize];
            (mask, next) = (mask << 1 | u64::from(needed & next != 0), own);
        }
        std::iter::from_fn(move || {
            let start = (mask != 0).then(|| first + mask.trailing_zeros() as usize);
            mask &= mask.wrapping_sub(1);
            start
        })
    }

    /// Adds to `reached` the nodes that the id at `position` leads to from `node`.
    #[inline(always)]
    fn follow(&self, node: u32, ids: &[u32], position: usize, reached: &mut Vec<(u32, usize)>) {
        let Some(&id) = ids.get(position) else { return };
        if self.bits[id as usize][0] & self.sets.nodes[node as usize].next == 0 {
            return;
        }
        for pattern in self.sets.with_broader(self.patterns[id as usize]) {
            reached.extend(self.sets.edges.get(&(node, pattern)).map(|&next| (next, position + 1)));
        }
    }

    fn is_denied(&self, ids: &[u32], mention: Range<usize>) -> bool {
        let is_negator = |&id: &u32| self.is_negator[id as usize];
        let clause = ids[..mention.start].iter().rev().take_while(|&&id| id >= FIRST_WORD);
        clause.take(NEGATOR_REACH).any(is_negator) && !ids[mention].iter().any(is_negator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The set and the matched ids of each match. In `text`, "." is a break and "," a clause end.
    fn matches(sets: &[&[&str]], negators: &[&str], text: &str) -> Vec<(usize, String)> {
        let token = |word: &str| Token {
            word: word.trim_end_matches(['*', '.']).into(),
            is_prefix: word.ends_with('*'),
            ..Token::default()
        };
        let phrase = |phrase: &&str| phrase.split(' ').map(token).collect();
        let sets = sets.iter().map(|set| set.iter().map(phrase).collect()).collect();
        let negators = negators.iter().map(|&word| word.into()).collect();
        let mut matcher = Matcher::new(&Arc::new(PhraseSets::new(sets, negators).unwrap()));
        let words: Vec<&str> = text.split(' ').collect();
        let markers = (0..FIRST_WORD).map(|_| "");
        matcher.learn(&markers.chain(words.iter().copied()).collect());
        let id = |(at, word): (u32, &&str)| match *word {
            "." => BREAK,
            "," => CLAUSE_END,
            _ => at,
        };
        let ids: Vec<u32> = (FIRST_WORD..).zip(&words).map(id).collect();
        let mut found = Vec::new();
        matcher.for_each_match(&ids, |x| found.push((x.set, words[x.ids].join(" "))));
        found.sort();
        found
    }

    #[test]
    fn a_word_matches_itself_and_each_of_its_prefixes() {
        let found = matches(&[&["refund"], &["refund*"], &["re* me"]], &[], "refund me refunds re");
        let expected = [(0, "refund"), (1, "refund"), (1, "refunds"), (2, "refund me")];
        assert_eq!(found, expected.map(|(set, text)| (set, text.into())));
    }

    #[test]
    fn a_phrase_bridges_a_sentence_end_only_where_it_has_one() {
        let found = matches(&[&["a b"], &["a . b"]], &[], "a , b a , . b");
        let expected = [(0, "a , b"), (1, "a , . b"), (1, "a , b")];
        assert_eq!(found, expected.map(|(set, text)| (set, text.into())));
    }

    #[test]
    fn a_negator_denies_the_next_two_tokens_of_its_clause() {
        let count = |phrase, text| matches(&[&[phrase]], &["not"], text).len();
        assert_eq!(count("loud", "not loud . Not very loud"), 0);
        assert_eq!(count("loud", "not so very loud . not , loud . not . loud"), 3);
        assert_eq!(count("not loud", "not not loud"), 1);
    }
}
