//! Picks the text, the label and the other wanted fields out of each record of a block.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use simdutf8::basic::from_utf8;

use super::condition::{Condition, Mismatch};
use super::date::{Date, DateError, Period};
use super::formats::{Fault, FieldKey, Parsed, RecordSink, list_items};
use super::label::{Label, split_tags};
use super::projection::{Field, Found, Projection, View};
use super::shown;
use super::side::ValueKind;
use super::stats::Skip;
use crate::batch::FIELD_BREAK;

/// Bounds the memory of a record that is all keys.
const KEYS_REMEMBERED: usize = 256;

/// How the records of every part are taken.
#[derive(Default)]
pub(super) struct Rules {
    pub skip_malformed: bool,
    pub exact_labels: bool,
    /// Cuts each label into tags.
    pub label_separator: Option<char>,
    /// Marks of a missing value that the user has named as labels.
    pub named_marks: Vec<Label>,
    pub conditions: Vec<Condition>,
}

pub(super) struct ParsedRow {
    /// Empty if the row has no text, or has a reason to `skip` it.
    pub text: Range<usize>,
    /// An index into [`ParsedRows::labels`].
    pub label: Option<u32>,
    /// Set if the record is malformed, or does not meet the conditions.
    pub skip: Option<Skip>,
}

/// The value of one wanted field in the current record.
#[derive(Default)]
struct FieldSlot {
    value: Vec<u8>,
    kind: ValueKind,
    /// Whether it was written as a list. Of a list of one, `value` is the item.
    is_list: bool,
    at: usize,
    /// Whether its key was the field's very name, and not another spelling.
    exact: bool,
}

/// The rows of one block. Its buffers serve block after block.
#[derive(Default)]
pub struct ParsedRows {
    pub(super) bytes: Vec<u8>,
    pub(super) all: Vec<ParsedRow>,
    pub(super) labels: Vec<Label>,
    /// For each field, whether any record had it.
    pub(super) found: Vec<bool>,
    /// The marks of a missing label that records had.
    pub(super) marks: Vec<Label>,
    /// Each spelling of a label, and its index into `labels`.
    pub(super) spellings: HashMap<Box<[u8]>, Option<u32>>,
    /// The same for labels that are lists, since `[]` differs from a blank and from the text `[]`.
    pub(super) list_spellings: HashMap<Box<[u8]>, Option<u32>>,
    /// The kept values, row after row. Each is its [`ValueKind`] and then its bytes.
    kept: Vec<u8>,
    kept_ranges: Vec<Range<usize>>,
    projection: Arc<Projection>,
    /// The first text field goes straight to `bytes`, from `start` on, and not to its slot.
    slots: Vec<FieldSlot>,
    start: usize,
    /// The slot of the field that was given last.
    current: usize,
    /// Records mostly have the same keys in the same order, so each place remembers its last key.
    keys: Vec<(Vec<u8>, Found)>,
    next_key: usize,
    rules: Arc<Rules>,
}

impl ParsedRows {
    pub(super) fn reset(&mut self, projection: Arc<Projection>, rules: Arc<Rules>) {
        self.slots.resize_with(projection.fields.len(), FieldSlot::default);
        self.found.clear();
        self.found
            .extend(projection.fields.iter().map(|field| matches!(field, Field::Constant(_))));
        self.all.clear();
        self.spellings.clear();
        self.list_spellings.clear();
        self.marks.clear();
        self.labels.clear();
        self.kept.clear();
        self.kept_ranges.clear();
        self.keys.clear();
        (self.projection, self.rules, self.start) = (projection, rules, 0);
        self.forget_record();
    }

    pub(super) fn kept(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let width = self.projection.kept.len();
        self.kept_ranges[row * width..][..width].iter().map(|range| &self.kept[range.clone()])
    }

    /// The record's label, and any reason to skip it. The text is joined last, since joining
    /// changes the first text field.
    #[inline]
    fn take_record(&mut self) -> Result<(Option<u32>, Option<Skip>), Fault> {
        if !self.rules.conditions.is_empty()
            && let skip @ Some(_) = self.test()?
        {
            self.bytes.truncate(self.start);
            return Ok((None, skip));
        }
        let label = self.label()?;
        if !self.projection.kept.is_empty() {
            self.keep()?;
        }
        self.join_text()?;
        Ok((label, None))
    }

    #[inline]
    fn raw(&self, field: usize) -> &[u8] {
        match &self.projection.fields[field] {
            Field::Constant(value) => value,
            _ if field == 0 => &self.bytes[self.start..],
            _ => &self.slots[field].value,
        }
    }

