//! The threads of one call.
//!
//! Threads are scoped and the caller is one of them: no pool outlives a call, so a forked child
//! works, and the embedding program's callbacks run on the thread that it called from.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, Scope, ThreadId};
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

    #[cfg(any(test, fuzzing))]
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
        self.run(threads, |recruit| {
            let mut state = init();
            loop {
                self.check()?;
                let Some(item) = items.lock().unwrap().next() else { return finish(state) };
                recruit();
                step(&mut state, item)?;
            }
        })
    }

    /// Runs `work` once on each of up to `threads` threads. The first error stops the others.
    ///
    /// `work` gets a function that starts one more thread, to call whenever it takes an item. So a
    /// small job on many cores starts no more threads than it has items, and no thread starts them all.
    pub fn run<R: Send>(
        &self,
        threads: usize,
        work: impl Fn(&dyn Fn()) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        if threads <= 1 {
            return Ok(vec![work(&|| {})?]);
        }
        let team = Team { work, vacancies: AtomicUsize::new(threads - 1), stopped: &self.stopped };
        let results = thread::scope(|scope| {
            // The channel closes when the last thread has sent its result.
            let (sender, receiver) = channel();
            team.work(scope, sender);
            let mut results = Vec::new();
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Ok(result) => results.push(result.unwrap_or_else(|panic| resume_unwind(panic))),
                    Err(RecvTimeoutError::Disconnected) => return results,
                    // Only this thread may call `watch`, so it goes on until the others are done.
                    Err(RecvTimeoutError::Timeout) => {
                        if let Err(error) = self.check() {
                            self.stopped.store(true, Relaxed);
                            results.push(Err(error));
                        }
                    }
                }
            }
        });
        // Report the error that stopped the work, not the `Stopped` of the other workers.
        results.into_iter().filter(|result| !matches!(result, Err(Error::Stopped))).collect()
    }
}

struct Team<'a, F> {
    work: F,
    /// How many more threads may start.
    vacancies: AtomicUsize,
    stopped: &'a AtomicBool,
}

impl<R: Send, F: Fn(&dyn Fn()) -> Result<R> + Sync> Team<'_, F> {
    fn work<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        results: Sender<thread::Result<Result<R>>>,
    ) where
        R: 'scope,
    {
        let recruit = || {
            if self.vacancies.fetch_update(Relaxed, Relaxed, |n| n.checked_sub(1)).is_ok() {
                let results = results.clone();
                // A refused thread only slows the call: the others take its share.
                _ = thread::Builder::new().spawn_scoped(scope, move || self.work(scope, results));
            }
        };
        let result = catch_unwind(AssertUnwindSafe(|| (self.work)(&recruit)));
        if !matches!(result, Ok(Ok(_))) {
            self.stopped.store(true, Relaxed);
        }
        _ = results.send(result);
    }
}
