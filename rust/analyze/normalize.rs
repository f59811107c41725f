//! One spelling for text that reads the same: case, width, composition, quotes, lengthening.

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::Settings;
use super::chars::{Kind, arabic_form, plain_form, traits, usual_width};

const DOT_ABOVE: char = '\u{307}';
const WIDE_COMMA: &str = "，";

/// `text` in its normal form, in place if it already is and otherwise in `buffer`.
pub fn normalize<'a>(text: &'a str, settings: &Settings, buffer: &'a mut String) -> &'a str {
    let has_variants = settings.arabic && text.chars().any(|char| arabic_form(char) != Some(char));
    if is_normal(text) && !has_variants && !(settings.squeeze && is_lengthened(text)) {
        return text;
    }
    buffer.clear();
    let visible = text.char_indices().filter(|&(_, char)| traits(char).kind != Kind::Invisible);
    buffer.extend(visible.map(|(at, char)| match char {
        '，' if settings.widths && is_comma_in_number(text, at) => ',',
        _ if settings.widths => plain_form(usual_width(char)),
        _ => plain_form(char),
    }));
    if !is_normal(buffer) {
        // Composed before casing, so that Turkish Î is not taken for I, and again after it.
        compose(buffer, settings);
        if settings.lowercase && buffer.chars().any(|char| char == DOT_ABOVE || has_lower(char)) {
            *buffer = lowercase(buffer, settings.turkish);
            compose(buffer, settings);
        }
    }
    if settings.arabic {
        *buffer = buffer.chars().filter_map(arabic_form).collect();
    }
    if settings.squeeze {
        squeeze(buffer);
    }
    buffer
}

/// Whether `at` is the comma of a number such as `１，０００`. Any other `，` ends a clause.
fn is_comma_in_number(text: &str, at: usize) -> bool {
    let is_digit = |char| ('０'..='９').contains(&char);
    text.split_at_checked(at).is_some_and(|(before, rest)| {
        let after = rest.strip_prefix(WIDE_COMMA);
        before.ends_with(is_digit) && after.is_some_and(|after| after.starts_with(is_digit))
    })
}

/// Whether the text from `char`, which is at `at`, is normalized apart from the text before it.
pub fn starts_cluster(text: &str, at: usize, char: char) -> bool {
    if is_comma_in_number(text, at) || is_comma_in_number(text, at.wrapping_sub(WIDE_COMMA.len())) {
        return false;
    }
    let mut first = None;
    decompose_canonical(usual_width(char), |part| first = first.or(Some(part)));
    traits(char).kind != Kind::Invisible && first.is_some_and(|first| !composes(first))
}

/// Whether NFC may change `char`, move it, or join it to the character before.
pub fn composes(char: char) -> bool {
    canonical_combining_class(char) != 0 || is_nfc_quick([char].into_iter()) != IsNormalized::Yes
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
