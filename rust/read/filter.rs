//! Decides which parsed rows belong to the corpus, and gives each its class.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::classes::{ClassMap, Groups, TagPolicy};
use super::condition::Condition;
use super::repeats::fingerprint;
use super::rows::{ParsedRow, ParsedRows, Rules};
use super::side::SideLog;
use super::stats::{ReadStats, Skip};
use crate::batch::{Batch, UNCOUNTED};
use crate::error::Result;

#[derive(Default)]
pub enum Dedupe {
    #[default]
    Off,
    /// Keeps the first of each text.
    Seen(HashSet<u128>),
    /// Keeps every row and lists the digests, for a caller that dedupes across machines.
    Record(Vec<u128>),
    /// Whether that caller keeps each row whose digest was listed.
    Mask(std::vec::IntoIter<bool>),
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
pub struct Policy {
    /// If false, every row has class 0.
    pub labelled: bool,
    /// Deliver rows that lack text or label, or are malformed, as [`UNCOUNTED`].
    pub every_row: bool,
    /// With `every_row`, give a row that lacks only its text the class of its label.
    pub labels_blank_texts: bool,
    /// Skip rows without a label even if the pass is not labelled.
    pub needs_label: bool,
    pub skip_malformed: bool,
    pub exact_labels: bool,
    pub label_separator: Option<char>,
    pub tags: TagPolicy,
    pub conditions: Vec<Condition>,
    pub groups: Option<Groups>,
    pub dedupe: Dedupe,
    /// Keep each delivered row's part and number.
    pub origins: bool,
    /// How many fields every part keeps beside its rows.
    pub kept: usize,
}

impl Policy {
    pub(super) fn rules(&self) -> Rules {
        let named = self.groups.iter().flat_map(|groups| groups.named.keys());
        Rules {
            skip_malformed: self.skip_malformed,
            exact_labels: self.exact_labels,
            label_separator: self.label_separator,
            named_marks: named.filter(|label| label.marks_missing()).cloned().collect(),
            conditions: self.conditions.clone(),
        }
    }
}

/// Every block of a pass goes through the filter, so the filter also holds the pass's totals.
pub struct RowFilter {
    pub policy: Policy,
    pub classes: ClassMap,
    pub stats: ReadStats,
    pub side: SideLog,
}

impl RowFilter {
    pub fn new(policy: Policy) -> Self {
        Self {
            classes: ClassMap::new(policy.groups.clone(), policy.tags),
            stats: ReadStats::default(),
            side: SideLog::new(policy.origins, policy.kept),
            policy,
        }
    }

    /// Adds to `batch` those of `rows` that belong there. `digests` has one for each row.
    pub(super) fn admit(
        &mut self,
        rows: &ParsedRows,
        digests: &[u128],
        batch: &mut Batch,
    ) -> Result<()> {
        self.stats.note_fields(rows, batch.position.0);
        // A range holds a number however it is written, and measurements may be millions.
        if self.policy.groups.as_ref().is_none_or(|groups| groups.ranges.is_empty()) {
            self.stats.note_fractions(rows);
        }
        let uses_classes = self.policy.labelled || self.policy.groups.is_some();
        let needs_text = !(self.policy.every_row && self.policy.labels_blank_texts);
        let mut classes = vec![None; rows.labels.len()];
        let mut logged = self.side.start_block(rows.all.len());
        for (index, (row, &digest)) in rows.all.iter().zip(digests).enumerate() {
            let verdict = if let Some(reason) = row.skip {
                Err(reason)
            } else if !row.text.is_empty() && self.is_duplicate(digest) {
                Err(Skip::Duplicate)
            } else if row.text.is_empty() && needs_text {
                Err(Skip::NoText)
            } else if !uses_classes && (row.label.is_some() || !self.policy.needs_label) {
                Ok(0)
            } else if let Some(label) = row.label {
                let class = match &mut classes[label as usize] {
                    Some(known) => *known,
                    unknown => *unknown.insert(self.classes.class(&rows.labels[label as usize])?),
                };
                let class = class.inspect(|&class| self.classes.sizes[class as usize] += 1);
                class.map(|class| if self.policy.labelled { class } else { 0 }).ok_or(Skip::Relabel)
            } else {
                Err(Skip::NoLabel)
            };
            match verdict {
                Ok(_) => {
                    self.stats.used += 1;
                    self.stats.distinct.add(digest as u64);
                }
                Err(reason) => {
                    self.stats.skipped[reason as usize] += 1;
                    if !(self.policy.every_row && self.is_gap(reason, row, rows)?) {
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

    /// Whether a skipped row keeps its place. Rows that the user filtered out do not.
    fn is_gap(&mut self, reason: Skip, row: &ParsedRow, rows: &ParsedRows) -> Result<bool> {
        Ok(match (reason, row.label) {
            (Skip::NoText, Some(label)) => {
                !self.classes.leaves_out(&rows.labels[label as usize])?
            }
            _ => matches!(reason, Skip::NoText | Skip::NoLabel | Skip::Malformed),
        })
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
}

/// The hash of a row's text. To dedupe, a row without a label has a digest of its own, so that
/// it never displaces a labelled copy.
pub(super) fn digest(bytes: &[u8], row: &ParsedRow, dedupes: bool) -> u128 {
    let text = &bytes[row.text.clone()];
    if dedupes {
        xxh3_128_with_seed(text, u64::from(row.label.is_none()))
    } else {
        fingerprint(text).into()
    }
}
