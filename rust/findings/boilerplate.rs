//! Words that a form, a signature or a program wrote. They are blanked, and no text is dropped.
//!
//! Boilerplate is learnt from a sample of the different texts, and is of two kinds:
//!
//! - A *template* is a long run of words that several texts share. It is found from a *seed* of a
//!   few words, around which nearly all of the seed's texts agree. It may have slots, such as a
//!   name.
//! - A *line* that many texts have beside lines of their own, such as a form's heading.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Mutex;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt};

use crate::count::{Boundary, NO_WORD, Row, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::workers::Workers;

const SEED: usize = 4;
/// The fewest different texts that make a template or a line boilerplate.
const FEWEST_TEXTS: usize = 5;
/// The most texts that are compared to find a template.
const MOST_COMPARED: usize = 30;
/// A template ends where more than this many words in a row differ.
const WIDEST_SLOT: usize = 2;
/// A line must also be in at least one text out of this many.
const TEXTS_PER_LINE: usize = 500;
/// Of a longer text, the sample has only this many words from each end.
pub const SAMPLED_AT_EACH_END: usize = 2000;
const _: () = assert!(2 * SAMPLED_AT_EACH_END <= 1 << 12, "a seed's position has 12 bits");
const PARTITIONS: usize = 64;
/// In a template, a place where its texts differ.
const SLOT: u32 = NO_WORD - 1;

type Seed = [u32; SEED];
/// Texts of the sample, each with a position in it.
type Places = Vec<(usize, usize)>;
/// Words that were blanked together, and in how many rows.
pub type Passage = (Vec<u32>, usize);

struct Template {
    words: Vec<u32>,
    /// The position of its seed.
    anchor: usize,
}

impl Template {
    /// How many of the template's words `text` has around the seed at `at`, and their positions
    /// with those of the slots between them. A slot that ends a sentence may be an answer.
    fn matches(&self, text: &[u32], at: usize) -> (usize, Vec<usize>) {
        let (mut n_words, mut places) = (0, Vec::new());
        for step in [1, -1] {
            let (mut offset, mut misses) = (step.min(0), Vec::new());
            while let Some(&word) = self.words.get(self.anchor.wrapping_add_signed(offset))
                && misses.len() <= WIDEST_SLOT
            {
                let place = at.wrapping_add_signed(offset);
                if text.get(place) == Some(&word) {
                    if word != NO_WORD {
                        n_words += 1;
                        places.extend(misses.iter().chain([&place]));
                    }
                    misses.clear();
                } else {
                    misses.push(place);
                }
                offset += step;
            }
        }
        (n_words, places)
    }

    /// What nearly all of `texts` have around the seed at their positions.
    ///
    /// Past the seed's own sentence, the template stops at a slot, or at an offset that
    /// `is_commoner` (is part of a seed with more texts). Otherwise a phrase would be blanked just
    /// for standing beside what every text says.
    fn agreed(texts: &[(&[u32], usize)], is_commoner: impl Fn(isize) -> bool) -> Self {
        let [mut words, after] = [-1, 1].map(|step: isize| {
            let (mut words, mut offset) = (Vec::new(), step.min(0));
            let mut is_beyond = false;
            while !words.ends_with(&[SLOT; WIDEST_SLOT + 1]) {
                let column =
                    || texts.iter().map(|(text, at)| text.get(at.wrapping_add_signed(offset)));
                let is_usual =
                    |x: &&u32| 10 * column().filter(|y| *y == Some(x)).count() >= 9 * texts.len();
                // If any word is that usual, one of the first few texts has it.
                let mut firsts = column().take(texts.len() / 10 + 1).flatten();
                let word = firsts.find(is_usual).map_or(SLOT, |&word| word);
                if is_beyond && (word == SLOT || is_commoner(offset)) {
                    break;
                }
                is_beyond |= word == NO_WORD;
                words.push(word);
                offset += step;
            }
            words
        });
        let anchor = words.len();
        words.reverse();
        words.extend(after);
        Self { words, anchor }
    }
}

/// One line of a text: the positions of its words, and their hash.
struct Line {
    places: Range<usize>,
    hash: u64,
}

/// The lines of each field of `row` that has several. So a one-line title gives none.
fn lines(row: Row) -> Vec<Line> {
    let mut lines = Vec::new();
    if !row.boundaries.contains(&Boundary::Line) {
        return lines;
    }
    let (mut start, mut first_of_field) = (0, 0);
    let ends = row.boundaries.iter().copied().chain([Boundary::Field]).enumerate();
    for (end, boundary) in ends.filter(|&(_, boundary)| boundary >= Boundary::Line) {
        let words = row.words[start..end].iter().filter(|&&word| word != NO_WORD);
        let hash = words.fold(0, |hash, &word| FixedState::default().hash_one((hash, word)));
        lines.extend((hash != 0).then_some(Line { places: start..end, hash }));
        if boundary == Boundary::Field {
            lines.truncate(if lines.len() == first_of_field + 1 {
                first_of_field
            } else {
                lines.len()
            });
            first_of_field = lines.len();
        }
        start = end;
    }
    lines
}

pub struct Boilerplate {
    /// The fewest words of a template.
    long: usize,
    n_sampled: usize,
    /// For the hash of each recurring line, the number of sampled texts that have the line.
    lines: HashMap<u64, usize>,
    templates: HashMap<Seed, Vec<Template>>,
    /// For each word, whether a seed starts with it.
    starts_seed: Vec<bool>,
}

impl Boilerplate {
    /// Learns from the rows whose `digests` are at most `highest`, which must be fewer than 2²⁰
    /// different texts. A template has at least `long` words.
    pub fn learn(
        corpus: &TokenizedCorpus,
        (digests, highest): (&[u64], u64),
        long: usize,
        workers: &Workers,
    ) -> Result<Self> {
        let (mut texts, line_hashes): (Vec<_>, Vec<_>) =
            sample(corpus, digests, highest, workers)?.into_iter().unzip();
        let mut lines = HashMap::new();
        line_hashes.iter().flatten().for_each(|&hash| *lines.entry(hash).or_default() += 1);
        lines.retain(|_, count| *count >= FEWEST_TEXTS.max(texts.len() / TEXTS_PER_LINE));
        let (starts_seed, templates) = (vec![false; corpus.words().len()], HashMap::new());
        let mut this = Self { long, n_sampled: texts.len(), lines, templates, starts_seed };
        // For each position, the number of texts of the commonest seed that covers the position.
        let mut peaks: Vec<_> = texts.iter().map(|text| vec![0; text.len()]).collect();
        // The commonest first. Once a footer is blanked, the words before it cannot join it.
        for (seed, mut places) in recurring_seeds(&texts, workers)? {
            places.retain(|&(text, at)| texts[text][at..at + SEED] == seed);
            if places.len() < FEWEST_TEXTS {
                continue;
            }
            let compared =
                places.iter().take(MOST_COMPARED).map(|&(text, at)| (&texts[text][..], at));
            let (n_texts, (first, anchor)) = (places.len() as u32, places[0]);
            let peak = |offset| peaks[first].get(anchor.wrapping_add_signed(offset));
            let is_commoner = |offset| peak(offset).is_some_and(|&peak| 9 * peak > 10 * n_texts);
            let template = Template::agreed(&compared.collect::<Vec<_>>(), is_commoner);
            for &(text, at) in &places {
                peaks[text][at..at + SEED].iter_mut().for_each(|peak| *peak = n_texts.max(*peak));
            }
            if template.words.iter().filter(|&&word| word < SLOT).count() >= long {
                this.starts_seed[seed[0] as usize] = true;
                this.templates.entry(seed).or_default().push(template);
                for (text, at) in places {
                    let matches = this.template_at(&texts[text], at).unwrap_or_default();
                    matches.into_iter().for_each(|place| texts[text][place] = NO_WORD);
                }
            }
        }
        Ok(this)
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.templates.is_empty()
    }

    fn template_at(&self, text: &[u32], at: usize) -> Option<Vec<usize>> {
        let templates = self.templates.get(text[at..].first_chunk::<SEED>()?)?;
        Some(templates.iter().map(|x| x.matches(text, at)).find(|x| x.0 >= self.long)?.1)
    }

    /// The lines of `row` that are boilerplate.
    fn lines_in(&self, row: Row) -> Vec<Range<usize>> {
        let lines = if self.lines.is_empty() { Vec::new() } else { lines(row) };
        let counts: Vec<usize> =
            lines.iter().map(|x| self.lines.get(&x.hash).map_or(0, |&n| n)).collect();
        // If every line recurs, the rarer ones are the answer.
        let least = if counts.contains(&0) {
            1
        } else {
            counts.iter().max().map_or(0, |most| most * 9 / 10)
        };
        // A short first line is a title, unless most texts have it, or it heads a form: then
        // another line is about as common, and has an answer below it.
        let is_prompt = |x: &[usize]| x[0] > x[1] && x[0] <= 2 * counts[0] && x[0] >= least;
        let is_title = || 2 * counts[0] <= self.n_sampled && !counts[1..].windows(2).any(is_prompt);
        let is_blanked = |(at, line): &(usize, Line)| {
            counts[*at] >= least && !(*at == 0 && line.places.len() < self.long && is_title())
        };
        lines.into_iter().enumerate().filter(is_blanked).map(|(_, line)| line.places).collect()
    }

    /// The corpus without boilerplate, and each passage of it with how often it was blanked.
    pub fn blank(
        &self,
        corpus: &TokenizedCorpus,
        workers: &Workers,
    ) -> Result<(TokenizedCorpus, Vec<Passage>)> {
        let passages = Mutex::new(HashMap::<Vec<u32>, usize>::new());
        let blanked =
            corpus.masked(workers, Vec::new, |found: &mut Vec<Vec<u32>>, row, words| {
                let mut blank = |words: &mut [u32], mut places: Vec<usize>| {
                    places.sort_unstable();
                    let passage =
                        places.into_iter().map(|at| std::mem::replace(&mut words[at], NO_WORD));
                    found.push(passage.filter(|&word| word != NO_WORD).collect());
                };
                for at in 0..words.len() {
                    if self.starts_seed.get(words[at] as usize) == Some(&true)
                        && let Some(matches) = self.template_at(words, at)
                    {
                        blank(words, matches);
                    }
                }
                self.lines_in(row).into_iter().for_each(|line| blank(words, line.collect()));
                found.sort_unstable();
                found.dedup();
                for passage in found.drain(..).filter(|passage| !passage.is_empty()) {
                    *passages.lock().unwrap().entry(passage).or_default() += 1;
                }
            })?;
        let mut passages: Vec<_> = passages.into_inner().unwrap().into_iter().collect();
        passages.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        Ok((blanked, passages))
    }
}

/// The words and the lines of each different text whose digest is at most `highest`.
fn sample(
    corpus: &TokenizedCorpus,
    digests: &[u64],
    highest: u64,
    workers: &Workers,
) -> Result<Vec<(Vec<u32>, Vec<u64>)>> {
    let threads = corpus.fold_rows(workers, HashMap::new, |texts, row| {
        if digests[row.number] <= highest {
            let (head, rest) = row.words.split_at(row.words.len().min(SAMPLED_AT_EACH_END));
            let words = [head, &rest[rest.len().saturating_sub(SAMPLED_AT_EACH_END)..]].concat();
            let mut lines: Vec<u64> = lines(row).iter().map(|line| line.hash).collect();
            lines.sort_unstable();
            lines.dedup();
            // Copies may differ in their breaks, and the order of the rows must not choose.
            let text = (words, lines);
            if texts.get(&digests[row.number]).is_none_or(|other| text < *other) {
                texts.insert(digests[row.number], text);
            }
        }
        Ok(())
    })?;
    let mut texts: Vec<_> = threads.into_iter().flatten().collect();
    texts.sort_unstable();
    texts.dedup_by_key(|(digest, _)| *digest);
    Ok(texts.into_iter().map(|(_, text)| text).collect())
}

/// The seeds of several texts, the commonest first, each with its first position in each text.
fn recurring_seeds(texts: &[Vec<u32>], workers: &Workers) -> Result<Vec<(Seed, Places)>> {
    // A key is a seed's hash (32 bits), text (20 bits) and position (12 bits). Seeds that collide
    // are told apart by `learn`.
    let keys = workers.map((0..texts.len()).step_by(256).collect(), |first| {
        let mut keys = vec![Vec::new(); PARTITIONS];
        for (number, text) in texts.iter().enumerate().skip(first).take(256) {
            for (at, seed) in text.windows(SEED).enumerate().filter(|x| !x.1.contains(&NO_WORD)) {
                let hash = FixedState::default().hash_one(seed);
                let key = hash >> 32 << 32 | (number as u64) << 12 | at as u64;
                keys[hash as usize % PARTITIONS].push(key);
            }
        }
        Ok(keys)
    })?;
    let seeds = workers.map((0..PARTITIONS).collect(), |partition| {
        let mut keys: Vec<u64> = keys.iter().flat_map(|own| &own[partition]).copied().collect();
        keys.sort_unstable();
        keys.dedup_by_key(|key| *key >> 12);
        let equal = keys.chunk_by(|a, b| a >> 32 == b >> 32);
        let seeds = equal.filter(|own| own.len() >= FEWEST_TEXTS).map(|own| {
            let places: Vec<_> =
                own.iter().map(|&x| (x as u32 as usize >> 12, x as usize & 0xFFF)).collect();
            (*texts[places[0].0][places[0].1..].first_chunk().unwrap(), places)
        });
        Ok(seeds.collect::<Vec<(Seed, _)>>())
    })?;
    let mut seeds: Vec<_> = seeds.into_iter().flatten().collect();
    seeds.sort_unstable_by_key(|(seed, places)| (Reverse(places.len()), *seed));
    Ok(seeds)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{corpus, spelt};
    use super::*;

    /// What is left of the first of 40 texts.
    fn first_blanked(text: impl Fn(usize) -> String) -> String {
        let texts: Vec<String> = (0..40).map(text).collect();
        let (corpus, workers) = (corpus(&texts), Workers::unwatched(2));
        let digests = corpus.digests(&workers).unwrap();
        let boilerplate = Boilerplate::learn(&corpus, (&digests, u64::MAX), 8, &workers).unwrap();
        spelt(&boilerplate.blank(&corpus, &workers).unwrap().0).remove(0)
    }

    #[test]
    fn a_template_goes_with_its_slots_but_its_neighbours_stay() {
        assert_eq!(
            first_blanked(|n| format!("Dear p{n}, your parcel q{n} left our depot just now")),
            ""
        );
        let asks = |n: usize| ["where is my new card", "hello"][n % 2];
        let text = |n| format!("u{n} {} sent from my phone. Please excuse any typos", asks(n));
        assert_eq!(first_blanked(text), "u0 where is my new card");
    }

    #[test]
    fn short_sentences_that_often_meet_are_no_template() {
        let next = |n: usize| ["We sent it back today", "Fine"][n % 2];
        let left = first_blanked(|n| format!("It is the wrong size. {}. u{n}", next(n)));
        assert_eq!(left, "it is the wrong size we sent it back today u0");
    }

    #[test]
    fn headings_go_but_titles_and_short_answers_stay() {
        assert_eq!(first_blanked(|n| format!("Steps\na{n}\nVersion\nb{n}")), "a0 b0");
        let either = |n: usize| ["Price", "Staff", "Speed"][n % 3];
        assert_eq!(first_blanked(|n| format!("{}\na{n}\nRegards", either(n))), "price a0");
    }
}
