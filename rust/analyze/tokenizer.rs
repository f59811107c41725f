//! One thread's analyzer: documents in, word ids out.
//!
//! Documents are taken a page of a few kilobytes at a time, so that the vector loops run long and
//! their cache misses overlap, however short each document is.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};

use super::keyed::{GROUP, LANES, Staging};
use super::lexicon::{NOTHING, PAYLOAD, Padded};
use super::numbering::Numbering;
use super::scan::{BLOCK, Pieces, append};
use super::{Analyzer, Urls, contractions, markup, urls};
use crate::batch::{Batch, TOKEN_START};
use crate::collections::strings::Strings;
use crate::error::{Error, Result};

/// Positions in a page are 32 bits wide, and it may bring as many new ids as it has bytes.
const LONGEST_DOCUMENT: usize = 1 << 29;
const PAGE: usize = 8 << 10;

pub struct Tokenizer {
    pub(super) level: Level,
    numbering: Numbering,
    /// The page: each document padded with spaces to whole blocks, and then one block more.
    text: Vec<u8>,
    document_ends: Vec<usize>,
    pieces: Pieces,
    staging: Box<Staging>,
    /// The last id of each piece, in the low bits.
    values: Vec<[u32; LANES]>,
    /// A bit for each piece that its home slot did not settle, and then a list of them.
    unsettled: Vec<u16>,
    open: Vec<u32>,
    /// The pieces that give several ids, with the place in `extra_ids` of all but the last.
    expanded: Vec<(usize, Range<usize>)>,
    extra_ids: Vec<u32>,
    ids: Vec<u32>,
}

