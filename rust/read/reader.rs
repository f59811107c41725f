//! Shares the reading of many files among the workers that ask for batches.
//!
//! A part gives its blocks one at a time, to whichever worker holds it; parsing needs no lock. A
//! worker that finds every open part busy opens the next, so files decompress in parallel.
//!
//! Nothing may depend on timing. So to dedupe, one part is open at a time and blocks reach the
//! filter in turn; and an error is held back until every block before it has been parsed, in case
//! one of those has an earlier one.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, ThreadId};
use std::time::Duration;

use super::filter::{Dedupe, Policy, RowFilter, digest};
use super::projection::Projection;
use super::rows::{ParsedRows, Rules};
use crate::batch::{Batch, Source, batch_bytes};
use crate::error::{Error, Result};
use crate::runtime::workers::Workers;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// Blocks that a lone slow part is read ahead, so that its decompressor never waits for a parser.
const READ_AHEAD: usize = 4;

/// Turns a block, whose bytes are in the buffer that [`CorpusPart::take`] filled, into rows.
pub type Parse = Box<dyn FnOnce(&[u8], &mut ParsedRows) -> Result<()> + Send>;

/// A file, or a piece of one, that has to be read from start to end.
pub trait CorpusPart: Send {
    /// Takes a block of about `size` bytes, or returns `None` at the end.
    fn take(
        &mut self,
        buffer: &mut Vec<u8>,
        size: usize,
        workers: &Workers,
    ) -> Result<Option<Parse>>;

    /// Whether taking a block costs about as much as all that follows.
    fn is_slow(&self) -> bool {
        false
    }

    /// Whether the last block was cut short, perhaps to nothing, because a pipe is slow.
    fn is_paused(&self) -> bool {
        false
    }

    /// Progress so far, in the unit of the reader's total.
    fn consumed(&self) -> u64;
}

/// A part's number and a block's number in it.
type Position = (u32, u32);

struct PartCursor {
    part: Box<dyn CorpusPart>,
    projection: Arc<Projection>,
    next_block: u32,
    consumed: u64,
}

struct RawBlock {
    position: Position,
    /// The block's place in the queue for the filter, if order matters.
    turn: Option<u64>,
    projection: Arc<Projection>,
    parse: Parse,
    buffer: Vec<u8>,
}

#[derive(Default)]
struct ParseBuffers {
    rows: ParsedRows,
    digests: Vec<u128>,
}

#[derive(Default)]
struct Schedule {
    /// Parts that have more blocks and that no worker holds.
    idle: BTreeMap<u32, PartCursor>,
    reading: usize,
    ready: VecDeque<RawBlock>,
    parsing: usize,
    blocks_taken: u32,
    turns_given: u64,
    turns_done: u64,
    failure: Option<(Position, Error)>,
    spare_blocks: Spares<Vec<u8>>,
    spare_rows: Spares<ParseBuffers>,
}

impl Schedule {
    fn is_after_failure(&self, position: Position) -> bool {
        self.failure.as_ref().is_some_and(|(failed, _)| *failed < position)
    }

    fn fail(&mut self, position: Position, error: Error) {
        if !self.is_after_failure(position) {
            self.idle.split_off(&position.0);
            self.ready.retain(|block| block.position < position);
            self.failure = Some((position, error));
        }
    }
}

/// Buffers for reuse. A thread gets back its own buffer if it can, because writing to memory that
/// another core has cached is slow, above all on a CPU of several chips.
#[derive(Default)]
struct Spares<T>(Vec<(ThreadId, T)>);

impl<T: Default> Spares<T> {
    fn put(&mut self, spare: T) {
        self.0.push((thread::current().id(), spare));
    }

    fn take(&mut self) -> T {
        let me = thread::current().id();
        let own = self.0.iter().position(|(owner, _)| *owner == me);
        own.map(|at| self.0.swap_remove(at))
            .or_else(|| self.0.pop())
            .map_or_else(T::default, |x| x.1)
    }
}

/// One pass over a corpus.
pub struct CorpusReader {
    schedule: Mutex<Schedule>,
    changed: Condvar,
    filter: Mutex<RowFilter>,
    rules: Arc<Rules>,
    dedupes: bool,
    block_bytes: Option<usize>,
    consumed: AtomicU64,
    total: Option<u64>,
}

type Guard<'a> = MutexGuard<'a, Schedule>;

impl CorpusReader {
    pub fn new(
        parts: Vec<(Box<dyn CorpusPart>, Projection)>,
        policy: Policy,
        total: Option<u64>,
    ) -> Self {
        let cursor = |(part, projection)| PartCursor {
            part,
            projection: Arc::new(projection),
            next_block: 0,
            consumed: 0,
        };
        let idle = (0..).zip(parts.into_iter().map(cursor)).collect();
        let filter = RowFilter::new(policy);
        Self {
            schedule: Mutex::new(Schedule { idle, ..Schedule::default() }),
            changed: Condvar::new(),
            rules: Arc::new(filter.policy.rules()),
            dedupes: !matches!(filter.policy.dedupe, Dedupe::Off),
            filter: Mutex::new(filter),
            block_bytes: None,
            consumed: AtomicU64::new(0),
            total,
        }
    }

    /// Fixes the size of blocks, on which no result depends.
    #[cfg(any(test, fuzzing))]
    #[must_use]
    pub fn with_block_bytes(self, size: usize) -> Self {
        Self { block_bytes: Some(size), ..self }
    }

