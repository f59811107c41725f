//! Helpers for slices and vectors.

#![allow(unsafe_code, reason = "it writes to a vector's spare capacity")]

/// The rows of a block, where each is stored as its length, a tag such as its class, and its values.
/// `[2, 7, 10, 11, 0, 8]` holds `(7, [10, 11])` and `(8, [])`.
pub fn tagged_rows(mut block: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    std::iter::from_fn(move || {
        let (&[length, tag], rest) = block.split_first_chunk()?;
        let row;
        (row, block) = rest.split_at(length as usize);
        Some((tag, row))
    })
}

/// Takes the first `len` values off `values`.
#[allow(clippy::mut_mut, reason = "the slice itself is shortened")]
pub fn front<'a, T>(values: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    values.split_off_mut(..len).expect("the parts add up to the whole")
}

/// For each of `len` items, 1 more than its position in `chosen`, or 0 if it is not there.
pub fn places(chosen: &[isize], len: usize) -> Vec<u32> {
    let mut places = vec![0; len];
    chosen.iter().zip(1..).for_each(|(&item, place)| places[item as usize] = place);
    places
}

/// Appends the values whose flag is set. It has no branch, for flags that cannot be predicted.
#[inline(always)]
pub fn extend_if<T: Copy>(out: &mut Vec<T>, values: impl ExactSizeIterator<Item = (T, bool)>) {
    out.reserve(values.len());
    let (room, mut kept) = (out.spare_capacity_mut(), 0);
    for (value, keep) in values {
        room[kept].write(value);
        kept += usize::from(keep);
    }
    // SAFETY: `kept` only moves past a value that has just been written.
    unsafe { out.set_len(out.len() + kept) };
}
