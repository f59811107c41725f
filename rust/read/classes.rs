//! Numbers the classes of a pass as their labels are met.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::label::Label;
use crate::batch::MOST_CLASSES;
use crate::error::{Error, Result};

/// How many of the labels that no group names are kept, for messages and checks.
const UNNAMED_KEPT: usize = 256;

/// What `relabel` makes of each label: the number of its group, or `None` if it is left out.
#[derive(Clone)]
pub struct Groups {
    pub named: HashMap<Label, Option<u32>>,
    pub ranges: Vec<(RangeInclusive<f64>, Option<u32>)>,
    pub rest: Option<u32>,
}

/// What a pass without groups makes of a row that has no tag, or several.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum TagPolicy {
    #[default]
    Refuse,
    /// Each set of tags is a class.
    Sets,
    /// Each list is a class, in the order in which it was written.
    Lists,
}

#[derive(Default)]
pub struct ClassMap {
    groups: Option<Groups>,
    tags: TagPolicy,
    /// The label of each class or, with groups, the number of its group.
    pub labels: Vec<Label>,
    /// The rows of each class.
    pub sizes: Vec<u64>,
    class_ids: HashMap<Label, u32>,
    found: FoundLabels,
}

/// Enough of the labels that were met to tell which groups matched. There may be a label for every
/// product of a shop, or for every measurement.
#[derive(Default)]
struct FoundLabels {
    named: HashSet<Label>,
    least_in_range: BTreeMap<usize, Label>,
    least_unnamed: BTreeSet<Label>,
}

impl ClassMap {
    pub(super) fn new(groups: Option<Groups>, tags: TagPolicy) -> Self {
        Self { groups, tags, ..Self::default() }
    }

    /// With groups, the labels and tags that were met: all that are named, and some of the others.
    pub fn found(&self) -> BTreeSet<&Label> {
        let FoundLabels { named, least_in_range, least_unnamed } = &self.found;
        named.iter().chain(least_in_range.values()).chain(least_unnamed).collect()
    }

    /// The class of `label`, or `None` if its rows are left out.
    pub(super) fn class(&mut self, label: &Label) -> Result<Option<u32>> {
        if self.groups.is_some() {
            let group = self.group(label)?;
            return group.map(|group| self.class_id(&Label::Whole(group.into()))).transpose();
        }
        match (label, self.tags) {
            (Label::Tags(_), TagPolicy::Refuse) => Err(Error::Invalid(format!(
                "The labels are lists of tags, such as {label}, but each row needs one class here. \
                 Make classes of them with relabel, as in relabel({{\"late\": \"late\"}}, \
                 rest=\"others\") (--class late=late --rest others). Classifier learns tags as \
                 they are."
            ))),
            (Label::Tags(tags), TagPolicy::Sets) => {
                let mut sorted = tags.clone();
                sorted.sort_unstable();
                self.class_id(&Label::Tags(sorted)).map(Some)
            }
            _ => self.class_id(label).map(Some),
        }
    }

    /// Whether `relabel` leaves out the rows that have `label`.
    pub(super) fn leaves_out(&mut self, label: &Label) -> Result<bool> {
        Ok(self.groups.is_some() && self.group(label)?.is_none())
    }

    /// A row is in the group that has any of its tags.
    fn group(&mut self, label: &Label) -> Result<Option<u32>> {
        let Some(groups) = &self.groups else { return Ok(None) };
        let mut matched: Option<(&Label, Option<u32>)> = None;
        for tag in label.tags() {
            let Some(group) = self.found.look_up(tag, groups) else { continue };
            let (first, first_group) = *matched.get_or_insert((tag, group));
            if first_group != group {
                return Err(Error::Invalid(format!(
                    "A row has the tags {first} and {tag}, which relabel (--class) puts in two \
                     groups. Compare one group with the rest (rest=, --rest), or put both tags in \
                     one group."
                )));
            }
        }
        Ok(matched.map_or(groups.rest, |(_, group)| group))
    }

    fn class_id(&mut self, label: &Label) -> Result<u32> {
        if let Some(&known) = self.class_ids.get(label) {
            return Ok(known);
        }
        let is_listed = self.tags == TagPolicy::Lists && matches!(label, Label::Tags(_));
        if self.labels.len() == MOST_CLASSES && !is_listed {
            return Err(Error::Invalid(format!(
                "there are more than {MOST_CLASSES} different labels or sets of tags, which is the \
                 limit of classes, so they may be ids. Pass label= (--label) to name the field that \
                 holds the class, or group the labels with relabel (--class, --rest)."
            )));
        }
        let class = self.labels.len() as u32;
        self.class_ids.insert(label.clone(), class);
        self.labels.push(label.clone());
        self.sizes.push(0);
        Ok(class)
    }
}

impl FoundLabels {
    /// Notes `tag`, and gives what `groups` make of it if they name it or have it in a range.
    #[expect(clippy::option_option, reason = "a tag may be named only to be left out")]
    fn look_up(&mut self, tag: &Label, groups: &Groups) -> Option<Option<u32>> {
        if let Some(&group) = groups.named.get(tag) {
            if !self.named.contains(tag) {
                self.named.insert(tag.clone());
            }
            return Some(group);
        }
        let unnamed = &mut self.least_unnamed;
        if (unnamed.len() < UNNAMED_KEPT || unnamed.last() > Some(tag)) && !unnamed.contains(tag) {
            unnamed.insert(tag.clone());
            if unnamed.len() > UNNAMED_KEPT {
                unnamed.pop_last();
            }
        }
        let number = groups.ranges.first().and_then(|_| tag.as_number())?;
        let index = groups.ranges.iter().position(|(range, _)| range.contains(&number))?;
        if self.least_in_range.get(&index).is_none_or(|least| tag < least) {
            self.least_in_range.insert(index, tag.clone());
        }
        Some(groups.ranges[index].1)
    }
}
