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
    /// Python's Unicode has it.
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

pub struct PythonUnicode {
    /// The characters of Python's Unicode version; `None` if it is as new as ours.
    known: Option<Vec<ClassUnicodeRange>>,
    traits: CharTable<PythonTraits>,
}

impl PythonUnicode {
    /// For a Python that knows this version of Unicode, such as `14.0`.
    pub fn new(version: &str) -> Self {
        let age = regex_syntax::parse(&format!(r"\p{{Age={version}}}"));
        let known = age.ok().and_then(|age| match age.kind() {
            HirKind::Class(Class::Unicode(class)) => Some(class.ranges().to_vec()),
            _ => None,
        });
        Self { known, traits: CharTable::new() }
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
                    lower += &text[start..at].to_lowercase();
                    copied = at;
                }
                (start, changes) = (at + char.len_utf8(), false);
            }
        }
        (copied > 0).then(|| lower + &text[copied..])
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
        if text[start..].is_ascii() || !self.lowercase && self.accents.is_none() {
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
