//! The disassembler: bytes to text that assembles back to them. Internal to gcnls; no I/O.

mod digits;
mod instruction;

pub use instruction::{Decoded, Decoder, Hole, HoleKind, decode, field_names};
