//! Where sets of phrases occur in a tokenized corpus.

use std::ops::Range;
use std::sync::Arc;

use crate::analyze::{BREAK, CLAUSE_END, FIRST_WORD, Match, Matcher, PhraseSets};
use crate::batch::UNCOUNTED;
use crate::count::{NO_WORD, Row, TokenizedCorpus};
use crate::error::Result;
use crate::runtime::workers::Workers;

/// A matcher for the ids of [`Row::marked_ids`].
pub(super) fn matcher(corpus: &TokenizedCorpus, sets: &Arc<PhraseSets>) -> Matcher {
    let mut matcher = Matcher::new(sets);
    matcher.learn(&corpus.marked_words());
    matcher
}

/// Visits each match in `row` with its set and its positions among the row's words.
fn for_each_place(
    matcher: &Matcher,
    row: Row,
    ids: &mut Vec<u32>,
    mut visit: impl FnMut(usize, Range<usize>),
) {
    row.marked_ids(ids);
    let n_words = |ids: &[u32]| ids.iter().filter(|&&id| id != CLAUSE_END).count();
    let (mut passed, mut start) = (0, 0);
    matcher.for_each_match(ids, |Match { set, ids: found, .. }| {
        start += n_words(&ids[passed..found.start]);
        passed = found.start;
        visit(set, start..start + n_words(&ids[found]));
    });
}

/// For each set, the counted rows that hold any of its phrases, in ascending order.
pub fn postings(
    corpus: &TokenizedCorpus,
    sets: &Arc<PhraseSets>,
    workers: &Workers,
) -> Result<Vec<Vec<u32>>> {
    let (matcher, n_sets) = (matcher(corpus, sets), sets.n_sets());
    let worker = || {
        (vec![Vec::new(); n_sets], vec![u32::MAX; n_sets], Vec::new(), 0, corpus.memory().reserve())
    };
    let threads =
        corpus.fold_rows(workers, worker, |(lists, latest, ids, bytes, reservation), row| {
            if row.class == UNCOUNTED {
                return Ok(());
            }
            if sets.skips_denied() {
                row.marked_ids(ids);
            } else {
                // Only denial needs the ends of clauses, and without them the loop is vectorized.
                ids.clear();
                ids.extend(
                    row.words.iter().map(|&x| if x == NO_WORD { BREAK } else { x + FIRST_WORD }),
                );
            }
            matcher.for_each_match(ids, |Match { set, .. }| {
                if std::mem::replace(&mut latest[set], row.number as u32) != row.number as u32 {
                    lists[set].push(row.number as u32);
                    // Four bytes for the row, and two for the list's spare capacity.
                    *bytes += 6;
                }
            });
            if *bytes > reservation.bytes() {
                let remedy = "Raise memory_limit, or pass fewer texts.";
                reservation.resize(
                    *bytes + *bytes / 16,
                    "the lists of each phrase's texts",
                    remedy,
                )?;
            }
            Ok(())
        })?;
    let mut parts: Vec<Vec<Vec<u32>>> = vec![Vec::new(); n_sets];
    for (lists, ..) in threads {
        parts.iter_mut().zip(lists).for_each(|(own, list)| own.push(list));
    }
    workers.map(parts, |own| {
        let mut rows = own.concat();
        // The stable sort merges the threads' ascending runs.
        #[allow(clippy::stable_sort_primitive)]
        rows.sort();
        Ok(rows)
    })
}

/// The `n` of `rows` that are `in_class` and have the lowest `priorities`, lowest first. With
/// `sources`, at most one row is taken from each source.
pub fn sample(
    rows: &[u32],
    in_class: impl Fn(usize) -> bool,
    priorities: &[u64],
    sources: Option<&[u32]>,
    n: usize,
) -> Vec<u32> {
    let own = rows.iter().filter(|&&row| in_class(row as usize));
    let mut own: Vec<(u64, u32)> = own.map(|&row| (priorities[row as usize], row)).collect();
    if let Some(sources) = sources {
        own.sort_unstable_by_key(|&(priority, row)| (sources[row as usize], priority));
        own.dedup_by_key(|(_, row)| sources[*row as usize]);
    }
    if own.len() > n {
        own.select_nth_unstable(n);
        own.truncate(n);
    }
    own.sort_unstable();
    own.into_iter().map(|(_, row)| row).collect()
}

