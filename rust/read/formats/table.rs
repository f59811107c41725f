//! CSV and TSV.
//!
//! General CSV libraries accept any quoting, so one stray quote silently swallows the rows after
//! it. Here a quote opens a field only at its start, must close at its end, and every row must have
//! the table's width. Both the cutter and the parser jump between marks with `memchr`.

use std::ops::{Range, RangeInclusive};

use memchr::{memchr, memchr_iter, memchr2};

use super::{Fault, Key, Parsed, Sink, is_blank, lines, next_line, whole_lines};
use super::{without_bom, without_line_end};

/// How far [`Quoting::Either`] looks for a closing quote.
const QUOTE_REACH: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    On,
    Off,
    /// For TSV, which is written both ways: quotes count where they make a sound field.
    Either,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub separator: u8,
    pub quoting: Quoting,
    /// The fields that a row may have, not counting empty ones past the end.
    pub width: RangeInclusive<usize>,
    /// The header's line, which files joined with `cat` repeat. Empty if there is none.
    pub header: Vec<u8>,
}

/// What a quote at the start of a field turns out to be.
enum Quote {
    /// It closes at `close`, and the field ends at `end`.
    Closed {
        close: usize,
        end: usize,
        doubled: bool,
    },
    /// Part of the text, as in `"Great" is too kind`.
    Literal,
    Unclosed,
    /// The bytes end too early to tell.
    Undecided,
}

struct Cell {
    range: Range<usize>,
    quoted: bool,
    /// Whether it holds `""`.
    doubled: bool,
}

