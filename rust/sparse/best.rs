//! The best terms of each group, without a sort of all terms or an array as long as they are.

use std::cmp::Ordering;

use crate::error::Result;
use crate::runtime::workers::Workers;

/// What ranks a term. All but `term_patterns` have an entry for each pattern.
pub struct Candidates<'a> {
    pub term_patterns: &'a [u32],
    /// A lower key ranks higher. No key is NaN.
    pub keys: &'a [f64],
    pub df: &'a [i64],
    pub groups: &'a [u16],
}

struct Shortlist {
    terms: Vec<u32>,
    /// The key and the DF of the k-th best term so far, which a later term must beat.
    bar: (f64, i64),
}

/// Each group's `k` best terms, best first. Ties go by higher DF, and then by term.
pub fn best_terms(
    candidates: &Candidates,
    n_groups: usize,
    k: usize,
    workers: &Workers,
) -> Result<Vec<Vec<u32>>> {
    let rank = |term: u32| {
        let pattern = candidates.term_patterns[term as usize] as usize;
        (candidates.keys[pattern], -candidates.df[pattern])
    };
    let order = |a: &(_, u32), b: &(_, u32)| a.partial_cmp(b).unwrap_or(Ordering::Equal);
    let shorten = |terms: &mut Vec<u32>| {
        let by_rank = |&a: &u32, &b: &u32| order(&(rank(a), a), &(rank(b), b));
        let last = *terms.select_nth_unstable_by(k - 1, by_rank).1;
        terms.truncate(k);
        rank(last)
    };
    let empty = |_| Shortlist { terms: Vec::new(), bar: (f64::INFINITY, i64::MAX) };
    let mut lists: Vec<_> = (0..n_groups).map(empty).collect();
    for (term, &pattern) in (0..).zip(candidates.term_patterns) {
        let list = &mut lists[usize::from(candidates.groups[pattern as usize])];
        if rank(term) < list.bar {
            list.terms.push(term);
            if list.terms.len() / 2 == k {
                list.bar = shorten(&mut list.terms);
            }
        }
    }
    let n_listed = lists.iter().map(|list| list.terms.len()).sum();
    workers.sized_for(n_listed).map(lists, |Shortlist { mut terms, .. }| {
        if terms.len() > k {
            shorten(&mut terms);
        }
        let mut ranked: Vec<_> = terms.into_iter().map(|term| (rank(term), term)).collect();
        ranked.sort_unstable_by(order);
        Ok(ranked.iter().map(|(_, term)| *term).collect())
    })
}
