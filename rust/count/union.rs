//! Lines up the terms of several counts, so that they can be added.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use crate::collections::strings::Strings;
use crate::error::Result;
use crate::runtime::workers::Workers;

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