    pub fn filter(&self) -> MutexGuard<'_, RowFilter> {
        self.filter.lock().unwrap()
    }

    /// Parses one block into `batch`, which stays empty if it has no rows to use. False at the end.
    pub fn step(&self, batch: &mut Batch, workers: &Workers) -> Result<bool> {
        workers.check()?;
        let Some(block) = self.next_block(workers)? else { return Ok(false) };
        self.deliver(block, batch, workers)?;
        Ok(true)
    }

    /// Whether the next step would wait for a slow pipe.
    pub fn is_paused(&self) -> bool {
        self.schedule().idle.values().next().is_some_and(|cursor| cursor.part.is_paused())
    }

    fn schedule(&self) -> Guard<'_> {
        self.schedule.lock().unwrap()
    }

    fn wait<'a>(&'a self, schedule: Guard<'a>, workers: &Workers) -> Result<Guard<'a>> {
        drop(self.changed.wait_timeout(schedule, POLL_INTERVAL).unwrap());
        workers.check()?;
        Ok(self.schedule())
    }

    fn next_block(&self, workers: &Workers) -> Result<Option<RawBlock>> {
        let mut schedule = self.schedule();
        loop {
            if let Some(block) = schedule.ready.pop_front() {
                schedule.parsing += 1;
                return Ok(Some(block));
            }
            if (!self.dedupes || schedule.reading == 0)
                && let Some((number, cursor)) = schedule.idle.pop_first()
            {
                schedule = self.read(schedule, number, cursor, workers)?;
            } else if schedule.reading > 0 {
                schedule = self.wait(schedule, workers)?;
            } else if schedule.parsing == 0
                && let Some((_, error)) = schedule.failure.take()
            {
                return Err(error);
            } else {
                // A failure is left to the last worker that is parsing.
                return Ok(None);
            }
        }
    }

    /// Moves one block of a part to `ready`, or several if the other workers depend on this one.
    fn read<'a>(
        &'a self,
        mut schedule: Guard<'a>,
        number: u32,
        mut cursor: PartCursor,
        workers: &Workers,
    ) -> Result<Guard<'a>> {
        schedule.reading += 1;
        loop {
            let position = (number, cursor.next_block);
            let size = self.block_bytes.unwrap_or(batch_bytes(schedule.blocks_taken));
            schedule.blocks_taken = schedule.blocks_taken.saturating_add(1);
            let mut buffer = schedule.spare_blocks.take();
            drop(schedule);
            let taken = cursor.part.take(&mut buffer, size, workers);
            let consumed = cursor.part.consumed();
            self.consumed.fetch_add(consumed - cursor.consumed, Relaxed);
            (cursor.consumed, cursor.next_block) = (consumed, position.1 + 1);

            schedule = self.schedule();
            self.changed.notify_all();
            let parse = match taken {
                Ok(Some(parse)) if !schedule.is_after_failure(position) => parse,
                Err(error @ (Error::Host(_) | Error::Stopped)) => return Err(error),
                Err(error) => break schedule.fail(position, error),
                Ok(_) => break schedule.spare_blocks.put(buffer),
            };
            let turn = self.dedupes.then_some(schedule.turns_given);
            schedule.turns_given += 1;
            let projection = cursor.projection.clone();
            schedule.ready.push_back(RawBlock { position, turn, projection, parse, buffer });

            let alone = schedule.reading == 1 && (self.dedupes || schedule.idle.is_empty());
            let feeds_others = alone && workers.threads() > 1 && cursor.part.is_slow();
            if !feeds_others || schedule.ready.len() >= READ_AHEAD {
                schedule.idle.insert(number, cursor);
                break;
            }
        }
        schedule.reading -= 1;
        Ok(schedule)
    }

    fn deliver(&self, block: RawBlock, batch: &mut Batch, workers: &Workers) -> Result<()> {
        let RawBlock { position, turn, projection, parse, buffer } = block;
        let mut scratch = self.schedule().spare_rows.take();
        let ParseBuffers { rows, digests } = &mut scratch;
        batch.clear();
        batch.position = position;
        // The batch's own buffer is the one in this core's cache.
        std::mem::swap(&mut rows.bytes, &mut batch.bytes);
        rows.reset(projection, self.rules.clone());
        let parsed = parse(&buffer, rows);
        std::mem::swap(&mut rows.bytes, &mut batch.bytes);
        digests.clear();
        digests.extend(rows.all.iter().map(|row| digest(&batch.bytes, row, self.dedupes)));

        let mut schedule = self.schedule();
        while turn.is_some_and(|turn| turn != schedule.turns_done)
            && !schedule.is_after_failure(position)
        {
            schedule = self.wait(schedule, workers)?;
        }
        if !schedule.is_after_failure(position) {
            drop(schedule);
            let admitted = self.filter().admit(rows, digests, batch);
            schedule = self.schedule();

            schedule.turns_done += u64::from(turn.is_some());
            if let Err(error) = admitted.and(parsed) {
                schedule.fail(position, error);
            }
        }
        schedule.parsing -= 1;
        schedule.spare_blocks.put(buffer);
        schedule.spare_rows.put(scratch);
        if turn.is_some() || schedule.failure.is_some() {
            self.changed.notify_all();
        }
        if schedule.failure.is_some() {
            batch.clear();
        }
        Ok(())
    }
}

impl Source for CorpusReader {
    fn next(&self, batch: &mut Batch, workers: &Workers) -> Result<bool> {
        while self.step(batch, workers)? {
            if !batch.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (self.consumed.load(Relaxed), self.total)
    }

    fn memory(&self) -> usize {
        let filter = self.dedupes.then(|| self.filter());
        let Some(Dedupe::Seen(seen)) = filter.as_ref().map(|x| &x.policy.dedupe) else { return 0 };
        // A slot is a digest and a control byte, and one in eight stays empty.
        let bytes = seen.capacity() / 7 * 8 * (size_of::<u128>() + 1);
        // While the set grows, it is held beside one of twice its size.
        if seen.len() > seen.capacity() / 16 * 15 { 3 * bytes } else { bytes }
    }
}
