//! Preprocesses a `.S` file as `clang -x assembler-with-cpp -E` does.
//!
//! Every range of source is in one space of offsets, which the caller lays its files out in.

mod conditional;
mod directives;
mod include;
mod macros;
mod output;
mod source;
mod spacing;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;
use std::ops::Range;

use bytestring::ByteString;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::Fault;
use crate::token::Token;
pub use output::{Link, Output, Problem, ProblemKind, Stretch, Use};

pub struct File {
    /// The name for `__FILE__`.
    pub name: String,
    /// The file's offset, which is the same each time that it is asked for.
    pub start: usize,
    pub text: ByteString,
}

pub struct Header<'h> {
    pub name: &'h str,
    pub is_angled: bool,
    /// Where it is asked for.
    pub range: Range<usize>,
}

pub enum Predefined {
    /// What follows the name in its `#define`.
    As(String),
    No,
    Unknown,
}

/// What the build gives to a file.
pub trait Environment {
    /// Why a file cannot be had.
    type Error;

    /// Whether the text follows other text, which may have defined any macro.
    fn is_fragment(&self) -> bool {
        false
    }
    /// The files of `-include`, each with its name.
    fn forced_includes(&mut self) -> Vec<(String, Result<File, Self::Error>)> {
        Vec::new()
    }
    fn predefined(&self, name: &str) -> Predefined;
    fn include(&mut self, header: &Header) -> Result<File, Self::Error>;
    /// Whether the header exists, if that is known.
    fn has_include(&mut self, header: &Header) -> Option<bool>;
}

/// `defines` are names, with their parameters if any, and values, as for `-D`.
pub fn preprocess<E: Environment>(
    main: File,
    defines: &[(String, String)],
    environment: &mut E,
) -> Output<E::Error> {
    let (texts, files) = (Arena::new(), Arena::new());
    let mut preprocessor = Preprocessor {
        environment,
        texts: &texts,
        files: &files,
        loaded: FxHashMap::default(),
        open: Vec::new(),
        includes: include::Includes::default(),
        macros: macros::Macros::default(),
        conditionals: Vec::new(),
        live_arms: FxHashSet::default(),
        inactive_arms: BTreeMap::new(),
        output: Output::default(),
        printer: spacing::Printer::default(),
        reported: FxHashSet::default(),
    };
    preprocessor.macros.has_unseen = preprocessor.environment.is_fragment();
    for (name, value) in defines {
        preprocessor.define_text(&format!("{name} {value}"));
    }
    let start = main.start;
    preprocessor.enter_file(main, 0);
    for (name, file) in preprocessor.environment.forced_includes() {
        preprocessor.include_before_main(name, file, start..start);
        preprocessor.run_down_to(1);
    }
    preprocessor.run_down_to(0);
    preprocessor
        .inactive_arms
        .retain(|end, arm| !preprocessor.live_arms.contains(end) && arm.start < arm.end);
    preprocessor
        .output
        .inactive
        .extend(preprocessor.inactive_arms.into_values());
    preprocessor.output
}

struct Preprocessor<'a, E: Environment> {
    environment: &'a mut E,
    /// The text of tokens that no file holds.
    texts: &'a Arena<u8>,
    files: &'a Arena<source::Source>,
    loaded: FxHashMap<usize, &'a source::Source>,
    open: Vec<source::Cursor<'a>>,
    includes: include::Includes,
    macros: macros::Macros<'a>,
    conditionals: Vec<conditional::Conditional>,
    /// The ends of the arms that were taken. An arm of a file that is included again may be in both.
    live_arms: FxHashSet<usize>,
    inactive_arms: BTreeMap<usize, Range<usize>>,
    output: Output<E::Error>,
    printer: spacing::Printer<'a>,
    reported: FxHashSet<Range<usize>>,
}

impl<'a, E: Environment> Preprocessor<'a, E> {
    /// Reads until only `depth` files are left open.
    fn run_down_to(&mut self, depth: usize) {
        let mut tokens = Vec::new();
        while self.open.len() > depth {
            let Some(mut token) = self.next_in_file() else {
                self.leave_file();
                continue;
            };
            if token.starts_line {
                self.start_line(&token);
                token.follows_space = false;
            }
            token.follows_space |= self.printer.space;
            tokens.clear();
            let leaves_space = self.expand_use(token, &mut tokens);
            let (before, after) = tokens.split_at(self.line_break(&token, &tokens));
            self.print(before);
            if !after.is_empty() {
                self.start_line(&token);
                self.print(after);
            }
            self.printer.space = leaves_space;
        }
    }

    /// clang breaks the line at an argument that starts one, if the call's name is not on the line
    /// that is being printed.
    fn line_break(&self, name: &Token, result: &[Token]) -> usize {
        let is_later =
            |file: &source::Cursor| file.has_line_break(self.printer.line.start..name.start);
        let first = result.iter().position(|token| token.starts_line);
        first
            .filter(|_| self.open.last().is_some_and(is_later))
            .unwrap_or(result.len())
    }

    fn print(&mut self, tokens: &[Token<'a>]) {
        if let Some(file) = self.open.last() {
            (self.printer.line.end, self.printer.ends_with_blank) = (file.end, file.is_at_blank());
        }
        let (inclusion, stretches) = (self.inclusion(), self.output.stretches.len());
        self.printer.print(tokens, inclusion, &mut self.output);
        let added = self.output.stretches.len() - stretches;
        self.macros.work += added.saturating_sub(1) * macros::STRETCH_WORK;
    }

    fn start_line(&mut self, first: &Token) {
        self.end_line();
        let column = self.open.last().map_or(0, |file| file.column(first));
        self.printer
            .start_line(first, column, self.output.text.len());
    }

    /// The next token that is not in a directive or an arm that is left out.
    fn next_in_file(&mut self) -> Option<Token<'a>> {
        loop {
            let token = self.open.last_mut()?.next()?;
            if let Some(line) = self.directive_line(&token) {
                if !self.macros.is_in_call {
                    self.end_line();
                }
                self.directive(&token, &line);
            } else if self.is_active() {
                return Some(token);
            }
        }
    }

    fn end_line(&mut self) {
        self.printer.end_line(&mut self.output.text);
        if std::mem::take(&mut self.macros.is_uncertain) {
            let line = self.printer.line.clone();
            self.output.doubts.push((self.printer.line_offset, line));
        }
    }

    fn inclusion(&self) -> u32 {
        self.open.last().map_or(0, |file| file.inclusion)
    }

    fn keep(&self, text: &str) -> &'a str {
        // With a gap after it, it is never taken to have been written next to another.
        &self.texts.alloc_str(&format!("{text}\n"))[..text.len()]
    }

    fn report(
        &mut self,
        kind: ProblemKind<E::Error>,
        fault: Fault,
        definition: Option<Range<usize>>,
    ) {
        if self.reported.insert(fault.range.clone()) {
            self.output.problems.push(Problem {
                kind,
                fault,
                definition: definition.filter(|place| !place.is_empty()),
                inclusion: self.inclusion(),
            });
        }
    }

    fn fail(&mut self, fault: Fault) {
        self.report(ProblemKind::Error, fault, None);
    }
}
