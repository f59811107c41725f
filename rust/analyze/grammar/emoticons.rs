//! Faces made of punctuation, and the sentiment of each.

const POSITIVE: &str = "EMO_POS";
const NEGATIVE: &str = "EMO_NEG";
const NEUTRAL: &str = "EMO_NEUTRAL";

const FIXED: [(&[u8], &str); 7] = [
    (b"<3", POSITIVE),
    (b"</3", NEGATIVE),
    (b"^^", POSITIVE),
    (b"^_^", POSITIVE),
    (b"^-^", POSITIVE),
    (b"-_-", NEGATIVE),
    (b">_<", NEGATIVE),
];

/// The length and label of the run of brackets that `text` starts with, if it has two or more.
pub fn bracket_run(text: &[u8]) -> Option<(usize, &'static str)> {
    let label = match text {
        [b')', b')', ..] => POSITIVE,
        [b'(', b'(', ..] => NEGATIVE,
        _ => return None,
    };
    Some((text.iter().take_while(|&&byte| byte == text[0]).count(), label))
}

/// The end of the emoticon whose mouth starts at `mouth`, or 0 if there is none.
pub fn end_of_mouth(text: &[u8], mouth: usize) -> usize {
    // The eyes, a tear and a nose take three bytes at most.
    let eyes = (mouth.saturating_sub(3)..mouth).rfind(|&at| !matches!(text[at], b'\'' | b'-'));
    eyes.and_then(|at| Some(at + find(text, at)?.0)).filter(|&end| end > mouth).unwrap_or(0)
}

/// The length and label of the emoticon that starts at `at`.
pub fn find(text: &[u8], at: usize) -> Option<(usize, &'static str)> {
    let rest = &text[at..];
    let after_word = at > 0 && text[at - 1].is_ascii_alphanumeric();
    let stands_free = |length: usize| !rest.get(length).is_some_and(u8::is_ascii_alphanumeric);
    if !matches!(rest[0], b':' | b';' | b'=') {
        let (face, label) = FIXED.iter().find(|(face, _)| rest.starts_with(face))?;
        // In "2<3" and "a-_-b" the marks belong to their neighbours.
        let free = stands_free(face.len()) && (!after_word || rest[0] == b'^');
        return free.then_some((face.len(), label));
    }
    let mut mouth_at = 1;
    for feature in [b'\'', b'-'] {
        mouth_at += usize::from(rest.get(mouth_at) == Some(&feature));
    }
    // Checked before its run is measured, or a row of colons would take quadratic time.
    let mouth = *rest.get(mouth_at).filter(|mouth| b")(][dDpP/\\*|oO".contains(mouth))?;
    let length = mouth_at + rest[mouth_at..].iter().take_while(|&&byte| byte == mouth).count();
    let repeated = length > mouth_at + 1;
    let label = match mouth.to_ascii_lowercase() {
        b')' => return Some((length, POSITIVE)),
        b'(' => NEGATIVE,
        // "x=p" is an equation and "wait;d" a typo, but "great:D" is a face.
        _ if after_word && rest[0] != b':' => return None,
        b']' | b'd' | b'p' => POSITIVE,
        b'[' => NEGATIVE,
        // Not the "://" of a link, nor the ":**" of bold text.
        b'/' | b'\\' if !repeated => NEGATIVE,
        b'*' if !repeated => POSITIVE,
        b'|' | b'o' => NEUTRAL,
        _ => return None,
    };
    // "note:(see" and "size:Petite" only look like faces.
    stands_free(length).then_some((length, label))
}
