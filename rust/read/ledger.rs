//! Decides which rows belong to the corpus, numbers their classes, and accounts for the others.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::condition::Condition;
use super::label::{Label, may_differ};
use super::repeats::{DistinctTexts, fingerprint};
use super::rows::{Row, Rows, Rules};
use super::side::SideLog;
use crate::batch::{Batch, MOST_CLASSES, UNCOUNTED};
use crate::error::{Error, Result};

/// How many of the labels that no group names are kept for a message.
const LABELS_SHOWN: usize = 20;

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
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
pub struct Policy {
    /// Without it, every row has class 0.
    pub labelled: bool,
    /// Deliver rows that lack text or label, or are malformed, as [`UNCOUNTED`].
    pub every_row: bool,
    pub skip_malformed: bool,
    pub exact_labels: bool,
    pub conditions: Vec<Condition>,
    /// The group of each label that stays in the corpus. A label that is listed with none is left
    /// out as well, but the caller wants to know whether it occurs.
    pub groups: Option<HashMap<Label, Option<u32>>>,
    /// The group of the labels that `groups` does not list.
    pub rest: Option<u32>,
    pub dedupe: Dedupe,
    /// Keep each delivered row's part and number.
    pub origins: bool,
    /// How many fields every part keeps beside its rows.
    pub kept: usize,
}

