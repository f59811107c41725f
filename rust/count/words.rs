//! Merges the threads' words into code-point order.
//!
//! Each thread numbered its words as it met them. A word's place in the merged order is its
//! *rank*, which is the same for every thread and every run.

use std::sync::Arc;

use super::table::{Part, PartWriter};
use super::tally::Tally;
use crate::crew::Crew;
use crate::error::Result;
use crate::memory::Memory;
use crate::strings::Strings;

/// The rank of an id that is no counted word.
pub const NO_RANK: u32 = u32::MAX;

const WORDS_PER_PART: usize = 8192;

/// One thread's words and their counts.
pub struct Share {
    pub words: Strings,
    pub tally: Tally,
}

/// A word's first 16 bytes, which decide nearly every comparison, and where to find the rest.
#[derive(Clone, Copy)]
struct Sortable {
    prefix: [u64; 2],
    share: u32,
    id: u32,
}

struct Order<'a>(&'a [Share]);

impl Order<'_> {
    fn word(&self, entry: &Sortable) -> &[u8] {
        self.0[entry.share as usize].words.get(entry.id as usize)
    }

    #[inline(always)]
    fn compare(&self, a: &Sortable, b: &Sortable) -> std::cmp::Ordering {
        let wide =
            |entry: &Sortable| u128::from(entry.prefix[0]) << 64 | u128::from(entry.prefix[1]);
        if a.prefix == b.prefix { self.word(a).cmp(self.word(b)) } else { wide(a).cmp(&wide(b)) }
    }

    fn sorted(&self, share: usize) -> Vec<Sortable> {
        let Share { words, tally } = &self.0[share];
        let mut df = Vec::new();
        tally.total_df(words.len(), &mut df);
        let counted = words.iter().enumerate().filter(|(id, word)| df[*id] > 0 && !word.is_empty());
        let mut sorted = Vec::with_capacity(words.len());
        sorted.extend(counted.map(|(id, word)| {
            let mut bytes = [0; 16];
            let length = word.len().min(16);
            bytes[..length].copy_from_slice(&word[..length]);
            let prefix = u128::from_be_bytes(bytes);
            Sortable {
                prefix: [(prefix >> 64) as u64, prefix as u64],
                share: share as u32,
                id: id as u32,
            }
        }));
        sorted.sort_unstable_by(|a, b| self.compare(a, b));
        sorted
    }
}

/// The merged words with their counts, and for each share the rank of each id.
pub fn merge(
    shares: &[Share],
    classes: usize,
    memory: &Arc<Memory>,
    crew: &Crew,
) -> Result<(Vec<Part>, Vec<Vec<u32>>)> {
    let order = Order(shares);
    let sorted = crew.map((0..shares.len()).collect(), |share| Ok(order.sorted(share)))?;

    // Cut every share at the same words, so that each stretch can be merged alone.
    let longest = sorted.iter().max_by_key(|sorted| sorted.len()).map_or(&[][..], Vec::as_slice);
    let mut rests: Vec<&[Sortable]> = sorted.iter().map(Vec::as_slice).collect();
    let mut stretches = Vec::new();
    for cut in longest.iter().step_by(WORDS_PER_PART).skip(1) {
        let stretch = rests.iter_mut().map(|rest| {
            let before = rest.partition_point(|entry| order.compare(entry, cut).is_lt());
            rest.split_off(..before).expect("a partition point is in range")
        });
        stretches.push(stretch.collect::<Vec<_>>());
    }
    stretches.push(rests);

    let merged = crew.map_with(
        stretches,
        || (PartWriter::new(memory), Vec::new(), Vec::new()),
        |(writer, entries, sums), stretch| {
            entries.clear();
            stretch.iter().for_each(|run| entries.extend_from_slice(run));
            // The stable sort finds the sorted runs and only merges them.
            entries.sort_by(|a, b| order.compare(a, b));
            let mut places = Vec::with_capacity(entries.len());
            for same in entries.chunk_by(|a, b| order.compare(a, b).is_eq()) {
                let term = writer.terms.len() as u32;
                places.extend(same.iter().map(|entry| (entry.share, entry.id, term)));
                writer.terms.push(order.word(&same[0]));
            }
            for class in 0..classes {
                sums.clear();
                sums.extend((0..writer.terms.len() as u32).map(|term| (term, 0, 0)));
                let rows = shares.iter().map(|share| share.tally.rows.get(class));
                let rows: Vec<&[_]> = rows.map(|row| row.map_or(&[][..], Vec::as_slice)).collect();
                for &(share, id, term) in &places {
                    let cell = rows[share as usize].get(id as usize).copied().unwrap_or_default();
                    sums[term as usize].1 += cell.df;
                    sums[term as usize].2 += cell.tf;
                }
                writer.add(class, sums.iter().copied());
            }
            Ok((writer.finish()?, places))
        },
    )?;

    let mut ranks: Vec<_> = shares.iter().map(|share| vec![NO_RANK; share.words.len()]).collect();
    let mut first_rank = 0;
    let parts = merged.into_iter().map(|(part, places)| {
        for (share, id, term) in places {
            ranks[share as usize][id as usize] = first_rank + term;
        }
        first_rank += part.len() as u32;
        part
    });
    Ok((parts.collect(), ranks))
}
