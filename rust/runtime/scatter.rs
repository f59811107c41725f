//! Sorts values into many buckets, which together may be larger than memory.
//!
//! Each thread has a [`Scatter`], with a small staging area for every bucket. A full area becomes
//! a block, in memory or on disk. [`gather`] then lists the blocks of each bucket over all threads.

use std::ops::Range;
use std::sync::Arc;

use super::memory::Memory;
use super::spill::{SpillBlock, SpillWriter};
use crate::error::Result;

/// For each bucket, its values in the order in which they were added.
pub type BucketBlocks = Vec<Vec<SpillBlock<u32>>>;

/// The part of a bucket's staging area that is still free.
pub type Bucket = Range<usize>;

/// A hot loop may write to `staged` itself, at the start of a bucket, and flush it once none is free.
pub struct Scatter {
    pub staged: Vec<u32>,
    pub buckets: Vec<Bucket>,
    block_len: usize,
    blocks: BucketBlocks,
    /// A writer's memory and file last as long as any of its blocks. So each serves neighbouring
    /// buckets, and is freed once those have been read.
    writers: Vec<SpillWriter>,
}

impl Scatter {
    /// Blocks have `block_len` values, except for each bucket's last.
    pub fn new(buckets: usize, block_len: usize, writers: usize, memory: &Arc<Memory>) -> Self {
        Self {
            staged: vec![0; buckets * block_len],
            buckets: (0..buckets).map(|at| at * block_len..(at + 1) * block_len).collect(),
            block_len,
            blocks: (0..buckets).map(|_| Vec::new()).collect(),
            writers: (0..writers.max(1)).map(|_| SpillWriter::new(memory)).collect(),
        }
    }

    /// Appends `values` to `bucket`. They may be split between blocks.
    pub fn extend(&mut self, bucket: usize, mut values: &[u32]) -> Result<()> {
        while !values.is_empty() {
            let free = &mut self.buckets[bucket];
            let (fitting, rest) = values.split_at(values.len().min(free.len()));
            self.staged[free.start..][..fitting.len()].copy_from_slice(fitting);
            (free.start, values) = (free.start + fitting.len(), rest);
            if free.start == free.end {
                self.flush(bucket)?;
            }
        }
        Ok(())
    }

    /// Makes a block of the staged values of `bucket`.
    #[cold]
    pub fn flush(&mut self, bucket: usize) -> Result<()> {
        let (start, writer) =
            (bucket * self.block_len, bucket * self.writers.len() / self.blocks.len());
        let end = std::mem::replace(&mut self.buckets[bucket].start, start);
        self.blocks[bucket].push(self.writers[writer].put(&self.staged[start..end])?);
        Ok(())
    }

    pub fn finish(mut self) -> Result<BucketBlocks> {
        (0..self.buckets.len()).try_for_each(|bucket| self.flush(bucket))?;
        Ok(self.blocks)
    }
}

/// Joins the threads' blocks, bucket by bucket. The blocks of one thread stay together.
pub fn gather(threads: Vec<BucketBlocks>) -> BucketBlocks {
    let mut threads = threads.into_iter();
    let mut all = threads.next().unwrap_or_default();
    for own in threads {
        all.iter_mut().zip(own).for_each(|(all, own)| all.extend(own));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bucket_holds_what_a_vec_does() {
        let mut random = fastrand::Rng::with_seed(4);
        let (memory, mut expected) = (Memory::new(10_000), vec![Vec::new(); 7]);
        let thread = |writers| {
            let mut scatter = Scatter::new(expected.len(), 16, writers, &memory);
            for _ in 0..200 {
                let values: Vec<u32> = (0..random.usize(..40)).map(|_| random.u32(..)).collect();
                let bucket = random.usize(1..expected.len());
                scatter.extend(bucket, &values).unwrap();
                expected[bucket].extend(values);
            }
            scatter.finish().unwrap()
        };
        let read = |block: &SpillBlock<u32>| block.read(&mut Vec::new()).unwrap().to_vec();
        let buckets = gather([0, 3, 9].map(thread).into());
        let found: Vec<Vec<_>> =
            buckets.iter().map(|blocks| blocks.iter().flat_map(read).collect()).collect();
        assert_eq!(found, expected);
    }
}
