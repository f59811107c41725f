//! Keeps the ends of clauses, lines and fields apart, which plain word ids do not.

use std::sync::Arc;

use super::Analyzer;
use super::piece_cache::{BREAK, CLAUSE_END, FIELD_END, FIRST_WORD, LINE_END};

/// What ends just before a token. Each variant implies the earlier ones: a line's end is a clause's
/// end too.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    bytemuck::NoUninit,
    bytemuck::CheckedBitPattern,
)]
#[repr(u8)]
pub enum Boundary {
    None,
    Clause,
    Line,
    Field,
}

impl Analyzer {
    /// This analyzer, with marks among its ids that [`Analyzer::separate_boundaries`] takes out.
    pub fn marking_boundaries(&self) -> Arc<Self> {
        Arc::new(Self { boundaries: true, ..self.with_clause_ends() })
    }

    /// Splits `marked` into the plain analyzer's `ids` and the boundary before each id.
    pub fn separate_boundaries(
        &self,
        marked: &[u32],
        ids: &mut Vec<u32>,
        boundaries: &mut Vec<Boundary>,
    ) {
        // For each mark and then for any word: its boundary, and whether it takes a position.
        let mut kinds = [(Boundary::None, true); FIRST_WORD as usize + 1];
        kinds[CLAUSE_END as usize] = (Boundary::Clause, false);
        kinds[LINE_END as usize] = (Boundary::Line, self.settings.sentences);
        kinds[FIELD_END as usize] = (Boundary::Field, true);
        let starts = (ids.len(), boundaries.len());
        ids.resize(starts.0 + marked.len(), 0);
        boundaries.resize(starts.1 + marked.len() + 1, Boundary::None);
        let (new_ids, new_boundaries) = (&mut ids[starts.0..], &mut boundaries[starts.1..]);
        let mut len = 0;
        for &id in marked {
            let (boundary, stays) = kinds[id.min(FIRST_WORD) as usize];
            new_ids[len] = if id < FIRST_WORD { BREAK } else { id };
            new_boundaries[len] = boundary.max(new_boundaries[len]);
            len += usize::from(stays);
        }
        ids.truncate(starts.0 + len);
        boundaries.truncate(starts.1 + len);
    }
}
