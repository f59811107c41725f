//! Sparse document-term matrices: making one for given terms, and passes over one that exists.

mod bayes;
mod csr;
mod sort;
mod view;
mod vocabulary;

use std::sync::{Arc, Mutex};

pub use self::bayes::NestedBayes;
use self::csr::RowWriter;
pub use self::csr::{Csr, PendingRows};
pub(crate) use self::sort::{count_runs, sort};
pub use self::view::{CsrView, class_counts, take};
use self::vocabulary::NO_NODE;
pub use self::vocabulary::{Scratch, Vocabulary};
use crate::analyze::{Analyzer, Tokenizer};
use crate::batch::Source;
use crate::collections::slices::tagged_rows;
use crate::count::Tokens;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

/// Past this, a tokenizer is not worth keeping between calls.
const LARGEST_IDLE_TOKENIZER: usize = 4 << 20;

/// An analyzer and a vocabulary, ready for any number of calls from any thread.
pub struct Transformer {
    analyzer: Arc<Analyzer>,
    vocabulary: Vocabulary,
    /// A tokenizer from an earlier call, with the words that it remembers. A service that
    /// transforms one review a call would otherwise analyze "the" anew each time.
    idle: Mutex<Option<NodeTokenizer>>,
}

/// Takes one thread's documents, and makes an output for each batch: matrix rows, or predictions.
pub trait DocumentSink: Send {
    type Output: Send;

    /// Takes the next document. `nodes` gives each of its `ids` a node of the vocabulary.
    fn add(&mut self, ids: &[u32], nodes: &[u32]);

    /// The result for the documents since the last call.
    fn finish(&mut self) -> Result<Self::Output>;
}

/// A tokenizer, and the vocabulary's node for each of its ids.
struct NodeTokenizer {
    tokenizer: Tokenizer,
    nodes: Vec<u32>,
}

impl Transformer {
    pub fn new(analyzer: Arc<Analyzer>, vocabulary: Vocabulary) -> Self {
        Self { analyzer, vocabulary, idle: Mutex::new(None) }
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
        self.scan(source, || RowWriter::new(&self.vocabulary, memory), workers).map(PendingRows)
    }

    /// Gives every document to one of the threads' sinks, and returns their outputs in row order.
    pub fn scan<S: DocumentSink>(
        &self,
        source: &dyn Source,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Output>> {
        let worker = || (self.node_tokenizer(), sink(), Vec::new());
        let states = workers.drain(source, worker, |(node_tokenizer, writer, blocks), batch| {
            let NodeTokenizer { tokenizer, nodes } = node_tokenizer;
            tokenizer.tokenize(batch, |_, ids, words| {
                let new = nodes.len()..words.len();
                nodes.extend(new.map(|id| self.vocabulary.word(words.get(id))));
                writer.add(ids, nodes);
                Ok(())
            })?;
            blocks.push((batch.position, writer.finish()?));
            Ok(())
        })?;
        let mut all = Vec::new();
        for (node_tokenizer, _, blocks) in states {
            all.extend(blocks);
            // Never wait for the lock: after a fork, its holder may not exist.
            if node_tokenizer.tokenizer.memory() < LARGEST_IDLE_TOKENIZER
                && let Ok(mut idle) = self.idle.try_lock()
            {
                *idle = Some(node_tokenizer);
            }
        }
        all.sort_unstable_by_key(|(position, _)| *position);
        Ok(all.into_iter().map(|(_, block)| block).collect())
    }

    /// The rows of a corpus that is already tokenized.
    pub fn transform_tokens(&self, tokens: Tokens, workers: &Workers) -> Result<PendingRows> {
        let (nodes, documents) = (self.nodes(&tokens), tokens.documents);
        let worker = || (RowWriter::new(&self.vocabulary, &documents.memory), Vec::new());
        let blocks = workers.map_with(documents.batches, worker, |(writer, buffer), batch| {
            for (_, ids) in tagged_rows(batch.ids.read(buffer)?) {
                writer.add(ids, &nodes[batch.thread]);
            }
            writer.finish()
        })?;
        Ok(PendingRows(blocks))
    }

    /// For each thread that tokenized, the vocabulary's node for each of its ids.
    pub fn nodes(&self, tokens: &Tokens) -> Vec<Vec<u32>> {
        let by_rank: Vec<u32> =
            tokens.words().iter().map(|word| self.vocabulary.word(word)).collect();
        tokens.documents.by_id(&by_rank, NO_NODE)
    }

    fn node_tokenizer(&self) -> NodeTokenizer {
        self.idle.try_lock().ok().and_then(|mut idle| idle.take()).unwrap_or_else(|| {
            NodeTokenizer {
                tokenizer: Tokenizer::new(&self.analyzer, self.vocabulary.has_phrases()),
                nodes: Vec::new(),
            }
        })
    }
}
