//! One condition on the value of a field, such as `>= 2008-01-01`.

use std::cmp::Ordering;

use foldhash::HashSet;

use super::date::{Date, DateError};
use super::label::Label;
use super::shown;

#[derive(Clone, Debug)]
pub struct Condition {
    test: Test,
    exact_labels: bool,
}

#[derive(Clone, Debug)]
enum Test {
    /// `=` if `wanted`, and otherwise `!=`: whether the value is one of `labels`.
    Among {
        labels: HashSet<Label>,
        /// The labels that are dates. Those that are numbers too, such as 2008, are in `years`.
        years: Vec<Date>,
        dates: Vec<Date>,
        wanted: bool,
    },
    Order {
        operand: Operand,
        holds: fn(Ordering) -> bool,
    },
}

#[derive(Clone, Debug)]
struct Operand {
    label: Label,
    number: Option<Label>,
    /// A number such as 2008 is a date too, for the values that are not numbers.
    date: Option<Date>,
}

/// Why a value could not be compared.
pub enum Mismatch {
    NotANumber,
    Date(DateError),
}

impl Condition {
    pub fn new(
        operator: &str,
        values: &[String],
        exact_labels: bool,
        day_first: Option<bool>,
    ) -> Result<Self, String> {
        let operands = values.iter().map(|value| Operand::new(value, exact_labels, day_first));
        let operands = operands.collect::<Result<Vec<_>, _>>()?;
        let holds = match operator {
            "<" => Ordering::is_lt,
            "<=" => Ordering::is_le,
            ">" => Ordering::is_gt,
            ">=" => Ordering::is_ge,
            _ => {
                let labels = operands.iter().map(|operand| operand.label.clone()).collect();
                let years = operands.iter().filter(|x| x.number.is_some());
                let years = years.filter_map(|operand| operand.date).collect();
                // `Launch of 4 May 2020` names one value, and not all others of that day.
                let dates = values.iter().map(|text| Date::parse_usual(text.trim(), day_first));
                let dates = dates.flatten().collect();
                let test = Test::Among { labels, years, dates, wanted: operator == "=" };
                return Ok(Self { test, exact_labels });
            }
        };
        let [operand] = operands.try_into().map_err(|_| format!("{operator} takes one value."))?;
        let has_letter = values[0].contains(char::is_alphabetic);
        if operand.number.is_none() && operand.date.is_none() && !has_letter {
            return Err(format!("{} is neither a number nor a date.", shown(&values[0])));
        }
        Ok(Self { test: Test::Order { operand, holds }, exact_labels })
    }

    /// `None` if `text` is blank, or marks a missing value and is not what was asked for.
    pub fn test(&self, text: &str, day_first: Option<bool>) -> Result<Option<bool>, Mismatch> {
        // Most values compare at once, and so need no label to tell whether they are missing.
        if let Test::Order { operand, holds } = &self.test
            && let Some(Ok(order)) = operand.compare(text, day_first)
        {
            return Ok(Some(holds(order)));
        }
        let Some(label) = Label::parse(text, self.exact_labels) else { return Ok(None) };
        match &self.test {
            Test::Among { labels, years, dates, wanted } => {
                let mut found = labels.contains(&label);
                if !found && !self.exact_labels && label.marks_missing() {
                    return Ok(None);
                }
                // As labels, the code 02008 and the number 2008 have already been told apart.
                let is_number = || amount(text).is_some();
                let years = if years.is_empty() || is_number() { &[] } else { &years[..] };
                if !(dates.is_empty() && years.is_empty()) {
                    match Date::parse(text, day_first) {
                        Ok(date) => {
                            found |= dates.iter().chain(years).any(|x| date.compare(x).is_eq());
                        }
                        Err(DateError::NotADate) => {}
                        Err(error) => return Err(Mismatch::Date(error)),
                    }
                }
                Ok(Some(found == *wanted))
            }
            Test::Order { .. } if label.marks_missing() => Ok(None),
            Test::Order { operand, holds } => {
                let order = operand.compare(text, day_first).transpose()?;
                Ok(Some(holds(order.unwrap_or_else(|| label.cmp(&operand.label)))))
            }
        }
    }

    /// Whether a list meets the condition, given the [`Condition::test`] of each item. Under `!=`
    /// every item must pass, and otherwise any one item.
    pub fn of_list(&self, results: &[Option<bool>]) -> Option<bool> {
        let needs_all = matches!(self.test, Test::Among { wanted: false, .. });
        let has_value = results.is_empty() || results.iter().any(Option::is_some);
        has_value.then(|| results.contains(&Some(!needs_all)) != needs_all)
    }
}

/// A number, also as prices are written: `$1,200.25`, `1.200,25 €` or `1 200`. In `1,200` the comma
/// could be either mark, so `1,200` is no amount.
fn amount(text: &str) -> Option<Label> {
    Label::number(text).or_else(|| {
        let bare = text.trim_matches(|char: char| char.is_whitespace() || "$€£¥₹₺".contains(char));
        let last = bare.rfind(['.', ',']).map(|at| bare.split_at(at));
        let (whole, fraction) = match last {
            Some((whole, fraction)) if !whole.contains(&fraction[..1]) => (whole, fraction),
            _ => (bare, ""),
        };
        let groups = || whole.split(|char: char| char.is_whitespace() || ".,'".contains(char));
        groups().skip(1).all(|group| group.len() == 3).then_some(())?;
        Label::number(&groups().chain([fraction]).collect::<String>())
    })
}

impl Operand {
    fn new(text: &str, exact_labels: bool, day_first: Option<bool>) -> Result<Self, String> {
        let label = Label::parse(text, exact_labels).ok_or("a value is missing.")?;
        let number = amount(text);
        let date = match Date::parse(text, day_first) {
            Err(DateError::Ambiguous) => {
                let why = "could be day-first or month-first. Write it as YYYY-MM-DD.";
                return Err(format!("{} {why}", shown(text)));
            }
            date => date.ok().filter(|_| number.is_none() || text.len() == 4),
        };
        Ok(Self { label, number, date })
    }

    /// How the value `text` compares with the operand. `None` if the operand is neither a number
    /// nor a date.
    fn compare(&self, text: &str, day_first: Option<bool>) -> Option<Result<Ordering, Mismatch>> {
        if let Some(number) = &self.number
            && let Some(value) = amount(text)
        {
            return Some(Ok(value.cmp(number)));
        }
        let Some(date) = &self.date else {
            return self.number.as_ref().map(|_| Err(Mismatch::NotANumber));
        };
        Some(match Date::parse(text, day_first) {
            Ok(value) => Ok(value.compare(date)),
            Err(DateError::NotADate) if self.number.is_some() => Err(Mismatch::NotANumber),
            Err(error) => Err(Mismatch::Date(error)),
        })
    }
}
