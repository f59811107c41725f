//! `CountVectorizer`'s tokens: `str.lower`, then runs of two or more of Python's `\w`.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use memchr::memmem;
use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

use crate::analyze::chars::{CharTable, is_letter_or_number};
use crate::analyze::page::{Cuts, Cutter, Page, within};
use crate::analyze::{Item, Settings, normalize};

#[derive(Clone, Copy)]
struct PythonTraits {
    /// Python's Unicode has it. Ours is newer, and must not find letters where Python finds none.
    known: bool,
    word: bool,
    has_lower: bool,
}

/// Cuts at every ASCII character that is not a word character.
#[derive(Default)]
struct WordCutter {
    /// Not 0 once a byte has been seen that starts a Greek capital.
    greek: u64,
}

impl Cutter for WordCutter {
    #[inline(always)]
    fn cut<S: Simd>(&mut self, block: u8x64<S>, letters: mask8x64<S>, _: u8) -> Cuts {
        self.greek |= block.simd_eq(0xCE).to_bitmask();
        let word = letters | within(block, b'0', b'9') | block.simd_eq(b'_');
        Cuts { inside: (word | block.simd_ge(0x80)).to_bitmask(), forced: 0 }
    }
}

pub struct SklearnRules {
    /// The characters of Python's Unicode version; `None` if it is as new as ours.
    known: Option<Vec<ClassUnicodeRange>>,
    traits: CharTable<PythonTraits>,
}

impl SklearnRules {
    /// As scikit-learn runs in a Python that knows this version of Unicode, such as `14.0`.
    pub fn new(unicode: &str) -> Self {
        let age = regex_syntax::parse(&format!(r"\p{{Age={unicode}}}"));
        let known = age.ok().and_then(|age| match age.kind() {
            HirKind::Class(Class::Unicode(class)) => Some(class.ranges().to_vec()),
            _ => None,
        });
        Self { known, traits: CharTable::new() }
    }

    #[inline]
    fn traits(&self, char: char) -> PythonTraits {
        self.traits.get(char, |char| {
            let known = self.known.as_ref().is_none_or(|ranges| {
                let range = ranges.get(ranges.partition_point(|range| range.end() < char));
                range.is_some_and(|range| range.start() <= char)
            });
            let word = known && (char == '_' || is_letter_or_number(char));
            let has_lower = known && !char.to_lowercase().eq([char]);
            PythonTraits { known, word, has_lower }
        })
    }

    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, simd: S, page: &mut Page, settings: &Settings) {
        let mut cutter = WordCutter::default();
        page.scan(simd, settings, &mut cutter);
        let text = &mut page.text;
        if cutter.greek != 0 && settings.lowercase && memmem::find(text, "Σ".as_bytes()).is_some()
        {
            self.lower_sigmas(text);
        }
    }

    /// Σ becomes ς at the end of a word, and otherwise σ. Python decides by looking past
    /// punctuation, and so past the end of a piece. All three take two bytes.
    fn lower_sigmas(&self, text: &mut [u8]) {
        let lower: String = text.utf8_chunks().map(|chunk| self.lowercase(chunk.valid())).collect();
        let mut sigmas = lower.matches(['σ', 'ς']);
        for at in 0..text.len() - 1 {
            if ["Σ", "σ", "ς"].iter().any(|sigma| text[at..].starts_with(sigma.as_bytes())) {
                let sigma = sigmas.next().expect("each sigma is lowered to a sigma");
                text[at..at + 2].copy_from_slice(sigma.as_bytes());
            }
        }
    }

    /// Python's `str.lower`.
    fn lowercase(&self, text: &str) -> String {
        text.replace(|char| !self.traits(char).known, "\u{FFFD}").to_lowercase()
    }

    pub(super) fn split(
        &self,
        piece: &str,
        settings: &Settings,
        buffer: &mut String,
        emit: &mut impl FnMut(Item),
    ) {
        // Nearly every piece is one word as it stands, which one pass can tell.
        let as_it_stands = |length: usize, char| {
            let traits = self.traits(char);
            (traits.word & !traits.has_lower).then_some(length + 1)
        };
        if !settings.squeeze && piece.chars().try_fold(0, as_it_stands) > Some(1) {
            return emit(Item::Word(piece));
        }
        self.split_normalized(self.normalize(piece, settings, buffer), emit);
    }

    #[inline]
    pub(super) fn normalize<'a>(
        &self,
        text: &'a str,
        settings: &Settings,
        buffer: &'a mut String,
    ) -> &'a str {
        let changes = |traits: PythonTraits| traits.has_lower || !traits.known;
        let lower = settings.lowercase && text.chars().any(|char| changes(self.traits(char)));
        if !lower && !settings.squeeze {
            return text;
        }
        *buffer = if lower { self.lowercase(text) } else { text.to_owned() };
        if settings.squeeze {
            normalize::squeeze(buffer);
        }
        buffer
    }

    #[inline]
    pub(super) fn split_normalized(&self, text: &str, emit: &mut impl FnMut(Item)) {
        for word in text.split(|char| !self.traits(char).word) {
            if word.chars().nth(1).is_some() {
                emit(Item::Word(word));
            }
        }
    }
}