    fn value(&self, view: View) -> Result<Cow<'_, str>, Fault> {
        let at = self.slots[view.field].at;
        let text = from_utf8(self.raw(view.field)).map_err(|_| Fault::Encoding(at))?;
        let Some(period) = view.period else { return Ok(text.into()) };
        match Date::parse(text, view.day_first).map(|date| date.name(period)) {
            Ok(Some(name)) => Ok(name.into()),
            _ if Label::is_missing(text) => Ok("".into()),
            Ok(None) => Err(Fault::Malformed(at, format!("the date {} is too vague", shown(text)))),
            Err(error) => Err(date_fault(at, error, text)),
        }
    }

    /// The separator that cuts this field into tags, if it is the label's. A null is then a
    /// blank, since pandas and Polars read a blank cell as one.
    #[inline]
    fn separator(&self, view: View) -> Option<char> {
        let is_label = || self.projection.label.is_some_and(|label| label.field == view.field);
        self.rules.label_separator.filter(|_| is_label())
    }

    #[inline]
    fn is_list(&self, view: View) -> bool {
        self.slots[view.field].is_list || self.separator(view).is_some()
    }

    /// The items of a list that are not blank. Any other value is its own one item.
    fn items(&self, view: View) -> Result<Vec<String>, Fault> {
        let (slot, text) = (&self.slots[view.field], self.value(view)?);
        let mut items = if slot.kind == ValueKind::Literal && text.starts_with(['[', '{']) {
            let why = "a label or a tested field is an object, or a list of lists or objects";
            list_items(&text).ok_or_else(|| Fault::Malformed(slot.at, why.into()))?
        } else if let Some(separator) = self.separator(view).filter(|_| !slot.is_list) {
            split_tags(&text, separator).map(String::from).collect()
        } else {
            vec![text.into_owned()]
        };
        items.retain(|item| !item.trim().is_empty());
        Ok(items)
    }

    /// Why the record does not meet the conditions. A failed condition outweighs a missing field.
    #[inline(never)]
    fn test(&self) -> Result<Option<Skip>, Fault> {
        let mut outcome = Ok(None);
        for (condition, &view) in self.rules.conditions.iter().zip(&self.projection.tested) {
            let at = self.slots[view.field].at;
            let test = |text: &str| {
                condition.test(text, view.day_first).map_err(|mismatch| match mismatch {
                    Mismatch::Date(error) => date_fault(at, error, text),
                    Mismatch::NotANumber => {
                        Fault::Malformed(at, format!("{} is not a number", shown(text)))
                    }
                })
            };
            let met = if self.is_list(view) {
                self.items(view).and_then(|items| {
                    let results = items.iter().map(|item| test(item));
                    Ok(condition.of_list(&results.collect::<Result<Vec<_>, _>>()?))
                })
            } else {
                self.value(view).and_then(|text| test(&text))
            };
            match met {
                Ok(Some(true)) => {}
                Ok(Some(false)) => return Ok(Some(Skip::Where)),
                Ok(None) => outcome = outcome.and(Ok(Some(Skip::NoField))),
                Err(fault) => outcome = outcome.and(Err(fault)),
            }
        }
        outcome
    }

    fn label(&mut self) -> Result<Option<u32>, Fault> {
        let Some(view) = self.projection.label else { return Ok(None) };
        let is_list = self.is_list(view);
        if view.period.is_none()
            && let Some(&known) = self.known_labels(is_list).get(self.raw(view.field))
        {
            return Ok(known);
        }
        self.parse_label(view, is_list)
    }

    #[inline]
    fn known_labels(&self, is_list: bool) -> &HashMap<Box<[u8]>, Option<u32>> {
        if is_list { &self.list_spellings } else { &self.spellings }
    }

    #[inline(never)]
    fn parse_label(&mut self, view: View, is_list: bool) -> Result<Option<u32>, Fault> {
        let spelling = self.value(view)?;
        if let Some(&known) = self.known_labels(is_list).get(spelling.as_bytes()) {
            return Ok(known);
        }
        let spelling = spelling.into_owned();
        let label = if is_list || spelling.starts_with('{') {
            let items = self.items(view)?;
            let tags: Vec<_> = items.iter().filter_map(|item| self.parse_tag(item)).collect();
            // An empty list is a row with no tag, but `["NA"]` is as missing as `NA`.
            (items.is_empty() || !tags.is_empty()).then(|| Label::from_tags(tags))
        } else {
            self.parse_tag(&spelling)
        };
        let index = label.map(|label| {
            self.labels.push(label);
            self.labels.len() as u32 - 1
        });
        let known = if is_list { &mut self.list_spellings } else { &mut self.spellings };
        known.insert(spelling.into_bytes().into(), index);
        Ok(index)
    }

    /// One label or tag, unless it is blank or marks a missing value.
    fn parse_tag(&mut self, text: &str) -> Option<Label> {
        let exact = self.rules.exact_labels;
        let label = Label::parse(text, exact)?;
        let is_missing = label.marks_missing() && !exact && !self.projection.marks_are_labels;
        if is_missing && !self.rules.named_marks.contains(&label) {
            self.marks.push(label);
            return None;
        }
        Some(label)
    }

    #[inline(never)]
    fn keep(&mut self) -> Parsed {
        let mut kept = std::mem::take(&mut self.kept);
        let outcome = (0..self.projection.kept.len()).try_for_each(|index| {
            let (view, start) = (self.projection.kept[index], kept.len());
            let value = self.value(view)?;
            let kind = match (&self.projection.fields[view.field], view.period) {
                (Field::Name(_) | Field::Column(_), None) => self.slots[view.field].kind,
                _ if value.is_empty() => ValueKind::Absent,
                (_, Some(Period::Year)) => ValueKind::Literal,
                _ => ValueKind::Text,
            };
            kept.push(kind as u8);
            kept.extend_from_slice(value.as_bytes());
            self.kept_ranges.push(start..kept.len());
            Ok(())
        });
        self.kept = kept;
        outcome
    }

    /// Joins the text fields in `bytes`, and leaves nothing there if all are blank.
    fn join_text(&mut self) -> Parsed {
        let has_text = |value: &[u8], at| {
            // Below 64 bytes, `from_utf8` has no vector code and is much slower than this.
            if value.len() < 64 && value.is_ascii() {
                return Ok(value.iter().any(|&byte| !char::from(byte).is_whitespace()));
            }
            Ok(!from_utf8(value).map_err(|_| Fault::Encoding(at))?.trim_start().is_empty())
        };
        if !has_text(&self.bytes[self.start..], self.slots[0].at)? {
            self.bytes.truncate(self.start);
        }
        for slot in &self.slots[1..self.projection.texts] {
            if has_text(&slot.value, slot.at)? {
                if self.bytes.len() > self.start {
                    self.bytes.extend_from_slice(FIELD_BREAK);
                }
                self.bytes.extend_from_slice(&slot.value);
            }
        }
        Ok(())
    }

    fn push(&mut self, label: Option<u32>, skip: Option<Skip>) {
        self.all.push(ParsedRow { text: self.start..self.bytes.len(), label, skip });
        if skip.is_some() {
            self.kept_ranges.resize(self.all.len() * self.projection.kept.len(), 0..0);
        }
        self.start = self.bytes.len();
        self.forget_record();
    }

    #[inline]
    fn find(&mut self, key: &[u8]) -> Found {
        let place = self.next_key.min(KEYS_REMEMBERED);
        self.next_key += 1;
        match self.keys.get_mut(place) {
            Some((known, found)) if known == key => return *found,
            Some((known, found)) => {
                key.clone_into(known);
                *found = self.projection.find(key);
            }
            None => self.keys.push((key.into(), self.projection.find(key))),
        }
        self.keys[place].1
    }
}

