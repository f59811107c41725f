//! Tokens that match a Python regular expression, or that whitespace separates.
//!
//! Text is cut at the ASCII characters that no match can hold, so the expression runs only once
//! for each distinct piece.
//!
//! Rust's `\w` and `\b` are not Python's, so the expression never sees the text. Characters that it
//! cannot tell apart share a one-byte *symbol*, which is an ASCII word character if they are word
//! characters to Python. The expression is rewritten to match symbols, and `\b` is then exact.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::analyze::Item;
use crate::analyze::chars::CharTable;
use crate::analyze::page::{Cuts, Cutter, within};
use crate::analyze::python::{Preprocessor, PythonUnicode, is_space};
use crate::error::{Error, Result};

/// How a NUL is written in a piece, since the cache would take a final one for padding. With its
/// no-break space, the piece never passes for a word as it stands.
const ESCAPED_NUL: &str = "\0\u{A0}";

struct TokenPattern {
    regex: Regex,
    /// Ranges of code points: the first of each, and the symbol of each `Category` within it.
    ranges: Vec<(u32, [u8; 4])>,
    symbols: CharTable<u8>,
    /// For each symbol, a bit for each length at which a run of it is one token.
    whole_runs: Vec<OnceLock<u64>>,
}

impl TokenPattern {
    fn new(regex: &str, ranges: Vec<(u32, [u8; 4])>) -> Result<Self> {
        let regex = Regex::builder()
            .configure(Regex::config().utf8_empty(false))
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .build(regex)
            .map_err(|error| Error::Invalid(format!("token_pattern is too large: {error}")))?;
        Ok(Self {
            regex,
            ranges,
            symbols: CharTable::new(),
            whole_runs: vec![OnceLock::new(); 128],
        })
    }

    #[inline(always)]
    fn symbol(&self, char: char, unicode: &PythonUnicode) -> u8 {
        self.symbols.get(char, |char| {
            let range = self.ranges.partition_point(|range| range.0 <= char as u32) - 1;
            self.ranges[range].1[unicode.traits(char).category as usize]
        })
    }

    /// Whether `text` is a run of one symbol, such as that of all letters, and all of it a token.
    #[inline]
    fn is_whole_run(&self, text: &str, unicode: &PythonUnicode) -> bool {
        let mut symbols = text.chars().map(|char| self.symbol(char, unicode));
        let Some(first) = symbols.next() else { return false };
        let length = symbols.try_fold(1, |length, symbol| (symbol == first).then_some(length + 1));
        length.is_some_and(|length| length < 64 && self.whole_runs(first) >> length & 1 == 1)
    }

    fn split(
        &self,
        text: &str,
        unicode: &PythonUnicode,
        buffer: &mut String,
        emit: &mut impl FnMut(Item),
    ) {
        buffer.clear();
        buffer.extend(text.chars().map(|char| char::from(self.symbol(char, unicode))));
        // Matches come in order, so one walk over the text turns their places into offsets.
        let (mut chars, mut passed) = (text.chars(), 0);
        let mut offset = |place: usize| {
            if text.len() == buffer.len() || place == buffer.len() {
                return text.len() - (buffer.len() - place);
            }
            chars.by_ref().take(place - passed).for_each(drop);
            passed = place;
            text.len() - chars.as_str().len()
        };
        self.tokens(buffer.as_bytes(), |token| {
            emit(Item::Word(&text[offset(token.start)..offset(token.end)]));
        });
    }

    fn whole_runs(&self, symbol: u8) -> u64 {
        *self.whole_runs[usize::from(symbol)].get_or_init(|| {
            let mut lengths = 0;
            for length in 1..64 {
                let run = &[symbol; 64][..length];
                self.tokens(run, |token| lengths |= u64::from(token.len() == length) << length);
            }
            lengths
        })
    }

    fn tokens(&self, symbols: &[u8], mut visit: impl FnMut(Range<usize>)) {
        let mut input = regex_automata::Input::new(symbols);
        let slots = &mut [None; 4][..2 * self.regex.captures_len()];
        while input.start() < input.end() && self.regex.search_slots(&input, slots).is_some() {
            let place = |slot: usize| slots[slot].expect("the group is in every match").get();
            visit(place(slots.len() - 2)..place(slots.len() - 1));
            input.set_start(place(1));
        }
    }
}

pub struct PatternRules {
    preprocessor: Preprocessor,
    /// With no expression, a token is a run of anything but whitespace.
    pattern: Option<TokenPattern>,
    /// The ASCII characters at which text is cut. The space is among them.
    separators: Vec<RangeInclusive<u8>>,
}

impl PatternRules {
    /// `regex` matches no empty string. If it has a group, that is the token.
    pub fn new(
        preprocessor: Preprocessor,
        regex: &str,
        symbols: Vec<(u32, [u8; 4])>,
        separators: &[u8],
    ) -> Result<Self> {
        let runs = separators.chunk_by(|a, b| a + 1 == *b);
        let separators = runs.map(|run| run[0]..=run[run.len() - 1]).collect();
        Ok(Self { preprocessor, pattern: Some(TokenPattern::new(regex, symbols)?), separators })
    }

    pub fn whitespace(preprocessor: Preprocessor) -> Self {
        Self { preprocessor, pattern: None, separators: vec![b'\t'..=b'\r', 0x1C..=b' '] }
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

    /// The piece, if a quick test shows that the pattern matches all of it. Most pass.
    #[inline]
    pub(super) fn whole_token<'a>(&self, piece: &'a [u8]) -> Option<&'a str> {
        let (pattern, text) = (self.pattern.as_ref()?, str::from_utf8(piece).ok()?);
        let is_whole = pattern.is_whole_run(text, &self.preprocessor.unicode);
        (is_whole && piece.iter().all(|&byte| byte != 0)).then_some(text)
    }

    pub(super) fn split(&self, piece: &str, buffer: &mut String, emit: &mut impl FnMut(Item)) {
        let unescaped =
            piece.bytes().any(|byte| byte == 0).then(|| piece.replace(ESCAPED_NUL, "\0"));
        let text = unescaped.as_deref().unwrap_or(piece);
        if let Some(pattern) = &self.pattern {
            return pattern.split(text, &self.preprocessor.unicode, buffer, emit);
        }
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
