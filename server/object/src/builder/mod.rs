//! Takes the expander's statements, for one reading and one target, and hands each to its part.

mod directive;

use std::sync::Arc;

use bytestring::ByteString;
use gcnls_diagnostics::Checked;
use gcnls_expand::source::Origin;
use gcnls_expand::symbols::{Meaning, Place};
use gcnls_expand::{Context, ExpandedLine, PushAmply, Recalled, SYNTAX, Sink, check_syntax};
use gcnls_isa::Target;
use gcnls_syntax::{Label, Name, Scanned, Span, Statement};

use crate::descriptor::{Descriptors, Kernel};
use crate::directive_table::{Kind, assigned_by, kind_of};
use crate::directives::CallFrames;
use crate::instructions::Instructions;
use crate::layout::{
    Bounds, Datum, Fixups, Guesses, Layout, Linkage, Mention, Reference, Sections,
};
use crate::listing::{Listing, Replay};
use crate::matching::Matcher;
use crate::metadata::{self, KernelMetadata};
use crate::reuse::{Encoded, Reuse};
use crate::{Cache, Options, PlacedInstruction, elf};

pub struct Builder<'b> {
    layout: Layout,
    instructions: Instructions<'b>,
    descriptors: Descriptors,
    metadata: metadata::Blocks,
    call_frames: CallFrames,
    /// If the main text is a dump.
    replay: Option<Replay>,
    reuse: Reuse<'b>,
    visits: Vec<Visit>,
    explains_every_line: bool,
}

/// What a reading has to assume of later lines, and one reading learns for the next.
#[derive(Default)]
pub struct Estimates {
    pub counts_registers: bool,
    values: Guesses,
    subsection_starts: Vec<u64>,
}

/// One evaluation of a line that holds a label or a statement.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub origin: Origin,
    /// After its labels.
    pub version: u32,
    /// How many instructions came before it.
    pub instructions: u32,
    pub is_call: bool,
    /// Whether `.altmacro` is in force.
    pub is_alternate: bool,
}

/// The result of a reading.
pub struct Built {
    pub target: Option<Target>,
    pub contents: elf::Contents,
    pub bounds: Vec<Bounds>,
    pub instructions: Vec<PlacedInstruction>,
    pub data: Vec<Datum>,
    pub kernels: Vec<Kernel>,
    pub metadata: Vec<KernelMetadata>,
    pub references: Vec<Reference>,
    pub visits: Vec<Visit>,
    pub is_text_exact: bool,
    /// Whether every estimate has held.
    pub has_settled: bool,
    pub unsettled_value: Option<(Origin, Span)>,
    pub estimates: Estimates,
}

/// A statement from the cache.
pub enum Known {
    Instruction(Encoded, Target),
    Assignment { name: Span, value: i64 },
}

pub struct Mark {
    instructions: usize,
    fixups: usize,
    visits: usize,
}

