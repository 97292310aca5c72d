//! Every name, register and block as it is written, in arms that are not taken and macros that are
//! never called as well. It is made once for a program, and serves every request.

use std::ops::{ControlFlow, Deref, Range};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use gcnls_expand::PushAmply;
use gcnls_object::Program;
use gcnls_syntax::{Scanned, Span, scan_lines};

use super::blocks::{Block, Blocks};
use super::metadata;
use super::numeric::NumericLabels;
use super::source_lines::SourceLines;
use super::words::{self, RegisterKind, Word};

/// Two names are the same thing if their text and their space are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Symbol,
    Macro,
    /// A parameter of the macro or the `.irp` whose first line starts here.
    Parameter(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Use,
    Label,
    Definition,
}

#[derive(Debug, PartialEq)]
pub struct Spelling {
    pub name: Box<str>,
    pub space: Space,
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    /// Shared, as a generated kernel names a few symbols hundreds of thousands of times.
    spelling: Arc<Spelling>,
    pub start: usize,
    pub role: Role,
}

impl Deref for Occurrence {
    type Target = Spelling;

    fn deref(&self) -> &Spelling {
        &self.spelling
    }
}

/// Occurrences as they are met.
#[derive(Default)]
pub(super) struct Names<'a> {
    spellings: HashMap<(Space, &'a str), Arc<Spelling>>,
    all: Vec<Occurrence>,
}

impl<'a> Names<'a> {
    pub fn add(&mut self, name: &'a str, space: Space, start: usize, role: Role) {
        let new = || {
            Arc::new(Spelling {
                name: name.into(),
                space,
            })
        };
        let spelling = self
            .spellings
            .entry((space, name))
            .or_insert_with(new)
            .clone();
        self.all.push_amply(Occurrence {
            spelling,
            start,
            role,
        });
    }
}

impl Occurrence {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.name.len()
    }
}

/// The names of a program. Its lists are in the order of the text.
#[derive(Default)]
pub struct Index {
    pub(crate) occurrences: Vec<Occurrence>,
    /// Each word that looks like a register, although a symbol may have that name.
    pub(crate) registers: Vec<(Span, RegisterKind)>,
    pub(crate) numeric: NumericLabels,
    pub source_lines: SourceLines,
    /// Whether each function may have labels of the same names, as in a dump.
    pub(super) repeats_labels: bool,
    pub(crate) labels: HashSet<Box<str>>,
    pub(crate) functions: HashSet<Box<str>>,
    /// Where the `.size` line of each symbol starts.
    pub(super) sizes: HashMap<Box<str>, usize>,
    /// Where each descriptor and each metadata block starts.
    pub(super) descriptions: Vec<usize>,
    /// The blocks, in the order of their ends.
    pub(super) blocks: Vec<Block>,
}

#[derive(Default)]
struct Builder<'a> {
    index: Index,
    kernels: HashSet<&'a str>,
    /// Mnemonics and modifiers are still among them.
    names: Names<'a>,
    /// `name=` in a call: the macro, the name and its start.
    keywords: Vec<(&'a str, &'a str, usize)>,
}

impl Index {
    pub fn new(program: &Program) -> Index {
        let mut blocks = Blocks::default();
        let mut builder = Builder {
            kernels: program.kernels.iter().map(|it| &*it.name).collect(),
            ..Builder::default()
        };
        for file in &program.files {
            let _: ControlFlow<()> = scan_lines(&file.text, |line| {
                builder.line(line, file.start + line.start);
                blocks.follow(file, line);
                ControlFlow::Continue(())
            });
            blocks.end_file();
        }
        builder.resolve_keywords(&blocks);
        builder.names.all.append(&mut blocks.parameters.all);
        builder.index.blocks = blocks.ended;
        builder.finish(program)
    }

    pub(crate) fn at(&self, offset: usize) -> Option<&Occurrence> {
        let after = self.occurrences.partition_point(|it| it.start <= offset);
        let found = self.occurrences.get(after.checked_sub(1)?)?;
        (offset <= found.range().end).then_some(found)
    }

