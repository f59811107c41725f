//! Dates as programs, shops and spreadsheets write them.
//!
//! A time zone is ignored, so a date is the one on the writer's clock. Unix times are in UTC.

mod unusual;

use std::cmp::Ordering;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};

/// Unambiguous formats. Amazon's dumps use `%m %d, %Y`. `%B` also reads `Sep`, and a space matches
/// any run of white space.
const PLAIN: [&str; 12] = [
    "%Y-%m-%d",
    "%m %d, %Y",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%B %d, %Y",
    "%B %d %Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%Y年%m月%d日",
];
const DAY_FIRST: [&str; 6] =
    ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 6] =
    ["%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", "%m/%d/%y", "%m.%d.%y", "%m-%d-%y"];
/// Formats of a time of day, each with the number of its parts.
const TIMES: [(&str, usize); 4] =
    [("%I:%M:%S %p", 3), ("%I:%M %p", 2), ("%H:%M:%S", 3), ("%H:%M", 2)];
/// chrono's `%Y` takes any number, such as the 3 of `3/4/08`.
const YEARS: std::ops::Range<i32> = 1000..3000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Period {
    Year,
    Quarter,
    Month,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateError {
    NotADate,
    /// As `03/04/2008` is, until the order of day and month is known.
    Ambiguous,
}

/// From the year down to the second, of which the first `known` were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    parts: [u32; 6],
    known: usize,
}

impl Date {
    pub fn parse(text: &str, day_first: Option<bool>) -> Result<Self, DateError> {
        let text = text.trim();
        match Self::from_iso_day(text).or_else(|| Self::from_number(text)) {
            Some(date) => Ok(date),
            None => unusual::parse(text, day_first, || Self::parse_usual(text, day_first)),
        }
    }

    /// Only the formats listed above, in which a text holds nothing but the date.
    pub fn parse_usual(text: &str, day_first: Option<bool>) -> Result<Self, DateError> {
        if let Some(date) = Self::in_formats(text, &PLAIN).or_else(|| Self::from_month(text)) {
            return Ok(date);
        }
        let read = |formats, ruled_out| {
            (day_first != Some(ruled_out)).then(|| Self::in_formats(text, formats)).flatten()
        };
        match (read(&DAY_FIRST, false), read(&MONTH_FIRST, true)) {
            (Some(one), Some(other)) if one != other => Err(DateError::Ambiguous),
            (one, other) => one.or(other).ok_or(DateError::NotADate),
        }
    }

    /// Compares as far as both are known, so that every day of 2008 equals 2008.
    pub fn compare(&self, other: &Self) -> Ordering {
        let known = self.known.min(other.known);
        self.parts[..known].cmp(&other.parts[..known])
    }

    /// `2008`, `2008-Q1`, `2008-03` or `2008-03-04`, unless the date is too vague to tell.
    pub fn name(&self, period: Period) -> Option<String> {
        let [year, month, day, ..] = self.parts;
        match (period, self.known) {
            (Period::Year, _) => Some(year.to_string()),
            (Period::Quarter, 2..) => Some(format!("{year}-Q{}", month.div_ceil(3))),
            (Period::Month, 2..) => Some(format!("{year}-{month:02}")),
            (Period::Day, 3..) => Some(format!("{year}-{month:02}-{day:02}")),
            _ => None,
        }
    }

    fn new(at: NaiveDateTime, known: usize) -> Option<Self> {
        let parts = [at.year() as u32, at.month(), at.day(), at.hour(), at.minute(), at.second()];
        YEARS.contains(&at.year()).then_some(Self { parts, known })
    }

    /// The commonest spelling, several times quicker than by its format.
    fn from_iso_day(text: &str) -> Option<Self> {
        let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
        let (year, month, day) = (text[..4].parse(), text[5..7].parse(), text[8..].parse());
        Self::new(NaiveDate::from_ymd_opt(year.ok()?, month.ok()?, day.ok()?)?.into(), 3)
    }

    /// The number of digits tells a year, a spreadsheet's count of days, `20080304` and a Unix
    /// time in each unit apart. That leaves out only Unix times before March 1973.
    fn from_number(text: &str) -> Option<Self> {
        let (digits, fraction) = text.split_once('.').unwrap_or((text, ""));
        if !digits.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            // R, NumPy and spreadsheets write a Unix time as `1.357e+09`.
            let time = text.parse::<f64>().ok().filter(|time| (1e8..9e18).contains(time))?;
            return Self::from_number(&(time as i64).to_string());
        }
        let number: i64 = digits.parse().ok()?;
        let day = |year, month, day| NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32);
        let (date, known) = match digits.len() {
            4 => (day(number, 1, 1)?, 1),
            5 => (day(1899, 12, 30)? + TimeDelta::days(number), 3),
            8 => (day(number / 10_000, number / 100 % 100, number % 100)?, 3),
            length @ (9 | 10 | 12 | 13 | 15 | 16 | 18 | 19) => {
                let seconds = number / 1000_i64.pow((length as u32 - 9) / 3);
                return Self::new(DateTime::from_timestamp(seconds, 0)?.naive_utc(), 6);
            }
            _ => return None,
        };
        Self::new(date.into(), known)
    }

    fn in_formats(text: &str, formats: &[&str]) -> Option<Self> {
        formats.iter().find_map(|format| {
            let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            if rest.is_empty() {
                return Self::new(date.into(), 3);
            }
            let rest = rest.strip_prefix(['T', ' ', ','])?.trim_start();
            TIMES.into_iter().find_map(|(format, parts)| {
                let (time, _zone) = NaiveTime::parse_and_remainder(rest, format).ok()?;
                Self::new(date.and_time(time), 3 + parts)
            })
        })
    }

    fn from_month(text: &str) -> Option<Self> {
        ["%d %Y-%m", "%d %B %Y"].into_iter().find_map(|format| {
            Self::new(NaiveDate::parse_from_str(&format!("1 {text}"), format).ok()?.into(), 2)
        })
    }
}

impl DateError {
    pub fn explain(self, text: &str) -> String {
        match self {
            Self::NotADate => format!("{} is not a date", super::shown(text)),
            Self::Ambiguous => format!(
                "the date {} could be day-first or month-first, and no date in its column settles \
                 which. Pass dayfirst=True (--dayfirst) or dayfirst=False (--no-dayfirst).",
                super::shown(text)
            ),
        }
    }
}
