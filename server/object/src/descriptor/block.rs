//! Reading an `.amdhsa_kernel` block.

use gcnls_diagnostics::Checked;
use gcnls_expand::arguments::{INVALID_DIRECTIVE, Read, invalid};
use gcnls_expand::source::Origin;
use gcnls_expand::symbols::{Place, Term, Unresolved};
use gcnls_syntax::{Argument, BinaryOp, Directive, Line, Name, Scanned, Span};
use object::elf;

use super::fields::*;
use super::kernel::{DESCRIPTOR_BYTES, Kernel, Setting, counts_sgprs};
use super::{Descriptors, check, reserve};
use crate::directive_table::{Kind, kind_of};
use crate::layout::{Emitter, ExplicitRelocation, Use};
use crate::relocation::RelocationKind;

const END: &str = ".end_amdhsa_kernel";
/// Of the field that leads from a descriptor to its code.
const ENTRY_OFFSET: u64 = 16;
/// As compilers write them.
const USUAL_SETTINGS: usize = 40;

pub struct Block {
    kernel: Kernel,
    opener: Span,
    /// The values that were not yet known, each with the index of its setting.
    late: Vec<(usize, Term)>,
    /// The first statement that has no place in a block.
    intruder: Option<(Origin, Span)>,
    /// Whether a line was not understood, and so may be a field that seems missing.
    has_stray_line: bool,
    /// Of its bytes, once it is closed.
    place: Place,
}

impl Block {
    /// llvm-mc reads the block by itself, so it knows no labels, conditions or macros there.
    pub fn watch(&mut self, line: &Scanned, origin: Origin, is_macro: impl Fn(&str) -> bool) {
        let head = line.head().filter(|_| self.intruder.is_none());
        let head = head.filter(|head| match kind_of(head.text) {
            Some(Kind::KernelField | Kind::EndKernel) => false,
            Some(_) => true,
            // An unknown directive is reported as such.
            None => {
                self.has_stray_line = true;
                is_macro(head.text) || !head.text.starts_with('.')
            }
        });
        let label = line.labels().next().map(|label| label.name);
        let name = label.or(head).or(line.assigned());
        self.has_stray_line |= line.head().is_none();
        self.intruder = self.intruder.or(name.map(|name| (origin, name.span)));
    }
}

impl Descriptors {
    pub(crate) fn open_kernel(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        directive: &Directive,
    ) -> Checked {
        self.abandon_kernel(out);
        let first = directive.arguments.first();
        let name = first.map(Read::name).unwrap_or_else(|| {
            invalid(
                directive.span,
                "too few arguments; expected `.amdhsa_kernel name`",
            )
        });
        self.open = Some(Block {
            kernel: Kernel {
                name: name.as_ref().map_or("", |name| name.text).to_owned(),
                origin: out.cx.origin,
                span: first.map_or(directive.span, |first| first.span),
                settings: Vec::with_capacity(USUAL_SETTINGS),
            },
            opener: directive.span,
            late: Vec::new(),
            intruder: None,
            has_stray_line: false,
            place: Place::default(),
        });
        let name = name?;
        out.define_label(Name {
            text: &format!("{}.kd", name.text),
            ..name
        });
        self.after_value(out, line, &directive.arguments)
    }

    pub(crate) fn kernel_field(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        directive: &Directive,
    ) -> Checked {
        self.set_field(out, line, directive.name, directive.arguments.first())?;
        self.after_value(out, line, &directive.arguments)
    }

    /// llvm-mc needs no line break between fields.
    fn after_value(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        mut arguments: &[Argument],
    ) -> Checked {
        while let [value, rest @ ..] = arguments {
            let next = rest.first().filter(|_| !value.comma);
            let name = next.and_then(|next| next.name().ok());
            match (name.map(|name| (name, kind_of(name.text))), rest) {
                (Some((name, Some(Kind::KernelField))), [_, rest @ ..]) => {
                    self.set_field(out, line, name, rest.first())?;
                    arguments = rest;
                }
                (Some((name, Some(Kind::EndKernel))), [_]) => return self.close_kernel(out, name),
                (_, []) if !value.comma => break,
                _ => {
                    let span = rest.first().unwrap_or(value).span;
                    return invalid(span, "expected one value, with nothing after it");
                }
            }
        }
        Ok(())
    }

