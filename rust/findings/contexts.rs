//! The sentences around phrases, from which `themes` learns which phrases mean the same.

use std::sync::Arc;

use super::matches::matcher;
use crate::analyze::{BREAK, FIRST_WORD, PhraseSets};
use crate::batch::UNCOUNTED;
use crate::count::{Row, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// A longer run of words is cut into sentences of this length. Otherwise a log, or a text with no
/// punctuation, would cost the square of its length and make every word the context of every other.
const LONGEST_SENTENCE: usize = 64;

/// Sentences as sets of context words, and the phrases that they mention.
#[derive(Default, Debug, PartialEq)]
pub struct Sentences {
    /// For each sentence: its row, and how many of `columns` it has.
    pub rows: Vec<u32>,
    pub lengths: Vec<u32>,
    /// The different context words of one sentence after another.
    pub columns: Vec<u32>,
    /// For each mention: its set, its sentence, and its place in the text, from 0 to 1.
    pub sets: Vec<u32>,
    pub sentences: Vec<u32>,
    pub places: Vec<f32>,
}

/// One thread's scratch space for a row.
#[derive(Default)]
struct Scratch {
    ids: Vec<u32>,
    /// For each id, its sentence and the number of words before it.
    positions: Vec<(u32, u32)>,
    /// For each column, 1 more than the last of this thread's sentences that held it.
    last_seen: Vec<u32>,
    n_sentences: u32,
}

impl Sentences {
    /// The sentences of the counted rows.
    ///
    /// Each of `context_words` has a column, which it may share. A set is looked for only in the
    /// rows of its class, which `set_classes` gives.
    pub fn of(
        corpus: &TokenizedCorpus,
        context_words: &[(String, u32)],
        (sets, set_classes): (&Arc<PhraseSets>, &[u32]),
        workers: &Workers,
    ) -> Result<Self> {
        let mut columns = vec![u32::MAX; corpus.words().len()];
        for (word, column) in context_words {
            corpus.word_id(word.as_bytes()).inspect(|&id| columns[id as usize] = *column);
        }
        let n_columns = context_words.iter().map(|x| x.1 as usize + 1).max().unwrap_or(0);
        let matcher = matcher(corpus, sets);
        let scratch = || Scratch { last_seen: vec![0; n_columns], ..Scratch::default() };
        let blocks = corpus.map_blocks(workers, scratch, |scratch, rows| {
            let mut block = Self::default();
            for row in rows.filter(|row| row.class != UNCOUNTED) {
                let n_words = block.add_sentences(row, &columns, scratch);
                matcher.for_each_match(&scratch.ids, |found| {
                    if set_classes[found.set] == row.class {
                        let (sentence, first) = scratch.positions[found.ids.start];
                        let end = scratch.positions[found.ids.end - 1].1 + 1;
                        block.sets.push(found.set as u32);
                        block.sentences.push(sentence);
                        block.places.push((first + end) as f32 / (2 * n_words) as f32);
                    }
                });
            }
            Ok(block)
        })?;
        Ok(blocks.into_iter().fold(Self::default(), Self::followed_by))
    }

    /// Adds the sentences of `row`, fills the ids and positions, and returns its number of words.
    fn add_sentences(&mut self, row: Row, columns: &[u32], scratch: &mut Scratch) -> u32 {
        let Scratch { ids, positions, last_seen, n_sentences } = scratch;
        row.marked_ids(ids);
        positions.clear();
        // The words that the open sentence still has room for.
        let (mut n_words, mut room) = (0, 0);
        for &id in &*ids {
            if id >= FIRST_WORD && room == 0 {
                self.rows.push(row.number as u32);
                self.lengths.push(0);
                *n_sentences += 1;
                room = LONGEST_SENTENCE;
            }
            positions.push((self.rows.len().saturating_sub(1) as u32, n_words));
            if id == BREAK {
                room = 0;
            } else if id >= FIRST_WORD {
                (n_words, room) = (n_words + 1, room - 1);
                let column = columns[(id - FIRST_WORD) as usize];
                if let Some(last) = last_seen.get_mut(column as usize)
                    && std::mem::replace(last, *n_sentences) != *n_sentences
                {
                    self.columns.push(column);
                    self.lengths[self.rows.len() - 1] += 1;
                }
            }
        }
        n_words
    }

    fn followed_by(mut self, next: Self) -> Self {
        let first = self.rows.len() as u32;
        self.rows.extend(next.rows);
        self.lengths.extend(next.lengths);
        self.columns.extend(next.columns);
        self.sets.extend(next.sets);
        self.sentences.extend(next.sentences.iter().map(|sentence| first + sentence));
        self.places.extend(next.places);
        self
    }
}

/// Lists of numbers, as the offsets and indices of a CSR matrix.
#[derive(Clone, Copy)]
pub struct Lists<'a> {
    pub offsets: &'a [i32],
    pub items: &'a [i32],
}

impl Lists<'_> {
    fn get(&self, number: usize) -> &[i32] {
        &self.items[self.offsets[number] as usize..self.offsets[number + 1] as usize]
    }
}

/// For each list of `postings`, how many of its `sentences` hold each column, in a dense matrix.
///
/// This is a product of two sparse matrices. A row of the result stays in the cache while it is
/// counted, and threads share nothing, so it is several times as fast as SciPy's.
pub fn cooccurrences(
    postings: Lists,
    sentences: Lists,
    n_columns: usize,
    workers: &Workers,
) -> Result<Vec<f32>> {
    let mut counts = vec![0.0; (postings.offsets.len() - 1) * n_columns];
    let rows = counts.chunks_mut(n_columns.max(1)).enumerate().collect();
    workers.sized_for(postings.items.len()).map(rows, |(number, row): (usize, &mut [f32])| {
        for &sentence in postings.get(number) {
            sentences.get(sentence as usize).iter().for_each(|&column| row[column as usize] += 1.0);
        }
        Ok(())
    })?;
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cooccurrences_are_the_product_of_the_two_matrices() {
        let postings = Lists { offsets: &[0, 2, 2, 3], items: &[0, 1, 1] };
        let sentences = Lists { offsets: &[0, 2, 4], items: &[0, 2, 2, 1] };
        let counts = cooccurrences(postings, sentences, 3, &Workers::unwatched(2)).unwrap();
        assert_eq!(counts, [1.0, 1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0]);
    }
}
