//! Holds the assembler to llvm-mc, on lines that are made from the tables.

pub mod differential;
mod oracle;
mod samples;
mod slips;
pub mod vectors;
