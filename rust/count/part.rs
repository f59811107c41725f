//! Runs of n-grams that threads finish on their own, and the one result that they make.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::table::{KEEP_FEWER, Table};
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::{Lease, Memory};
use crate::slices::front;
use crate::spool::{Block, Spool};

/// Most terms occur in one class only, so parts list just the counts that are not zero.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    term: u32,
    df: u32,
    /// The class in the low 16 bits.
    tf_and_class: u64,
}

/// A run of consecutive terms, waiting in the spool.
pub struct Part {
    terms: usize,
    ranks: Block<u32>,
    entries: Block<Entry>,
}

pub struct PartWriter {
    terms: u32,
    ranks: Vec<u32>,
    entries: Vec<Entry>,
    /// The entries in use.
    len: usize,
    spool: Spool,
}

impl PartWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self { terms: 0, ranks: Vec::new(), entries: Vec::new(), len: 0, spool: Spool::new(memory) }
    }

    /// Adds the next term, with its DF and TF in each class.
    #[inline(always)]
    pub fn push(
        &mut self,
        ranks: impl Iterator<Item = u32>,
        counts: impl ExactSizeIterator<Item = (u32, u64)>,
    ) {
        if self.entries.len() < self.len + counts.len() {
            self.entries.resize(self.len + counts.len() + 1024, Entry::zeroed());
        }
        let (entries, mut len, term) = (&mut self.entries[..], self.len, self.terms);
        for (class, (df, tf)) in (0..).zip(counts) {
            // Always written and sometimes kept, since a branch on `df` cannot be predicted.
            entries[len] = Entry { term, df, tf_and_class: tf << 16 | class };
            len += usize::from(df > 0);
        }
        self.ranks.extend(ranks);
        (self.len, self.terms) = (len, term + 1);
    }

    pub fn finish(&mut self) -> Result<Part> {
        let part = Part {
            terms: std::mem::take(&mut self.terms) as usize,
            ranks: self.spool.put(&self.ranks)?,
            entries: self.spool.put(&self.entries[..std::mem::take(&mut self.len)])?,
        };
        self.ranks.clear();
        Ok(part)
    }

    pub fn memory(&self) -> usize {
        self.ranks.capacity() * size_of::<u32>() + self.entries.capacity() * size_of::<Entry>()
    }
}

/// The ranks and the counts of all `parts`. `rows` gives each class its row.
pub fn assemble(
    parts: Vec<Part>,
    rows: &[usize],
    lease: &mut Lease,
    crew: &Crew,
) -> Result<(Vec<u32>, Table)> {
    let n_terms = parts.iter().map(|part| part.terms).sum();
    let n_ranks = parts.iter().map(|part| part.ranks.len()).sum::<usize>();
    let mut counts = Table::zeros((rows.len(), n_terms), 4 * n_ranks, (lease, KEEP_FEWER))?;
    let mut ranks = vec![0; n_ranks];
    let mut rest = &mut ranks[..];
    let windows = counts.windows(parts.iter().map(|part| part.terms));
    let jobs = parts.into_iter().zip(windows);
    let jobs = jobs.map(|(part, window)| (front(&mut rest, part.ranks.len()), window, part));
    let buffers = || (Vec::new(), Vec::new());
    crew.map_with(jobs.collect(), buffers, |buffers, (ranks, mut window, part)| {
        ranks.copy_from_slice(part.ranks.read(&mut buffers.0)?);
        for entry in part.entries.read(&mut buffers.1)? {
            let (df, tf) = &mut window[rows[entry.tf_and_class as u16 as usize]];
            df[entry.term as usize] = i64::from(entry.df);
            tf[entry.term as usize] = (entry.tf_and_class >> 16) as i64;
        }
        Ok(())
    })?;
    Ok((ranks, counts))
}
