//! Sparse document-term matrices: making one for given terms, and passes over one that exists.

mod counter;
mod csr;
mod hashing;
mod murmur;
mod scanner;
mod sort;
mod view;
mod vocabulary;
mod weighting;

use std::sync::Arc;

use self::csr::RowWriter;
pub use self::csr::{Csr, PendingRows};
pub use self::hashing::Hasher;
use self::scanner::{Scanned, Scanner};
pub(crate) use self::sort::{count_runs, sort};
pub use self::view::{CsrView, take};
pub use self::vocabulary::{NO_NODE, Scratch, Vocabulary};
pub use self::weighting::{Norm, TfIdf, Unweighted, Values};
use crate::analyze::Analyzer;
use crate::batch::Source;
use crate::collections::slices::tagged_rows;
use crate::collections::strings::Strings;
use crate::count::Tokens;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

/// An analyzer and a vocabulary, ready for any number of calls from any thread.
pub struct Transformer {
    /// Its keys are the vocabulary's nodes.
    scanner: Scanner,
    vocabulary: Vocabulary,
}

/// Takes one thread's documents, and makes an output for each batch, such as predictions.
pub trait DocumentSink: Send {
    type Output: Send;

    /// Takes the next document. `nodes` gives each of its `ids` a node of the vocabulary, and
    /// `words` a spelling.
    fn add(&mut self, ids: &[u32], nodes: &[u32], words: &Strings);

    /// The result for the documents since the last call.
    fn finish(&mut self) -> Result<Self::Output>;
}

impl Transformer {
    pub fn new(analyzer: Arc<Analyzer>, vocabulary: Vocabulary) -> Self {
        Self { scanner: Scanner::new(analyzer, vocabulary.has_phrases()), vocabulary }
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn transform(
        &self,
        source: &dyn Source,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<PendingRows> {
        let node = |word: &[u8]| self.vocabulary.word(word);
        let add =
            |state: &mut _, Scanned { ids, keys, .. }: Scanned| self.add_row(state, ids, keys);
        let state = || self.row_state(memory);
        let rows =
            self.scanner.scan(source, node, state, add, |state| state.0.finish(), workers)?;
        Ok(PendingRows::new(rows))
    }

    /// Gives every document to one of the threads' sinks, and returns their outputs in row order.
    pub fn scan<S: DocumentSink>(
        &self,
        source: &dyn Source,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Output>> {
        let add = |sink: &mut S, document: Scanned| {
            sink.add(document.ids, document.keys, document.words);
            Ok(())
        };
        self.scanner.scan(source, |word| self.vocabulary.word(word), sink, add, S::finish, workers)
    }

    /// The rows of a corpus that is already tokenized.
    pub fn transform_tokens(&self, tokens: Tokens, workers: &Workers) -> Result<PendingRows> {
        let (nodes, documents) = (self.nodes(&tokens), tokens.documents);
        let worker = || (self.row_state(&documents.memory), Vec::new());
        let rows = workers.map_with(documents.batches, worker, |(state, buffer), batch| {
            for (_, ids) in tagged_rows(batch.ids.read(buffer)?) {
                self.add_row(state, ids, &nodes[batch.thread])?;
            }
            state.0.finish()
        })?;
        Ok(PendingRows::new(rows))
    }

    /// For each thread that tokenized, the vocabulary's node for each of its ids.
    pub fn nodes(&self, tokens: &Tokens) -> Vec<Vec<u32>> {
        tokens.documents.by_id(&self.vocabulary.words(tokens.words()), NO_NODE)
    }

    fn row_state(&self, memory: &Arc<Memory>) -> (RowWriter, Scratch) {
        (RowWriter::new(self.vocabulary.columns, false, memory), Scratch::default())
    }

    fn add_row(&self, state: &mut (RowWriter, Scratch), ids: &[u32], nodes: &[u32]) -> Result<()> {
        let (writer, scratch) = state;
        writer.add(|columns| self.vocabulary.find(ids, nodes, scratch, columns))
    }
}
