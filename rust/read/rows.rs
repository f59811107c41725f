//! Picks the text and the label out of each record of a block.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use simdutf8::basic::from_utf8;

use super::formats::{Fault, Key, Parsed, Sink};
use super::label::Label;
use crate::batch::FIELD_BREAK;

#[derive(Clone, Debug)]
pub enum Field {
    Name(String),
    Column(usize),
}

/// What to take from the records of one part.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub text: Vec<Field>,
    pub label: Option<Field>,
    /// The label of every row, where no field gives one.
    pub class: Option<Label>,
}

/// How the records of every part are taken.
#[derive(Default)]
pub(super) struct Rules {
    pub skip_malformed: bool,
    /// Marks of a missing value that the user has named as labels.
    pub named_marks: Vec<Label>,
}

pub(super) struct Row {
    /// Empty if the row has no text.
    pub text: Range<usize>,
    /// An index into [`Rows::labels`].
    pub label: Option<u32>,
    pub malformed: bool,
}

/// The value of one wanted field in the current record.
#[derive(Default)]
struct Slot {
    value: Vec<u8>,
    at: usize,
    /// Whether the record spelt the name exactly, which no other spelling then overrides.
    exact: bool,
}

/// The rows of one block. Its buffers serve block after block.
#[derive(Default)]
pub struct Rows {
    pub(super) bytes: Vec<u8>,
    pub(super) all: Vec<Row>,
    pub(super) labels: Vec<Label>,
    /// For each text field and then the label field, whether any record had it.
    pub(super) found: Vec<bool>,
    /// The marks of a missing label that records had.
    pub(super) marks: Vec<Label>,
    fields: Arc<Fields>,
    /// The first text field goes straight to `bytes`, from `start` on, and not to its slot.
    slots: Vec<Slot>,
    start: usize,
    spellings: HashMap<Box<[u8]>, Option<u32>>,
    rules: Arc<Rules>,
}

impl Rows {
    pub(super) fn reset(&mut self, fields: Arc<Fields>, rules: Arc<Rules>) {
        let wanted = fields.text.len() + usize::from(fields.label.is_some());
        self.slots.resize_with(wanted, Slot::default);
        self.found.clear();
        self.found.resize(wanted, false);
        self.all.clear();
        self.spellings.clear();
        self.marks.clear();
        self.labels.clear();
        self.labels.extend(fields.class.clone());
        (self.fields, self.rules, self.start) = (fields, rules, 0);
        self.forget_record();
    }

    /// Joins the text fields in `bytes`, and leaves nothing there if all are blank.
    fn join_text(&mut self) -> Parsed {
        let has_text = |value: &[u8], at| match from_utf8(value) {
            Ok(text) => Ok(!text.trim_start().is_empty()),
            Err(_) => Err(Fault::Encoding(at)),
        };
        if !has_text(&self.bytes[self.start..], self.slots[0].at)? {
            self.bytes.truncate(self.start);
        }
        for slot in &self.slots[1..self.fields.text.len()] {
            if has_text(&slot.value, slot.at)? {
                if self.bytes.len() > self.start {
                    self.bytes.extend_from_slice(FIELD_BREAK);
                }
                self.bytes.extend_from_slice(&slot.value);
            }
        }
        Ok(())
    }

    fn label(&mut self) -> Result<Option<u32>, Fault> {
        let Some(slot) = self.slots.get(self.fields.text.len()) else {
            return Ok(self.fields.class.as_ref().map(|_| 0));
        };
        if let Some(&label) = self.spellings.get(&slot.value[..]) {
            return Ok(label);
        }
        let spelling = from_utf8(&slot.value).map_err(|_| Fault::Encoding(slot.at))?;
        let label = Label::parse(spelling).and_then(|label| {
            if label.marks_missing() && !self.rules.named_marks.contains(&label) {
                self.marks.push(label);
                return None;
            }
            self.labels.push(label);
            Some(self.labels.len() as u32 - 1)
        });
        self.spellings.insert(slot.value[..].into(), label);
        Ok(label)
    }

    fn push(&mut self, label: Option<u32>, malformed: bool) {
        self.all.push(Row { text: self.start..self.bytes.len(), label, malformed });
        self.start = self.bytes.len();
        self.forget_record();
    }
}

impl Sink for Rows {
    #[inline]
    fn field(&mut self, key: Key, at: usize) -> Option<&mut Vec<u8>> {
        let wanted = || self.fields.text.iter().chain(&self.fields.label);
        let exact = wanted().position(|field| match (field, key) {
            (Field::Name(name), Key::Name(key)) => name.as_bytes() == key,
            (Field::Column(column), Key::Column(key)) => *column == key,
            _ => false,
        });
        let index = exact.or_else(|| {
            let Key::Name(key) = key else { return None };
            let key = key.trim_ascii();
            let alike = |field: &Field| {
                matches!(field, Field::Name(name) if name.as_bytes().eq_ignore_ascii_case(key))
            };
            wanted().position(alike).filter(|&index| !self.slots[index].exact)
        })?;
        self.found[index] = true;
        let slot = &mut self.slots[index];
        (slot.at, slot.exact) = (at, exact.is_some());
        let (buffer, start) =
            if index == 0 { (&mut self.bytes, self.start) } else { (&mut slot.value, 0) };
        buffer.truncate(start);
        Some(buffer)
    }

    #[inline]
    fn end_record(&mut self) -> Parsed {
        match self.join_text().and_then(|()| self.label()) {
            Ok(label) => self.push(label, false),
            Err(fault) => self.reject(fault)?,
        }
        Ok(())
    }

    fn reject(&mut self, fault: Fault) -> Parsed {
        if !self.rules.skip_malformed || matches!(fault, Fault::Fatal(..)) {
            return Err(fault);
        }
        self.forget_record();
        self.push(None, true);
        Ok(())
    }

    #[inline]
    fn forget_record(&mut self) {
        self.bytes.truncate(self.start);
        for slot in &mut self.slots {
            slot.value.clear();
            slot.exact = false;
        }
    }
}
