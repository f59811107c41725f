//! CSV and TSV.
//!
//! General CSV libraries accept any quoting, so one stray quote silently swallows the rows after
//! it. Here a quote opens a field only at its start, must close at its end, and every row must have
//! the table's width. Both the cutter and the parser jump between marks with `memchr`.

use std::ops::{Range, RangeInclusive};

use memchr::{memchr, memchr_iter, memchr2, memchr2_iter, memrchr_iter};

use super::{Fault, FieldKey, Parsed, RecordSink, is_blank, lines, next_line, whole_lines};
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
pub struct Dialect {
    pub separator: u8,
    pub quoting: Quoting,
    pub quote: u8,
    /// Makes the next quote or escape plain text, and without quoting a separator or a line end.
    pub escape: Option<u8>,
    /// Of two columns, the one that takes the rest of the line, separators and all.
    pub loose_column: Option<usize>,
    /// As in Weka's files, a line that starts with `%` is a comment, and a bare `?` is missing.
    pub arff: bool,
    /// The fields that a row may have, not counting empty ones past the end.
    pub width: RangeInclusive<usize>,
    /// The header and any rows that describe its columns, which files joined with `cat` repeat.
    pub header_rows: Vec<Vec<u8>>,
}

/// What a quote at the start of a field turns out to be.
enum Quote {
    /// It closes at `close`, and the field ends at `end`.
    Closed {
        close: usize,
        end: usize,
        escaped: bool,
    },
    /// Part of the text, as in `"Great" is too kind`.
    Literal,
    Unclosed,
    /// The bytes end too early to tell.
    Undecided,
}

#[derive(Clone)]
struct TableCell {
    range: Range<usize>,
    quoted: bool,
    /// Whether it may hold `""` or an escape.
    escaped: bool,
    /// The offset of the separator or the line end after it.
    end: usize,
}

impl Dialect {
    #[cfg(any(test, fuzzing))]
    pub fn new(separator: u8, quoting: Quoting, width: RangeInclusive<usize>) -> Self {
        Self {
            separator,
            quoting,
            quote: b'"',
            escape: None,
            loose_column: None,
            arff: false,
            width,
            header_rows: Vec::new(),
        }
    }

