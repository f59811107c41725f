//! What a model found in each document: its features, or what each term added to a decision.

use super::DAMPED;
use super::predict::{LinearModel, winner};
use crate::collections::strings::Strings;

#[derive(Clone, Copy)]
pub enum Detail<'a> {
    /// The value of each term and subword. A subword is listed once for each word that holds it.
    Features,
    /// What each term adds to this output. A subword's share goes to the word that holds it.
    Output(usize),
    /// The same, for the output that is highest once these offsets are added.
    Winner(&'a [f64]),
}

impl Detail<'_> {
    /// The output to explain, for a document with these `decisions`.
    pub(super) fn output(self, decisions: &[f64]) -> Option<usize> {
        match self {
            Self::Features => None,
            Self::Output(output) => Some(output),
            Self::Winner(offsets) => Some(winner(decisions, offsets)),
        }
    }
}

/// `columns`, `counts` and `values` have an item for each match, document after document.
#[derive(Default)]
pub struct Matches {
    /// The number of matches in each document.
    pub sizes: Vec<u32>,
    /// Past the model's terms, a column stands for a subword, or in an explanation one of `words`.
    pub columns: Vec<u32>,
    pub counts: Vec<u32>,
    pub values: Vec<f64>,
    /// The words that count only through their subwords.
    pub words: Strings,
}

impl Matches {
    /// Adds a document, and explains `output` if there is one. The sorted `columns` have an item for
    /// each occurrence of a term. `words` gives each distinct word with its node and its count.
    pub(super) fn add<'a>(
        &mut self,
        model: &LinearModel,
        columns: &[u32],
        words: impl Iterator<Item = (&'a [u8], u32, usize)>,
        scale: f64,
        output: Option<usize>,
    ) {
        let value = |count: usize| scale * DAMPED[count.min(DAMPED.len() - 1)];
        let weight = |row: usize| output.map_or(1.0, |output| f64::from(model.row(row)[output]));
        let start = self.columns.len();
        for run in columns.chunk_by(u32::eq) {
            self.push(run[0] as usize, run.len(), value(run.len()) * weight(run[0] as usize));
        }
        let (terms, mut rows) = (start..self.columns.len(), Vec::new());
        for (word, node, count) in words {
            rows.clear();
            model.subwords.find(word, |subword| rows.push(model.n_terms() + subword));
            let added = value(count) * rows.iter().map(|&row| weight(row)).sum::<f64>();
            if output.is_none() {
                rows.iter().for_each(|&row| self.push(row, count, value(count)));
            } else if let Ok(at) = self.columns[terms.clone()].binary_search(&node) {
                self.values[start + at] += added;
            } else if !rows.is_empty() {
                self.push(model.n_terms() + self.words.len(), count, added);
                self.words.push(word);
            }
        }
        self.sizes.push((self.columns.len() - start) as u32);
    }

    /// Adds the documents of `later`. `terms` is the number of the model's terms.
    pub(super) fn append(&mut self, later: Self, terms: usize) {
        let earlier_words = self.words.len() as u32;
        let renumber = |column| column + earlier_words * u32::from(column as usize >= terms);
        self.sizes.extend(later.sizes);
        self.columns.extend(later.columns.into_iter().map(renumber));
        self.counts.extend(later.counts);
        self.values.extend(later.values);
        later.words.iter().for_each(|word| self.words.push(word));
    }

    fn push(&mut self, column: usize, count: usize, value: f64) {
        self.columns.push(column as u32);
        self.counts.push(count as u32);
        self.values.push(value);
    }
}
