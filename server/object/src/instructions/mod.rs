//! Puts each assembled instruction in its section.

mod counters;

use gcnls_diagnostics::{Checked, Code, Finding, Severity};
use gcnls_encode::syntax::is_keyword;
use gcnls_encode::{Fixup, FixupKind, Outcome, Symbols, Value, without_guesses};
use gcnls_expand::arguments::invalid;
use gcnls_expand::symbols::{Scope, Term};
use gcnls_expand::{PushAmply, check_syntax, suggest};
use gcnls_isa::Target;
use gcnls_syntax::{
    Expr, Instruction, Line, Operand, OperandKind, Register, RegisterIndex, Span, SyntaxError,
};

use crate::layout::{Emitter, S_NOP, Use};
use crate::matching::{Matcher, is_about_mnemonic, no_target};
use crate::placed::PlacedInstruction;
use crate::reuse::Encoded;
use counters::{Counted, count_bound_registers, count_registers};

pub use counters::COUNTERS;

pub struct Instructions<'a> {
    /// Those that assembled, in the order of evaluation.
    pub placed: Vec<PlacedInstruction>,
    matcher: Option<Matcher<'a>>,
    /// Whether the source reads the symbols that count registers.
    counts_registers: bool,
    explains_every_line: bool,
    has_seen_any: bool,
}

impl<'a> Instructions<'a> {
    pub fn new(
        matcher: Option<Matcher<'a>>,
        counts_registers: bool,
        explains_every_line: bool,
    ) -> Self {
        Instructions {
            placed: Vec::new(),
            matcher,
            counts_registers,
            explains_every_line,
            has_seen_any: false,
        }
    }

    /// Those with errors count too.
    pub fn has_seen_any(&self) -> bool {
        self.has_seen_any
    }

    /// `None` before the first instruction, which may have to say that the processor is not known.
    pub fn settled_target(&self) -> Option<Target> {
        let matcher = self.matcher.as_ref().filter(|_| self.has_seen_any);
        matcher.map(|it| it.target)
    }

    /// For an instruction that may or may not be assembled.
    pub fn forget_register_counts(&self, out: &mut Emitter) {
        if self.counts_registers {
            counters::forget_register_counts(out);
        }
    }

    pub fn assemble(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        instruction: &Instruction,
    ) -> Checked {
        let (version, mut rises) = (out.cx.symbols.version, Vec::new());
        if self.counts_registers {
            count_registers(out, &instruction.operands, &mut rises);
        }
        let scope = Counted {
            before: out.cx.symbols.scope(version, Some(out.here())),
            rises: &rises,
        };
        let is_guess_wasted = out.cx.macros.has_unseen() || !out.cx.may_guess_at_words();
        let unknown = is_guess_wasted.then(|| without_guesses(instruction.mnemonic));
        let Some(matcher) = &mut self.matcher else {
            return Ok(());
        };
        let outcome = match unknown.flatten() {
            Some(finding) => Outcome {
                assembled: None,
                findings: vec![finding],
            },
            None => matcher.assemble(line.text, instruction, &scope),
        };
        let (target, guessing) = (matcher.target, matcher.is_guessing());
        if !std::mem::replace(&mut self.has_seen_any, true) && guessing {
            out.cx.report(no_target(instruction.mnemonic.span));
        }

        let bad_mnemonic = outcome.findings.iter().any(is_about_mnemonic);
        if bad_mnemonic && out.cx.macros.has_unseen() {
            out.cx.skip(instruction.mnemonic);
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
            self.report_on_instruction(out, line, instruction, finding);
        }
        let Some(assembled) = outcome.assembled else {
            if !failed {
                out.sections.gap();
            }
            out.sections.interrupt();
            return Ok(());
        };

        if out.sections.traits().is_zeros && !out.cx.symbols.has_skips() {
            let message = "this section can hold only zeros; put `.text` before the code";
            return invalid(instruction.mnemonic.span, message);
        }
        let encoded = Encoded::of(instruction, assembled);
        let expr = encoded
            .fixup
            .and_then(|it| expr_within(&instruction.operands, it.span));
        let awaited = match expr {
            Some(expr) => Some((Term::of(expr, &out.scope())?, expr.span)),
            None => None,
        };
        self.place(out, encoded, awaited, target);
        Ok(())
    }

    /// For one from the cache. `code` is its line.
    pub fn place_known(&mut self, out: &mut Emitter, encoded: Encoded, code: &str, target: Target) {
        let overflowed = out.sections.has_overflowed();
        if self.counts_registers {
            count_bound_registers(out, &encoded.inst);
        }
        let term = |span: Span| (out.scope().term(span.of(code), span), span);
        let (awaited, name) = (encoded.fixup.map(|it| term(it.span)), encoded.mnemonic);
        self.place(out, encoded, awaited, target);
        if out.sections.has_overflowed() && !overflowed {
            out.report_overflow(name);
        }
    }

