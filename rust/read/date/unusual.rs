//! Dates that fit no usual format: in another language, with an ordinal, or within a sentence.
//!
//! Such a date is spelt again with numbers alone, and then read as any other. So it takes nothing
//! from today's date, and the order of a day and a month that are both numbers is never guessed.

use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;
use regex_automata::meta::Regex;

use super::{Date, DateError};

/// A longer text is prose, whatever it mentions.
const LONGEST: usize = 160;
const MOST_REMEMBERED: usize = 1 << 14;

macro_rules! month_names {
    ($($locale:ident)*) => {[$({
        use pure_rust_locales::$locale::LC_TIME as names;
        [Some(names::MON), Some(names::ABMON), names::ALT_MON, names::AB_ALT_MON]
    }),*]};
}

/// Each name of a month, in lower case, with its number. No name means two months in these
/// languages, as Polish `listopada` would beside Croatian.
static MONTHS: LazyLock<HashMap<String, usize>> = LazyLock::new(|| all_months().collect());

/// A time of day, with any fraction of a second, its half of the day, and any offset of its zone.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"(?:^|[^0-9])([0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?)(?:\.[0-9]+)?";
    let half = r"(?:[ \u{a0}\u{202f}]?([ap])\.? ?m(?-u:\b))?";
    let zone = r"(?: ?(?:gmt|utc)?[+-][0-9]{1,2}(?::?[0-9]{2})?)?";
    Regex::new(&[clock, half, zone].concat()).expect("the pattern is valid")
});

type Readings = HashMap<String, [Option<Result<Date, DateError>>; 3]>;

thread_local! {
    /// What each text gave, for each of the three values of `day_first`.
    static READINGS: RefCell<Readings> = RefCell::default();
}

fn all_months() -> impl Iterator<Item = (String, usize)> {
    let lists = month_names!(
        en_US ar_SA cs_CZ da_DK de_AT de_DE el_GR es_ES fr_FR hi_IN hu_HU id_ID it_IT nb_NO nl_NL
        pl_PL pt_BR ro_RO ru_RU sv_SE tr_TR uk_UA
    );
    lists.into_iter().flatten().flatten().flat_map(|names| {
        names.iter().map(|name| name.trim_matches(is_separator).to_lowercase()).zip(1..)
    })
}

/// `usual` is tried only for a text that this thread has not yet found to be unusual.
pub fn parse(
    text: &str,
    day_first: Option<bool>,
    usual: impl FnOnce() -> Result<Date, DateError>,
) -> Result<Date, DateError> {
    let slot = day_first.map_or(2, usize::from);
    READINGS.with_borrow_mut(|readings| {
        if let Some(known) = readings.get(text).and_then(|slots| slots[slot]) {
            return known;
        }
        let date = usual();
        let may_be_date = text.len() <= LONGEST && text.bytes().any(|byte| byte.is_ascii_digit());
        if date != Err(DateError::NotADate) || !may_be_date {
            return date;
        }
        if readings.len() == MOST_REMEMBERED {
            readings.clear();
        }
        let date = respelt(&text.to_lowercase(), day_first).unwrap_or(date);
        *readings.entry(text.into()).or_default()[slot].insert(date)
    })
}

fn respelt(text: &str, day_first: Option<bool>) -> Option<Result<Date, DateError>> {
    let (rest, time) = split_time(text);
    let tokens = tokens(&rest);
    let is_number = |token: &&str| token.starts_with(|char: char| char.is_ascii_digit());
    let numbers: Vec<&str> = tokens.iter().copied().filter(is_number).collect();
    let (first, last) = (tokens.iter().position(is_number)?, tokens.iter().rposition(is_number)?);
    // The last name counts, since a weekday's may come before it: `mar.` is Tuesday in French.
    let near = &tokens[first.saturating_sub(if first == last { 2 } else { 1 })..last];
    let month = near.iter().rev().find_map(|word| MONTHS.get(*word));
    let is_year = |number: &str| number.len() == 4;
    let (date, day_first) = match (month, &numbers[..]) {
        (Some(month), [year]) if is_year(year) && tokens.len() <= 3 => {
            (format!("{year}-{month}"), None)
        }
        (Some(month), [year, day]) if is_year(year) => (format!("{year}-{month}-{day}"), None),
        (Some(month), [day, year]) if year.len() > 1 => {
            (format!("{day}/{month}/{year}"), Some(true))
        }
        (None, [year, month, day]) if is_year(year) => (format!("{year}-{month}-{day}"), None),
        (None, [one, other, year]) if is_year(year) && last - first == 2 => {
            (format!("{one}/{other}/{year}"), day_first)
        }
        _ => return None,
    };
    Some(Date::parse_usual(&(date + &time), day_first))
}

/// `text` without its time of day, and that time as a usual format has it after a date.
fn split_time(text: &str) -> (String, String) {
    let mut found = TIME.create_captures();
    if text.contains(':') {
        TIME.captures(text, &mut found);
    }
    let (Some(whole), Some(clock)) = (found.get_group(0), found.get_group(1)) else {
        return (text.into(), String::new());
    };
    let half = found.get_group(2).map_or(String::new(), |half| format!(" {}m", &text[half]));
    (format!("{} {}", &text[..clock.start], &text[whole.end..]), format!(" {}{half}", &text[clock]))
}

/// The runs of digits, and the words between them.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for mut word in text.split(is_separator) {
        while let Some(start) = word.bytes().next() {
            let end = word.find(|char: char| char.is_ascii_digit() != start.is_ascii_digit());
            let token;
            (token, word) = word.split_at(end.unwrap_or(word.len()));
            tokens.push(token);
        }
    }
    tokens
}

/// With the Arabic comma, and Hindi's sign for an abbreviation.
fn is_separator(char: char) -> bool {
    char.is_whitespace() || char.is_ascii_punctuation() || "،॰".contains(char)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_means_two_months() {
        let clashes: Vec<_> = all_months().filter(|(name, month)| MONTHS[name] != *month).collect();
        assert_eq!(clashes, []);
    }
}
