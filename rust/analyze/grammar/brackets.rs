//! Faces without eyes, as in Russian `так)))`: two or more brackets in a row that match no other.
//!
//! Matching needs the whole document, but a piece is split by itself. So the brackets that do match
//! are overwritten with spaces first, and any run that a piece still holds is a face.

use memchr::{memchr2_iter, memchr3};

use super::emoticons;
use crate::batch::FIELD_BREAK;

/// Blanks each pair of brackets within a field, if the document has a run that might be a face.
/// Doing it again, to any part of the result, changes nothing.
pub fn blank_pairs(document: &mut [u8]) {
    let is_doubled = |at: usize| document.get(at + 1) == Some(&document[at]);
    if !memchr2_iter(b'(', b')', document).any(is_doubled) {
        return;
    }
    let (mut open, mut at, mut face_end) = (Vec::new(), 0, 0);
    while let Some(gap) = memchr3(b'(', b')', FIELD_BREAK[1], &document[at..]) {
        at += gap;
        face_end = face_end.max(emoticons::end_of_mouth(document, at));
        let is_mouth = at < face_end;
        match document[at] {
            b'(' => open.extend((!is_mouth).then_some(at as u32)),
            // A smile may close a bracket too, as in "(nice :)".
            b')' => {
                if let Some(opener) = open.pop() {
                    document[opener as usize] = b' ';
                    document[at] = if is_mouth { b')' } else { b' ' };
                }
            }
            _ => open.clear(),
        }
        at += 1;
    }
}
