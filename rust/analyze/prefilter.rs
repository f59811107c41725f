//! Tells from its bytes that a text cannot hold a phrase, several times faster than tokenizing it.
//!
//! A token's run of letters, a *needle*, stands in the text as it is, case aside, unless a step
//! rewrites words or the text has a character that normalizing removes, composes or turns into one
//! of those letters. The filter is not used with those steps, and passes every such text.

use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u8x64};
use foldhash::HashMap;
use memchr::memmem::Finder;

use super::normalize::composes;
use super::page::BLOCK;
use super::{Analyzer, Grammar, PhraseSets, Settings, Token};
use crate::batch::TOKEN_START;
use crate::runtime::simd::{level, prefetch, prefetch_lines};

/// Each phrase costs a pass over the text.
const MOST_PHRASES: usize = 8;
/// In bytes. Nearly every text has any shorter run.
const SHORTEST_NEEDLE: usize = 2;
const LONGEST_TEXT: usize = 128 << 10;
/// After a two-byte prefix is met this often, all 64 characters with that prefix are checked.
const MEETINGS_TO_CHECK: u8 = 32;

pub struct Prefilter {
    analyzer: Arc<Analyzer>,
    /// For each phrase, the needles that a folded text must all hold, longest first.
    needles: Vec<Vec<Finder<'static>>>,
    characters: HarmlessChars,
    resolved: Vec<u8>,
    folded: Vec<u8>,
}

impl Prefilter {
    pub fn new(analyzer: &Arc<Analyzer>, sets: &PhraseSets) -> Option<Self> {
        let Settings { squeeze, negation, .. } = analyzer.settings;
        let keeps_words = matches!(*analyzer.grammar, Grammar::Review | Grammar::Sklearn(_))
            && !(squeeze || negation || analyzer.speller.is_some() || analyzer.stemmer.is_some());
        if !keeps_words || sets.phrases().count() > MOST_PHRASES {
            return None;
        }
        let needles: Vec<_> = sets.phrases().map(needles).collect::<Option<_>>()?;
        let finder =
            |run: &&str| Finder::new(&run.bytes().map(fold).collect::<Vec<_>>()).into_owned();
        Some(Self {
            analyzer: analyzer.clone(),
            characters: HarmlessChars {
                letters: needles.concat().concat(),
                ..HarmlessChars::default()
            },
            needles: needles.iter().map(|runs| runs.iter().map(finder).collect()).collect(),
            resolved: Vec::new(),
            folded: Vec::new(),
        })
    }

    /// `upcoming` is a later text, which is loaded meanwhile.
    pub fn may_match<'a>(&'a mut self, mut text: &'a [u8], upcoming: &[u8]) -> bool {
        if text.len() > LONGEST_TEXT || text.first() == Some(&TOKEN_START) {
            return true;
        }
        let mut fold =
            |text| dispatch!(level(), simd => fold_text(simd, text, &mut self.folded, upcoming));
        let mut seen = fold(text);
        // An entity may stand for a letter. Other markup leaves a gap, so it makes no needle.
        if seen.has_ampersand {
            self.resolved.clear();
            self.analyzer.resolve_markup(text, &mut self.resolved, &mut ());
            text = &self.resolved;
            seen = fold(text);
        }
        let has = |needle: &Finder| needle.find(&self.folded[..text.len()]).is_some();
        self.needles.iter().any(|phrase| phrase.iter().all(has))
            || !seen.is_ascii && !self.characters.are_harmless(text, &self.analyzer)
    }
}

struct Seen {
    is_ascii: bool,
    has_ampersand: bool,
}

/// Writes `text`, with each byte [`fold`]ed, to the start of `folded`.
#[inline(always)]
fn fold_text<S: Simd>(simd: S, text: &[u8], folded: &mut Vec<u8>, upcoming: &[u8]) -> Seen {
    folded.resize(folded.len().max(text.len()).max(BLOCK), 0);
    let mut padded = [0; BLOCK];
    let text = if text.len() < BLOCK {
        padded[..text.len()].copy_from_slice(text);
        &padded
    } else {
        text
    };
    let (mut high, mut ampersands) = (0, 0);
    for at in (0..text.len()).step_by(BLOCK) {
        prefetch(upcoming.as_ptr().wrapping_add(at));
        // The last block overlaps the one before.
        let at = at.min(text.len() - BLOCK);
        let block = u8x64::from_slice(simd, &text[at..][..BLOCK]);
        high |= block.simd_ge(0x80).to_bitmask();
        ampersands |= block.simd_eq(b'&').to_bitmask();
        (block | 0x20 | block >> 7).store_slice(&mut folded[at..][..BLOCK]);
    }
    prefetch_lines(upcoming.as_ptr(), text.len()..upcoming.len().min(text.len() + 1024));
    Seen { is_ascii: high == 0, has_ampersand: ampersands != 0 }
}