impl Tokenizer {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        Self {
            level: crate::runtime::simd::level(),
            numbering: Numbering::new(analyzer, phrases),
            text: Vec::new(),
            document_ends: Vec::new(),
            pieces: Pieces::default(),
            staging: bytemuck::zeroed_box(),
            values: Vec::new(),
            unsettled: Vec::new(),
            open: Vec::new(),
            expanded: Vec::new(),
            extra_ids: Vec::new(),
            ids: Vec::new(),
        }
    }

    /// The word of each id given out so far. Those below `FIRST_WORD` are empty.
    pub fn words(&self) -> &Strings {
        self.numbering.lexicon.words()
    }

    pub fn into_words(self) -> Strings {
        self.numbering.lexicon.into_words()
    }

    pub fn memory(&self) -> usize {
        self.numbering.memory() + self.page_memory()
    }

    /// The part of [`Tokenizer::memory`] that grows with the longest document.
    pub fn page_memory(&self) -> usize {
        self.text.capacity() + 3 * size_of_val(&self.values[..])
    }

    /// Visits each row of `batch` with its class, its ids and the words so far. The ids have a
    /// `BREAK` wherever n-grams stop.
    pub fn tokenize(
        &mut self,
        batch: &Batch,
        mut visit: impl FnMut(u32, &[u32], &Strings) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        while first < batch.len() {
            self.load(batch, first, false)?;
            dispatch!(self.level, simd => self.scan(simd));
            if self.has_sigma() {
                self.load(batch, first, true)?;
                dispatch!(self.level, simd => self.scan(simd));
            }
            dispatch!(self.level, simd => self.look_up(simd));
            let (mut piece, mut expansion) = (0, 0);
            for (row, document) in (first..).zip(0..self.document_ends.len()) {
                let pieces = piece..self.pieces.before(self.document_ends[document]);
                piece = pieces.end;
                self.ids.clear();
                if let Some(tokens) = batch.text(row).strip_prefix(&[TOKEN_START]) {
                    let tokens = tokens.split(|&byte| byte == TOKEN_START);
                    tokens.for_each(|token| self.numbering.given_token(token, &mut self.ids));
                } else {
                    dispatch!(self.level, simd => self.gather(simd, pieces, &mut expansion));
                }
                if self.numbering.analyzer.settings.negation {
                    self.numbering.mark_negation(&mut self.ids);
                }
                visit(batch.classes[row], &self.ids, self.words())?;
            }
            first += self.document_ends.len();
        }
        Ok(())
    }

    /// Fills the page with rows from `first` on.
    fn load(&mut self, batch: &Batch, first: usize, lowercase: bool) -> Result<()> {
        self.text.clear();
        self.document_ends.clear();
        for row in first..batch.len() {
            let (document, start) = (batch.text(row), self.text.len());
            if document.len() > LONGEST_DOCUMENT {
                return Err(Error::Invalid(
                    "a document is longer than the limit of 512 MiB".into(),
                ));
            }
            if self.words().len() + PAGE + document.len() > PAYLOAD as usize {
                return Err(Error::Invalid("the limit is a billion distinct words".into()));
            }
            let analyzer = &self.numbering.analyzer;
            match document.first() {
                Some(&TOKEN_START) => {}
                _ if analyzer.settings.html => markup::resolve(document, &mut self.text),
                _ => self.text.extend_from_slice(document),
            }
            if analyzer.settings.urls != Urls::Split {
                urls::replace(&self.text.split_off(start), analyzer.settings.urls, &mut self.text);
            }
            if lowercase && let Some(rules) = &analyzer.sklearn {
                for chunk in self.text.split_off(start).utf8_chunks() {
                    self.text.extend(
                        [rules.lowercase(chunk.valid()).as_bytes(), chunk.invalid()].concat(),
                    );
                }
            }
            let end = (self.text.len() + 1).next_multiple_of(BLOCK);
            self.text.extend_from_slice(&[b' '; BLOCK]);
            self.text.truncate(end);
            if analyzer.settings.negation {
                contractions::rejoin(&mut self.text[start..], |word| analyzer.is_negator(word));
            }
            self.document_ends.push(end);
            if end >= PAGE {
                break;
            }
        }
        self.text.extend_from_slice(&[b' '; BLOCK]);
        batch.prefetch(first + self.document_ends.len(), PAGE);
        Ok(())
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S) {
        self.pieces.scan(simd, &mut self.text, &self.numbering.analyzer.settings);
    }

    /// Python decides between σ and ς by looking past punctuation, and so past the end of a piece.
    fn has_sigma(&self) -> bool {
        self.pieces.greek
            && self.numbering.analyzer.settings.lowercase
            && memchr::memmem::find(&self.text, "Σ".as_bytes()).is_some()
    }

    /// Fills `values`. Nearly all come from the pieces' home slots, and the rest one by one.
    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S) {
        let (starts, ends) = self.pieces.bounds();
        self.values.resize(self.values.len().max(starts.len()), [0; LANES]);
        self.unsettled.clear();
        self.unsettled.resize(starts.len().next_multiple_of(4), 0);
        self.expanded.clear();
        self.extra_ids.clear();
        let piece = |at: usize| {
            let (start, end) =
                (starts.as_flattened()[at] as usize, ends.as_flattened()[at] as usize);
            let padded =
                self.text[start..].first_chunk().expect("the page ends in a block of spaces");
            Padded { bytes: &self.text[start..end], start: padded }
        };
        for first in (0..starts.len()).step_by(GROUP / LANES) {
            let vectors = first..starts.len().min(first + GROUP / LANES);
            let bounds = (&starts[vectors.clone()], &ends[vectors.clone()]);
            let values = &mut self.values[vectors];
            let short = &self.numbering.lexicon.short;
            // SAFETY: a block of spaces follows every piece.
            unsafe { short.peek(simd, &self.text, bounds, &mut self.staging, values) };
            for (vector, values) in (first..).zip(&*values) {
                let unsettled = u32x16::load_array_ref(simd, values).cast_signed().simd_le(0);
                self.unsettled[vector] = unsettled.to_bitmask() as u16;
            }
        }
        let mut len = 0;
        for (first, masks) in (0..).step_by(64).zip(self.unsettled.as_chunks::<4>().0) {
            append(simd, &mut self.open, &mut len, bytemuck::cast(*masks), first);
        }
        // The pieces that only fill up the last vector come last.
        let open = &self.open[..len - (starts.len() * LANES - self.pieces.len())];
        for &at in open {
            self.numbering.lexicon.prefetch(piece(at as usize));
        }
        for at in open.iter().map(|&at| at as usize) {
            let (ids, start) =
                (&mut self.extra_ids, self.expanded.last().map_or(0, |last| last.1.end));
            if !self.numbering.lexicon.recall(piece(at), ids) {
                self.numbering.new_piece(piece(at), &self.text, ids);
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
