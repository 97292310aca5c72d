//! Threads for the work on large documents.
//!
//! The allocator keeps freed memory near the thread that took it. So on any thread of a pool, each
//! assembly would touch new memory, where on one thread it takes over that of the last.

use std::sync::OnceLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinHandle, spawn_blocking};

pub static ASSEMBLIES: Lane = Lane(OnceLock::new());
pub static ANALYSES: Lane = Lane(OnceLock::new());

pub struct Lane(OnceLock<Option<Runtime>>);

impl Lane {
    pub fn spawn<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let runtime = self.0.get_or_init(|| {
            let mut builder = Builder::new_current_thread();
            builder
                .max_blocking_threads(1)
                .thread_stack_size(crate::STACK_BYTES);
            crate::threads::limit()
                .is_none()
                .then(|| builder.build().ok())?
        });
        match runtime {
            Some(runtime) => runtime.spawn_blocking(job),
            None => spawn_blocking(job),
        }
    }
}
