//! Exact document and term frequencies for each class.
//!
//! [`Tokens`] makes the one pass over the text. It counts words in each thread, merges them into
//! code-point order, and can keep the documents as word ids. N-grams and matrices come from those.
//!
//! Words and n-grams alike are counted in a [`tally`], from which a [`selector`] picks the terms
//! and writes their counts as [`patterns`].

mod ngrams;
pub mod patterns;
mod selector;
mod sums;
mod tally;
pub mod terms;
mod tokens;
mod tries;
mod words;

pub use self::selector::TermFilter;
pub use self::tokens::{Counts, Documents, TokenizedBatch, Tokens};
