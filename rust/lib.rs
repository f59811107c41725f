//! The core of `sentisel_fast`: read -> analyze -> count | matrix -> linear.

#[cfg(all(feature = "python", target_os = "linux"))]
mod allocator;
pub mod analyze;
pub mod batch;
mod branchless;
pub mod count;
pub mod crew;
pub mod error;
pub mod linear;
pub mod matrix;
pub mod memory;
mod pairs;
mod placement;
#[cfg(feature = "python")]
mod python;
pub mod read;
pub mod simd;
mod slices;
pub mod sparse;
mod spool;
pub mod strings;
pub mod terms;
mod utf8;
