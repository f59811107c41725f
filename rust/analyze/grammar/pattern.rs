//! Tokens that match a Python regular expression, or that whitespace separates.
//!
//! Text is cut at the ASCII characters that no match can hold, so the expression runs only once
//! for each distinct piece.
//!
//! Rust's `\w` and `\b` are not Python's, so the expression never sees the text. Characters that it
//! cannot tell apart share a one-byte *symbol*, which is an ASCII word character if they are word
//! characters to Python. The expression is rewritten to match symbols, and `\b` is then exact.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

use crate::analyze::Item;
use crate::analyze::page::{Cuts, Cutter, within};
use crate::analyze::python::{Preprocessor, is_space};

/// How a NUL is written in a piece, since the cache would take a final one for padding.
const ESCAPED_NUL: &str = "\0\u{80}";

pub struct PatternRules {
    preprocessor: Preprocessor,
    /// The ASCII characters at which text is cut. The space is among them.
    separators: Vec<RangeInclusive<u8>>,
}

impl PatternRules {
    pub fn whitespace(preprocessor: Preprocessor) -> Self {
        Self { preprocessor, separators: vec![b'\t'..=b'\r', 0x1C..=b' '] }
    }

    /// Rewrites the document in `text[start..]`.
    pub(super) fn prepare(&self, text: &mut Vec<u8>, start: usize) {
        self.preprocessor.apply(text, start);
        if !self.separators[0].contains(&0) && memchr::memchr(0, &text[start..]).is_some() {
            let document = text.split_off(start);
            let parts: Vec<_> = document.split(|&byte| byte == 0).collect();
            text.extend(parts.join(ESCAPED_NUL.as_bytes()));
        }
    }

    pub(super) fn split(&self, piece: &str, _: &mut String, emit: &mut impl FnMut(Item)) {
        let unescaped =
            piece.bytes().any(|byte| byte == 0).then(|| piece.replace(ESCAPED_NUL, "\0"));
        let text = unescaped.as_deref().unwrap_or(piece);
        text.split(is_space)
            .filter(|word| !word.is_empty())
            .for_each(|word| emit(Item::Word(word)));
    }
}

impl Cutter for &PatternRules {
    #[inline(always)]
    fn cut<S: Simd>(&mut self, block: u8x64<S>, _: mask8x64<S>, _: u8) -> Cuts {
        let mut outside = block.simd_eq(b' ');
        for range in &self.separators {
            outside |= within(block, *range.start(), *range.end());
        }
        Cuts { inside: !outside.to_bitmask(), forced: 0 }
    }
}