impl<'b> Builder<'b> {
    /// With no `target`, each instruction is for whichever of the `candidates` takes it.
    pub fn new(
        options: &Options,
        target: Option<Target>,
        candidates: &'b [Target],
        estimates: Estimates,
        cache: &'b mut Cache,
    ) -> Builder<'b> {
        let mut linkage = Linkage::default();
        for (name, _) in &options.defines {
            linkage.attributes(name).listed_at = Some(Mention::default());
        }
        let matcher = Matcher::new(target, candidates);
        let explains_every_line = options.explains_every_line;
        Builder {
            layout: Layout {
                target,
                sections: Sections::new(estimates.subsection_starts),
                fixups: Fixups {
                    guesses: estimates.values,
                    ..Fixups::default()
                },
                linkage,
                data: Vec::new(),
            },
            instructions: Instructions::new(
                matcher,
                estimates.counts_registers,
                explains_every_line,
            ),
            descriptors: Descriptors::new(target),
            metadata: metadata::Blocks::default(),
            call_frames: CallFrames::default(),
            replay: None,
            reuse: Reuse::new(cache),
            visits: Vec::new(),
            explains_every_line,
        }
    }

    pub fn begin(&mut self, text: ByteString, listing: Option<Arc<Listing>>) {
        self.replay = listing.and_then(Replay::of);
        let cache = &*self.reuse.cache;
        // Growing by steps would copy the lists, and touch twice the memory.
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let lines = lines.min(text.len() / 16);
        // With macros, the last reading is the better guide.
        let (instructions, visits) = cache.counts;
        let room = |last: usize| lines.max(last + last / 16);
        self.instructions.placed.reserve(room(instructions));
        self.visits.reserve(room(visits));
        if let Some(workers) = &cache.workers {
            self.metadata
                .start_ahead(&text, cache.metadata.as_deref(), &**workers);
        }
        self.reuse.begin_main_text(text);
    }

    pub fn finish(mut self, cx: &mut Context) -> Built {
        let is_cancelled = self.is_cancelled();
        self.call_frames.close(cx);
        let out = &mut self.layout.emitter(cx);
        let placed = &mut self.instructions.placed;
        if !is_cancelled {
            self.reuse.cache.counts = (placed.len(), self.visits.len());
            out.cx.symbols.close();
            out.cx.report_missing();
            if let Some(replay) = &self.replay {
                replay.resolve_branches(out, placed);
            }
            out.apply_pending(placed, self.explains_every_line);
        }
        let references = out.references();
        let kernels = self.descriptors.finish(out);

        let Layout {
            target,
            sections,
            fixups,
            linkage,
            data,
        } = self.layout;
        let has_settled = fixups.unsettled.is_none() && sections.have_settled();
        let subsection_starts = sections.starts();
        let (sections, bounds) = sections.finish(cx.gaps());
        let abi = self.descriptors.abi();
        Built {
            target,
            is_text_exact: sections[0].is_exact
                && (target.is_some() || !self.instructions.has_seen_any()),
            contents: elf::Contents {
                abi,
                sections,
                fixups: fixups.pending,
                linkage,
                notes: self.metadata.notes,
            },
            bounds,
            instructions: self.instructions.placed,
            data,
            kernels,
            metadata: self.metadata.kernels,
            references,
            visits: self.visits,
            has_settled,
            unsettled_value: fixups.unsettled,
            estimates: Estimates {
                counts_registers: false,
                values: fixups.guesses,
                subsection_starts,
            },
        }
    }

    fn note_visit(&mut self, cx: &Context) {
        self.visits.push_amply(Visit {
            origin: cx.origin,
            version: cx.symbols.version as u32,
            instructions: self.instructions.placed.len() as u32,
            is_call: false,
            is_alternate: cx.macros.is_alternate(),
        });
    }

    fn label(&mut self, cx: &mut Context, label: &Label) {
        let (out, name) = (&mut self.layout.emitter(cx), label.name);
        if let Some(number) = label.number {
            let (here, place) = (out.here(), (out.cx.origin, name.span));
            out.cx.symbols.define_numeric(number, here, place);
        } else if name.text == "." {
            let message = "`.` is the current address, and cannot be a label";
            out.cx.report(SYNTAX.at(name.span, message));
        } else if !self
            .replay
            .as_mut()
            .is_some_and(|it| it.note_label(out, name.text))
        {
            out.define_label(name);
        }
    }

    fn recall_instruction(&mut self, cx: &Context, code: &str) -> Option<Recalled<Known>> {
        if self.layout.sections.traits().is_zeros {
            return None;
        }
        let target = self.instructions.settled_target()?;
        let (encoded, tokens) = self.reuse.find_instruction(cx, code, target)?;
        Some(Recalled {
            head: encoded.mnemonic,
            tokens,
            statement: Known::Instruction(encoded, target),
        })
    }

    fn recall_assignment(&self, cx: &Context, code: &str) -> Option<Recalled<Known>> {
        let (known, value) = self
            .reuse
            .cache
            .assignments
            .find(code, &cx.scope(self.here(cx)))?;
        Some(Recalled {
            head: known.directive,
            tokens: known.tokens,
            statement: Known::Assignment {
                name: known.name,
                value,
            },
        })
    }
}

