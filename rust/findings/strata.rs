//! Which texts may be compared: those of one group (a value of `within`) and of like length.

use std::iter::Sum;
use std::ops::{AddAssign, Range};

use foldhash::HashMap;

use crate::batch::{MOST_CLASSES, UNCOUNTED};

/// The ratio of a band's longest text to its shortest, where texts are plenty.
const BAND_WIDTH: f64 = 1.2;
/// A band is widened until it has its group's share of this many texts, and at least
/// `FEWEST_IN_BAND`. A small sample loses power to narrow bands.
const TEXTS_PER_LENGTH: u32 = 100;
const FEWEST_IN_BAND: u32 = 10;

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub texts: u32,
    pub words: u64,
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.texts += other.texts;
        self.words += other.words;
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        let mut sum = Self::default();
        sizes.for_each(|size| sum += size);
        sum
    }
}

/// Texts divided into numbered parts. A *cell* is one class in one part.
#[derive(Default)]
pub struct Partition {
    /// The part, class and size of each cell that has texts, in that order.
    pub cells: Vec<(u32, u32, Size)>,
    /// Each part's cells and size.
    pub parts: Vec<(Range<usize>, Size)>,
}

impl Partition {
    /// `pieces` may repeat a cell, but must skip no part.
    fn new(mut pieces: Vec<(u32, u32, Size)>) -> Self {
        pieces.sort_unstable_by_key(|&(part, class, _)| (part, class));
        let mut this = Self::default();
        for part in pieces.chunk_by(|a, b| a.0 == b.0) {
            let (start, size) =
                (this.cells.len(), |of: &[(_, _, Size)]| of.iter().map(|x| x.2).sum());
            this.cells.extend(part.chunk_by(|a, b| a.1 == b.1).map(|x| (x[0].0, x[0].1, size(x))));
            this.parts.push((start..this.cells.len(), size(part)));
        }
        this
    }

    fn cells_of(&self, part: u32) -> &[(u32, u32, Size)] {
        &self.cells[self.parts[part as usize].0.clone()]
    }

    fn cell(&self, part: u32, class: u32) -> Option<usize> {
        let at = self.cells_of(part).binary_search_by_key(&class, |cell| cell.1).ok()?;
        Some(self.parts[part as usize].0.start + at)
    }

    pub fn class_size(&self, part: u32, class: u32) -> Size {
        self.cell(part, class).map(|cell| self.cells[cell].2).unwrap_or_default()
    }
}

pub struct Strata {
    /// Each row's class and band. Both are `UNCOUNTED` for a row that is left out.
    pub class_ids: Vec<u32>,
    pub band_ids: Vec<u32>,
    /// The bands of one group are consecutive, and the shortest is first.
    pub bands: Partition,
    pub groups: Partition,
    pub group_of_band: Vec<u32>,
}

impl Strata {
    pub fn new(class_ids: Vec<u32>, group_ids: &[u32], lengths: &[u32]) -> Self {
        let step_of = |length: u32| (f64::from(length).ln_1p() / BAND_WIDTH.ln()) as u32;
        let usual_steps: Vec<u32> = (0..1024).map(step_of).collect();
        // The finest cells: one group, step of length and class.
        let (mut numbers, mut finest) = (HashMap::default(), Vec::new());
        let mut band_ids = vec![UNCOUNTED; class_ids.len()];
        for (row, &class) in class_ids.iter().enumerate().filter(|x| *x.1 != UNCOUNTED) {
            let length = lengths[row];
            let step = usual_steps.get(length as usize).copied().unwrap_or_else(|| step_of(length));
            let key = (group_ids[row], step, class);
            band_ids[row] = *numbers.entry(key).or_insert_with(|| {
                finest.push((key, finest.len(), Size::default()));
                finest.len() as u32 - 1
            });
            finest[band_ids[row] as usize].2 += Size { texts: 1, words: length.into() };
        }
        finest.sort_unstable_by_key(|cell| cell.0);

        let by_group = || finest.chunk_by(|a, b| a.0.0 == b.0.0);
        let n_mixed = by_group().filter(|own| own.iter().any(|x| x.0.2 != own[0].0.2)).count();
        let fewest = FEWEST_IN_BAND.max(TEXTS_PER_LENGTH / n_mixed.max(1) as u32);
        let (mut bands, mut groups, mut group_of_band) = (Vec::new(), Vec::new(), Vec::new());
        let mut band_of_finest = vec![0; finest.len()];
        for (group, own) in (0..).zip(by_group()) {
            let (mut left, mut filled) = (own.iter().map(|x| x.2.texts).sum::<u32>(), 0);
            group_of_band.push(group);
            for step in own.chunk_by(|a, b| a.0.1 == b.0.1) {
                if filled >= fewest && left >= fewest {
                    group_of_band.push(group);
                    filled = 0;
                }
                for &((.., class), number, size) in step {
                    band_of_finest[number] = group_of_band.len() as u32 - 1;
                    bands.push((band_of_finest[number], class, size));
                    groups.push((group, class, size));
                    (left, filled) = (left - size.texts, filled + size.texts);
                }
            }
        }
        for id in band_ids.iter_mut().filter(|id| **id != UNCOUNTED) {
            *id = band_of_finest[*id as usize];
        }
        let (bands, groups) = (Partition::new(bands), Partition::new(groups));
        Self { class_ids, band_ids, bands, groups, group_of_band }
    }

