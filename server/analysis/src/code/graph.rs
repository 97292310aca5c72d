//! Functions, blocks and the edges between them.

use foldhash::HashMap;
use gcnls_asm::program::Address;
use gcnls_isa::{Syntax, Trait};

use super::{Block, Code, Exit, Function, Instruction};

/// Where control goes.
#[derive(Clone, Copy)]
enum Way {
    To(usize),
    Out(Exit),
}

impl Instruction<'_> {
    pub fn address(&self) -> Address {
        Address {
            stretch: self.placed.stretch,
            offset: self.placed.offset,
        }
    }

    /// Whether it goes to an address that no label or offset gives, or may.
    pub fn is_indirect(&self) -> bool {
        let (form, name) = (self.form, self.form.mnemonic);
        let has_offset = form.slots.iter().any(|slot| slot.syntax == Syntax::Branch);
        (form.is(Trait::Branch) && !has_offset)
            || name.starts_with("s_rfe")
            || matches!(
                name,
                "s_cbranch_g_fork" | "s_cbranch_i_fork" | "s_cbranch_join"
            )
    }
}

impl Code<'_> {
    /// The index of the first instruction that does not lie before an address.
    fn first_from(&self, address: Address) -> usize {
        let key = |it: Address| (it.stretch.section, it.offset, it.stretch);
        self.addresses.partition_point(|&it| key(it) < key(address))
    }

    /// The instruction at an address, or the first after the padding there.
    pub fn instruction_at(&self, address: Address) -> Option<usize> {
        let index = self.first_from(address);
        let found = self.instructions.get(index)?;
        let before = index
            .checked_sub(1)
            .and_then(|it| self.instructions.get(it));
        let is_within = before
            .is_some_and(|it| it.placed.stretch == address.stretch && address.offset < it.end());
        (found.placed.stretch == address.stretch && !is_within).then_some(index)
    }

    /// Where a direct branch or call leads.
    pub fn target_of(&self, instruction: &Instruction) -> Option<Address> {
        let mut operands = instruction.operands.iter();
        let operand = operands.find(|it| it.slot.syntax == Syntax::Branch)?;
        let Some(words) = operand
            .integer()
            .filter(|_| instruction.placed.jump.is_none())
        else {
            return instruction.placed.jump;
        };
        let offset =
            (instruction.placed.offset + 4).checked_add_signed(4 * i64::from(words as i16))?;
        Some(Address {
            offset,
            ..instruction.address()
        })
    }

    /// For each instruction, whether one put before it would upset a distance that is written as a
    /// number: a branch's, or that from `s_getpc_b64` to the `name@rel32@lo+4` after it.
    pub fn pinned(&self) -> Vec<bool> {
        const ADDRESS_STEPS: usize = 6;
        let mut changes = vec![0i32; self.instructions.len() + 1];
        for (index, instruction) in self.instructions.iter().enumerate() {
            let mut operands = instruction.operands.iter();
            let span = if matches!(instruction.form.mnemonic, "s_getpc_b64" | "s_get_pc_i64") {
                let steps = self.instructions.iter().skip(index + 1).take(ADDRESS_STEPS);
                let steps =
                    steps.take_while(|it| !it.form.is(Trait::Branch) && !it.form.is(Trait::Call));
                index + 1..index + 1 + steps.count()
            } else if operands.any(|it| it.slot.syntax == Syntax::Branch && it.integer().is_some())
            {
                match self.target_of(instruction).map(|it| self.first_from(it)) {
                    Some(target) if target > index => index + 1..target,
                    target => target.unwrap_or(0)..index + 1,
                }
            } else {
                continue;
            };
            changes[span.start] += 1;
            changes[span.end] -= 1;
        }
        let depths = changes.iter().scan(0, |depth, change| {
            *depth += change;
            Some(*depth > 0)
        });
        depths.collect()
    }

    pub(super) fn find_functions(&mut self) {
        let kernels = self.program.kernels.iter().enumerate();
        let kernels: HashMap<_, _> = kernels.map(|(index, it)| (&*it.name, index)).collect();
        let mut starts = Vec::new();
        for label in self.program.labels() {
            let kernel = kernels.get(label.name).copied();
            if kernel.is_none() && !label.is_function && !label.is_global {
                continue;
            }
            // A kernel's code may start with data, such as its old-style descriptor.
            let key = |it: Address| (it.stretch.section, it.offset);
            let index = self
                .addresses
                .partition_point(|&it| key(it) < key(label.address));
            let first = self.instructions.get(index).map(|it| it.placed.stretch);
            let is_code =
                kernel.is_some() || label.is_function || first == Some(label.address.stretch);
            if is_code && first.is_some_and(|it| it.section == label.address.stretch.section) {
                starts.push((index, Some(label), kernel));
            }
        }
        let sections = self
            .instructions
            .chunk_by(|a, b| a.placed.stretch.section == b.placed.stretch.section);
        let mut first = 0;
        for section in sections {
            starts.push((first, None, None));
            first += section.len();
        }
        // Of several labels before one instruction the nearest counts, then a kernel's, then the last.
        starts.sort_by_cached_key(|(index, label, kernel)| {
            let label = label.as_ref().map(|it| {
                (
                    it.address.offset,
                    self.program.written(it.origin, it.span).start,
                    it.name,
                )
            });
            (
                *index,
                std::cmp::Reverse((label.map(|it| it.0), kernel.is_some(), label)),
            )
        });
        starts.dedup_by_key(|(index, ..)| *index);
        let ends = starts
            .iter()
            .skip(1)
            .map(|(index, ..)| *index)
            .chain([first]);
        let functions = starts
            .iter()
            .zip(ends)
            .map(|(&(start, label, kernel), end)| Function {
                label,
                range: start..end,
                kernel,
            });
        self.functions = functions.collect();
    }

    /// On to the next instruction, and by a branch.
    fn ways(
        &self,
        index: usize,
        instruction: &Instruction,
        is_kernel: &[bool],
    ) -> [Option<Way>; 2] {
        let (form, stretch) = (instruction.form, instruction.placed.stretch);
        if form.is(Trait::Call) {
            return [Some(Way::Out(Exit::Unknown)), None];
        }
        let is_last_stretch = |stretch| self.program.is_last(stretch);
        let onward = match self.instructions.get(index + 1) {
            _ if form.is(Trait::NoFallthrough) || form.mnemonic.starts_with("s_rfe") => None,
            Some(next) if next.placed.stretch == stretch => Some(match is_kernel.get(index + 1) {
                Some(true) => Way::Out(Exit::FallsOff),
                _ => Way::To(index + 1),
            }),
            _ if is_last_stretch(stretch) => Some(Way::Out(Exit::FallsOff)),
            _ => Some(Way::Out(Exit::Unknown)),
        };
        let is_past_end = |address: Address| {
            let mut own = self
                .instructions
                .get(..self.end_of_section(address))
                .unwrap_or_default()
                .iter();
            is_last_stretch(address.stretch)
                && own
                    .next_back()
                    .is_some_and(|last| last.end() <= address.offset)
        };
        let away = if instruction.is_indirect() {
            Some(Way::Out(Exit::Unknown))
        } else if form.is(Trait::Branch) {
            let target = self.target_of(instruction);
            Some(match target.and_then(|it| self.instruction_at(it)) {
                Some(index) => Way::To(index),
                None if target.is_some_and(is_past_end) => Way::Out(Exit::FallsOff),
                None => Way::Out(Exit::Unknown),
            })
        } else {
            form.is(Trait::NoFallthrough)
                .then_some(Way::Out(Exit::Ends))
        };
        [onward, away]
    }

    fn end_of_section(&self, address: Address) -> usize {
        (self.instructions)
            .partition_point(|it| it.placed.stretch.section <= address.stretch.section)
    }

    pub(super) fn find_blocks(&mut self) {
        let count = self.instructions.len();
        let (mut is_start, mut is_kernel) = (vec![false; count + 1], vec![false; count + 1]);
        for function in &self.functions {
            is_start[function.range.start] = true;
            is_kernel[function.range.start] = function.kernel.is_some();
        }
        for (index, instruction) in self.instructions.iter().enumerate() {
            match self.ways(index, instruction, &is_kernel) {
                [Some(Way::To(_)), None] => continue,
                [_, Some(Way::To(target))] => is_start[target] = true,
                _ => {}
            }
            is_start[index + 1] = true;
            if instruction.form.is(Trait::Call)
                && let Some(callee) = self
                    .target_of(instruction)
                    .and_then(|it| self.instruction_at(it))
            {
                is_start[callee] = true;
            }
        }
        for (index, instruction) in self.instructions.iter_mut().enumerate() {
            match self.blocks.last_mut() {
                Some(block) if !is_start[index] => block.range.end += 1,
                _ => self.blocks.push(Block {
                    range: index..index + 1,
                    ..Block::default()
                }),
            }
            instruction.block = self.blocks.len() - 1;
        }
        for block in 0..self.blocks.len() {
            self.connect(block, &is_kernel);
        }
    }

    fn connect(&mut self, block: usize, is_kernel: &[bool]) {
        let range = self.blocks[block].range.clone();
        let (first, last) = (
            &self.instructions[range.start],
            &self.instructions[range.end - 1],
        );
        let before = range.start.checked_sub(1).map(|it| &self.instructions[it]);
        let before = before.filter(|it| it.placed.stretch.section == first.placed.stretch.section);
        self.blocks[block].unknown_before = match before {
            Some(before) => {
                before.form.is(Trait::Call) || before.placed.stretch != first.placed.stretch
            }
            None => !first.placed.stretch.is_first(),
        };
        for way in self
            .ways(range.end - 1, last, is_kernel)
            .into_iter()
            .flatten()
        {
            match way {
                Way::Out(_) if self.blocks[block].exit == Exit::Unknown => {}
                Way::Out(exit) => self.blocks[block].exit = exit,
                Way::To(index) => {
                    let next = self.instructions[index].block;
                    if !self.blocks[block].successors.contains(&next) {
                        self.blocks[block].successors.push(next);
                        self.blocks[next].predecessors.push(block);
                    }
                }
            }
        }
    }
}
