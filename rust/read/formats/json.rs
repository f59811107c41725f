//! JSON records: one on each line, or objects in any layout.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use memchr::{memchr_iter, memchr3};

use super::{Fault, Key, Parsed, Sink, is_blank, lines};

pub fn parse_lines(block: &[u8], sink: &mut impl Sink) -> Parsed {
    let mut tape = Vec::new();
    for (at, line) in lines(block).filter(|(_, line)| !is_blank(line)) {
        let line = line.trim_ascii_end();
        // Lines cut out of an array keep their commas.
        emit(line.strip_suffix(b",").unwrap_or(line), at, &mut tape, sink)?;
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

pub fn parse_objects(block: &[u8], closes_array: bool, sink: &mut impl Sink) -> Parsed {
    let (mut tape, mut end) = (Vec::new(), 0);
    loop {
        let start = element_start(block, end);
        if start == block.len() {
            break;
        }
        // A sound object needs no scan for its end first.
        if let Ok(length) = record(&block[start..], start, &mut tape, sink) {
            sink.end_record()?;
            end = start + length;
            continue;
        }
        sink.forget_record();
        end = element_end(block, start).unwrap_or(block.len());
        emit(&block[start..end], start, &mut tape, sink)?;
    }
    if closes_array && !block[end..].contains(&b']') {
        let why = "the array never closes, so the file may be cut short";
        return sink.reject(Fault::Malformed(end, why.into()));
    }
    Ok(())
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
fn emit(bytes: &[u8], at: usize, tape: &mut Vec<u8>, sink: &mut impl Sink) -> Parsed {
    let mut result = record(bytes, at, tape, sink);
    if result.is_err()
        && let Some(mended) = without_lone_surrogates(bytes)
    {
        sink.forget_record();
        result = record(&mended, at, tape, sink);
    }
    match result {
        Ok(length) if length == bytes.len() => sink.end_record(),
        Ok(length) => {
            sink.reject(Fault::Malformed(at + length, "more follows the JSON object".into()))
        }
        Err(fault) => sink.reject(fault),
    }
}

/// Gives `sink` the fields of the object that `bytes` starts with, and returns its length.
fn record(
    bytes: &[u8],
    at: usize,
    tape: &mut Vec<u8>,
    sink: &mut impl Sink,
) -> Result<usize, Fault> {
    // Python and pandas write NaN for a missing value.
    let mut json = Jiter::with_tape(bytes, std::mem::take(tape)).with_allow_inf_nan();
    let result = fields(&mut json, at, sink);
    let length = json.current_index();
    *tape = json.into_tape();
    let Err(JiterError { error_type, index }) = result else { return Ok(length) };
    let why = match error_type {
        JiterErrorType::JsonError(JsonErrorType::InvalidUnicodeCodePoint) => {
            return Err(Fault::Encoding(at + length));
        }
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => {
            "JSON nested past the limit of 200 levels".into()
        }
        JiterErrorType::JsonError(error) => format!("not valid JSON ({error})"),
        JiterErrorType::WrongType { .. } if is_blank(&bytes[..length]) => {
            "expected a JSON object".into()
        }
        JiterErrorType::WrongType { .. } => "the text or the label is a list or an object".into(),
    };
    Err(Fault::Malformed(at + index.min(bytes.len()), why))
}

fn fields(json: &mut Jiter, at: usize, sink: &mut impl Sink) -> Result<(), JiterError> {
    let lenient = sink.takes_nested();
    let mut next = json.next_object()?;
    while let Some(key) = next {
        let Some(buffer) = sink.field(Key::Name(key.as_bytes()), at) else {
            json.next_skip()?;
            next = json.next_key()?;
            continue;
        };
        match json.peek()? {
            peek @ (Peek::Null | Peek::NaN) => json.known_skip(peek)?,
            peek @ (Peek::Array | Peek::Object) if lenient => json.known_skip(peek)?,
            Peek::String | Peek::Array | Peek::Object => {
                buffer.extend_from_slice(json.next_str()?.as_bytes());
            }
            peek => {
                let start = json.current_index();
                json.known_skip(peek)?;
                buffer.extend_from_slice(json.slice_to_current(start));
            }
        }
        next = json.next_key()?;
    }
    Ok(())
}

/// `bytes` with U+FFFD for each escape of half a surrogate pair, which a tweet cut short leaves and
/// `jiter` refuses. `None` if there is no such escape.
fn without_lone_surrogates(bytes: &[u8]) -> Option<Vec<u8>> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut mended, mut escape_end) = (None, 0);
    for at in memchr_iter(b'\\', bytes) {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (unit(at), unit(at + 6)) {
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
