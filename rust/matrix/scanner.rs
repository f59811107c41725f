//! One pass that tokenizes documents and hands them on, for a matrix or for predictions.

use std::sync::{Arc, Mutex};

use crate::analyze::{Analyzer, AnyTokenizer, FIRST_WORD};
use crate::batch::Source;
use crate::collections::pairs::ABSENT;
use crate::collections::strings::Strings;
use crate::error::Result;
use crate::runtime::workers::Workers;

/// Past this, a tokenizer is not worth keeping between calls.
const LARGEST_IDLE_TOKENIZER: usize = 4 << 20;

pub struct Scanner {
    analyzer: Arc<Analyzer>,
    phrases: bool,
    /// A tokenizer from an earlier call, with the words that it remembers. A service that
    /// transforms one review a call would otherwise analyze "the" anew each time.
    idle: Mutex<Option<KeyedTokenizer>>,
}

/// A tokenizer, and the key of each of its ids.
struct KeyedTokenizer {
    tokenizer: AnyTokenizer,
    keys: Vec<u32>,
}

/// A document, with the word and the key of every id.
pub struct Scanned<'a> {
    pub ids: &'a [u32],
    pub words: &'a Strings,
    pub keys: &'a [u32],
}

impl Scanner {
    pub fn new(analyzer: Arc<Analyzer>, phrases: bool) -> Self {
        Self { analyzer, phrases, idle: Mutex::new(None) }
    }

    /// Calls `add` on each document and `finish` after each batch, with a state for each thread.
    /// Returns what `finish` gave, in row order.
    ///
    /// `key` is called once for each distinct word, and must be the same function in every call.
    pub fn scan<S: Send, R: Send>(
        &self,
        source: &dyn Source,
        key: impl Fn(&[u8]) -> u32 + Sync,
        state: impl Fn() -> S + Sync,
        add: impl Fn(&mut S, Scanned) -> Result<()> + Sync,
        finish: impl Fn(&mut S) -> Result<R> + Sync,
        workers: &Workers,
    ) -> Result<Vec<R>> {
        let worker = || (self.tokenizer(), state());
        let (states, results) = workers.map_batches(source, worker, |(keyed, state), batch| {
            let KeyedTokenizer { tokenizer, keys } = keyed;
            tokenizer.tokenize(batch, |_, ids, words| {
                keys.extend((keys.len()..words.len()).map(|id| key(words.get(id))));
                add(state, Scanned { ids, words, keys })
            })?;
            finish(state)
        })?;
        for (keyed, _) in states {
            // Never wait for the lock: after a fork, its holder may not exist.
            if keyed.tokenizer.memory() < LARGEST_IDLE_TOKENIZER
                && let Ok(mut idle) = self.idle.try_lock()
            {
                *idle = Some(keyed);
            }
        }
        Ok(results)
    }

    fn tokenizer(&self) -> KeyedTokenizer {
        self.idle.try_lock().ok().and_then(|mut idle| idle.take()).unwrap_or_else(|| {
            let tokenizer = AnyTokenizer::new(&self.analyzer, self.phrases);
            // A mark is spelt as the empty word, but must not take that word's key.
            KeyedTokenizer { tokenizer, keys: vec![ABSENT; FIRST_WORD as usize] }
        })
    }
}
