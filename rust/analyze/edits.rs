//! What the steps that rewrite a text have replaced, so that a range can be traced back.

use std::ops::Range;

/// Told of each change that a step makes. `()` keeps nothing, and costs nothing.
pub trait EditLog {
    /// Starts a step, which reads what the step before it wrote.
    fn start_step(&mut self) {}

    /// The step wrote the bytes `new` in place of the bytes `old`. Edits come in text order.
    fn replace(&mut self, _old: Range<usize>, _new: Range<usize>) {}
}

impl EditLog for () {}

struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

/// The edits of each step. The bytes between two edits were copied.
#[derive(Default)]
pub struct Edits(Vec<Vec<Edit>>);

impl EditLog for Edits {
    fn start_step(&mut self) {
        self.0.push(Vec::new());
    }

    fn replace(&mut self, old: Range<usize>, new: Range<usize>) {
        self.0.last_mut().expect("a step was started").push(Edit { old, new });
    }
}

impl Edits {
    /// What `range` of the last step's text was made from. Part of an edit stands for all of it.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let undo = |range: Range<usize>, edits: &Vec<Edit>| {
            old_start(edits, range.start)..old_end(edits, range.end)
        };
        self.0.iter().rev().fold(range, undo)
    }
}

fn old_start(edits: &[Edit], at: usize) -> usize {
    match edits[..edits.partition_point(|edit| edit.new.start <= at)].last() {
        Some(edit) if at < edit.new.end => edit.old.start,
        Some(edit) => edit.old.end + (at - edit.new.end),
        None => at,
    }
}

fn old_end(edits: &[Edit], at: usize) -> usize {
    let last = edits[..edits.partition_point(|edit| edit.new.start < at)].last();
    last.map_or(at, |edit| edit.old.end + at.saturating_sub(edit.new.end))
}
