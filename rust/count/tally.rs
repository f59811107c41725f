//! DF and TF by id and class. A tally knows no text.
//!
//! Each id has a small *record*, with a byte of DF and a byte of TF for each of the first classes:
//!
//! ```text
//! [last document] [DF, TF of class 0] [DF, TF of class 1] ...
//! ```
//!
//! All occurrences in one document must be added before any in the next. DF then grows only when
//! the last document changes, and needs no set.
//!
//! Whatever a record has no room for goes to a *log*: counts that pass a byte, and the occurrences
//! in all the other classes. So a few classes are counted in the cache, and thousands take memory
//! only where they have counts. [`Tally::group`] sorts the log by id, after which it can be read.

#![allow(unsafe_code, reason = "the inner loop checks one bound for two accesses")]

use fearless_simd::dispatch;

use super::sums::{Cell, ClassSums};
use crate::runtime::simd::prefetch;

/// The most classes in a record, which then takes half of a cache line.
pub const RECORD_CLASSES: usize = 14;
/// A shorter log is not worth compacting.
const SHORTEST_COMPACTED: usize = 1 << 19;

/// The document that an occurrence is in.
#[derive(Clone, Copy, Default)]
pub struct Document {
    /// Documents are numbered from 1, in the order in which they are added.
    pub number: u32,
    pub class: u32,
}

/// A part of an id's counts in one class.
#[derive(Clone, Copy, bytemuck::Zeroable)]
struct Entry {
    class: u16,
    df: u16,
    tf: u16,
}

impl Entry {
    /// From a record's two bytes for `class`.
    #[inline(always)]
    fn new(class: usize, bytes: u16) -> Self {
        Self { class: class as u16, df: bytes & 0xFF, tf: bytes >> 8 }
    }

    #[inline(always)]
    fn cell(self) -> Cell {
        Cell { class: self.class.into(), df: self.df.into(), tf: self.tf.into() }
    }
}

#[derive(Clone, Copy)]
#[repr(C, packed(2))]
struct Logged {
    id: u32,
    entry: Entry,
}

pub struct Tally {
    records: Vec<u32>,
    /// The length of a record: one `u32` for the document, and one for every two classes.
    stride: usize,
    log: Vec<Logged>,
    /// The log up to the last [`Tally::group`]. An id has `grouped[starts[id]..starts[id + 1]]`.
    grouped: Vec<Entry>,
    starts: Vec<usize>,
    /// A bound above every class added so far.
    classes: usize,
}

impl Tally {
    /// An empty tally whose records have a place for the first `record_classes` classes.
    pub fn new(record_classes: usize) -> Self {
        Self {
            records: Vec::new(),
            stride: 1 + record_classes.min(RECORD_CLASSES).div_ceil(2),
            log: Vec::new(),
            grouped: Vec::new(),
            starts: Vec::new(),
            classes: 0,
        }
    }

    /// Forgets all ids.
    pub fn clear(&mut self) {
        self.records.clear();
        self.log.clear();
        self.grouped.clear();
        self.starts.clear();
    }

    /// The number of ids that there is room for.
    pub fn len(&self) -> usize {
        self.records.len() / self.stride
    }

    /// Makes room for the ids below `ids`.
    #[inline(always)]
    pub fn reserve(&mut self, ids: usize) {
        if self.records.len() < ids * self.stride {
            self.records.resize(ids * self.stride, 0);
        }
    }

    /// The bytes that this takes at most, which is while the log is being grouped.
    pub fn memory(&self) -> usize {
        let log = self.log.len() * (size_of::<Logged>() + size_of::<Entry>());
        let grouped = size_of_val(&self.grouped[..]) + size_of_val(&self.starts[..]);
        size_of_val(&self.records[..]) + log + grouped * if self.log.is_empty() { 1 } else { 2 }
    }

    fn record_classes(&self) -> usize {
        2 * (self.stride - 1)
    }

