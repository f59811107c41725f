//! Files of reviews to batches of texts and classes, on all threads, with no object for a review.
//!
//! Only decompressing a file and finding where its records end must be done in order. So one worker
//! at a time cuts a block of whole records off a file, and then parses it while the next worker
//! cuts the next. Take this file, read with the condition `year >= 2008`:
//!
//! ```text
//! text,stars,year
//! "Warm, bright",5,2008
//! Broke,1,2007
//! ,4,2009
//! ```
//!
//! | Step | Module | Gives |
//! |---|---|---|
//! | Decompress and decode | `stream` | the bytes above |
//! | Cut | `text` | a block of the last three lines |
//! | Parse | `formats` | three records, field by field |
//! | Project | `rows` | ("Warm, bright", 5), a row that fails the condition, a row without text |
//! | Filter | `filter` | a batch of "Warm, bright" in class 0, and a count of the two others |
//!
//! [`CorpusReader`] schedules the steps. Nothing here guesses: the caller settles each file's format and
//! fields beforehand, from a [`sample`] of its first records.

mod chunk;
mod classes;
mod condition;
mod date;
mod decoding;
mod documents;
mod filter;
mod formats;
mod label;
mod projection;
mod reader;
mod repeats;
mod rows;
mod sample;
mod side;
mod stats;
mod stream;
#[cfg(any(test, fuzzing))]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;

pub use chunk::RowChunk;
pub use classes::{Groups, TagPolicy};
pub use condition::Condition;
pub use date::{Date, DateError, Period};
pub use decoding::Charset;
pub use documents::DocumentFiles;
pub use filter::{Dedupe, Policy};
pub use formats::{Dialect, Fault, FieldKey, Format, Quoting, RecordSink, put_list};
pub use label::Label;
pub use projection::{Field, Projection, View, plain_name};
pub use reader::{CorpusPart, CorpusReader, Parse};
pub use sample::{Record, sample};
pub use side::{Side, ValueKind};
pub use stats::Skip;
pub use stream::{ByteSource, Stream};
pub use text::{RECORD_LIMIT, TextFile, mend_mac_lines};

/// A value from a file as a message shows it: quoted, escaped and short.
fn shown(value: &str) -> String {
    match value.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &value[..end]),
        None => format!("{value:?}"),
    }
}
