//! Step 4: joins the partitions' terms into one result.
//!
//! The result's size is known only when every partition is counted. Until then, each one's terms
//! wait in memory or on disk. The arrays are then allocated once, and each partition fills its own
//! stretch of them.

use std::sync::Arc;

use crate::collections::pairs::Pair;
use crate::collections::slices::front;
use crate::collections::strings::Strings;
use crate::count::patterns::KEEP_FEWER;
use crate::count::pruner::NO_PATTERN;
use crate::count::terms::{NO_PARENT, Phrases};
use crate::error::{Error, Result};
use crate::runtime::memory::Memory;
use crate::runtime::spill::SpillBlock;
use crate::runtime::workers::Workers;

/// One partition's sorted nodes, numbered from 0.
pub struct PartitionTerms {
    pub edges: SpillBlock<Pair>,
    /// [`NO_PATTERN`] for a node that is only a prefix, such as a single word when `min_n` is 2.
    pub patterns: SpillBlock<u32>,
    /// The number of nodes that have a pattern.
    pub terms: usize,
}

/// The terms of all `parts`, and the pattern of each.
pub fn assemble(
    words: Arc<Strings>,
    joiner: Option<u8>,
    parts: Vec<PartitionTerms>,
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<(Phrases, Vec<u32>)> {
    let n_terms = parts.iter().map(|part| part.terms).sum();
    let n_nodes = parts.iter().map(|part| part.edges.len()).sum::<usize>();
    if n_nodes >= NO_PARENT as usize {
        return Err(Error::Invalid("the limit is 4 billion terms. Raise min_df.".into()));
    }
    let n_chosen = if n_terms < n_nodes { n_terms } else { 0 };
    let (mut reservation, bytes) = (memory.reserve(), 8 * n_nodes + 4 * (n_terms + n_chosen));
    reservation.resize(words.memory() + bytes, &format!("{n_terms} terms"), KEEP_FEWER)?;
    let mut nodes: Vec<Pair> = bytemuck::zeroed_vec(n_nodes);
    let (mut patterns, mut chosen) = (vec![0; n_terms], vec![0; n_chosen]);
    let mut free = (&mut nodes[..], &mut patterns[..], &mut chosen[..]);
    let jobs = parts.into_iter().map(|part| {
        let first_node = (n_nodes - free.0.len()) as u32;
        let nodes = front(&mut free.0, part.edges.len());
        let patterns = front(&mut free.1, part.terms);
        let chosen = front(&mut free.2, part.terms.min(n_chosen));
        move |(edge_buffer, pattern_buffer): &mut (Vec<_>, Vec<_>)| {
            for (to, &[parent, rank]) in nodes.iter_mut().zip(&*part.edges.read(edge_buffer)?) {
                // Saturating, so that `NO_PARENT` stays as it is.
                *to = [parent.saturating_add(first_node), rank];
            }
            let by_node = &*part.patterns.read(pattern_buffer)?;
            if n_chosen == 0 && patterns.len() == by_node.len() {
                patterns.copy_from_slice(by_node);
            }
            let terms = (first_node..).zip(by_node).filter(|(_, pattern)| **pattern != NO_PATTERN);
            for (to, (node, &pattern)) in chosen.iter_mut().zip(patterns).zip(terms) {
                (*to.0, *to.1) = (node, pattern);
            }
            Ok(())
        }
    });
    // Long runs of partitions, because two threads that touch a fresh page at once both clear it.
    let (mut jobs, mut runs) = (jobs.collect::<Vec<_>>(), Vec::new());
    let workers = workers.sized_for(n_nodes);
    for left in (1..=workers.threads()).rev() {
        runs.push(jobs.drain(..jobs.len() / left).collect::<Vec<_>>());
    }
    workers.map_with(runs, Default::default, |buffers, run| {
        run.into_iter().try_for_each(|job| workers.check().and_then(|()| job(buffers)))
    })?;
    let chosen = (n_terms < n_nodes).then_some(chosen);
    Ok((Phrases { words, nodes: Arc::new(nodes), chosen, joiner }, patterns))
}
