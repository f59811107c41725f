//! A trie of character n-grams in which a step is one load and a count of bits.
//!
//! Each of the 64 commonest letters has a bit. An entry has the bits of its children, which lie side
//! by side, so a child's place is the number of bits below its own. For English 1-5-grams this finds
//! the terms over twice as fast as the hash tables that words need.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::vocabulary::NO_NODE;
use crate::collections::edges::Edges;
use crate::collections::pairs::{ABSENT, Pair};
use crate::count::terms::{NO_PARENT, Phrases};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// The entry of text that starts no term.
const DEAD: u32 = 0;

#[derive(Clone, Copy, Zeroable)]
struct Entry {
    children: u64,
    first_child: u32,
    node: u32,
}

pub struct LetterTrie {
    entries: Vec<Entry>,
    /// By a letter's node: its position in `letters`, or 0 if the node is no letter.
    letter_of_node: Vec<u16>,
    /// Each letter's own entry, and its bit, which is 0 for a rare one.
    letters: Vec<(u32, u64)>,
    /// From an entry and a rare letter's node to the child's entry.
    rare_edges: Edges,
}

/// One thread's state for each position of the text, and room for the steps by rare letters.
#[derive(Default)]
pub struct Walk {
    entries: Vec<u32>,
    bits: Vec<u64>,
    rare_positions: Vec<usize>,
    rare_steps: Vec<Pair>,
    rare_entries: Vec<u32>,
    searches: Vec<[u32; 2]>,
}

impl LetterTrie {
    /// `nodes` renumbers the nodes of `phrases`, and `letter_nodes` has each letter's, or `NO_NODE`
    /// for those in no term. There is no trie if too many edges have a rare letter, as in Korean.
    pub fn new(
        phrases: &Phrases,
        nodes: &[u32],
        letter_nodes: &[u32],
        workers: &Workers,
    ) -> Result<Option<Self>> {
        let used = || phrases.nodes.iter().enumerate().filter(|&(at, _)| nodes[at] != NO_NODE);
        let mut edge_counts = vec![0_usize; letter_nodes.len()];
        used().for_each(|(_, edge)| edge_counts[edge[1] as usize] += 1);
        let mut commonest: Vec<usize> = (0..edge_counts.len()).collect();
        commonest.sort_by_key(|&rank| std::cmp::Reverse(edge_counts[rank]));
        let n_edges = edge_counts.iter().sum::<usize>();
        let n_rare = commonest.iter().skip(64).map(|&rank| edge_counts[rank]).sum::<usize>();
        if n_rare > n_edges / 8 || edge_counts.len() >= u16::MAX.into() {
            return Ok(None);
        }
        let mut letters = vec![(DEAD, 0); 1 + edge_counts.len()];
        commonest.iter().zip(0..64).for_each(|(&rank, bit)| letters[1 + rank].1 = 1 << bit);
        let mut children = vec![0; nodes.len()];
        for (_, &[parent, rank]) in used().filter(|(_, edge)| edge[0] != NO_PARENT) {
            children[parent as usize] |= letters[1 + rank as usize].1;
        }

        let mut entries: Vec<Entry> = bytemuck::zeroed_vec(1 + n_edges);
        entries[DEAD as usize].node = NO_NODE;
        let mut rare_edges = Vec::with_capacity(n_rare);
        let (mut places, mut next) = (vec![DEAD; nodes.len()], 1);
        let mut allocate = |count: u32| {
            next += count;
            next - count
        };
        for (at, &[parent, rank]) in used() {
            let (own_entry, bit) = &mut letters[1 + rank as usize];
            places[at] = match places.get(parent as usize) {
                None => {
                    *own_entry = allocate(1);
                    *own_entry
                }
                Some(&parent) if *bit != 0 => entries[parent as usize].child(*bit),
                Some(&parent) => {
                    let child = allocate(1);
                    rare_edges.push(([parent, letter_nodes[rank as usize]], child));
                    child
                }
            };
            let (children, node) = (children[at], nodes[at]);
            let first_child = allocate(children.count_ones());
            entries[places[at] as usize] = Entry { children, first_child, node };
        }
        let known = || (1..).zip(letter_nodes).filter(|letter| *letter.1 != NO_NODE);
        let mut letter_of_node = vec![0; known().map(|x| *x.1 as usize + 1).max().unwrap_or(0)];
        known().for_each(|(letter, &node)| letter_of_node[node as usize] = letter);
        let rare_edges = Edges::new(rare_edges.into_iter(), entries.len(), workers)?;
        Ok(Some(Self { entries, letter_of_node, letters, rare_edges }))
    }

    /// Starts an n-gram at each position of `text`, which has the node of each letter.
    #[inline(always)]
    pub fn start(&self, text: &[u32], walk: &mut Walk) {
        walk.entries.resize(text.len(), DEAD);
        walk.bits.resize(text.len(), 0);
        walk.rare_positions.clear();
        let states = walk.entries.iter_mut().zip(&mut walk.bits);
        for (at, (&node, (entry, bit))) in text.iter().zip(states).enumerate() {
            let letter = self.letter_of_node.get(node as usize).copied().unwrap_or(0);
            (*entry, *bit) = self.letters[usize::from(letter)];
            if *bit == 0 && letter != 0 {
                walk.rare_positions.push(at);
            }
        }
    }

    /// Grows every n-gram to `n` letters, and sets `nodes` to the node of each, or `NO_NODE`.
    #[inline(always)]
    pub fn step(&self, text: &[u32], n: usize, walk: &mut Walk, nodes: &mut Vec<u32>) {
        let Walk { entries, bits, rare_positions, rare_steps, rare_entries, searches } = walk;
        entries.truncate(text.len().saturating_sub(n - 1));
        rare_positions.retain(|&at| at >= n - 1);
        rare_steps.clear();
        rare_steps.extend(rare_positions.iter().map(|&at| [entries[at + 1 - n], text[at]]));
        self.rare_edges.find(rare_steps, rare_entries, searches);
        for (place, &bit) in entries.iter_mut().zip(bits.iter().skip(n - 1)) {
            let entry = self.entries[*place as usize];
            *place = select_unpredictable(entry.children & bit != 0, entry.child(bit), DEAD);
        }
        for (&at, &found) in rare_positions.iter().zip(&*rare_entries) {
            entries[at + 1 - n] = if found == ABSENT { DEAD } else { found };
        }
        // In a loop of its own, so that the cache misses overlap.
        nodes.clear();
        nodes.extend(entries.iter().map(|&place| self.entries[place as usize].node));
    }
}

impl Entry {
    #[inline(always)]
    fn child(self, bit: u64) -> u32 {
        self.first_child + (self.children & bit.wrapping_sub(1)).count_ones()
    }
}
