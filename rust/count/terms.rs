//! A list of terms. Counting leaves n-grams as nodes of a trie, and few are ever spelt out.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::sync::Arc;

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

    /// The terms, which must be distinct, as a trie. Without `n_grams`, each is one word even if it
    /// holds a space, as a user's token may.
    pub fn phrases(&self, n_grams: bool) -> Cow<'_, Phrases> {
        match self {
            Self::Spelt(terms) if n_grams && terms.bytes.contains(&b' ') => {
                Cow::Owned(Phrases::parse(terms))
            }
            Self::Spelt(words) => {
                let nodes =
                    Arc::new((0..words.len() as u32).map(|rank| [NO_PARENT, rank]).collect());
                Cow::Owned(Phrases { words: words.clone(), nodes, chosen: None })
            }
            Self::Phrases(phrases) => Cow::Borrowed(phrases),
        }
    }

    /// `describe` of each term's first word. A spelt term counts as one word, so this is only for
    /// terms straight from counting, where n-grams are never spelt.
    pub fn map_first_words<T: Copy>(&self, describe: impl Fn(&[u8]) -> T) -> Vec<T> {
        match self {
            Self::Spelt(strings) => strings.iter().map(describe).collect(),
            Self::Phrases(phrases) => {
                let by_node = phrases.inherit(|rank| describe(phrases.words.get(rank)), |x| x);
                phrases.terms().map(|node| by_node[node as usize]).collect()
            }
        }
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
        let (words, nodes) = (phrases.words.clone(), phrases.nodes.clone());
        Self::Phrases(Phrases { words, nodes, chosen: Some(chosen.collect()) })
    }
}

impl Phrases {
    fn parse(terms: &Strings) -> Self {
        let (mut words, mut index) = (Strings::default(), Index::default());
        let (mut nodes, mut known) = (Vec::new(), Pairs::with_slots(2 * terms.len()));
        let mut descend =
            |parent, word| known.number_one([parent, index.intern(&mut words, word)], &mut nodes);
        let split = terms.iter().map(|term| term.split(|&byte| byte == b' '));
        let chosen = split.map(|words| words.fold(NO_PARENT, &mut descend)).collect();
        Self { words: Arc::new(words), nodes: Arc::new(nodes), chosen: Some(chosen) }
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
                strings.bytes.push(b' ');
            }
            strings.bytes.pop();
            strings.offsets.push(strings.bytes.len() as u64);
        }
        strings
    }
}

/// The sorted union of sorted lists, and where each list's terms are in it.
pub fn union(lists: &[&Strings], workers: &Workers) -> Result<(Strings, Vec<Vec<isize>>)> {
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
