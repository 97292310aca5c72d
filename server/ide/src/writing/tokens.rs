//! What a grammar cannot tell of the text: which registers are written, what each name is, and
//! which lines are never assembled.

use std::collections::HashSet;
use std::ops::Range;

use gcnls_isa::Access;
use gcnls_object::Program;
use gcnls_syntax::Span;

use crate::navigation::Index;
use crate::navigation::index::{Occurrence, Space};
use crate::navigation::words::RegisterKind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Sgpr,
    Vgpr,
    Agpr,
    SpecialRegister,
    Inactive,
    Macro,
    Parameter,
    Function,
    Label,
    Variable,
}

#[derive(Debug)]
pub struct Token {
    /// The token's range, which is within one line.
    pub range: Range<usize>,
    pub kind: TokenKind,
    /// Whether it is a register that an instruction writes.
    pub is_written: bool,
}

/// The tokens on whole lines of one file, in order and not overlapping.
pub fn tokens(program: &Program, index: &Index, lines: Range<usize>) -> Vec<Token> {
    let plain = |range, kind| Token {
        range,
        kind,
        is_written: false,
    };
    // Of two that start together the earlier in this list stays.
    let inactive = inactive_lines(program, &lines).map(|it| plain(it, TokenKind::Inactive));
    let mut tokens = Vec::from_iter(inactive);
    let names = index.within(lines.clone()).iter();
    tokens.extend(names.map(|it| plain(it.range(), kind_of_name(index, it))));
    let numeric = starting_in(&index.numeric.all, &lines, |it| it.range.start);
    tokens.extend(numeric.map(|it| plain(it.range.clone(), TokenKind::Label)));

    let written = written_registers(program, lines.clone());
    let registers = starting_in(&index.registers, &lines, |(span, _)| span.start as usize);
    tokens.extend(registers.map(|(span, kind)| Token {
        range: span.range(),
        kind: match kind {
            RegisterKind::Scalar => TokenKind::Sgpr,
            RegisterKind::Vector => TokenKind::Vgpr,
            RegisterKind::Accumulator => TokenKind::Agpr,
            RegisterKind::Special => TokenKind::SpecialRegister,
        },
        is_written: written.contains(&(span.start as usize)),
    }));
    tokens.retain(|it| !it.range.is_empty());
    tokens.sort_by_key(|it| it.range.start);
    tokens.dedup_by(|next, kept| next.range.start < kept.range.end);
    tokens
}

fn starting_in<'a, T>(
    sorted: &'a [T],
    range: &Range<usize>,
    start: impl Fn(&T) -> usize,
) -> std::slice::Iter<'a, T> {
    let before = |offset| sorted.partition_point(|it| start(it) < offset);
    let own = sorted.get(before(range.start)..before(range.end));
    debug_assert!(own.is_some(), "the range is reversed");
    own.unwrap_or_default().iter()
}

fn kind_of_name(index: &Index, name: &Occurrence) -> TokenKind {
    match name.space {
        Space::Macro => TokenKind::Macro,
        Space::Parameter(_) => TokenKind::Parameter,
        Space::Symbol if index.functions.contains(&*name.name) => TokenKind::Function,
        Space::Symbol if index.labels.contains(&*name.name) => TokenKind::Label,
        Space::Symbol => TokenKind::Variable,
    }
}

/// The lines that are never assembled, each without the blanks around it.
fn inactive_lines(program: &Program, lines: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let file = program.file_at(lines.start);
    let later = &program.inactive[program.inactive.partition_point(|it| it.end <= lines.start)..];
    let arms = later.iter().take_while(|it| it.start < lines.end);
    arms.flat_map(move |arm| {
        let (start, end) = (arm.start.max(lines.start), arm.end.min(lines.end));
        let text = file.text.get(start - file.start..end - file.start);
        let each = text.unwrap_or_default().split(['\n', '\r']);
        each.scan(start, |next, line| {
            let first = *next + line.len() - line.trim_start().len();
            *next += line.len() + 1;
            Some(first..first + line.trim().len())
        })
    })
}

/// Where each starts: on its line, or in the call that has it as an argument.
fn written_registers(program: &Program, lines: Range<usize>) -> HashSet<usize> {
    let mut starts = HashSet::new();
    for placed in program.yields(lines).flat_map(|it| it.instructions) {
        for (_, slot, span) in placed.inst.spanned_registers() {
            if slot.access == Access::Reads && !placed.inst.form.is_spelled_vcc_result(slot) {
                continue;
            }
            let text = program.text_at(placed.origin, span);
            // A list such as `[s0, s1]` spells out several.
            let count = if text.starts_with('[') { text.len() } else { 1 };
            starts.extend((span.start..).take(count).map(|at| {
                let letter = Span::new(at, at + 1);
                program.typed(placed.origin, letter).start
            }));
        }
    }
    starts
}
