//! The rows of a tokenized corpus, as other modules walk them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;
use crate::analyze::{Analyzer, Grammar, Settings};
use crate::batch::{Batch, FIELD_BREAK, Source};
use crate::error::Result;
use crate::runtime::memory::Memory;
use crate::runtime::workers::Workers;

/// A batch for each text, in which `|` parts two fields.
struct Texts(&'static [&'static str], AtomicUsize);

impl Source for Texts {
    fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
        let row = self.1.fetch_add(1, Relaxed);
        let Some(text) = self.0.get(row) else { return Ok(false) };
        batch.position = (0, row as u32);
        batch.push(&text.split('|').map(str::as_bytes).collect::<Vec<_>>().join(FIELD_BREAK), 0);
        Ok(true)
    }

    fn progress(&self) -> (u64, Option<u64>) {
        (0, None)
    }
}

/// All of it is on disk.
fn corpus(texts: &'static [&'static str], sentences: bool) -> TokenizedCorpus {
    let analyzer = Analyzer::new(Grammar::Review, Settings { sentences, ..Settings::default() });
    let (source, memory) = (Texts(texts, AtomicUsize::new(0)), Memory::new(1 << 30));
    let keep = Some(Keep { text: false, boundaries: true });
    let (analyzer, workers) = (analyzer.unwrap().into(), Workers::unwatched(3));
    let corpus = TokenizedCorpus::new(&source, &analyzer, true, keep, memory, &workers).unwrap();
    corpus.memory().reserve().resize(3 << 28, "", "").unwrap();
    corpus
}

/// Each position's boundary, as a comma, a slash or a bar, and then its word or a dot.
fn spelt(corpus: &TokenizedCorpus) -> Vec<String> {
    let position = |(&word, &boundary): (&u32, &Boundary)| {
        let word = if word == NO_WORD { "." } else { corpus.words().str(word as usize) };
        ["", ",", "/", "|"][boundary as usize].to_owned() + word
    };
    let spell = |row: Row| row.words.iter().zip(row.boundaries).map(position).collect::<Vec<_>>();
    let rows = corpus.map_blocks(
        &Workers::unwatched(2),
        || (),
        |(), rows| Ok(rows.map(|row| spell(row).join(" ")).collect::<Vec<_>>()),
    );
    rows.unwrap().concat()
}

#[test]
fn rows_show_where_clauses_lines_and_fields_end() {
    let texts = &["no, bad. ok", "", "title|one\ntwo,"];
    assert_eq!(spelt(&corpus(texts, true)), ["no ,bad . ok", "", "title |. one /. two"]);
    assert_eq!(spelt(&corpus(texts, false)), ["no ,bad ,ok", "", "title |. one /two"]);
}

#[test]
fn masking_keeps_positions_and_changes_counts_and_digests() {
    let (whole, workers) = (corpus(&["a b, c", "a c", "b"], true), Workers::unwatched(2));
    let b = whole.word_id(b"b").unwrap();
    let blank = |(): &mut (), _: Row, words: &mut [u32]| {
        words.iter_mut().filter(|word| **word == b).for_each(|word| *word = NO_WORD);
    };
    let masked = whole.masked(&workers, || (), blank).unwrap();
    assert_eq!(spelt(&masked), ["a . ,c", "a c", "."]);
    assert_eq!(masked.lengths(&workers).unwrap(), [2, 2, 0]);
    assert_eq!(masked.digests(&workers).unwrap()[0], whole.digests(&workers).unwrap()[1]);
    let filter = TermFilter { min_n: 1, max_n: 2, min_df: 1, class_min_df: &[], max_df: u64::MAX };
    let counts = masked.count(filter, &[0], &workers).unwrap();
    assert_eq!(*counts.terms.spelt(), ["a", "a c", "c"].into_iter().collect());
    assert_eq!(whole.word_id(b"ab"), None);
}
