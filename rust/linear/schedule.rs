//! Which rows a pass of the solver visits, and in what order.
//!
//! After a few passes, a small share of the rows holds nearly all of the duality gap. So a row with
//! a third of the mean gap is visited in every third pass. On hotels' stars that takes 8 visits a
//! row in place of 21.

use super::rows::{Page, Row, decode_rows};

/// The first passes visit every row, since the weights still move too much for a row's last gap to
/// foretell its next.
const FULL_PASSES: usize = 3;
/// No row waits more passes than this, since steps on other rows may have undone its last step.
const LONGEST_WAIT: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Turn {
    /// Where the row starts in its page.
    start: u32,
    /// What the row added to the gap at its last visit.
    gap: f32,
    /// The passes since then.
    waited: u32,
}

pub struct Schedule {
    turns: Vec<Turn>,
    passes: usize,
    mean_gap: f32,
}

impl Schedule {
    pub const BYTES_PER_ROW: usize = size_of::<Turn>();

    pub fn new(n_rows: usize) -> Self {
        Self { turns: vec![Turn::default(); n_rows], passes: 0, mean_gap: 0.0 }
    }

    /// The rows of a page that are due, with their numbers. `salt` decides their order.
    pub fn rows<'a>(&mut self, page: &Page, values: &'a [u32], salt: u64) -> Vec<(usize, Row<'a>)> {
        let turns = &mut self.turns[page.first..][..page.rows];
        if self.passes == 0 {
            let mut start = 0;
            for (turn, row) in turns.iter_mut().zip(decode_rows(values)) {
                turn.start = start;
                start += 2 + row.content.len() as u32;
            }
        }
        let mut due = Vec::with_capacity(page.rows);
        for (number, turn) in (page.first..).zip(turns) {
            turn.waited += 1;
            if self.passes < FULL_PASSES
                || turn.waited >= LONGEST_WAIT
                || turn.gap * turn.waited as f32 >= self.mean_gap
            {
                turn.waited = 0;
                due.extend(decode_rows(&values[turn.start as usize..]).next().map(|x| (number, x)));
            }
        }
        shuffled(&due, salt)
    }

    pub fn set_gap(&mut self, row: usize, gap: f32) {
        self.turns[row].gap = gap;
    }

    /// Ends a pass, and returns the mean of the rows' latest gaps.
    pub fn finish_pass(&mut self) -> f32 {
        let total: f64 = self.turns.iter().map(|turn| f64::from(turn.gap)).sum();
        self.passes += 1;
        self.mean_gap = (total / self.turns.len().max(1) as f64) as f32;
        self.mean_gap
    }
}

/// A row's place follows from its digest. So one more training row leaves the others in their order,
/// and hardly moves the point at which the solver stops.
fn shuffled<'a>(rows: &[(usize, Row<'a>)], salt: u64) -> Vec<(usize, Row<'a>)> {
    let (mut previous, mut copy) = (0, 0);
    let bucket = |(_, row): &(usize, Row)| {
        copy = if row.digest() == previous { copy + 1 } else { 0 };
        previous = row.digest();
        usize::from(fastrand::Rng::with_seed(previous.wrapping_add(copy) ^ salt).u8(..))
    };
    let buckets: Vec<_> = rows.iter().map(bucket).collect();
    let mut starts = [0; 257];
    buckets.iter().for_each(|&bucket| starts[bucket + 1] += 1);
    (1..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
    let mut shuffled = rows.to_vec();
    for (bucket, &row) in buckets.into_iter().zip(rows) {
        shuffled[starts[bucket]] = row;
        starts[bucket] += 1;
    }
    shuffled
}
