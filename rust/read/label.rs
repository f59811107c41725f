//! The one form of a label that comes from a file.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use unicode_normalization::UnicodeNormalization;

/// What pandas, R and databases write for a missing value. "none" may be a class.
const MISSING: [&str; 8] = ["na", "n/a", "nan", "null", "<na>", "\\n", "#n/a", "#getting_data"];

/// Numbers come first, in order of size, then texts, then lists of tags.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Whole(i64),
    /// The bits of an `f64`.
    Fraction(u64),
    Text(String),
    /// No tag, or several distinct ones. A list of one tag is that tag.
    Tags(Vec<Label>),
}

impl Label {
    /// `None` if `text` is blank. Unless `exact`, "5", "5.0" and "5,0" are one label, as are
    /// "Pos " and "pos", but a code such as "007" or "aB3x" stays as written.
    pub fn parse(text: &str, exact: bool) -> Option<Self> {
        let trimmed = trim(text);
        if trimmed.is_empty() {
            None
        } else if exact {
            Some(Self::Text(text.into()))
        } else if is_code(trimmed) {
            Some(Self::Text(trimmed.into()))
        } else {
            Self::folded(trimmed)
        }
    }

    /// The label that `text` would be if it were no code.
    pub fn folded(text: &str) -> Option<Self> {
        let text = if text.is_ascii() { Cow::from(text) } else { text.nfkc().collect() };
        let text = trim(&text);
        (!text.is_empty())
            .then(|| Self::number(text).unwrap_or_else(|| Self::Text(text.to_lowercase())))
    }

    pub fn number(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(whole) = text.parse() {
            return Some(Self::Whole(whole));
        }
        // "1,000" is more likely a thousand than one.
        if text.rsplit_once(',').is_some_and(|(_, last)| last.len() == 3) {
            return None;
        }
        let value: f64 = match text.parse() {
            Ok(value) => value,
            Err(_) if text.starts_with('−') => return Self::number(&text.replacen('−', "-", 1)),
            Err(_) if text.contains(',') => text.replace(',', ".").parse().ok()?,
            Err(_) => return None,
        };
        (value.abs() < 2_f64.powi(53)).then(|| {
            if value.fract() == 0.0 {
                Self::Whole(value as i64)
            } else {
                Self::Fraction(value.to_bits())
            }
        })
    }

    /// The label of a row that has `tags`, which keep their order.
    pub fn from_tags(mut tags: Vec<Self>) -> Self {
        let mut seen = foldhash::HashSet::default();
        tags.retain(|tag| seen.insert(tag.clone()));
        if tags.len() == 1 { tags.remove(0) } else { Self::Tags(tags) }
    }

    pub fn tags(&self) -> &[Self] {
        if let Self::Tags(tags) = self { tags } else { std::slice::from_ref(self) }
    }

    /// Its value as a number, also where it was kept as written.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Text(text) => Self::number(text)?.as_number(),
            Self::Tags(_) => None,
            number => Some(number.size()),
        }
    }

    /// Whether a field that holds this usually means that it holds nothing.
    pub fn marks_missing(&self) -> bool {
        let Self::Text(text) = self else { return false };
        let is_sheet_error = text.len() > 2 && text.starts_with('#') && text.ends_with(['!', '?']);
        is_sheet_error || MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(text))
    }

    /// Whether `text` is blank, or marks a missing value.
    pub fn is_missing(text: &str) -> bool {
        Self::folded(text).is_none_or(|label| label.marks_missing())
    }

    fn size(&self) -> f64 {
        match *self {
            Self::Whole(whole) => whole as f64,
            Self::Fraction(bits) => f64::from_bits(bits),
            Self::Text(_) => f64::MAX,
            Self::Tags(_) => f64::INFINITY,
        }
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Whole(one), Self::Whole(other)) => one.cmp(other),
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            (Self::Tags(one), Self::Tags(other)) => one.cmp(other),
            _ => self.size().total_cmp(&other.size()),
        }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => write!(f, "{whole}"),
            Self::Fraction(_) => write!(f, "{}", self.size()),
            Self::Text(text) => f.write_str(&super::shown(text)),
            Self::Tags(tags) => {
                let first: Vec<_> = tags.iter().take(5).map(Self::to_string).collect();
                write!(f, "[{}]", first.join(", "))
            }
        }
    }
}

/// The tags of `late;broken`, or of a list as Python and Postgres write it: `['late', 'broken']`.
pub fn split_tags(text: &str, separator: char) -> impl Iterator<Item = &str> {
    fn inside(text: &str, pairs: [[char; 2]; 2]) -> &str {
        let text = trim(text);
        let inner = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
        pairs.into_iter().find_map(inner).unwrap_or(text)
    }
    let tags = inside(text, [['[', ']'], ['{', '}']]).split(separator);
    tags.map(|tag| inside(tag, [['"', '"'], ['\'', '\'']]))
}

/// Whether two spellings of one fraction may be two labels, as 1.1 and 1.10 may.
pub fn may_differ(one: &str, other: &str) -> bool {
    let decimals = |text: &str| text.trim().rsplit(['.', ',']).next().map(str::len);
    decimals(one) != decimals(other)
}

fn trim(text: &str) -> &str {
    text.trim_matches(|char: char| char.is_whitespace() || char == '\u{FEFF}')
}

/// A code has no space, and has leading zeros or mixes letters with digits or underscores. NumPy's
/// `5.0e+00` is a number.
fn is_code(text: &str) -> bool {
    if let [b'0', b'0'..=b'9', ..] = text.as_bytes() {
        return !text.contains(char::is_whitespace);
    }
    text.contains(char::is_alphabetic)
        && text.contains(|char: char| char.is_ascii_digit() || char == '_')
        && !text.contains(char::is_whitespace)
        && !(text.contains(['.', '+', '-']) && text.parse::<f64>().is_ok())
}
