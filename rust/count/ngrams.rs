//! Deals every position of the corpus to the partition of the word that starts there.
//!
//! A partition is a range of words in code-point order, with about as many occurrences as fit in
//! the cache. So partitions share no term, each is counted by one thread with no lock or merge,
//! their results follow each other in order, and they can wait on disk until their turn.

use std::ops::Range;
use std::sync::Arc;

use super::partition::{Counter, Head};
use super::table::Part;
use super::words::NO_RANK;
use super::{Chunk, Tokens, Wanted, documents};
use crate::batch::UNCOUNTED;
use crate::crew::Crew;
use crate::error::Result;
use crate::spool::{Block, Spool};

const POSITIONS_PER_PARTITION: u64 = 1 << 15;
/// More than this, and dealing would miss the cache at every position.
const MOST_PARTITIONS: u64 = 2048;

/// Where the positions of one word go.
#[derive(Clone, Copy)]
struct Route {
    rank: u32,
    partition: u16,
    offset: u16,
}

const NO_ROUTE: Route = Route { rank: NO_RANK, partition: 0, offset: 0 };

pub fn count(
    tokens: &Tokens,
    chunks: Vec<Arc<Chunk>>,
    wanted: Wanted,
    crew: &Crew,
) -> Result<Vec<Part>> {
    let df = tokens.words.totals(&tokens.words.df);
    let (ranges, routes) = plan(tokens, &df, wanted.min_df);
    let mut partitions: Vec<_> = ranges.into_iter().map(|words| (words, Vec::new())).collect();
    if wanted.max_n > 1 {
        let route = |&rank: &u32| routes.get(rank as usize).copied().unwrap_or(NO_ROUTE);
        let routes = crew.map(tokens.ranks.iter().collect(), |ranks: &Vec<u32>| {
            Ok(ranks.iter().map(route).collect::<Vec<_>>())
        })?;
        let dealt = crew.fold(
            chunks,
            || Dealer::new(tokens, partitions.len(), wanted.max_n, crew.threads()),
            |dealer, chunk| dealer.deal(&chunk, &routes[chunk.share]),
            Dealer::finish,
        )?;
        for piles in dealt {
            partitions.iter_mut().zip(piles).for_each(|((_, blocks), pile)| blocks.extend(pile));
        }
    }
    let counter = || Counter::new(tokens, &df, wanted);
    crew.map_with(partitions, counter, |counter, (words, blocks)| {
        counter.count(words, blocks, crew)
    })
}

/// The words of each partition, and each word's route.
fn plan(tokens: &Tokens, df: &[u64], min_df: u64) -> (Vec<Range<usize>>, Vec<Route>) {
    let tf = tokens.words.totals(&tokens.words.tf);
    let target = POSITIONS_PER_PARTITION.max(tf.iter().sum::<u64>() / MOST_PARTITIONS);
    let (mut ranges, mut routes) = (Vec::new(), Vec::with_capacity(tf.len()));
    let (mut start, mut positions) = (0, 0);
    for rank in 0..tf.len() {
        if rank > start && (positions + tf[rank] > target || rank - start == Head::MOST_WORDS) {
            ranges.push(start..rank);
            (start, positions) = (rank, 0);
        }
        // An n-gram is in no more documents than any of its words.
        routes.push(if df[rank] < min_df {
            NO_ROUTE
        } else {
            positions += tf[rank];
            Route {
                rank: rank as u32,
                partition: ranges.len() as u16,
                offset: (rank - start) as u16,
            }
        });
    }
    ranges.push(start..tf.len());
    (ranges, routes)
}

/// One thread's records on their way to the partitions. A record is `width` values: a [`Head`],
/// and the ranks of the words that follow, up to the first [`NO_RANK`].
struct Dealer {
    width: usize,
    /// A stretch of `pile_size` values for each partition.
    staged: Vec<u32>,
    pile_size: usize,
    piles: Vec<Pile>,
    blocks: Vec<Vec<Block<u32>>>,
    /// Neighbouring partitions share a spool, so that memory is freed as they are counted.
    spools: Vec<Spool>,
    document: u32,
    buffer: Vec<u32>,
    words: Vec<Route>,
}

#[derive(Clone, Copy, Default)]
struct Pile {
    len: u32,
    last_document: u32,
}

impl Dealer {
    fn new(tokens: &Tokens, partitions: usize, width: usize, threads: usize) -> Self {
        let memory = &tokens.memory;
        let positions = tokens.words.tf.iter().sum::<i64>() as usize;
        // Small piles stay in the cache. Large ones make fewer, longer reads from disk.
        let affordable = memory.limit() / 16 / threads / partitions / (4 * width);
        // An odd number, so that the piles do not all start in the same cache sets.
        let records = (positions / partitions / 256).clamp(512, 4096).min(affordable) | 1;
        let spools = (positions >> 21).min(memory.limit() >> 24).min(16) / threads;
        Self {
            width,
            staged: vec![0; partitions * records * width],
            pile_size: records * width,
            piles: vec![Pile::default(); partitions],
            blocks: (0..partitions).map(|_| Vec::new()).collect(),
            spools: (0..spools.max(1)).map(|_| Spool::new(memory)).collect(),
            document: 0,
            buffer: Vec::new(),
            words: Vec::new(),
        }
    }

    fn deal(&mut self, chunk: &Chunk, routes: &[Route]) -> Result<()> {
        let (mut buffer, mut words) =
            (std::mem::take(&mut self.buffer), std::mem::take(&mut self.words));
        for (class, ids) in documents(chunk.ids.read(&mut buffer)?) {
            if class == UNCOUNTED {
                continue;
            }
            self.document += 1;
            words.clear();
            words.extend(ids.iter().map(|&id| routes[id as usize]));
            words.resize(ids.len() + self.width - 2, NO_ROUTE);
            // The usual widths get loops of their own, with the copying unrolled.
            match self.width {
                2 => self.deal_document(&words, class, 2)?,
                3 => self.deal_document(&words, class, 3)?,
                width => self.deal_document(&words, class, width)?,
            }
        }
        (self.buffer, self.words) = (buffer, words);
        Ok(())
    }

    #[inline(always)]
    fn deal_document(&mut self, document: &[Route], class: u32, width: usize) -> Result<()> {
        for words in document.windows(width) {
            let partition = words[0].partition as usize;
            let pile = &mut self.piles[partition];
            let record =
                &mut self.staged[partition * self.pile_size + pile.len as usize..][..width];
            record[0] = Head::new(words[0].offset, class, pile.last_document != self.document).0;
            record[1..].iter_mut().zip(&words[1..]).for_each(|(to, word)| *to = word.rank);
            // Always written and sometimes kept, since sentence ends cannot be predicted.
            let kept = (words[0].rank != NO_RANK) & (words[1].rank != NO_RANK);
            pile.len += u32::from(kept) * width as u32;
            pile.last_document =
                std::hint::select_unpredictable(kept, self.document, pile.last_document);
            if pile.len as usize == self.pile_size {
                self.flush(partition)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn flush(&mut self, partition: usize) -> Result<()> {
        let len = std::mem::take(&mut self.piles[partition].len) as usize;
        let spool = partition * self.spools.len() / self.piles.len();
        let records = &self.staged[partition * self.pile_size..][..len];
        self.blocks[partition].push(self.spools[spool].put(records)?);
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Vec<Block<u32>>>> {
        (0..self.piles.len()).try_for_each(|partition| self.flush(partition))?;
        Ok(self.blocks)
    }
}
