//! The threads of one call.
//!
//! Threads are scoped and the caller is one of them: no pool outlives a call, so a forked child
//! works, and the embedding program's callbacks run on the thread that it called from.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

const WATCH_INTERVAL: Duration = Duration::from_millis(50);
const VALUES_PER_THREAD: usize = 1 << 16;

/// Called on the calling thread at intervals. Its error stops the work.
pub type Watch<'a> = &'a (dyn Fn() -> Result<()> + Sync);

pub struct Workers<'a> {
    threads: usize,
    watch: Watch<'a>,
    caller: ThreadId,
    started: Instant,
    /// How many whole intervals had passed since `started` when `watch` was last called.
    watches: AtomicU64,
    stopped: AtomicBool,
}

impl<'a> Workers<'a> {
    pub fn new(threads: usize, watch: Watch<'a>) -> Self {
        Self {
            threads: threads.max(1),
            watch,
            caller: thread::current().id(),
            started: Instant::now(),
            watches: AtomicU64::new(0),
            stopped: AtomicBool::new(false),
        }
    }

    pub fn unwatched(threads: usize) -> Self {
        Self::new(threads, &|| Ok(()))
    }

    /// These workers, or fewer of them for a step over so few `values` that it would be done before
    /// the other threads had started.
    #[must_use]
    pub fn sized_for(&self, values: usize) -> Self {
        let threads = self.threads.min(values / VALUES_PER_THREAD);
        let watches = AtomicU64::new(self.watches.load(Relaxed));
        Self {
            caller: self.caller,
            started: self.started,
            watches,
            ..Self::new(threads, self.watch)
        }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    pub fn on_caller(&self) -> bool {
        thread::current().id() == self.caller
    }

    /// Fails if the work should stop. Every long loop calls this.
    pub fn check(&self) -> Result<()> {
        if self.stopped.load(Relaxed) {
            return Err(Error::Stopped);
        }
        let due = (self.started.elapsed().as_millis() / WATCH_INTERVAL.as_millis()) as u64;
        if due > self.watches.load(Relaxed) && self.on_caller() {
            self.watches.store(due, Relaxed);
            (self.watch)()?;
        }
        Ok(())
    }

    /// Maps `items` in parallel and keeps their order. Each worker has a state to reuse.
    pub fn map_with<T: Send, S, R: Send>(
        &self,
        items: Vec<T>,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let fold = |(state, results): &mut (S, Vec<_>), (index, item)| {
            results.push((index, step(state, item)?));
            Ok(())
        };
        let items = items.into_iter().enumerate().collect();
        let results = self.fold(items, || (init(), Vec::new()), fold, |state| Ok(state.1))?;
        let mut results: Vec<(usize, R)> = results.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    pub fn map<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        step: impl Fn(T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.map_with(items, || (), |(), item| step(item))
    }

    /// Folds `items`, taken in order, into a state for each worker, and finishes each state.
    pub fn fold<T: Send, S, R: Send>(
        &self,
        items: Vec<T>,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, T) -> Result<()> + Sync,
        finish: impl Fn(S) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let threads = self.threads.min(items.len());
        let items = Mutex::new(items.into_iter());
        self.run(threads, || {
            let mut state = init();
            loop {
                self.check()?;
                let Some(item) = items.lock().unwrap().next() else { return finish(state) };
                step(&mut state, item)?;
            }
        })
    }

    /// Runs `work` once on each of `threads` threads. The first error stops the others.
    pub fn run<R: Send>(
        &self,
        threads: usize,
        work: impl Fn() -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if threads <= 1 {
            return Ok(vec![work()?]);
        }
        let work = || {
            let guard = StopOnDrop(&self.stopped);
            let result = work()?;
            std::mem::forget(guard);
            Ok(result)
        };
        let results: Vec<Result<R>> = thread::scope(|scope| {
            // Nothing is sent. The channel closes when the last helper drops its end.
            let (running, finished) = channel::<()>();
            let helpers: Vec<_> = (1..threads)
                .map_while(|_| {
                    let running = running.clone();
                    let helper = move || (work(), running).0;
                    // A refused thread only slows the call: the others take its share.
                    thread::Builder::new().spawn_scoped(scope, helper).ok()
                })
                .collect();
            drop(running);
            let mut own = work();
            // Keeps calling `watch`, which only this thread may, until the helpers are done too.
            while own.is_ok()
                && finished.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                if let Err(error) = self.check() {
                    self.stopped.store(true, Relaxed);
                    own = Err(error);
                }
            }
            let joined = helpers.into_iter().map(|h| h.join().unwrap_or_else(|e| resume_unwind(e)));
            [own].into_iter().chain(joined).collect()
        });
        // Report the error that stopped the work, not the `Stopped` of the other workers.
        results.into_iter().filter(|result| !matches!(result, Err(Error::Stopped))).collect()
    }
}

/// Stops the other workers when one leaves by an error or a panic.
struct StopOnDrop<'a>(&'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
