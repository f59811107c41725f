//! Character n-grams, across words and within them.
//!
//! Across words, each character is a token, and n-grams of tokens are counted as usual. Within
//! words, the n-grams are themselves the tokens: a word always has the same ones, so they are
//! worked out once and then copied.

use std::ops::Range;
use std::sync::Arc;

use super::Analyzer;
use super::piece_cache::{BREAK, FIRST_WORD, PieceCache};
use super::python::is_space;
use crate::batch::{FIELD_BREAK, TOKEN_START};
use crate::collections::short_strings::Key;
use crate::collections::strings::Strings;
use crate::error::{Error, Result};
use crate::runtime::simd::{prefetch, prefetch_lines};

/// In bytes. A longer word, such as a Chinese sentence, is unlikely to come again.
const LONGEST_REMEMBERED: usize = 48;
/// The number of ids that one copy moves. It is enough for most words.
const CHUNK: usize = 32;
const MOST_TOKENS: usize = 1 << 29;

/// Gives each character an id.
pub struct CharacterEncoder {
    analyzer: Arc<Analyzer>,
    /// The character of each id. Those below `FIRST_WORD` are empty.
    pub alphabet: Strings,
    /// The id of each code point, or 0 if it has not been met.
    by_code: Vec<u32>,
    /// The latest document, prepared and then as ids.
    text: Vec<u8>,
    ids: Vec<u32>,
}

impl CharacterEncoder {
    pub fn new(analyzer: &Arc<Analyzer>) -> Self {
        Self {
            analyzer: analyzer.clone(),
            alphabet: (0..FIRST_WORD).map(|_| "").collect(),
            by_code: Vec::new(),
            text: Vec::new(),
            ids: Vec::new(),
        }
    }

    pub fn memory(&self) -> usize {
        self.alphabet.memory() + size_of_val(&self.by_code[..]) + self.page_memory()
    }

    pub fn page_memory(&self) -> usize {
        self.text.capacity() + 4 * self.ids.capacity()
    }

    /// The ids of `document`, and the characters so far. A list of tokens is joined by spaces.
    pub fn encode(&mut self, document: &[u8]) -> Result<(&[u32], &Strings)> {
        check_length(document.len())?;
        let joined = document.strip_prefix(&[TOKEN_START]).map(|tokens| {
            tokens.split(|&byte| byte == TOKEN_START).collect::<Vec<_>>().join(&b' ')
        });
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        self.analyzer.prepare(joined.as_deref().unwrap_or(document), &mut text, &mut ());
        // The space that `prepare` adds is not the document's.
        text.pop();
        self.ids.clear();
        if let Ok(text) = simdutf8::basic::from_utf8(&text) {
            self.encode_field(text);
        } else {
            let mut start = 0;
            for end in memchr::memmem::find_iter(&text, FIELD_BREAK).chain([text.len()]) {
                self.encode_field(&String::from_utf8_lossy(&text[start..end]));
                self.ids.push(BREAK);
                start = end + FIELD_BREAK.len();
            }
        }
        self.text = text;
        Ok((&self.ids, &self.alphabet))
    }

    /// As in scikit-learn, two or more whitespace characters are one space.
    fn encode_field(&mut self, text: &str) {
        let mut ids = std::mem::take(&mut self.ids);
        let (mut len, mut follows_space) = (ids.len(), false);
        ids.resize(len + text.len(), 0);
        for mut char in text.chars() {
            let is_space = is_space(char);
            if is_space & follows_space {
                (char, len) = (' ', len - 1);
            }
            ids[len] = match self.by_code.get(char as usize) {
                Some(&id) if id != 0 => id,
                _ => self.add(char),
            };
            (len, follows_space) = (len + 1, is_space);
        }
        ids.truncate(len);
        self.ids = ids;
    }

    #[cold]
    fn add(&mut self, char: char) -> u32 {
        self.by_code.resize(self.by_code.len().max(char as usize + 1), 0);
        self.by_code[char as usize] = self.alphabet.len() as u32;
        self.alphabet.push(char.encode_utf8(&mut [0; 4]).as_bytes());
        self.by_code[char as usize]
    }
}

/// Counts and positions within a document have 32 bits, and ids have 30.
fn check_length(tokens: usize) -> Result<()> {
    if tokens > MOST_TOKENS {
        return Err(Error::Invalid(format!(
            "the limit is {MOST_TOKENS} characters or character n-grams in a document, and as many \
             distinct ones within words. Split the text, or narrow ngram_range."
        )));
    }
    Ok(())
}

/// Turns the ids of words into those of their character n-grams.
///
/// A word gets a space on each side: the 3-grams of `lamp` are ` la`, `lam`, `amp` and `mp `. A word
/// that is too short for any n-gram counts once as a whole.
pub struct SubwordEncoder {
    min_n: usize,
    max_n: usize,
    /// Gives the n-grams their ids.
    cache: PieceCache,
    /// For each n-gram, the id of its prefix without the last character, or 0 if that is too short.
    prefixes: Vec<u32>,
    /// For each word, the place of its n-grams in `lists`. Empty if they are not remembered.
    places: Vec<Range<u32>>,
    lists: Vec<u32>,
    /// Scratch space: a word with its spaces, where its characters start, and a document's n-grams.
    padded: Vec<u8>,
    starts: Vec<usize>,
    expanded: Vec<u32>,
}

