//! Ways to do the work on a line only once, or on another core. None changes a result.
//!
//! An instruction's bits depend only on its text, the target and the values of the names in it, and
//! all three are compared before a result is used. Only lines without a finding are kept.

mod ahead;
mod assignments;
mod cache;
mod clean;
mod lookup;
mod shared;

pub use cache::Cache;
pub use clean::Encoded;
pub use lookup::Reuse;
