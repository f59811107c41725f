//! A filter with no branch on the condition, for conditions that cannot be predicted.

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