    /// The occurrences that start within a range.
    pub(crate) fn within(&self, range: Range<usize>) -> &[Occurrence] {
        let before = |offset| self.occurrences.partition_point(|it| it.start < offset);
        let own = self.occurrences.get(before(range.start)..before(range.end));
        debug_assert!(own.is_some(), "the range is reversed");
        own.unwrap_or_default()
    }

    pub(super) fn all_of<'s>(
        &'s self,
        one: &'s Occurrence,
    ) -> impl Iterator<Item = &'s Occurrence> {
        (self.occurrences.iter()).filter(|it| it.spelling == one.spelling)
    }

    /// Whether a definition spells the name out.
    pub(super) fn is_written(&self, one: &Occurrence) -> bool {
        self.all_of(one).any(|it| it.role != Role::Use)
    }
}

impl<'a> Builder<'a> {
    fn line(&mut self, line: &Scanned<'_, 'a>, start: usize) {
        let head = line.head().map_or("", |it| it.text);
        let index = &mut self.index;
        if head.starts_with('.') {
            index.source_lines.read(line, start);
            (index.functions).extend(words::declared_function(line).map(Box::from));
        }
        if matches!(head, ".amdhsa_kernel" | ".amdgpu_metadata") {
            index.descriptions.push(start);
        }
        match (head, line.subject()) {
            (".amdgpu_metadata", _) => return self.kernel_names(line.text, start),
            (".size", Some(name)) => drop(index.sizes.insert(name.text.into(), start)),
            _ => {}
        }
        words::read(line, |at, word| match word {
            Word::Name(name, space, role) => {
                let kernel = name.strip_suffix(".kd");
                let kernel = kernel.filter(|it| role == Role::Use && self.kernels.contains(it));
                self.names
                    .add(kernel.unwrap_or(name), space, start + at, role);
            }
            Word::Keyword(name) => self.keywords.push((head, name, start + at)),
            Word::Register(length, kind) => {
                (index.registers).push_amply((
                    Span::new((start + at) as u32, (start + at + length) as u32),
                    kind,
                ));
            }
            Word::Numeric(length, number, direction) => {
                let range = start + at..start + at + length;
                index.numeric.add(start, range, number, direction);
            }
        });
    }

    /// The kernels that a metadata block names, as `.name: run` or `.symbol: run.kd`.
    fn kernel_names(&mut self, text: &'a str, start: usize) {
        for range in metadata::symbols(text) {
            let at = start + range.start;
            self.names.add(&text[range], Space::Symbol, at, Role::Use);
        }
    }

    fn resolve_keywords(&mut self, blocks: &Blocks) {
        for &(called, name, start) in &self.keywords {
            let definitions = blocks.macros.get(called).map_or(&[][..], Vec::as_slice);
            let before = definitions.partition_point(|&it| it < start);
            let Some(&nearest) = definitions.get(before.saturating_sub(1)) else {
                continue;
            };
            self.names
                .add(name, Space::Parameter(nearest as u32), start, Role::Use);
        }
    }

    fn finish(self, program: &'a Program) -> Index {
        let (mut index, mut names) = (self.index, self.names.all);
        index.repeats_labels = program.is_dump();
        // A word that nothing defines is a mnemonic or a modifier, unless substitution made it.
        let written = Vec::from_iter(names.iter().filter(|it| it.role != Role::Use).cloned());
        let mut known: HashSet<_> = written.iter().map(|it| (it.space, &*it.name)).collect();
        known.extend(program.symbol_names().map(|it| (Space::Symbol, it)));
        let macros = program.macro_definitions().iter();
        known.extend(macros.map(|it| (Space::Macro, &*it.name)));

        let labels = written.iter().filter(|it| it.role == Role::Label);
        let labels = (labels.map(|it| &*it.name)).chain(program.labels().map(|it| it.name));
        index.labels = labels.map(Box::from).collect();
        let functions = program.labels().filter(|it| it.is_function);
        let functions = functions.map(|it| it.name).chain(self.kernels);
        index.functions.extend(functions.map(Box::from));

        names.retain(|it| known.contains(&(it.space, &*it.name)));
        names.sort_by_key(|it| (it.start, it.space == Space::Symbol));
        names.dedup_by_key(|it| it.start);
        index.occurrences = names;
        index
    }
}