fn date_fault(at: usize, error: DateError, text: &str) -> Fault {
    match error {
        DateError::NotADate => Fault::Malformed(at, error.explain(text)),
        DateError::Ambiguous => Fault::Fatal(at, error.explain(text)),
    }
}

impl RecordSink for ParsedRows {
    #[expect(clippy::inline_always, reason = "each parser passes only one kind of key")]
    #[inline(always)]
    fn field(&mut self, key: FieldKey, at: usize) -> Option<&mut Vec<u8>> {
        let (index, exact) = match key {
            FieldKey::Name(name) => {
                let found = self.find(name);
                (found.field?, found.exact)
            }
            FieldKey::Column(column) => {
                let is_it = |field: &Field| matches!(field, Field::Column(own) if *own == column);
                (self.projection.fields.iter().position(is_it)?, true)
            }
        };
        let slot = &mut self.slots[index];
        if slot.exact && !exact {
            return None;
        }
        (slot.at, slot.exact, slot.kind, slot.is_list) = (at, exact, ValueKind::Text, false);
        (self.found[index], self.current) = (true, index);
        let (buffer, start) =
            if index == 0 { (&mut self.bytes, self.start) } else { (&mut slot.value, 0) };
        buffer.truncate(start);
        Some(buffer)
    }

    #[inline]
    fn set_kind(&mut self, kind: ValueKind) {
        self.slots[self.current].kind = kind;
    }

    fn set_list(&mut self) {
        self.slots[self.current].is_list = true;
    }

    fn takes_nested(&self) -> bool {
        self.current >= self.projection.texts
    }

    fn enters(&mut self, key: &[u8]) -> bool {
        self.find(key).has_inner
    }

    #[inline]
    fn end_record(&mut self) -> Parsed {
        match self.take_record() {
            Ok((label, skip)) => self.push(label, skip),
            Err(fault) => self.reject(fault)?,
        }
        Ok(())
    }

    fn reject(&mut self, fault: Fault) -> Parsed {
        if !self.rules.skip_malformed || matches!(fault, Fault::Fatal(..)) {
            return Err(fault);
        }
        self.forget_record();
        self.push(None, Some(Skip::Malformed));
        Ok(())
    }

    #[inline]
    fn forget_record(&mut self) {
        self.bytes.truncate(self.start);
        self.next_key = 0;
        for slot in &mut self.slots {
            slot.value.clear();
            (slot.at, slot.exact, slot.kind, slot.is_list) = (0, false, ValueKind::Absent, false);
        }
    }
}
