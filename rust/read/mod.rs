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
mod condition;
mod date;
mod decoding;
mod documents;
mod formats;
mod label;
mod ledger;
mod reader;
mod repeats;
mod rows;
mod sample;
mod selection;
mod side;
mod stream;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use chunk::Chunk;
pub use condition::Condition;
pub use date::{Date, DateError, Period};
pub use decoding::Charset;
pub use documents::Documents;
pub use formats::{Fault, Format, Key, Quoting, Sink, Table};
pub use label::Label;
pub use ledger::{Dedupe, Ledger, Policy, Skip};
pub use reader::{Parse, Part, Reader};
pub use rows::Rows;
pub use sample::{Record, sample};
pub use selection::{Field, Selection, View, plain_name};
pub use side::{Kind, Side};
pub use stream::{Origin, Stream};
pub use text::{RECORD_LIMIT, TextFile, mend_mac_lines};

/// A value from a file as a message shows it: quoted, escaped and short.
fn shown(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}