    fn set_field(
        &mut self,
        out: &mut Emitter,
        line: &Line,
        name: Name,
        argument: Option<&Argument>,
    ) -> Checked {
        let (Some(block), Some(field)) = (&self.open, Field::rows(name.text).next()) else {
            return self.outside_kernel(out, name);
        };
        if let Some(first) = block.kernel.setting(field.name) {
            let message = format!("`{}` is already set for this kernel", field.name);
            let first = (first.origin, first.field_span, "set here");
            out.cx.report_related(
                out.cx.origin,
                INVALID_DIRECTIVE.at(name.span, message),
                [first],
            );
            return Ok(());
        }
        let mut setting = Setting {
            field: field.name,
            value: None,
            is_late: false,
            origin: out.cx.origin,
            field_span: name.span,
            span: argument.map_or(name.span, |argument| argument.span),
        };
        let late = match argument {
            _ if line.error.is_some() => Ok(None),
            Some(argument) => self.read_value(out, field, argument, &mut setting),
            None => invalid(
                name.span,
                format!("expected a value after `{}`", field.name),
            ),
        };
        // A faulty value still sets the field, so that it is not reported as missing too.
        let Some(block) = &mut self.open else {
            return Ok(());
        };
        let index = block.kernel.settings.len();
        block.kernel.settings.push(setting);
        block.late.extend(late?.map(|term| (index, term)));
        Ok(())
    }

    /// Fills in the setting, or else returns the term that has to wait.
    fn read_value(
        &mut self,
        out: &mut Emitter,
        field: &Field,
        argument: &Argument,
        setting: &mut Setting,
    ) -> Checked<Option<Term>> {
        let term = Term::of(&*argument.expr()?, &out.scope())?;
        match out.cx.symbols.resolve(&term) {
            Ok(value) if !value.from_labels => {
                setting.value = value.constant();
                return Ok(None);
            }
            Err(Unresolved::Unknown) => return Ok(None),
            _ => {}
        }
        let targets = self.possible_targets();
        // That the processor lacks the field is the one fault to report.
        if !targets
            .iter()
            .any(|it| Field::find(field.name, it.processor).is_some())
        {
            return Ok(None);
        }
        let usage = match field.name {
            RESERVE_XNACK_MASK => None,
            _ if !field.may_wait => {
                if out.cx.note_missing(&term, argument.span, None) {
                    return Ok(None);
                }
                let message = format!("`{}` needs a number that is known by this line", field.name);
                let help = "an address or a distance between labels will not do";
                return Err(Box::new(
                    INVALID_DIRECTIVE.at(argument.span, message).help(help),
                ));
            }
            // These have a word of their own, which the linker can fill in.
            GROUP_SEGMENT_SIZE | PRIVATE_SEGMENT_SIZE => Some(Use::Data { size: 4 }),
            NEXT_FREE_SGPR | RESERVE_VCC | RESERVE_FLAT_SCRATCH
                if !targets.iter().all(|&it| counts_sgprs(it)) =>
            {
                None
            }
            _ => Some(Use::Size { exact: false }),
        };
        if let Some(usage) = usage {
            let offset = field.bits.map_or(0, |it| it.word.offset as u64);
            out.defer_at(out.here().plus(offset), term.clone(), argument.span, usage);
        }
        setting.is_late = true;
        Ok(Some(term))
    }

    pub(crate) fn close_kernel(&mut self, out: &mut Emitter, closer: Name) -> Checked {
        let Some(mut block) = self.open.take() else {
            return self.outside_kernel(out, closer);
        };
        let targets = self.possible_targets().iter();
        let missing = targets
            .map(|&it| check::missing(&block.kernel, it))
            .min_by_key(Vec::len);
        let missing: Vec<_> = missing
            .iter()
            .flatten()
            .map(|name| format!("`{name}`"))
            .collect();
        let (intruder, has_stray_line) = (block.intruder, block.has_stray_line);
        block.place = out.here();
        Descriptors::link_to_kernel(out, &block.kernel);
        self.closed.push(block);
        let room = reserve(out, closer.span, DESCRIPTOR_BYTES);

        if let Some((origin, span)) = intruder {
            let message = format!("only `.amdhsa_` fields can stand before `{END}`");
            let help = "the assembler takes no labels, conditions or macro calls here; \
                work the values out above the block, and use symbols";
            out.cx
                .report_at(origin, INVALID_DIRECTIVE.at(span, message).help(help));
        } else if !missing.is_empty() && !has_stray_line {
            return invalid(
                closer.span,
                format!("this kernel needs {}", missing.join(" and ")),
            );
        }
        room
    }

