//! How many threads may work, under a cap on address space such as `ulimit -v`.

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// `None` without a cap.
#[cfg(unix)]
pub fn limit() -> Option<usize> {
    use rustix::process::{Resource, getrlimit};
    /// A stack, the 64 MiB that glibc reserves for each thread, and room to work.
    const BYTES_PER_THREAD: u64 = 256 << 20;
    let cap = getrlimit(Resource::As).current?;
    Some(usize::try_from(cap / BYTES_PER_THREAD).ok()?.max(1))
}

#[cfg(not(unix))]
pub fn limit() -> Option<usize> {
    None
}

/// A thread for each core, if there is room.
pub fn pool() -> Result<ThreadPool, ThreadPoolBuildError> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let builder = ThreadPoolBuilder::new().stack_size(crate::STACK_BYTES);
    match limit() {
        Some(limit) => builder.num_threads(limit.min(cores())).build(),
        None => builder.build(),
    }
}
