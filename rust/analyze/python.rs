//! Text as Python sees it: `\w`, `\d`, `\s`, `str.lower`, and scikit-learn's `strip_accents`.
//!
//! Our Unicode is newer than most Pythons', and must find no letter where Python finds none.

use std::sync::Arc;

use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;
use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};
use unicode_normalization::char::{canonical_combining_class, decompose_compatible};

use super::chars::{CharTable, is_letter_or_number};

/// Which of `\d`, `\w` and `\s` match a character. `\w` matches digits too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Category {
    Digit,
    Letter,
    Space,
    Other,
}

#[derive(Clone, Copy)]
pub struct PythonTraits {
    pub category: Category,
    /// Python's version of Unicode has the character.
    pub known: bool,
    pub has_lower: bool,
    /// NFKD changes it, or it is a combining mark.
    accented: bool,
}

impl PythonTraits {
    #[inline(always)]
    pub fn is_word(self) -> bool {
        matches!(self.category, Category::Digit | Category::Letter)
    }
}

/// Characters whose effect on a neighbouring Σ changed in some version of Unicode, each with one that
/// still has the old effect.
const RECLASSIFIED: [(f32, char, &str); 2] = [(16.0, '\u{1171E}', "'"), (17.0, 'ʕ', "a")];

pub struct PythonUnicode {
    /// The characters of Python's Unicode version; `None` if it is as new as ours.
    known: Option<Vec<ClassUnicodeRange>>,
    traits: CharTable<PythonTraits>,
    /// Those of [`RECLASSIFIED`] that Python still sees in the old way, and their stand-ins.
    stand_ins: Vec<(char, &'static str)>,
}

impl PythonUnicode {
    /// For a Python that knows this version of Unicode, such as `14.0`.
    pub fn new(version: &str) -> Self {
        let age = regex_syntax::parse(&format!(r"\p{{Age={version}}}"));
        let known = age.ok().and_then(|age| match age.kind() {
            HirKind::Class(Class::Unicode(class)) => Some(class.ranges().to_vec()),
            _ => None,
        });
        let is_older = |changed| version.parse().is_ok_and(|version: f32| version < changed);
        let stand_ins = RECLASSIFIED.into_iter().filter(|entry| is_older(entry.0));
        let stand_ins = stand_ins.map(|(_, char, stand_in)| (char, stand_in)).collect();
        Self { known, traits: CharTable::new(), stand_ins }
    }

    #[inline]
    pub(super) fn traits(&self, char: char) -> PythonTraits {
        self.traits.get(char, |char| {
            let known = self.known.as_ref().is_none_or(|ranges| {
                let range = ranges.get(ranges.partition_point(|range| range.end() < char));
                range.is_some_and(|range| range.start() <= char)
            });
            let mut accented = canonical_combining_class(char) != 0;
            decompose_compatible(char, |part| accented |= part != char);
            PythonTraits {
                category: if known { category(char) } else { Category::Other },
                known,
                has_lower: known && !char.to_lowercase().eq([char]),
                accented: known && accented,
            }
        })
    }

    /// `str.lower`, or `None` if it changes nothing.
    pub(super) fn lowercase(&self, text: &str) -> Option<String> {
        let (mut lower, mut copied, mut start, mut changes) = (String::new(), 0, 0, false);
        // Σ depends on its neighbours, but on none past a space or an unknown character.
        for (at, char) in text.char_indices().chain([(text.len(), ' ')]) {
            let traits = self.traits(char);
            changes |= traits.has_lower;
            if char == ' ' || !traits.known {
                if changes {
                    lower += &text[copied..start];
                    lower += &self.lowercase_word(&text[start..at]);
                    copied = at;
                }
                (start, changes) = (at + char.len_utf8(), false);
            }
        }
        (copied > 0).then(|| lower + &text[copied..])
    }