    /// The number of texts whose group has more than one class.
    pub fn comparable(&self) -> u32 {
        self.groups.parts.iter().filter(|(cells, _)| cells.len() > 1).map(|x| x.1.texts).sum()
    }

    /// Pools the groups that have about the same mix of classes, so that a count has few cells to
    /// keep apart. Returns the pools and each row's cell. Groups of one class are left out.
    pub fn pools(&self) -> (Partition, Vec<u32>) {
        let mix = |group: u32| {
            let cells = self.groups.cells_of(group);
            let (_, class, largest) = cells.iter().max_by_key(|x| x.2.texts)?;
            let others = self.groups.parts[group as usize].1.texts - largest.texts;
            let log_odds = (f64::from(largest.texts) / f64::from(others)).ln();
            (others > 0).then_some((*class, (2.0 * log_odds).round() as i32))
        };
        let pooled = |mix: &dyn Fn(u32) -> Option<(u32, i32)>| {
            let mut numbers = HashMap::default();
            let mut number = |mix| {
                let next = numbers.len() as u32;
                *numbers.entry(mix).or_insert(next)
            };
            let pool_ids: Vec<_> =
                (0..self.groups.parts.len() as u32).map(|x| mix(x).map(&mut number)).collect();
            let cells = self.groups.cells.iter();
            let cells =
                cells.filter_map(|&(x, class, size)| Some((pool_ids[x as usize]?, class, size)));
            (Partition::new(cells.collect()), pool_ids)
        };
        let (mut pools, mut pool_ids) = pooled(&mix);
        if pools.cells.len() > MOST_CLASSES {
            (pools, pool_ids) = pooled(&|group| mix(group).and(Some((0, 0))));
        }
        let cell = |(&band, &class): (&u32, &u32)| {
            let group = *self.group_of_band.get(band as usize)?;
            Some(pools.cell(pool_ids[group as usize]?, class)? as u32)
        };
        let rows = self.band_ids.iter().zip(&self.class_ids);
        let cell_ids = rows.map(|row| cell(row).unwrap_or(UNCOUNTED)).collect();
        (pools, cell_ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_are_narrow_only_where_texts_are_plenty() {
        let n_bands = |n: u32| {
            let lengths: Vec<u32> = (0..n).map(|row| 10 + row % 90).collect();
            let classes = (0..n).map(|row| row % 2).collect();
            Strata::new(classes, &vec![0; n as usize], &lengths).bands.parts.len()
        };
        assert_eq!([n_bands(150), n_bands(90_000)], [1, 13]);
    }

    #[test]
    fn groups_of_like_mix_are_pooled_and_those_of_one_class_left_out() {
        let strata = Strata::new(vec![0, 1, 0, 1, 1, UNCOUNTED], &[7, 7, 8, 8, 9, 9], &[5; 6]);
        assert_eq!(strata.pools().1, [0, 1, 0, 1, UNCOUNTED, UNCOUNTED]);
        assert_eq!(strata.comparable(), 4);
    }
}
