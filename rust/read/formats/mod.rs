//! The text formats. Each one finds where whole records end, and parses a block of them.
//!
//! What must stay true: cutting a file wherever [`Format::whole_records`] allows, and parsing the
//! pieces, gives the same records and faults as parsing it whole.

mod blitzer;
mod json;
mod json_object;
mod lines;
mod snap;
mod table;

use std::fmt;

pub use json_object::{list_items, put_list};
use memchr::{memchr, memrchr};
pub use table::{Dialect, Quoting};

use super::side::ValueKind;

#[derive(Clone, Debug)]
pub enum Format {
    JsonLines,
    /// Objects with any layout, in an array or one after another.
    Json {
        array: bool,
    },
    /// Objects that each hold a list of records, under this dotted path.
    WrappedJson(String),
    Table(Dialect),
    Snap,
    Blitzer,
    FastText,
    /// A review on each line.
    Lines {
        keep_blank: bool,
    },
}

impl Format {
    /// The length of a prefix of `bytes` that holds only whole records, whatever follows.
    pub fn whole_records(&self, bytes: &[u8]) -> usize {
        match self {
            Self::JsonLines | Self::FastText | Self::Lines { .. } => whole_lines(bytes),
            Self::Json { .. } | Self::WrappedJson(_) => json::whole_objects(bytes),
            Self::Table(table) => table.whole_records(bytes),
            Self::Snap => snap::whole_records(bytes),
            Self::Blitzer => blitzer::whole_records(bytes),
        }
    }

    /// Gives the records of `block` to `sink`. `last` says that the file ends with it.
    pub fn parse(&self, block: &[u8], last: bool, sink: &mut impl RecordSink) -> Parsed {
        match self {
            Self::JsonLines => json::parse_lines(block, sink),
            Self::Json { array } => json::parse_objects(block, 0, *array && last, sink),
            Self::WrappedJson(path) => json::parse_wrapped(block, path, sink),
            Self::Table(table) => table.parse(block, last, sink),
            Self::Snap => snap::parse(block, sink),
            Self::Blitzer => blitzer::parse(block, sink),
            Self::FastText => lines::parse_fasttext(block, sink),
            Self::Lines { keep_blank } => lines::parse(block, *keep_blank, sink),
        }
    }
}

#[derive(Clone, Copy)]
pub enum FieldKey<'a> {
    Name(&'a [u8]),
    Column(usize),
}

/// Takes the records of a block, field by field. Every `at` is an offset into the block.
pub trait RecordSink {
    /// The buffer to append a field's value to, or `None` if the field is not wanted. A field that
    /// comes again replaces the earlier one.
    fn field(&mut self, key: FieldKey, at: usize) -> Option<&mut Vec<u8>>;

    fn end_record(&mut self) -> Parsed;

    /// A table's row that has no values.
    fn empty_row(&mut self) -> Parsed {
        self.end_record()
    }

    /// Ends a record that could not be read. Parsing goes on unless this gives the fault back.
    fn reject(&mut self, fault: Fault) -> Parsed;

    /// Drops the fields given since the last record ended.
    fn forget_record(&mut self);

    /// Says that the field just taken was not written as text.
    fn set_kind(&mut self, _kind: ValueKind) {}

    /// Says that the field just taken was written as a list, even if it is given as its one item.
    fn set_list(&mut self) {}

    /// Whether the field just taken may hold a list or an object, as it was written.
    fn takes_nested(&self) -> bool {
        true
    }

    /// Whether to give the fields of the object under `key`, by their dotted paths.
    fn enters(&mut self, _key: &[u8]) -> bool {
        true
    }

    fn put(&mut self, key: FieldKey, at: usize, value: &[u8]) {
        if let Some(buffer) = self.field(key, at) {
            buffer.extend_from_slice(value);
        }
    }
}

pub type Parsed = Result<(), Fault>;

#[derive(Debug)]
pub enum Fault {
    Malformed(usize, String),
    /// The field that starts at this offset is not UTF-8.
    Encoding(usize),
    /// Skipping would not help: the user has to choose or repair.
    Fatal(usize, String),
}

impl Fault {
    pub fn offset(&self, block: &[u8]) -> usize {
        match *self {
            Self::Malformed(at, _) | Self::Fatal(at, _) => at,
            Self::Encoding(at) => {
                at + str::from_utf8(&block[at..]).map_or_else(|e| e.valid_up_to(), |_| 0)
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(_, why) => write!(
                f,
                "{why}. Repair the record, or pass on_error=\"skip\" (--on-error skip) to leave \
                 such records out."
            ),
            Self::Encoding(_) => f.write_str(
                "not valid UTF-8, or not in the encoding given. Name the file's encoding: for \
                 Excel's CSV and some SNAP dumps, pass encoding=\"cp1252\" (--encoding cp1252).",
            ),
            Self::Fatal(_, why) => f.write_str(why),
        }
    }
}

fn whole_lines(bytes: &[u8]) -> usize {
    memrchr(b'\n', bytes).map_or(0, |end| end + 1)
}

/// The offset of the line after the one that holds `at`.
fn next_line(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length + 1)
}

/// Each line's offset, and its bytes without the line end.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        next = next_line(bytes, start);
        (next > start).then(|| (start, without_bom(without_line_end(&bytes[start..next]))))
    })
}

fn without_line_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Files joined with `cat` have byte-order marks inside.
fn without_bom(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line)
}

fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().all(u8::is_ascii_whitespace)
}