impl Policy {
    pub(super) fn rules(&self) -> Rules {
        let named = self.groups.iter().flat_map(HashMap::keys);
        Rules {
            skip_malformed: self.skip_malformed,
            exact_labels: self.exact_labels,
            named_marks: named.filter(|label| label.marks_missing()).cloned().collect(),
            conditions: self.conditions.clone(),
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    pub policy: Policy,
    pub used: u64,
    /// Indexed by [`Skip`].
    pub skipped: [u64; Skip::NAMES.len()],
    /// For each class, the label of one of its rows.
    pub classes: Vec<Label>,
    /// The rows of each class.
    pub sizes: Vec<u64>,
    /// The labels found, except those that `unlisted` stands for, with the class of each.
    pub labels: HashMap<Label, Option<u32>>,
    /// The least few labels found that no group lists.
    pub unlisted: BTreeSet<Label>,
    /// The marks that were taken for a missing label.
    pub marks: HashSet<Label>,
    /// For each part that has sound records, which of its fields any of them had.
    pub found: BTreeMap<u32, Vec<bool>>,
    pub distinct: DistinctTexts,
    pub side: SideLog,
    fractions: BTreeMap<Label, BTreeSet<String>>,
    group_classes: HashMap<u32, u32>,
}

impl Ledger {
    pub fn new(policy: Policy) -> Self {
        Self { side: SideLog::new(policy.origins, policy.kept), policy, ..Self::default() }
    }

    /// Two spellings that were taken for one fraction, though they may be two labels.
    pub fn merged_fractions(&self) -> Option<(&str, &str)> {
        self.fractions.values().find_map(|spellings| {
            let one = spellings.first()?;
            Some((&one[..], &spellings.iter().find(|other| may_differ(one, other))?[..]))
        })
    }

    /// Adds to `batch` those of `rows` that belong there. `digests` has one for each row.
    pub(super) fn admit(&mut self, rows: &Rows, digests: &[u128], batch: &mut Batch) -> Result<()> {
        self.note_spellings(rows, batch.position.0);
        let mut classes = vec![None; rows.labels.len()];
        let mut logged = self.side.start_block(rows.all.len());
        for (index, (row, &digest)) in rows.all.iter().zip(digests).enumerate() {
            let verdict = if !row.text.is_empty() && self.is_duplicate(digest) {
                Err(Skip::Duplicate)
            } else if let Some(reason) = row.skip {
                Err(reason)
            } else if row.text.is_empty() {
                Err(Skip::NoText)
            } else if !self.policy.labelled && self.policy.groups.is_none() {
                Ok(0)
            } else if let Some(label) = row.label {
                let class = match &mut classes[label as usize] {
                    Some(known) => *known,
                    unknown => *unknown.insert(self.class(&rows.labels[label as usize])?),
                };
                class.inspect(|&class| self.sizes[class as usize] += 1).ok_or(Skip::Relabel)
            } else {
                Err(Skip::NoLabel)
            };
            match verdict {
                Ok(_) => {
                    self.used += 1;
                    self.distinct.add(digest as u64);
                }
                Err(reason) => {
                    self.skipped[reason as usize] += 1;
                    let is_gap = matches!(reason, Skip::NoText | Skip::NoLabel | Skip::Malformed);
                    if !(self.policy.every_row && is_gap) {
                        continue;
                    }
                }
            }
            batch.push_range(row.text.clone(), verdict.unwrap_or(UNCOUNTED));
            if let Some(block) = &mut logged {
                self.side.push(block, index, rows.kept(index));
            }
        }
        if let Some(block) = logged {
            self.side.end_block(batch.position, block);
        }
        Ok(())
    }

    fn note_spellings(&mut self, rows: &Rows, part: u32) {
        if rows.all.iter().any(|row| row.skip != Some(Skip::Malformed)) {
            let found = self.found.entry(part).or_insert_with(|| rows.found.clone());
            found.iter_mut().zip(&rows.found).for_each(|(ever, now)| *ever |= now);
        }
        self.marks.extend(rows.marks.iter().cloned());
        for (spelling, &label) in &rows.spellings {
            if let Some(label @ Label::Fraction(_)) = label.map(|at| &rows.labels[at as usize]) {
                let spelling = String::from_utf8_lossy(spelling).into();
                self.fractions.entry(label.clone()).or_default().insert(spelling);
            }
        }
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

    /// The class of `label`, or `None` if its rows are left out.
    fn class(&mut self, label: &Label) -> Result<Option<u32>> {
        if let Some(&known) = self.labels.get(label) {
            return Ok(known);
        }
        let class = match self.policy.groups.as_ref().map(|groups| groups.get(label).copied()) {
            None => Some(self.new_class(label)?),
            Some(Some(group)) => group.map(|group| self.group_class(group, label)).transpose()?,
            Some(None) => {
                if self.unlisted.len() < LABELS_SHOWN || self.unlisted.last() > Some(label) {
                    self.unlisted.insert(label.clone());
                }
                if self.unlisted.len() > LABELS_SHOWN {
                    self.unlisted.pop_last();
                }
                return self.policy.rest.map(|group| self.group_class(group, label)).transpose();
            }
        };
        self.labels.insert(label.clone(), class);
        Ok(class)
    }

    fn group_class(&mut self, group: u32, label: &Label) -> Result<u32> {
        let group = if self.policy.labelled { group } else { 0 };
        if let Some(&class) = self.group_classes.get(&group) {
            return Ok(class);
        }
        let class = self.new_class(label)?;
        self.group_classes.insert(group, class);
        Ok(class)
    }

    fn new_class(&mut self, label: &Label) -> Result<u32> {
        if self.classes.len() == MOST_CLASSES {
            return Err(Error::Invalid(format!(
                "there are more than {MOST_CLASSES} different labels, which is the limit of \
                 classes. Pass label= (--label) to name the field that holds the class, or group \
                 the labels with relabel (--class, --rest)."
            )));
        }
        self.classes.push(label.clone());
        self.sizes.push(0);
        Ok(self.classes.len() as u32 - 1)
    }
}

/// What stands for a row's text. To dedupe, a row without a label has a digest of its own, so that
/// it never displaces a labelled copy.
pub(super) fn digest(bytes: &[u8], row: &Row, dedupes: bool) -> u128 {
    let text = &bytes[row.text.clone()];
    if dedupes {
        xxh3_128_with_seed(text, u64::from(row.label.is_none()))
    } else {
        fingerprint(text).into()
    }
}
