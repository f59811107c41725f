//! The character n-grams of words, which let a model relate "refund" to "refunded" and "refnd".
//!
//! A word gets a space on each side, and its subwords are the runs of 2 to 5 characters, other than
//! the whole. `top` has ` t`, ` to`, ` top`, `to`, `top`, `top `, `op`, `op ` and `p `. A subword's
//! value in a document is the sum of the values of the words that hold it. So a model can add up a
//! word's subword weights once, however many documents have the word. Saved models depend on this.

use std::ops::RangeInclusive;

use crate::collections::strings::{Index, Strings};

const LENGTHS: RangeInclusive<usize> = 2..=5;
/// In characters. One character has no parts, and a longer word is a code or a stray sentence.
const WORD_LENGTHS: RangeInclusive<usize> = 2..=32;

/// A list of subwords, and the means to find them in words.
#[derive(Default)]
pub struct Subwords {
    strings: Strings,
    index: Index,
}

impl Subwords {
    pub fn new(strings: Strings) -> Self {
        let mut index = Index::with_capacity(strings.len());
        (0..strings.len() as u32).for_each(|number| index.insert(&strings, number));
        Self { strings, index }
    }

    pub fn strings(&self) -> &Strings {
        &self.strings
    }

    /// The numbers of the subwords of `word`. Those that are new join the list.
    pub(super) fn learn(&mut self, word: &[u8]) -> Vec<u32> {
        let mut numbers = Vec::new();
        split(word, |subword| numbers.push(self.index.intern(&mut self.strings, subword)));
        numbers
    }

    /// Calls `found` with the number of each subword of `word` that is in the list.
    pub(super) fn find(&self, word: &[u8], mut found: impl FnMut(usize)) {
        split(word, |subword| {
            if let Some(number) = self.index.find(&self.strings, subword) {
                found(number as usize);
            }
        });
    }
}

fn split(word: &[u8], mut emit: impl FnMut(&[u8])) {
    let starts_character = |byte: u8| byte & 0xC0 != 0x80;
    if !WORD_LENGTHS.contains(&word.iter().filter(|&&byte| starts_character(byte)).count()) {
        return;
    }
    let padded = [b" ", word, b" "].concat();
    let starts = (0..padded.len()).filter(|&at| starts_character(padded[at]));
    let bounds: Vec<_> = starts.chain([padded.len()]).collect();
    for length in LENGTHS.filter(|length| length + 1 < bounds.len()) {
        bounds.windows(length + 1).for_each(|run| emit(&padded[run[0]..run[length]]));
    }
}
