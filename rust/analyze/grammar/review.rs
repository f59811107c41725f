//! The tokens of every preset but `sklearn`: words, numbers, emoji, emoticons, and `!` and `?`.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use icu_properties::CodePointMapData;
use icu_properties::props::WordBreak;

use super::{brackets, emoticons};
use crate::analyze::chars::{JOINER, KEYCAP, Kind, NON_JOINER, traits};
use crate::analyze::page::{Cuts, Cutter, Page, after};
use crate::analyze::{Item, Settings, Treatment};

/// French words whose apostrophe marks no elision that a reader would still see.
const NOT_ELIDED: [&str; 4] = ["aujourd", "presqu", "prud", "quelqu"];
/// Hebrew's sign for a foreign sound or an abbreviation, which may end a word.
const GERESH: char = '׳';

/// Finds the pieces of a page, and leaves in them only the runs of brackets that are faces.
#[inline(always)]
pub fn cut<S: Simd>(simd: S, page: &mut Page, settings: &Settings) {
    let mut cutter = ReviewCutter::default();
    page.scan(simd, settings, &mut cutter);
    if cutter.doubled_brackets != 0 && settings.brackets {
        page.documents().for_each(brackets::blank_pairs);
    }
}

/// Cuts at spaces, and cuts off the punctuation that most often clings to a word.
#[derive(Default)]
struct ReviewCutter {
    // The masks of the previous block.
    inside: u64,
    letter: u64,
    non_ascii: u64,
    /// The bytes that are a piece by themselves.
    single: u64,
    /// Not 0 once two equal brackets have been seen in a row.
    doubled_brackets: u64,
}

impl Cutter for ReviewCutter {
    #[inline(always)]
    fn cut<S: Simd>(&mut self, block: u8x64<S>, letters: mask8x64<S>, next: u8) -> Cuts {
        let (letter, non_ascii) = (letters.to_bitmask(), block.simd_ge(0x80).to_bitmask());
        let line_break = (block.simd_eq(b'\n') | block.simd_eq(b'\r')).to_bitmask();
        // Hebrew writes a quotation mark inside its abbreviations.
        let quote = block.simd_eq(b'"').to_bitmask() & !after(non_ascii, self.non_ascii);
        let blank = block.simd_le(b' ').to_bitmask() | quote;
        let inside = !blank | line_break;
        let stop = (block.simd_eq(b'.') | block.simd_eq(b',')).to_bitmask();
        let link = (block.simd_eq(b'-') | block.simd_eq(b'/')).to_bitmask();
        let (open, close) = (block.simd_eq(b'(').to_bitmask(), block.simd_eq(b')').to_bitmask());
        let shout = (block.simd_eq(b'!') | block.simd_eq(b'?')).to_bitmask();
        let after_letter = after(letter, self.letter);
        let before_blank = blank >> 1 | u64::from(next <= b' ') << 63;
        let single = line_break
            | stop & (after_letter | before_blank)
            | link & after_letter
            | open & !after(inside, self.inside) & letter >> 1;
        let forced = single | after(single, self.single) | (shout | close) & after_letter;
        let doubled = |mask: u64, byte| mask & (mask >> 1 | u64::from(next == byte) << 63);
        let doubled_brackets = self.doubled_brackets | doubled(open, b'(') | doubled(close, b')');
        *self = Self { inside, letter, non_ascii, single, doubled_brackets };
        Cuts { inside, forced }
    }
}

/// Emits the tokens of normalized text.
pub fn split(text: &str, settings: &Settings, emit: &mut impl FnMut(Item)) {
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let kind = kind_of(first, settings);
        let length = if let Some(length) = emoji(rest, first, kind) {
            if settings.emoji {
                emit(Item::Symbol(&rest[..length]));
            }
            length
        } else if matches!(kind, Kind::Letter | Kind::Unspaced) {
            let length =
                if kind == Kind::Letter { word(rest, settings) } else { with_marks(rest, first) };
            emit(Item::Word(&rest[..length]));
            length
        } else if let Some((length, label)) = emoticons::find(text.as_bytes(), at)
            .or_else(|| emoticons::bracket_run(rest.as_bytes()).filter(|_| settings.brackets))
        {
            match settings.emoticons {
                Treatment::Keep => emit(Item::Symbol(&rest[..length])),
                Treatment::Label => emit(Item::Symbol(label)),
                Treatment::Drop => {}
            }
            length
        } else {
            punctuation(rest, kind, settings, emit).max(first.len_utf8())
        };
        at += length;
    }
}

