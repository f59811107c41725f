//! Gets a new thread onto another core at once.
//!
//! Linux may queue a new thread behind its parent and move it only at a later tick, milliseconds
//! on. Most of our steps are over by then, and would have run on one core.

/// The core that this thread is on, where the system tells.
pub fn current_core() -> Option<usize> {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no arguments and only reads.
    return usize::try_from(unsafe { libc::sched_getcpu() }).ok();
    #[cfg(not(target_os = "linux"))]
    None
}

/// Moves this thread to another of its allowed cores, and leaves it free to use them all again.
pub fn leave_core() {
    #[cfg(target_os = "linux")]
    if let Some(core) = current_core().filter(|&core| core < libc::CPU_SETSIZE as usize) {
        let size = size_of::<libc::cpu_set_t>();
        // SAFETY: zeros are an empty set, the size is the set's, and a failed call changes nothing.
        unsafe {
            let mut allowed = std::mem::zeroed();
            if libc::sched_getaffinity(0, size, &raw mut allowed) == 0 {
                let mut others = allowed;
                libc::CPU_CLR(core, &mut others);
                libc::sched_setaffinity(0, size, &raw const others);
                libc::sched_setaffinity(0, size, &raw const allowed);
            }
        }
    }
}
