//! Step 4: joins the partitions' terms into one result.
//!
//! The result's size is known only when every partition is counted. Until then, each one's terms
//! wait in a compact form, in memory or on disk. The arrays are then allocated once, and each
//! partition fills its own stretch of them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::batch::{CLASS_BITS, MOST_CLASSES};
use crate::collections::pairs::Pair;
use crate::collections::slices::{extend_if, front};
use crate::collections::strings::Strings;
use crate::count::dense::{DenseCounts, KEEP_FEWER};
use crate::count::terms::{NO_PARENT, Phrases};
use crate::error::{Error, Result};
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A term's counts in one class. Most terms occur in one class only, so zeros are not listed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ClassCount {
    term: u32,
    df: u32,
    /// The class in the low [`CLASS_BITS`], and TF above it.
    tf_and_class: u64,
}

/// One partition's sorted nodes, numbered from 0, and the counts of those that are terms. The other
/// nodes are only prefixes, such as the single words when `min_n` is 2.
pub struct PartitionTerms {
    nodes: SpillBlock<Pair>,
    terms: usize,
    /// The node of each term. Empty if every node is a term.
    chosen: SpillBlock<u32>,
    entries: SpillBlock<ClassCount>,
}

pub struct TermWriter {
    nodes: Vec<Pair>,
    chosen: Vec<u32>,
    entries: Vec<ClassCount>,
    spill: SpillWriter,
}

impl TermWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        let spill = SpillWriter::new(memory);
        Self { nodes: Vec::new(), chosen: Vec::new(), entries: Vec::new(), spill }
    }

    #[inline(always)]
    pub fn push_node(&mut self, edge: Pair) {
        self.nodes.push(edge);
    }

    /// Makes the last node a term, with its DF and TF in each class.
    #[inline(always)]
    pub fn push_term(&mut self, counts: impl ExactSizeIterator<Item = (u32, u64)>) {
        let term = self.chosen.len() as u32;
        let entry = |(class, (df, tf)): (usize, (u32, u64))| {
            (ClassCount { term, df, tf_and_class: tf << CLASS_BITS | class as u64 }, df > 0)
        };
        extend_if(&mut self.entries, counts.enumerate().map(entry));
        self.chosen.push(self.nodes.len() as u32 - 1);
    }

    pub fn finish(&mut self) -> Result<PartitionTerms> {
        let terms = self.chosen.len();
        let part = PartitionTerms {
            nodes: self.spill.put(&self.nodes)?,
            terms,
            chosen: self.spill.put(if terms < self.nodes.len() { &self.chosen } else { &[] })?,
            entries: self.spill.put(&self.entries)?,
        };
        self.nodes.clear();
        self.chosen.clear();
        self.entries.clear();
        Ok(part)
    }

    /// The bytes that so many terms take, if each is in one class.
    pub fn memory_for(terms: usize) -> usize {
        terms * (size_of::<Pair>() + size_of::<u32>() + size_of::<ClassCount>())
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.nodes[..])
            + size_of_val(&self.chosen[..])
            + size_of_val(&self.entries[..])
    }
}

/// The terms of all `parts`, and their counts. `rows` gives each class its row.
pub fn assemble(
    words: Arc<Strings>,
    parts: Vec<PartitionTerms>,
    rows: &[usize],
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<(Phrases, DenseCounts)> {
    let n_terms = parts.iter().map(|part| part.terms).sum();
    let n_nodes = parts.iter().map(|part| part.nodes.len()).sum::<usize>();
    if n_nodes >= NO_PARENT as usize {
        return Err(Error::Invalid("the limit is 4 billion terms. Raise min_df.".into()));
    }
    let n_chosen = if n_terms < n_nodes { n_terms } else { 0 };
    let bytes = words.memory() + 8 * n_nodes + 4 * n_chosen;
    let mut counts = DenseCounts::zeros(rows.len(), n_terms, bytes, memory, KEEP_FEWER)?;
    let (mut nodes, mut chosen) = (bytemuck::zeroed_vec(n_nodes), vec![0; n_chosen]);
    let (mut free_nodes, mut free_chosen) = (&mut nodes[..], &mut chosen[..]);
    let windows = counts.windows(parts.iter().map(|part| part.terms));
    let jobs = parts.into_iter().zip(windows).map(|(part, mut window)| {
        let first_node = (n_nodes - free_nodes.len()) as u32;
        let nodes = front(&mut free_nodes, part.nodes.len());
        let chosen = front(&mut free_chosen, part.terms.min(n_chosen));
        move |(node_buffer, chosen_buffer, entry_buffer): &mut (Vec<_>, Vec<_>, Vec<_>)| {
            for (to, &[parent, rank]) in nodes.iter_mut().zip(part.nodes.read(node_buffer)?) {
                // Saturating, so that `NO_PARENT` stays as it is.
                *to = [parent.saturating_add(first_node), rank];
            }
            let own = part.chosen.read(chosen_buffer)?;
            for (term, to) in chosen.iter_mut().enumerate() {
                *to = first_node + own.get(term).copied().unwrap_or(term as u32);
            }
            for entry in part.entries.read(entry_buffer)? {
                let (df, tf) = &mut window[rows[entry.tf_and_class as usize & MOST_CLASSES]];
                df[entry.term as usize] = i64::from(entry.df);
                tf[entry.term as usize] = (entry.tf_and_class >> CLASS_BITS) as i64;
            }
            Ok(())
        }
    });
    workers.map_with(jobs.collect(), Default::default, |buffers, mut job| job(buffers))?;
    let chosen = (n_terms < n_nodes).then_some(chosen);
    Ok((Phrases { words, nodes: Arc::new(nodes), chosen }, counts))
}