    /// Gives the records a place for `class`, if it is one of the first.
    #[cold]
    fn widen(&mut self, class: usize) {
        let (ids, old, stride) = (self.len(), self.stride, 2 + class / 2);
        self.records.resize(ids * stride, 0);
        for id in (0..ids).rev() {
            self.records.copy_within(id * old..(id + 1) * old, id * stride);
            self.records[id * stride + old..(id + 1) * stride].fill(0);
        }
        self.stride = stride;
    }

    /// Adds the occurrences of one document. There must be room for the `ids`.
    #[inline(never)]
    pub fn add_document(&mut self, ids: &[u32], document: Document) {
        let class = document.class as usize;
        if (self.record_classes()..RECORD_CLASSES).contains(&class) {
            self.widen(class);
        }
        self.add(ids, std::iter::repeat(document), class);
    }

    /// Adds an occurrence of each of `ids`, in the document at the same place in `documents`.
    #[inline(never)]
    pub fn add_each(&mut self, ids: &[u32], documents: &[Document]) {
        let classes = documents.iter().map(|document| document.class);
        let highest = dispatch!(crate::runtime::simd::level(), _ => classes.fold(0, u32::max));
        self.add(ids, documents.iter().copied(), highest as usize);
    }

    #[inline(always)]
    fn add(
        &mut self,
        ids: &[u32],
        documents: impl Iterator<Item = Document> + Clone,
        highest: usize,
    ) {
        self.classes = self.classes.max(highest + 1);
        let (stride, has_place) = (self.stride, highest < self.record_classes());
        let (records, mut occurrences) = (&mut self.records[..], ids.iter().zip(documents));
        if has_place {
            // SAFETY: the records have a place for the highest class.
            while let Some(carried) = unsafe { add_until_carry(records, stride, &mut occurrences) }
            {
                self.log.push(carried);
            }
        } else {
            self.log.extend(occurrences.map(|(&id, Document { number, class })| {
                let df = enter(&mut records[id as usize * stride], number);
                Logged { id, entry: Entry { class: class as u16, df, tf: 1 } }
            }));
        }
        if self.log.len() > SHORTEST_COMPACTED.max(2 * self.grouped.len()) {
            self.compact();
        }
    }

    /// Adds to `id` the counts that `other` has for `other_id`. `other` must be grouped, and have
    /// records no longer than these.
    #[inline(always)]
    pub fn add_from(&mut self, id: u32, other: &Self, other_id: u32) {
        let record = &mut self.records[id as usize * self.stride..][1..other.stride];
        for (at, (two, &more)) in record.iter_mut().zip(other.counts(other_id)).enumerate() {
            if (*two | more) & 0x8080_8080 == 0 {
                *two += more;
                continue;
            }
            let [first, second] = bytemuck::cast_mut::<_, [u16; 2]>(two);
            self.log.extend(add_bytes(first, more as u16, id, 2 * at));
            self.log.extend(add_bytes(second, (more >> 16) as u16, id, 2 * at + 1));
        }
        other.entries(other_id).iter().for_each(|&entry| self.log.push(Logged { id, entry }));
        self.classes = self.classes.max(other.classes);
    }

    /// Sorts the log by id. Counts can be read only while nothing has been added since.
    pub fn group(&mut self) {
        if self.log.is_empty() {
            return;
        }
        // Each id's size, then its end, and once it has been filled backwards, its start.
        let mut places = vec![0; self.len() + 1];
        self.log.iter().for_each(|logged| places[logged.id as usize] += 1);
        let mut grouped = bytemuck::zeroed_vec(self.grouped.len() + self.log.len());
        let mut end = 0;
        for (id, place) in (0..).zip(&mut places) {
            let older = self.entries(id);
            *place += end;
            end = *place + older.len();
            if !older.is_empty() {
                grouped[*place..end].copy_from_slice(older);
            }
        }
        for Logged { id, entry } in self.log.drain(..) {
            places[id as usize] -= 1;
            grouped[places[id as usize]] = entry;
        }
        (self.grouped, self.starts) = (grouped, places);
    }

