//! Splits and merges tries from counting, without spelling their terms out.
//!
//! Such a trie's words are sorted, and its nodes are in depth-first order with each node's children
//! in the order of their words. Every trie made here is like that too.

use std::sync::Arc;

use super::terms::{NO_PARENT, Phrases, union_of_strings};
use crate::collections::pairs::Pair;
use crate::collections::strings::Strings;
use crate::error::Result;
use crate::runtime::workers::Workers;

/// The key of a trie that has no node left to merge.
const DONE: u64 = u64::MAX;

/// A shard that is being built.
#[derive(Clone, Default)]
struct Shard {
    nodes: Vec<Pair>,
    chosen: Vec<u32>,
    terms: Vec<isize>,
}

/// Deals the terms out by their first word. Returns each shard, and the numbers that its terms had.
pub fn split(
    trie: &Phrases,
    n_shards: usize,
    shard_of: impl Fn(&[u8]) -> usize,
) -> Vec<(Phrases, Vec<isize>)> {
    let mut shards = vec![Shard::default(); n_shards];
    let (mut terms, mut first) = ((0..).zip(trie.terms()).peekable(), 0);
    for subtree in trie.nodes.chunk_by(|_, next| next[0] != NO_PARENT) {
        let shard = &mut shards[shard_of(trie.words.get(subtree[0][1] as usize))];
        let (back, end) = (first - shard.nodes.len() as u32, first + subtree.len() as u32);
        shard.nodes.push(subtree[0]);
        shard.nodes.extend(subtree[1..].iter().map(|&[parent, rank]| [parent - back, rank]));
        while let Some((term, node)) = terms.next_if(|&(_, node)| node < end) {
            shard.terms.push(term);
            if trie.chosen.is_some() {
                shard.chosen.push(node - back);
            }
        }
        first = end;
    }
    let finish = |Shard { mut nodes, chosen, terms }| {
        let words = Arc::new(keep_used_words(&trie.words, &mut nodes));
        let chosen = trie.chosen.is_some().then_some(chosen);
        (Phrases { words, nodes: Arc::new(nodes), chosen, joiner: trie.joiner }, terms)
    };
    shards.into_iter().map(finish).collect()
}

/// The words that `nodes` have, to whose ranks the nodes are renumbered.
fn keep_used_words(words: &Strings, nodes: &mut [Pair]) -> Strings {
    let mut ranks = vec![0_u32; words.len()];
    for node in &*nodes {
        ranks[node[1] as usize] = 1;
    }
    let used: Vec<usize> = (0..words.len()).filter(|&rank| ranks[rank] != 0).collect();
    for (new, &old) in (0..).zip(&used) {
        ranks[old] = new;
    }
    for node in nodes {
        node[1] = ranks[node[1] as usize];
    }
    words.take(used.into_iter())
}

/// The union of tries with one joiner, and where each one's terms are in it.
pub fn merge(tries: &[&Phrases], workers: &Workers) -> Result<(Phrases, Vec<Vec<isize>>)> {
    let words: Vec<_> = tries.iter().map(|trie| &*trie.words).collect();
    let (words, ranks) = union_of_strings(&words, workers)?;
    let mut nodes: Vec<Pair> = Vec::with_capacity(tries.iter().map(|trie| trie.nodes.len()).sum());
    // For each trie, the merged node of each of its nodes so far.
    let mut places: Vec<Vec<isize>> =
        tries.iter().map(|trie| Vec::with_capacity(trie.nodes.len())).collect();
    // Each trie's next node has its parent on the path to the last merged node. So the one with the
    // latest parent comes first, and of those the one with the first word.
    let next_key = |trie: usize, places: &[isize]| {
        let Some(&[parent, rank]) = tries[trie].nodes.get(places.len()) else { return DONE };
        let parent = places.get(parent as usize).map_or(NO_PARENT, |&place| place as u32);
        u64::from(!parent.wrapping_add(1)) << 32 | ranks[trie][rank as usize] as u64
    };
    let mut heads: Vec<_> = (0..tries.len()).map(|trie| next_key(trie, &[])).collect();
    while let Some(&key) = heads.iter().min().filter(|&&key| key != DONE) {
        for (trie, head) in heads.iter_mut().enumerate().filter(|(_, head)| **head == key) {
            places[trie].push(nodes.len() as isize);
            *head = next_key(trie, &places[trie]);
        }
        nodes.push([(!(key >> 32) as u32).wrapping_sub(1), key as u32]);
        if nodes.len().is_multiple_of(1 << 16) {
            workers.check()?;
        }
    }
    let has_prefixes = tries.iter().any(|trie| trie.chosen.is_some());
    let chosen = has_prefixes.then(|| choose(tries, &mut places, nodes.len()));
    let (words, nodes, joiner) = (Arc::new(words), Arc::new(nodes), tries[0].joiner);
    Ok((Phrases { words, nodes, chosen, joiner }, places))
}

/// The merged nodes that are a term in any trie. On entry `places` maps each trie's nodes to merged
/// nodes, and on return its terms to merged terms.
fn choose(tries: &[&Phrases], places: &mut [Vec<isize>], n_nodes: usize) -> Vec<u32> {
    let mut numbers = vec![0; n_nodes];
    for (trie, places) in tries.iter().zip(&mut *places) {
        *places = trie.terms().map(|node| places[node as usize]).collect();
        for &node in &*places {
            numbers[node as usize] = 1;
        }
    }
    let chosen: Vec<u32> = (0..n_nodes as u32).filter(|&at| numbers[at as usize] != 0).collect();
    for (term, &node) in (0..).zip(&chosen) {
        numbers[node as usize] = term;
    }
    for place in places.iter_mut().flatten() {
        *place = numbers[*place as usize];
    }
    chosen
}
