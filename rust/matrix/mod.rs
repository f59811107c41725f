//! Sparse document-term matrices, for given terms or by hashing.

mod counter;
mod csr;
mod finder;
mod hashing;
mod letter_trie;
mod murmur;
mod rows;
mod scanner;
mod sort;
mod vocabulary;
mod weighting;

use std::sync::Arc;

pub use self::csr::CsrView;
use self::finder::TermFinder;
pub use self::hashing::Hasher;
pub use self::rows::StoredRows;
use self::scanner::{Scanned, Scanner};
pub(crate) use self::sort::{count_runs, sort};
pub use self::vocabulary::{NO_NODE, Scratch, Vocabulary};
pub use self::weighting::{Norm, TfIdf, Unweighted, Values};
use crate::analyze::Analyzer;
use crate::batch::Source;
use crate::collections::strings::Strings;
use crate::count::{Documents, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

/// An analyzer and a vocabulary, ready for any number of calls from any thread.
pub struct Transformer {
    /// The scanner's keys are the vocabulary's nodes.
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
    ) -> Result<StoredRows> {
        let node = |word: &[u8]| self.vocabulary.word(word);
        let finder = || TermFinder::new(&self.vocabulary, memory);
        let add = |finder: &mut TermFinder, row: Scanned| finder.add(row.ids, row.keys);
        let blocks = self.scanner.scan(source, node, finder, add, TermFinder::finish, workers)?;
        Ok(StoredRows::new(blocks, self.vocabulary.columns))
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

    /// A row for every row of `corpus`, counted or not.
    pub fn transform_corpus(
        &self,
        corpus: TokenizedCorpus,
        workers: &Workers,
    ) -> Result<StoredRows> {
        let nodes = corpus.documents.by_id(&self.vocabulary.words(corpus.words()), NO_NODE);
        let Documents { batches, memory, .. } = corpus.documents;
        let worker = || (TermFinder::new(&self.vocabulary, &memory), Vec::new());
        let blocks = workers.map_with(batches, worker, |(finder, buffer), batch| {
            for (_, ids) in batch.rows(&batch.ids.read(buffer)?) {
                finder.add(ids, &nodes[batch.thread])?;
            }
            finder.finish()
        })?;
        Ok(StoredRows::new(blocks, self.vocabulary.columns))
    }
}
