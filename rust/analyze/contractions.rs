//! Mends the negators that another tokenizer or a lost apostrophe has split, as in `didn 't`.

use super::edits::EditLog;

const CHUNK: usize = 64;
/// In bytes: `shouldn` and a little more, for a user's own negators.
const LONGEST_VERB: usize = 16;

/// Rewrites `didn 't`, `didn ' t` and `didn t` as `didn't`, and pads it with spaces so that no
/// other word moves. `text` ends in a space.
pub fn rejoin(text: &mut [u8], is_negator: impl Fn(&str) -> bool, edits: &mut impl EditLog) {
    edits.start_step();
    for start in (0..text.len().saturating_sub(2)).step_by(CHUNK) {
        let end = text.len().min(start + CHUNK + 2);
        let chunk = &text[start..end];
        // Without a branch, so that the compiler tests a whole vector at a time.
        let triples = chunk.iter().zip(&chunk[1..]).zip(&chunk[2..]);
        if triples.fold(false, |found, ((&a, &b), &c)| found | may_be_gap(a, b, c)) {
            (start..end).for_each(|at| rejoin_at(text, at, &is_negator, edits));
        }
    }
}

/// Whether a space is followed by a lone `t` or by either apostrophe.
#[inline(always)]
fn may_be_gap(first: u8, second: u8, third: u8) -> bool {
    let lone_t = (second | 0x20 == b't') & (third < b'A');
    (first == b' ') & (lone_t | (second == b'\'') | (second == "’".as_bytes()[0]))
}

fn rejoin_at(
    text: &mut [u8],
    space: usize,
    is_negator: impl Fn(&str) -> bool,
    edits: &mut impl EditLog,
) {
    let (before, after) = text.split_at(space);
    if after[0] != b' ' {
        return;
    }
    let apostrophes = ["'", "’"].map(str::as_bytes);
    let before = apostrophes.iter().find_map(|mark| before.strip_suffix(*mark)).unwrap_or(before);
    let gaps = [" ", " '", " ' ", " ’", " ’ "];
    let Some(gap) =
        gaps.iter().find(|gap| after.strip_prefix(gap.as_bytes()).is_some_and(is_lone_t))
    else {
        return;
    };
    let letters = before.iter().rev().take(LONGEST_VERB).take_while(|b| b.is_ascii_alphabetic());
    let (verb_end, t) = (before.len(), space + gap.len());
    let verb = String::from_utf8_lossy(&before[verb_end - letters.count()..]);
    if !verb.is_empty() && is_negator(&format!("{verb}'t")) {
        let ending = [b'\'', text[t]];
        text[verb_end..=t].fill(b' ');
        text[verb_end..][..2].copy_from_slice(&ending);
        let (joined_end, end) = (verb_end + 2, t + 1);
        edits.replace(verb_end..end, verb_end..joined_end);
        edits.replace(end..end, joined_end..end);
    }
}

/// Not the `t` of "t-shirt".
fn is_lone_t(text: &[u8]) -> bool {
    matches!(text, [b't' | b'T', next, ..] if b" \t\r\n.,;:!?\")".contains(next))
}
