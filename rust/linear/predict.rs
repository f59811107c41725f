//! Text to decision values, with no matrix in between.

use fearless_simd::dispatch;

use super::matches::{Detail, Matches};
use super::subwords::Subwords;
use super::weights::with_strip_width;
use super::{DAMPED, count_words, length_scale};
use crate::batch::Source;
use crate::collections::strings::Strings;
use crate::error::Result;
use crate::matrix::{DocumentSink, Scratch, Transformer};
use crate::runtime::workers::Workers;

/// A thread forgets its words' sums when it holds this many values.
const MOST_WORD_SUMS: usize = 1 << 22;
const UNSUMMED: u32 = u32::MAX;

/// A model's parts are borrowed, since with many classes its weights are too large to copy.
pub struct LinearModel<'a> {
    pub transformer: &'a Transformer,
    pub subwords: &'a Subwords,
    /// Rows of `width` for the terms, the subwords and the intercepts.
    pub weights: &'a [f32],
    pub width: usize,
    pub pivot: f64,
}

impl LinearModel<'_> {
    /// Each document's `width` decision values, and as much `detail` as is asked for.
    pub fn decide(
        &self,
        source: &dyn Source,
        detail: Option<Detail>,
        workers: &Workers,
    ) -> Result<(Vec<f64>, Matches)> {
        let (mut decisions, mut all) = (Vec::new(), Matches::default());
        let sink = || Decider::new(self, detail);
        for (block, matches) in self.transformer.scan(source, sink, workers)? {
            decisions.extend(block);
            all.append(matches, self.n_terms());
        }
        Ok((decisions, all))
    }

    /// Each document's [`winner`] and, if asked, its probability. The decision values are not kept.
    pub fn classify(
        &self,
        source: &dyn Source,
        offsets: &[f64],
        with_probability: bool,
        workers: &Workers,
    ) -> Result<(Vec<isize>, Vec<f64>)> {
        let sink = || {
            let decider = Decider::new(self, None);
            Winners { decider, offsets, with_probability, found: Default::default() }
        };
        let (classes, probabilities): (Vec<_>, Vec<_>) =
            self.transformer.scan(source, sink, workers)?.into_iter().unzip();
        Ok((classes.concat(), probabilities.concat()))
    }

    pub(super) fn n_terms(&self) -> usize {
        self.transformer.vocabulary().columns as usize
    }

    pub(super) fn row(&self, row: usize) -> &[f32] {
        &self.weights[row * self.width..][..self.width]
    }
}

/// The class whose decision is highest once its offset is added. A tie goes to the first.
pub(super) fn winner(decisions: &[f64], offsets: &[f64]) -> usize {
    // Two classes have one output: the log odds of the second.
    let decisions = if let &[odds] = decisions { &[0.0, odds] } else { decisions };
    let shifted = decisions.iter().zip(offsets).map(|(x, offset)| x + offset).enumerate();
    shifted.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}

fn probability(decisions: &[f64], class: usize) -> f64 {
    let decisions = if let &[odds] = decisions { &[0.0, odds] } else { decisions };
    decisions.iter().map(|x| (x - decisions[class]).exp()).sum::<f64>().recip()
}

/// The occurrences of terms, or of words, in one document.
#[derive(Default)]
struct Occurrences {
    numbers: Vec<u32>,
    /// For each of `numbers`: its damped count at its first occurrence, and 0 at the others.
    values: Vec<f64>,
    /// Each number's count. All are 0 between documents.
    seen: Vec<u8>,
}

impl Occurrences {
    #[inline(always)]
    fn count(&mut self) {
        let (damped, seen) = (&*DAMPED, &mut self.seen[..]);
        for &number in &self.numbers {
            seen[number as usize] = seen[number as usize].saturating_add(1);
        }
        let value = |&number: &u32| damped[usize::from(std::mem::take(&mut seen[number as usize]))];
        self.values.clear();
        self.values.extend(self.numbers.iter().map(value));
    }
}

/// For each word met so far, the sum of its subwords' weights.
#[derive(Default)]
struct WordSums {
    /// For each word id, where its sums start.
    starts: Vec<u32>,
    sums: Vec<f64>,
}

impl WordSums {
    #[inline(always)]
    fn get(&mut self, id: usize, words: &Strings, model: &LinearModel) -> &[f64] {
        if self.starts.get(id).is_none_or(|&start| start == UNSUMMED) {
            self.add(id, words, model);
        }
        &self.sums[self.starts[id] as usize..][..model.width]
    }

