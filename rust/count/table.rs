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
    tf: u64,
}

/// A run of consecutive terms, waiting in the spool.
pub struct Part {
    bytes: Block<u8>,
    ends: Block<u64>,
    entries: Block<Entry>,
    /// Each class that has entries, with their number, in the order of `entries`.
    classes: Vec<(usize, usize)>,
}

impl Part {
    pub fn len(&self) -> usize {
        self.ends.len()
    }
}

pub struct PartWriter {
    pub terms: Strings,
    entries: Vec<Entry>,
    classes: Vec<(usize, usize)>,
    spool: Spool,
}

impl PartWriter {
    pub fn new(memory: &Arc<Memory>) -> Self {
        let spool = Spool::new(memory);
        Self { terms: Strings::default(), entries: Vec::new(), classes: Vec::new(), spool }
    }

    /// Adds (position in `terms`, DF, TF) to `class`.
    pub fn add(&mut self, class: usize, counts: impl ExactSizeIterator<Item = (u32, u32, u64)>) {
        let start = self.entries.len();
        self.entries.resize(start + counts.len(), Entry::zeroed());
        let mut end = start;
        for (term, df, tf) in counts {
            // Always written and sometimes kept, since a branch on `df` cannot be predicted.
            self.entries[end] = Entry { term, df, tf };
            end += usize::from(df > 0);
        }
        self.entries.truncate(end);
        if end > start {
            self.classes.push((class, end - start));
        }
    }

    pub fn finish(&mut self) -> Result<Part> {
        let part = Part {
            bytes: self.spool.put(&self.terms.bytes)?,
            ends: self.spool.put(&self.terms.offsets[1..])?,
            entries: self.spool.put(&self.entries)?,
            classes: std::mem::take(&mut self.classes),
        };
        self.terms.clear();
        self.entries.clear();
        Ok(part)
    }

    pub fn memory(&self) -> usize {
        self.terms.bytes.capacity()
            + self.terms.offsets.capacity() * size_of::<u64>()
            + self.entries.capacity() * size_of::<Entry>()
    }
}

impl Table {
    /// Room for the terms and their counts, paid for by `lease`.
    pub(super) fn zeroed(
        terms: usize,
        bytes: usize,
        classes: usize,
        lease: &mut Lease,
        remedy: &str,
    ) -> Result<Self> {
        let what = format!("the counts of {terms} terms in {classes} classes");
        lease.resize(bytes + 8 * terms * (1 + 2 * classes), &what, remedy)?;
        Ok(Self {
            terms: Strings { bytes: vec![0; bytes], offsets: vec![0; terms + 1] },
            df: vec![0; classes * terms],
            tf: vec![0; classes * terms],
        })
    }

    /// Joins `parts`. `rows` gives each class its row, and `lease` pays for the table.
    pub fn assemble(
        parts: Vec<Part>,
        rows: &[usize],
        lease: &mut Lease,
        remedy: &str,
        crew: &Crew,
    ) -> Result<Self> {
        let n_terms: usize = parts.iter().map(Part::len).sum();
        let n_bytes: usize = parts.iter().map(|part| part.bytes.len()).sum();
        let mut table = Self::zeroed(n_terms, n_bytes, rows.len(), lease, remedy)?;

        let (mut bytes, mut ends) = (&mut table.terms.bytes[..], &mut table.terms.offsets[1..]);
        let width = n_terms.max(1);
        let mut counts: Vec<_> =
            table.df.chunks_mut(width).zip(table.tf.chunks_mut(width)).collect();
        let mut jobs = Vec::new();
        for part in parts {
            let (first_byte, len) = ((n_bytes - bytes.len()) as u64, part.len());
            let text = (front(&mut bytes, part.bytes.len()), front(&mut ends, len));
            let counts = counts.iter_mut().map(|(df, tf)| (front(df, len), front(tf, len)));
            jobs.push((part, first_byte, text, counts.collect::<Vec<_>>()));
        }
        let buffers = || (Vec::new(), Vec::new(), Vec::new());
        crew.map_with(jobs, buffers, |buffers, (part, first_byte, (bytes, ends), mut counts)| {
            bytes.copy_from_slice(part.bytes.read(&mut buffers.0)?);
            for (to, end) in ends.iter_mut().zip(part.ends.read(&mut buffers.1)?) {
                *to = first_byte + end;
            }
            let mut entries = part.entries.read(&mut buffers.2)?.iter();
            for &(class, len) in &part.classes {
                let (df, tf) = &mut counts[rows[class]];
                for entry in entries.by_ref().take(len) {
                    df[entry.term as usize] = i64::from(entry.df);
                    tf[entry.term as usize] = entry.tf as i64;
                }
            }
            Ok(())
        })?;
        Ok(table)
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
pub fn front<'a, T>(values: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    values.split_off_mut(..len).expect("the parts add up to the whole")
}
