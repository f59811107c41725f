//! The fields of one JSON object.
//!
//! Strings are read here, straight into the sink, and every other value is left to `jiter`. Its own
//! string decoder is several times slower on text that is not ASCII, above all as `\u` escapes,
//! and it would check for UTF-8 what the sink checks again.

use std::fmt;

use jiter::{Jiter, JiterErrorType, JsonErrorType};
use memchr::memchr3;

use super::{Fault, FieldKey, Parsed, RecordSink, ValueKind};

/// The most keys in a dotted path.
const DEEPEST: usize = 8;

pub struct Flaw {
    pub at: usize,
    problem: FlawKind,
}

enum FlawKind {
    NotAnObject,
    Nested,
    Syntax(JsonErrorType),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.problem {
            FlawKind::NotAnObject => f.write_str("expected a JSON object"),
            FlawKind::Nested => f.write_str("the text is an object, or a list of several values"),
            FlawKind::Syntax(JsonErrorType::RecursionLimitExceeded) => {
                f.write_str("JSON nested past the limit of 200 levels")
            }
            FlawKind::Syntax(error) => write!(f, "not valid JSON ({error})"),
        }
    }
}

type Step<T = ()> = Result<T, Flaw>;

/// Gives `sink` the fields of the object that `bytes` starts with, and returns its length.
/// `offset` is that of `bytes` in the block.
pub fn object(bytes: &[u8], offset: usize, sink: &mut impl RecordSink) -> Step<usize> {
    let mut json = JsonCursor { bytes, at: 0 };
    if !json.eat(b'{') {
        return Err(Flaw { at: json.at, problem: FlawKind::NotAnObject });
    }
    json.fields(b"", 1, offset, sink)?;
    Ok(json.at)
}

/// Gives `sink` a field whose value is the JSON `list`, for the formats that write lists otherwise.
pub fn put_list(key: FieldKey, at: usize, list: &[u8], sink: &mut impl RecordSink) -> Parsed {
    let put = JsonCursor { bytes: list, at: 0 }.value(key, at, sink);
    put.map_err(|flaw| Fault::Malformed(at, flaw.to_string()))
}

/// The items of a JSON list as text, without nulls. `None` unless it is a list of plain values.
pub fn list_items(list: &str) -> Option<Vec<String>> {
    let mut json = JsonCursor { bytes: list.strip_prefix('[')?.as_bytes(), at: 0 };
    let mut items = Vec::new();
    while !json.eat(b']') {
        let mut item = Vec::new();
        if json.eat(b'"') {
            json.string(|piece| item.extend_from_slice(piece)).ok()?;
        } else {
            match json.other_value().ok()? {
                b"null" | b"NaN" => {}
                value if is_nested(value) => return None,
                value => item.extend_from_slice(value),
            }
        }
        items.extend((!item.is_empty()).then_some(String::from_utf8(item).ok()?));
        json.eat(b',');
    }
    Some(items)
}

/// What a list holds, if that is one plain value or nothing.
fn sole_item(list: &[u8]) -> Option<&[u8]> {
    let bytes = list.strip_prefix(b"[")?.strip_suffix(b"]")?.trim_ascii();
    let is_sole = || JsonCursor { bytes, at: 0 }.other_value().is_ok_and(|item| item == bytes);
    (bytes.is_empty() || (!is_nested(bytes) && is_sole())).then_some(bytes)
}

fn is_nested(value: &[u8]) -> bool {
    matches!(value, [b'[' | b'{', ..])
}

