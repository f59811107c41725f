//! The documents that hold each of some terms.

use std::sync::Arc;

use crate::analyze::{Analyzer, Tokenizer};
use crate::batch::Source;
use crate::error::Result;
use crate::matrix::{Scratch, Vocabulary};
use crate::runtime::workers::Workers;

/// For each of the `n_terms` of `vocabulary`, the classes of its documents, in no order. The caller
/// gives each document a class of its own, as its number.
pub fn holders(
    source: &dyn Source,
    analyzer: &Arc<Analyzer>,
    vocabulary: &Vocabulary,
    n_terms: usize,
    workers: &Workers,
) -> Result<Vec<Vec<u32>>> {
    let tokenizer = || Tokenizer::new(analyzer, vocabulary.has_phrases());
    let worker = || (vec![Vec::new(); n_terms], tokenizer(), Vec::new());
    let states = workers.drain(source, worker, |(holders, tokenizer, nodes), batch| {
        let (mut scratch, mut columns) = (Scratch::default(), Vec::new());
        tokenizer.tokenize(batch, |document, ids, words| {
            nodes.extend((nodes.len()..words.len()).map(|id| vocabulary.word(words.get(id))));
            vocabulary.find(ids, nodes, &mut scratch, &mut columns);
            for column in columns.drain(..) {
                let own = &mut holders[column as usize];
                if own.last() != Some(&document) {
                    own.push(document);
                }
            }
            Ok(())
        })
    })?;
    let all = states.into_iter().map(|state| state.0).reduce(|mut all, others| {
        all.iter_mut().zip(others).for_each(|(own, other)| own.extend(other));
        all
    });
    Ok(all.unwrap_or_default())
}
