//! JSON records: one on each line, or objects in any layout.

use memchr::{memchr_iter, memchr3};

use super::json_object::{code_unit, object};
use super::{Fault, FieldKey, Parsed, RecordSink, is_blank, lines};

pub fn parse_lines(block: &[u8], sink: &mut impl RecordSink) -> Parsed {
    for (at, line) in lines(block).filter(|(_, line)| !is_blank(line)) {
        let line = line.trim_ascii_end();
        // Lines cut out of an array keep their commas.
        emit(line.strip_suffix(b",").unwrap_or(line), at, sink)?;
    }
    Ok(())
}

pub fn whole_objects(bytes: &[u8]) -> usize {
    let mut whole = 0;
    while let Some(end) = element_end(bytes, element_start(bytes, whole)) {
        whole = end;
    }
    whole
}

pub fn parse_objects(
    block: &[u8],
    from: usize,
    closes_array: bool,
    sink: &mut impl RecordSink,
) -> Parsed {
    let mut end = from;
    loop {
        let start = element_start(block, end);
        if start == block.len() {
            break;
        }
        // A sound object needs no scan for its end first.
        if let Ok(length) = object(&block[start..], start, sink) {
            sink.end_record()?;
            end = start + length;
            continue;
        }
        sink.forget_record();
        end = element_end(block, start).unwrap_or(block.len());
        emit(&block[start..end], start, sink)?;
    }
    if closes_array && !block[end..].contains(&b']') {
        let why = "the array never closes, so the file may be cut short";
        return sink.reject(Fault::Malformed(end, why.into()));
    }
    Ok(())
}

pub fn parse_wrapped(block: &[u8], path: &str, sink: &mut impl RecordSink) -> Parsed {
    let mut wrapper = Wrapper { block, path: path.as_bytes(), sink, list: Vec::new(), at: 0 };
    parse_objects(block, 0, false, &mut wrapper)
}

/// Takes the outer objects, and gives `sink` the records in the list of each.
struct Wrapper<'a, S> {
    block: &'a [u8],
    path: &'a [u8],
    sink: &'a mut S,
    list: Vec<u8>,
    at: usize,
}

impl<S: RecordSink> RecordSink for Wrapper<'_, S> {
    fn field(&mut self, key: FieldKey, at: usize) -> Option<&mut Vec<u8>> {
        matches!(key, FieldKey::Name(key) if key == self.path).then(|| {
            self.list.clear();
            self.at = at;
            &mut self.list
        })
    }

    fn end_record(&mut self) -> Parsed {
        let length = std::mem::take(&mut self.list).len();
        let start = self.block.len() - self.block[self.at..].trim_ascii_start().len();
        parse_objects(&self.block[..start + length], start, false, self.sink)
    }

    fn reject(&mut self, fault: Fault) -> Parsed {
        self.forget_record();
        self.sink.reject(fault)
    }

    fn forget_record(&mut self) {
        self.list.clear();
    }
}

fn element_start(bytes: &[u8], from: usize) -> usize {
    let between = |byte: &&u8| byte.is_ascii_whitespace() || b"[],".contains(byte);
    from + bytes[from..].iter().take_while(between).count()
}

/// Where the object at `start` closes. Anything else runs up to the next object.
fn element_end(bytes: &[u8], start: usize) -> Option<usize> {
    let is_object = *bytes.get(start)? == b'{';
    let (mut at, mut depth) = (start, 0_usize);
    loop {
        at += 1;
        match *bytes.get(at - 1)? {
            b'{' if !is_object => return Some(at - 1),
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(at),
            b'}' if is_object => depth -= 1,
            // No string spans lines, so a stray quote spoils no more than its own.
            b'"' => loop {
                at += memchr3(b'"', b'\\', b'\n', bytes.get(at..)?)? + 1;
                if bytes[at - 1] != b'\\' {
                    break;
                }
                at += 1;
            },
            _ => {}
        }
    }
}

/// Gives `sink` the one record that `bytes` should hold.
fn emit(bytes: &[u8], at: usize, sink: &mut impl RecordSink) -> Parsed {
    let mut result = object(bytes, at, sink);
    if result.is_err()
        && let Some(mended) = without_lone_surrogates(bytes)
    {
        sink.forget_record();
        result = object(&mended, at, sink);
    }
    match result {
        Ok(length) if length == bytes.len() => sink.end_record(),
        Ok(length) => {
            sink.reject(Fault::Malformed(at + length, "more follows the JSON object".into()))
        }
        Err(flaw) => sink.reject(Fault::Malformed(at + flaw.at.min(bytes.len()), flaw.to_string())),
    }
}

/// `bytes` with U+FFFD for each escape of half a surrogate pair, which a tweet cut short leaves.
/// `None` if there is no such escape.
fn without_lone_surrogates(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut mended, mut escape_end) = (None, 0);
    for at in memchr_iter(b'\\', bytes) {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (code_unit(bytes, at), code_unit(bytes, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => escape_end = at + 12,
            (Some(0xD800..0xE000), _) => {
                let mended = mended.get_or_insert_with(|| bytes.to_vec());
                mended[at..at + 6].copy_from_slice(b"\\ufffd");
            }
            _ => {}
        }
    }
    mended
}