    /// [`Tally::group`], and then adds up each id's entries, so that few classes have several.
    #[cold]
    fn compact(&mut self) {
        self.group();
        let (mut sums, mut read, mut written) = (ClassSums::new(self.classes), 0, 0);
        for end in self.starts.iter_mut().skip(1) {
            self.grouped[read..*end].iter().for_each(|entry| sums.add(entry.cell()));
            sums.drain(|Cell { class, mut df, mut tf }| {
                while tf > 0 {
                    let part = |count: u64| count.min(u16::MAX.into()) as u16;
                    let entry = Entry { class: class as u16, df: part(df), tf: part(tf) };
                    (df, tf) = (df - u64::from(entry.df), tf - u64::from(entry.tf));
                    self.grouped[written] = entry;
                    written += 1;
                }
            });
            read = std::mem::replace(end, written);
        }
        self.grouped.truncate(written);
    }

    /// Makes the counts ready to read, as small as they can be, and frees what counting needed.
    pub fn finish(&mut self) {
        self.compact();
        self.grouped.shrink_to_fit();
        // With few classes only common words have entries, and they are among the first ids.
        let past_last = self.starts.partition_point(|&start| start < self.grouped.len());
        self.starts.truncate(past_last + 1);
        self.log = Vec::new();
    }

    /// The record of `id`, without its document.
    #[inline(always)]
    fn counts(&self, id: u32) -> &[u32] {
        &self.records[id as usize * self.stride..][1..self.stride]
    }

    #[inline(always)]
    fn entries(&self, id: u32) -> &[Entry] {
        match self.starts.get(id as usize..id as usize + 2) {
            Some(&[start, end]) => &self.grouped[start..end],
            _ => &[],
        }
    }

    /// Starts loading what it takes to read the counts of `id`.
    #[inline(always)]
    pub fn prefetch(&self, id: u32) {
        let record = self.records.as_ptr().wrapping_add(id as usize * self.stride);
        prefetch(record);
        prefetch(record.wrapping_add(self.stride - 1));
        prefetch(self.starts.as_ptr().wrapping_add(self.starts.len().min(id as usize)));
    }

    /// Whether an occurrence of `id` has been added.
    pub fn has(&self, id: u32) -> bool {
        self.records.get(id as usize * self.stride).is_some_and(|&last| last != 0)
    }

    /// Visits counts of `id` that add up to all of them. A class may come several times.
    #[inline(always)]
    pub fn for_each_cell(&self, id: u32, mut visit: impl FnMut(Cell)) {
        let in_record = bytemuck::cast_slice::<_, u16>(self.counts(id)).iter().enumerate();
        for (class, &bytes) in in_record.filter(|(_, bytes)| **bytes != 0) {
            visit(Entry::new(class, bytes).cell());
        }
        self.entries(id).iter().for_each(|entry| visit(entry.cell()));
    }

    /// DF and TF over all classes.
    #[inline(always)]
    pub fn totals(&self, id: u32) -> (u64, u64) {
        let (mut df, mut tf) = (0, 0);
        for &two in self.counts(id) {
            let [df_0, tf_0, df_1, tf_1] = two.to_le_bytes().map(u64::from);
            (df, tf) = (df + df_0 + df_1, tf + tf_0 + tf_1);
        }
        let add = |(df, tf), entry: &Entry| (df + u64::from(entry.df), tf + u64::from(entry.tf));
        self.entries(id).iter().fold((df, tf), add)
    }

    /// A number that two ids share only if their counts are equal, in tallies with records of one
    /// length. It is neither 0 nor `u64::MAX`. Only small counts have one.
    #[inline(always)]
    pub fn key(&self, id: u32) -> Option<u64> {
        // The record is folded into eight bytes, where each of its own gets this many bits.
        let bits = [8, 8, 8, 8, 4, 4, 2, 2, 2][self.stride];
        let (mut key, mut all) = (0, 0);
        for (at, &two) in self.counts(id).iter().enumerate() {
            key |= u64::from(two) << (32 * (at % 2) + bits * (at / 2));
            all |= two;
        }
        let fits = all & !(0x0101_0101 * ((1 << bits) - 1)) == 0;
        match self.entries(id) {
            [] => (fits && key != u64::MAX).then_some(key),
            // No record folds to this, which has nothing in the bytes for TF.
            [Entry { class, df: 1, tf: 1 }] if all == 0 => {
                let [low, high] = class.to_le_bytes();
                Some(u64::from_le_bytes([low, 0, high, 0, 1, 0, 0, 0]))
            }
            _ => None,
        }
    }
}

