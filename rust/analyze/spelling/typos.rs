//! How likely a writer of English is to type one word for another.
//!
//! A cost is minus the base-10 logarithm of a chance, so costs add up. They were fitted to correct
//! most of Wikipedia's list of common misspellings and few of the names in reviews.

const DOUBLING: f32 = 1.5;
const SWAP: f32 = 1.5;
const OMISSION: f32 = 2.25;
const LIKE_SOUND: f32 = 2.5;
const OTHER_VOWEL: f32 = 3.25;
const EXTRA_VOWEL: f32 = 3.75;
const EXTRA_CONSONANT: f32 = 4.25;
const OTHER_LETTER: f32 = 5.0;
/// Added when the words start differently, which typos seldom do.
const FIRST_LETTER: f32 = 1.0;
pub const CHEAPEST_TYPO: f32 = DOUBLING.min(SWAP);

/// The cost of `word` being meant as written, although no list has it. Short strings are often
/// names or abbreviations, and there are ten times as many to choose from with each letter.
pub fn unlisted_cost(word: &str) -> f32 {
    2.5 + word.len() as f32
}

/// A quick lower bound on [`typo_cost`] for words that are `edits` apart: a letter that only one
/// of them has takes a slip that is dearer than the cheapest.
pub fn least_typo_cost(typed: &[u8], meant: &[u8], edits: usize) -> f32 {
    let letters = |word: &[u8]| word.iter().fold(0_u32, |all, letter| all | 1 << (letter % 32));
    let dearer = |letters: u32, cost: f32| letters.count_ones() as f32 * (cost - CHEAPEST_TYPO);
    let (ours, theirs) = (letters(typed), letters(meant));
    let extra = ours & !theirs;
    let (vowels, like_c) = (letters(b"aeiouy"), letters(b"ckqsz"));
    let for_extra = dearer(extra & vowels, OTHER_VOWEL)
        + dearer(extra & like_c, LIKE_SOUND)
        + dearer(extra & !(vowels | like_c), EXTRA_CONSONANT);
    let first_letter = if typed.first() == meant.first() { 0.0 } else { FIRST_LETTER };
    edits as f32 * CHEAPEST_TYPO + for_extra.max(dearer(theirs & !ours, OMISSION)) + first_letter
}

/// The cost of the cheapest slips that turn `meant` into `typed`: a weighted edit distance.
pub fn typo_cost(typed: &[u8], meant: &[u8]) -> f32 {
    let first_letter = if typed.first() == meant.first() { 0.0 } else { FIRST_LETTER };
    // Equal letters cost nothing. Two of them stay on each side, to tell whether a slip doubles one.
    let start = typed.iter().zip(meant).take_while(|(a, b)| a == b).count().saturating_sub(2);
    let (typed, meant) = (&typed[start..], &meant[start..]);
    let end = typed.iter().rev().zip(meant.iter().rev()).take_while(|(a, b)| a == b).count();
    let end = end.saturating_sub(2);
    let (typed, meant) = (&typed[..typed.len() - end], &meant[..meant.len() - end]);
    let width = meant.len() + 1;
    // At `i * width + j`, the cost of typing `typed[..i]` for `meant[..j]`.
    let mut costs = vec![0.0; (typed.len() + 1) * width];
    for (i, j) in (0..=typed.len()).flat_map(|i| (0..width).map(move |j| (i, j))).skip(1) {
        let (at, typed, meant) = (i * width + j, &typed[..i], &meant[..j]);
        let mut best = f32::INFINITY;
        if let [.., last] = *typed {
            let extra = if is_vowel(last) { EXTRA_VOWEL } else { EXTRA_CONSONANT };
            best = costs[at - width] + if ends_doubled(typed) { DOUBLING } else { extra };
        }
        if !meant.is_empty() {
            best = best.min(costs[at - 1] + if ends_doubled(meant) { DOUBLING } else { OMISSION });
        }
        if let ([.., a], [.., b]) = (typed, meant) {
            best = best.min(costs[at - width - 1] + substitution(*a, *b));
        }
        if matches!((typed, meant), ([.., a, b], [.., c, d]) if a == d && b == c) {
            best = best.min(costs[at - 2 * width - 2] + SWAP);
        }
        costs[at] = best;
    }
    costs[costs.len() - 1] + first_letter
}

fn substitution(a: u8, b: u8) -> f32 {
    let sounds_like_c = |letter| matches!(letter, b'c' | b'k' | b'q' | b's' | b'z');
    if a == b {
        0.0
    } else if is_vowel(a) && is_vowel(b) {
        OTHER_VOWEL
    } else if sounds_like_c(a) && sounds_like_c(b) {
        LIKE_SOUND
    } else {
        OTHER_LETTER
    }
}

fn is_vowel(letter: u8) -> bool {
    matches!(letter, b'a' | b'e' | b'i' | b'o' | b'u' | b'y')
}

fn ends_doubled(word: &[u8]) -> bool {
    matches!(word, [.., a, b] if a == b)
}
