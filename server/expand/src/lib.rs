//! Macros, conditions, includes and symbols: from files to a stream of statements, each with its
//! origin. Internal to gcnls.
//!
//! It knows no instruction and no section: a `Sink` takes the statements, and says where `.` is. It does
//! no I/O: files come through `Includes`. Every range is in bytes, in one space that holds all the files.

pub mod arguments;
pub mod arms;
mod budget;
mod context;
mod control;
mod expander;
mod growth;
mod macros;
mod message;
pub mod preprocess;
mod sink;
pub mod source;
pub mod suggest;
pub mod symbols;
mod syntax;

use gcnls_diagnostics::Rule;

pub use budget::EXPANSION_LIMIT;
pub use context::Context;
pub use control::Control;
pub use expander::{Expander, Expansion};
pub use growth::PushAmply;
pub use macros::MacroInfo;
pub use message::report_message;
pub use sink::{ExpandedLine, Recalled, Sink};
pub use syntax::{SYNTAX, check_syntax};

pub static RULES: &[&Rule] = &[
    &arguments::INVALID_DIRECTIVE,
    &budget::EXPANSION_LIMIT,
    &context::NOT_EVALUATED,
    &expander::INVALID_MACRO_CALL,
    &message::SOURCE_MESSAGE,
    &preprocess::PREPROCESSOR,
    &source::MISSING_INCLUDE,
    &symbols::DUPLICATE_SYMBOL,
    &symbols::INVALID_EXPRESSION,
    &symbols::UNDEFINED_SYMBOL,
    &syntax::SYNTAX,
];
