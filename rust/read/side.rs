//! What a pass keeps beside the rows that it delivers: where each came from, and some fields.
//!
//! Blocks arrive in any order, and a block's first row number is known only once all before it
//! have come. So rows are logged by block, and put in order when they are taken.

use std::collections::BTreeMap;

use super::date::Date;
use super::label::{Label, may_differ};
use crate::collections::strings::{Index, Strings};

/// How a record wrote a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ValueKind {
    #[default]
    Absent,
    Text,
    /// JSON other than a string, such as a number.
    Literal,
}

#[derive(Default)]
pub(super) struct LoggedBlock {
    records: u64,
    /// The place of each delivered row among the block's records.
    rows: Vec<u32>,
    /// For each of those rows in turn, the code of each kept value.
    codes: Vec<u32>,
}

#[derive(Default)]
pub struct SideLog {
    keeps_origins: bool,
    blocks: BTreeMap<(u32, u32), LoggedBlock>,
    /// For each kept field, its distinct values. Each is its [`ValueKind`] and then its bytes.
    values: Vec<(Strings, Index)>,
    /// The part that was last taken from, and its records so far.
    taken: (u32, u64),
}

/// Parallel arrays, with an entry for each delivered row in row order.
#[derive(Default)]
pub struct Side {
    pub parts: Vec<u32>,
    /// Each row's number among the records of its part.
    pub rows: Vec<i64>,
    pub columns: Vec<SideColumn>,
}

pub struct SideColumn {
    pub codes: Vec<u32>,
    values: Strings,
}

impl SideLog {
    pub(super) fn new(keeps_origins: bool, fields: usize) -> Self {
        let values = std::iter::repeat_with(Default::default).take(fields).collect();
        Self { keeps_origins, values, ..Self::default() }
    }

    /// `None` if nothing is kept.
    pub(super) fn start_block(&self, records: usize) -> Option<LoggedBlock> {
        let is_wanted = self.keeps_origins || !self.values.is_empty();
        is_wanted.then(|| LoggedBlock { records: records as u64, ..LoggedBlock::default() })
    }

    pub(super) fn push<'a>(
        &mut self,
        block: &mut LoggedBlock,
        row: usize,
        kept: impl Iterator<Item = &'a [u8]>,
    ) {
        if self.keeps_origins {
            block.rows.push(row as u32);
        }
        let interned = self.values.iter_mut().zip(kept);
        block.codes.extend(interned.map(|((values, index), value)| index.intern(values, value)));
    }

    pub(super) fn end_block(&mut self, position: (u32, u32), block: LoggedBlock) {
        self.blocks.insert(position, block);
    }

    /// The rows logged since the last call. No block before the last of them may still be to come.
    pub fn take(&mut self) -> Side {
        let column = |values| SideColumn { codes: Vec::new(), values };
        let columns = self.values.iter_mut().map(|values| column(std::mem::take(values).0));
        let mut side = Side { columns: columns.collect(), ..Side::default() };
        for ((part, _), block) in std::mem::take(&mut self.blocks) {
            let first = if self.taken.0 == part { self.taken.1 } else { 0 };
            self.taken = (part, first + block.records);
            side.rows.extend(block.rows.iter().map(|&row| first as i64 + i64::from(row)));
            side.parts.resize(side.rows.len(), part);
            for (index, column) in side.columns.iter_mut().enumerate() {
                column.codes.extend(block.codes.iter().skip(index).step_by(self.values.len()));
            }
        }
        side
    }
}

impl SideColumn {
    /// The value of each code, as it was written.
    pub fn values(&self) -> impl Iterator<Item = (ValueKind, &str)> {
        self.values.iter().map(|value| {
            let kind = [ValueKind::Absent, ValueKind::Text, ValueKind::Literal]
                [usize::from(value.first().copied().unwrap_or_default())];
            (kind, str::from_utf8(value.get(1..).unwrap_or_default()).expect("it was checked"))
        })
    }

    /// Each row's place among the distinct values, or -1, and those values in their natural order.
    /// They are numbers if all of them are, and otherwise text as it was written.
    pub fn ordered(&self, exact: bool) -> (Vec<i32>, Vec<Label>) {
        let present = |(code, (_, text))| {
            let label =
                Label::parse(text, exact).filter(|label| exact || !label.marks_missing())?;
            Some((label, text, code))
        };
        let mut values: Vec<_> = self.values().enumerate().filter_map(present).collect();
        values.sort_unstable();
        let has_text = values.last().is_some_and(|value| matches!(value.0, Label::Text(_)));
        let merges_codes = values.windows(2).any(|pair| {
            let ((label, one, _), (next, other, _)) = (&pair[0], &pair[1]);
            matches!(label, Label::Fraction(_)) && label == next && may_differ(one, other)
        });
        if has_text || merges_codes {
            for (label, text, _) in &mut values {
                *label = Label::Text(if exact { *text } else { text.trim() }.into());
            }
            values.sort_unstable();
            let are_dates = |&day_first: &bool| {
                values.iter().all(|value| Date::parse(value.1, Some(day_first)).is_ok())
            };
            if let Some(day_first) = [false, true].into_iter().find(are_dates) {
                values.sort_by_cached_key(|value| Date::parse(value.1, Some(day_first)).ok());
            }
        }

        let mut places = vec![-1; self.values.len()];
        let mut distinct = Vec::new();
        for (label, _, code) in values {
            if distinct.last() != Some(&label) {
                distinct.push(label);
            }
            places[code] = distinct.len() as i32 - 1;
        }
        (self.codes.iter().map(|&code| places[code as usize]).collect(), distinct)
    }
}