    fn lowercase_word(&self, word: &str) -> String {
        if !self.stand_ins.iter().any(|&(char, _)| word.contains(char)) {
            return word.to_lowercase();
        }
        let replace = |word: String, &(char, stand_in): &(char, &str)| word.replace(char, stand_in);
        let as_before = self.stand_ins.iter().fold(word.to_owned(), replace).to_lowercase();
        let mut sigmas = as_before.chars().filter(|&char| is_small_sigma(char));
        let lower = word.to_lowercase();
        lower
            .chars()
            .filter_map(|char| if is_small_sigma(char) { sigmas.next() } else { Some(char) })
            .collect()
    }

    fn strip_accents(&self, text: &str, accents: Accents) -> String {
        let mut stripped = String::with_capacity(text.len());
        let mut keep = |char: char, is_mark: bool| {
            if char.is_ascii() || accents == Accents::Unicode && !is_mark {
                stripped.push(char);
            }
        };
        for char in text.chars() {
            if self.traits(char).accented {
                decompose_compatible(char, |part| keep(part, canonical_combining_class(part) != 0));
            } else {
                keep(char, false);
            }
        }
        stripped
    }
}

fn is_small_sigma(char: char) -> bool {
    matches!(char, 'σ' | 'ς')
}

/// False for ASCII and small Latin-1 letters, and for most scripts without case, such as Arabic,
/// Hindi, Chinese and Korean.
fn may_have_capitals(text: &[u8]) -> bool {
    // With no branch, so that the compiler tests a whole vector at a time.
    let pairs = text.iter().zip(text.get(1..).unwrap_or_default());
    pairs.fold(false, |any, (&first, &second)| {
        let within = |low: u8, high: u8| first.wrapping_sub(low) <= high - low;
        let is_cased = within(0xC4, 0xD5) | (first == 0xE1) | within(0xEF, 0xF0);
        let is_cased = is_cased | (first == 0xC3) & (second < 0x9F);
        // Curly quotes and dashes come just before U+2100, and Hangul starts at U+AC00.
        any | is_cased | (first == 0xE2) & (second >= 0x84) | (first == 0xEA) & (second < 0xB0)
    })
}

/// Python's `\s`.
#[inline(always)]
pub fn is_space(char: char) -> bool {
    // A look-up in a mask, since a branch at every space could not be predicted.
    const ASCII: u64 = 0b11111 << b'\t' | 0b11111 << 0x1C;
    if char.is_ascii() { ASCII >> (char as u32).min(63) & 1 == 1 } else { char.is_whitespace() }
}

fn category(char: char) -> Category {
    match CodePointMapData::<GeneralCategory>::new().get(char) {
        GeneralCategory::DecimalNumber => Category::Digit,
        _ if char == '_' || is_letter_or_number(char) => Category::Letter,
        _ if is_space(char) => Category::Space,
        _ => Category::Other,
    }
}

/// scikit-learn's two ways to strip accents, both after NFKD.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accents {
    /// Drops the combining marks.
    Unicode,
    /// Drops all but ASCII.
    Ascii,
}

/// What scikit-learn does to a whole document before it looks for tokens.
pub struct Preprocessor {
    pub unicode: Arc<PythonUnicode>,
    pub lowercase: bool,
    pub accents: Option<Accents>,
}

impl Preprocessor {
    /// Rewrites `text[start..]`. Markers, which are not UTF-8, stay where they are.
    pub(super) fn apply(&self, text: &mut Vec<u8>, start: usize) {
        if self.lowercase {
            text[start..].make_ascii_lowercase();
        }
        let lowers = || self.lowercase && may_have_capitals(&text[start..]);
        if text[start..].is_ascii() || self.accents.is_none() && !lowers() {
            return;
        }
        for chunk in text.split_off(start).utf8_chunks() {
            let lower = self.lowercase.then(|| self.unicode.lowercase(chunk.valid())).flatten();
            let lower = lower.as_deref().unwrap_or(chunk.valid());
            let stripped = self.accents.map(|accents| self.unicode.strip_accents(lower, accents));
            text.extend_from_slice(stripped.as_deref().unwrap_or(lower).as_bytes());
            text.extend_from_slice(chunk.invalid());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_capital_is_overlooked() {
        let mut capitals = ('\u{80}'..=char::MAX).filter(|&char| !char.to_lowercase().eq([char]));
        assert!(capitals.all(|char| super::may_have_capitals(char.to_string().as_bytes())));
    }
}
