//! Where a phrase occurs among the ids of a document, and the windows around it.

use std::ops::Range;

use super::piece_cache::BREAK;

/// The ids of a phrase's tokens. A [`BREAK`] among them lets a sentence end there.
pub struct Phrase(pub(super) Vec<u32>);

impl Phrase {
    /// The positions in `ids` of each occurrence, overlapping ones too.
    pub fn occurrences<'a>(&'a self, ids: &'a [u32]) -> impl Iterator<Item = Range<usize>> + 'a {
        // Most documents lack one of the words, and `contains` tests a vector at a time.
        let has_words = self.0.iter().all(|id| *id == BREAK || ids.contains(id));
        let starts = if has_words { 0..ids.len() } else { 0..0 };
        starts.filter_map(|start| Some(start..self.end_if_at(ids, start)?))
    }

    fn end_if_at(&self, ids: &[u32], start: usize) -> Option<usize> {
        self.0.iter().try_fold(start, |at, &wanted| match wanted {
            BREAK => Some(at + ids[at..].iter().take_while(|&&id| id == BREAK).count()),
            _ => (ids.get(at) == Some(&wanted)).then_some(at + 1),
        })
    }

    /// The stretches of `ids` within `reach` tokens of an occurrence. Those that touch are one.
    pub(super) fn windows(&self, ids: &[u32], reach: usize) -> Windows {
        let mut occurrences = self.occurrences(ids).peekable();
        if occurrences.peek().is_none() {
            return Windows(Vec::new());
        }
        let tokens: Vec<usize> = (0..ids.len()).filter(|&at| ids[at] != BREAK).collect();
        let tokens_before = |position| tokens.partition_point(|&at| at < position);
        let mut windows: Vec<Range<usize>> = Vec::new();
        for occurrence in occurrences {
            let start = tokens_before(occurrence.start).saturating_sub(reach);
            let end = tokens_before(occurrence.end).saturating_add(reach).min(tokens.len());
            match windows.last_mut() {
                Some(last) if start <= last.end => last.end = end,
                _ => windows.push(start..end),
            }
        }
        Windows(windows.iter().map(|of| tokens[of.start]..tokens[of.end - 1] + 1).collect())
    }
}

/// Ascending ranges of positions, with at least one position between two of them.
pub(super) struct Windows(Vec<Range<usize>>);

impl Windows {
    /// Keeps the `items` in the windows, with a `gap` between each window and the next.
    pub fn keep<T: Copy>(&self, items: &mut Vec<T>, gap: T) {
        let mut kept = 0;
        for window in &self.0 {
            if kept > 0 {
                items[kept] = gap;
                kept += 1;
            }
            items.copy_within(window.clone(), kept);
            kept += window.len();
        }
        items.truncate(kept);
    }
}
