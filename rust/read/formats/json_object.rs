//! The top-level fields of one JSON object.
//!
//! Strings are read here, straight into the sink, and every other value is left to `jiter`. Its own
//! string decoder is several times slower on text that is not ASCII, above all as `\u` escapes,
//! and it would check for UTF-8 what the sink checks again.

use std::fmt;

use jiter::{Jiter, JiterErrorType, JsonErrorType};
use memchr::memchr3;

use super::{Key, Sink};

pub struct Flaw {
    pub at: usize,
    kind: Kind,
}

enum Kind {
    NotAnObject,
    Nested,
    Syntax(JsonErrorType),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::NotAnObject => f.write_str("expected a JSON object"),
            Kind::Nested => f.write_str("the text or the label is a list or an object"),
            Kind::Syntax(JsonErrorType::RecursionLimitExceeded) => {
                f.write_str("JSON nested past the limit of 200 levels")
            }
            Kind::Syntax(error) => write!(f, "not valid JSON ({error})"),
        }
    }
}

type Step<T = ()> = Result<T, Flaw>;

/// Gives `sink` the fields of the object that `bytes` starts with, and returns its length.
/// `offset` is that of `bytes` in the block.
pub fn object(bytes: &[u8], offset: usize, sink: &mut impl Sink) -> Step<usize> {
    let mut json = Cursor { bytes, at: 0 };
    if !json.eat(b'{') {
        return Err(Flaw { at: json.at, kind: Kind::NotAnObject });
    }
    let takes_nested = sink.takes_nested();
    let mut more = !json.eat(b'}');
    while more {
        json.expect(b'"', JsonErrorType::KeyMustBeAString)?;
        let mut unescaped = Vec::new();
        let key = json.key(&mut unescaped)?;
        json.expect(b':', JsonErrorType::ExpectedColon)?;
        let buffer = sink.field(Key::Name(key), offset + json.at);
        if json.eat(b'"') {
            match buffer {
                Some(buffer) => json.string(|piece| buffer.extend_from_slice(piece))?,
                None => json.string(|_| {})?,
            }
        } else {
            match (json.other_value()?, buffer) {
                ([b'[' | b'{', ..], Some(_)) if !takes_nested => {
                    return Err(Flaw { at: json.at, kind: Kind::Nested });
                }
                (b"null" | b"NaN" | [b'[' | b'{', ..], _) | (_, None) => {}
                (value, Some(buffer)) => buffer.extend_from_slice(value),
            }
        }
        more = json.eat(b',');
        if !more {
            json.expect(b'}', JsonErrorType::ExpectedObjectCommaOrEnd)?;
        }
    }
    Ok(json.at)
}

struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn flaw(&self, error: JsonErrorType) -> Flaw {
        Flaw { at: self.at, kind: Kind::Syntax(error) }
    }

    /// Passes white space, and then `mark` if it is next.
    #[inline]
    fn eat(&mut self, mark: u8) -> bool {
        while matches!(self.bytes.get(self.at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        let found = self.bytes.get(self.at) == Some(&mark);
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

    #[inline]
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

    /// Passes the rest of a string, and gives its text to `take` piece by piece.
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

    /// Passes a value that is not a string, and returns it as written.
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
