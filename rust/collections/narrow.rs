//! Whole numbers in the narrowest type that holds them all.

#[derive(Debug, PartialEq)]
pub enum Narrow {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

/// Evaluates `$body` with `$values` as the vector inside, whatever its type. `$kind` is [`Narrow`], or
/// another enum with its four variants.
macro_rules! with_values {
    ($kind:ident, $narrow:expr, $values:ident => $body:expr) => {
        match $narrow {
            $kind::U8($values) => $body,
            $kind::U16($values) => $body,
            $kind::U32($values) => $body,
            $kind::U64($values) => $body,
        }
    };
}
#[cfg(feature = "python")]
pub(crate) use with_values;

/// A borrowed [`Narrow`], or such an array from elsewhere.
#[derive(Clone, Copy)]
pub enum NarrowSlice<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
}

impl NarrowSlice<'_> {
    #[inline(always)]
    #[allow(clippy::useless_conversion, reason = "one of the four types is already the widest")]
    pub fn get(self, at: usize) -> u64 {
        with_values!(Self, self, values => values[at].into())
    }
}

impl Default for Narrow {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl Narrow {
    /// Appends `more`, after widening the values so far if need be.
    pub fn extend(&mut self, more: &[u64]) {
        let highest = more.iter().fold(0, |highest, value| highest | value);
        loop {
            *self = match self {
                Self::U8(values) if highest > u8::MAX.into() => Self::U16(widen(values)),
                Self::U16(values) if highest > u16::MAX.into() => Self::U32(widen(values)),
                Self::U32(values) if highest > u32::MAX.into() => Self::U64(widen(values)),
                _ => break,
            }
        }
        with_values!(Self, self, values => append(values, more));
    }

    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        match self {
            Self::U8(values) if value >> 8 == 0 => values.push(value as u8),
            Self::U16(values) if value >> 16 == 0 => values.push(value as u16),
            Self::U32(values) if value >> 32 == 0 => values.push(value as u32),
            _ => self.extend(&[value]),
        }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> NarrowSlice<'_> {
        match self {
            Self::U8(values) => NarrowSlice::U8(values),
            Self::U16(values) => NarrowSlice::U16(values),
            Self::U32(values) => NarrowSlice::U32(values),
            Self::U64(values) => NarrowSlice::U64(values),
        }
    }

    pub fn memory(&self) -> usize {
        with_values!(Self, self, values => size_of_val(&values[..]))
    }
}

fn widen<T: Copy, Wide: From<T>>(values: &[T]) -> Vec<Wide> {
    values.iter().map(|&value| value.into()).collect()
}

fn append<T: Copy + 'static>(values: &mut Vec<T>, more: &[u64])
where
    u64: num_traits::AsPrimitive<T>,
{
    values.extend(more.iter().map(|&value| num_traits::AsPrimitive::as_(value)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_widen_only_as_far_as_they_must() {
        let mut narrow = Narrow::default();
        narrow.extend(&[255]);
        assert_eq!(narrow, Narrow::U8(vec![255]));
        narrow.extend(&[1 << 16]);
        assert_eq!(narrow, Narrow::U32(vec![255, 1 << 16]));
        narrow.extend(&[1, 1 << 32]);
        assert_eq!(narrow, Narrow::U64(vec![255, 1 << 16, 1, 1 << 32]));
    }
}
