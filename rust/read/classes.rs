//! Numbers the classes of a pass as their labels are met.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::label::Label;
use crate::batch::MOST_CLASSES;
use crate::error::{Error, Result};

/// How many of the labels that no group names are kept for a message.
const LABELS_SHOWN: usize = 20;

/// What `relabel` makes of each label: the number of its group, or `None` if it is left out.
#[derive(Clone)]
pub struct Groups {
    pub named: HashMap<Label, Option<u32>>,
    pub rest: Option<u32>,
}

#[derive(Default)]
pub struct ClassMap {
    groups: Option<Groups>,
    /// For each class, the label of one of its rows.
    pub labels: Vec<Label>,
    /// The rows of each class.
    pub sizes: Vec<u64>,
    class_of_label: HashMap<Label, Option<u32>>,
    class_of_group: HashMap<u32, u32>,
    /// The least few labels that no group names. There may be one for every product of a shop.
    unnamed: BTreeSet<Label>,
}

impl ClassMap {
    pub(super) fn new(groups: Option<Groups>) -> Self {
        Self { groups, ..Self::default() }
    }

    /// The labels that were met, though only a few of those that no group names.
    pub fn found(&self) -> impl Iterator<Item = &Label> {
        self.class_of_label.keys().chain(&self.unnamed)
    }

    /// The class of `label`, or `None` if its rows are left out.
    pub(super) fn class(&mut self, label: &Label) -> Result<Option<u32>> {
        if let Some(&known) = self.class_of_label.get(label) {
            return Ok(known);
        }
        let class = match self.groups.as_ref().map(|all| (all.named.get(label).copied(), all.rest))
        {
            None => Some(self.new_class(label)?),
            Some((Some(group), _)) => self.group_class(group, label)?,
            Some((None, rest)) => {
                if self.unnamed.len() < LABELS_SHOWN || self.unnamed.last() > Some(label) {
                    self.unnamed.insert(label.clone());
                }
                if self.unnamed.len() > LABELS_SHOWN {
                    self.unnamed.pop_last();
                }
                return self.group_class(rest, label);
            }
        };
        self.class_of_label.insert(label.clone(), class);
        Ok(class)
    }

    fn group_class(&mut self, group: Option<u32>, label: &Label) -> Result<Option<u32>> {
        let Some(group) = group else { return Ok(None) };
        if !self.class_of_group.contains_key(&group) {
            let class = self.new_class(label)?;
            self.class_of_group.insert(group, class);
        }
        Ok(self.class_of_group.get(&group).copied())
    }

    fn new_class(&mut self, label: &Label) -> Result<u32> {
        if self.labels.len() == MOST_CLASSES {
            return Err(Error::Invalid(format!(
                "there are more than {MOST_CLASSES} different labels, which is the limit of \
                 classes, so they may be ids. Pass label= (--label) to name the field that holds \
                 the class, or group the labels with relabel (--class, --rest)."
            )));
        }
        self.labels.push(label.clone());
        self.sizes.push(0);
        Ok(self.labels.len() as u32 - 1)
    }
}
