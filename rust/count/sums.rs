//! Adds up one term's counts class by class, in a time that does not grow with the classes.

use std::mem::take;

/// DF and TF in one class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    pub class: usize,
    pub df: u64,
    pub tf: u64,
}

pub struct ClassSums {
    /// DF and TF for each class.
    sums: Vec<(u64, u64)>,
    /// A bit for each class that has a sum.
    classes: Vec<u64>,
    /// A bit for each word of `classes` that is not 0.
    words: Vec<u64>,
}

impl ClassSums {
    pub fn new(classes: usize) -> Self {
        Self {
            sums: vec![(0, 0); classes],
            classes: vec![0; classes.div_ceil(64)],
            words: vec![0; classes.div_ceil(64 * 64)],
        }
    }

    /// The sums wrap around, so that adding a negated cell subtracts it.
    #[inline(always)]
    pub fn add(&mut self, Cell { class, df, tf }: Cell) {
        let sum = &mut self.sums[class];
        *sum = (sum.0.wrapping_add(df), sum.1.wrapping_add(tf));
        self.classes[class / 64] |= 1 << (class % 64);
        self.words[class / (64 * 64)] |= 1 << (class / 64 % 64);
    }

    /// Visits the sums in the order of their classes, and forgets them.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(Cell)) {
        for (at, words) in self.words.iter_mut().enumerate() {
            for word in set_bits(take(words), at) {
                for class in set_bits(take(&mut self.classes[word]), word) {
                    let (df, tf) = take(&mut self.sums[class]);
                    visit(Cell { class, df, tf });
                }
            }
        }
    }
}

/// The positions of the set bits of `word`, which is at `index` in its list.
#[inline(always)]
fn set_bits(mut word: u64, index: usize) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(64 * index + lowest)
    })
}
