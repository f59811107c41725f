//! Groups the terms that have the same counts.
//!
//! Most terms are rare, and millions of them share a few thousand patterns of counts. Scoring the
//! patterns is a small fraction of the work, and gives equal terms exactly equal scores.
//!
//! A rare term's counts fit side by side in 63 bits, and that number is its pattern's exact key.
//! Larger counts are interned as a byte string, whose id is then the key.

use fearless_simd::dispatch;

use crate::collections::pairs::{Pair, Pairs};
use crate::collections::strings::{Index, Strings};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// Terms whose keys are worked out together, a row at a time.
const BLOCK: usize = 1024;
/// Set in a key that is the id of interned counts, so that it equals no key of packed counts.
const LARGE: u64 = 1 << 63;

/// Groups the equal columns of `rows`. Returns each group's first column, and each column's group.
pub fn distinct_columns(rows: &[&[i64]], workers: &Workers) -> Result<(Vec<isize>, Vec<isize>)> {
    let (bits, width) = (63 / rows.len().max(1), rows.first().map_or(0, |row| row.len()));
    let (mut table, mut known) = (Pairs::with_slots(4 * width.min(BLOCK)), Vec::new());
    let (mut large, mut index, mut column) = (Strings::default(), Index::default(), Vec::new());
    let (mut groups, mut found) = (Vec::with_capacity(width), Vec::new());
    for start in (0..width).step_by(BLOCK) {
        workers.check()?;
        let (mut keys, mut highest) = ([0_u64; BLOCK], [0_u64; BLOCK]);
        let keys = &mut keys[..BLOCK.min(width - start)];
        dispatch!(crate::runtime::simd::level(), _ => for row in rows {
            for ((key, highest), &count) in keys.iter_mut().zip(&mut highest).zip(&row[start..]) {
                (*key, *highest) = (*key << bits | count as u64, *highest | count as u64);
            }
        });
        for (at, key) in keys.iter_mut().enumerate().filter(|key| highest[key.0] >> bits > 0) {
            column.clear();
            column.extend(rows.iter().map(|row| row[start + at]));
            *key = LARGE | u64::from(index.intern(&mut large, bytemuck::cast_slice(&column)));
        }
        table.number(bytemuck::cast_slice::<_, Pair>(keys), &mut known, &mut found);
        groups.extend(found.iter().map(|&group| group as isize));
    }
    let mut firsts = vec![0; known.len()];
    (0..width).rev().for_each(|column| firsts[groups[column] as usize] = column as isize);
    Ok((firsts, groups))
}
