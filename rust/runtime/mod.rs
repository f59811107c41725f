//! What the machine gives a call: threads, memory, disk and vector instructions.

#[cfg(all(any(feature = "python", test), target_os = "linux"))]
mod allocator;
pub mod memory;
pub(crate) mod scatter;
pub mod simd;
pub(crate) mod spill;
pub mod workers;

/// Gives the memory that a call has freed back to the system.
pub fn trim_memory() {
    #[cfg(all(any(feature = "python", test), target_os = "linux"))]
    allocator::trim(false);
}

/// Also gives back the free parts of huge pages that are still in use, which makes those slower.
fn trim_memory_fully() {
    #[cfg(all(any(feature = "python", test), target_os = "linux"))]
    allocator::trim(true);
}
