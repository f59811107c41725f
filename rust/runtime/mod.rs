//! What the machine gives a call: threads, memory, disk and vector instructions.

#[cfg(all(feature = "python", target_os = "linux"))]
mod allocator;
pub mod memory;
mod placement;
pub mod simd;
pub(crate) mod spill;
pub mod workers;
