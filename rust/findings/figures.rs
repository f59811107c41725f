//! From the texts that hold a set of phrases to its test and its ratio in one class.
//!
//! The test is made with and without allowing for length, and the weaker result stands. A
//! sentence that one class adds moves its texts to longer bands, where their other words would
//! seem to stand out; the test without bands stops that. With sources it is made once more, with
//! each source counted once.

use super::significance::{Table, test};
use super::strata::{Partition, Size, Strata};

/// A band in which this share of the texts hold the phrase may exist only because of the phrase.
const SATURATED: f64 = 0.9;
/// With fewer texts in the rest, the ratio by bands would hang on which bands they happen to be in.
const FEWEST_FOR_BANDS: f64 = 10.0;

pub struct Figures {
    /// The texts that hold the set, in the class and in the rest.
    pub holding: [f64; 2],
    /// How many of those texts chance would put in the class.
    pub expected: f64,
    pub evidence: f64,
    /// Normal deviates for the set being more common in the class, and for it being less common.
    pub z: [f64; 2],
    /// The numerator and the denominator of Mantel and Haenszel's risk ratio.
    pub sums: [f64; 2],
    /// The product of `sums` times the variance of the log ratio, after Greenland and Robins.
    pub spread: f64,
    /// The ratio that the differences in length within the bands would give alone.
    pub length_ratio: f64,
}

/// Consecutive parts of a partition. Index 0 is the class, and index 1 the rest.
#[derive(Clone, Copy)]
struct Stratum {
    sizes: [Size; 2],
    holding: [u32; 2],
}

impl Stratum {
    fn new(partition: &Partition, part: u32, class: u32, holding: [u32; 2]) -> Self {
        let (own, all) = (partition.class_size(part, class), partition.parts[part as usize].1);
        let rest = Size { texts: all.texts - own.texts, words: all.words - own.words };
        Self { sizes: [own, rest], holding }
    }

    fn join(&mut self, other: Self) {
        for side in [0, 1] {
            self.sizes[side] += other.sizes[side];
            self.holding[side] += other.holding[side];
        }
    }

    fn has_both_sides(&self) -> bool {
        self.sizes.iter().all(|size| size.texts > 0)
    }

    fn is_saturated(&self) -> bool {
        let Table { texts, holding, .. } = self.table();
        holding[0] + holding[1] >= SATURATED * (texts[0] + texts[1])
    }

    fn table(&self) -> Table {
        let texts = self.sizes.map(|size| size.texts.into());
        Table { texts, holding: self.holding.map(f64::from), null: 0.0 }
    }

    /// The table if every word, but the `n_words` of the phrase itself, were as likely to bring the
    /// phrase, and the risk ratio that this would give.
    fn allowing_for_length(&self, n_words: u32) -> (Table, f64) {
        let table @ Table { texts, holding, .. } = self.table();
        let others =
            |x: usize| (self.sizes[x].words as f64 - holding[x] * f64::from(n_words)).max(0.0);
        let (lengths, n) =
            ([0, 1].map(|side| others(side) / texts[side] + 1.0), texts[0] + texts[1]);
        let sum = |of: &dyn Fn(f64) -> f64| texts[0] * of(lengths[0]) + texts[1] * of(lengths[1]);
        // Newton's method finds the rate for each word at which as many texts would hold it.
        let (held, mut rate) = ((holding[0] + holding[1]) * n / (n + 1.0), 0.0);
        for _ in 0..50 {
            let step = (held + sum(&|x| (-rate * x).exp_m1())) / sum(&|x| x * (-rate * x).exp());
            rate += step;
            if step < 0.01 * rate {
                break;
            }
        }
        let ratio = (-rate * lengths[0]).exp_m1() / (-rate * lengths[1]).exp_m1();
        let null = (ratio.ln() + rate * (lengths[0] - lengths[1])).clamp(-20.0, 20.0);
        (Table { null, ..table }, ratio)
    }
}

