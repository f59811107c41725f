//! A list of terms. Counting leaves n-grams as nodes of a trie, and few are ever spelt out.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::sync::Arc;

use super::tries;
use crate::collections::pairs::{Pair, Pairs};
use crate::collections::strings::{Index, Strings};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// In place of a rank: a marker such as a sentence's end, or a word that is left out.
pub const NO_RANK: u32 = u32::MAX;
/// The parent of a node that is a single word.
pub const NO_PARENT: u32 = u32::MAX;

pub enum Terms {
    Spelt(Arc<Strings>),
    Phrases(Phrases),
}

/// Terms as a trie, at eight bytes each however long they are.
///
/// With the words `good`, `not`, the nodes `[NO_PARENT, 1]` and `[0, 0]` are "not" and "not good".
#[derive(Clone)]
pub struct Phrases {
    /// The distinct words. A rank is an index into them.
    pub words: Arc<Strings>,
    /// For each node, its parent (an earlier node, for all but its last word) and that word's rank.
    pub nodes: Arc<Vec<Pair>>,
    /// The node of each term, or `None` if every node is a term.
    pub chosen: Option<Vec<u32>>,
    /// What stands between two words. Nothing does where each is a character.
    pub joiner: Option<u8>,
}

impl From<Strings> for Terms {
    fn from(strings: Strings) -> Self {
        Self::Spelt(Arc::new(strings))
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        match self {
            Self::Spelt(strings) => strings.len(),
            Self::Phrases(phrases) => phrases.terms().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn spelt(&self) -> Cow<'_, Strings> {
        match self {
            Self::Spelt(strings) => Cow::Borrowed(strings),
            Self::Phrases(phrases) => Cow::Owned(phrases.spell(phrases.terms())),
        }
    }

    /// The terms, which must be distinct, as a trie. Without a `joiner`, each character is a word.
    pub fn phrases(&self, joiner: Option<u8>) -> Cow<'_, Phrases> {
        match self {
            Self::Phrases(phrases) if phrases.joiner == joiner => Cow::Borrowed(phrases),
            Self::Spelt(terms) if joiner.is_some_and(|byte| !terms.bytes.contains(&byte)) => {
                Cow::Owned(self.as_words())
            }
            _ => Cow::Owned(Phrases::parse(&self.spelt(), joiner)),
        }
    }

    /// A trie in which each term is one word, even if it holds a space, as a user's token may.
    pub fn as_words(&self) -> Phrases {
        let words = match self {
            Self::Spelt(words) => words.clone(),
            Self::Phrases(_) => Arc::new(self.spelt().into_owned()),
        };
        let nodes = Arc::new((0..words.len() as u32).map(|rank| [NO_PARENT, rank]).collect());
        Phrases { words, nodes, chosen: None, joiner: None }
    }

    /// The bytes that this list holds, some of which it may share with others.
    pub fn memory(&self) -> usize {
        match self {
            Self::Spelt(strings) => strings.memory(),
            Self::Phrases(Phrases { words, nodes, chosen, .. }) => {
                words.memory() + size_of_val(&nodes[..]) + chosen.as_deref().map_or(0, size_of_val)
            }
        }
    }

    /// Deals the terms out by their first word, and gives each shard with the numbers that its
    /// terms had. A spelt term counts as one word, so this is only for terms straight from
    /// counting, where n-grams are never spelt.
    pub fn split(
        &self,
        n_shards: usize,
        shard_of: impl Fn(&[u8]) -> usize,
    ) -> Vec<(Self, Vec<isize>)> {
        if let Self::Phrases(trie) = self {
            let shards = tries::split(trie, n_shards, shard_of).into_iter();
            return shards.map(|(trie, terms)| (Self::Phrases(trie), terms)).collect();
        }
        let mut shards = vec![Vec::new(); n_shards];
        for (term, word) in (0..).zip(self.spelt().iter()) {
            shards[shard_of(word)].push(term);
        }
        let take = |terms: Vec<isize>| (self.take(terms.iter().map(|&at| at as usize)), terms);
        shards.into_iter().map(take).collect()
    }

