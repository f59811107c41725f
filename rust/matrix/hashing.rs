//! Rows whose columns are hashes of their terms, as in scikit-learn's `HashingVectorizer`.

use std::sync::Arc;

use fearless_simd::dispatch;

use super::murmur::{self, PADDING};
use super::rows::{RowWriter, StoredRows};
use super::scanner::{Scanned, Scanner};
use crate::analyze::{Analyzer, FIRST_WORD};
use crate::batch::Source;
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::simd::prefetch;
use crate::runtime::workers::Workers;

pub struct Hasher {
    scanner: Scanner,
    joiner: Option<u8>,
    ngram_range: (usize, usize),
    columns: u32,
    /// Whether a term with a negative hash counts as -1.
    signed: bool,
}

/// A sentence's words with a joiner after each, so that every n-gram is a slice of `text`.
#[derive(Default)]
struct Joined {
    text: Vec<u8>,
    /// Where each word starts, and where one more would.
    starts: Vec<u32>,
}

impl Hasher {
    pub fn new(
        analyzer: Arc<Analyzer>,
        ngram_range: (usize, usize),
        columns: u32,
        signed: bool,
    ) -> Self {
        let joiner = analyzer.joiner();
        let scanner = Scanner::new(analyzer, ngram_range.1 > 1);
        Self { scanner, joiner, ngram_range, columns, signed }
    }

    pub fn transform(
        &self,
        source: &dyn Source,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<StoredRows> {
        let writer = || RowWriter::new(self.columns, self.signed, memory);
        let state = || (writer(), Joined::default(), Vec::new());
        let add = |(writer, joined, hashes): &mut (RowWriter, _, Vec<u32>), document: Scanned| {
            hashes.clear();
            for sentence in document.ids.split(|&id| id < FIRST_WORD) {
                self.hash(&Scanned { ids: sentence, ..document }, joined, hashes);
            }
            dispatch!(crate::runtime::simd::level(), _ => self.to_columns(hashes));
            writer.add(hashes)
        };
        let finish = |(writer, ..): &mut (RowWriter, _, _)| writer.finish();
        self.scanner
            .scan(source, murmur::hash, state, add, finish, workers)
            .map(|rows| StoredRows::new(rows, self.columns))
    }

    /// Appends the hash of each n-gram.
    fn hash(
        &self,
        sentence: &Scanned,
        Joined { text, starts }: &mut Joined,
        hashes: &mut Vec<u32>,
    ) {
        let (ids, (min_n, max_n)) = (sentence.ids, self.ngram_range);
        let (words, gap) = (sentence.words, u32::from(self.joiner.is_some()));
        // Each pass over the words fetches what the next one reads.
        if min_n == 1 {
            hashes.extend(ids.iter().map(|&id| {
                words.prefetch_bounds(id as usize);
                sentence.keys[id as usize]
            }));
        }
        if max_n == 1 {
            return;
        }
        starts.clear();
        starts.push(0);
        let mut end = 0;
        starts.extend(ids.iter().map(|&id| {
            let word = words.get(id as usize);
            prefetch(word.as_ptr());
            end += word.len() as u32 + gap;
            end
        }));
        text.resize(text.len().max(end as usize + PADDING), 0);
        for (&id, &start) in ids.iter().zip(&*starts) {
            // Whatever is written past a word, the next one overwrites.
            let (word, room) = (words.get(id as usize), &mut text[start as usize..]);
            if word.len() <= PADDING {
                room[..PADDING].copy_from_slice(&words.padded(id as usize));
            } else {
                room[..word.len()].copy_from_slice(word);
            }
            room[word.len()] = self.joiner.unwrap_or_default();
        }
        for n in min_n.max(2)..=max_n.min(ids.len()) {
            let ends = starts[n..].iter().map(|next| next - gap);
            murmur::hash_slices(text, starts.iter().copied().zip(ends), hashes);
        }
    }

    /// Turns each hash into an occurrence for [`RowWriter`].
    #[inline(always)]
    fn to_columns(&self, hashes: &mut [u32]) {
        let (columns, sign_bits) = (self.columns, u32::from(self.signed));
        let (size, sign) = (|hash| (hash as i32).unsigned_abs(), |hash| (hash >> 31) & sign_bits);
        if columns.is_power_of_two() {
            for hash in hashes {
                *hash = (size(*hash) & (columns - 1)) << sign_bits | sign(*hash);
            }
        } else {
            for hash in hashes {
                *hash = (size(*hash) % columns) << sign_bits | sign(*hash);
            }
        }
    }
}