impl Table {
    pub(super) fn whole_records(&self, bytes: &[u8]) -> usize {
        let bytes = &bytes[..self.settled_length(bytes)];
        if self.quoting == Quoting::Off {
            return whole_lines(bytes);
        }
        // No quoted field covers the bytes from `plain` to the next opening quote.
        let (mut whole, mut plain, mut at) = (0, 0, 0);
        loop {
            let open = memchr(b'"', &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
            if open < bytes.len() && !self.starts_field(bytes, open) {
                at = open + 1;
                continue;
            }
            match whole_lines(&bytes[plain..open]) {
                0 => {}
                length => whole = plain + length,
            }
            if open == bytes.len() {
                return whole;
            }
            at = match self.quote(bytes, open, false) {
                Quote::Closed { end, .. } => end,
                Quote::Literal => open + 1,
                Quote::Unclosed => next_line(bytes, open) - 1,
                Quote::Undecided => return whole,
            };
            plain = at;
        }
    }

    /// The length of `bytes` without the lines whose meaning depends on whether a row follows:
    /// totals, and blank lines in a table of one column.
    fn settled_length(&self, bytes: &[u8]) -> usize {
        let Some(filled) = self.filled_length(bytes) else {
            return if self.is_one_column() { 0 } else { bytes.len() };
        };
        let last_line = whole_lines(&bytes[..filled]);
        if !self.is_one_column() && self.is_totals(&bytes[last_line..]) {
            last_line
        } else {
            next_line(bytes, filled)
        }
    }

    fn is_one_column(&self) -> bool {
        *self.width.end() == 1
    }

    /// The length of `bytes` without the blank rows at the end, unless it has no others.
    fn filled_length(&self, bytes: &[u8]) -> Option<usize> {
        let is_filled = |byte: &u8| !byte.is_ascii_whitespace() && *byte != self.separator;
        bytes.iter().rposition(is_filled).map(|last| last + 1)
    }

    fn starts_field(&self, bytes: &[u8], at: usize) -> bool {
        let before = bytes[..at].iter().rfind(|&&byte| byte != b' ');
        before.is_none_or(|&byte| byte == self.separator || byte == b'\n')
    }

    /// `complete` says that no field goes on past the end of `bytes`.
    fn quote(&self, bytes: &[u8], open: usize, complete: bool) -> Quote {
        let (reach, unclosed) = match self.quoting {
            Quoting::Either => (bytes.len().min(open + QUOTE_REACH), Quote::Literal),
            _ => (bytes.len(), Quote::Unclosed),
        };
        let (mut at, mut doubled) = (open + 1, false);
        while let Some(offset) = bytes.get(at..reach).and_then(|rest| memchr(b'"', rest)) {
            let close = at + offset;
            if bytes.get(close + 1) == Some(&b'"') {
                (at, doubled) = (close + 2, true);
                continue;
            }
            let padding = bytes[close + 1..].iter().take_while(|byte| b" \r".contains(byte));
            let end = close + 1 + padding.count();
            return match bytes.get(end) {
                None if !complete => Quote::Undecided,
                Some(&byte) if byte != self.separator && byte != b'\n' => {
                    if bytes[open..close].contains(&b'\n') { unclosed } else { Quote::Literal }
                }
                _ => Quote::Closed { close, end, doubled },
            };
        }
        if complete || reach < bytes.len() { unclosed } else { Quote::Undecided }
    }

    pub(super) fn parse(&self, block: &[u8], last: bool, sink: &mut impl Sink) -> Parsed {
        if !last {
            return self.parse_from(block, 0, self.quoting, None, sink);
        }
        let filled = self.filled_length(block);
        if self.is_one_column() {
            let end = filled.map_or(0, |end| next_line(block, end));
            return self.parse_from(&block[..end], 0, self.quoting, None, sink);
        }
        let final_line = filled.map(|end| whole_lines(&block[..end]));
        let totals = final_line.filter(|&at| self.is_totals(&block[at..]));
        self.parse_from(block, 0, self.quoting, totals, sink)
    }

    /// Whether `line` is "Total" and numbers, which would pass for a review and its rating.
    fn is_totals(&self, line: &[u8]) -> bool {
        let mut cells = line.split(|&byte| byte == self.separator).map(<[u8]>::trim_ascii);
        let first = cells.next().unwrap_or_default().to_ascii_lowercase();
        matches!(&first[..], b"total" | b"total:" | b"totals" | b"grand total")
            && cells.all(|cell| !cell.iter().any(u8::is_ascii_alphabetic))
    }

    fn parse_from(
        &self,
        bytes: &[u8],
        mut next: usize,
        quoting: Quoting,
        totals: Option<usize>,
        sink: &mut impl Sink,
    ) -> Parsed {
        let mut cells = Vec::new();
        while next < bytes.len() {
            let start = next;
            next = match self.split(bytes, start, quoting, &mut cells) {
                Ok(next) => next,
                Err(open) => {
                    sink.reject(Fault::Malformed(open, UNCLOSED.into()))?;
                    next = next_line(bytes, open);
                    continue;
                }
            };
            let record = without_line_end(&bytes[start..next]);
            let blank = |cell: &Cell| is_blank(&bytes[cell.range.clone()]);
            if cells.iter().all(blank) {
                // Separators alone are a sheet's empty row, and so is a blank line in one column.
                if cells.len() > 1 || cells[0].quoted || self.is_one_column() {
                    sink.empty_row()?;
                }
                continue;
            }
            // In one column, the header's word may be a review.
            if without_bom(record) == self.header && !self.is_one_column() {
                continue;
            }
            let fits = cells.len() >= *self.width.start()
                && cells.iter().skip(*self.width.end()).all(blank);
            if quoting == Quoting::Either && self.also_reads_unquoted(bytes, record, &cells) {
                if !fits {
                    self.parse_from(&bytes[..next], start, Quoting::Off, None, sink)?;
                    continue;
                } else if !cells.iter().any(|cell| cell.doubled) {
                    sink.reject(Fault::Fatal(start, AMBIGUOUS.into()))?;
                    continue;
                }
            }
            if totals == Some(start) {
                sink.reject(Fault::Malformed(
                    start,
                    "the last row holds totals, not a review".into(),
                ))?;
            } else if fits {
                emit(bytes, &cells, sink)?;
            } else {
                let (found, width) = (cells.len(), self.width.end());
                let fields = if found == 1 { "field" } else { "fields" };
                let why = format!(
                    "{found} {fields} where the table has {width}; a text that holds {:?} or a \
                     line break needs quotes",
                    self.separator as char
                );
                sink.reject(Fault::Malformed(start, why))?;
            }
        }
        Ok(())
    }

    /// Fills `cells` from the record at `at`, and returns where the next one starts, or else the
    /// offset of a quote that never closes.
    fn split(
        &self,
        bytes: &[u8],
        mut at: usize,
        quoting: Quoting,
        cells: &mut Vec<Cell>,
    ) -> Result<usize, usize> {
        cells.clear();
        loop {
            let open = at + bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
            let opens = quoting != Quoting::Off && bytes.get(open) == Some(&b'"');
            let (cell, end) =
                match if opens { self.quote(bytes, open, true) } else { Quote::Literal } {
                    Quote::Closed { close, end, doubled } => {
                        (Cell { range: open + 1..close, quoted: true, doubled }, end)
                    }
                    Quote::Literal => {
                        let length = memchr2(self.separator, b'\n', &bytes[at..]);
                        let end = length.map_or(bytes.len(), |length| at + length);
                        let range = at..at + without_line_end(&bytes[at..end]).len();
                        (Cell { range, quoted: false, doubled: false }, end)
                    }
                    Quote::Unclosed | Quote::Undecided => return Err(open),
                };
            if cells.len() < MOST_COLUMNS {
                cells.push(cell);
            } else if !is_blank(&bytes[cell.range.clone()]) {
                cells[MOST_COLUMNS - 1] = cell;
            }
            if bytes.get(end) != Some(&self.separator) {
                return Ok(bytes.len().min(end + 1));
            }
            at = end + 1;
        }
    }

    /// Whether quotes hide separators, and each line would be a whole row if they were plain text.
    fn also_reads_unquoted(&self, bytes: &[u8], record: &[u8], cells: &[Cell]) -> bool {
        let hides = |cell: &Cell| {
            cell.quoted && memchr(self.separator, &bytes[cell.range.clone()]).is_some()
        };
        let is_row = |line| self.width.contains(&(memchr_iter(self.separator, line).count() + 1));
        cells.iter().any(hides) && lines(record).all(|(_, line)| is_blank(line) || is_row(line))
    }
}

/// Bounds the memory of a line that is all separators. A table's width must be below it.
const MOST_COLUMNS: usize = 1 << 16;
const UNCLOSED: &str = "a quote opens a field and never closes it (if quotes are plain text in \
    this file, pass quoting=False, or --no-quoting)";
const AMBIGUOUS: &str = "this could be one row with a quoted field, or several rows with stray \
    quotes. Pass quoting=True (--quoting) or quoting=False (--no-quoting).";

fn emit(bytes: &[u8], cells: &[Cell], sink: &mut impl Sink) -> Parsed {
    for (column, cell) in cells.iter().enumerate() {
        let Some(buffer) = sink.field(Key::Column(column), cell.range.start) else { continue };
        let mut rest = &bytes[cell.range.clone()];
        while cell.doubled
            && let Some(quote) = memchr(b'"', rest)
        {
            buffer.extend_from_slice(&rest[..=quote]);
            rest = &rest[quote + 2..];
        }
        buffer.extend_from_slice(rest);
    }
    sink.end_record()
}
