//! The result of counting, put together from parts that threads finish on their own.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::crew::Crew;
use crate::error::Result;
use crate::memory::{Lease, Memory};
use crate::spool::{Block, Spool};
use crate::strings::Strings;

/// Terms in code-point order, with `df` and `tf` as row-major arrays of classes × terms.
#[derive(Default)]
pub struct Table {
    pub terms: Strings,
    pub df: Vec<i64>,
    pub tf: Vec<i64>,
}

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
    bytes: Block<u8>,
    ends: Block<u64>,
    entries: Block<Entry>,
}

pub struct PartWriter {
    terms: Strings,
    entries: Vec<Entry>,
    /// The entries in use.
    len: usize,
    spool: Spool,
}

impl PartWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        Self { terms: Strings::default(), entries: Vec::new(), len: 0, spool: Spool::new(memory) }
    }

    /// Adds the next term, with its DF and TF in each class.
    #[inline(always)]
    pub fn push(&mut self, term: &[u8], counts: impl ExactSizeIterator<Item = (u32, u64)>) {
        if self.entries.len() < self.len + counts.len() {
            self.entries.resize(self.len + counts.len() + 1024, Entry::zeroed());
        }
        for (class, (df, tf)) in (0..).zip(counts) {
            // Always written and sometimes kept, since a branch on `df` cannot be predicted.
            self.entries[self.len] =
                Entry { term: self.terms.len() as u32, df, tf_and_class: tf << 16 | class };
            self.len += usize::from(df > 0);
        }
        self.terms.push(term);
    }

    pub fn finish(&mut self) -> Result<Part> {
        let part = Part {
            bytes: self.spool.put(&self.terms.bytes)?,
            ends: self.spool.put(&self.terms.offsets[1..])?,
            entries: self.spool.put(&self.entries[..std::mem::take(&mut self.len)])?,
        };
        self.terms.clear();
        Ok(part)
    }

    pub fn memory(&self) -> usize {
        self.terms.bytes.capacity()
            + self.terms.offsets.capacity() * size_of::<u64>()
            + self.entries.capacity() * size_of::<Entry>()
    }
}

/// The place in a table of a run of consecutive terms, for one thread to fill.
pub struct Window<'a> {
    pub first_term: usize,
    first_byte: u64,
    bytes: &'a mut [u8],
    ends: &'a mut [u64],
    /// DF and TF for each row.
    pub counts: Vec<(&'a mut [i64], &'a mut [i64])>,
}

impl Window<'_> {
    pub fn set_terms(&mut self, bytes: &[u8], ends: &[u64]) {
        self.bytes.copy_from_slice(bytes);
        self.ends.iter_mut().zip(ends).for_each(|(to, end)| *to = self.first_byte + end);
    }
}

impl Table {
    /// Makes a table of runs with the given numbers of terms and bytes, and has `fill` write each
    /// in parallel. `lease` pays for it, or else the error ends in `remedy`.
    pub(super) fn build<T: Send, S>(
        runs: Vec<((usize, usize), T)>,
        classes: usize,
        (lease, remedy): (&mut Lease, &str),
        crew: &Crew,
        init: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, Window, T) -> Result<()> + Sync,
    ) -> Result<Self> {
        let n_terms: usize = runs.iter().map(|run| run.0.0).sum();
        let n_bytes: usize = runs.iter().map(|run| run.0.1).sum();
        let what = format!("the counts of {n_terms} terms in {classes} classes");
        lease.resize(n_bytes + 8 * n_terms * (1 + 2 * classes), &what, remedy)?;
        let mut table = Self {
            terms: Strings { bytes: vec![0; n_bytes], offsets: vec![0; n_terms + 1] },
            df: vec![0; classes * n_terms],
            tf: vec![0; classes * n_terms],
        };
        let (mut bytes, mut ends) = (&mut table.terms.bytes[..], &mut table.terms.offsets[1..]);
        let width = n_terms.max(1);
        let mut counts: Vec<_> =
            table.df.chunks_mut(width).zip(table.tf.chunks_mut(width)).collect();
        let windows = runs.into_iter().map(|((len, size), run)| {
            let window = Window {
                first_term: n_terms - ends.len(),
                first_byte: (n_bytes - bytes.len()) as u64,
                bytes: front(&mut bytes, size),
                ends: front(&mut ends, len),
                counts: counts
                    .iter_mut()
                    .map(|(df, tf)| (front(df, len), front(tf, len)))
                    .collect(),
            };
            (window, run)
        });
        crew.map_with(windows.collect(), init, |state, (window, run)| fill(state, window, run))?;
        Ok(table)
    }

    /// Joins `parts`. `rows` gives each class its row.
    pub(super) fn assemble(
        parts: Vec<Part>,
        rows: &[usize],
        lease: &mut Lease,
        crew: &Crew,
    ) -> Result<Self> {
        let runs =
            parts.into_iter().map(|part| ((part.ends.len(), part.bytes.len()), part)).collect();
        let remedy = "Raise min_df to keep fewer terms, or raise memory_limit.";
        let buffers = || (Vec::new(), Vec::new(), Vec::new());
        Self::build(
            runs,
            rows.len(),
            (lease, remedy),
            crew,
            buffers,
            |buffers, mut window, part| {
                window.set_terms(part.bytes.read(&mut buffers.0)?, part.ends.read(&mut buffers.1)?);
                for entry in part.entries.read(&mut buffers.2)? {
                    let (df, tf) = &mut window.counts[rows[entry.tf_and_class as u16 as usize]];
                    df[entry.term as usize] = i64::from(entry.df);
                    tf[entry.term as usize] = (entry.tf_and_class >> 16) as i64;
                }
                Ok(())
            },
        )
    }

    /// A term's DF and TF in each row.
    pub(super) fn counts(&self, term: usize) -> impl ExactSizeIterator<Item = (u32, u64)> {
        (term..self.df.len())
            .step_by(self.terms.len())
            .map(|at| (self.df[at] as u32, self.tf[at] as u64))
    }

    /// Each term's sum over the classes of `counts`, which is `df` or `tf`.
    pub fn totals(&self, counts: &[i64]) -> Vec<u64> {
        let mut totals = vec![0; self.terms.len()];
        for row in counts.chunks(self.terms.len().max(1)) {
            totals.iter_mut().zip(row).for_each(|(total, &count)| *total += count as u64);
        }
        totals
    }
}

/// Takes the first `len` values off `values`.
#[allow(clippy::mut_mut, reason = "the slice itself is shortened")]
pub fn front<'a, T>(values: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    values.split_off_mut(..len).expect("the parts add up to the whole")
}
