//! The lines that an excerpt is about: those that have changed, and some that use what they define.

use std::ops::{ControlFlow, Range};

use gcnls_expand::source::{Cause, Origin};
use gcnls_expand::{Control, arms};
use gcnls_syntax::{Scanned, Span, is_name_character, scan_lines};
use memchr::memmem;

use super::{Change, Structure};
use crate::Program;
use crate::directive_table::{Kind, assigned_by, kind_of};

/// For all the names that the changes define.
const MAX_USES: usize = 8;
const MAX_CALLS: usize = 3;
const MAX_NAMES: usize = 4;

pub struct Passage {
    /// The visit that it starts with.
    pub visit: usize,
    /// Whole blocks of a file, with changes in them. Without any, it is the line of the visit, as
    /// substitution left it.
    pub lines: Option<Range<usize>>,
}

impl Passage {
    /// In the order in which they are read.
    pub fn all(program: &Program, structure: &Structure, changes: &[Change]) -> Vec<Passage> {
        let (mut passages, mut names, mut macros) = (Vec::new(), Vec::new(), Vec::new());
        for lines in changed_blocks(program, structure, changes) {
            let file = program.file_at(lines.start);
            let fork = structure.fork_in(lines.start..file.range().end);
            if fork.is_some_and(|it| program.visits_of(it).len() == 0) {
                continue;
            }
            for change in changes.iter().filter(|it| it.is_within(&lines)) {
                each_line(program.slice(&change.old), |it| {
                    names.extend(defined_by(it))
                });
                each_line(change.new, |it| names.extend(defined_by(it)));
            }
            let defined = program.macros.iter();
            macros.extend(defined.filter(|it| lines.contains(&it.definition.start)));
            passages.push(Passage {
                visit: program.visit_from(lines.start),
                lines: Some(lines),
            });
        }
        names.sort_unstable();
        names.dedup();
        let near = changes.first().map_or(0, |it| it.old.start);
        let uses = (names.iter().take(MAX_NAMES)).flat_map(|it| uses_of(program, it, near));
        let calls = (macros.iter().take(MAX_NAMES))
            .flat_map(|it| calls_of(program, &it.name, it.lines_before));
        let mut visits = Vec::from_iter(calls.chain(uses.take(MAX_USES)));
        visits.sort_unstable();
        for visit in visits {
            let origin = program.visits[visit].origin;
            if !passages.iter().any(|it| it.leads_to(program, origin)) {
                passages.push(Passage { visit, lines: None });
            }
        }
        passages.sort_by_key(|it| it.visit);
        passages
    }

    /// Whether a line is read as part of it.
    pub fn leads_to(&self, program: &Program, origin: Origin) -> bool {
        let entries = || program.frames.entries(origin);
        let Some(lines) = &self.lines else {
            let own = program.visits[self.visit].origin;
            return origin == own || entries().any(|it| it.origin == own);
        };
        let outermost = entries().filter(|it| it.cause != Cause::Include).last();
        let written = program.written(outermost.map_or(origin, |it| it.origin), Span::default());
        lines.contains(&written.start)
    }
}

fn changed_blocks(
    program: &Program,
    structure: &Structure,
    changes: &[Change],
) -> Vec<Range<usize>> {
    let has_fork = |text| {
        let mut found = false;
        each_line(text, |line| {
            found |= control_of(line).is_some_and(Control::is_conditional)
        });
        found
    };
    arms::joined(Vec::from_iter(changes.iter().map(|it| {
        structure.widened(
            &it.old,
            has_fork(program.slice(&it.old)) || has_fork(it.new),
        )
    })))
}

/// In a block of metadata, the entries of the kernels that are neither changed nor next to a change.
pub fn other_kernels(
    program: &Program,
    lines: &Range<usize>,
    changes: &[&Change],
) -> impl Iterator<Item = Range<usize>> {
    let text = program.slice(lines);
    let list = (text.trim_start().strip_prefix(".amdgpu_metadata"))
        .and_then(|it| it.split_once("amdhsa.kernels:")?.1.split_once('\n'));
    let list = list.map_or("", |it| it.1);
    let indent = &list[..list.len() - list.trim_start_matches(' ').len()];
    let (opening, offset) = (format!("\n{indent}- "), lines.end - list.len());
    let starts = memmem::find_iter(list.as_bytes(), opening.as_bytes());
    let starts = Vec::from_iter(starts.map(|it| offset + it + 1));
    let first = changes.first().map_or(0, |it| it.old.start);
    let last = changes.last().map_or(usize::MAX, |it| it.old.end);
    let before = &starts[..starts.partition_point(|it| *it < first)];
    let after = &starts[starts.partition_point(|it| *it <= last)..];
    let runs = [before, after].map(|it| Some(*it.first()?..*it.last()?));
    runs.into_iter().flatten()
}

fn each_line<'t>(text: &'t str, mut visit: impl FnMut(&Scanned<'_, 't>)) {
    let _ = scan_lines::<()>(text, |line| {
        visit(line);
        ControlFlow::Continue(())
    });
}

fn control_of(line: &Scanned) -> Option<Control> {
    Control::named(line.head()?.text)
}

fn defined_by<'t>(line: &Scanned<'_, 't>) -> Vec<&'t str> {
    let labels = line.labels().filter(|it| it.number.is_none());
    let names = labels.map(|it| it.name).chain(assigned_by(line));
    names.map(|it| it.text).collect()
}

/// The first calls of a macro from a visit on.
fn calls_of(program: &Program, name: &str, from: usize) -> impl Iterator<Item = usize> {
    let is_call = move |visit: &usize| {
        program.visits[*visit].is_call
            && first_line(program, *visit, |it| {
                it.head().is_some_and(|it| it.text == name)
            })
    };
    (from..program.visits.len()).filter(is_call).take(MAX_CALLS)
}

/// The first readings of the lines that name a symbol and make sense alone, from an offset on and
/// then before it.
fn uses_of(program: &Program, name: &str, near: usize) -> impl Iterator<Item = usize> {
    let file = program.file_at(near);
    let (text, near) = (file.text.as_bytes(), near - file.start);
    let later = memmem::find_iter(&text[near..], name).map(move |it| near + it);
    let found = later.chain(memmem::find_iter(&text[..near], name));
    found.filter_map(move |at| {
        let is_in_name = |at: usize| {
            text.get(at)
                .is_some_and(|it| is_name_character(char::from(*it)))
        };
        if is_in_name(at + name.len()) || at.checked_sub(1).is_some_and(is_in_name) {
            return None;
        }
        let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |it| it + 1);
        let visit = program.visits_of(file.start + start).next()?;
        first_line(program, visit, stands_alone).then_some(visit)
    })
}

fn stands_alone(line: &Scanned) -> bool {
    let kind = line.head().and_then(|it| kind_of(it.text));
    control_of(line).is_none()
        && !matches!(
            kind,
            Some(Kind::Kernel | Kind::KernelField | Kind::Metadata { .. })
        )
}

fn first_line(program: &Program, visit: usize, test: impl Fn(&Scanned) -> bool) -> bool {
    let text = program.text_from(program.visits[visit].origin);
    scan_lines(text, |line| ControlFlow::Break(test(line))).break_value() == Some(true)
}

impl Program {
    /// From the start of a line to the end of its file or expansion.
    pub(super) fn text_from(&self, origin: Origin) -> &str {
        let spot = self.frames.spot(origin, Span::default());
        let text = self.frames.buffer_text(spot.buffer);
        text.get(spot.span.start as usize..).unwrap_or_default()
    }
}
