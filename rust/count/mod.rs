//! Exact document and term frequencies for each class.
//!
//! [`Tokens`] makes the one pass over the text. It counts words in each thread, merges them into
//! code-point order, and can keep the documents as word ids. N-grams and matrices come from those.

mod dense;
mod distinct;
mod ngrams;
mod tally;
pub mod terms;
mod tokens;
mod words;

pub use self::dense::DenseCounts;
pub use self::distinct::distinct_columns;
pub use self::tokens::{Documents, TokenizedBatch, Tokens};

/// Which terms to keep.
#[derive(Clone, Copy)]
pub struct TermFilter<'a> {
    pub min_n: usize,
    pub max_n: usize,
    pub min_df: u64,
    /// Classes, each with a DF in it that keeps a term although it falls short of `min_df`.
    pub class_min_df: &'a [(usize, u64)],
    pub max_df: Option<u64>,
}

impl TermFilter<'_> {
    /// Whether a term reaches `min_df` in all, or its own minimum in some class.
    #[inline(always)]
    fn is_frequent(&self, df: u64, df_in: impl Fn(usize) -> u64) -> bool {
        df >= self.min_df || self.class_min_df.iter().any(|&(class, least)| df_in(class) >= least)
    }

    /// Whether to keep a term of `n` words that is known to be frequent. `df` is a function
    /// because adding it up takes time, and only `max_df` needs it.
    #[inline(always)]
    fn keeps(&self, n: usize, df: impl FnOnce() -> u64) -> bool {
        n >= self.min_n && self.max_df.is_none_or(|most| df() <= most)
    }
}
