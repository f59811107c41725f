//! A review on each line, bare or with fastText's labels.

use std::borrow::Cow;

use memchr::memmem::Finder;

use super::{Fault, FieldKey, Parsed, RecordSink, is_blank, lines, put_list};

const LABEL_PREFIX: &[u8] = b"__label__";

pub fn parse(block: &[u8], keep_blank: bool, sink: &mut impl RecordSink) -> Parsed {
    lines(block).filter(|(_, line)| keep_blank || !is_blank(line)).try_for_each(|(at, line)| {
        sink.put(FieldKey::Column(0), at, line);
        sink.end_record()
    })
}

/// As in fastText, a label is a word that may stand anywhere on the line.
pub fn parse_fasttext(block: &[u8], sink: &mut impl RecordSink) -> Parsed {
    let prefix = Finder::new(LABEL_PREFIX);
    let (mut names, mut list) = (Vec::new(), Vec::new());
    for (at, line) in lines(block).filter(|(_, line)| !is_blank(line)) {
        let line = &*unquoted(line);
        let mut text = sink.field(FieldKey::Name(b"text"), at);
        let (mut text_start, mut are_joined) = (0, false);
        names.clear();
        for start in prefix.find_iter(line) {
            are_joined |= start < text_start;
            if start == text_start || (start > text_start && line[start - 1].is_ascii_whitespace())
            {
                let name = start + LABEL_PREFIX.len();
                let space = |at| Some((at, space_length(&line[at..])?));
                let (end, gap) = (name..line.len()).find_map(space).unwrap_or((line.len(), 0));
                if let Some(text) = &mut text {
                    text.extend_from_slice(&line[text_start..start]);
                }
                names.push(name..end);
                text_start = end + gap;
            }
        }
        if let Some(text) = text {
            text.extend_from_slice(&line[text_start..]);
        }
        let key = FieldKey::Name(b"label");
        if are_joined && sink.field(key, at).is_some() {
            sink.reject(Fault::Malformed(at, "a word holds more than one label".into()))?;
            continue;
        } else if names.len() > 1 {
            write_json_list(names.iter().map(|name| &line[name.clone()]), &mut list);
            put_list(key, at, &list, sink)?;
        } else {
            sink.put(key, at, &line[names.first().cloned().unwrap_or_default()]);
        }
        sink.end_record()?;
    }
    Ok(())
}

fn write_json_list<'a>(items: impl Iterator<Item = &'a [u8]>, list: &mut Vec<u8>) {
    list.clear();
    for item in items {
        list.extend(if list.is_empty() { b"[\"" } else { b",\"" });
        for &byte in item {
            match byte {
                b'"' | b'\\' => list.extend([b'\\', byte]),
                ..b' ' => list.extend(format!("\\u{byte:04x}").bytes()),
                _ => list.push(byte),
            }
        }
        list.push(b'"');
    }
    list.push(b']');
}

/// A CSV writer, with which these files are often made, quotes each line that has a comma. The
/// quotes are the writer's if one of them touches the label.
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
