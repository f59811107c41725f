//! Two ways to take a slice apart.

/// The rows of a block in which each is its length, a tag such as its class, and then its values.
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

/// Appends the values whose flag is set.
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
