//! One spelling for text that reads the same: case, composition, quotes and lengthening.

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::Settings;
use super::chars::{Kind, plain_form, traits};

const DOT_ABOVE: char = '\u{307}';

/// `text` in its normal form, in place if it already is and otherwise in `buffer`.
pub fn normalize<'a>(text: &'a str, settings: &Settings, buffer: &'a mut String) -> &'a str {
    if is_normal(text) && !(settings.squeeze && is_lengthened(text)) {
        return text;
    }
    buffer.clear();
    buffer
        .extend(text.chars().filter(|&char| traits(char).kind != Kind::Invisible).map(plain_form));
    if !is_normal(buffer) {
        // Composed before casing, so that Turkish Î is not taken for I, and again after it.
        compose(buffer, settings);
        if settings.lowercase && buffer.chars().any(|char| char == DOT_ABOVE || has_lower(char)) {
            *buffer = lowercase(buffer, settings.turkish);
            compose(buffer, settings);
        }
    }
    if settings.squeeze {
        squeeze(buffer);
    }
    buffer
}

/// Whether nothing that is done to `char` can join it to the characters before it.
pub fn starts_cluster(char: char) -> bool {
    let mut first = None;
    decompose_canonical(char, |part| first = first.or(Some(part)));
    traits(char).kind != Kind::Invisible
        && first.is_some_and(|first| {
            canonical_combining_class(first) == 0
                && is_nfc_quick([first].into_iter()) == IsNormalized::Yes
        })
}

fn is_normal(text: &str) -> bool {
    let mut previous = 0;
    text.chars().map(traits).all(|traits| {
        let class = traits.combining_class;
        traits.inert & (std::mem::replace(&mut previous, class) <= class || class == 0)
    })
}

fn has_lower(char: char) -> bool {
    let traits = traits(char);
    !traits.inert && traits.kind != Kind::Mark && !char.to_lowercase().eq([char])
}

fn compose(text: &mut String, settings: &Settings) {
    if settings.nfc && is_nfc_quick(text.chars()) != IsNormalized::Yes {
        *text = text.nfc().collect();
    }
}

fn lowercase(text: &str, turkish: bool) -> String {
    let is_letter = |char: Option<char>| char.is_some_and(|char| traits(char).kind == Kind::Letter);
    let mut lower = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(char) = chars.next() {
        match char {
            'I' if turkish && chars.peek() != Some(&DOT_ABOVE) => lower.push('ı'),
            // Unicode would keep the dot as a mark, and İYİ would then differ from iyi.
            'İ' => lower.push('i'),
            DOT_ABOVE if lower.ends_with('i') => {}
            'Σ' if is_letter(lower.chars().next_back()) && !is_letter(chars.peek().copied()) => {
                lower.push('ς');
            }
            _ if has_lower(char) => lower.extend(char.to_lowercase()),
            _ => lower.push(char),
        }
    }
    lower
}

/// A function that takes each character in turn, and tells how often it has now come in a row.
/// A digit always gives 1.
fn runs() -> impl FnMut(char) -> usize {
    let (mut previous, mut length) = (None, 0);
    move |char| {
        length = if previous == Some(char) && !char.is_numeric() { length + 1 } else { 1 };
        previous = Some(char);
        length
    }
}

/// Whether `text` has one character three times in a row, as no dictionary word does.
pub fn is_lengthened(text: &str) -> bool {
    text.chars().map(runs()).any(|length| length >= 3)
}

/// Cuts every run of one character to three.
pub fn squeeze(text: &mut String) {
    let mut run = runs();
    text.retain(|char| run(char) <= 3);
}
