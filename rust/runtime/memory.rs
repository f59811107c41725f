//! The memory limit of one call, and what counts against it.
//!
//! Tables and results must be in memory: they take a [`Reservation`], which fails past the limit.
//! The blocks of a `SpillWriter` need not be: they stay only while there is plenty of room.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

pub const HUGE_PAGE: usize = 2 << 20;

pub struct Memory {
    limit: usize,
    /// The bytes of all reservations.
    reserved: AtomicUsize,
    /// The bytes of the spill blocks that are in memory.
    buffered: AtomicUsize,
}

impl Memory {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self { limit, reserved: AtomicUsize::new(0), buffered: AtomicUsize::new(0) })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn reserve(self: &Arc<Self>) -> Reservation {
        Reservation { memory: self.clone(), bytes: 0 }
    }

    /// Counts a spill block of `bytes` as held in memory, or returns false if it should go to disk.
    /// Blocks never move to disk later and tables go on growing, so blocks get at most half.
    pub(crate) fn admit(&self, bytes: usize) -> bool {
        let room = (self.limit / 3 * 2).saturating_sub(self.reserved.load(Relaxed));
        let fits = self.buffered.load(Relaxed) + bytes <= room.min(self.limit / 2);
        if fits {
            self.buffered.fetch_add(bytes, Relaxed);
        }
        fits
    }

    pub(crate) fn buffered(&self) -> usize {
        self.buffered.load(Relaxed)
    }

    pub(crate) fn release(&self, bytes: usize) {
        self.buffered.fetch_sub(bytes, Relaxed);
    }
}

/// A part of the limit, which is given back when this is dropped.
pub struct Reservation {
    memory: Arc<Memory>,
    bytes: usize,
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Records that the holder now takes `bytes`. `what` and `remedy` word the error.
    pub fn resize(&mut self, bytes: usize, what: &str, remedy: &str) -> Result<()> {
        let change = bytes.wrapping_sub(self.bytes);
        let total = self.memory.reserved.fetch_add(change, Relaxed).wrapping_add(change);
        self.bytes = bytes;
        if total <= self.memory.limit {
            return Ok(());
        }
        // One is rounded up and the other down, so that the message never shows them as equal.
        let (needed, limit) =
            (total.div_ceil(1000) as f64 / 1e3, (self.memory.limit / 1000) as f64 / 1e3);
        Err(Error::Memory(format!(
            "{what} cannot fit in memory: counting needs at least {needed} MB, and its \
             share of memory_limit is {limit} MB. {remedy}"
        )))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.reserved.fetch_sub(self.bytes, Relaxed);
    }
}
