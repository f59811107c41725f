//! DF and TF by id and class. A tally knows no text.

use fearless_simd::dispatch;

use crate::runtime::simd::prefetch;

/// TF has 32 bits. Before any could overflow, this much is moved out of each that has it.
const CARRY: u64 = 1 << 31;

/// The document that an occurrence is in.
#[derive(Clone, Copy, Default)]
pub struct Document {
    /// From 1, and rising from each document to the next.
    pub number: u32,
    pub class: u32,
}

/// Each id has one record, so that counting it usually touches one cache line:
///
/// ```text
/// [last document] [TF | DF of class 0] [TF | DF of class 1] ...
/// ```
///
/// All occurrences in one document must be added before any in the next. DF then grows only when
/// the last document changes, and needs no set. DF and TF share a `u64`, so one addition does both.
pub struct Tally {
    records: Vec<u64>,
    /// The length of a record.
    stride: usize,
    /// Occurrences since every TF was last below [`CARRY`].
    added: usize,
    /// An id and a class for each time that [`CARRY`] was taken out of their TF.
    carries: Vec<(u32, usize)>,
}

impl Tally {
    pub fn new(classes: usize) -> Self {
        Self { records: Vec::new(), stride: 1 + classes, added: 0, carries: Vec::new() }
    }

    /// Makes room for the ids below `ids` in `class`.
    #[inline(always)]
    pub fn reserve(&mut self, ids: usize, class: usize) {
        if class + 1 >= self.stride {
            self.widen(class + 1);
        }
        if self.records.len() < ids * self.stride {
            self.records.resize(ids * self.stride + 1024, 0);
        }
    }

    /// The memory after [`Tally::reserve`].
    pub fn memory_for(&self, ids: usize, class: usize) -> usize {
        8 * ids * self.stride.max(class + 2)
    }

    #[cold]
    fn widen(&mut self, classes: usize) {
        let (old, stride) = (self.stride, (1 + classes).max(self.stride + self.stride / 8));
        let ids = self.records.len() / old;
        self.records.resize(ids * stride, 0);
        for id in (0..ids).rev() {
            self.records.copy_within(id * old..(id + 1) * old, id * stride);
            self.records[id * stride + old..(id + 1) * stride].fill(0);
        }
        self.stride = stride;
    }

    /// Adds the occurrences of one document. There must be room for the `ids` in `class`.
    #[inline(never)]
    pub fn add_document(&mut self, ids: &[u32], document: Document) {
        self.check_room(ids, document.class);
        let (fours, rest) = ids.as_chunks::<4>();
        let (records, stride) = (self.records.as_mut_ptr(), self.stride);
        // SAFETY: the ids and the class were checked above.
        let add = |&id| unsafe { add(records.add(id as usize * stride), document) };
        fours.iter().for_each(|four| four.iter().for_each(add));
        rest.iter().for_each(add);
    }

    /// Adds an occurrence of each of `ids`, in the document at the same place in `documents`.
    #[inline(never)]
    pub fn add_each(&mut self, ids: &[u32], documents: &[Document]) {
        let classes = documents.iter().map(|document| document.class);
        self.check_room(
            ids,
            dispatch!(crate::runtime::simd::level(), _ => classes.fold(0, u32::max)),
        );
        let (records, stride) = (self.records.as_mut_ptr(), self.stride);
        for (&id, &document) in ids.iter().zip(documents) {
            // SAFETY: the ids and the classes were checked above.
            unsafe { add(records.add(id as usize * stride), document) };
        }
    }

    /// Checks once what the loops would otherwise check for each occurrence.
    #[inline(always)]
    fn check_room(&mut self, ids: &[u32], highest_class: u32) {
        let highest =
            dispatch!(crate::runtime::simd::level(), _ => ids.iter().copied().fold(0, u32::max));
        let has_room = (highest as usize + 1) * self.stride <= self.records.len()
            && highest_class as usize + 1 < self.stride;
        assert!(has_room || ids.is_empty(), "no room was reserved");
        if self.added + ids.len() > CARRY as usize {
            self.carry();
        }
        self.added += ids.len();
    }

    #[cold]
    fn carry(&mut self) {
        for (id, record) in (0..).zip(self.records.chunks_exact_mut(self.stride)) {
            for (class, cell) in record[1..].iter_mut().enumerate() {
                if *cell >> 32 >= CARRY {
                    *cell -= CARRY << 32;
                    self.carries.push((id, class));
                }
            }
        }
        self.added = 0;
    }

    fn record(&self, id: u32) -> &[u64] {
        self.records.get(id as usize * self.stride..(id as usize + 1) * self.stride).unwrap_or(&[0])
    }

    pub fn prefetch(&self, id: u32) {
        let start = self.records.as_ptr().wrapping_add(id as usize * self.stride);
        prefetch(start);
        prefetch(start.wrapping_add(self.stride - 1));
    }

    /// DF and TF in each class. The list may be shorter or longer than the number of classes, but
    /// only by zeros.
    #[inline(always)]
    pub fn counts(&self, id: u32) -> impl ExactSizeIterator<Item = (u32, u64)> {
        let wraps = self.carries.iter().any(|carry| carry.0 == id);
        self.record(id)[1..].iter().enumerate().map(move |(class, &cell)| {
            (cell as u32, (cell >> 32) + if wraps { self.carried(id, class) } else { 0 })
        })
    }

    #[cold]
    fn carried(&self, id: u32, class: usize) -> u64 {
        self.carries.iter().filter(|&&carry| carry == (id, class)).count() as u64 * CARRY
    }

    /// Whether `id` has been counted at all.
    pub fn has(&self, id: u32) -> bool {
        self.record(id)[0] != 0
    }

    /// The sum of DF over all classes.
    #[inline]
    pub fn df(&self, id: u32) -> u64 {
        self.record(id)[1..].iter().map(|&cell| u64::from(cell as u32)).sum()
    }

    #[inline]
    pub fn df_in(&self, id: u32, class: usize) -> u64 {
        self.record(id).get(1 + class).map_or(0, |&cell| u64::from(cell as u32))
    }

    /// Gives the counts of `old` to the id `new`, which is no higher and loses its own.
    pub fn renumber(&mut self, old: u32, new: u32) {
        let start = old as usize * self.stride;
        self.records.copy_within(start..start + self.stride, new as usize * self.stride);
        self.carries.retain(|carry| carry.0 != new || old == new);
        self.carries.iter_mut().filter(|carry| carry.0 == old).for_each(|carry| carry.0 = new);
    }

    /// Forgets the ids from `ids` on.
    pub fn truncate(&mut self, ids: usize) {
        self.records.truncate(ids * self.stride);
        self.carries.retain(|carry| (carry.0 as usize) < ids);
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.records[..])
    }

    /// Adds occurrences without the time that it would take to count them.
    #[cfg(test)]
    pub fn add_tf(&mut self, id: u32, class: usize, tf: u32) {
        self.records[id as usize * self.stride + 1 + class] += u64::from(tf) << 32;
        self.added += tf as usize;
    }
}

/// # Safety
/// `record` must point to a record that has a place for `class`.
#[inline(always)]
unsafe fn add(record: *mut u64, Document { number, class }: Document) {
    // SAFETY: the caller's promise.
    unsafe {
        // 1 if the last document is an earlier one. A comparison would compile to a branch, which
        // could not be predicted.
        let is_new = record.replace(number.into()).wrapping_sub(number.into()) >> 63;
        *record.add(1 + class as usize) += 1 << 32 | is_new;
    }
}
