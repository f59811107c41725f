//! One thread's analyzer: documents in, word ids out.
//!
//! Most text is a few thousand pieces, over and over. So the tokenizer only cuts text and looks
//! pieces up, with vector instructions, and runs the rules just for a piece that is new to it.
//! With Porter's stemmer:
//!
//! ```text
//! document    Lamps, 2-pack lamps.
//! pieces      lamps   ,         2-pack   lamps   .
//! cache       7       NOTHING   8 9      7       BREAK
//! ids         7 8 9 7 BREAK                              7 is "lamp", 8 is "2", 9 is "pack"
//! ```
//!
//! Documents are taken a *page* of a few kilobytes at a time, so that the vector loops run long and
//! their cache misses overlap, however short each document is.

#![allow(unsafe_code, reason = "vectors are loaded and stored with no bounds checks")]

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use super::edits::EditLog;
use super::encoder::Encoder;
use super::page::{BLOCK, Page, append_bits};
use super::piece_cache::{NOTHING, PAYLOAD};
use super::{Analyzer, Grammar, grammar};
use crate::batch::{Batch, TOKEN_START};
use crate::collections::short_strings::{KEYS_AT_ONCE, LANES, LookupBuffers};
use crate::collections::strings::Strings;
use crate::error::{Error, Result};
use crate::runtime::simd::with_upcoming;

/// Positions in a page have 32 bits and ids have 30, and each byte could be a new word.
const LONGEST_DOCUMENT: usize = 1 << 29;
const PAGE: usize = 8 << 10;
/// A longer document is taken a page at a time, because its pieces take several times its size.
const LONGEST_WHOLE: usize = 16 * PAGE;

pub struct Tokenizer {
    pub(super) level: Level,
    analyzer: Arc<Analyzer>,
    /// Whether the ids will make n-grams, so that no token may hold a space.
    pub(super) phrases: bool,
    pub(super) encoder: Encoder,
    page: Page,
    buffers: Box<LookupBuffers>,
    /// The last id of each piece, in the low bits.
    values: Vec<[u32; LANES]>,
    /// A bit for each piece that the vector lookup missed, and the same pieces as a list.
    miss_masks: Vec<u16>,
    misses: Vec<u32>,
    /// The pieces that give several ids, with the place in `extra_ids` of all but the last.
    expanded: Vec<(usize, Range<usize>)>,
    extra_ids: Vec<u32>,
    pub(super) ids: Vec<u32>,
    /// The most bytes that one long document of the last batch took.
    long_memory: usize,
}

