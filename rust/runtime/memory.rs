//! The memory budget of one call, from which both Rust and Python reserve.
//!
//! Tables and results must be in memory: they take a [`Reservation`], which fails past the limit.
//! Spill blocks need not be. They stay while there is room, and go to disk when a reservation grows.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use super::spill::Store;
use crate::error::{Error, Result};

pub const HUGE_PAGE: usize = 2 << 20;

pub struct Memory {
    limit: usize,
    /// What an error calls the limit.
    name: &'static str,
    /// The bytes of all reservations.
    reserved: AtomicUsize,
    /// The bytes of the spill blocks that are in memory.
    buffered: AtomicUsize,
    stores: Mutex<Vec<Weak<Store>>>,
}

impl Memory {
    #[cfg(test)]
    pub fn new(limit: usize) -> Arc<Self> {
        Self::named(limit, "memory_limit")
    }

    pub fn named(limit: usize, name: &'static str) -> Arc<Self> {
        let (reserved, buffered, stores) = Default::default();
        Arc::new(Self { limit, name, reserved, buffered, stores })
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The bytes that can still be reserved.
    pub fn free(&self) -> usize {
        self.limit.saturating_sub(self.reserved.load(Relaxed))
    }

    pub fn reserve(self: &Arc<Self>) -> Reservation {
        Reservation { memory: self.clone(), bytes: 0 }
    }

    /// The most bytes of spill blocks to keep in memory. The rest of the limit is slack for what
    /// nobody reserves: buffers, the ends of slabs, and tables while they double.
    fn room_for_blocks(&self) -> usize {
        (self.limit / 3 * 2).saturating_sub(self.reserved.load(Relaxed)).min(self.limit / 2)
    }

    /// Counts a spill block of `bytes` as held in memory, or returns false if it should go to disk.
    pub(super) fn admit(&self, bytes: usize) -> bool {
        let fits = self.buffered() + bytes <= self.room_for_blocks();
        if fits {
            self.buffered.fetch_add(bytes, Relaxed);
        }
        fits
    }

    pub(super) fn buffered(&self) -> usize {
        self.buffered.load(Relaxed)
    }

    pub(super) fn release(&self, bytes: usize) {
        self.buffered.fetch_sub(bytes, Relaxed);
    }

    pub(super) fn is_crowded(&self) -> bool {
        self.buffered() > self.room_for_blocks()
    }

    pub(super) fn register(&self, store: &Arc<Store>) {
        let mut stores = self.stores.lock().unwrap();
        if stores.len() == stores.capacity() {
            stores.retain(|store| store.strong_count() > 0);
        }
        stores.push(Arc::downgrade(store));
    }

    /// Moves blocks to disk until the rest have room. The oldest go first.
    #[cold]
    fn evict(&self) -> Result<()> {
        let stores = self.stores.lock().unwrap();
        stores.iter().filter_map(Weak::upgrade).try_for_each(|store| store.evict())?;
        // The blocks that left share their pages with others that stay.
        super::trim_memory_fully();
        Ok(())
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

    /// Records that the holder now takes `bytes`. `what` and `remedy` word the error, after which
    /// the reservation is as it was.
    pub fn resize(&mut self, bytes: usize, what: &str, remedy: &str) -> Result<()> {
        let Memory { limit, name, reserved, .. } = &*self.memory;
        let change = bytes.wrapping_sub(self.bytes);
        let total = reserved.fetch_add(change, Relaxed).wrapping_add(change);
        if total > *limit && bytes > self.bytes {
            reserved.fetch_sub(change, Relaxed);
            // One is rounded up and the other down, so that the message never shows them as equal.
            let (needed, limit) = (total.div_ceil(1000) as f64 / 1e3, (limit / 1000) as f64 / 1e3);
            return Err(Error::Memory(format!(
                "{what} cannot fit in memory: the call needs at least {needed} MB, and {name} is \
                 {limit} MB. {remedy}"
            )));
        }
        self.bytes = bytes;
        if self.memory.is_crowded() { self.memory.evict() } else { Ok(()) }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.memory.reserved.fetch_sub(self.bytes, Relaxed);
    }
}
