//! Estimates how many texts are distinct, in fixed memory, from the least of their hashes.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Up to this many texts are counted, and above it the error is about 1%.
const HASHES: usize = 8192;
/// Of a long text, this much of its start, its middle and its end is hashed.
const PIECE: usize = 80;

pub struct DistinctTexts {
    least: Vec<u64>,
    /// No hash from here on is among the least.
    bound: u64,
}

impl Default for DistinctTexts {
    fn default() -> Self {
        Self { least: Vec::new(), bound: u64::MAX }
    }
}

/// Hashes only pieces of a long text. All of every text would slow a pass by several percent, for
/// one line of its summary.
pub(super) fn fingerprint(text: &[u8]) -> u64 {
    if text.len() <= 3 * PIECE {
        return xxh3_64_with_seed(text, 0);
    }
    let starts = [0, (text.len() - PIECE) / 2, text.len() - PIECE];
    let hash = |seed, start: usize| xxh3_64_with_seed(&text[start..start + PIECE], seed);
    starts.into_iter().fold(text.len() as u64, hash)
}

impl DistinctTexts {
    #[inline]
    pub(super) fn add(&mut self, fingerprint: u64) {
        if fingerprint < self.bound {
            self.least.push(fingerprint);
            if self.least.len() == 2 * HASHES {
                self.compact();
            }
        }
    }

    pub fn estimate(&mut self) -> f64 {
        self.compact();
        match self.least.len() {
            HASHES => (HASHES - 1) as f64 * (u64::MAX as f64 / self.bound as f64),
            fewer => fewer as f64,
        }
    }

    fn compact(&mut self) {
        self.least.sort_unstable();
        self.least.dedup();
        self.least.truncate(HASHES);
        self.bound = self.least.get(HASHES - 1).copied().unwrap_or(u64::MAX);
    }
}