impl Tokenizer {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        Self {
            level: crate::runtime::simd::level(),
            analyzer: analyzer.clone(),
            phrases,
            encoder: Encoder::default(),
            page: Page::default(),
            buffers: bytemuck::zeroed_box(),
            values: Vec::new(),
            miss_masks: Vec::new(),
            misses: Vec::new(),
            expanded: Vec::new(),
            extra_ids: Vec::new(),
            ids: Vec::new(),
            long_memory: 0,
        }
    }

    /// The word of each id given out so far. Those below `FIRST_WORD` are empty.
    pub fn words(&self) -> &Strings {
        &self.encoder.cache.storage.words
    }

    pub fn into_words(self) -> Strings {
        self.encoder.cache.storage.words
    }

    pub fn memory(&self) -> usize {
        self.encoder.memory() + self.page_memory()
    }

    /// The part of [`Tokenizer::memory`] that grows with the longest document.
    pub fn page_memory(&self) -> usize {
        self.page.text.capacity() + 3 * size_of_val(&self.values[..]) + self.long_memory
    }

    /// Visits each row of `batch` with its class, its ids and the words so far. The ids have a
    /// `BREAK` wherever n-grams stop.
    pub fn tokenize(
        &mut self,
        batch: &Batch,
        mut visit: impl FnMut(u32, &[u32], &Strings) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        self.long_memory = 0;
        while first < batch.len() {
            if is_long(batch.text(first)) {
                self.tokenize_long(batch.text(first))?;
                visit(batch.classes[first], &self.ids, self.words())?;
                (self.ids, first) = (Vec::new(), first + 1);
                continue;
            }
            self.load(batch, first)?;
            self.cut_and_look_up();
            let (mut piece, mut expansion) = (0, 0);
            for (row, document) in (first..).zip(0..self.page.document_ends.len()) {
                let pieces = piece..self.page.pieces_through(document);
                piece = pieces.end;
                // Prefetches the row at the same place in the next page.
                batch.prefetch(row + self.page.document_ends.len(), PAGE);
                self.ids.clear();
                if let Some(tokens) = batch.text(row).strip_prefix(&[TOKEN_START]) {
                    for token in tokens.split(|&byte| byte == TOKEN_START) {
                        self.encoder.add_token(&self.analyzer, token, self.phrases, &mut self.ids);
                    }
                } else {
                    dispatch!(self.level, simd => self.gather(simd, pieces, &mut expansion));
                }
                self.finish_document();
                visit(batch.classes[row], &self.ids, self.words())?;
            }
            first += self.page.document_ends.len();
        }
        Ok(())
    }

    /// Applies to `ids` the steps that need all of a document's.
    #[inline]
    fn finish_document(&mut self) {
        if self.analyzer.settings.negation {
            self.encoder.mark_negation(&mut self.ids, self.analyzer.boundaries);
        }
    }

    /// Fills `ids` from one document, a page at a time.
    #[cold]
    fn tokenize_long(&mut self, document: &[u8]) -> Result<()> {
        self.check_room(document)?;
        let prepared = self.analyzer.prepare_for_paging(document, &mut ());
        self.ids.clear();
        for part in self.analyzer.pages(&prepared) {
            self.page.fill(part);
            self.cut_and_look_up();
            dispatch!(self.level, simd => self.gather(simd, 0..self.page.piece_count, &mut 0));
        }
        self.long_memory = self.long_memory.max(prepared.len() + size_of_val(&self.ids[..]));
        drop(prepared);
        self.finish_document();
        Ok(())
    }

    #[inline]
    fn check_room(&self, document: &[u8]) -> Result<()> {
        if document.len() > LONGEST_DOCUMENT {
            return Err(Error::Invalid("a document is longer than the limit of 512 MiB".into()));
        }
        if self.words().len() + PAGE + document.len() > PAYLOAD as usize {
            return Err(Error::Invalid("the limit is a billion distinct words".into()));
        }
        Ok(())
    }

    /// Fills the page with rows from `first` on, but stops before a long one.
    fn load(&mut self, batch: &Batch, first: usize) -> Result<()> {
        self.page.text.clear();
        self.page.document_ends.clear();
        for document in (first..batch.len()).map(|row| batch.text(row)) {
            if is_long(document) {
                break;
            }
            self.check_room(document)?;
            // A list of tokens leaves only its padding in the page.
            let text = if document.first() == Some(&TOKEN_START) { &[] } else { document };
            self.analyzer.prepare(text, &mut self.page.text, &mut ());
            let end = self.page.text.len().next_multiple_of(BLOCK);
            self.page.text.extend_from_slice(&[b' '; BLOCK]);
            self.page.text.truncate(end);
            self.page.document_ends.push(end);
            if end >= PAGE {
                break;
            }
        }
        self.page.text.extend_from_slice(&[b' '; BLOCK]);
        Ok(())
    }

    fn cut_and_look_up(&mut self) {
        let Analyzer { grammar, settings, .. } = &*self.analyzer;
        dispatch!(self.level, simd => grammar.cut(simd, &mut self.page, settings));
        dispatch!(self.level, simd => self.look_up(simd));
    }

    /// Fills `values`. Nearly all come from the pieces' home slots, and the rest one by one.
    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S) {
        let (starts, ends) = self.page.bounds();
        self.values.resize(self.values.len().max(starts.len()), [0; LANES]);
        self.miss_masks.clear();
        self.miss_masks.resize(starts.len().next_multiple_of(4), 0);
        self.expanded.clear();
        self.extra_ids.clear();
        for first in (0..starts.len()).step_by(KEYS_AT_ONCE / LANES) {
            let vectors = first..starts.len().min(first + KEYS_AT_ONCE / LANES);
            let bounds = (&starts[vectors.clone()], &ends[vectors.clone()]);
            let values = &mut self.values[vectors];
            let short = &self.encoder.cache.short;
            // SAFETY: a block of spaces follows every piece.
            unsafe { short.get_at_home(simd, &self.page.text, bounds, &mut self.buffers, values) };
            for (vector, values) in (first..).zip(&*values) {
                let missed = u32x16::load_array_ref(simd, values).cast_signed().simd_le(0);
                self.miss_masks[vector] = missed.to_bitmask() as u16;
            }
        }
        let mut len = 0;
        for (first, masks) in (0..).step_by(64).zip(self.miss_masks.as_chunks::<4>().0) {
            append_bits(simd, &mut self.misses, &mut len, bytemuck::cast(*masks), first);
        }
        // The empty pieces that pad the last vector always miss, and are left out.
        let misses = &self.misses[..len - (starts.len() * LANES - self.page.piece_count)];
        for (at, upcoming) in with_upcoming(misses) {
            for &later in upcoming {
                self.encoder.cache.prefetch(self.page.piece(later as usize));
            }
            let at = at as usize;
            let (ids, start) =
                (&mut self.extra_ids, self.expanded.last().map_or(0, |last| last.1.end));
            let piece = self.page.piece(at);
            if !self.encoder.cache.get(piece, ids) {
                self.encoder.add_piece(&self.analyzer, piece, &self.page.text, ids);
            }
            let last = if ids.len() > start { ids.pop() } else { None };
            self.values.as_flattened_mut()[at] = last.unwrap_or(NOTHING);
            if ids.len() > start {
                self.expanded.push((at, start..ids.len()));
            }
        }
    }

    /// Fills `ids` from `pieces`. `expansion` is the first of `expanded` that is still to come.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, mut pieces: Range<usize>, expansion: &mut usize) {
        let values = self.values.as_flattened();
        while let Some((at, extra)) =
            self.expanded.get(*expansion).filter(|next| next.0 < pieces.end)
        {
            append_ids(simd, values, pieces.start..*at, &mut self.ids);
            self.extra_ids[extra.clone()].iter().for_each(|&id| self.ids.push(id));
            (pieces.start, *expansion) = (*at, *expansion + 1);
        }
        append_ids(simd, values, pieces, &mut self.ids);
    }
}

