//! Tells quickly that a new piece beyond ASCII is one word as it stands, as most are.
//!
//! Such a piece is two or more *plain* characters: letters and digits that no rule changes or cuts
//! at. The grammar is asked about each character once.

#![allow(unsafe_code, reason = "decoded text need not be checked as UTF-8 again")]

use crate::analyze::normalize::composes;
use crate::analyze::{Analyzer, Item};

/// Only the characters of up to three bytes are known here.
const CHARACTERS: usize = 1 << 16;

#[derive(Default)]
pub struct Letters {
    /// Two bit sets of characters: those already checked, and those found plain.
    asked: Vec<u64>,
    plain: Vec<u64>,
}

impl Letters {
    /// The piece, if it is two or more plain characters.
    #[inline]
    pub fn word<'a>(&mut self, analyzer: &Analyzer, piece: &'a [u8]) -> Option<&'a str> {
        let (mut rest, mut length) = (piece, 0);
        while !rest.is_empty() {
            let code;
            (code, rest) = decode(rest)?;
            if !has(&self.plain, code) && (has(&self.asked, code) || !self.ask(analyzer, code)) {
                return None;
            }
            length += 1;
        }
        // SAFETY: each character was decoded from its shortest form, and no surrogate is plain.
        (length > 1).then(|| unsafe { str::from_utf8_unchecked(piece) })
    }

    #[cold]
    fn ask(&mut self, analyzer: &Analyzer, code: usize) -> bool {
        self.asked.resize(CHARACTERS / 64, 0);
        self.plain.resize(CHARACTERS / 64, 0);
        let plain = char::from_u32(code as u32).is_some_and(|char| is_plain(analyzer, char));
        self.asked[code / 64] |= 1 << (code % 64);
        self.plain[code / 64] |= u64::from(plain) << (code % 64);
        plain
    }
}

#[inline(always)]
fn has(set: &[u64], code: usize) -> bool {
    set.get(code / 64).is_some_and(|bits| bits >> (code % 64) & 1 == 1)
}

/// The first character's code and the bytes after it, if it has up to three bytes and is valid.
#[inline(always)]
fn decode(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let low = |byte: u8| usize::from(byte & 0x3F);
    match *bytes {
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ref rest @ ..] => {
            let code = usize::from(a & 0xF) << 12 | low(b) << 6 | low(c);
            (code >= 0x800).then_some((code, rest))
        }
        [a @ 0xC2..=0xDF, b @ 0x80..=0xBF, ref rest @ ..] => Some((low(a) << 6 | low(b), rest)),
        [a @ ..0x80, ref rest @ ..] => Some((a.into(), rest)),
        _ => None,
    }
}

/// Whether the grammar takes `char`, doubled, as one unchanged word, and NFC leaves `char` alone.
fn is_plain(analyzer: &Analyzer, char: char) -> bool {
    let Analyzer { grammar, settings, .. } = analyzer;
    if !grammar.mixes_letters(settings) || composes(char) {
        return false;
    }
    let (twice, mut is_word) = (String::from_iter([char; 2]), false);
    grammar.split(&twice, settings, &mut String::new(), &mut |item| {
        is_word |= item == Item::Word(&twice);
    });
    is_word
}