/// Works out the [`Figures`] of one set of phrases at a time. Each thread has its own.
pub struct Measurer<'a> {
    strata: &'a Strata,
    /// For each row, its source and a number that picks which of a source's texts counts.
    sources: Option<(&'a [u32], &'a [u64])>,
    /// For each band, the texts that hold the set. It is all zeros between calls.
    holding: Vec<[u32; 2]>,
}

impl<'a> Measurer<'a> {
    pub fn new(strata: &'a Strata, sources: Option<(&'a [u32], &'a [u64])>) -> Self {
        Self { strata, sources, holding: vec![[0; 2]; strata.bands.parts.len()] }
    }

    /// `rows` hold the set, whose phrases have about `n_words` words.
    pub fn measure(&mut self, class: u32, rows: &[u32], n_words: u32) -> Figures {
        let bands = self.by_band(class, rows);
        let holding: [f64; 2] =
            [0, 1].map(|side| bands.iter().map(|band| f64::from(band.1[side])).sum());
        let by_length =
            |strata: &[Stratum]| strata.iter().map(|x| x.allowing_for_length(n_words).0).collect();
        let (banded, groups) = (self.joined_bands(class, &bands), self.groups(class, &bands));
        let (mut sums, mut spread, mut weighted) = ([0.0; 2], 0.0, [1e-12; 2]);
        for stratum in if holding[1] < FEWEST_FOR_BANDS { &groups } else { &banded } {
            let (Table { texts: [n1, n0], holding: [a, b], .. }, ratio) =
                stratum.allowing_for_length(n_words);
            let n = n1 + n0;
            let weight = n1 * n0 * (a + b) / (n * n);
            sums = [sums[0] + a * n0 / n, sums[1] + b * n1 / n];
            spread += weight - a * b / n;
            weighted = [weighted[0] + weight * ratio, weighted[1] + weight];
        }
        let mut all_tables: Vec<Vec<Table>> =
            vec![by_length(&banded), groups.iter().map(Stratum::table).collect()];
        if let Some(sources) = self.sources {
            let (once, design_effect) = self.once_per_source(class, rows, sources);
            let bands = self.by_band(class, &once);
            all_tables.push(by_length(&self.joined_bands(class, &bands)));
            spread *= design_effect;
        }
        let more: Vec<_> = all_tables.iter().map(|tables| test(tables)).collect();
        let flipped = |tables: &Vec<Table>| tables.iter().map(Table::flipped).collect::<Vec<_>>();
        let less = all_tables.iter().map(|tables| test(&flipped(tables)).0);
        Figures {
            holding,
            expected: more[0].1.expected + holding[0] - more[0].1.observed,
            evidence: more.iter().map(|x| x.1.evidence()).fold(f64::INFINITY, f64::min),
            z: [
                more.iter().map(|x| x.0).fold(f64::INFINITY, f64::min),
                less.fold(f64::INFINITY, f64::min),
            ],
            sums,
            spread,
            length_ratio: weighted[0] / weighted[1],
        }
    }

    fn side(&self, class: u32, row: u32) -> usize {
        usize::from(self.strata.class_ids[row as usize] != class)
    }

    /// The bands of `rows` in ascending order, each with how many of them it has on each side.
    fn by_band(&mut self, class: u32, rows: &[u32]) -> Vec<(u32, [u32; 2])> {
        let mut bands = Vec::new();
        for &row in rows {
            let (band, side) = (self.strata.band_ids[row as usize], self.side(class, row));
            let Some(holding) = self.holding.get_mut(band as usize) else { continue };
            if *holding == [0; 2] {
                bands.push(band);
            }
            holding[side] += 1;
        }
        bands.sort_unstable();
        bands.into_iter().map(|x| (x, std::mem::take(&mut self.holding[x as usize]))).collect()
    }

    fn groups(&self, class: u32, bands: &[(u32, [u32; 2])]) -> Vec<Stratum> {
        let group = |band: &(u32, _)| self.strata.group_of_band[band.0 as usize];
        let strata = bands.chunk_by(|a, b| group(a) == group(b)).map(|own| {
            let holding = [0, 1].map(|side| own.iter().map(|band| band.1[side]).sum());
            Stratum::new(&self.strata.groups, group(&own[0]), class, holding)
        });
        strata.filter(Stratum::has_both_sides).collect()
    }

