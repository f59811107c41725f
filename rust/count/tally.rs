//! DF and TF by class and id. A tally knows no text.

/// DF in the low half and the low 32 bits of TF in the high half, so that one addition does both.
#[derive(Clone, Copy, Default)]
pub struct Cell(u64);

impl Cell {
    pub fn df(self) -> u32 {
        self.0 as u32
    }

    /// Without its [`Tally::carries`].
    pub fn tf(self) -> u64 {
        self.0 >> 32
    }

    /// Returns whether TF wrapped.
    #[inline(always)]
    fn add(&mut self, last_document: &mut u32, document: u32) -> bool {
        let is_new = std::mem::replace(last_document, document) < document;
        let wrapped;
        (self.0, wrapped) = self.0.overflowing_add(1 << 32 | u64::from(is_new));
        wrapped
    }
}

/// Documents are numbered from 1, and each one's occurrences are added together.
#[derive(Default)]
pub struct Tally {
    /// A row for each class, long enough for the ids met in that class.
    pub rows: Vec<Vec<Cell>>,
    /// DF needs no set for each document: an id remembers the last one that held it.
    last_document: Vec<u32>,
    /// A class and an id for each time that their TF passed a multiple of 2³².
    carries: Vec<(usize, u32)>,
}

impl Tally {
    #[inline(always)]
    fn reserve(&mut self, class: usize, ids: usize) {
        if self.rows.get(class).is_none_or(|row| row.len() < ids) {
            self.grow(class, ids + 256);
        }
    }

    #[cold]
    fn grow(&mut self, class: usize, ids: usize) {
        self.rows.resize_with(self.rows.len().max(class + 1), Vec::new);
        self.rows[class].resize(ids, Cell::default());
        self.last_document.resize(self.last_document.len().max(ids), 0);
    }

    /// Adds a whole document, whose ids are all below `ids_in_use`.
    #[inline]
    pub fn add_document(&mut self, class: usize, document: u32, ids: &[u32], ids_in_use: usize) {
        self.reserve(class, ids_in_use);
        let (row, last) =
            (&mut self.rows[class][..ids_in_use], &mut self.last_document[..ids_in_use]);
        for &id in ids {
            if row[id as usize].add(&mut last[id as usize], document) {
                carry(&mut self.carries, class, id);
            }
        }
    }

    #[inline(always)]
    pub fn add(&mut self, class: usize, document: u32, id: u32) {
        self.reserve(class, id as usize + 1);
        if self.rows[class][id as usize].add(&mut self.last_document[id as usize], document) {
            carry(&mut self.carries, class, id);
        }
    }

    pub fn row(&self, class: usize) -> &[Cell] {
        self.rows.get(class).map_or(&[], Vec::as_slice)
    }

    /// The ids whose TF in `class` is 2³² more than their cell says, once for each time.
    pub fn carries(&self, class: usize) -> impl Iterator<Item = u32> {
        self.carries.iter().filter(move |carry| carry.0 == class).map(|carry| carry.1)
    }

    pub fn has(&self, id: usize) -> bool {
        self.last_document.get(id).is_some_and(|&document| document != 0)
    }

    /// The DF over all classes of each id below `ids`.
    pub fn total_df(&self, ids: usize, totals: &mut Vec<u32>) {
        totals.clear();
        totals.resize(ids, 0);
        for row in &self.rows {
            totals.iter_mut().zip(row).for_each(|(total, cell)| *total += cell.df());
        }
    }

    pub fn clear(&mut self) {
        self.rows.iter_mut().for_each(Vec::clear);
        self.last_document.clear();
        self.carries.clear();
    }

    pub fn memory(&self) -> usize {
        let cells: usize = self.rows.iter().map(|row| size_of_val(&row[..])).sum();
        cells + size_of_val(&self.last_document[..])
    }

    /// Adds occurrences without the time it would take to count them.
    #[cfg(test)]
    pub fn set_tf(&mut self, class: usize, id: u32, tf: u32) {
        let cell = &mut self.rows[class][id as usize];
        cell.0 = u64::from(tf) << 32 | u64::from(cell.df());
    }
}

#[cold]
fn carry(carries: &mut Vec<(usize, u32)>, class: usize, id: u32) {
    carries.push((class, id));
}
