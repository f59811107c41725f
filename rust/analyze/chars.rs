//! The Unicode properties that the rules need, gathered so that one lookup gives them all.

use std::sync::{LazyLock, OnceLock};

use icu_properties::props::{
    DefaultIgnorableCodePoint, EmojiModifier, ExtendedPictographic, GeneralCategory,
    GeneralCategoryGroup, Ideographic, LineBreak, RegionalIndicator, Script, SentenceTerminal,
    WordBreak,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::char::{canonical_combining_class, decompose_compatible};
use unicode_normalization::{IsNormalized, is_nfc_quick};

pub const JOINER: char = '\u{200D}';
pub const NON_JOINER: char = '\u{200C}';
pub const KEYCAP: char = '\u{20E3}';

type CharPage<T> = Box<[OnceLock<T>; 256]>;

/// A property of every character, worked out when it is first needed.
pub struct CharTable<T>(Box<[OnceLock<CharPage<T>>]>);

impl<T: Copy> CharTable<T> {
    pub fn new() -> Self {
        Self((0..=char::MAX as usize >> 8).map(|_| OnceLock::new()).collect())
    }

    #[inline(always)]
    pub fn get(&self, char: char, property: impl Fn(char) -> T) -> T {
        let page =
            self.0[char as usize >> 8].get_or_init(|| Box::new([const { OnceLock::new() }; _]));
        *page[char as usize & 0xFF].get_or_init(|| property(char))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A letter or digit of a script that puts spaces between words.
    Letter,
    /// A letter or digit of a script without spaces between words.
    Unspaced,
    Mark,
    /// Punctuation that UAX 29 keeps between two letters, as in `col·lecció` and `צה״ל`.
    MidLetter,
    Emoji,
    SkinTone,
    /// Half of a flag.
    Region,
    /// Spells out a region's flag after 🏴.
    Tag,
    SentenceEnd,
    ClauseEnd,
    /// Changes only how its neighbours are drawn, like a variation selector or a soft hyphen.
    Invisible,
    Other,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub kind: Kind,
    /// No step of normalization changes it, or composes it with the character before.
    pub inert: bool,
    /// NFC sorts adjacent marks by this class. It is 0 for a character that never moves.
    pub combining_class: u8,
}

#[inline(always)]
pub fn traits(char: char) -> Traits {
    static TABLE: LazyLock<CharTable<Traits>> = LazyLock::new(CharTable::new);
    TABLE.get(char, |char| {
        let kind = kind(char);
        let inert = kind != Kind::Invisible
            && plain_form(char) == char
            && usual_width(char) == char
            && char.to_lowercase().eq([char])
            && is_nfc_quick([char].into_iter()) == IsNormalized::Yes;
        Traits { kind, inert, combining_class: canonical_combining_class(char) }
    })
}

/// The ASCII mark that `char` stands for, so that `won’t` is `won't` and `！` is `!`.
pub fn plain_form(char: char) -> char {
    match char {
        '’' | '‘' | 'ʼ' | '´' | '`' | '＇' => '\'',
        '！' => '!',
        '？' | '؟' => '?',
        other => other,
    }
}

/// The usual form of a full-width letter or digit, of a mark within a word or a number, or of
/// half-width katakana. Other full-width marks stay, or Chinese `备注：（` would end in a frown.
pub fn usual_width(char: char) -> char {
    let mut usual = char;
    if matches!(char, '．'..='９' | 'Ａ'..='Ｚ' | '＿' | 'ａ'..='ｚ' | '｡'..='ﾟ') {
        decompose_compatible(char, |only| usual = only);
    }
    usual
}

/// What Lucene's `ArabicNormalizer` makes of `char`. It drops the vowel marks.
pub fn arabic_form(char: char) -> Option<char> {
    match char {
        // Alef with a madda or a hamza.
        '\u{622}' | '\u{623}' | '\u{625}' => Some('\u{627}'),
        // Alef maksura becomes yeh, and teh marbuta becomes heh.
        '\u{649}' => Some('\u{64A}'),
        '\u{629}' => Some('\u{647}'),
        '\u{64B}'..='\u{652}' => None,
        other => Some(other),
    }
}

pub fn is_letter_or_number(char: char) -> bool {
    let group = GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number);
    group.contains(CodePointMapData::<GeneralCategory>::new().get(char))
}

fn kind(char: char) -> Kind {
    let category = CodePointMapData::<GeneralCategory>::new().get(char);
    let word_break = CodePointMapData::<WordBreak>::new().get(char);
    match char {
        '\n' | '\r' | '…' | '\u{2028}' | '\u{2029}' => Kind::SentenceEnd,
        ',' | ';' | ':' | '，' | '；' | '：' | '、' | '،' | '؛' => Kind::ClauseEnd,
        JOINER | NON_JOINER | '\u{200B}' | '\u{FFFC}' | '\u{FFFD}' => Kind::Other,
        // Arabic's tatweel and its like in N'Ko and Mongolian only stretch a word.
        '\u{640}' | '\u{7FA}' | '\u{180A}' => Kind::Invisible,
        '\u{E0020}'..='\u{E007F}' => Kind::Tag,
        _ if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(char) => Kind::Invisible,
        _ if CodePointSetData::new::<RegionalIndicator>().contains(char) => Kind::Region,
        _ if CodePointSetData::new::<EmojiModifier>().contains(char) => Kind::SkinTone,
        _ if CodePointSetData::new::<ExtendedPictographic>().contains(char) => Kind::Emoji,
        // Stars and hearts such as ★ and ♡ are no emoji, but reviewers use them alike.
        '\u{2600}'..='\u{27BF}' if category == GeneralCategory::OtherSymbol => Kind::Emoji,
        _ if GeneralCategoryGroup::Mark.contains(category) => Kind::Mark,
        _ if is_letter_or_number(char) && is_unspaced(char) => Kind::Unspaced,
        _ if is_letter_or_number(char) => Kind::Letter,
        _ if CodePointSetData::new::<SentenceTerminal>().contains(char) => Kind::SentenceEnd,
        _ if matches!(word_break, WordBreak::MidLetter | WordBreak::ALetter) => Kind::MidLetter,
        _ => Kind::Other,
    }
}

fn is_unspaced(char: char) -> bool {
    let script = CodePointMapData::<Script>::new().get(char);
    matches!(script, Script::Han | Script::Hiragana | Script::Katakana)
        // Kana's length and voicing signs belong to no single script.
        || matches!(char, 'ー' | 'ｰ' | 'ﾞ' | 'ﾟ')
        || CodePointSetData::new::<Ideographic>().contains(char)
        // Thai, Lao, Khmer and Burmese.
        || CodePointMapData::<LineBreak>::new().get(char) == LineBreak::ComplexContext
}
