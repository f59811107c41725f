//! The one form in which every input reaches the analyzer.

#![allow(unsafe_code, reason = "a batch borrows texts that it keeps alive")]

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use crate::error::Result;
use crate::runtime::simd::prefetch_lines;
use crate::runtime::workers::Workers;

/// Joins the fields of one document. 0xFF is never part of UTF-8, and no n-gram bridges it.
pub const FIELD_BREAK: &[u8] = b" \xFF ";
/// Starts each token of a document that arrives already tokenized. Never part of UTF-8 either.
pub const TOKEN_START: u8 = 0xFE;
/// The bits that an n-gram's record can spare for its class.
pub const CLASS_BITS: u32 = 16;
pub const MOST_CLASSES: usize = (1 << CLASS_BITS) - 1;
/// The class of a row that gets a matrix row but is not counted.
pub const UNCOUNTED: u32 = u32::MAX;

/// Bytes of text for a source's `index`th batch. The first are small so that a small input still
/// reaches every thread; later ones are large enough to make their overhead vanish.
pub fn batch_bytes(index: u32) -> usize {
    (32 << 10) << (index / 8).min(4)
}

/// Hands out batches to any number of workers at once.
pub trait Source: Send + Sync {
    /// Fills the empty `batch`, or returns false at the end. A source that waits calls
    /// [`Workers::check`] every few milliseconds.
    fn next(&self, batch: &mut Batch, workers: &Workers) -> Result<bool>;

    /// Work done and, if known, work in all, in any one unit.
    fn progress(&self) -> (u64, Option<u64>);

    /// The bytes that the source holds for `dedupe`, with room for the next few batches.
    fn memory(&self) -> usize {
        0
    }

    /// Whether it is known beforehand that the documents are lists of tokens.
    fn has_tokens(&self) -> bool {
        false
    }
}

impl Workers<'_> {
    /// Runs `step` on every batch of `source` in parallel, and returns each worker's state.
    pub fn drain<S: Send>(
        &self,
        source: &dyn Source,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, &Batch) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        // Look two batches ahead, so that an input of one starts no thread.
        let mut ahead = Vec::new();
        let mut batch = Batch::default();
        while ahead.len() < 2 && source.next(&mut batch, self)? {
            ahead.push(std::mem::take(&mut batch));
        }
        let ended = ahead.len() < 2;
        let ahead = Mutex::new(ahead.into_iter());
        self.run(if ended { 1 } else { self.threads() }, |recruit| {
            let mut state = init();
            let mut batch = Batch::default();
            loop {
                self.check()?;
                batch.clear();
                let early = ahead.lock().unwrap().next();
                match early {
                    Some(early) => batch = early,
                    None if !ended && source.next(&mut batch, self)? => {}
                    None => return Ok(state),
                }
                recruit();
                step(&mut state, &batch)?;
            }
        })
    }

    /// [`Workers::drain`], which also returns the result of each batch, in row order.
    pub fn map_batches<S: Send, R: Send>(
        &self,
        source: &dyn Source,
        init: impl Fn() -> S + Sync,
        step: impl Fn(&mut S, &Batch) -> Result<R> + Sync,
    ) -> Result<(Vec<S>, Vec<R>)> {
        let results = Mutex::new(BTreeMap::new());
        let states = self.drain(source, init, |state, batch| {
            let result = step(state, batch)?;
            results.lock().unwrap().insert(batch.position, result);
            Ok(())
        })?;
        Ok((states, results.into_inner().unwrap().into_values().collect()))
    }
}

enum Text {
    Owned(Range<usize>),
    Borrowed(*const [u8]),
}

/// Consecutive rows: the UTF-8 text and the class of each.
#[derive(Default)]
pub struct Batch {
    /// Batches may be handed out in any order; sorting by this restores row order.
    pub position: (u32, u32),
    /// Storage for the ranges given to [`Batch::push_range`].
    pub bytes: Vec<u8>,
    /// Classes are numbered from 0. Unlabelled rows have class 0.
    pub classes: Vec<u32>,
    texts: Vec<Text>,
    owners: Vec<Box<dyn Send>>,
}

// SAFETY: the raw pointers are to immutable text that `owners`, which are `Send`, keep alive.
unsafe impl Send for Batch {}

impl Batch {
    pub fn clear(&mut self) {
        self.texts.clear();
        self.bytes.clear();
        self.classes.clear();
        self.owners.clear();
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn push(&mut self, text: &[u8], class: u32) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(text);
        self.push_range(start..self.bytes.len(), class);
    }

    /// Adds a row whose text is already in `bytes`.
    pub fn push_range(&mut self, range: Range<usize>, class: u32) {
        self.texts.push(Text::Owned(range));
        self.classes.push(class);
    }

    /// Adds a row without copying its text.
    ///
    /// # Safety
    /// Before any row is read, an owner that keeps `text` alive and unchanged must be given to
    /// [`Batch::keep_alive`].
    pub unsafe fn push_borrowed(&mut self, text: &[u8], class: u32) {
        self.texts.push(Text::Borrowed(text));
        self.classes.push(class);
    }

    /// Holds `owner` until the batch is cleared. Nothing else can take it away, so no borrowed
    /// text outlives it.
    pub fn keep_alive(&mut self, owner: impl Send + 'static) {
        self.owners.push(Box::new(owner));
    }

    pub fn text(&self, row: usize) -> &[u8] {
        match &self.texts[row] {
            Text::Owned(range) => &self.bytes[range.clone()],
            // SAFETY: `push_borrowed` requires that an owner keeps the text alive.
            Text::Borrowed(text) => unsafe { &**text },
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = (&[u8], u32)> {
        self.classes.iter().enumerate().map(|(row, &class)| (self.text(row), class))
    }

    /// Starts loading up to `bytes` of a row's text, if there is such a row. Borrowed texts lie all
    /// over the heap, where the CPU cannot guess the next.
    pub fn prefetch(&self, row: usize, bytes: usize) {
        if let Some(Text::Borrowed(text)) = self.texts.get(row) {
            prefetch_lines(text.cast::<u8>(), 0..(text.len() + 63).min(bytes));
        }
    }
}
