//! The tokenizer that a grammar needs, whether its tokens are words or characters.

use std::sync::Arc;

use super::characters::{CharacterEncoder, SubwordEncoder};
use super::{Analyzer, Grammar, Tokenizer};
use crate::batch::Batch;
use crate::collections::strings::Strings;
use crate::error::Result;

/// Has the methods of [`Tokenizer`]. Here a "word" may be a character or a character n-gram.
#[allow(clippy::large_enum_variant, reason = "there is one for each thread")]
pub enum AnyTokenizer {
    Words(Tokenizer),
    Subwords(Tokenizer, SubwordEncoder),
    Characters(CharacterEncoder),
}

impl AnyTokenizer {
    pub fn new(analyzer: &Arc<Analyzer>, phrases: bool) -> Self {
        match (&*analyzer.grammar, analyzer.subwords) {
            (Grammar::Characters(_), _) => Self::Characters(CharacterEncoder::new(analyzer)),
            (_, Some(lengths)) => {
                Self::Subwords(Tokenizer::new(analyzer, phrases), SubwordEncoder::new(lengths))
            }
            (_, None) => Self::Words(Tokenizer::new(analyzer, phrases)),
        }
    }

    pub fn words(&self) -> &Strings {
        match self {
            Self::Words(tokenizer) => tokenizer.words(),
            Self::Subwords(_, subwords) => subwords.ngrams(),
            Self::Characters(characters) => &characters.alphabet,
        }
    }

    pub fn into_words(self) -> Strings {
        match self {
            Self::Words(tokenizer) => tokenizer.into_words(),
            Self::Subwords(_, subwords) => subwords.into_ngrams(),
            Self::Characters(characters) => characters.alphabet,
        }
    }

    pub fn memory(&self) -> usize {
        match self {
            Self::Words(tokenizer) => tokenizer.memory(),
            Self::Subwords(tokenizer, subwords) => tokenizer.memory() + subwords.memory(),
            Self::Characters(characters) => characters.memory(),
        }
    }

    pub fn page_memory(&self) -> usize {
        match self {
            Self::Words(tokenizer) | Self::Subwords(tokenizer, _) => tokenizer.page_memory(),
            Self::Characters(characters) => characters.page_memory(),
        }
    }

    pub fn tokenize(
        &mut self,
        batch: &Batch,
        mut visit: impl FnMut(u32, &[u32], &Strings) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Words(tokenizer) => tokenizer.tokenize(batch, visit),
            Self::Subwords(tokenizer, subwords) => {
                tokenizer.tokenize(batch, |class, ids, words| {
                    let (ids, ngrams) = subwords.expand(words, ids)?;
                    visit(class, ids, ngrams)
                })
            }
            Self::Characters(characters) => batch.rows().try_for_each(|(document, class)| {
                let (ids, characters) = characters.encode(document)?;
                visit(class, ids, characters)
            }),
        }
    }
}