    /// A band that tells nothing by itself is joined with the next shorter ones of its group or,
    /// failing those, with the next longer ones.
    fn joined_bands(&self, class: u32, mut bands: &[(u32, [u32; 2])]) -> Vec<Stratum> {
        let Strata { bands: partition, group_of_band, .. } = self.strata;
        // Each stratum with its first band, starting from the longest texts.
        let mut joined: Vec<(u32, Stratum)> = Vec::new();
        while let Some(&(band, holding)) = bands.split_off_last() {
            let mut stratum = Stratum::new(partition, band, class, holding);
            let (mut first, mut last, group) = (band, band, group_of_band.get(band as usize));
            let mut is_saturated = stratum.is_saturated();
            while is_saturated || !stratum.has_both_sides() {
                let next = if first > 0 && group_of_band.get(first as usize - 1) == group {
                    first -= 1;
                    let is_held = bands.last().is_some_and(|next| next.0 == first);
                    let held = if is_held { bands.split_off_last() } else { None };
                    Stratum::new(partition, first, class, held.map_or([0; 2], |held| held.1))
                } else if group_of_band.get(last as usize + 1) != group {
                    break;
                } else if let Some((_, longer)) = joined.pop_if(|longer| longer.0 == last + 1) {
                    stratum.join(longer);
                    break;
                } else {
                    last += 1;
                    Stratum::new(partition, last, class, [0; 2])
                };
                is_saturated &= next.is_saturated();
                stratum.join(next);
            }
            joined.push((first, stratum));
        }
        joined.into_iter().map(|(_, stratum)| stratum).filter(Stratum::has_both_sides).collect()
    }

    /// One of `rows` for each source on each side, and the factor by which the variance of the log
    /// ratio grows if a source's texts come and go together.
    fn once_per_source(
        &self,
        class: u32,
        rows: &[u32],
        (source_ids, priorities): (&[u32], &[u64]),
    ) -> (Vec<u32>, f64) {
        let key =
            |&x: &u32| (self.side(class, x), source_ids[x as usize], priorities[x as usize], x);
        let mut keys: Vec<_> = rows.iter().map(key).collect();
        keys.sort_unstable();
        let (mut once, mut texts, mut squares) = (Vec::new(), [0.0; 2], [0.0; 2]);
        for own in keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            once.push(own[0].3);
            texts[own[0].0] += own.len() as f64;
            squares[own[0].0] += (own.len() as f64).powi(2);
        }
        // The variance of the log of a count n is about 1 / n.
        let variance =
            |of: [f64; 2]| (0..2).map(|x| of[x] / texts[x].powi(2).max(1.0)).sum::<f64>();
        (once, (variance(squares) / variance(texts)).max(1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of 2,000 rows, the even ones are class 0.
    fn measured(length: impl Fn(u32) -> u32, holds: impl Fn(&u32) -> bool) -> Figures {
        let lengths: Vec<u32> = (0..2000).map(length).collect();
        let strata = Strata::new((0..2000).map(|row| row % 2).collect(), &[0; 2000], &lengths);
        Measurer::new(&strata, None).measure(0, &(0..2000).filter(holds).collect::<Vec<_>>(), 4)
    }

    #[test]
    fn a_phrase_that_alone_makes_its_texts_longer_stands_out() {
        let holds = |row: &u32| row.is_multiple_of(10) || row % 50 == 25;
        let figures = measured(|row| 6 + 4 * u32::from(holds(&row)), holds);
        assert!(figures.z[0] > 10.0 && (figures.sums[0] / figures.sums[1] - 5.0).abs() < 1e-9);
    }

    #[test]
    fn a_phrase_that_is_as_common_per_word_does_not() {
        let figures = measured(
            |row| [400, 100][row as usize % 2],
            |row| row % 40 < 8 && (row % 2 == 0 || row % 40 == 1),
        );
        assert!(figures.z[0] < 1.0 && figures.length_ratio > 3.0);
    }
}
