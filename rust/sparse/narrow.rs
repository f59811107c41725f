//! Lists of whole numbers in the narrowest type that holds them.

#[derive(Clone, Copy)]
pub enum NarrowSlice<'a> {
    U8(&'a [u8]),
    U16(&'a [u16]),
    U32(&'a [u32]),
    U64(&'a [u64]),
}

impl NarrowSlice<'_> {
    #[inline(always)]
    pub fn get(self, at: usize) -> u64 {
        match self {
            Self::U8(values) => values[at].into(),
            Self::U16(values) => values[at].into(),
            Self::U32(values) => values[at].into(),
            Self::U64(values) => values[at],
        }
    }
}

/// Widens itself when it is given a value that it cannot hold.
pub enum NarrowVec {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
    U64(Vec<u64>),
}

impl Default for NarrowVec {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl NarrowVec {
    #[inline(always)]
    pub fn as_slice(&self) -> NarrowSlice<'_> {
        match self {
            Self::U8(values) => NarrowSlice::U8(values),
            Self::U16(values) => NarrowSlice::U16(values),
            Self::U32(values) => NarrowSlice::U32(values),
            Self::U64(values) => NarrowSlice::U64(values),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, value: u64) {
        loop {
            match self {
                Self::U8(values) if value >> 8 == 0 => return values.push(value as u8),
                Self::U16(values) if value >> 16 == 0 => return values.push(value as u16),
                Self::U32(values) if value >> 32 == 0 => return values.push(value as u32),
                Self::U64(values) => return values.push(value),
                _ => self.widen(),
            }
        }
    }

    #[cold]
    fn widen(&mut self) {
        *self = match std::mem::take(self) {
            Self::U8(values) => Self::U16(values.into_iter().map(u16::from).collect()),
            Self::U16(values) => Self::U32(values.into_iter().map(u32::from).collect()),
            Self::U32(values) => Self::U64(values.into_iter().map(u64::from).collect()),
            widest @ Self::U64(_) => widest,
        }
    }
}
