//! Finds the terms of several documents at once, so that the cache misses of short ones overlap.

use std::sync::Arc;

use super::rows::{RowBlock, RowWriter};
use super::vocabulary::{Scratch, Vocabulary};
use crate::error::Result;
use crate::runtime::memory::Memory;

/// The most words that wait, unless one document has more.
const MOST_WORDS: usize = 1024;

/// One thread's state.
pub struct TermFinder<'a> {
    vocabulary: &'a Vocabulary,
    writer: RowWriter,
    scratch: Scratch,
    n_waiting: usize,
    /// Room for the columns of each waiting document.
    rows: Vec<Vec<u32>>,
}

impl<'a> TermFinder<'a> {
    pub fn new(vocabulary: &'a Vocabulary, memory: &Arc<Memory>) -> Self {
        let writer = RowWriter::new(vocabulary.columns, false, memory);
        Self { vocabulary, writer, scratch: Scratch::default(), n_waiting: 0, rows: Vec::new() }
    }

    /// `nodes` gives each id its word's node.
    pub fn add(&mut self, ids: &[u32], nodes: &[u32]) -> Result<()> {
        if self.scratch.n_words() + ids.len() > MOST_WORDS {
            self.flush()?;
        }
        self.scratch.push(ids, nodes);
        self.n_waiting += 1;
        Ok(())
    }

    /// The rows of the documents since the last call.
    pub fn finish(&mut self) -> Result<Vec<RowBlock>> {
        self.flush()?;
        self.writer.finish()
    }

    fn flush(&mut self) -> Result<()> {
        self.rows.resize_with(self.rows.len().max(self.n_waiting), Vec::new);
        self.vocabulary.find_each(&mut self.scratch, &mut self.rows);
        for columns in &mut self.rows[..std::mem::take(&mut self.n_waiting)] {
            self.writer.add(columns)?;
            columns.clear();
        }
        Ok(())
    }
}
