//! Makes [`Examples`]: deals rows to buckets by their digest, then sorts each bucket.

use std::sync::Arc;

use fearless_simd::{Simd, dispatch};

use super::examples::{COUNT_BITS, Examples, MOST_COLUMNS, MOST_COUNT, Row, rows};
use super::{count_words, length_scale};
use crate::batch::UNCOUNTED;
use crate::collections::slices::tagged_rows;
use crate::count::Tokens;
use crate::error::{Error, Result};
use crate::matrix::{Scratch, Transformer, sort};
use crate::runtime::memory::Memory;
use crate::runtime::spill::{SpillBlock, SpillWriter};
use crate::runtime::workers::Workers;

/// A page should stay in the cache while the solver hops among its rows.
const PAGE_VALUES: usize = 1 << 16;
const MOST_BUCKETS: usize = 512;
/// Values that a bucket gathers before it is written out.
const PILE_VALUES: usize = 1 << 12;
/// Neighbouring buckets share a spill, so that memory is freed as they are sorted.
const BUCKETS_PER_SPOOL: usize = 128;

/// The size of the rows to come.
#[derive(Clone, Copy)]
pub struct Shape {
    pub columns: usize,
    pub entries: usize,
    /// Bytes that the caller will need beside them.
    pub reserved: usize,
}

/// One thread's rows on their way to the buckets.
struct Dealer {
    /// The row in the making: room for its scale, then its entries.
    content: Vec<u32>,
    piles: Vec<Vec<u32>>,
    blocks: Vec<Vec<SpillBlock<u32>>>,
    spools: Vec<SpillWriter>,
}

impl Dealer {
    fn new(shape: Shape, memory: &Arc<Memory>) -> Self {
        let buckets = (shape.entries / PAGE_VALUES).clamp(1, MOST_BUCKETS);
        Self {
            content: vec![0],
            piles: vec![Vec::new(); buckets],
            blocks: (0..buckets).map(|_| Vec::new()).collect(),
            spools: (0..buckets.div_ceil(BUCKETS_PER_SPOOL))
                .map(|_| SpillWriter::new(memory))
                .collect(),
        }
    }

    /// Turns a column for each occurrence into an entry for each column.
    #[inline(always)]
    fn count_repeats<S: Simd>(&mut self, simd: S) {
        sort(simd, &mut self.content, 1);
        let (mut last, mut previous, mut count) = (0, u32::MAX, 0);
        for at in 1..self.content.len() {
            let column = self.content[at];
            let repeat = column == previous;
            last += usize::from(!repeat);
            count = count * u32::from(repeat) + 1;
            self.content[last] = column << COUNT_BITS | count.min(MOST_COUNT);
            previous = column;
        }
        self.content.truncate(last + 1);
    }

    fn deal(&mut self, class: u32, length: usize) -> Result<()> {
        self.content[0] = (length_scale(length) as f32).to_bits();
        let row = Row { class, content: &self.content };
        let bucket = ((u128::from(row.digest()) * self.piles.len() as u128) >> 64) as usize;
        row.append_to(&mut self.piles[bucket]);
        self.content.truncate(1);
        if self.piles[bucket].len() >= PILE_VALUES { self.flush(bucket) } else { Ok(()) }
    }

    fn flush(&mut self, bucket: usize) -> Result<()> {
        self.blocks[bucket].push(self.spools[bucket / BUCKETS_PER_SPOOL].put(&self.piles[bucket])?);
        self.piles[bucket].clear();
        Ok(())
    }

    fn finish(mut self) -> Result<Vec<Vec<SpillBlock<u32>>>> {
        (0..self.piles.len()).try_for_each(|bucket| self.flush(bucket))?;
        Ok(self.blocks)
    }
}

impl Examples {
    /// The counted documents of `tokens`. `positions` renumbers their classes. A row's length is
    /// its number of words if `by_words`, and otherwise that of the terms found in it.
    /// With `last`, the corpus is used up.
    pub fn from_tokens(
        (tokens, last): (&mut Tokens, bool),
        transformer: &Transformer,
        positions: &[u32],
        by_words: bool,
        shape: Shape,
        workers: &Workers,
    ) -> Result<Self> {
        check_columns(shape.columns)?;
        let mut reserved = tokens.memory.reserve();
        let bytes = shape.reserved.min(tokens.memory.limit() / 2);
        reserved.resize(bytes, "the terms' counts", "Raise min_df or memory_limit.")?;
        let (batches, nodes) = (tokens.batches(last), transformer.nodes(tokens));
        let (vocabulary, level) = (transformer.vocabulary(), crate::runtime::simd::level());
        let dealt = workers.fold(
            batches,
            || (Dealer::new(shape, &tokens.memory), Scratch::default(), Vec::new()),
            |(dealer, scratch, buffer), batch| {
                let counted = tagged_rows(batch.ids.read(buffer)?).filter(|row| row.0 != UNCOUNTED);
                for (class, ids) in counted {
                    vocabulary.find(ids, &nodes[batch.thread], scratch, &mut dealer.content);
                    let length = if by_words { count_words(ids) } else { dealer.content.len() - 1 };
                    dispatch!(level, simd => dealer.count_repeats(simd));
                    dealer.deal(positions[class as usize], length)?;
                }
                Ok(())
            },
            |(dealer, ..)| dealer.finish(),
        )?;
        let examples = sort_buckets(dealt, shape, &tokens.memory, workers)?;
        Ok(Self { _reserved: Some(reserved), ..examples })
    }

