//! Any Python iterable as a source of batches.
//!
//! Only the calling thread iterates, since a generator may belong to its thread, as a database
//! cursor does. It keeps a short queue full for the others, and counts when the queue is full.

#![allow(unsafe_code, reason = "it calls CPython's C API")]

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use super::input::{Classes, ROW_BYTES};
use super::text::Extractor;
use crate::batch::{Batch, Source, batch_bytes};
use crate::error::Result;
use crate::runtime::simd::prefetch_lines;
use crate::runtime::workers::Workers;

const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub struct Iterable {
    classes: Classes,
    total: Option<usize>,
    rows: AtomicUsize,
    producer: Mutex<Producer>,
    queue: Mutex<Queue>,
    ready: Condvar,
}

struct Producer {
    iterator: Py<PyIterator>,
    /// The list that is being iterated, if it is one.
    list: Option<Py<PyList>>,
    extractor: Extractor,
    batches: u32,
    /// The strings that batches borrow. They are released here, where the interpreter is at hand.
    lent: Vec<Arc<Vec<Py<PyAny>>>>,
}

#[derive(Default)]
struct Queue {
    full: VecDeque<Batch>,
    /// Used batches, whose buffers are warm.
    spare: Vec<Batch>,
    ended: bool,
}

impl Iterable {
    pub fn new(texts: &Bound<PyAny>, classes: Classes, strict: bool) -> PyResult<Self> {
        let length = texts.len().ok();
        length.map(|rows| classes.check_length(rows)).transpose()?;
        let producer = Producer {
            iterator: texts.try_iter()?.unbind(),
            list: texts.cast_exact().ok().map(|list| list.clone().unbind()),
            extractor: Extractor::new(texts.py(), strict)?,
            batches: 0,
            lent: Vec::new(),
        };
        Ok(Self {
            total: length.or(classes.len()),
            classes,
            rows: AtomicUsize::new(0),
            producer: Mutex::new(producer),
            queue: Mutex::default(),
            ready: Condvar::new(),
        })
    }

    fn refill(&self, py: Python, depth: usize, workers: &Workers) -> Result<()> {
        let mut producer = self.producer.lock().unwrap();
        producer.lent.retain(|strings| Arc::strong_count(strings) > 1);
        for _ in 0..depth {
            let mut batch = self.queue.lock().unwrap().spare.pop().unwrap_or_default();
            let more = self.fill(py, &mut producer, &mut batch)?;
            let mut queue = self.queue.lock().unwrap();
            queue.full.extend((!batch.is_empty()).then_some(batch));
            queue.ended = !more;
            drop(queue);
            if !more {
                self.ready.notify_all();
                break;
            }
            self.ready.notify_one();
            workers.check()?;
        }
        Ok(())
    }

    /// Returns whether the iterable may have more items.
    fn fill(&self, py: Python, producer: &mut Producer, batch: &mut Batch) -> Result<bool> {
        let started = Instant::now();
        let mut iterator = producer.iterator.bind(py).clone();
        let (mut row, mut room) = (self.rows.load(Relaxed), batch_bytes(producer.batches));
        let mut strings = Vec::new();
        let list = producer.list.as_ref().map(|list| list.bind(py));
        let more = loop {
            if let Some(list) = list {
                // The header, and most of a short text.
                prefetch_item(list, row + 16, 256);
            }
            let Some(item) = iterator.next().transpose()? else { break false };
            let Some(class) = self.classes.get(row) else {
                row += 1 + iterator
                    .try_fold(0, |n, item| item.and(py.check_signals()).map(|()| n + 1))?;
                break false;
            };
            // SAFETY: the batch keeps `strings` alive below, or is dropped unread on an error.
            let bytes =
                unsafe { producer.extractor.push(item, (row, class), batch, &mut strings) }?;
            row += 1;
            room = room.saturating_sub(bytes + ROW_BYTES);
            // A slow generator should not hold up the progress bar.
            if room == 0
                || list.is_none()
                    && batch.len().is_power_of_two()
                    && started.elapsed() > POLL_INTERVAL
            {
                break true;
            }
        };
        let strings = Arc::new(strings);
        batch.keep_alive(strings.clone());
        batch.position = (0, producer.batches);
        producer.lent.push(strings);
        producer.batches += 1;
        self.rows.store(row, Relaxed);
        if !more {
            self.classes.check_length(row)?;
        }
        Ok(more)
    }
}

impl Source for Iterable {
    fn next(&self, batch: &mut Batch, workers: &Workers) -> Result<bool> {
        let on_caller = workers.on_caller();
        let mut queue = self.queue.lock().unwrap();
        loop {
            // Enough for the others to go on with while this thread counts a batch of its own.
            if on_caller && !queue.ended && queue.full.len() < 2 * workers.threads() - 1 {
                let depth = 3 * workers.threads() - 2 - queue.full.len();
                drop(queue);
                Python::attach(|py| self.refill(py, depth, workers))?;
                queue = self.queue.lock().unwrap();
            }
            if let Some(full) = queue.full.pop_front() {
                queue.spare.push(std::mem::replace(batch, full));
                return Ok(true);
            }
            if queue.ended {
                return Ok(false);
            }
            if !on_caller {
                workers.check()?;
                queue = self.ready.wait_timeout(queue, POLL_INTERVAL).unwrap().0;
            }
        }
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (self.rows.load(Relaxed) as u64, self.total.map(|total| total as u64))
    }
}

/// Starts loading a list's item early, since each object's header is a cache miss.
#[inline]
pub fn prefetch_item(list: &Bound<PyList>, index: usize, bytes: usize) {
    if index < list.len() {
        // SAFETY: the index is in range, and the item is not touched.
        let item = unsafe { ffi::PyList_GetItem(list.as_ptr(), index as isize) };
        prefetch_lines(item, 0..bytes);
    }
}
