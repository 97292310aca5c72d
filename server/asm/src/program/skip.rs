//! Macros, repetitions, conditions and includes are passed over. What they might have defined is
//! unknown afterwards, and never the cause of an error.

use foldhash::HashSet;
use gcnls_syntax::{Directive, Line, Name, Span, Statement};

use super::diagnostic::Origin;
use super::directives::{INVALID_DIRECTIVE, Kind, kind_of};
use super::pass::Pass;
use crate::{Example, Rule, Severity};

pub static NOT_EVALUATED: Rule = Rule {
    code: "not-evaluated",
    severity: Severity::Info,
    summary: "Part of the file is passed over, so its checks and its bytes are incomplete.",
    reason: "gcnls does not expand `.macro`, `.rept`, `.irp`, `.if` or `.include`, and does not work \
        out the bytes of a few directives, such as `.incbin`. It checks the other lines, and reports \
        nothing that the skipped text could make right. To check everything, let `llvm-mc` expand \
        the file, and check what it prints.",
    example: Example {
        target: "gfx942",
        wrong: ".rept 2\ns_nop 0\n.endr",
        right: "s_nop 0\ns_nop 0",
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Macro,
    Repetition,
    Condition,
}

impl Block {
    pub fn opener(self) -> &'static str {
        match self {
            Block::Macro => ".macro",
            Block::Repetition => ".rept",
            Block::Condition => ".if",
        }
    }

    fn closer(self) -> &'static str {
        match self {
            Block::Macro => ".endm",
            Block::Repetition => ".endr",
            Block::Condition => ".endif",
        }
    }
}

#[derive(Default)]
pub struct Skipper {
    open: Option<OpenBlock>,
    macros: HashSet<String>,
    /// Whether macros may exist whose names were not seen.
    pub unseen_macros: bool,
    announced: bool,
}

struct OpenBlock {
    block: Block,
    depth: usize,
    origin: Origin,
    opener: Span,
}

impl Skipper {
    /// Learns of the macros that a directive may define.
    fn notice(&mut self, kind: Kind, directive: &Directive, line: &Line) {
        let rest = line
            .text
            .get(directive.name.span.end as usize..)
            .unwrap_or_default();
        match kind {
            Kind::Include => self.unseen_macros = true,
            Kind::Open(Block::Macro) => {
                let name = rest
                    .trim_start()
                    .split([' ', '\t', ',', ';', '/'])
                    .next()
                    .unwrap_or_default();
                // Within another macro or a repetition, the name may be made from a parameter.
                self.unseen_macros |= name.is_empty() || name.contains(['\\', '&', '"']);
                self.macros.insert(name.to_owned());
            }
            _ => {}
        }
    }
}

impl Pass<'_> {
    /// Whether the line is within a block that is passed over.
    pub fn skips_line(&mut self, line: &Line) -> bool {
        let Some(open) = &mut self.skipper.open else {
            return false;
        };
        if let Some(Statement::Directive(directive)) = &line.statement
            && let Some(kind) = kind_of(directive.name.text)
        {
            open.depth += usize::from(kind == Kind::Open(open.block));
            open.depth -= usize::from(kind == Kind::Close(open.block));
            self.skipper.open.take_if(|open| open.depth == 0);
            self.skipper.notice(kind, directive, line);
        }
        true
    }

    /// Passes over the statement that starts with `name`, if that is a macro.
    pub fn skips_call(&mut self, name: Name) -> bool {
        let is_call = !self.skipper.macros.is_empty() && self.skipper.macros.contains(name.text);
        if is_call {
            self.skip(name);
        }
        is_call
    }

    /// Starts to pass over a block or an include.
    pub fn skip_directive(&mut self, kind: Kind, directive: &Directive, line: &Line) {
        self.skipper.notice(kind, directive, line);
        if let Kind::Open(block) = kind {
            let opener = directive.name.span;
            self.skipper.open = Some(OpenBlock {
                block,
                depth: 1,
                origin: self.origin,
                opener,
            });
        }
        match kind {
            // A definition does nothing until it is called.
            Kind::Open(Block::Macro) => self.announce(directive.name),
            _ => self.skip(directive.name),
        }
    }

    pub fn skip(&mut self, name: Name) {
        self.symbols.note_skip(self.origin.range(name.span).start);
        self.sections.gap_everywhere();
        self.kernel = None;
        self.announce(name);
    }

    /// Says, once in a file, that something is passed over.
    pub fn announce(&mut self, name: Name) {
        if !std::mem::replace(&mut self.skipper.announced, true) {
            let message = format!(
                "gcnls does not evaluate this `{}`, so the checks and the bytes of this file are incomplete",
                name.text
            );
            self.report(NOT_EVALUATED.at(name.span, message));
        }
    }

    pub fn finish_skipping(&mut self) {
        if let Some(open) = self.skipper.open.take() {
            let message = format!("this block has no `{}`", open.block.closer());
            self.diagnostics.push(
                open.origin
                    .diagnostic(INVALID_DIRECTIVE.at(open.opener, message)),
            );
        }
    }
}