impl Sink for Builder<'_> {
    type Statement = Known;
    type Mark = Mark;

    fn is_cancelled(&self) -> bool {
        let cache = &self.reuse.cache;
        cache.is_cancelled() || cache.max_visits.is_some_and(|it| self.visits.len() > it)
    }

    fn here(&self, cx: &Context) -> Place {
        self.layout.sections.here(cx.gaps())
    }

    fn reach(&mut self, cx: &mut Context, offset: usize) {
        if let Some(replay) = &mut self.replay {
            replay.follow(
                &mut self.layout.emitter(cx),
                &mut self.instructions.placed,
                offset,
            );
        }
    }

    fn begin_line(&mut self, cx: &mut Context, line: &Scanned) {
        self.descriptors.watch(&mut self.layout.emitter(cx), line);
        line.labels().for_each(|label| self.label(cx, &label));
        self.note_visit(cx);
    }

    fn call(&mut self) {
        if let Some(visit) = self.visits.last_mut() {
            visit.is_call = true;
        }
    }

    fn statement(&mut self, cx: &mut Context, expanded: &ExpandedLine) -> Checked {
        let (line, had_overflowed) = (expanded.line, self.layout.sections.has_overflowed());
        let (done, name) = match &line.statement {
            Some(Statement::Instruction(instruction)) => {
                let out = &mut self.layout.emitter(cx);
                let done = self.instructions.assemble(out, line, instruction);
                (done, instruction.mnemonic.span)
            }
            Some(Statement::Directive(directive)) => {
                (self.directive(cx, expanded, directive), directive.name.span)
            }
            Some(Statement::Assignment(assignment)) => {
                let out = &mut self.layout.emitter(cx);
                (
                    out.assign(line, assignment.name, &assignment.value, false),
                    Span::default(),
                )
            }
            None => (check_syntax(line), Span::default()),
        };
        match done {
            Ok(()) => _ = self.reuse.keep_assignment(expanded),
            Err(_) => self.layout.sections.interrupt(),
        }
        if self.layout.sections.has_overflowed() && !had_overflowed {
            self.layout.emitter(cx).report_overflow(name);
        }
        done
    }

    fn skip_statement(&mut self) {
        self.layout.sections.gap();
    }

    fn undecided_line(&mut self, cx: &mut Context, line: &Scanned) {
        let kind = line.head().and_then(|head| kind_of(head.text));
        for label in line.labels() {
            match label.number {
                Some(_) => cx.symbols.note_skip(),
                None => cx.symbols.forget(label.name.text),
            }
        }
        if let Some(name) = assigned_by(line) {
            cx.symbols.forget(name.text);
        }
        match (kind, line.subject()) {
            (Some(Kind::Declare(_) | Kind::Reserve(_)), Some(name)) => {
                cx.symbols.declare(name.text, None)
            }
            (Some(_), _) => {}
            (None, _) if cx.macros.has_unseen() => cx.symbols.note_skip(),
            (None, _) => self
                .instructions
                .forget_register_counts(&mut self.layout.emitter(cx)),
        }
    }

    fn recall(&mut self, cx: &Context, code: &str, is_in_body: bool) -> Option<Recalled<Known>> {
        if self.descriptors.is_open() || !self.reuse.cache.thresholds.is_enabled {
            return None;
        }
        match self.recall_instruction(cx, code) {
            None if self.reuse.keeps_assignments(is_in_body) => self.recall_assignment(cx, code),
            found => found,
        }
    }

    fn replay(&mut self, cx: &mut Context, statement: Known, code: &str) {
        self.note_visit(cx);
        match statement {
            Known::Instruction(encoded, target) => {
                self.instructions
                    .place_known(&mut self.layout.emitter(cx), encoded, code, target);
            }
            Known::Assignment { name, value } => {
                let name = Name {
                    text: name.of(code),
                    span: name,
                };
                cx.define(name, Meaning::Constant(value), false);
            }
        }
    }

    fn mark(&self) -> Mark {
        Mark {
            instructions: self.instructions.placed.len(),
            fixups: self.layout.fixups.pending.len(),
            visits: self.visits.len(),
        }
    }

    fn rewind(&mut self, mark: &Mark) {
        self.instructions.placed.truncate(mark.instructions);
        self.layout.fixups.pending.truncate(mark.fixups);
        self.visits.truncate(mark.visits);
    }
}
