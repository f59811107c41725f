//! Adds tables, each with its own terms and classes. Subtracting and regrouping are such sums too.

use super::PatternsView;
use super::writer::{PatternWriter, SparseTable, TERMS_PER_CHECK};
use crate::count::sums::{Cell, ClassSums};
use crate::error::Result;
use crate::runtime::workers::Workers;

const END: u32 = u32::MAX;

pub struct Addend<'a> {
    pub patterns: PatternsView<'a>,
    /// Each term's place in the sum, ascending, or -1 to leave it out. `None` keeps their places.
    pub places: Option<&'a [isize]>,
    /// Each class's position in the sum, or -1 to leave it out.
    pub classes: &'a [isize],
    /// To subtract counts that the other addends hold.
    pub negative: bool,
}

/// One addend's pattern for a term, in a linked list of those for that term.
#[derive(Clone, Copy)]
struct Link {
    addend: u32,
    pattern: u32,
    next: u32,
}

impl Addend<'_> {
    fn add_pattern(&self, pattern: usize, sums: &mut ClassSums) {
        let PatternsView { classes, df, tf, .. } = self.patterns;
        let signed = |count: u64| if self.negative { count.wrapping_neg() } else { count };
        for at in self.patterns.cells(pattern) {
            if let Ok(class) = self.classes[usize::from(classes[at])].try_into() {
                sums.add(Cell { class, df: signed(df.get(at)), tf: signed(tf.get(at)) });
            }
        }
    }
}

pub fn sum(
    addends: &[Addend],
    (n_classes, n_terms): (usize, usize),
    workers: &Workers,
) -> Result<SparseTable> {
    let mut writer = PatternWriter::new(n_terms);
    let (mut sums, mut cells) = (ClassSums::new(n_classes), Vec::new());
    // Most terms are in one addend only. For each addend's pattern, this caches 1 more than the
    // sum's pattern for such a term, or 0.
    let mut known: Vec<Vec<u32>> =
        addends.iter().map(|addend| vec![0; addend.patterns.n_patterns()]).collect();
    let (mut cursors, mut heads, mut links) = (vec![0; addends.len()], Vec::new(), Vec::new());
    for start in (0..n_terms).step_by(TERMS_PER_CHECK) {
        workers.check()?;
        heads.clear();
        heads.resize(TERMS_PER_CHECK.min(n_terms - start), END);
        links.clear();
        for (number, cursor) in cursors.iter_mut().enumerate().rev() {
            *cursor = link(&addends[number], number, *cursor, start, &mut heads, &mut links);
        }
        for &head in &heads {
            let only = links.get(head as usize).filter(|link| link.next == END);
            let known = only.map(|link| &mut known[link.addend as usize][link.pattern as usize]);
            if let Some(pattern) = known.as_ref().and_then(|known| known.checked_sub(1)) {
                writer.repeat(pattern);
                continue;
            }
            let mut next = head;
            while let Some(link) = links.get(next as usize) {
                addends[link.addend as usize].add_pattern(link.pattern as usize, &mut sums);
                next = link.next;
            }
            cells.clear();
            sums.drain(|cell| cells.extend((cell.df != 0).then_some(cell)));
            if let (Some(pattern), Some(known)) = (writer.push(&cells), known) {
                *known = pattern + 1;
            }
        }
    }
    Ok(writer.finish())
}

/// Links an addend's terms from `first` on into `heads`, the lists of the sum's terms from `start`
/// on. Returns its first term that belongs after those.
fn link(
    addend: &Addend,
    number: usize,
    first: usize,
    start: usize,
    heads: &mut [u32],
    links: &mut Vec<Link>,
) -> usize {
    let PatternsView { term_patterns, offsets, .. } = addend.patterns;
    for (term, &pattern) in term_patterns.iter().enumerate().skip(first) {
        let Ok(place) = addend.places.map_or(Ok(term), |places| places[term].try_into()) else {
            continue;
        };
        let Some(head) = heads.get_mut(place - start) else { return term };
        if offsets[pattern as usize] < offsets[pattern as usize + 1] {
            links.push(Link { addend: number as u32, pattern, next: *head });
            *head = links.len() as u32 - 1;
        }
    }
    term_patterns.len()
}
