//! One pass over files, its rows in chunks, and what it keeps beside them.

use std::collections::BTreeMap;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use super::interruptible;
use super::part::Part;
use super::values::Condition;
use crate::batch::FIELD_BREAK;
use crate::python::{Array, Input};
use crate::read::{self, Dedupe, Groups, Label, Policy, Skip, TagPolicy, ValueKind};

#[derive(FromPyObject)]
enum DedupeArgument<'py> {
    Mode(String),
    Mask(PyReadonlyArray1<'py, bool>),
}

/// Mirrors `sentisel_fast.common.groups.GroupNumbers`.
#[derive(FromPyObject)]
struct GroupsArgument(Vec<(String, Option<u32>)>, Vec<(f64, f64, Option<u32>)>, Option<u32>);

/// Mirrors `sentisel_fast.reading.passes.Policy`.
#[derive(FromPyObject)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
struct PolicyArgument<'py> {
    labelled: bool,
    every_row: bool,
    lists_rows: bool,
    needs_label: bool,
    tags: bool,
    label_sep: Option<char>,
    skip_malformed: bool,
    exact_labels: bool,
    conditions: Vec<Bound<'py, Condition>>,
    groups: Option<GroupsArgument>,
    origins: bool,
    kept: usize,
    dedupe: DedupeArgument<'py>,
}

impl From<PolicyArgument<'_>> for Policy {
    fn from(policy: PolicyArgument) -> Self {
        let member =
            |(label, group): (String, _)| Some((Label::parse(&label, policy.exact_labels)?, group));
        Self {
            labelled: policy.labelled,
            every_row: policy.every_row,
            labels_blank_texts: policy.lists_rows,
            needs_label: policy.needs_label,
            label_separator: policy.label_sep,
            tags: match (policy.lists_rows, policy.tags) {
                (true, _) => TagPolicy::Lists,
                (_, true) => TagPolicy::Sets,
                _ => TagPolicy::Refuse,
            },
            skip_malformed: policy.skip_malformed,
            exact_labels: policy.exact_labels,
            conditions: policy.conditions.iter().map(|each| each.get().0.clone()).collect(),
            origins: policy.origins,
            kept: policy.kept,
            groups: policy.groups.map(|GroupsArgument(named, ranges, rest)| Groups {
                named: named.into_iter().filter_map(member).collect(),
                ranges: ranges.into_iter().map(|(low, high, group)| (low..=high, group)).collect(),
                rest,
            }),
            dedupe: match policy.dedupe {
                DedupeArgument::Mode(mode) => match mode.as_str() {
                    "first" => Dedupe::Seen(foldhash::HashSet::default()),
                    "digests" => Dedupe::Record(Vec::new()),
                    _ => Dedupe::Off,
                },
                DedupeArgument::Mask(keep) => Dedupe::Mask(keep.as_array().to_vec().into_iter()),
            },
        }
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Reader(Arc<read::CorpusReader>);

#[pymethods]
impl Reader {
    #[new]
    fn new(parts: Vec<Bound<Part>>, policy: PolicyArgument, total: Option<u64>) -> PyResult<Self> {
        let parts = parts.iter().map(|part| part.get().take()).collect::<PyResult<_>>()?;
        Ok(Self(Arc::new(read::CorpusReader::new(parts, policy.into(), total))))
    }

    fn input(&self) -> Input {
        Input(self.0.clone())
    }

    fn chunk(&self, py: Python, size: usize) -> PyResult<Option<Chunk>> {
        Ok(interruptible(py, |workers| read::RowChunk::take(&self.0, size, workers))?.map(Chunk))
    }

    fn used(&self) -> u64 {
        self.0.filter().stats.used
    }

    fn skipped(&self) -> Vec<(&'static str, u64)> {
        Skip::NAMES.into_iter().zip(self.0.filter().stats.skipped).collect()
    }

    /// The label of each class from `start` on or, with groups, the number of its group.
    fn classes(&self, start: usize) -> Vec<Label> {
        self.0.filter().classes.labels[start..].to_vec()
    }

    /// With groups, the labels found, though only some of those that no group names.
    fn labels(&self) -> Vec<Label> {
        self.0.filter().classes.found().into_iter().cloned().collect()
    }

    fn has_lists(&self) -> bool {
        self.0.filter().stats.has_lists
    }

    /// Every spelling of the labels that are fractions.
    fn fractions(&self) -> Vec<String> {
        self.0.filter().stats.fractions.values().flatten().cloned().collect()
    }

    fn marks(&self) -> Vec<Label> {
        self.0.filter().stats.marks.iter().cloned().collect()
    }

    fn sizes(&self) -> Vec<u64> {
        self.0.filter().classes.sizes.clone()
    }

    /// About how many of the texts in use differ.
    fn distinct_texts(&self) -> f64 {
        self.0.filter().stats.distinct.estimate()
    }

    fn merged_fractions(&self) -> Option<(String, String)> {
        self.0.filter().stats.merged_fractions().map(|(one, other)| (one.into(), other.into()))
    }

    /// For each part that has sound records, which of its fields any of them had.
    fn found(&self) -> BTreeMap<u32, Vec<bool>> {
        self.0.filter().stats.found.clone()
    }

    /// What was kept of the rows delivered since the last call.
    fn side(&self) -> Side {
        Side(self.0.filter().side.take())
    }

    /// The high and the low half of each digest.
    fn digests<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u64>> {
        let halves = |&digest: &u128| [(digest >> 64) as u64, digest as u64];
        let digests = match &self.0.filter().policy.dedupe {
            Dedupe::Record(digests) => digests.iter().flat_map(halves).collect(),
            _ => Vec::new(),
        };
        digests.into_pyarray(py)
    }
}

#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Chunk(read::RowChunk);

#[pymethods]
impl Chunk {
    fn input(&self) -> Input {
        Input(Arc::new(self.0.replay()))
    }

    fn classes<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        PyArray1::from_iter(py, self.0.rows().map(|(_, class)| class))
    }

    fn texts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let field_break = String::from_utf8_lossy(FIELD_BREAK);
        let texts = PyList::empty(py);
        for (text, _) in self.0.rows() {
            texts.append(match simdutf8::basic::from_utf8(text) {
                Ok(text) => PyString::new(py, text),
                Err(_) => {
                    PyString::new(py, &String::from_utf8_lossy(text).replace(&*field_break, "\n"))
                }
            })?;
        }
        Ok(texts)
    }
}

