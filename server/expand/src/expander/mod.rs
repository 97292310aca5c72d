//! Which lines the assembler sees: conditions, macros, repetitions and includes.
//!
//! Lines are read in llvm-mc's order, and an expansion is read before the next line, as it may
//! set the symbols that the next condition tests.

mod call;
mod condition;
mod include;
mod known;
mod limits;
mod repetition;
mod substitute;

use std::ops::{ControlFlow, Range};

use gcnls_diagnostics::Checked;
use gcnls_syntax::{Argument, Name, Scanned, Scanner, Span};

use crate::arguments::INVALID_DIRECTIVE;
use crate::arms::{self, Arms};
use crate::budget::Budget;
use crate::context::Context;
use crate::control::Control;
use crate::macros::MacroInfo;
use crate::sink::{ExpandedLine, Sink};
use crate::source::{BufferSpan, Entry, Origin};
use condition::Conditions;
use limits::Refusal;

pub use call::INVALID_MACRO_CALL;

pub struct Expander<'e, 'a, S> {
    cx: &'e mut Context<'a>,
    sink: &'e mut S,
    state: State,
    arms: Arms,
    definitions: Vec<MacroInfo>,
    /// The names of the files that have been reported as missing.
    missing_files: Vec<String>,
    has_met_control: bool,
}

/// With the context's macros and the version of its symbols, all that decides how the next line is read.
#[derive(Debug, Default)]
struct State {
    conditions: Conditions,
    budget: Budget,
    /// Calls and repetitions that are being read.
    depth: usize,
    /// The files that are being read, by their offsets, but for the main text.
    including: Vec<usize>,
    /// Whether a file is open more than once.
    in_cycle: bool,
    lines_evaluated: usize,
    /// How many of the places that the C preprocessor left unknown have been passed.
    gaps_passed: usize,
}

/// What is known of a program once it has been read.
pub struct Expansion {
    /// Each `.macro` that was evaluated.
    pub definitions: Vec<MacroInfo>,
    /// The lines in the arms of `.if` and `#if` that were never taken, in order.
    pub inactive: Vec<Range<usize>>,
    /// The share of the limit on expansions that was used, from 0 to 1.
    pub work: f64,
    /// Whether each line was read once, where it stands: with no condition, macro, repetition or include.
    pub is_straight: bool,
}

/// Why a text is not read to its end.
enum Stop {
    /// `.exitm`, which leaves the innermost call or repetition.
    Exit,
    End,
    /// A file includes itself. It goes back to where that first happened.
    Cycle,
    /// The same, where it may never happen. A field would keep a `Flow` out of the registers.
    UndecidedCycle,
    Refused(Box<Refusal>),
}

type Flow = ControlFlow<Stop>;

/// A `.macro` or a repetition whose end has not been met.
struct OpenBlock {
    control: Control,
    origin: Origin,
    opener: Span,
    /// The length of the opening line.
    length: u32,
    /// Blocks of its kind within it.
    nested: usize,
}

impl<'e, 'a, S: Sink> Expander<'e, 'a, S> {
    pub fn new(cx: &'e mut Context<'a>, sink: &'e mut S) -> Self {
        Expander {
            cx,
            sink,
            state: State::default(),
            arms: Arms::default(),
            definitions: Vec::new(),
            missing_files: Vec::new(),
            has_met_control: false,
        }
    }

    /// Reads `text`, which `Context::open` gave, and all that it leads to.
    pub fn run(mut self, text: BufferSpan) -> Expansion {
        let _ = self.read(text, None);
        if !self.sink.is_cancelled() {
            self.close_conditions(0);
        }
        self.pass_gaps(usize::MAX);
        let mut inactive =
            (self.arms).never_taken(&self.cx.sources.files, self.cx.symbols.has_skips());
        inactive.extend_from_slice(self.cx.frames.inactive_c_arms());
        Expansion {
            definitions: self.definitions,
            inactive: arms::union(inactive),
            work: self.state.budget.used(),
            is_straight: !self.has_met_control && self.cx.frames.preprocessed.is_none(),
        }
    }

    /// Takes in what the C preprocessor left out, up to an offset in its text.
    fn pass_gaps(&mut self, offset: usize) {
        let Some((_, preprocessed)) = &self.cx.frames.preprocessed else {
            return;
        };
        let reached = preprocessed.gaps.partition_point(|&at| at <= offset);
        if std::mem::replace(&mut self.state.gaps_passed, reached) < reached {
            self.cx.macros.has_unseen = true;
            self.cx.skip_silently();
        }
    }

    fn number(&mut self, argument: &Argument) -> Checked<Option<i64>> {
        self.cx.number(argument, self.sink.here(self.cx))
    }

