//! DF and TF by id and class. A tally knows no text.

use crate::simd::prefetch;

/// Each id has a record, so that counting it touches one cache line. First comes the last
/// document that held it, which is why DF needs no set for each document. Then each class has DF
/// in the low half of a word and TF in the high half, so that one addition does both.
///
/// Documents are numbered from 1, and each one's occurrences are added together.
pub struct Tally {
    records: Vec<u64>,
    stride: usize,
    /// An id and a class for each time that their TF passed a multiple of 2³².
    carries: Vec<(u32, usize)>,
}

impl Tally {
    pub fn new(classes: usize) -> Self {
        Self { records: Vec::new(), stride: 1 + classes, carries: Vec::new() }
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

    /// Adds occurrences, each an id that there is room for, its class and its document.
    #[inline(always)]
    pub fn add(&mut self, occurrences: impl Iterator<Item = (u32, u16, u32)>) {
        let (records, stride) = (&mut self.records[..], self.stride);
        let end = (records.len() + 1).saturating_sub(stride);
        for (id, class, document) in occurrences {
            let class = usize::from(class);
            let last = id as usize * stride;
            assert!(last < end && class + 1 < stride, "no room was reserved");
            // SAFETY: the record lies inside `records`, and its two places differ.
            let [last, counts] =
                unsafe { records.get_disjoint_unchecked_mut([last, last + 1 + class]) };
            // From the sign of a difference: a comparison would become a branch, which fails often.
            let is_new =
                std::mem::replace(last, document.into()).wrapping_sub(document.into()) >> 63;
            let wrapped;
            (*counts, wrapped) = counts.overflowing_add(1 << 32 | is_new);
            if wrapped {
                carry(&mut self.carries, id, class);
            }
        }
    }

    /// Not inlined, so that the loop has the registers to itself.
    #[inline(never)]
    pub fn add_document(&mut self, ids: &[u32], class: u16, document: u32) {
        self.add(ids.iter().map(|&id| (id, class, document)));
    }

    /// Each of `ids` with the document and the class that `owners` gives it.
    #[inline(never)]
    pub fn add_each(&mut self, ids: &[u32], owners: &[[u32; 2]]) {
        self.add(ids.iter().zip(owners).map(|(&id, owner)| (id, owner[1] as u16, owner[0])));
    }

    fn record(&self, id: u32) -> &[u64] {
        self.records.get(id as usize * self.stride..(id as usize + 1) * self.stride).unwrap_or(&[0])
    }

    pub fn prefetch(&self, id: u32) {
        let start = self.records.as_ptr().wrapping_add(id as usize * self.stride);
        prefetch(start);
        prefetch(start.wrapping_add(self.stride - 1));
    }

    /// DF and TF in each class, perhaps followed by zeros or without the last zeros.
    #[inline(always)]
    pub fn counts(&self, id: u32) -> impl ExactSizeIterator<Item = (u32, u64)> {
        let wraps = self.carries.iter().any(|carry| carry.0 == id);
        self.record(id)[1..].iter().enumerate().map(move |(class, &cell)| {
            (cell as u32, (cell >> 32) + if wraps { self.carried(id, class) } else { 0 })
        })
    }

    #[cold]
    fn carried(&self, id: u32, class: usize) -> u64 {
        (self.carries.iter().filter(|&&carry| carry == (id, class)).count() as u64) << 32
    }

    pub fn has(&self, id: u32) -> bool {
        self.record(id)[0] != 0
    }

    /// Over all classes.
    #[inline]
    pub fn df(&self, id: u32) -> u64 {
        self.record(id)[1..].iter().map(|&cell| u64::from(cell as u32)).sum()
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.carries.clear();
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.records[..])
    }

    /// Adds occurrences without the time that it would take to count them.
    #[cfg(test)]
    pub fn add_tf(&mut self, id: u32, class: usize, tf: u32) {
        self.records[id as usize * self.stride + 1 + class] += u64::from(tf) << 32;
    }
}

#[cold]
fn carry(carries: &mut Vec<(u32, usize)>, id: u32, class: usize) {
    carries.push((id, class));
}
