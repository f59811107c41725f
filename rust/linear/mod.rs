//! Linear models of text: the training rows, the solver, and prediction with no matrix.
//!
//! A term's value in a document is `(1 + ln count) / sqrt(words + pivot)`. It depends on no other
//! term, so a model needs only its own terms, and dropping columns leaves the others as they are.

mod matches;
mod predict;
mod products;
mod rows;
mod schedule;
mod shuffle;
mod solver;
mod sources;
mod subwords;
#[cfg(test)]
mod tests;
mod weights;

use std::sync::LazyLock;

pub use self::matches::Detail;
pub use self::predict::LinearModel;
pub use self::rows::TrainingRows;
pub use self::solver::{Problem, Solution, Wanted};
pub use self::sources::{RowPlan, WordPlan};
pub use self::subwords::Subwords;
use crate::analyze::FIRST_WORD;

/// `1 + ln count`. Counts stop at 255.
static DAMPED: LazyLock<[f64; 256]> = LazyLock::new(|| {
    std::array::from_fn(|count| if count == 0 { 0.0 } else { 1.0 + (count as f64).ln() })
});

/// The `pivot` keeps the few words of a very short text from counting as much as a whole review.
fn length_scale(length: usize, pivot: f64) -> f64 {
    (length as f64 + pivot).sqrt().recip()
}

fn count_words(ids: &[u32]) -> usize {
    ids.iter().map(|&id| u32::from(id >= FIRST_WORD)).sum::<u32>() as usize
}
