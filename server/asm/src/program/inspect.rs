//! What hover and completion need to know about one place in a program.

use gcnls_isa::Target;
use gcnls_syntax::{Line, Statement, parse_line};

use super::Program;
use super::matching::Matcher;
use super::symbols::Scope;
use crate::Outcome;

pub struct Inspection<'a> {
    /// Its spans, and those of `outcome`, count from `line.start`.
    pub line: Line<'a>,
    /// The symbols as they are on this line.
    pub symbols: Scope<'a>,
    /// The program's first target, or else one that suits this line.
    pub target: Target,
    /// Whether `target` is a guess.
    pub assumed: bool,
    /// False within text that was passed over, such as the body or the call of a macro.
    pub evaluated: bool,
    /// If the line holds an instruction and was evaluated. Its fixup is not applied: see `bytes`.
    pub outcome: Option<Outcome>,
    /// The instruction's final bytes.
    pub bytes: Option<&'a [u8]>,
}

impl Program {
    /// The line at `offset` of `source`, which must be the text that was assembled.
    pub fn inspect<'a>(&'a self, source: &'a str, offset: usize) -> Option<Inspection<'a>> {
        let parse = |start: usize| {
            let mut line = parse_line(source.get(start..)?);
            line.start += start;
            Some(line)
        };
        let known = self
            .lines
            .partition_point(|&start| start <= offset)
            .checked_sub(1);
        let known = known.and_then(|index| parse(*self.lines.get(index)?));
        let (line, evaluated) = match known.filter(|line| offset <= line.start + line.text.len()) {
            Some(line) => (line, true),
            None => {
                let line = parse(
                    source
                        .get(..offset)?
                        .rfind(['\n', '\r'])
                        .map_or(0, |at| at + 1),
                )?;
                let empty = line.statement.is_none() && line.labels.is_empty();
                (line, empty)
            }
        };
        let end = line.start + line.text.len();
        let before = self
            .instructions
            .partition_point(|placed| placed.range.start <= end);
        let last = before
            .checked_sub(1)
            .and_then(|index| self.instructions.get(index));

        let symbols = self.symbols.scope(&line, None);
        let given = self.choice.targets.first().copied();
        let mut matcher = Matcher::new(given, &self.choice.candidates)?;
        matcher.target = last.map_or(matcher.target, |placed| placed.target);
        let outcome = match &line.statement {
            Some(Statement::Instruction(instruction)) if evaluated => {
                Some(matcher.assemble(line.text, instruction, &symbols))
            }
            _ => None,
        };
        let placed = last.filter(|placed| placed.range.start >= line.start);
        Some(Inspection {
            symbols,
            target: matcher.target,
            assumed: given.is_none(),
            evaluated,
            outcome,
            bytes: placed.map(|placed| placed.bytes()),
            line,
        })
    }
}
