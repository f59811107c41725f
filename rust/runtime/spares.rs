//! Buffers that threads put back and take again.

use std::thread::{self, ThreadId};

/// A thread gets back its own buffer if it can. Writing to memory that another core has cached is slow,
/// above all on a CPU of several chips.
#[derive(Default)]
pub struct Spares<T>(Vec<(ThreadId, T)>);

impl<T: Default> Spares<T> {
    pub fn put(&mut self, spare: T) {
        self.0.push((thread::current().id(), spare));
    }

    pub fn take(&mut self) -> T {
        let me = thread::current().id();
        let own = self.0.iter().position(|(owner, _)| *owner == me);
        own.map(|at| self.0.swap_remove(at))
            .or_else(|| self.0.pop())
            .map_or_else(T::default, |x| x.1)
    }
}
