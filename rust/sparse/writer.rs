//! Builds a table a term at a time. The same counts always give the same arrays.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::collections::narrow::NarrowSlice;
use crate::count::patterns::Patterns;
use crate::count::sums::Cell;
use crate::error::Result;
use crate::runtime::workers::Workers;

/// Longer patterns seldom repeat, so each term keeps its own.
const LONGEST_SHARED: usize = 8;
pub(super) const TERMS_PER_CHECK: usize = 1 << 12;

pub struct SparseTable {
    /// Each term's pattern.
    pub term_patterns: Vec<u32>,
    pub patterns: Patterns,
}

impl Patterns {
    #[inline(always)]
    fn holds(&self, pattern: usize, cells: &[Cell]) -> bool {
        let places = self.offsets[pattern] as usize..self.offsets[pattern + 1] as usize;
        let (df, tf) = (self.df.as_slice(), self.tf.as_slice());
        places.len() == cells.len()
            && places.zip(cells).all(|(at, cell)| {
                (self.classes[at].into(), df.get(at), tf.get(at)) == (cell.class, cell.df, cell.tf)
            })
    }

    fn append(&mut self, cells: &[Cell]) -> u32 {
        for cell in cells {
            self.classes.push(cell.class as u16);
            self.df.push(cell.df);
            self.tf.push(cell.tf);
        }
        self.offsets.push(self.classes.len() as i64);
        self.offsets.len() as u32 - 2
    }
}

pub(super) struct PatternWriter {
    term_patterns: Vec<u32>,
    patterns: Patterns,
    /// The hash and the number of each short pattern.
    shared: HashTable<(u32, u32)>,
    random: RandomState,
}

impl PatternWriter {
    pub fn new(n_terms: usize) -> Self {
        Self {
            term_patterns: Vec::with_capacity(n_terms),
            patterns: Patterns::default(),
            shared: HashTable::new(),
            random: RandomState::default(),
        }
    }

    /// Adds a term with these cells, in order of class. Returns its pattern if others may share it.
    pub fn push(&mut self, cells: &[Cell]) -> Option<u32> {
        let shared = (cells.len() <= LONGEST_SHARED).then(|| self.intern(cells));
        let pattern = shared.unwrap_or_else(|| self.patterns.append(cells));
        self.repeat(pattern);
        shared
    }

    /// Adds a term with a pattern that `push` returned.
    #[inline(always)]
    pub fn repeat(&mut self, pattern: u32) {
        self.term_patterns.push(pattern);
    }

    pub fn finish(self) -> SparseTable {
        SparseTable { term_patterns: self.term_patterns, patterns: self.patterns }
    }

    fn intern(&mut self, cells: &[Cell]) -> u32 {
        let mut hasher = self.random.build_hasher();
        for cell in cells {
            hasher.write_u64(cell.class as u64 ^ cell.df << 16 ^ cell.tf.rotate_left(40));
        }
        let hash = hasher.finish() as u32;
        // The table reads both ends of a hash.
        let doubled = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(other, pattern): &(u32, u32)| {
            other == hash && self.patterns.holds(pattern as usize, cells)
        };
        if let Some(&(_, pattern)) = self.shared.find(doubled(hash), is_same) {
            return pattern;
        }
        let pattern = self.patterns.append(cells);
        self.shared.insert_unique(doubled(hash), (hash, pattern), |entry| doubled(entry.0));
        pattern
    }
}

/// From row-major arrays of classes × terms.
pub fn from_dense(
    df: NarrowSlice,
    tf: NarrowSlice,
    (n_classes, n_terms): (usize, usize),
    workers: &Workers,
) -> Result<SparseTable> {
    let (mut writer, mut cells) = (PatternWriter::new(n_terms), Vec::new());
    for term in 0..n_terms {
        if term.is_multiple_of(TERMS_PER_CHECK) {
            workers.check()?;
        }
        cells.clear();
        for class in 0..n_classes {
            let at = class * n_terms + term;
            if df.get(at) != 0 {
                cells.push(Cell { class, df: df.get(at), tf: tf.get(at) });
            }
        }
        writer.push(&cells);
    }
    Ok(writer.finish())
}