impl SubwordEncoder {
    pub fn new((min_n, max_n): (usize, usize)) -> Self {
        Self {
            min_n,
            max_n,
            cache: PieceCache::default(),
            prefixes: vec![0; FIRST_WORD as usize],
            places: Vec::new(),
            lists: Vec::new(),
            padded: Vec::new(),
            starts: Vec::new(),
            expanded: Vec::new(),
        }
    }

    /// The n-gram of each id given out so far. Those below `FIRST_WORD` are empty.
    pub fn ngrams(&self) -> &Strings {
        &self.cache.storage.words
    }

    pub fn into_ngrams(self) -> Strings {
        self.cache.storage.words
    }

    pub fn memory(&self) -> usize {
        let ids = self.prefixes.len() + 2 * self.places.len() + self.lists.len();
        self.cache.memory() + 4 * (ids + self.expanded.capacity())
    }

    /// The n-grams of `ids`, which are ids of `words`, and all the n-grams so far.
    pub fn expand(&mut self, words: &Strings, ids: &[u32]) -> Result<(&[u32], &Strings)> {
        check_length(self.ngrams().len())?;
        self.remember(words);
        let mut expanded = std::mem::take(&mut self.expanded);
        expanded.clear();
        for (at, &id) in ids.iter().enumerate() {
            // Prefetch in two stages: where a word's list is, and later the list itself.
            let later = |distance: usize| ids[(at + distance).min(ids.len() - 1)] as usize;
            prefetch(&raw const self.places[later(12)]);
            let list = self.lists.as_ptr().wrapping_add(self.places[later(5)].start as usize);
            prefetch_lines(list, 0..4 * CHUNK + 1);
            let Range { start, end } = self.places[id as usize];
            let (rest, len) = (&self.lists[start as usize..], (end - start) as usize);
            match rest.first_chunk::<CHUNK>() {
                _ if len == 0 => {
                    let word = words.get(id as usize);
                    let lengths = (self.max_n - self.min_n + 1).min(word.len());
                    check_length(expanded.len() + lengths * word.len())?;
                    self.append(word, &mut expanded);
                }
                Some(chunk) if len <= CHUNK => {
                    expanded.extend_from_slice(chunk);
                    expanded.truncate(expanded.len() - (CHUNK - len));
                }
                _ => expanded.extend_from_slice(&rest[..len]),
            }
        }
        self.expanded = expanded;
        check_length(self.expanded.len())?;
        Ok((&self.expanded, self.ngrams()))
    }

    /// Lists the n-grams of the words that are new.
    fn remember(&mut self, words: &Strings) {
        let mut lists = std::mem::take(&mut self.lists);
        for word in (self.places.len()..words.len()).map(|id| words.get(id)) {
            let start = lists.len();
            if word.len() <= LONGEST_REMEMBERED && start < i32::MAX as usize {
                self.append(word, &mut lists);
            }
            self.places.push(start as u32..lists.len() as u32);
        }
        self.lists = lists;
    }

    /// Appends the ids of the n-grams of `word`. The tokenizer's markers are empty, and have none.
    fn append(&mut self, word: &[u8], ids: &mut Vec<u32>) {
        if word.is_empty() {
            return;
        }
        let Self { min_n, max_n, cache, prefixes, padded, starts, .. } = self;
        padded.clear();
        // Only the first of the spaces after the word is its own. The cache reads past an n-gram.
        [b" ", word, &[b' '; 33]].iter().for_each(|part| padded.extend_from_slice(part));
        starts.clear();
        starts.extend((0..word.len() + 3).filter(|&at| padded[at] & 0xC0 != 0x80));
        let chars = starts.len() - 1;
        let shortest = chars.min(*min_n);
        // The longest n-gram at each place leads to all the shorter ones, so only it is looked up.
        let windows = (0..=chars - shortest).map(|first| (first, (chars - first).min(*max_n)));
        for (first, n) in windows.clone().take(CHUNK) {
            let bytes = padded[starts[first]..].first_chunk().expect("spaces follow the word");
            let length = (starts[first + n] - starts[first]).min(Key::<4>::BYTES);
            prefetch(cache.short.address(Key::of_prefix(bytes, length)));
        }
        let mut next = ids.len();
        for (first, mut n) in windows {
            let mut intern =
                |n: usize| cache.intern_from(&padded[starts[first]..starts[first + n]], padded);
            let mut id = intern(n);
            ids.push(id);
            prefetch(prefixes.as_ptr().wrapping_add(id as usize));
            while id as usize == prefixes.len() {
                id = if n > shortest { intern(n - 1) } else { 0 };
                prefixes.push(id);
                n -= 1;
            }
        }
        while let Some(&id) = ids.get(next) {
            if prefixes[id as usize] != 0 {
                ids.push(prefixes[id as usize]);
            }
            next += 1;
        }
    }
}
