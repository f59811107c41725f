//! Decides which rows belong to the corpus, numbers their classes, and accounts for the others.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::label::Label;
use super::rows::{Row, Rows, Rules};
use crate::batch::{Batch, MOST_CLASSES, UNCOUNTED};
use crate::error::{Error, Result};

/// More than this many classes in the first [`PROBATION_ROWS`] rows means that the labels are ids.
const PLAUSIBLE_CLASSES: usize = 1_000;
const PROBATION_ROWS: u64 = 1_250;
/// How many of the labels that no group names are kept for a message.
const LABELS_SHOWN: usize = 20;

#[derive(Clone, Copy, Debug)]
pub enum Skip {
    NoText,
    NoLabel,
    Relabel,
    Duplicate,
    Malformed,
}

impl Skip {
    pub const NAMES: [&str; 5] = ["no_text", "no_label", "relabel", "duplicate", "malformed"];
}

#[derive(Default)]
pub enum Dedupe {
    #[default]
    Off,
    /// Keeps the first of each text.
    Seen(HashSet<u128>),
    /// Keeps every row and lists the digests, for a caller that dedupes across machines.
    Record(Vec<u128>),
    /// That caller's verdict on each digest.
    Mask(std::vec::IntoIter<bool>),
}

#[derive(Default)]
pub struct Policy {
    /// Without it, every row has class 0.
    pub labelled: bool,
    /// Deliver rows that lack text or label, or are malformed, as [`UNCOUNTED`].
    pub every_row: bool,
    pub skip_malformed: bool,
    /// The group of each label that stays in the corpus. A label that is listed with none is left
    /// out as well, but the caller wants to know whether it occurs.
    pub groups: Option<HashMap<Label, Option<u32>>>,
    pub dedupe: Dedupe,
}

impl Policy {
    pub(super) fn rules(&self) -> Rules {
        let named = self.groups.iter().flat_map(HashMap::keys);
        let named_marks = named.filter(|label| label.marks_missing()).cloned().collect();
        Rules { skip_malformed: self.skip_malformed, named_marks }
    }
}

#[derive(Default)]
pub struct Ledger {
    pub policy: Policy,
    pub used: u64,
    /// Indexed by [`Skip`].
    pub skipped: [u64; 5],
    /// For each class, the label of one of its rows.
    pub classes: Vec<Label>,
    /// The class of each label in use.
    pub labels: HashMap<Label, u32>,
    /// The labels found that are listed with no group.
    pub left_out: HashSet<Label>,
    /// The least few labels found that are not listed.
    pub unlisted: BTreeSet<Label>,
    /// The marks that were taken for a missing label.
    pub marks: HashSet<Label>,
    /// For each part that has sound records, which of its fields any of them had.
    pub found: HashMap<u32, Vec<bool>>,
    group_classes: HashMap<u32, u32>,
}

impl Ledger {
    pub fn new(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    /// Whether what becomes of the next row depends on the rows before it.
    pub(super) fn needs_order(&self) -> bool {
        let on_probation =
            self.policy.labelled && self.policy.groups.is_none() && self.used < PROBATION_ROWS;
        on_probation || !matches!(self.policy.dedupe, Dedupe::Off)
    }

    /// Adds to `batch` those of `rows` that belong there. `digests` has one for each row when deduping.
    pub(super) fn admit(&mut self, rows: &Rows, digests: &[u128], batch: &mut Batch) -> Result<()> {
        if rows.all.iter().any(|row| !row.malformed) {
            let found = self.found.entry(batch.position.0).or_insert_with(|| rows.found.clone());
            found.iter_mut().zip(&rows.found).for_each(|(ever, now)| *ever |= now);
        }
        self.marks.extend(rows.marks.iter().cloned());
        let mut verdicts = vec![None; rows.labels.len()];
        for (index, row) in rows.all.iter().enumerate() {
            let verdict = if row.malformed {
                Err(Skip::Malformed)
            } else if row.text.is_empty() {
                Err(Skip::NoText)
            } else if digests.get(index).is_some_and(|&digest| self.is_duplicate(digest)) {
                Err(Skip::Duplicate)
            } else if !self.policy.labelled && self.policy.groups.is_none() {
                Ok(0)
            } else if let Some(label) = row.label {
                match verdicts[label as usize] {
                    Some(verdict) => verdict,
                    None => {
                        *verdicts[label as usize].insert(self.class(&rows.labels[label as usize])?)
                    }
                }
            } else {
                Err(Skip::NoLabel)
            };
            match verdict {
                Ok(class) => {
                    self.used += 1;
                    batch.push_range(row.text.clone(), class);
                }
                Err(reason) => {
                    self.skipped[reason as usize] += 1;
                    if self.policy.every_row && !matches!(reason, Skip::Relabel | Skip::Duplicate) {
                        batch.push_range(row.text.clone(), UNCOUNTED);
                    }
                }
            }
        }
        Ok(())
    }

    fn is_duplicate(&mut self, digest: u128) -> bool {
        match &mut self.policy.dedupe {
            Dedupe::Off => false,
            Dedupe::Seen(seen) => !seen.insert(digest),
            Dedupe::Record(digests) => {
                digests.push(digest);
                false
            }
            Dedupe::Mask(keep) => keep.next() == Some(false),
        }
    }

    /// The class of `label`, which a row that is about to be used has.
    fn class(&mut self, label: &Label) -> Result<std::result::Result<u32, Skip>> {
        if let Some(&class) = self.labels.get(label) {
            return Ok(Ok(class));
        }
        let fresh = self.classes.len() as u32;
        let class = match self.policy.groups.as_ref().map(|groups| groups.get(label)) {
            None => fresh,
            Some(Some(Some(_))) if !self.policy.labelled => 0,
            Some(Some(&Some(group))) => *self.group_classes.entry(group).or_insert(fresh),
            Some(Some(None)) => {
                self.left_out.insert(label.clone());
                return Ok(Err(Skip::Relabel));
            }
            Some(None) => {
                self.unlisted.insert(label.clone());
                if self.unlisted.len() > LABELS_SHOWN {
                    self.unlisted.pop_last();
                }
                return Ok(Err(Skip::Relabel));
            }
        };
        if class == fresh {
            self.check_room()?;
            self.classes.push(label.clone());
        }
        self.labels.insert(label.clone(), class);
        Ok(Ok(class))
    }

    fn check_room(&self) -> Result<()> {
        let problem = match self.classes.len() {
            PLAUSIBLE_CLASSES if self.used < PROBATION_ROWS && self.policy.groups.is_none() => {
                format!(
                    "the first {} rows have {} different labels",
                    self.used + 1,
                    PLAUSIBLE_CLASSES + 1
                )
            }
            MOST_CLASSES => format!("there are more than {MOST_CLASSES} different labels"),
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!(
            "{problem}, so they look like ids and not classes. Pass label= (--label) to name the \
             field that holds the class."
        )))
    }
}

/// A row without a label has a digest of its own, so that it never displaces a labelled copy.
pub(super) fn digest(bytes: &[u8], row: &Row) -> u128 {
    xxh3_128_with_seed(&bytes[row.text.clone()], u64::from(row.label.is_none()))
}
