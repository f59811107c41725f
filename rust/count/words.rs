//! Merges the threads' words into code-point order.
//!
//! Each thread numbered its words as it met them. A word's place in the merged order is its
//! *rank*, which is the same for every thread and every run.

use super::table::Table;
use super::tally::Tally;
use crate::crew::Crew;
use crate::error::{Error, Result};
use crate::memory::Lease;
use crate::strings::Strings;

/// The rank of an id that is no counted word.
pub const NO_RANK: u32 = u32::MAX;
pub const REMEDY: &str = "Every distinct word is held for every class before min_df applies, so \
                          raise memory_limit, lower n_jobs, or use fewer classes.";

const WORDS_PER_STRETCH: usize = 4096;
const PREFIX: usize = 11;

/// One thread's words and their counts.
pub struct Share {
    pub words: Strings,
    pub tally: Tally,
}

/// From the top: a word's first bytes, its length up to one more than those, and its position
/// among all the shares' words. As a number it sorts as the word does, and is cheap to compare.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sortable(u128);

impl Sortable {
    #[inline]
    fn new(words: &Strings, id: usize, first_position: usize) -> Self {
        let length = words.get(id).len();
        let prefix =
            u128::from_be_bytes(words.padded(id)) & !(u128::MAX >> (8 * length.min(PREFIX)));
        Self(prefix | (length.min(PREFIX + 1) as u128) << 32 | (first_position + id) as u128)
    }

    fn head(self) -> u128 {
        self.0 >> 32
    }

    fn length(self) -> usize {
        self.head() as u8 as usize
    }

    fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The merged words with their counts, and for each share the rank of each id.
pub fn merge(
    shares: &[Share],
    classes: usize,
    lease: &mut Lease,
    crew: &Crew,
) -> Result<(Table, Vec<Vec<u32>>)> {
    let (terms, ranks) = rank(shares, crew)?;
    let mut table = Table::zeroed(terms.len(), terms.bytes.len(), classes, lease, REMEDY)?;
    let width = terms.len().max(1);
    table.terms = terms;
    let rows = table.df.chunks_mut(width).zip(table.tf.chunks_mut(width)).enumerate().collect();
    crew.for_size(width).map(rows, |(class, (df, tf))| {
        for (share, ranks) in shares.iter().zip(&ranks) {
            for (cell, &rank) in share.tally.row(class).iter().zip(ranks) {
                if cell.df() > 0 && rank != NO_RANK {
                    df[rank as usize] += i64::from(cell.df());
                    tf[rank as usize] += cell.tf() as i64;
                }
            }
            let carried = share.tally.carries(class).map(|id| ranks[id as usize]);
            carried.filter(|&rank| rank != NO_RANK).for_each(|rank| tf[rank as usize] += 1 << 32);
        }
        Ok(())
    })?;
    Ok((table, ranks))
}

fn rank(shares: &[Share], crew: &Crew) -> Result<(Strings, Vec<Vec<u32>>)> {
    let mut firsts = vec![0];
    shares.iter().for_each(|share| firsts.push(firsts[firsts.len() - 1] + share.words.len()));
    let positions = firsts[shares.len()];
    if positions >= NO_RANK as usize {
        return Err(Error::Invalid(
            "the limit is 4 billion distinct words over all threads".into(),
        ));
    }
    let sorted = crew.map(shares.iter().zip(&firsts).collect(), |(share, &first)| {
        let Share { words, tally } = share;
        let counted = (0..words.len()).filter(|&id| tally.has(id) && !words.get(id).is_empty());
        let mut sorted = Vec::with_capacity(words.len());
        sorted.extend(counted.map(|id| Sortable::new(words, id, first)));
        sorted.sort_unstable();
        Ok(sorted)
    })?;

    let word = |entry: &Sortable| {
        let share = firsts.partition_point(|&first| first <= entry.position()) - 1;
        shares[share].words.get(entry.position() - firsts[share])
    };
    let merged = crew.map_with(stretches(&sorted), Vec::new, |entries, stretch| {
        entries.clear();
        stretch.iter().for_each(|run| entries.extend_from_slice(run));
        // The stable sort finds the sorted runs and only merges them.
        entries.sort();
        let (mut words, mut places) = (Strings::default(), Vec::with_capacity(entries.len()));
        let mut add = |word: &[u8], same: &[Sortable]| {
            places.extend(same.iter().map(|entry| (entry.position() as u32, words.len() as u32)));
            words.push(word);
        };
        for alike in entries.chunk_by_mut(|a, b| a.head() == b.head()) {
            if alike[0].length() <= PREFIX {
                add(&alike[0].0.to_be_bytes()[..alike[0].length()], alike);
            } else {
                alike.sort_unstable_by_key(word);
                alike
                    .chunk_by(|a, b| word(a) == word(b))
                    .for_each(|same| add(word(&same[0]), same));
            }
        }
        Ok((words, places))
    })?;

    let (mut all, mut ranks) = (Strings::default(), vec![NO_RANK; positions]);
    for (words, places) in merged {
        places.iter().for_each(|&(at, term)| ranks[at as usize] = all.len() as u32 + term);
        all.append(&words);
    }
    Ok((all, firsts.windows(2).map(|ends| ranks[ends[0]..ends[1]].to_vec()).collect()))
}

/// Cuts every list at the same words, so that each stretch can be merged alone.
fn stretches(lists: &[Vec<Sortable>]) -> Vec<Vec<&[Sortable]>> {
    let mut rests: Vec<&[Sortable]> = lists.iter().map(Vec::as_slice).collect();
    let longest = rests.iter().copied().max_by_key(|list| list.len()).unwrap_or_default();
    let mut stretches = Vec::new();
    for cut in longest.iter().step_by(WORDS_PER_STRETCH).skip(1) {
        let stretch = rests.iter_mut().map(|rest| {
            let before = rest.partition_point(|entry| entry.head() < cut.head());
            rest.split_off(..before).expect("a partition point is in range")
        });
        stretches.push(stretch.collect());
    }
    stretches.push(rests);
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Memory;

    #[test]
    fn tf_is_exact_past_32_bits() {
        let share = || {
            let mut tally = Tally::default();
            tally.add(0, 1, 0);
            tally.set_tf(0, 0, u32::MAX);
            tally.add_document(0, 2, &[0, 0, 0], 1);
            Share { words: ["the"].into_iter().collect(), tally }
        };
        let mut lease = Memory::new(1 << 20).lease();
        let (table, _) = merge(&[share(), share()], 1, &mut lease, &Crew::unwatched(1)).unwrap();
        assert_eq!((table.df, table.tf), (vec![4], vec![2 * ((1 << 32) + 2)]));
    }
}
