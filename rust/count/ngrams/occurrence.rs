//! The record of one occurrence, as it waits in its partition.
//!
//! A record is a [`Head`], which stands for the first word, and then the ranks of the words that
//! follow, each in a `u32`. The n-gram ends at the first `NO_RANK`. If the head leaves enough
//! bits, the second word's rank is packed into it, so that a bigram takes four bytes:
//!
//! ```text
//! packed      [offset | class | opens_document | rank 2] [rank 3] ...
//! not packed  [offset | class | opens_document] [rank 2] [rank 3] ...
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
    rank_bits: u32,
    offset_shift: u32,
}

impl Layout {
    pub fn new(words: usize, classes: usize, width: usize) -> Self {
        let bits = |count: usize| count.next_power_of_two().ilog2();
        let packed = bits(words) + 1 + bits(classes) + bits(words / MOST_ADDED_PARTITIONS) < 32;
        let rank_bits = if packed { bits(words) } else { 0 };
        Self { width, packed, rank_bits, offset_shift: rank_bits + 1 + bits(classes) }
    }

    /// The most words in one partition: as many as an offset can tell apart.
    pub fn most_words(self) -> usize {
        1 << (32 - self.offset_shift).min(MOST_OFFSET_BITS)
    }

    /// The number of `u32`s in a record.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.width - usize::from(self.packed)
    }

    #[inline(always)]
    pub fn write(self, record: &mut [u32], head: Head, ranks: impl Iterator<Item = u32>) {
        let head = head.offset << self.offset_shift
            | (head.class << 1 | u32::from(head.opens_document)) << self.rank_bits;
        record[usize::from(!self.packed)..].iter_mut().zip(ranks).for_each(|(to, rank)| *to = rank);
        record[0] = if self.packed { head | record[0] } else { head };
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

    /// Where to find the rank of the word `n` places after the first: an index into the record,
    /// and a mask.
    #[inline(always)]
    pub fn rank(self, n: usize) -> (usize, u32) {
        let in_head = self.packed && n == 1;
        (n - usize::from(self.packed), if in_head { (1 << self.rank_bits) - 1 } else { u32::MAX })
    }
}

/// Evaluates `$body`. The arms are alike on purpose: in each, the compiler knows the layout, and
/// so unrolls the loops over a record.
macro_rules! specialized {
    ($layout:ident => $body:expr) => {
        match ($layout.width, $layout.packed) {
            (2, true) => $body,
            (2, false) => $body,
            (3, true) => $body,
            (3, false) => $body,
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
        for words in [1, 2, 513, 100_000, 1 << 18, 1 << 29] {
            for classes in [1, 2, 5, 256, 65_535] {
                let layout = Layout::new(words, classes, 3);
                let (offset, last) = (layout.most_words() as u32 - 1, words as u32 - 1);
                for (offset, class, opens_document, ranks) in
                    [(offset, 0, true, [0, u32::MAX]), (0, classes as u32 - 1, false, [last, 0])]
                {
                    let (record, head) =
                        (&mut [7; 3][..layout.len()], Head { offset, class, opens_document });
                    layout.write(record, head, ranks.into_iter());
                    assert_eq!(layout.head(record), head);
                    assert_eq!([1, 2].map(|n| record[layout.rank(n).0] & layout.rank(n).1), ranks);
                }
            }
        }
    }
}
