//! The passes over documents that lead from counts back to the texts.

pub mod concordance;
pub mod contexts;
pub mod holders;
pub mod texts;
