//! Instructions that are written as numbers, such as `.long 0xbf810000`.

mod hover;
mod rewrite;
mod run;
#[cfg(test)]
mod tests;

pub(crate) use hover::hover;
pub use rewrite::rewrites;
