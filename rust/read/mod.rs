//! Review files to batches. Readers know no tokens.
//!
//! ```text
//! stream -> text (blocks) -> formats -> rows -> ledger -> Batch
//! ---- one worker a file --  -- any worker ---  in turn
//! ```
//!
//! [`Reader`] schedules these steps. What a file's format and fields are is settled beforehand, by
//! the caller, from a [`sample`] of its first records.

mod chunk;
mod documents;
mod formats;
mod label;
mod ledger;
mod reader;
mod rows;
mod sample;
mod stream;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use chunk::Chunk;
pub use documents::Documents;
pub use formats::{Fault, Format, Key, Quoting, Sink, Table};
pub use label::Label;
pub use ledger::{Dedupe, Ledger, Policy, Skip};
pub use reader::{Parse, Part, Reader};
pub use rows::{Field, Fields, Rows};
pub use sample::{Record, sample};
pub use stream::{Origin, Stream};
pub use text::{RECORD_LIMIT, TextFile, mend_mac_lines};