    fn read(&mut self, spot: BufferSpan, entry: Option<Entry>) -> Flow {
        let text = self.cx.frames.shared_text(spot.buffer);
        let is_main = entry.is_none();
        let frame = self.cx.frames.enter(spot.buffer, entry);
        let caller = self.cx.origin;
        let mut open: Option<OpenBlock> = None;
        let mut scanner = Scanner::new(spot.span.of(&text));
        let mut flow = Flow::Continue(());
        while let (Some(at), Flow::Continue(())) = (scanner.position(), &flow) {
            let start = spot.span.start.saturating_add(at as u32);
            self.cx.origin = Origin { frame, start };
            if is_main {
                self.pass_gaps(at);
                self.sink.reach(self.cx, at);
            }
            flow = self.next_line(&mut scanner, &mut open);
        }
        if let Some(block) = open.filter(|_| flow.is_continue()) {
            let message = format!("this block has no `{}`", block.closers()[0]);
            self.cx
                .report_at(block.origin, INVALID_DIRECTIVE.at(block.opener, message));
            // The labels that seem to be missing are most likely within it.
            self.cx.skip_silently();
        }
        self.cx.origin = caller;
        flow
    }

    fn next_line(&mut self, scanner: &mut Scanner, open: &mut Option<OpenBlock>) -> Flow {
        if self.sink.is_cancelled() {
            return Flow::Break(Stop::End);
        }
        let plain = scanner.peek();
        if let Some(plain) = &plain
            && let Some(flow) = self.known_line(plain, open.is_some())
        {
            scanner.skip(plain);
            return flow;
        }
        let Some(line) = &scanner.scan() else {
            return Flow::Continue(());
        };
        self.charge_text(
            line.token_count(),
            line.text.len(),
            line.head().map(|it| it.span).unwrap_or_default(),
        )?;
        match open.take_if(|block| block.ends_at(line)) {
            Some(block) => self.close_block(&block, line),
            None if open.is_some() || line.token_count() == 0 => Flow::Continue(()),
            None if self.state.conditions.is_skipping() => self.skipped_line(line),
            None => {
                let plain = plain.map(|it| (it.code.len(), line.token_count()));
                self.line(line, plain, open)
            }
        }
    }

    fn line(
        &mut self,
        line: &Scanned,
        plain: Option<(usize, usize)>,
        open: &mut Option<OpenBlock>,
    ) -> Flow {
        let is_undecided = self.is_undecided();
        if is_undecided {
            self.sink.undecided_line(self.cx, line);
        } else {
            self.state.lines_evaluated += 1;
            self.sink.begin_line(self.cx, line);
        }
        let head = line.head();
        let control = head.and_then(|it| Control::named(it.text));
        // A macro can take the name of anything but a condition.
        if let Some(name) = head.filter(|_| !control.is_some_and(Control::is_conditional))
            && let Some(called) = self.cx.macros.callable(name.text)
        {
            if !is_undecided {
                self.sink.call();
            }
            return self.call(&called, name, line);
        }
        let Some((control, name)) = control.zip(head) else {
            if self.cx.report.has_given_up(&self.cx.frames, self.cx.origin) {
                self.sink.skip_statement();
            } else if !is_undecided {
                self.statement(line, plain);
            }
            return Flow::Continue(());
        };
        self.has_met_control = true;
        let done = match control {
            Control::Macro | Control::Repeat(_) => {
                *open = Some(OpenBlock {
                    control,
                    origin: self.cx.origin,
                    opener: name.span,
                    length: line.text.len() as u32,
                    nested: 0,
                });
                Ok(())
            }
            Control::Include => return self.include(name, line),
            Control::ExitMacro | Control::EndMacro | Control::EndRepeat | Control::End => {
                return self.leave(control, name, line);
            }
            Control::Purge => self.purge(line),
            Control::Calls(_) if is_undecided => Ok(()),
            Control::Alternate(on) => {
                self.cx.macros.is_mode_unknown = is_undecided;
                self.cx.macros.alternate = on;
                nothing_after(name, line)
            }
            Control::Calls(on) => {
                self.cx.macros.are_off = !on;
                nothing_after(name, line)
            }
            Control::If(_) | Control::ElseIf | Control::Else | Control::EndIf => {
                self.conditional(control, name, line)
            }
        };
        self.report_if_decided(done)
    }

    fn statement(&mut self, line: &Scanned, plain: Option<(usize, usize)>) {
        let expanded = ExpandedLine {
            line: &line.parse(),
            plain,
            is_in_body: self.state.depth > 0,
            lacking_symbol: self.state.conditions.lacking_symbol(),
        };
        if let Err(finding) = self.sink.statement(self.cx, &expanded) {
            let better = self.unknown_parameter(expanded.line, &finding);
            self.cx.report(better.unwrap_or(*finding));
        }
    }

