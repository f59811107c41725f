//! The one form of a label that comes from a file.

use unicode_normalization::UnicodeNormalization;

/// What pandas, R, databases and spreadsheets write for a missing value. "none" may be a class.
const MISSING: [&str; 13] = [
    "na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#div/0!", "#value!", "#ref!", "#name?",
    "#num!", "#null!",
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    Whole(i64),
    /// The bits of an `f64`.
    Fraction(u64),
    Text(String),
}

impl Label {
    /// `None` if `text` is blank. "5", "5.0" and "5,0" are one label, as are "Pos " and "pos".
    pub fn parse(text: &str) -> Option<Self> {
        let text: String = text.nfkc().collect();
        let text = text.trim_matches(|char: char| char.is_whitespace() || char == '\u{FEFF}');
        let text = text.to_lowercase();
        if text.is_empty() {
            return None;
        }
        let number = text.replace('−', "-");
        if let Ok(whole) = number.parse() {
            return Some(Self::Whole(whole));
        }
        // "1,000" is more likely a thousand than one.
        let has_thousands = number.rsplit_once(',').is_some_and(|(_, last)| last.len() == 3);
        match number.replace(',', ".").parse::<f64>() {
            Ok(value) if !has_thousands && value.abs() < 2_f64.powi(53) => {
                Some(if value.fract() == 0.0 {
                    Self::Whole(value as i64)
                } else {
                    Self::Fraction(value.to_bits())
                })
            }
            _ => Some(Self::Text(text)),
        }
    }

    /// Whether a field that holds this usually means that it holds nothing.
    pub fn marks_missing(&self) -> bool {
        matches!(self, Self::Text(text) if MISSING.contains(&text.as_str()))
    }
}
