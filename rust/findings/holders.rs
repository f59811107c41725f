//! The documents that hold each of some terms.

use crate::batch::Source;
use crate::error::Result;
use crate::matrix::{ColumnSink, Transformer};
use crate::runtime::workers::Workers;

/// For each term, its documents in row order. A document's number is its class in `source`.
pub fn holders(
    source: &dyn Source,
    transformer: &Transformer,
    workers: &Workers,
) -> Result<Vec<Vec<u32>>> {
    let n_terms = transformer.vocabulary().columns as usize;
    let sink = || Postings { latest: vec![None; n_terms], pairs: Vec::new() };
    let mut holders = vec![Vec::new(); n_terms];
    for (column, document) in transformer.find_terms(source, sink, workers)?.into_iter().flatten() {
        holders[column as usize].push(document);
    }
    Ok(holders)
}

struct Postings {
    /// For each term, the last document that held it.
    latest: Vec<Option<u32>>,
    /// A term's column and a document that holds it.
    pairs: Vec<(u32, u32)>,
}

impl ColumnSink for Postings {
    type Output = Vec<(u32, u32)>;

    fn add(&mut self, document: u32, columns: &mut Vec<u32>) -> Result<()> {
        for &column in &*columns {
            if self.latest[column as usize].replace(document) != Some(document) {
                self.pairs.push((column, document));
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Self::Output> {
        Ok(self.pairs.drain(..).collect())
    }
}