    /// The descriptor is as visible as its kernel, and the linker fills in the distance to that.
    fn link_to_kernel(out: &mut Emitter, kernel: &Kernel) {
        let is_defined = out.cx.symbols.is_defined(&kernel.name) == Some(true);
        let own = out.list_symbol(&kernel.name);
        let unstated = if is_defined {
            elf::STB_LOCAL
        } else {
            elf::STB_GLOBAL
        };
        let (binding, visibility) = (own.binding.unwrap_or(unstated), own.visibility);
        if visibility == elf::STV_DEFAULT {
            own.visibility = elf::STV_PROTECTED;
        }
        let name = format!("{}.kd", kernel.name);
        out.cx
            .symbols
            .declare(&name, Some(binding != elf::STB_LOCAL));
        let descriptor = out.linkage.attributes(&name);
        (descriptor.binding, descriptor.visibility) = (Some(binding), visibility);
        descriptor.kind = elf::STT_OBJECT;
        descriptor.size = Some(Term::Constant(DESCRIPTOR_BYTES as i64));

        let code = out.scope().term(&kernel.name, kernel.span);
        let offset = Term::Constant(ENTRY_OFFSET as i64);
        let relocation = ExplicitRelocation {
            at: Term::Here(out.here().plus(ENTRY_OFFSET)),
            within: out.here(),
            kind: RelocationKind::Rel64,
            value: Term::Binary(BinaryOp::Add, Box::new(code), Box::new(offset)),
            keeps_label: false,
            mention: out.mention(),
            origin: kernel.origin,
            span: kernel.span,
        };
        out.linkage.relocations.push(relocation);
    }

    fn outside_kernel(&mut self, out: &mut Emitter, name: Name) -> Checked {
        // The lines of a block that lacks its first are one fault.
        let reported = std::mem::replace(&mut self.is_adrift, name.text != END);
        if reported || out.cx.symbols.has_skips() {
            return Ok(());
        }
        invalid(
            name.span,
            format!("`{}` must follow an `.amdhsa_kernel`", name.text),
        )
    }

    pub(super) fn abandon_kernel(&mut self, out: &mut Emitter) {
        self.is_adrift = false;
        if let Some(block) = self.open.take() {
            let message = format!("this block has no `{END}`");
            out.cx.report_at(
                block.kernel.origin,
                INVALID_DIRECTIVE.at(block.opener, message),
            );
        }
    }

    /// Checks a block and writes its bytes, once every symbol is known.
    pub(super) fn finish_kernel(&mut self, out: &mut Emitter, block: Block) -> Kernel {
        let Block {
            mut kernel,
            late,
            place,
            ..
        } = block;
        let mut for_linker = Vec::new();
        for (index, term) in late {
            let value = out.cx.symbols.resolve(&term).ok();
            if let Some(setting) = kernel.settings.get_mut(index) {
                setting.value = value.and_then(|value| value.constant());
                for_linker.extend((value.is_some() && setting.value.is_none()).then_some(index));
            }
        }

        // For each setting, its fault on every target so far.
        let mut suspects = Vec::from_iter(kernel.settings.iter().map(|_| Some(Vec::new())));
        for &target in self.possible_targets() {
            if suspects.iter().all(Option::is_none) {
                break;
            }
            for (all, fault) in suspects.iter_mut().zip(check::faults(&kernel, target)) {
                match all.as_mut().zip(fault) {
                    Some((all, fault)) => all.push(fault),
                    None => *all = None,
                }
            }
        }
        for on_each in suspects.into_iter().flatten() {
            if let Some(fault) = self.certain(on_each.into_iter().map(Some)) {
                fault.report(out.cx);
            }
        }

        let mut unlinked = kernel.clone();
        for index in for_linker {
            if let Some(setting) = unlinked.settings.get_mut(index) {
                setting.value = Some(0);
            }
        }
        match self.target.and_then(|target| unlinked.bytes(target)) {
            Some(bytes) => out.sections.patch(place, &bytes),
            None => out.sections.note_unknown_bytes(place),
        }
        kernel
    }
}
