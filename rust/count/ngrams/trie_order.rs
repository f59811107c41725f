//! Lists a trie's nodes depth first, with each node's children in the order of their ranks.
//!
//! A space sorts below every byte of a word, so that is the code-point order of the terms. Each
//! node's place follows from the sizes of the subtrees before it, which takes a few flat loops,
//! where sorting and following the edges would mispredict several branches for each.

use crate::collections::pairs::Pair;

const DIGIT_BITS: u32 = 9;

#[derive(Clone, Copy, Default)]
pub struct Visit {
    pub node: u32,
    /// The parent's place in the walk, and the last word's rank.
    pub edge: Pair,
    /// The number of words.
    pub n: u32,
}

#[derive(Clone, Copy)]
struct Subtree {
    size: u32,
    /// The nodes in it that have been given a place. Later, the number of words.
    filled: u32,
    /// After the parent's. Later, after the first node's.
    place: u32,
}

#[derive(Default)]
pub struct TrieOrder {
    subtrees: Vec<Subtree>,
    /// Ranks and nodes.
    by_rank: [Vec<(u32, u32)>; 2],
    visits: Vec<Visit>,
}

impl TrieOrder {
    pub fn memory_for(nodes: usize) -> usize {
        nodes * (size_of::<Subtree>() + 2 * size_of::<(u32, u32)>() + size_of::<Visit>())
    }

    /// `edges` has each node's parent, which comes before it, and its rank. The first `roots` have
    /// no parent, and are in order.
    #[inline(never)]
    pub fn sort(&mut self, edges: &[Pair], roots: usize) -> &[Visit] {
        let others = roots as u32..edges.len() as u32;
        let Self { subtrees, by_rank, visits } = self;
        let parent = |node: u32| edges[node as usize][0] as usize;
        subtrees.clear();
        subtrees.resize(edges.len(), Subtree { size: 1, filled: 1, place: 0 });
        let subtrees = &mut subtrees[..];
        for node in others.clone().rev() {
            subtrees[parent(node)].size += subtrees[node as usize].size;
        }
        by_rank[0].clear();
        by_rank[0].extend(others.clone().map(|node| (edges[node as usize][1], node)));
        for &(_, node) in radix_sort(by_rank) {
            let place = subtrees[parent(node)].filled;
            subtrees[parent(node)].filled = place + subtrees[node as usize].size;
            subtrees[node as usize].place = place;
        }
        visits.resize(visits.len().max(edges.len()), Visit::default());
        let (visits, mut place) = (&mut visits[..edges.len()], 0);
        for (node, root) in (0..).zip(&mut subtrees[..roots]) {
            visits[place as usize] = Visit { node, edge: edges[node as usize], n: 1 };
            (root.place, root.filled) = (place, 1);
            place += root.size;
        }
        for node in others {
            let (above, own) = (subtrees[parent(node)], &mut subtrees[node as usize]);
            (own.place, own.filled) = (above.place + own.place, above.filled + 1);
            visits[own.place as usize] =
                Visit { node, edge: [above.place, edges[node as usize][1]], n: own.filled };
        }
        visits
    }
}

/// Sorts the first list by its ranks, with the second for room.
fn radix_sort([from, to]: &mut [Vec<(u32, u32)>; 2]) -> &[(u32, u32)] {
    let bits = 32 - from.iter().fold(0, |all, item| all | item.0).leading_zeros();
    to.resize(from.len(), (0, 0));
    for shift in (0..bits).step_by(DIGIT_BITS as usize) {
        let digit = |item: &(u32, u32)| (item.0 >> shift) as usize % (1 << DIGIT_BITS);
        let mut starts = [0_u32; 1 << DIGIT_BITS];
        from.iter().for_each(|item| starts[digit(item)] += 1);
        starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        for item in &*from {
            to[starts[digit(item)] as usize] = *item;
            starts[digit(item)] += 1;
        }
        std::mem::swap(from, to);
    }
    from
}
