//! Sparse document-term matrices: making one for given terms, and passes over one that exists.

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
pub use self::finder::ColumnSink;
use self::finder::TermFinder;
pub use self::hashing::Hasher;
use self::rows::RowWriter;
pub use self::rows::StoredRows;
use self::scanner::{Scanned, Scanner};
pub(crate) use self::sort::{count_runs, sort};
pub use self::vocabulary::{NO_NODE, Scratch, Vocabulary};
pub use self::weighting::{Norm, TfIdf, Unweighted, Values};
use crate::analyze::Analyzer;
use crate::batch::{Source, UNCOUNTED};
use crate::collections::strings::Strings;
use crate::count::TokenizedCorpus;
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
    ) -> Result<StoredRows> {
        let writer = || RowWriter::new(self.vocabulary.columns, false, memory);
        self.find_terms(source, writer, workers)
            .map(|rows| StoredRows::new(rows, self.vocabulary.columns))
    }

    /// As [`Transformer::scan`], for sinks that need only the columns of a document's terms.
    pub fn find_terms<S: ColumnSink>(
        &self,
        source: &dyn Source,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Output>> {
        let node = |word: &[u8]| self.vocabulary.word(word);
        let finder = || TermFinder::new(&self.vocabulary, sink());
        let add = |finder: &mut TermFinder<S>, document: Scanned| {
            finder.add(document.class, document.ids, document.keys)
        };
        self.scanner.scan(source, node, finder, add, TermFinder::finish, workers)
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
        let memory = corpus.memory().clone();
        let writer = || RowWriter::new(self.vocabulary.columns, false, &memory);
        self.find_in_rows(corpus, |_| true, writer, workers)
            .map(|rows| StoredRows::new(rows, self.vocabulary.columns))
    }

    /// As [`Transformer::find_terms`], for the counted rows. A sink gets each row's number.
    pub fn find_in_corpus<S: ColumnSink>(
        &self,
        corpus: TokenizedCorpus,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Output>> {
        self.find_in_rows(corpus, |class| class != UNCOUNTED, sink, workers)
    }

    fn find_in_rows<S: ColumnSink>(
        &self,
        corpus: TokenizedCorpus,
        is_wanted: impl Fn(u32) -> bool + Sync,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Output>> {
        let nodes = self.nodes(&corpus);
        let worker = || (TermFinder::new(&self.vocabulary, sink()), Vec::new());
        workers.map_with(corpus.documents.batches, worker, |(finder, buffer), batch| {
            let block = batch.ids.read(buffer)?;
            for (number, (class, ids)) in (batch.first_row as u32..).zip(batch.rows(&block)) {
                if is_wanted(class) {
                    finder.add(number, ids, &nodes[batch.thread])?;
                }
            }
            finder.finish()
        })
    }

    /// For each thread that tokenized, the vocabulary's node for each of its ids.
    pub fn nodes(&self, corpus: &TokenizedCorpus) -> Vec<Vec<u32>> {
        corpus.documents.by_id(&self.vocabulary.words(corpus.words()), NO_NODE)
    }
}
