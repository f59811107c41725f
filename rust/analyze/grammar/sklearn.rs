//! `CountVectorizer`'s tokens: `str.lower`, then runs of two or more of Python's `\w`.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use memchr::memmem;

use crate::analyze::page::{Cuts, Cutter, Page, within};
use crate::analyze::python::PythonUnicode;
use crate::analyze::{Item, Settings, normalize};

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

pub struct SklearnRules(pub Arc<PythonUnicode>);

impl SklearnRules {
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
        let lower = self.0.lowercase(&String::from_utf8_lossy(text)).unwrap_or_default();
        let mut sigmas = lower.matches(['σ', 'ς']);
        for at in 0..text.len() - 1 {
            if ["Σ", "σ", "ς"].iter().any(|sigma| text[at..].starts_with(sigma.as_bytes())) {
                let sigma = sigmas.next().expect("each sigma is lowered to a sigma");
                text[at..at + 2].copy_from_slice(sigma.as_bytes());
            }
        }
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
            let traits = self.0.traits(char);
            (traits.is_word() & !traits.has_lower).then_some(length + 1)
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
        let lower = settings.lowercase.then(|| self.0.lowercase(text)).flatten();
        if lower.is_none() && !settings.squeeze {
            return text;
        }
        *buffer = lower.unwrap_or_else(|| text.to_owned());
        if settings.squeeze {
            normalize::squeeze(buffer);
        }
        buffer
    }

    #[inline]
    pub(super) fn split_normalized(&self, text: &str, emit: &mut impl FnMut(Item)) {
        for word in text.split(|char| !self.0.traits(char).is_word()) {
            if word.chars().nth(1).is_some() {
                emit(Item::Word(word));
            }
        }
    }
}
