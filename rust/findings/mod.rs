//! What `contrast` and `find` do with texts.
//!
//! `contrast` blanks [`boilerplate`], puts the texts in [`strata`], and picks the best n-grams by
//! [`screening`]. It lists their [`matches`], works out their [`figures`] with the test in
//! [`significance`], and lets them [grow](growth) to whole phrases. The [`concordance`] leads from
//! tokens back to the text.

pub mod boilerplate;
pub mod concordance;
pub mod contexts;
pub mod figures;
mod finder;
pub mod growth;
pub mod matches;
pub mod screening;
pub mod significance;
pub mod strata;

#[cfg(test)]
mod testing {
    use std::sync::{Arc, Mutex};

    use crate::analyze::{Analyzer, Grammar, Settings};
    use crate::batch::{Batch, Source};
    use crate::count::{Keep, NO_WORD, TokenizedCorpus};
    use crate::error::Result;
    use crate::runtime::memory::Memory;
    use crate::runtime::workers::Workers;

    struct OneBatch(Mutex<Vec<String>>);

    impl Source for OneBatch {
        fn next(&self, batch: &mut Batch, _: &Workers) -> Result<bool> {
            self.0.lock().unwrap().drain(..).for_each(|text| batch.push(text.as_bytes(), 0));
            Ok(!batch.is_empty())
        }

        fn progress(&self) -> (u64, Option<u64>) {
            (0, None)
        }
    }

    pub fn corpus(texts: &[impl ToString]) -> TokenizedCorpus {
        let settings =
            Settings { lowercase: true, sentences: true, punctuation: true, ..Settings::default() };
        let analyzer = Arc::new(Analyzer::new(Grammar::Review, settings).unwrap());
        let source = OneBatch(Mutex::new(texts.iter().map(ToString::to_string).collect()));
        let (keep, memory) = (Some(Keep { text: false, boundaries: true }), Memory::new(1 << 30));
        TokenizedCorpus::new(&source, &analyzer, true, keep, memory, &Workers::unwatched(1))
            .unwrap()
    }

    /// The words of each row.
    pub fn spelt(corpus: &TokenizedCorpus) -> Vec<String> {
        let threads = corpus.fold_rows(&Workers::unwatched(1), Vec::new, |texts, row| {
            let words = row.words.iter().filter(|&&word| word != NO_WORD);
            texts
                .push(words.map(|&x| corpus.words().str(x as usize)).collect::<Vec<_>>().join(" "));
            Ok(())
        });
        threads.unwrap().concat()
    }
}
