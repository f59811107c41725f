//! The core of `sentisel_fast`: read -> analyze -> count | matrix.

pub mod batch;
pub mod crew;
pub mod error;
pub mod read;
mod utf8;
