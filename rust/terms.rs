//! A list of terms. Counting leaves n-grams as numbered words, and few are ever spelt out.

use std::borrow::Cow;
use std::sync::Arc;

use crate::strings::{Index, Strings};

/// The rank of no word.
pub const NO_RANK: u32 = u32::MAX;

pub enum Terms {
    Spelt(Arc<Strings>),
    Phrases(Phrases),
}

/// Each term as `width` positions in the distinct `words`, the last of which may be [`NO_RANK`].
#[derive(Clone)]
pub struct Phrases {
    pub words: Arc<Strings>,
    pub width: usize,
    pub ranks: Vec<u32>,
}

impl From<Strings> for Terms {
    fn from(strings: Strings) -> Self {
        Self::Spelt(Arc::new(strings))
    }
}

impl Terms {
    pub fn len(&self) -> usize {
        match self {
            Self::Spelt(strings) => strings.len(),
            Self::Phrases(phrases) => phrases.ranks.len() / phrases.width,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn spelt(&self) -> Cow<'_, Strings> {
        match self {
            Self::Spelt(strings) => Cow::Borrowed(strings),
            Self::Phrases(phrases) => Cow::Owned(phrases.spell(phrases.iter())),
        }
    }

    /// The terms as words. One that has more than `max_n` may be left with none.
    pub fn phrases(&self, max_n: usize) -> Cow<'_, Phrases> {
        match self {
            Self::Spelt(strings) => Cow::Owned(Phrases::parse(strings, max_n)),
            Self::Phrases(phrases) => Cow::Borrowed(phrases),
        }
    }

    /// `describe` of the first word of each term, as counting gave it: there, only words are spelt.
    pub fn map_first_words<T: Copy>(&self, describe: impl Fn(&[u8]) -> T) -> Vec<T> {
        match self {
            Self::Spelt(strings) => strings.iter().map(describe).collect(),
            Self::Phrases(phrases) => {
                let words: Vec<T> = phrases.words.iter().map(describe).collect();
                phrases.iter().map(|ranks| words[ranks[0] as usize]).collect()
            }
        }
    }

    #[must_use]
    pub fn take(&self, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        match self {
            Self::Spelt(strings) => strings.take(indices).into(),
            // A few terms should not keep all the words alive.
            Self::Phrases(phrases) if indices.len() < phrases.words.len() / 4 => {
                phrases.spell(indices.map(|index| phrases.get(index))).into()
            }
            Self::Phrases(phrases) => {
                let mut ranks = Vec::with_capacity(indices.len() * phrases.width);
                indices.flat_map(|index| phrases.get(index)).for_each(|&rank| ranks.push(rank));
                Self::Phrases(Phrases { words: phrases.words.clone(), width: phrases.width, ranks })
            }
        }
    }
}

impl Phrases {
    fn parse(terms: &Strings, max_n: usize) -> Self {
        // Without n-grams, a token that the user cut may hold a space.
        let split = |at: usize| terms.get(at).split(move |&byte| byte == b' ' && max_n > 1);
        let lengths: Vec<usize> = (0..terms.len()).map(|at| split(at).count()).collect();
        let width = lengths.iter().copied().filter(|&n| n <= max_n).max().unwrap_or(1);
        let (mut words, mut index) = (Strings::default(), Index::default());
        let mut ranks = vec![NO_RANK; terms.len() * width];
        for (at, ranks) in ranks.chunks_mut(width).enumerate().filter(|row| lengths[row.0] <= width)
        {
            ranks.iter_mut().zip(split(at)).for_each(|(to, w)| *to = index.intern(&mut words, w));
        }
        Self { words: Arc::new(words), width, ranks }
    }

    /// A term's ranks, with the padding.
    #[inline]
    pub fn get(&self, index: usize) -> &[u32] {
        &self.ranks[index * self.width..][..self.width]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.ranks.chunks_exact(self.width)
    }

    fn spell<'a>(&self, terms: impl ExactSizeIterator<Item = &'a [u32]>) -> Strings {
        let mut strings = Strings::with_capacity(terms.len(), 16 * terms.len());
        for ranks in terms {
            for &rank in ranks.iter().take_while(|&&rank| rank != NO_RANK) {
                self.words.append_to(rank as usize, &mut strings.bytes);
                strings.bytes.push(b' ');
            }
            strings.bytes.pop();
            strings.offsets.push(strings.bytes.len() as u64);
        }
        strings
    }
}