    pub(super) fn whole_records(&self, bytes: &[u8]) -> usize {
        let bytes = &bytes[..self.settled_length(bytes)];
        if self.quoting == Quoting::Off {
            return memrchr_iter(b'\n', bytes)
                .find(|&at| !self.is_escaped(bytes, at))
                .map_or(0, |at| at + 1);
        }
        // No quoted field covers the bytes from `plain` to the next opening quote.
        let (mut whole, mut plain, mut at) = (0, 0, 0);
        loop {
            let open = memchr(self.quote, &bytes[at..]).map_or(bytes.len(), |offset| at + offset);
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

    /// Whether `byte` may stand between a separator and a quote.
    fn is_padding(&self, byte: u8) -> bool {
        byte == b' ' && self.separator != b' '
    }

    fn is_escaped(&self, bytes: &[u8], at: usize) -> bool {
        bytes[..at].iter().rev().take_while(|&&byte| Some(byte) == self.escape).count() % 2 == 1
    }

    fn starts_field(&self, bytes: &[u8], at: usize) -> bool {
        let before = bytes[..at].iter().rfind(|&&byte| !self.is_padding(byte));
        before.is_none_or(|&byte| byte == self.separator || byte == b'\n')
    }

    /// `complete` says that no field goes on past the end of `bytes`.
    fn quote(&self, bytes: &[u8], open: usize, complete: bool) -> Quote {
        let (reach, unclosed) = match self.quoting {
            Quoting::Either => (bytes.len().min(open + QUOTE_REACH), Quote::Literal),
            _ => (bytes.len(), Quote::Unclosed),
        };
        let (mut at, mut escaped) = (open + 1, false);
        while let Some(offset) = bytes.get(at..reach).and_then(|rest| memchr(self.quote, rest)) {
            let close = at + offset;
            if self.is_escaped(bytes, close) {
                (at, escaped) = (close + 1, true);
                continue;
            } else if bytes.get(close + 1) == Some(&self.quote) {
                (at, escaped) = (close + 2, true);
                continue;
            }
            let padding = bytes[close + 1..]
                .iter()
                .take_while(|&&byte| byte == b'\r' || self.is_padding(byte));
            let end = close + 1 + padding.count();
            return match bytes.get(end) {
                None if !complete => Quote::Undecided,
                Some(&byte) if byte != self.separator && byte != b'\n' => {
                    if bytes[open..close].contains(&b'\n') { unclosed } else { Quote::Literal }
                }
                _ => Quote::Closed { close, end, escaped },
            };
        }
        if complete || reach < bytes.len() { unclosed } else { Quote::Undecided }
    }

    pub(super) fn parse(&self, block: &[u8], last: bool, sink: &mut impl RecordSink) -> Parsed {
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
        sink: &mut impl RecordSink,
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
            let blank = |cell: &TableCell| is_blank(&bytes[cell.range.clone()]);
            if cells.iter().all(blank) {
                // Separators alone are a sheet's empty row, and so is a blank line in one column.
                if cells.len() > 1 || cells[0].quoted || self.is_one_column() {
                    sink.empty_row()?;
                }
                continue;
            }
            if self.arff && record.starts_with(b"%") {
                continue;
            }
            // In one column, the header's word may be a review.
            let line = without_bom(record);
            if self.header_rows.iter().any(|row| row == line) && !self.is_one_column() {
                continue;
            }
            let fits = self.fits(bytes, &cells);
            if quoting == Quoting::Either && self.also_reads_unquoted(bytes, record, &cells) {
                if !fits {
                    self.parse_from(&bytes[..next], start, Quoting::Off, None, sink)?;
                    continue;
                } else if !cells.iter().any(|cell| cell.escaped) {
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
                self.emit(bytes, &cells, sink)?;
            } else if let Some(joined) = self.join_loose(bytes, start, &cells) {
                self.emit(bytes, &joined, sink)?;
            } else {
                sink.reject(self.misfit(&bytes[..next], start, cells.len()))?;
            }
        }
        Ok(())
    }

    fn fits(&self, bytes: &[u8], cells: &[TableCell]) -> bool {
        let blank = |cell: &TableCell| is_blank(&bytes[cell.range.clone()]);
        cells.len() >= *self.width.start() && cells.iter().skip(*self.width.end()).all(blank)
    }

    /// The two cells of the record at `start`, if its loose column holds the extra separators.
    fn join_loose(
        &self,
        bytes: &[u8],
        start: usize,
        cells: &[TableCell],
    ) -> Option<[TableCell; 2]> {
        let column = self.loose_column.filter(|_| (3..MOST_COLUMNS).contains(&cells.len()))?;
        // Spaces at the ends of a line separate nothing.
        let is_cell = |cell: &TableCell| self.separator != b' ' || !cell.range.is_empty();
        let (first, last) = (cells.iter().position(is_cell)?, cells.iter().rposition(is_cell)?);
        (first < last).then(|| match column {
            0 => [self.bare_cell(bytes, start, cells[last - 1].end), cells[last].clone()],
            _ => {
                [cells[first].clone(), self.bare_cell(bytes, cells[first].end + 1, cells[last].end)]
            }
        })
    }

    /// The fault of the record from `start` on, which has `found` fields. If other quoting would
    /// make it fit, then skipping would lose every row that is quoted so.
    fn misfit(&self, bytes: &[u8], start: usize, found: usize) -> Fault {
        let fields = if found == 1 { "field" } else { "fields" };
        let problem = format!("{found} {fields} where the table has {}", self.width.end());
        let dialects = [
            (self.quote, self.escape.or(Some(b'\\')), BACKSLASH_REMEDY),
            (if self.quote == b'"' { b'\'' } else { self.quote }, self.escape, APOSTROPHE_REMEDY),
        ];
        let mut cells = Vec::new();
        for (quote, escape, remedy) in dialects {
            let other = Self { quote, escape, ..self.clone() };
            if self.quoting == Quoting::On
                && other.split(bytes, start, Quoting::On, &mut cells).is_ok()
                && other.fits(bytes, &cells)
            {
                return Fault::Fatal(start, format!("{problem}. {remedy}"));
            }
        }
        let separator = self.separator as char;
        let why =
            format!("{problem}; a text that holds {separator:?} or a line break needs quotes");
        Fault::Malformed(start, why)
    }

    fn bare_cell(&self, bytes: &[u8], start: usize, end: usize) -> TableCell {
        let ends_line = bytes[start..end].ends_with(b"\r") && !self.is_escaped(bytes, end - 1);
        let range = start..end - usize::from(ends_line);
        let is_missing = self.arff && bytes[range.clone()].trim_ascii() == b"?";
        TableCell {
            range: if is_missing { start..start } else { range },
            quoted: false,
            escaped: false,
            end,
        }
    }

    /// Fills `cells` from the record at `at`, and returns where the next one starts, or else the
    /// offset of a quote that never closes.
    fn split(
        &self,
        bytes: &[u8],
        mut at: usize,
        quoting: Quoting,
        cells: &mut Vec<TableCell>,
    ) -> Result<usize, usize> {
        cells.clear();
        loop {
            let open = at + bytes[at..].iter().take_while(|&&byte| self.is_padding(byte)).count();
            let opens = quoting != Quoting::Off && bytes.get(open) == Some(&self.quote);
            let cell = match if opens { self.quote(bytes, open, true) } else { Quote::Literal } {
                Quote::Closed { close, end, escaped } => {
                    TableCell { range: open + 1..close, quoted: true, escaped, end }
                }
                Quote::Literal if self.escape.is_some() && self.quoting == Quoting::Off => {
                    let mut ends =
                        memchr2_iter(self.separator, b'\n', &bytes[at..]).map(|length| at + length);
                    self.bare_cell(
                        bytes,
                        at,
                        ends.find(|&end| !self.is_escaped(bytes, end)).unwrap_or(bytes.len()),
                    )
                }
                Quote::Literal => {
                    let length = memchr2(self.separator, b'\n', &bytes[at..]);
                    self.bare_cell(bytes, at, length.map_or(bytes.len(), |length| at + length))
                }
                Quote::Unclosed | Quote::Undecided => return Err(open),
            };
            let end = cell.end;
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
    fn also_reads_unquoted(&self, bytes: &[u8], record: &[u8], cells: &[TableCell]) -> bool {
        // A loose column may hold separators anyway, so there only a line break is hidden.
        let (hidden, most) = match self.loose_column {
            Some(_) => (b'\n', usize::MAX),
            None => (self.separator, *self.width.end()),
        };
        let hides =
            |cell: &TableCell| cell.quoted && memchr(hidden, &bytes[cell.range.clone()]).is_some();
        let widths = *self.width.start()..=most;
        let is_row = |line| widths.contains(&(memchr_iter(self.separator, line).count() + 1));
        cells.iter().any(hides) && lines(record).all(|(_, line)| is_blank(line) || is_row(line))
    }

    fn emit(&self, bytes: &[u8], cells: &[TableCell], sink: &mut impl RecordSink) -> Parsed {
        for (column, cell) in cells.iter().enumerate() {
            let Some(buffer) = sink.field(FieldKey::Column(column), cell.range.start) else {
                continue;
            };
            let mut rest = &bytes[cell.range.clone()];
            let escape = self.escape.unwrap_or(self.quote);
            while (cell.escaped || self.escape.is_some())
                && let Some(at) = memchr2(self.quote, escape, rest)
                && let Some(&next) = rest.get(at + 1)
            {
                let is_pair = if rest[at] == self.quote {
                    cell.quoted
                } else {
                    [self.quote, escape, self.separator, b'\r', b'\n'].contains(&next)
                };
                buffer.extend_from_slice(&rest[..at]);
                let kept = at + usize::from(is_pair);
                buffer.push(rest[kept]);
                rest = &rest[kept + 1..];
            }
            buffer.extend_from_slice(rest);
        }
        sink.end_record()
    }
}

/// Bounds the memory of a line that is all separators. A table's width must be below it.
const MOST_COLUMNS: usize = 1 << 16;
const UNCLOSED: &str = "a quote opens a field and never closes it (if quotes are plain text in \
    this file, pass quoting=False, or --no-quoting; if a backslash escapes them, pass \
    escapechar=\"\\\\\", or --escapechar '\\')";
const BACKSLASH_REMEDY: &str = "A backslash seems to escape its quotes, as Spark writes them. Pass \
    escapechar=\"\\\\\" (--escapechar '\\').";
const APOSTROPHE_REMEDY: &str =
    "Single quotes seem to enclose its text. Pass quotechar=\"'\" (--quotechar \"'\").";
const AMBIGUOUS: &str = "this could be one row with a quoted field, or several rows with stray \
    quotes. Pass quoting=True (--quoting) or quoting=False (--no-quoting).";
