//! SNAP's dumps: `review/text: ...` lines, with a blank line between records.
//!
//! A line with no key continues the field above it, even after a blank line.

use memchr::memrchr;

use super::{Fault, FieldKey, Parsed, RecordSink, is_blank, lines, without_bom};

/// Only these start a key, so that a stray "and/or: ..." stays text.
const KEY_GROUPS: [&[u8]; 5] = [b"review/", b"product/", b"beer/", b"wine/", b"user/"];

/// The key that `line` starts with.
fn key(line: &[u8]) -> Option<&[u8]> {
    let starts = |group: &&[u8]| {
        line.get(..group.len())
            .is_some_and(|start| start == *group || start.eq_ignore_ascii_case(group))
    };
    let group = KEY_GROUPS.into_iter().find(starts)?.len();
    let end = group
        + line[group..].iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')?;
    (line[end] == b':').then_some(&line[..end])
}

pub fn whole_records(bytes: &[u8]) -> usize {
    let (mut end, mut key_follows) = (bytes.len(), false);
    while end > 0 {
        let start = memrchr(b'\n', &bytes[..end - 1]).map_or(0, |line_end| line_end + 1);
        let line = without_bom(&bytes[start..end]);
        if key_follows && is_blank(line) {
            return end;
        }
        (end, key_follows) = (start, key(line).is_some());
    }
    0
}

pub fn parse(block: &[u8], sink: &mut impl RecordSink) -> Parsed {
    let mut fields: Vec<(&[u8], usize)> = Vec::new();
    let (mut stray, mut after_blank) = (None, true);
    for (at, line) in lines(block) {
        if let Some(key) = key(line) {
            if after_blank {
                emit(&block[..at], &fields, stray.take(), sink)?;
                fields.clear();
            }
            fields.push((key, at));
        }
        after_blank = is_blank(line);
        if fields.is_empty() && !after_blank {
            stray.get_or_insert(at);
        }
    }
    emit(block, &fields, stray, sink)
}

/// Gives the record that `bytes` ends with to `sink`. Each field is a key and its line's offset.
fn emit(
    bytes: &[u8],
    fields: &[(&[u8], usize)],
    stray: Option<usize>,
    sink: &mut impl RecordSink,
) -> Parsed {
    if let Some(at) = stray {
        let why = "expected a line such as \"review/text: ...\"";
        return sink.reject(Fault::Malformed(at, why.into()));
    }
    for (index, &(key, at)) in fields.iter().enumerate() {
        let Some(buffer) = sink.field(FieldKey::Name(key), at) else { continue };
        let end = fields.get(index + 1).map_or(bytes.len(), |next| next.1);
        buffer.extend_from_slice(without_bom(&bytes[at..end])[key.len() + 1..].trim_ascii());
        if fields[..index].iter().any(|earlier| earlier.0.eq_ignore_ascii_case(key)) {
            let why = format!("a second {} with no blank line before it", key.escape_ascii());
            return sink.reject(Fault::Malformed(at, why));
        }
    }
    if fields.is_empty() { Ok(()) } else { sink.end_record() }
}
