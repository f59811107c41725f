//! The tokenized corpus, and exact document and term frequencies for each class.
//!
//! The one [`pass`] over the text counts words in each thread, merges them into code-point order,
//! and can keep the documents as word ids. N-grams, matrices and all later walks come from those.
//!
//! Words and n-grams alike are counted in a [`tally`], from which a [`pruner`] picks the terms
//! and writes their counts as [`patterns`].

mod corpus;
mod kept_text;
mod ngrams;
mod pass;
pub mod patterns;
mod pruner;
mod rows;
pub(crate) mod sums;
mod tally;
pub mod terms;
#[cfg(test)]
mod tests;
mod tries;
mod words;

pub use self::corpus::{Counts, Documents, TokenizedBatch, TokenizedCorpus};
pub use self::pass::Keep;
pub use self::pruner::TermFilter;
pub use self::rows::{NO_WORD, Row};
pub use crate::analyze::Boundary;
