//! What a pass has seen: the rows that it used and skipped, and what the checks at its end need.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::label::{Label, may_differ};
use super::repeats::DistinctTexts;
use super::rows::ParsedRows;

/// Why a row is not used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    NoText,
    NoLabel,
    Relabel,
    Duplicate,
    Malformed,
    Where,
    /// The row lacks a field that a condition tests.
    NoField,
}

impl Skip {
    pub const NAMES: [&str; 7] =
        ["no_text", "no_label", "relabel", "duplicate", "malformed", "where", "no_field"];
}

#[derive(Default)]
pub struct ReadStats {
    pub used: u64,
    /// Indexed by [`Skip`].
    pub skipped: [u64; Skip::NAMES.len()],
    pub distinct: DistinctTexts,
    /// The values, such as `NA`, that were taken for a missing label.
    pub marks: HashSet<Label>,
    /// For each part that has sound records, which of its fields any of them had.
    pub found: BTreeMap<u32, Vec<bool>>,
    /// Whether any label was written as a list, even of one tag.
    pub has_lists: bool,
    /// How each label that is a fraction was written.
    pub fractions: BTreeMap<Label, BTreeSet<String>>,
}

impl ReadStats {
    /// Two spellings that were taken for one fraction, though they may be two labels.
    pub fn merged_fractions(&self) -> Option<(&str, &str)> {
        self.fractions.values().find_map(|spellings| {
            let one = spellings.first()?;
            Some((&one[..], &spellings.iter().find(|other| may_differ(one, other))?[..]))
        })
    }

    /// Notes the fields, and the kinds of label, in a block of `part`.
    pub(super) fn note_fields(&mut self, rows: &ParsedRows, part: u32) {
        if rows.all.iter().any(|row| row.skip != Some(Skip::Malformed)) {
            let found = self.found.entry(part).or_insert_with(|| rows.found.clone());
            found.iter_mut().zip(&rows.found).for_each(|(ever, now)| *ever |= now);
        }
        self.marks.extend(rows.marks.iter().cloned());
        self.has_lists |= !rows.list_spellings.is_empty();
    }

    pub(super) fn note_fractions(&mut self, rows: &ParsedRows) {
        for (spelling, &label) in &rows.spellings {
            if let Some(label @ Label::Fraction(_)) = label.map(|at| &rows.labels[at as usize]) {
                let spelling = String::from_utf8_lossy(spelling).into();
                self.fractions.entry(label.clone()).or_default().insert(spelling);
            }
        }
    }
}
