//! Finds the terms of several documents at once, so that the cache misses of short ones overlap.

use super::vocabulary::{Scratch, Vocabulary};
use crate::error::Result;

/// The words that wait, unless one document has more.
const MOST_WORDS: usize = 1024;

/// Takes one thread's documents as their columns, and makes an output for each batch.
pub trait ColumnSink: Send {
    type Output: Send;

    /// Takes the column of each occurrence of a term in the next document, and may change them.
    fn add(&mut self, class: u32, columns: &mut Vec<u32>) -> Result<()>;

    /// The result for the documents since the last call.
    fn finish(&mut self) -> Result<Self::Output>;
}

pub struct TermFinder<'a, S> {
    vocabulary: &'a Vocabulary,
    sink: S,
    scratch: Scratch,
    /// The class of each waiting document, and room for the columns of at least as many.
    classes: Vec<u32>,
    rows: Vec<Vec<u32>>,
}

impl<'a, S: ColumnSink> TermFinder<'a, S> {
    pub fn new(vocabulary: &'a Vocabulary, sink: S) -> Self {
        let scratch = Scratch::default();
        Self { vocabulary, sink, scratch, classes: Vec::new(), rows: Vec::new() }
    }

    /// `nodes` gives each id its word's node.
    pub fn add(&mut self, class: u32, ids: &[u32], nodes: &[u32]) -> Result<()> {
        if self.scratch.n_words() + ids.len() > MOST_WORDS {
            self.flush()?;
        }
        self.scratch.push(ids, nodes);
        self.classes.push(class);
        Ok(())
    }

    pub fn finish(&mut self) -> Result<S::Output> {
        self.flush()?;
        self.sink.finish()
    }

    fn flush(&mut self) -> Result<()> {
        self.rows.resize_with(self.rows.len().max(self.classes.len()), Vec::new);
        self.vocabulary.find_each(&mut self.scratch, &mut self.rows);
        for (class, columns) in self.classes.drain(..).zip(&mut self.rows) {
            self.sink.add(class, columns)?;
            columns.clear();
        }
        Ok(())
    }
}