struct JsonCursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> JsonCursor<'a> {
    fn flaw(&self, error: JsonErrorType) -> Flaw {
        Flaw { at: self.at, problem: FlawKind::Syntax(error) }
    }

    /// Consumes the rest of an object. `path` leads to the object, and ends in a dot unless it is
    /// empty.
    fn fields(
        &mut self,
        path: &[u8],
        depth: usize,
        offset: usize,
        sink: &mut impl RecordSink,
    ) -> Step {
        let mut more = !self.eat(b'}');
        while more {
            self.expect(b'"', JsonErrorType::KeyMustBeAString)?;
            let mut unescaped = Vec::new();
            let dotted;
            let mut key = self.key(&mut unescaped)?;
            if !path.is_empty() {
                dotted = [path, key].concat();
                key = &dotted;
            }
            self.expect(b':', JsonErrorType::ExpectedColon)?;
            if self.is_next(b'{') && depth < DEEPEST && sink.enters(key) {
                self.at += 1;
                self.fields(&[key, b"."].concat(), depth + 1, offset, sink)?;
            } else {
                self.value(FieldKey::Name(key), offset, sink)?;
            }
            more = self.eat(b',');
            if !more {
                self.expect(b'}', JsonErrorType::ExpectedObjectCommaOrEnd)?;
            }
        }
        Ok(())
    }

    #[expect(clippy::inline_always, reason = "a call for each field slows JSON by a tenth")]
    #[inline(always)]
    fn value(&mut self, key: FieldKey, offset: usize, sink: &mut impl RecordSink) -> Step {
        let buffer = sink.field(key, offset + self.at);
        if self.eat(b'"') {
            return match buffer {
                Some(buffer) => self.string(|piece| buffer.extend_from_slice(piece)),
                None => self.string(|_| {}),
            };
        }
        let (value, Some(buffer)) = (self.other_value()?, buffer) else { return Ok(()) };
        match sole_item(value).unwrap_or(value) {
            b"" | b"null" | b"NaN" => sink.set_kind(ValueKind::Absent),
            [b'"', bytes @ ..] => {
                let text =
                    JsonCursor { bytes, at: 0 }.string(|piece| buffer.extend_from_slice(piece));
                text.map_err(|flaw| Flaw { at: self.at, ..flaw })?;
            }
            value => {
                buffer.extend_from_slice(value);
                sink.set_kind(ValueKind::Literal);
                if is_nested(value) && !sink.takes_nested() {
                    return Err(Flaw { at: self.at, problem: FlawKind::Nested });
                }
            }
        }
        if value.starts_with(b"[") {
            sink.set_list();
        }
        Ok(())
    }

    /// Skips white space, and tells whether `mark` is next.
    #[inline]
    fn is_next(&mut self, mark: u8) -> bool {
        while matches!(self.bytes.get(self.at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        self.bytes.get(self.at) == Some(&mark)
    }

    /// Skips white space, and then consumes `mark` if it is next.
    #[inline]
    fn eat(&mut self, mark: u8) -> bool {
        let found = self.is_next(mark);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, mark: u8, error: JsonErrorType) -> Step {
        if self.eat(mark) { Ok(()) } else { Err(self.flaw(error)) }
    }

    /// The bytes up to the next quote, backslash or line end.
    #[inline]
    fn plain_run(&self) -> &'a [u8] {
        let rest = &self.bytes[self.at..];
        &rest[..memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len())]
    }

    #[expect(clippy::inline_always, reason = "a call for each field slows JSON by a tenth")]
    #[inline(always)]
    fn key<'b>(&mut self, unescaped: &'b mut Vec<u8>) -> Step<&'b [u8]>
    where
        'a: 'b,
    {
        let run = self.plain_run();
        if self.bytes.get(self.at + run.len()) == Some(&b'"') {
            self.at += run.len() + 1;
            return Ok(run);
        }
        self.string(|piece| unescaped.extend_from_slice(piece))?;
        Ok(unescaped)
    }

    /// Consumes the rest of a string, and gives its text to `take` piece by piece.
    #[inline]
    fn string(&mut self, mut take: impl FnMut(&[u8])) -> Step {
        loop {
            match self.bytes[self.at..] {
                [b'"', ..] => break,
                [b'\\', b'u', ..] => match self.escaped_char()?.encode_utf8(&mut [0; 4]).as_bytes()
                {
                    // A copy of a known length needs no call.
                    &[a, b] => take(&[a, b]),
                    &[a, b, c] => take(&[a, b, c]),
                    other => take(other),
                },
                [b'\\', letter, ..] => {
                    take(&[match letter {
                        b'"' | b'\\' | b'/' => letter,
                        b'n' => b'\n',
                        b'r' => b'\r',
                        b't' => b'\t',
                        b'b' => 0x08,
                        b'f' => 0x0C,
                        _ => return Err(self.flaw(JsonErrorType::InvalidEscape)),
                    }]);
                    self.at += 2;
                }
                [] | [b'\\'] | [b'\n', ..] => {
                    return Err(self.flaw(JsonErrorType::EofWhileParsingString));
                }
                // Between the escaped words of other scripts, a search would cost more than it finds.
                [byte, b'\\', ..] => {
                    take(&[byte]);
                    self.at += 1;
                }
                _ => {
                    let run = self.plain_run();
                    take(run);
                    self.at += run.len();
                }
            }
        }
        self.at += 1;
        Ok(())
    }

    #[inline]
    fn escaped_char(&mut self) -> Step<char> {
        let (code, length) = match code_unit(self.bytes, self.at) {
            Some(high @ 0xD800..0xDC00) => match code_unit(self.bytes, self.at + 6) {
                Some(low @ 0xDC00..0xE000) => {
                    (Some(0x1_0000 + ((high & 0x3FF) << 10 | low & 0x3FF)), 12)
                }
                _ => (None, 0),
            },
            code => (code, 6),
        };
        let char =
            code.and_then(char::from_u32).ok_or_else(|| self.flaw(JsonErrorType::InvalidEscape))?;
        self.at += length;
        Ok(char)
    }

    /// Consumes any value, and returns it as written.
    #[inline]
    fn other_value(&mut self) -> Step<&'a [u8]> {
        let rest = &self.bytes[self.at..];
        // Python and pandas write NaN for a missing value.
        let mut json = Jiter::new(rest).with_allow_inf_nan();
        if let Err(error) = json.next_skip() {
            self.at += error.index;
            return Err(self.flaw(match error.error_type {
                JiterErrorType::JsonError(error) => error,
                JiterErrorType::WrongType { .. } => JsonErrorType::ExpectedSomeValue,
            }));
        }
        self.at += json.current_index();
        Ok(&rest[..json.current_index()])
    }
}

/// The value of the `\u` escape at `at`, if there is one.
#[inline]
pub fn code_unit(bytes: &[u8], at: usize) -> Option<u32> {
    // A table, since no branch predictor can tell a digit from a letter in advance.
    const VALUES: [u32; 256] = {
        let (mut values, mut byte) = ([u32::MAX; 256], 0);
        while byte < 128 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value;
            }
            byte += 1;
        }
        values
    };
    let &[b'\\', b'u', a, b, c, d] = bytes.get(at..at + 6)? else { return None };
    let unit =
        [a, b, c, d].into_iter().fold(0, |unit, digit| unit << 4 | VALUES[usize::from(digit)]);
    (unit <= 0xFFFF).then_some(unit)
}