    /// The rows of a CSR matrix of counts, with sorted columns. A row's length is its sum.
    pub fn from_csr(
        (indptr, indices, counts): (&[i64], &[u32], &[u32]),
        classes: &[u32],
        columns: usize,
        memory: &Arc<Memory>,
        workers: &Workers,
    ) -> Result<Self> {
        check_columns(columns)?;
        let shape = Shape { columns, entries: indices.len(), reserved: 0 };
        let dealt = workers.fold(
            (0..classes.len()).step_by(256).collect(),
            || Dealer::new(shape, memory),
            |dealer, first| {
                for row in first..classes.len().min(first + 256) {
                    let span = indptr[row] as usize..indptr[row + 1] as usize;
                    let entries = indices[span.clone()].iter().zip(&counts[span.clone()]);
                    let pack = |(&column, &count)| column << COUNT_BITS | MOST_COUNT.min(count);
                    dealer.content.extend(entries.map(pack));
                    dealer.deal(classes[row], counts[span].iter().map(|&n| n as usize).sum())?;
                }
                Ok(())
            },
            Dealer::finish,
        )?;
        sort_buckets(dealt, shape, memory, workers)
    }
}

fn check_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a model chooses from at most {MOST_COLUMNS} terms, not {columns}. Raise min_df."
    )))
}

fn sort_buckets(
    dealt: Vec<Vec<Vec<SpillBlock<u32>>>>,
    shape: Shape,
    memory: &Arc<Memory>,
    workers: &Workers,
) -> Result<Examples> {
    let mut buckets: Vec<Vec<SpillBlock<u32>>> = Vec::new();
    for piles in dealt {
        buckets.resize_with(piles.len(), Vec::new);
        buckets.iter_mut().zip(piles).for_each(|(bucket, pile)| bucket.extend(pile));
    }
    let worker = || (SpillWriter::new(memory), Vec::new(), Vec::new(), Vec::new());
    let pages = workers.map_with(buckets, worker, |(spill, buffer, values, page), blocks| {
        values.clear();
        for block in blocks {
            values.extend_from_slice(block.read(buffer)?);
        }
        let mut sorted: Vec<_> = rows(values).map(|row| (row.digest(), row)).collect();
        sorted.sort_unstable_by_key(|&(digest, row)| (digest, row.class));
        sorted.chunk_by_mut(|a, b| a.0 == b.0).for_each(interleave_classes);
        let mut pages = Vec::new();
        let rows_per_page = sorted.len().div_ceil((values.len() / PAGE_VALUES).max(1));
        for rows in sorted.chunks(rows_per_page.max(1)) {
            page.clear();
            for (_, row) in rows {
                row.append_to(page);
            }
            pages.push((spill.put(page)?, rows.len()));
        }
        Ok(pages)
    })?;
    Ok(Examples::new(pages.into_iter().flatten(), shape.columns, memory))
}

/// Spreads each class evenly among the `copies` of one text, which come sorted by class: `aaaabb`
/// becomes `abaaba`. Any stretch of them then has the classes in their true shares. Given a page
/// of one class and then a page of another, the solver would swing between the two for ever.
fn interleave_classes(copies: &mut [(u64, Row)]) {
    if copies[0].1.class == copies[copies.len() - 1].1.class {
        return;
    }
    let mut placed = Vec::with_capacity(copies.len());
    for class in copies.chunk_by(|a, b| a.1.class == b.1.class) {
        let places = (0..class.len()).map(|rank| (rank as f64 + 0.5) / class.len() as f64);
        placed.extend(places.zip(class.iter().copied()));
    }
    placed.sort_by(|a, b| a.0.total_cmp(&b.0));
    copies.iter_mut().zip(placed).for_each(|(copy, (_, row))| *copy = row);
}