    /// `awaited` is the expression of its fixup.
    fn place(
        &mut self,
        out: &mut Emitter,
        encoded: Encoded,
        awaited: Option<(Term, Span)>,
        target: Target,
    ) {
        let here = out.here();
        let mut placed = PlacedInstruction {
            range: out.cx.frames.outermost(out.cx.origin, encoded.span),
            origin: out.cx.origin,
            span: encoded.span,
            offset: here.offset,
            target,
            stretch: here.address().stretch,
            jump: None,
            mnemonic: encoded.mnemonic,
            bytes: encoded.bytes,
            inst: encoded.inst,
        };
        if let Some((fixup, (term, span))) = encoded.fixup.zip(awaited) {
            self.defer_fixup(out, &fixup, term, span, &mut placed);
        }
        out.sections.emit_code(&placed.bytes, 1);
        self.placed.push_amply(placed);
    }

    /// An operand that is refused for a name without a value has a misspelt one, or one that only
    /// the build defines.
    fn report_on_instruction(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        instruction: &Instruction,
        mut finding: Finding,
    ) {
        if finding.rule.code == Code::UnknownInstruction {
            out.cx.note_unknown_word();
        }
        if finding.fix.is_some() {
            return out.cx.report(finding);
        }
        if is_about_mnemonic(&finding) {
            let finding = out.cx.suggest_word(finding, instruction.mnemonic.text, []);
            return out.cx.report(finding);
        }
        let expr = expr_within(&instruction.operands, finding.span);
        let Some((expr, Ok(term))) = expr.map(|expr| (expr, Term::of(expr, &out.scope()))) else {
            return out.cx.report(finding);
        };
        let mut first = None;
        term.each_later(false, &mut |name, span, _| {
            first = first.or(Some((name, span)))
        });
        let is_operand = |span| instruction.operands.iter().any(|it| it.span == span);
        let word = first.filter(|&(_, span)| span == expr.span);
        let may_be_symbol = finding.severity == Severity::Error
            && !self.explains_every_line
            && first.is_none_or(|(name, _)| !suggest::is_register(name))
            && word
                .is_none_or(|(name, _)| !is_hardware_word(name, expr.span, &instruction.operands))
            && self.is_fixed_by_a_value(out, line, instruction, expr);
        let is_bare = word.is_some() && is_operand(expr.span);
        if may_be_symbol && !is_bare && out.cx.note_missing(&term, expr.span, None) {
            return;
        }
        if let Some((name, span)) = first {
            finding = out.cx.suggest_symbol(finding, name, span, is_operand(span));
        }
        if !(may_be_symbol
            && is_bare
            && out.cx.note_missing(&term, expr.span, Some(finding.clone())))
        {
            out.cx.report(finding);
        }
    }

    /// Whether the error at `expr` would go if that had a suitable value.
    fn is_fixed_by_a_value(
        &self,
        out: &Emitter,
        line: &Line,
        instruction: &Instruction,
        expr: &Expr,
    ) -> bool {
        struct Without<'a>(Scope<'a>, Span);
        impl Symbols for Without<'_> {
            fn evaluate(&self, expr: &Expr) -> Result<Value, Finding> {
                match expr.span == self.1 {
                    true => Ok(Value::Unknown),
                    false => self.0.evaluate(expr),
                }
            }
        }
        self.matcher.clone().is_some_and(|mut matcher| {
            let outcome =
                matcher.assemble(line.text, instruction, &Without(out.scope(), expr.span));
            let overlaps = |span: Span| span.start < expr.span.end && expr.span.start < span.end;
            !outcome.findings.iter().any(|it| overlaps(it.span))
        })
    }

    fn defer_fixup(
        &mut self,
        out: &mut Emitter,
        fixup: &Fixup,
        term: Term,
        span: Span,
        placed: &mut PlacedInstruction,
    ) {
        let (instruction, offset) = (self.placed.len(), usize::from(fixup.offset));
        let usage = match fixup.kind {
            FixupKind::Branch => {
                let padded = out.guess(span) != 0;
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
        out.defer(term, span, usage);
    }
}

/// Whether a word that has no value is more likely meant as a register, a modifier or the name of a
/// field, each of which is a fault of its own line.
fn is_hardware_word(word: &str, span: Span, operands: &[Operand]) -> bool {
    let takes_names = |operand: &Operand| match &operand.kind {
        OperandKind::Call(name, _) => !name.text.contains("cnt"),
        OperandKind::Named(name, _) => !name.text.contains("offset"),
        OperandKind::List(_) | OperandKind::Fields(_) => true,
        _ => false,
    };
    let around = operands.iter().find(|it| it.span.to(span) == it.span);
    let stem = word
        .split(|it: char| it.is_ascii_digit())
        .next()
        .unwrap_or_default();
    is_keyword(word)
        || [
            "off",
            "attr",
            "p",
            "mrt",
            "mrtz",
            "pos",
            "param",
            "prim",
            "dual_src_blend",
        ]
        .contains(&stem)
        || suggest::register_look_alike(word).is_some()
        || around.is_some_and(takes_names)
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
        _ => expr_within(operand.inner(), span),
    })
}