/// The origins and the kept fields of some rows.
#[pyclass(frozen, module = "sentisel_fast._core")]
pub struct Side(pub read::Side);

#[pymethods]
impl Side {
    /// The part of each of `rows`, and its number there.
    fn origins(&self, rows: Vec<usize>) -> Vec<(u32, i64)> {
        rows.into_iter().map(|row| (self.0.parts[row], self.0.rows[row])).collect()
    }

    /// Each row's place among a field's distinct values, and those in their natural order.
    fn ordered<'py>(
        &self,
        py: Python<'py>,
        field: usize,
        exact: bool,
    ) -> (Array<'py, i32>, Vec<Label>) {
        let (codes, values) = py.detach(|| self.0.columns[field].ordered(exact));
        (codes.into_pyarray(py), values)
    }

    /// Each row's place among a field's values as they were written, those values, and whether
    /// each is JSON other than a string.
    fn written<'py>(
        &self,
        py: Python<'py>,
        field: usize,
    ) -> (Array<'py, u32>, Vec<Option<&str>>, Array<'py, bool>) {
        let column = &self.0.columns[field];
        let values =
            column.values().map(|(kind, text)| (kind != ValueKind::Absent).then_some(text));
        let literal = column.values().map(|(kind, _)| kind == ValueKind::Literal);
        (
            PyArray1::from_slice(py, &column.codes),
            values.collect(),
            PyArray1::from_iter(py, literal),
        )
    }
}
