//! The record of one occurrence, as it waits in its partition.
//!
//! A record is a [`Head`], which stands for the first word, and then the ranks of the words that
//! follow. The n-gram ends at the first rank whose bits are all set. If the head leaves enough bits,
//! the second word's rank is packed into it, so that a bigram takes four bytes. The other ranks take
//! 8, 16 or 32 bits each, so five English letters take eight bytes:
//!
//! ```text
//! packed      [offset | class | opens_document | rank 2] [rank 3 | rank 4] ...
//! not packed  [offset | class | opens_document] [rank 2 | rank 3] ...
//! ```
//!
//! A record has no document number. DF only needs to know where a new document starts.

/// Packing leaves fewer bits for the offset, which forces smaller partitions. Records are packed
/// only if that adds no more partitions than this.
const MOST_ADDED_PARTITIONS: usize = 512;
const MOST_OFFSET_BITS: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    /// The first word's rank, less that of the partition's first word.
    pub offset: u32,
    pub class: u32,
    /// Whether the partition's previous record, if any, is from another document.
    pub opens_document: bool,
}

#[derive(Clone, Copy)]
pub struct Layout {
    /// The most words in an n-gram.
    pub width: usize,
    /// Whether the head holds the second word's rank.
    pub packed: bool,
    /// How many of the other ranks share a `u32`.
    pub per_value: usize,
    rank_bits: u32,
    offset_shift: u32,
}

impl Layout {
    pub fn new(words: usize, classes: usize, width: usize) -> Self {
        let bits = |count: usize| count.next_power_of_two().ilog2();
        let packed = bits(words) + 1 + bits(classes) + bits(words / MOST_ADDED_PARTITIONS) < 32;
        let rank_bits = if packed { bits(words) } else { 0 };
        let per_value = match words {
            ..0xFF => 4,
            0xFF..0xFFFF => 2,
            _ => 1,
        };
        // With one rank to store, nothing is gained.
        let per_value = if width > 2 + usize::from(packed) { per_value } else { 1 };
        Self { width, packed, per_value, rank_bits, offset_shift: rank_bits + 1 + bits(classes) }
    }

    /// The most words in one partition: as many as an offset can tell apart.
    pub fn most_words(self) -> usize {
        1 << (32 - self.offset_shift).min(MOST_OFFSET_BITS)
    }

    /// The number of `u32`s in a record.
    #[inline(always)]
    pub fn len(self) -> usize {
        1 + (self.width - self.first_outside_head()).div_ceil(self.per_value)
    }

    #[inline(always)]
    fn first_outside_head(self) -> usize {
        1 + usize::from(self.packed)
    }

    /// `rank(n)` is the rank of the word `n` places after the first.
    #[inline(always)]
    pub fn write(self, record: &mut [u32], head: Head, rank: impl Fn(usize) -> u32) {
        let head = head.offset << self.offset_shift
            | (head.class << 1 | u32::from(head.opens_document)) << self.rank_bits;
        record[0] = if self.packed { head | rank(1) } else { head };
        let mut value = 0;
        for n in self.first_outside_head()..self.width {
            let Field { index, shift, mask } = self.field(n);
            value = if shift == 0 { 0 } else { value } | (rank(n) & mask) << shift;
            record[index] = value;
        }
    }

    #[inline(always)]
    pub fn head(self, record: &[u32]) -> Head {
        let rest = (record[0] & ((1 << self.offset_shift) - 1)) >> self.rank_bits;
        Head {
            offset: record[0] >> self.offset_shift,
            class: rest >> 1,
            opens_document: rest & 1 == 1,
        }
    }

    /// Where to find the rank of the word `n` places after the first.
    #[inline(always)]
    pub fn field(self, n: usize) -> Field {
        let Some(at) = n.checked_sub(self.first_outside_head()) else {
            return Field { index: 0, shift: 0, mask: (1 << self.rank_bits) - 1 };
        };
        let bits = 32 / self.per_value;
        let (index, shift) = (1 + at / self.per_value, (at % self.per_value * bits) as u32);
        Field { index, shift, mask: u32::MAX >> (32 - bits) }
    }
}

/// Some bits of a record.
#[derive(Clone, Copy)]
pub struct Field {
    index: usize,
    shift: u32,
    /// Outside the head, this is also the rank that ends an n-gram.
    pub mask: u32,
}

impl Field {
    #[inline(always)]
    pub fn of(self, record: &[u32]) -> u32 {
        record[self.index] >> self.shift & self.mask
    }
}

/// Evaluates `$body`. The arms are alike on purpose: in each, the compiler knows the layout, and
/// so unrolls the loops over a record.
macro_rules! specialized {
    ($layout:ident => $body:expr) => {
        match ($layout.width, $layout.packed, $layout.per_value) {
            (2, true, 1) => $body,
            (2, false, 1) => $body,
            (3, true, 1) => $body,
            (3, false, 1) => $body,
            (3, false, 2) => $body,
            (4, true, 2) => $body,
            (4, false, 2) => $body,
            (4, true, 1) => $body,
            (4, false, 1) => $body,
            (5, true, 4) => $body,
            (5, true, 2) => $body,
            _ => $body,
        }
    };
}
pub(super) use specialized;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_holds_the_extremes_of_every_shape() {
        for words in [1, 2, 254, 255, 513, 65_534, 65_535, 100_000, 1 << 18, 1 << 29] {
            for classes in [1, 2, 5, 256, 65_535] {
                let layout = Layout::new(words, classes, 5);
                let (offset, last) = (layout.most_words() as u32 - 1, words as u32 - 1);
                for (offset, class, opens_document, ranks) in [
                    (offset, 0, true, [0, u32::MAX, last, u32::MAX]),
                    (0, classes as u32 - 1, false, [last, 0, last, 0]),
                ] {
                    let (record, head) =
                        (&mut [7; 5][..layout.len()], Head { offset, class, opens_document });
                    layout.write(record, head, |n| ranks[n - 1]);
                    assert_eq!(layout.head(record), head);
                    let read = |n| match layout.field(n) {
                        field if n > 1 && field.of(record) == field.mask => u32::MAX,
                        field => field.of(record),
                    };
                    assert_eq!([1, 2, 3, 4].map(read), ranks);
                }
            }
        }
    }
}