/// Sets a record's `last` document, and returns the increase in DF: 1 if `document` is new.
#[inline(always)]
fn enter(last: &mut u32, document: u32) -> u16 {
    u16::from(std::mem::replace(last, document) < document)
}

/// Counts `occurrences` until they end or one has something for the log. With no call in the loop,
/// all that it needs stays in registers.
///
/// # Safety
/// `records` must be whole records of length `stride`, with a place for every class.
#[inline(never)]
unsafe fn add_until_carry<'a>(
    records: &mut [u32],
    stride: usize,
    occurrences: &mut (impl Iterator<Item = (&'a u32, Document)> + Clone),
) -> Option<Logged> {
    let mut rest = occurrences.clone();
    let carried = rest.find_map(|(&id, Document { number, class })| {
        assert!(id as usize * stride < records.len(), "no room was reserved");
        // SAFETY: a record starts here, and the caller promises the rest.
        let (last, bytes) = unsafe {
            let record = records.as_mut_ptr().add(id as usize * stride);
            (&mut *record, &mut *record.add(1).cast::<u16>().add(class as usize))
        };
        add_bytes(bytes, 0x100 + enter(last, number), id, class as usize)
    });
    *occurrences = rest;
    carried
}

/// Adds `more` to a record's two bytes for an id and a class. If TF would overflow, their old
/// counts are taken out and returned. DF is never above TF, so it cannot overflow first.
#[inline(always)]
fn add_bytes(bytes: &mut u16, more: u16, id: u32, class: usize) -> Option<Logged> {
    if let Some(sum) = bytes.checked_add(more) {
        *bytes = sum;
        return None;
    }
    Some(Logged { id, entry: Entry::new(class, std::mem::replace(bytes, more)) })
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};

    use fastrand::Rng;

    use super::*;

    type Counts = BTreeMap<usize, (u64, u64)>;

    fn counts(tally: &Tally, id: u32) -> Counts {
        let mut counts = Counts::new();
        tally.for_each_cell(id, |Cell { class, df, tf }| {
            let sum = counts.entry(class).or_default();
            *sum = (sum.0 + df, sum.1 + tf);
        });
        counts
    }

    #[test]
    fn counts_are_exact_and_equal_keys_mean_equal_counts() {
        let mut random = Rng::with_seed(4);
        for classes in [1, 2, 5, 9, 14, 15, 5000] {
            let (mut tally, mut expected) = (Tally::new(0), vec![Counts::new(); 3000]);
            tally.reserve(expected.len());
            for number in 1..2000 {
                let class = random.usize(..classes.min(number as usize));
                let mut ids: Vec<_> = (0..9).map(|_| 3000_f32.powf(random.f32()) as u32).collect();
                // Enough of one id to overflow an entry.
                ids.resize(if number % 999 == 0 { 70_000 } else { 10 }, 0);
                tally.add_document(&ids, Document { number, class: class as u32 });
                ids.sort_unstable();
                for same in ids.chunk_by(u32::eq) {
                    let sum = expected[same[0] as usize].entry(class).or_default();
                    *sum = (sum.0 + 1, sum.1 + same.len() as u64);
                }
                if number % 600 == 0 {
                    tally.compact();
                }
            }
            tally.group();
            let (mut twice, mut by_key) = (Tally::new(classes), HashMap::new());
            twice.reserve(expected.len());
            (0..6000).for_each(|id| twice.add_from(id / 2, &tally, id / 2));
            twice.group();
            for (id, expected) in (0..).zip(&expected) {
                assert_eq!(&counts(&tally, id), expected);
                let (df, tf) = expected.values().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
                assert_eq!([tally.totals(id), twice.totals(id)], [(df, tf), (2 * df, 2 * tf)]);
                if let Some(key) = tally.key(id) {
                    assert_eq!(*by_key.entry(key).or_insert(expected), expected);
                }
            }
        }
    }
}
