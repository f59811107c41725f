//! Step 3: sorts a trie's nodes depth first, with each node's children in the order of their ranks.
//!
//! A space sorts below every byte of a word, so that is the code-point order of the terms.
//!
//! Following the edges would mispredict several branches for each node. Instead, a node's place is
//! worked out: it is its parent's place, plus 1, plus the sizes of its earlier siblings' subtrees.
//! If `not` is at 0 and `not bad` has one child, then `not bad` is at 1 and `not good` at 3.

use crate::collections::pairs::Pair;
use crate::count::terms::NO_PARENT;

const DIGIT_BITS: u32 = 9;

#[derive(Clone, Copy)]
struct Subtree {
    /// The number of nodes in the subtree.
    size: u32,
    /// The offset from this node at which its next child goes.
    next_child: u32,
    /// An offset from the parent, until the last loop adds the parent's own place.
    place: u32,
}

#[derive(Default)]
pub struct TrieOrder {
    subtrees: Vec<Subtree>,
    /// The last word's rank and the node of each n-gram, and a second list for the radix sort.
    by_rank: [Vec<(u32, u32)>; 2],
    edges: Vec<Pair>,
    values: Vec<u32>,
}

impl TrieOrder {
    pub const BYTES_PER_NODE: usize = size_of::<(Subtree, [(u32, u32); 2], Pair, u32)>();

    /// `edges` has each node's parent, which comes before it, and its rank. The first `roots` have
    /// no parent, and are in order. Returns the edges, with their parents renumbered, and the nodes'
    /// `values`, both in sorted order.
    #[inline(never)]
    pub fn sort(&mut self, edges: &[Pair], values: &[u32], roots: usize) -> (&[Pair], &[u32]) {
        let ngram_nodes = roots as u32..edges.len() as u32;
        let Self { subtrees, by_rank, edges: sorted_edges, values: sorted_values } = self;
        let parent = |node: u32| edges[node as usize][0] as usize;
        subtrees.clear();
        subtrees.resize(edges.len(), Subtree { size: 1, next_child: 1, place: 0 });
        let subtrees = &mut subtrees[..];
        // Backwards, so that a subtree is complete before it is added to its parent's.
        for node in ngram_nodes.clone().rev() {
            subtrees[parent(node)].size += subtrees[node as usize].size;
        }
        // Sorting all nodes by their last word puts every parent's children in order at once.
        by_rank[0].clear();
        by_rank[0].extend(ngram_nodes.clone().map(|node| (edges[node as usize][1], node)));
        for &(_, node) in radix_sort(by_rank) {
            let place = subtrees[parent(node)].next_child;
            subtrees[parent(node)].next_child = place + subtrees[node as usize].size;
            subtrees[node as usize].place = place;
        }
        sorted_edges.resize(edges.len(), [0; 2]);
        sorted_values.resize(edges.len(), 0);
        let mut put = |node: usize, place: u32, parent_place: u32| {
            sorted_edges[place as usize] = [parent_place, edges[node][1]];
            sorted_values[place as usize] = values[node];
        };
        let mut place = 0;
        for (node, root) in subtrees[..roots].iter_mut().enumerate() {
            root.place = place;
            put(node, place, NO_PARENT);
            place += root.size;
        }
        // Forwards, so that a parent has its place before its children need it.
        for node in ngram_nodes {
            let (parent_place, own) = (subtrees[parent(node)].place, &mut subtrees[node as usize]);
            own.place += parent_place;
            put(node as usize, own.place, parent_place);
        }
        (sorted_edges, sorted_values)
    }
}

/// Sorts the first list by rank. The second is scratch space.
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
