//! DF and TF by class and id. A tally knows no text.

/// DF needs no set for each document: a cell remembers the last document that touched it.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    last_document: u32,
    pub df: u32,
    pub tf: u64,
}

impl Cell {
    /// Documents are numbered from 1, and each one's occurrences come together.
    #[inline(always)]
    fn add(&mut self, document: u32) {
        self.df += u32::from(self.last_document != document);
        self.last_document = document;
        self.tf += 1;
    }
}

#[derive(Default)]
pub struct Tally {
    /// A row for each class, long enough for the ids met in that class.
    pub rows: Vec<Vec<Cell>>,
}

impl Tally {
    #[inline(always)]
    fn row(&mut self, class: usize, ids: usize) -> &mut [Cell] {
        if self.rows.get(class).is_none_or(|row| row.len() < ids) {
            self.grow(class, ids);
        }
        &mut self.rows[class]
    }

    #[cold]
    fn grow(&mut self, class: usize, ids: usize) {
        if self.rows.len() <= class {
            self.rows.resize_with(class + 1, Vec::new);
        }
        self.rows[class].resize(ids + 256, Cell::default());
    }

    /// Adds a whole document, whose ids are all below `ids_in_use`.
    #[inline]
    pub fn add_document(&mut self, class: usize, document: u32, ids: &[u32], ids_in_use: usize) {
        let row = self.row(class, ids_in_use);
        for &id in ids {
            row[id as usize].add(document);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, class: usize, document: u32, id: u32) {
        self.row(class, id as usize + 1)[id as usize].add(document);
    }

    /// The DF over all classes of each id below `ids`.
    pub fn total_df(&self, ids: usize, totals: &mut Vec<u32>) {
        totals.clear();
        totals.resize(ids, 0);
        for row in &self.rows {
            totals.iter_mut().zip(row).for_each(|(total, cell)| *total += cell.df);
        }
    }

    pub fn clear(&mut self) {
        self.rows.iter_mut().for_each(Vec::clear);
    }

    pub fn memory(&self) -> usize {
        self.rows.iter().map(|row| size_of_val(&row[..])).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tf_passes_32_bits() {
        let mut tally = Tally::default();
        tally.add(0, 1, 0);
        tally.rows[0][0].tf = u64::from(u32::MAX);
        tally.add_document(0, 2, &[0, 0], 1);
        assert_eq!((tally.rows[0][0].df, tally.rows[0][0].tf), (2, (1 << 32) + 1));
    }
}
