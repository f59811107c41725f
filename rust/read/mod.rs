//! Review files to batches. Readers know no tokens.
