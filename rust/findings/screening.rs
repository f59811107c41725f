//! Counts every n-gram, and picks each class's best for the full test.
//!
//! The count keeps only pools of groups apart, and not lengths, so this is a rough form of the test
//! without bands. A finding must pass that test too, so what fails here could not have been one.

use super::significance::ClassCount;
use super::strata::{Partition, Strata};
use crate::collections::strings::Strings;
use crate::count::patterns::Patterns;
use crate::count::{Counts, TermFilter, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::workers::Workers;

const VALUES_PER_JOB: usize = 1 << 13;
/// About how many terms are sampled, to be plotted behind the findings.
const BACKGROUND: usize = 2500;

#[derive(Default)]
pub struct Screened {
    pub n_terms: usize,
    /// Parallel lists, by class and then best first. `texts` counts all classes.
    pub terms: Strings,
    pub classes: Vec<u32>,
    pub texts: Vec<u32>,
    /// A sample of all terms, common and rare alike: each entry is a term's index in the sample, a
    /// class, and a DF.
    pub background: Vec<[u32; 3]>,
}

/// A pattern or a term that stands out in a class.
#[derive(Clone, Copy)]
struct Hit {
    number: u32,
    class: u32,
    texts: u32,
    evidence: f32,
}

pub fn screen(
    corpus: &TokenizedCorpus,
    strata: &Strata,
    filter: TermFilter,
    per_class: usize,
    workers: &Workers,
) -> Result<Screened> {
    let (pools, cell_ids) = strata.pools();
    if pools.cells.is_empty() {
        return Ok(Screened::default());
    }
    let positions: Vec<usize> = (0..pools.cells.len()).collect();
    let by_cell = corpus.with_classes(&cell_ids, positions.len())?;
    let Counts { terms, term_patterns, patterns } = by_cell.count(filter, &positions, workers)?;

    // By chance, about one term of a class has a squared normal deviate above this.
    let least_deviance = 2.0 * (term_patterns.len() as f64).ln() - 6.0;
    let n_texts = f64::from(strata.comparable());
    let jobs =
        |n: usize| (0..n).step_by(VALUES_PER_JOB).map(|x| x..n.min(x + VALUES_PER_JOB)).collect();
    let n_patterns = patterns.offsets.len() - 1;
    let pattern_hits =
        workers.map_with(jobs(n_patterns), ClassCounter::default, |counter, some| {
            let mut hits = Vec::new();
            for pattern in some {
                for (class, count) in counter.counts(&patterns, pattern, &pools) {
                    // The factor is the correction for a finite population.
                    let deviance = count.deviance(1.0) * n_texts / (n_texts - count.total).max(1.0);
                    if deviance > least_deviance.max(1.0) {
                        let (texts, evidence) = (count.total as u32, count.evidence() as f32);
                        hits.push(Hit { number: pattern as u32, class, texts, evidence });
                    }
                }
            }
            Ok(hits)
        })?;
    let pattern_hits = pattern_hits.concat();
    let mut first_hit = vec![u32::MAX; n_patterns];
    for (at, hit) in pattern_hits.iter().enumerate().rev() {
        first_hit[hit.number as usize] = at as u32;
    }
    let hits = workers.map(jobs(term_patterns.len()), |some| {
        let mut hits = Vec::new();
        for (term, &pattern) in (some.start as u32..).zip(&term_patterns[some]) {
            let later =
                pattern_hits.get(first_hit[pattern as usize] as usize..).unwrap_or_default();
            let own = later.iter().take_while(|hit| hit.number == pattern);
            hits.extend(own.map(|&hit| Hit { number: term, ..hit }));
        }
        Ok(hits)
    })?;
    let mut hits = hits.concat();
    hits.sort_unstable_by_key(|x| (x.class, !x.evidence.to_bits(), x.number));
    let by_class = hits.chunk_by(|a, b| a.class == b.class);
    let best: Vec<&Hit> = by_class.flat_map(|own| own.iter().take(per_class)).collect();
    Ok(Screened {
        n_terms: term_patterns.len(),
        terms: terms.take(best.iter().map(|hit| hit.number as usize)).spelt().into_owned(),
        classes: best.iter().map(|hit| hit.class).collect(),
        texts: best.iter().map(|hit| hit.texts).collect(),
        background: background(&term_patterns, &patterns, &pools),
    })
}

fn cells(patterns: &Patterns, pattern: usize) -> impl Iterator<Item = (usize, u64)> {
    let own = patterns.offsets[pattern] as usize..patterns.offsets[pattern + 1] as usize;
    own.map(|at| (patterns.classes[at].into(), patterns.df.as_slice().get(at)))
}

/// One thread's scratch space for a pattern's DF by pool and by class.
#[derive(Default)]
struct ClassCounter {
    by_pool: Vec<(u32, f64)>,
    by_class: Vec<(u32, f64)>,
}

impl ClassCounter {
    /// The observed and the expected DF in each class that has the pattern.
    fn counts(
        &mut self,
        patterns: &Patterns,
        pattern: usize,
        pools: &Partition,
    ) -> impl Iterator<Item = (u32, ClassCount)> {
        self.by_pool.clear();
        self.by_class.clear();
        for (cell, df) in cells(patterns, pattern) {
            self.by_pool.push((pools.cells[cell].0, df as f64));
            self.by_class.push((pools.cells[cell].1, df as f64));
        }
        self.by_class.sort_unstable_by_key(|cell| cell.0);
        for counts in [&mut self.by_pool, &mut self.by_class] {
            counts.dedup_by(|next, sum| {
                sum.1 += if next.0 == sum.0 { next.1 } else { 0.0 };
                next.0 == sum.0
            });
        }
        let (by_pool, total) = (&self.by_pool, self.by_pool.iter().map(|x| x.1).sum());
        self.by_class.iter().map(move |&(class, observed)| {
            let in_pool = |&(pool, df): &(u32, f64)| {
                let size = pools.parts[pool as usize].1.texts;
                df * f64::from(pools.class_size(pool, class).texts) / f64::from(size)
            };
            (class, ClassCount { observed, expected: by_pool.iter().map(in_pool).sum(), total })
        })
    }
}

/// An equal number of terms from each power of two of DF, as far as there are any.
fn background(term_patterns: &[u32], patterns: &Patterns, pools: &Partition) -> Vec<[u32; 3]> {
    let mut octaves = vec![Vec::new(); 33];
    let octave = |x: usize| cells(patterns, x).map(|cell| cell.1).sum::<u64>().max(1).ilog2() as u8;
    let pattern_octaves: Vec<u8> = (0..patterns.offsets.len() - 1).map(octave).collect();
    for &pattern in term_patterns {
        octaves[usize::from(pattern_octaves[pattern as usize])].push(pattern);
    }
    let each = BACKGROUND / octaves.iter().filter(|own| !own.is_empty()).count().max(1);
    let drawn = octaves.iter().flat_map(|own| own.iter().step_by(own.len().div_ceil(each).max(1)));
    let term_cells = |(place, &pattern): (u32, &u32)| {
        cells(patterns, pattern as usize).map(move |(x, df)| [place, pools.cells[x].1, df as u32])
    };
    (0..).zip(drawn).flat_map(term_cells).collect()
}
