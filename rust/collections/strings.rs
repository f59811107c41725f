//! Many strings in two allocations.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::error::{Error, Result};
use crate::runtime::simd::prefetch;

/// Byte strings end to end: string `i` is `bytes[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strings {
    pub(crate) bytes: Vec<u8>,
    pub(crate) offsets: Vec<u64>,
}

impl Default for Strings {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0] }
    }
}

impl Strings {
    pub fn with_capacity(strings: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(strings + 1);
        offsets.push(0);
        Self { bytes: Vec::with_capacity(bytes), offsets }
    }

    /// Checks parts that come from outside, such as a saved file.
    pub fn from_parts(bytes: Vec<u8>, offsets: Vec<u64>) -> Result<Self> {
        let valid = offsets.first() == Some(&0)
            && offsets.last() == Some(&(bytes.len() as u64))
            && offsets.is_sorted()
            && str::from_utf8(&bytes)
                .is_ok_and(|text| offsets.iter().all(|&at| text.is_char_boundary(at as usize)));
        if valid {
            Ok(Self { bytes, offsets })
        } else {
            Err(Error::Invalid("the terms are not UTF-8 strings at the given offsets".into()))
        }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }

    pub fn str(&self, index: usize) -> &str {
        str::from_utf8(self.get(index)).expect("words and terms are UTF-8")
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub fn push(&mut self, string: &[u8]) {
        self.bytes.extend_from_slice(string);
        self.offsets.push(self.bytes.len() as u64);
    }

    /// [`Strings::push`] for the first `length` of `bytes`. Copying them all avoids calling `memcpy`.
    #[inline(always)]
    pub fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        let end = self.bytes.len() + length;
        self.bytes.extend_from_slice(bytes);
        self.bytes.truncate(end);
        self.offsets.push(end as u64);
    }

    /// Pushes a string of `other`.
    #[inline(always)]
    pub fn push_from(&mut self, other: &Self, index: usize) {
        let string = other.get(index);
        match other.bytes[other.offsets[index] as usize..].first_chunk::<32>() {
            Some(padded) if string.len() <= 32 => self.push_prefix(padded, string.len()),
            _ => self.push(string),
        }
    }

    /// Starts loading the bounds of a string.
    #[inline(always)]
    pub fn prefetch_bounds(&self, index: usize) {
        prefetch(self.offsets.as_ptr().wrapping_add(index));
    }

    /// Sixteen bytes from the start of a string. Past its end come later strings, and then zeros.
    #[inline(always)]
    pub fn padded(&self, index: usize) -> [u8; 16] {
        let rest = &self.bytes[self.offsets[index] as usize..];
        if let Some(chunk) = rest.first_chunk() { *chunk } else { pad(rest) }
    }

    /// Appends a string to `out`. A short one is copied as 16 bytes, which avoids calling `memcpy`.
    #[inline]
    pub fn append_to(&self, index: usize, out: &mut Vec<u8>) {
        let string = self.get(index);
        if string.len() <= 16 {
            let end = out.len() + string.len();
            out.extend_from_slice(&self.padded(index));
            out.truncate(end);
        } else {
            out.extend_from_slice(string);
        }
    }

    #[must_use]
    pub fn take(&self, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut taken = Self::with_capacity(indices.len(), 0);
        indices.for_each(|index| taken.push_from(self, index));
        taken
    }

    pub fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&self.offsets[..])
    }
}

/// Kept out of line, or every caller would load its sixteen bytes one by one.
#[cold]
#[inline(never)]
fn pad(bytes: &[u8]) -> [u8; 16] {
    std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0))
}

impl<S: AsRef<[u8]>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}

/// Finds strings by value in a [`Strings`] that its owner keeps.
#[derive(Default)]
pub struct Index {
    table: HashTable<u32>,
    hasher: RandomState,
}

impl Index {
    pub fn with_capacity(strings: usize) -> Self {
        Self { table: HashTable::with_capacity(strings), hasher: RandomState::default() }
    }

    #[inline]
    pub fn find(&self, strings: &Strings, string: &[u8]) -> Option<u32> {
        let hash = self.hasher.hash_one(string);
        self.table.find(hash, |&id| strings.get(id as usize) == string).copied()
    }

    /// The position of `string`, which is pushed if it is new.
    pub fn intern(&mut self, strings: &mut Strings, string: &[u8]) -> u32 {
        self.find(strings, string).unwrap_or_else(|| {
            let id = strings.len() as u32;
            strings.push(string);
            self.insert(strings, id);
            id
        })
    }

    /// Adds a string that is in `strings` and not yet here.
    pub fn insert(&mut self, strings: &Strings, id: u32) {
        let hash = |&id: &u32| self.hasher.hash_one(strings.get(id as usize));
        self.table.insert_unique(hash(&id), id, hash);
    }

    pub fn memory(&self) -> usize {
        self.table.allocation_size()
    }
}