#[inline(always)]
fn kind_of(char: char, settings: &Settings) -> Kind {
    if settings.syllables && is_hangul(char) { Kind::Unspaced } else { traits(char).kind }
}

/// The syllables, and the lone letters that reviewers write as in ㅋㅋ and ㅠㅠ.
#[inline(always)]
fn is_hangul(char: char) -> bool {
    matches!(char, '가'..='힣' | 'ㄱ'..='ㅣ')
}

fn is_hebrew(char: char) -> bool {
    CodePointMapData::<WordBreak>::new().get(char) == WordBreak::HebrewLetter
}

/// Emits what the punctuation at the start of `text` stands for. Returns how many `!` and `?` it
/// starts with.
fn punctuation(text: &str, kind: Kind, settings: &Settings, emit: &mut impl FnMut(Item)) -> usize {
    let run = text.bytes().take_while(|byte| matches!(byte, b'!' | b'?')).count();
    if run > 0 && settings.punctuation {
        emit(Item::Symbol(&text[..run]));
    }
    if matches!(kind, Kind::SentenceEnd | Kind::ClauseEnd) {
        emit(Item::ClauseEnd);
    }
    if kind == Kind::SentenceEnd && settings.sentences {
        emit(Item::Break);
    }
    run
}

/// The length of the word that `text` starts with.
fn word(text: &str, settings: &Settings) -> usize {
    let mut previous = ' ';
    for (at, char) in text.char_indices() {
        let after = || &text[at + char.len_utf8()..];
        let is_word_so_far = |word: &&str| text[..at].eq_ignore_ascii_case(word);
        let continues = match (kind_of(char, settings), char) {
            (Kind::Letter, '0'..='9') => !after().starts_with(KEYCAP),
            (Kind::Letter | Kind::Mark, _) | (_, GERESH) => true,
            (_, '\'') if settings.elision && !NOT_ELIDED.iter().any(is_word_so_far) => false,
            (_, '\'' | '_' | JOINER | NON_JOINER) => starts_word(after(), settings, |_| true),
            // Decimals, thousands and ratings.
            (_, '.' | ',' | '/' | '٫' | '٬' | '⁄') => {
                previous.is_numeric() && starts_word(after(), settings, |next| next.is_numeric())
            }
            // Korean uses the middle dot as a comma.
            (Kind::MidLetter, _) => {
                let joins = |char: &char| !char.is_numeric() && !is_hangul(*char);
                joins(&previous) && starts_word(after(), settings, joins)
            }
            (_, '"') => is_hebrew(previous) && after().starts_with(is_hebrew),
            _ => false,
        };
        if !continues {
            return at;
        }
        previous = char;
    }
    text.len()
}

fn starts_word(text: &str, settings: &Settings, wanted: impl Fn(&char) -> bool) -> bool {
    text.chars().next().filter(wanted).is_some_and(|first| {
        let kind = kind_of(first, settings);
        kind == Kind::Letter && emoji(text, first, kind).is_none()
    })
}

/// The length of the first character and the combining marks after it.
fn with_marks(text: &str, first: char) -> usize {
    let rest = text[first.len_utf8()..].trim_start_matches(|char| traits(char).kind == Kind::Mark);
    text.len() - rest.len()
}

/// The length of the emoji sequence that `text` starts with.
#[inline]
fn emoji(text: &str, first: char, kind: Kind) -> Option<usize> {
    let is = |wanted: Kind| move |char| traits(char).kind == wanted;
    let mut rest = &text[first.len_utf8()..];
    match (kind, first) {
        (_, '0'..='9' | '#' | '*') => rest = rest.strip_prefix(KEYCAP)?,
        (Kind::Region, _) => rest = rest.strip_prefix(is(Kind::Region)).unwrap_or(rest),
        (Kind::Emoji | Kind::SkinTone, _) => loop {
            rest = rest.strip_prefix(is(Kind::SkinTone)).unwrap_or(rest);
            rest = rest.trim_start_matches(is(Kind::Tag));
            match rest.strip_prefix(JOINER).and_then(|rest| rest.strip_prefix(is(Kind::Emoji))) {
                Some(joined) => rest = joined,
                None => break,
            }
        },
        _ => return None,
    }
    Some(text.len() - rest.len())
}