impl Analyzer {
    /// [`Analyzer::prepare`] for a document that is then cut a page at a time.
    pub(super) fn prepare_for_paging(&self, document: &[u8], edits: &mut impl EditLog) -> Vec<u8> {
        let mut prepared = Vec::with_capacity(document.len() + 1);
        self.prepare(document, &mut prepared, edits);
        if self.settings.brackets {
            // A pair of brackets may lie on two pages.
            grammar::blank_pairs(&mut prepared);
        }
        prepared
    }

    /// Consecutive parts of `text` that give the same tokens one by one as it does whole.
    pub(super) fn pages<'a>(&self, mut text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        // No rule looks across a space, and only a user's pattern across a line break.
        let line_break = if matches!(*self.grammar, Grammar::Pattern(_)) { b' ' } else { b'\n' };
        std::iter::from_fn(move || {
            let least = text.len().min(PAGE);
            let gap = memchr::memchr2(b' ', line_break, &text[least..]);
            text.split_off(..gap.map_or(text.len(), |gap| least + gap)).filter(|x| !x.is_empty())
        })
    }

    /// About the most bytes that tokenizing `document`, or locating its tokens, takes at once.
    pub fn working_memory(&self, document: &[u8]) -> usize {
        if !is_long(document) {
            return 0;
        }
        // Its copy, its ids and one page's lists. A text without spaces is all one page.
        3 * document.len() + 12 * self.pages(document).map(<[u8]>::len).max().unwrap_or(0)
    }
}

fn is_long(document: &[u8]) -> bool {
    document.len() > LONGEST_WHOLE && document[0] != TOKEN_START
}

/// Appends the ids in `values[range]`, without those that stand for nothing.
#[inline(always)]
fn append_ids<S: Simd>(simd: S, values: &[u32], range: Range<usize>, ids: &mut Vec<u32>) {
    let lanes = S::u32s::LEN;
    ids.reserve(range.len() + lanes);
    let mut len = ids.len();
    for at in (range.start / lanes * lanes..range.end).step_by(lanes) {
        let found = S::u32s::from_slice(simd, &values[at..at + lanes]) & PAYLOAD;
        let wanted = (1 << (range.end - at).min(lanes)) - (1 << range.start.saturating_sub(at));
        let kept = found.simd_ne(NOTHING).to_bitmask() & wanted;
        let packed = found.compress(SimdMask::from_bitmask(simd, kept));
        // SAFETY: there is room for all the values, and for a whole vector after them.
        unsafe {
            ids.as_mut_ptr().add(len).copy_from_nonoverlapping(packed.as_slice().as_ptr(), lanes);
        }
        len += kept.count_ones() as usize;
    }
    // SAFETY: every id below `len` has been written.
    unsafe { ids.set_len(len) };
}
