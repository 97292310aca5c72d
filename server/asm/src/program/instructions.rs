//! Puts each assembled instruction in its section.

use gcnls_syntax::{
    Expr, Instruction, Line, Operand, OperandKind, Register, RegisterIndex, RegisterPrefix, Span,
    SyntaxError,
};

use super::PlacedInstruction;
use super::builtin::{NEXT_FREE_SGPR, NEXT_FREE_VGPR};
use super::directives::S_NOP;
use super::fixups::Use;
use super::matching::{is_about_mnemonic, no_target};
use super::pass::{Checked, Pass, check_syntax};
use super::symbols::Scope;
use super::term::Term;
use crate::{Finding, Fixup, FixupKind, Severity};

impl Pass<'_> {
    pub fn instruction(&mut self, line: &Line, instruction: &Instruction) -> Checked {
        self.abandon_kernel();
        let scope = self.symbols.scope(line, Some(self.sections.here()));
        let Some(matcher) = &mut self.matcher else {
            return Ok(());
        };
        let outcome = matcher.assemble(line.text, instruction, &scope);
        let (target, guessing) = (matcher.target, matcher.is_guessing());
        if !std::mem::replace(&mut self.seen_instruction, true) && guessing {
            self.report(no_target(instruction.mnemonic.span));
        }

        let bad_mnemonic = outcome.findings.iter().any(is_about_mnemonic);
        if bad_mnemonic && self.skipper.unseen_macros {
            self.skip(instruction.mnemonic);
            return Ok(());
        }
        // A character that cuts the mnemonic short is the real fault.
        let cut_short = |error: &SyntaxError| error.span.start == instruction.mnemonic.span.end;
        if !bad_mnemonic || line.error.as_deref().is_some_and(cut_short) {
            check_syntax(line)?;
        }
        let failed = outcome
            .findings
            .iter()
            .any(|finding| finding.severity == Severity::Error);
        for finding in outcome.findings {
            self.report(self.with_suggestion(line, instruction, finding));
        }
        if self.counts_registers {
            self.count_registers(line, &instruction.operands);
        }
        let Some(assembled) = outcome.assembled else {
            if !failed {
                self.sections.gap();
            }
            return Ok(());
        };

        let mut placed = PlacedInstruction {
            range: self.origin.range(instruction.span),
            offset: self.sections.here().offset,
            target,
            bytes: smallvec::SmallVec::from_slice(assembled.bytes()),
        };
        if let Some(fixup) = &assembled.fixup {
            self.defer_fixup(line, instruction, fixup, &mut placed)?;
        }
        self.sections.emit(&placed.bytes, 1);
        self.instructions.push(placed);
        Ok(())
    }

    /// An operand that is refused for a name without a value most often has a misspelt one.
    fn with_suggestion(&self, line: &Line, instruction: &Instruction, finding: Finding) -> Finding {
        let expr = expr_within(&instruction.operands, finding.span);
        let term = expr.and_then(|expr| Term::of(expr, &self.scope(line)).ok());
        let mut first = None;
        if let Some(term) = &term
            && finding.fix.is_none()
        {
            term.each_later(false, &mut |name, span, _| {
                first = first.or(Some((name, span)))
            });
        }
        let Some((name, span)) = first else {
            return finding;
        };
        let is_operand = instruction
            .operands
            .iter()
            .any(|operand| operand.span == span);
        self.suggest_symbol(finding, name, span, is_operand)
    }

    fn defer_fixup(
        &mut self,
        line: &Line,
        instruction: &Instruction,
        fixup: &Fixup,
        placed: &mut PlacedInstruction,
    ) -> Checked {
        let Some(expr) = expr_within(&instruction.operands, fixup.span) else {
            return Ok(());
        };
        let term = Term::of(expr, &self.scope(line))?;
        let (instruction, offset) = (self.instructions.len(), usize::from(fixup.offset));
        let usage = match fixup.kind {
            FixupKind::Branch => {
                let padded = self.guess(expr.span) != 0;
                if padded {
                    placed.bytes.extend_from_slice(&S_NOP);
                }
                Use::Branch {
                    instruction,
                    offset,
                    padded,
                }
            }
            FixupKind::Literal32 => Use::Literal {
                instruction,
                offset,
                size: 4,
            },
            FixupKind::Literal64 => Use::Literal {
                instruction,
                offset,
                size: 8,
            },
        };
        self.defer(term, expr.span, usage);
        Ok(())
    }

    /// Raises `.amdgcn.next_free_vgpr` and `.amdgcn.next_free_sgpr` past the registers named.
    fn count_registers(&mut self, line: &Line, operands: &[Operand]) {
        for operand in operands {
            let OperandKind::Register(register) = &operand.kind else {
                self.count_registers(line, inner_operands(operand));
                continue;
            };
            let counter = match register.prefix {
                RegisterPrefix::V => NEXT_FREE_VGPR,
                RegisterPrefix::S => NEXT_FREE_SGPR,
                RegisterPrefix::A | RegisterPrefix::Ttmp => continue,
            };
            let moment = line.start + line.text.len();
            let scope = self.scope(line);
            let last = match &register.index {
                RegisterIndex::Number(number) => Some(i64::from(*number)),
                RegisterIndex::Range(first, last) => {
                    Term::of(last.as_ref().unwrap_or(first), &scope)
                        .ok()
                        .and_then(|term| term.constant())
                }
            };
            match (
                Scope { moment, ..scope }
                    .term(counter, operand.span)
                    .constant(),
                last,
            ) {
                (Some(count), Some(last)) if last >= count => {
                    self.symbols
                        .assume(counter, Term::Constant(last.saturating_add(1)), moment);
                }
                (Some(_), None) => self.symbols.assume(counter, Term::Unknown, moment),
                _ => {}
            }
        }
    }
}

fn inner_operands<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match &operand.kind {
        OperandKind::Negate(inner) | OperandKind::Bars(inner) | OperandKind::Named(_, inner) => {
            std::slice::from_ref(inner)
        }
        OperandKind::List(items) | OperandKind::Call(_, items) | OperandKind::Fields(items) => {
            items
        }
        _ => &[],
    }
}

/// The first expression that lies within `span`.
fn expr_within<'o, 'a>(operands: &'o [Operand<'a>], span: Span) -> Option<&'o Expr<'a>> {
    let within = |expr: &&Expr| span.to(expr.span) == span;
    operands.iter().find_map(|operand| match &operand.kind {
        OperandKind::Expr(expr) => Some(expr).filter(within),
        OperandKind::Register(Register {
            index: RegisterIndex::Range(first, last),
            ..
        }) => std::iter::once(&**first)
            .chain(last.as_deref())
            .find(within),
        _ => expr_within(inner_operands(operand), span),
    })
}
