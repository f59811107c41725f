//! Blitzer's pseudo-XML: `<review>` elements whose fields hold raw text, with nothing escaped.

use memchr::memmem;

use super::{Fault, FieldKey, Parsed, RecordSink};

const OPEN: &[u8] = b"<review>";
const LONGEST_TAG: usize = 64;

/// The start of the line, if only indentation stands before `at`.
fn line_start(bytes: &[u8], at: usize) -> Option<usize> {
    let start = bytes[..at].iter().rposition(|byte| !b" \t\xEF\xBB\xBF".contains(byte));
    start.map_or(Some(0), |end| (bytes[end] == b'\n').then_some(end + 1))
}

pub fn whole_records(bytes: &[u8]) -> usize {
    memmem::rfind_iter(bytes, OPEN).find_map(|at| line_start(bytes, at)).unwrap_or(0)
}

pub fn parse(block: &[u8], sink: &mut impl RecordSink) -> Parsed {
    let starts = memmem::find_iter(block, OPEN).filter(|&at| line_start(block, at).is_some());
    let mut starts = starts.peekable();
    let first = starts.peek().copied().unwrap_or(block.len());
    reject_orphan(&block[..first], 0, sink)?;
    while let Some(start) = starts.next() {
        let bytes = &block[..starts.peek().copied().unwrap_or(block.len())];
        match fields(bytes, start + OPEN.len(), sink) {
            Some(end) => {
                sink.end_record()?;
                reject_orphan(bytes, end, sink)?;
            }
            None => {
                sink.reject(Fault::Malformed(start, "a tag of this review never closes".into()))?;
            }
        }
    }
    Ok(())
}

/// Between reviews may stand a root element or a prolog, but not the remains of a review.
fn reject_orphan(bytes: &[u8], from: usize, sink: &mut impl RecordSink) -> Parsed {
    let Some(at) = memmem::find(&bytes[from..], b"</review") else { return Ok(()) };
    if bytes[from + at..].starts_with(b"</reviews>") {
        return Ok(());
    }
    sink.reject(Fault::Malformed(from + at, "no <review> starts a line above this one".into()))
}

/// Gives `sink` the fields from `at` on, and returns the offset after `</review>`.
fn fields(bytes: &[u8], mut at: usize, sink: &mut impl RecordSink) -> Option<usize> {
    loop {
        let rest = bytes[at..].trim_ascii_start().strip_prefix(b"<")?;
        let name = &rest[..rest.iter().take(LONGEST_TAG).position(|&byte| byte == b'>')?];
        let start = bytes.len() - rest.len() + name.len() + 1;
        at = start;
        if name == b"/review" {
            return Some(at);
        } else if name.ends_with(b"/") {
            continue;
        }
        let length = memchr::memchr_iter(b'<', &bytes[start..]).find(|&offset| {
            let tag = bytes[start + offset..].strip_prefix(b"</");
            tag.and_then(|tag| tag.strip_prefix(name)).is_some_and(|end| end.starts_with(b">"))
        })?;
        sink.put(FieldKey::Name(name), start, bytes[start..start + length].trim_ascii());
        at = start + length + name.len() + b"</>".len();
    }
}