/// Makes both cases of most Latin, Greek and Cyrillic letters equal, and a few other letters too.
#[inline(always)]
fn fold(byte: u8) -> u8 {
    byte | 0x20 | byte >> 7
}

/// The phrase's needles, longest first. They leave out capitals, since a label such as `URL` is in
/// no text, and `ı`, which Turkish makes of an ASCII letter.
fn needles(phrase: &[Token]) -> Option<Vec<&str>> {
    let is_other = |char| !matches!(char, 'a'..='z' | '0'..='9' | '\u{80}'..) || char == 'ı';
    let runs = phrase.iter().flat_map(|token| token.word.split(is_other));
    let mut runs: Vec<&str> = runs.filter(|run| run.len() >= SHORTEST_NEEDLE).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    (!runs.is_empty()).then_some(runs)
}

/// Which characters are *harmless*: they cannot make a needle that the folded text does not show.
#[derive(Default)]
struct HarmlessChars {
    /// The letters of all the needles.
    letters: String,
    is_harmless: HashMap<char, bool>,
    /// For each pair of bytes: 0 if the pair starts no character or only harmless ones, or else a
    /// count of the times that the pair has been met.
    doubts: Vec<u8>,
}

impl HarmlessChars {
    fn are_harmless(&mut self, text: &[u8], analyzer: &Analyzer) -> bool {
        if self.doubts.is_empty() {
            self.doubts = vec![0; 1 << 16];
            (0..0x100).for_each(|second| self.doubts[second << 8..][0xC2..0xF5].fill(1));
        }
        let pair = |bytes: &[u8]| usize::from(u16::from_le_bytes([bytes[0], bytes[1]]));
        (0..text.len()).step_by(64).all(|start| {
            let (block, doubts) =
                (&text[start..text.len().min(start + 65)], &self.doubts[..1 << 16]);
            block.is_ascii()
                || block.windows(2).fold(0, |any, bytes| any | doubts[pair(bytes)]) == 0
                || (start..).zip(block.windows(2)).all(|(at, bytes)| {
                    self.doubts[pair(bytes)] == 0 || self.meet(&text[at..], pair(bytes), analyzer)
                })
        })
    }

    /// Whether the character that `text` starts with is harmless. `pair` is its first two bytes.
    fn meet(&mut self, text: &[u8], pair: usize, analyzer: &Analyzer) -> bool {
        let bytes = text.get(..text[0].leading_ones() as usize);
        let Some(char) = bytes.and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next()) else {
            return false;
        };
        let check = |char| is_harmless(char, &self.letters, analyzer);
        let harmless = *self.is_harmless.entry(char).or_insert_with(|| check(char));
        let mut alike = (0..64).filter_map(|low| char::from_u32(char as u32 & !63 | low));
        let is_settled = match char.len_utf8() {
            2 => harmless,
            3 => self.doubts[pair] == MEETINGS_TO_CHECK && alike.all(check),
            _ => false,
        };
        self.doubts[pair] = if is_settled { 0 } else { self.doubts[pair].saturating_add(1) };
        harmless
    }
}

fn is_harmless(char: char, letters: &str, analyzer: &Analyzer) -> bool {
    // The probe puts `char` between two i's, since normalizing drops a dot above an i.
    let (probe, mut buffer) = (String::from_iter(['i', char, 'i']), String::new());
    let normal = analyzer.grammar.normalize(&probe, &analyzer.settings, &mut buffer);
    let middle = normal.strip_prefix('i').and_then(|rest| rest.strip_suffix('i'));
    middle.is_some_and(|middle| {
        let looks_alike = normal.bytes().map(fold).eq(probe.bytes().map(fold));
        let stands_alone = !middle.is_empty() && !composes(char) && !middle.contains(composes);
        stands_alone && (looks_alike || !middle.contains(|made| letters.contains(made)))
    })
}