    fn add(&mut self, id: usize, words: &Strings, model: &LinearModel) {
        if self.sums.len() > MOST_WORD_SUMS {
            *self = Self::default();
        }
        let start = self.sums.len();
        self.starts.resize(words.len(), UNSUMMED);
        self.starts[id] = start as u32;
        self.sums.resize(start + model.width, 0.0);
        model.subwords.find(words.get(id), |subword| {
            let weights = model.row(model.n_terms() + subword);
            self.sums[start..].iter_mut().zip(weights).for_each(|(sum, &x)| *sum += f64::from(x));
        });
    }
}

struct Decider<'a> {
    model: &'a LinearModel<'a>,
    scratch: Scratch,
    /// By column.
    terms: Occurrences,
    /// By id. Empty if the model has no subwords.
    words: Occurrences,
    word_sums: WordSums,
    decisions: Vec<f64>,
    detail: Option<Detail<'a>>,
    matches: Matches,
}

impl<'a> Decider<'a> {
    fn new(model: &'a LinearModel, detail: Option<Detail<'a>>) -> Self {
        Self {
            model,
            scratch: Scratch::default(),
            terms: Occurrences { seen: vec![0; model.n_terms()], ..Occurrences::default() },
            words: Occurrences::default(),
            word_sums: WordSums::default(),
            decisions: Vec::new(),
            detail,
            matches: Matches::default(),
        }
    }

    #[inline(always)]
    fn decide<const N: usize>(&mut self, scale: f64, words: &Strings) {
        let (model, start) = (self.model, self.decisions.len());
        self.terms.count();
        for first in (0..model.width).step_by(N) {
            // Lanes past the width read from the next row, which the intercepts ensure there is,
            // and are thrown away.
            let mut sums = [0.0; N];
            for (&column, value) in self.terms.numbers.iter().zip(&self.terms.values) {
                let weights = &model.weights[column as usize * model.width + first..][..N];
                for lane in 0..N {
                    sums[lane] += value * f64::from(weights[lane]);
                }
            }
            self.decisions.extend(sums);
        }
        self.decisions.truncate(start + model.width);
        let decisions = &mut self.decisions[start..];
        self.words.count();
        for (&id, value) in self.words.numbers.iter().zip(&self.words.values) {
            let sums = self.word_sums.get(id as usize, words, model);
            decisions.iter_mut().zip(sums).for_each(|(decision, sum)| *decision += value * sum);
        }
        let intercepts = model.row(model.n_terms() + model.subwords.strings().len());
        decisions.iter_mut().zip(intercepts).for_each(|(x, &b)| *x = scale * *x + f64::from(b));
    }
}

impl DocumentSink for Decider<'_> {
    type Output = (Vec<f64>, Matches);

    fn add(&mut self, ids: &[u32], nodes: &[u32], words: &Strings) {
        let (model, columns) = (self.model, &mut self.terms.numbers);
        columns.clear();
        model.transformer.vocabulary().find(ids, nodes, &mut self.scratch, columns);
        if !model.subwords.strings().is_empty() {
            ids.clone_into(&mut self.words.numbers);
            self.words.seen.resize(words.len(), 0);
        }
        let scale = length_scale(count_words(ids), model.pivot);
        let level = crate::runtime::simd::level();
        with_strip_width!(model.width, N => dispatch!(level, _ => self.decide::<N>(scale, words)));
        if let Some(detail) = self.detail {
            let output = detail.output(&self.decisions[self.decisions.len() - model.width..]);
            let (columns, ids) = (&mut self.terms.numbers, &mut self.words.numbers);
            columns.sort_unstable();
            // Ids depend on the thread, and spellings do not.
            ids.sort_unstable_by_key(|&id| (words.get(id as usize), id));
            let spelt = ids.chunk_by(u32::eq).map(|run| {
                let id = run[0] as usize;
                (words.get(id), nodes[id], run.len())
            });
            self.matches.add(model, columns, spelt, scale, output);
        }
    }

    fn finish(&mut self) -> Result<Self::Output> {
        Ok((std::mem::take(&mut self.decisions), std::mem::take(&mut self.matches)))
    }
}

struct Winners<'a> {
    decider: Decider<'a>,
    offsets: &'a [f64],
    with_probability: bool,
    found: (Vec<isize>, Vec<f64>),
}

impl DocumentSink for Winners<'_> {
    type Output = (Vec<isize>, Vec<f64>);

    fn add(&mut self, ids: &[u32], nodes: &[u32], words: &Strings) {
        self.decider.add(ids, nodes, words);
        let class = winner(&self.decider.decisions, self.offsets);
        self.found.0.push(class as isize);
        if self.with_probability {
            self.found.1.push(probability(&self.decider.decisions, class));
        }
        self.decider.decisions.clear();
    }

    fn finish(&mut self) -> Result<Self::Output> {
        Ok(std::mem::take(&mut self.found))
    }
}