    /// The sorted union of sorted lists, and where each list's terms are in it.
    pub fn union(lists: &[&Self], workers: &Workers) -> Result<(Self, Vec<Vec<isize>>)> {
        let tries = lists.iter().map(|list| match list {
            Self::Phrases(trie) => Some(trie),
            Self::Spelt(_) => None,
        });
        if let Some(tries) = tries.collect::<Option<Vec<_>>>()
            && tries.iter().all(|trie| trie.joiner == tries[0].joiner)
        {
            let (trie, places) = tries::merge(&tries, workers)?;
            return Ok((Self::Phrases(trie), places));
        }
        let lists: Vec<_> = lists.iter().map(|list| list.spelt()).collect();
        let lists: Vec<&Strings> = lists.iter().map(AsRef::as_ref).collect();
        let (strings, places) = union_of_strings(&lists, workers)?;
        Ok((strings.into(), places))
    }

    #[must_use]
    pub fn take(&self, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        let phrases = match self {
            Self::Spelt(strings) => return strings.take(indices).into(),
            Self::Phrases(phrases) => phrases,
        };
        let chosen = indices.map(|index| phrases.node(index));
        // A few terms should not keep all the others alive.
        if chosen.len() < phrases.nodes.len() / 8 {
            return phrases.spell(chosen).into();
        }
        let (words, nodes, joiner) = (phrases.words.clone(), phrases.nodes.clone(), phrases.joiner);
        Self::Phrases(Phrases { words, nodes, chosen: Some(chosen.collect()), joiner })
    }
}

impl Phrases {
    fn parse(terms: &Strings, joiner: Option<u8>) -> Self {
        let (mut words, mut index) = (Strings::default(), Index::default());
        let (mut nodes, mut known) = (Vec::new(), Pairs::with_slots(2 * terms.len()));
        let mut descend =
            |parent, word| known.number_one([parent, index.intern(&mut words, word)], &mut nodes);
        let node = |term| match (joiner, terms.get(term)) {
            (Some(joiner), term) => {
                term.split(|&byte| byte == joiner).fold(NO_PARENT, &mut descend)
            }
            (None, []) => descend(NO_PARENT, &[]),
            (None, term) => {
                term.chunk_by(|_, next| next & 0xC0 == 0x80).fold(NO_PARENT, &mut descend)
            }
        };
        let chosen = (0..terms.len()).map(node).collect();
        Self { words: Arc::new(words), nodes: Arc::new(nodes), chosen: Some(chosen), joiner }
    }

    fn node(&self, term: usize) -> u32 {
        self.chosen.as_ref().map_or(term as u32, |chosen| chosen[term])
    }

    /// The node of each term.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = u32> {
        (0..self.chosen.as_ref().map_or(self.nodes.len(), Vec::len)).map(|term| self.node(term))
    }

    /// A value for each node: a word's from its rank, and any other's from its parent's value.
    pub fn inherit<T: Copy>(&self, word: impl Fn(usize) -> T, child: impl Fn(T) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for &[parent, rank] in &*self.nodes {
            let value = values.get(parent as usize).copied().map(&child);
            values.push(value.unwrap_or_else(|| word(rank as usize)));
        }
        values
    }

    fn spell(&self, nodes: impl ExactSizeIterator<Item = u32>) -> Strings {
        let (mut strings, mut ranks) = (Strings::with_capacity(nodes.len(), 0), Vec::new());
        for mut node in nodes {
            while let Some(&[parent, rank]) = self.nodes.get(node as usize) {
                ranks.push(rank);
                node = parent;
            }
            while let Some(rank) = ranks.pop() {
                self.words.append_to(rank as usize, &mut strings.bytes);
                if let (Some(joiner), false) = (self.joiner, ranks.is_empty()) {
                    strings.bytes.push(joiner);
                }
            }
            strings.offsets.push(strings.bytes.len() as u64);
        }
        strings
    }
}

/// As [`Terms::union`].
pub(super) fn union_of_strings(
    lists: &[&Strings],
    workers: &Workers,
) -> Result<(Strings, Vec<Vec<isize>>)> {
    let mut union = Strings::default();
    let mut places: Vec<_> = lists.iter().map(|list| Vec::with_capacity(list.len())).collect();
    let firsts = lists.iter().enumerate().filter(|(_, list)| !list.is_empty());
    let mut heads: BinaryHeap<_> = firsts.map(|(at, list)| Reverse((list.get(0), at))).collect();
    let mut previous = None;
    while let Some(mut head) = heads.peek_mut() {
        let Reverse((term, list)) = *head;
        if previous.replace(term) != Some(term) {
            union.push(term);
            if union.len().is_multiple_of(1 << 16) {
                workers.check()?;
            }
        }
        places[list].push(union.len() as isize - 1);
        match places[list].len() {
            next if next < lists[list].len() => *head = Reverse((lists[list].get(next), list)),
            _ => drop(PeekMut::pop(head)),
        }
    }
    Ok((union, places))
}
