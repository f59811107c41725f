//! A review on each line, bare or with fastText's label.

use std::borrow::Cow;

use memchr::memmem::Finder;

use super::{Fault, FieldKey, Parsed, RecordSink, is_blank, lines};

const LABEL_PREFIX: &[u8] = b"__label__";

pub fn parse(block: &[u8], keep_blank: bool, sink: &mut impl RecordSink) -> Parsed {
    lines(block).filter(|(_, line)| keep_blank || !is_blank(line)).try_for_each(|(at, line)| {
        sink.put(FieldKey::Column(0), at, line);
        sink.end_record()
    })
}

/// As in fastText, the label is a word that may stand anywhere on the line.
pub fn parse_fasttext(block: &[u8], sink: &mut impl RecordSink) -> Parsed {
    let prefix = Finder::new(LABEL_PREFIX);
    for (at, line) in lines(block).filter(|(_, line)| !is_blank(line)) {
        let line = &*unquoted(line);
        let mut labels = prefix
            .find_iter(line)
            .filter(|&start| start == 0 || line[start - 1].is_ascii_whitespace());
        let (before, label, after) = match labels.next() {
            Some(start) => {
                let rest = &line[start + LABEL_PREFIX.len()..];
                let space = |at| Some((at, space_length(&rest[at..])?));
                let (end, gap) = (0..rest.len()).find_map(space).unwrap_or((rest.len(), 0));
                (&line[..start], &rest[..end], &rest[end + gap..])
            }
            None => (line, &b""[..], &b""[..]),
        };
        if let Some(text) = sink.field(FieldKey::Name(b"text"), at) {
            text.extend_from_slice(before);
            text.extend_from_slice(after);
        }
        if let Some(value) = sink.field(FieldKey::Name(b"label"), at) {
            value.extend_from_slice(label);
            if labels.next().is_some() || prefix.find(label).is_some() {
                sink.reject(Fault::Malformed(at, "a review has more than one label".into()))?;
                continue;
            }
        }
        sink.end_record()?;
    }
    Ok(())
}

/// A CSV writer, with which these files are often made, quotes each line that has a comma. The
/// quotes are its own if one of them touches the label.
fn unquoted(line: &[u8]) -> Cow<'_, [u8]> {
    let [b'"', inner @ .., b'"'] = line else { return line.into() };
    let last_word = inner.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
    if !(inner.starts_with(LABEL_PREFIX) || last_word.starts_with(LABEL_PREFIX)) {
        return line.into();
    }
    let mut after_quote = false;
    let is_kept = |&byte: &u8| {
        let is_second = byte == b'"' && after_quote;
        after_quote = byte == b'"' && !is_second;
        !is_second
    };
    inner.iter().copied().filter(is_kept).collect()
}

/// The length of the space that `bytes` starts with. Text copied from the web has no-break ones.
fn space_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0xC2, 0xA0, ..] => Some(2),
        [byte, ..] if byte.is_ascii_whitespace() => Some(1),
        _ => None,
    }
}