    fn is_undecided(&self) -> bool {
        self.state.conditions.is_undecided()
    }

    /// Reports a failure, unless its line may not be assembled at all.
    fn report_if_decided(&mut self, done: Checked) -> Flow {
        if let Err(finding) = done
            && !self.is_undecided()
        {
            self.cx.report(*finding);
        }
        Flow::Continue(())
    }

    fn close_block(&mut self, block: &OpenBlock, closing: &Scanned) -> Flow {
        if let Some(closer) = closing.first_name() {
            let _ = self.report_if_decided(nothing_after(closer, closing));
        }
        let opening = self
            .cx
            .frames
            .spot(block.origin, Span::new(0, block.length));
        let text = self.cx.frames.shared_text(opening.buffer);
        let line_break = match text.get(opening.span.end as usize..) {
            Some(rest) if rest.starts_with("\r\n") => 2,
            _ => 1,
        };
        let span = Span::new(opening.span.end + line_break, self.cx.origin.start);
        let body = BufferSpan { span, ..opening };
        self.cx.origin = block.origin;
        let header = opening.span.of(&text);
        let name = Name {
            text: block.opener.of(header),
            span: block.opener,
        };
        match block.control {
            Control::Repeat(kind) => self.repeat(kind, name, header, body),
            _ => {
                let done = self.define_macro(name, header, body);
                self.report_if_decided(done)
            }
        }
    }

    fn leave(&mut self, control: Control, name: Name, line: &Scanned) -> Flow {
        let _ = self.report_if_decided(nothing_after(name, line));
        if control != Control::End && self.state.depth == 0 {
            let opener = match control {
                Control::EndRepeat => ".rept",
                _ => ".macro",
            };
            let message = format!("`{}` has no `{opener}` before it", name.text);
            return self.report_if_decided(Err(Box::new(INVALID_DIRECTIVE.at(name.span, message))));
        }
        match control {
            // Within a condition, `.end` fails the build. What follows matters only if it is not reached.
            Control::End if self.is_undecided() => Flow::Continue(()),
            Control::End => {
                self.end_within_conditions(name);
                Flow::Break(Stop::End)
            }
            _ => {
                if self.is_undecided() {
                    self.cx.skip(name);
                }
                Flow::Break(Stop::Exit)
            }
        }
    }

    /// Runs `expand`, which reads the body of the call or the repetition that `name` starts.
    fn nest(&mut self, name: Name, expand: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let mark = (self.state.depth == 0).then(|| self.mark());
        let conditions = self.state.conditions.depth();
        self.state.depth += 1;
        let flow = match self.check_nesting(self.state.depth - 1, "repetitions", name) {
            Flow::Continue(()) => expand(self),
            refused => refused,
        };
        self.state.depth -= 1;
        match (flow, mark) {
            (Flow::Continue(()), _) => self.close_skipping_conditions(conditions),
            (Flow::Break(Stop::Exit), _) => self.state.conditions.truncate(conditions),
            (Flow::Break(Stop::Refused(refusal)), Some(mark)) => self.recover(*refusal, &mark),
            (stop, _) => return stop,
        }
        Flow::Continue(())
    }
}

impl OpenBlock {
    fn closers(&self) -> [&'static str; 2] {
        match self.control {
            Control::Macro => [".endm", ".endmacro"],
            _ => [".endr"; 2],
        }
    }

    /// llvm-mc looks only at a line's first token here, and only in lower case.
    fn ends_at(&mut self, line: &Scanned) -> bool {
        let Some(Name { text, .. }) = line.first_name() else {
            return false;
        };
        if self.closers().contains(&text) {
            let is_own = self.nested == 0;
            self.nested = self.nested.saturating_sub(1);
            return is_own;
        }
        self.nested += usize::from(match self.control {
            Control::Macro => text == ".macro",
            _ => matches!(text, ".rept" | ".rep" | ".irp" | ".irpc"),
        });
        false
    }
}

fn nothing_after(name: Name, line: &Scanned) -> Checked {
    let rest = gcnls_syntax::macros::rest_of_statement(line.text, name.span.end);
    match rest.of(line.text).trim_end().len() as u32 {
        0 => Ok(()),
        length => {
            let span = Span::new(rest.start, rest.start + length);
            let message = format!("`{}` takes no arguments", name.text);
            Err(Box::new(INVALID_DIRECTIVE.at(span, message)))
        }
    }
}