/// For each list of `rows`, what `visit` makes of each of its rows, given the list's number.
pub fn visit_rows<S: Default, R: Send>(
    corpus: &TokenizedCorpus,
    rows: &[&[u32]],
    workers: &Workers,
    visit: impl Fn(&mut S, usize, Row) -> R + Sync,
) -> Result<Vec<Vec<R>>> {
    let mut wanted: Vec<(u32, u32, u32)> = Vec::new();
    for (list, own) in (0..).zip(rows) {
        wanted.extend((0..).zip(*own).map(|(place, &row)| (row, list, place)));
    }
    wanted.sort_unstable_by_key(|x| x.0);
    let blocks = corpus.map_blocks(workers, S::default, |state, block| {
        let (mut found, mut later) = (Vec::new(), None);
        for row in block {
            let from_here = || &wanted[wanted.partition_point(|x| (x.0 as usize) < row.number)..];
            let later = later.get_or_insert_with(from_here);
            while later.first().is_some_and(|x| x.0 as usize == row.number) {
                let &(_, list, place) = later.split_off_first().unwrap();
                found.push((list, place, visit(state, list as usize, row)));
            }
        }
        Ok(found)
    })?;
    let mut results: Vec<Vec<Option<R>>> =
        rows.iter().map(|x| x.iter().map(|_| None).collect()).collect();
    for (list, place, result) in blocks.into_iter().flatten() {
        results[list as usize][place as usize] = Some(result);
    }
    Ok(results.into_iter().map(|own| own.into_iter().flatten().collect()).collect())
}

/// For each set and each of its `rows`, the positions of the first match, or an empty range.
pub fn first_places(
    corpus: &TokenizedCorpus,
    sets: &Arc<PhraseSets>,
    rows: &[&[u32]],
    workers: &Workers,
) -> Result<Vec<Vec<Range<usize>>>> {
    type Latest = (Option<usize>, Vec<u32>, Vec<(usize, Range<usize>)>);
    let matcher = matcher(corpus, sets);
    visit_rows(corpus, rows, workers, |(number, ids, places): &mut Latest, wanted, row| {
        if number.replace(row.number) != Some(row.number) {
            places.clear();
            for_each_place(&matcher, row, ids, |set, place| places.push((set, place)));
        }
        places.iter().find(|(set, _)| *set == wanted).map_or(0..0, |(_, place)| place.clone())
    })
}

/// The corpus with only the matches, and `window` words on each side as far as their sentences go.
pub fn near(
    corpus: &TokenizedCorpus,
    sets: &Arc<PhraseSets>,
    window: usize,
    workers: &Workers,
) -> Result<TokenizedCorpus> {
    let matcher = matcher(corpus, sets);
    corpus.masked(workers, Vec::new, |ids, row, kept| {
        kept.fill(NO_WORD);
        let is_word = |word: &&u32| **word != NO_WORD;
        for_each_place(&matcher, row, ids, |_, place| {
            let before = row.words[..place.start].iter().rev().take(window).take_while(is_word);
            let after = row.words[place.end..].iter().take(window).take_while(is_word);
            let place = place.start - before.count()..place.end + after.count();
            kept[place.clone()].copy_from_slice(&row.words[place]);
        });
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{corpus, spelt};
    use super::*;
    use crate::analyze::Token;

    fn sets(words: &[&[&str]]) -> Arc<PhraseSets> {
        let set = |set: &&[&str]| {
            set.iter().map(|&word| vec![Token { word: word.into(), ..Token::default() }]).collect()
        };
        Arc::new(PhraseSets::new(words.iter().map(set).collect(), Vec::new()).unwrap())
    }

    #[test]
    fn a_row_is_listed_once_for_any_phrases_of_a_set() {
        let (corpus, workers) = (corpus(&["a b a", "c", "so, b"]), Workers::unwatched(2));
        let sets = sets(&[&["a", "b"], &["x"]]);
        assert_eq!(postings(&corpus, &sets, &workers).unwrap(), [vec![0, 2], vec![]]);
        assert_eq!(first_places(&corpus, &sets, &[&[2, 0]], &workers).unwrap(), [[1..2, 0..1]]);
    }

    #[test]
    fn a_window_ends_with_its_sentence() {
        let corpus = corpus(&["Rude. Our egg, as ever, was cold", "none"]);
        let near = near(&corpus, &sets(&[&["egg"]]), 2, &Workers::unwatched(1)).unwrap();
        assert_eq!(spelt(&near), ["our egg as ever", ""]);
    }
}
