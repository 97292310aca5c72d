//! The assembler: symbols, operand matching, target rules and encoding. Internal to gcnls.

mod finding;

pub use finding::{Edit, Example, Finding, Fix, Rule, Severity};
