//! Groups the terms that have the same counts.
//!
//! Most terms are rare, and millions of them share a few thousand patterns of counts. Scoring the
//! patterns is a small fraction of the work, and gives equal terms exactly equal scores.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::crew::Crew;
use crate::error::Result;

/// Terms whose hashes are worked out together, a row at a time.
const BLOCK: usize = 1024;

/// For equally long `rows`: the first column of each group of equal columns, and each one's group.
pub fn distinct_columns(rows: &[&[i64]], crew: &Crew) -> Result<(Vec<isize>, Vec<isize>)> {
    let (height, width) = (rows.len(), rows.first().map_or(0, |row| row.len()));
    let hasher = RandomState::default();
    let mut table = HashTable::<(u64, usize)>::new();
    let (mut firsts, mut groups) = (Vec::new(), Vec::with_capacity(width));
    let mut patterns: Vec<i64> = Vec::new();
    for start in (0..width).step_by(BLOCK) {
        crew.check()?;
        let mut sums = [0_u64; BLOCK];
        for (index, row) in rows.iter().enumerate() {
            let weight = hasher.hash_one(index) | 1;
            for (sum, &count) in sums.iter_mut().zip(&row[start..]) {
                *sum = sum.wrapping_add(weight.wrapping_mul(count as u64));
            }
        }
        for (column, sum) in (start..width).zip(sums) {
            let hash = hasher.hash_one(sum);
            let same = |&(other, group): &(u64, usize)| {
                let pattern = rows.iter().zip(&patterns[group * height..]);
                other == hash && pattern.fold(0, |all, (row, count)| all | row[column] ^ count) == 0
            };
            let known = table.find(hash, same).map(|entry| entry.1);
            let group = known.unwrap_or_else(|| {
                table.insert_unique(hash, (hash, firsts.len()), |entry| entry.0);
                patterns.extend(rows.iter().map(|row| row[column]));
                firsts.push(column as isize);
                firsts.len() - 1
            });
            groups.push(group as isize);
        }
    }
    Ok((firsts, groups))
}
