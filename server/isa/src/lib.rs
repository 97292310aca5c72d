//! Processors, registers and instruction tables. Internal to gcnls; knows no source text.
//!
//! The tables in `data/` are embedded as text. A part is parsed when it is first asked for, so a
//! run pays only for the mnemonics that it meets.

pub mod bit_field;
mod class;
pub mod constant;
mod effect;
mod field;
mod form;
pub mod inst;
mod latency;
mod layout;
mod manual;
mod matrix;
mod matrix_layout;
mod mnemonic;
mod names;
mod older;
mod operation;
mod processor;
mod processor_set;
mod quirk;
mod register;
mod release;
mod signature;
mod table;
mod target;

pub use class::{Accepts, Class, InlineKind, SourceModifiers};
pub use constant::Encoding;
pub use effect::Effect;
pub use field::{Field, Mark, Run, Words};
pub use form::{Form, Format, Implicit, Suffix, Trait};
pub use inst::Inst;
pub use layout::Layout;
pub use manual::Description;
pub use matrix::Matrix;
pub use matrix_layout::{MatrixLayout, Part, Place};
pub use mnemonic::{Alias, Mnemonic};
pub use names::{Group, NamedValue};
pub use operation::{Assignment, Expression, Operand, Operation, Operator, Type};
pub use processor::{Feature, Processor};
pub use processor_set::{ProcessorSet, describe_processors};
pub use quirk::Quirk;
pub use register::{Bank, Half, Register, Special};
pub use release::{Release, describe_releases};
pub use signature::{Access, Role, Slot, Syntax, ValueType, Wrapper, prepare_forms};
pub use target::{Availability, Target, TargetError, Wave};
