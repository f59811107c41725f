//! What counts as a token: where text is cut, and how a piece is split.
//!
//! A new kind of token is a variant of [`Grammar`], with a file here. Its [`Cutter`] may cut only
//! where its `split` never looks across, which `tests.rs` checks.
//!
//! [`Cutter`]: super::page::Cutter

#![allow(unsafe_code, reason = "ASCII need not be checked as UTF-8 again")]

mod brackets;
mod emoticons;
mod pattern;
mod review;
mod sklearn;

use fearless_simd::Simd;

pub(super) use self::brackets::blank_pairs;
pub use self::pattern::PatternRules;
pub use self::sklearn::SklearnRules;
use super::normalize::normalize;
use super::page::Page;
use super::piece_cache::Padded;
use super::python::Preprocessor;
use super::{Item, Settings};

pub enum Grammar {
    /// Words, numbers, emoji and emoticons, in any script.
    Review,
    /// `CountVectorizer`'s runs of two or more word characters.
    Sklearn(SklearnRules),
    /// The matches of a user's `token_pattern`.
    Pattern(PatternRules),
    /// What whitespace separates, which [`Analyzer::for_ngrams`] turns into character n-grams.
    ///
    /// [`Analyzer::for_ngrams`]: super::Analyzer::for_ngrams
    Subwords(PatternRules),
    /// Each character. These need no pieces, so the tokenizer neither cuts nor splits.
    Characters(Preprocessor),
}

impl Grammar {
    /// Rewrites the document in `text[start..]`, for grammars that normalize it as a whole.
    #[inline]
    pub(super) fn prepare(&self, text: &mut Vec<u8>, start: usize) {
        match self {
            Self::Review | Self::Sklearn(_) => {}
            Self::Pattern(rules) | Self::Subwords(rules) => rules.prepare(text, start),
            Self::Characters(preprocessor) => preprocessor.apply(text, start),
        }
    }

    /// Finds the pieces of a page. It may change bytes of its text, but not their number.
    #[inline(always)]
    pub(super) fn cut<S: Simd>(&self, simd: S, page: &mut Page, settings: &Settings) {
        match self {
            Self::Review => review::cut(simd, page, settings),
            Self::Sklearn(rules) => rules.cut(simd, page, settings),
            Self::Pattern(rules) | Self::Subwords(rules) => page.scan(simd, settings, &mut &*rules),
            Self::Characters(_) => unreachable!("characters are not cut into pieces"),
        }
    }

    /// The piece as a word, if it is one as it stands. This spares most new pieces a `split`.
    #[inline]
    pub(super) fn plain_word<'a>(&self, piece: Padded<'a>, settings: &Settings) -> Option<&'a str> {
        match self {
            Self::Pattern(rules) => rules.whole_token(piece.bytes),
            _ => ascii_word(piece).filter(|_| !settings.squeeze),
        }
    }

    /// Whether a run of *plain* characters (see `encoder/letters.rs`) is always one word.
    pub(super) fn mixes_letters(&self, settings: &Settings) -> bool {
        !matches!(self, Self::Pattern(_)) && !settings.squeeze
    }

    /// Emits the tokens of one piece. `buffer` is scratch space.
    pub(super) fn split(
        &self,
        piece: &str,
        settings: &Settings,
        buffer: &mut String,
        emit: &mut impl FnMut(Item),
    ) {
        match self {
            Self::Review => review::split(normalize(piece, settings, buffer), settings, emit),
            Self::Sklearn(rules) => rules.split(piece, settings, buffer, emit),
            Self::Pattern(rules) | Self::Subwords(rules) => rules.split(piece, buffer, emit),
            Self::Characters(_) => unreachable!("characters are not cut into pieces"),
        }
    }

    /// The first half of [`Grammar::split`]: the text that the tokens are slices of.
    pub(super) fn normalize<'a>(
        &self,
        text: &'a str,
        settings: &Settings,
        buffer: &'a mut String,
    ) -> &'a str {
        match self {
            Self::Review => normalize(text, settings, buffer),
            Self::Sklearn(rules) => rules.normalize(text, settings, buffer),
            _ => text,
        }
    }

    /// The second half of [`Grammar::split`].
    pub(super) fn split_normalized(
        &self,
        text: &str,
        settings: &Settings,
        emit: &mut impl FnMut(Item),
    ) {
        match self {
            Self::Review => review::split(text, settings, emit),
            Self::Sklearn(rules) => rules.split_normalized(text, emit),
            _ => self.split(text, settings, &mut String::new(), emit),
        }
    }

    /// The form in which a stop word, or an entry of another list, is compared with tokens.
    pub(super) fn normalize_entry(&self, word: &str, settings: &Settings) -> String {
        match self {
            Self::Review => normalize(word.trim(), settings, &mut String::new()).to_owned(),
            // scikit-learn compares its stop words as they are given.
            _ => word.to_owned(),
        }
    }
}

/// The piece, if it is 2 to 32 digits and letters from a to z.
#[inline]
fn ascii_word(piece: Padded<'_>) -> Option<&str> {
    let length = piece.bytes.len();
    // Over all 32 bytes, which compiles to a few vector instructions.
    let others = (0..).zip(piece.start).fold(0, |others, (at, byte): (u8, &u8)| {
        let plain = (byte.wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
        others | u8::from(!plain & (at < length as u8))
    });
    // SAFETY: every byte of the piece has been seen to be ASCII.
    (others == 0 && (2..=32).contains(&length))
        .then(|| unsafe { str::from_utf8_unchecked(piece.bytes) })
}
