//! Documents to a sparse matrix of the counts of given terms.

mod csr;
mod sort;
mod vocabulary;

use std::sync::{Arc, Mutex};

use self::csr::RowWriter;
pub use self::csr::{Csr, Rows};
pub(crate) use self::sort::sort;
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
const LARGEST_IDLE_READER: usize = 4 << 20;

/// An analyzer and a vocabulary, ready for any number of calls from any thread.
pub struct Transformer {
    analyzer: Arc<Analyzer>,
    vocabulary: Vocabulary,
    /// A service transforms one review a call, and should not analyze "the" anew each time.
    idle: Mutex<Option<Reader>>,
}

/// What one thread makes of the documents of a batch.
pub trait Sink: Send {
    type Block: Send;

    /// Takes the next document. `nodes` gives each of its `ids` a node of the vocabulary.
    fn add(&mut self, ids: &[u32], nodes: &[u32]);

    /// The result for the documents since the last call.
    fn finish(&mut self) -> Result<Self::Block>;
}

/// A tokenizer, and the vocabulary's node for each of its ids.
struct Reader {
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
    ) -> Result<Rows> {
        self.scan(source, || RowWriter::new(&self.vocabulary, memory), workers).map(Rows::new)
    }

    /// Gives every document to one of the threads' sinks, and returns their blocks in row order.
    pub fn scan<S: Sink>(
        &self,
        source: &dyn Source,
        sink: impl Fn() -> S + Sync,
        workers: &Workers,
    ) -> Result<Vec<S::Block>> {
        let worker = || (self.reader(), sink(), Vec::new());
        let states = workers.drain(source, worker, |(reader, writer, blocks), batch| {
            let Reader { tokenizer, nodes } = reader;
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
        for (reader, _, blocks) in states {
            all.extend(blocks);
            // Never wait for the lock: after a fork, its holder may not exist.
            if reader.tokenizer.memory() < LARGEST_IDLE_READER
                && let Ok(mut idle) = self.idle.try_lock()
            {
                *idle = Some(reader);
            }
        }
        all.sort_unstable_by_key(|(position, _)| *position);
        Ok(all.into_iter().map(|(_, block)| block).collect())
    }

    /// The rows of a corpus that is already tokenized. With `last`, the corpus is used up.
    pub fn transform_tokens(
        &self,
        tokens: &mut Tokens,
        last: bool,
        workers: &Workers,
    ) -> Result<Rows> {
        let (chunks, nodes) = (tokens.chunks(last), self.nodes(tokens));
        let worker = || (RowWriter::new(&self.vocabulary, &tokens.memory), Vec::new());
        let blocks = workers.map_with(chunks, worker, |(writer, buffer), chunk| {
            for (_, ids) in tagged_rows(chunk.ids.read(buffer)?) {
                writer.add(ids, &nodes[chunk.share]);
            }
            writer.finish()
        })?;
        Ok(Rows::new(blocks))
    }

    /// For each thread that tokenized, the vocabulary's node for each of its ids.
    pub fn nodes(&self, tokens: &Tokens) -> Vec<Vec<u32>> {
        let by_rank: Vec<u32> =
            tokens.words().iter().map(|word| self.vocabulary.word(word)).collect();
        tokens.by_id(&by_rank, NO_NODE)
    }

    fn reader(&self) -> Reader {
        self.idle.try_lock().ok().and_then(|mut idle| idle.take()).unwrap_or_else(|| Reader {
            tokenizer: Tokenizer::new(&self.analyzer, self.vocabulary.has_phrases()),
            nodes: Vec::new(),
        })
    }
}
