//! Functions, blocks and the edges between them.

use foldhash::HashMap;
use gcnls_isa::{Effect, Trait};
use gcnls_object::{Address, PlacedInstruction, Stretch};

use super::{Block, Cfg, Exit, Function, Instruction};

/// Where control goes.
#[derive(Clone, Copy)]
enum Way {
    To(usize),
    Out(Exit),
}

/// Its section and offset as one number, which a search can compare without a branch.
fn position(address: Address) -> u128 {
    u128::from(address.stretch.section) << 64 | u128::from(address.offset)
}

/// Where a direct branch or call leads.
pub fn branch_target(placed: &PlacedInstruction) -> Option<Address> {
    let operand = placed.inst.branch_operand()?;
    let Some(words) = operand.immediate().filter(|_| placed.jump.is_none()) else {
        return placed.jump;
    };
    Some(Address {
        offset: (placed.offset + 4).checked_add_signed(4 * words)?,
        stretch: placed.stretch,
    })
}

impl Instruction<'_> {
    pub fn address(&self) -> Address {
        Address {
            stretch: self.stretch,
            offset: self.placed.offset,
        }
    }

    /// Whether it goes to an address that no label or offset gives, or may.
    pub fn is_indirect(&self) -> bool {
        let form = self.form;
        (form.is(Trait::Branch) && !form.has_branch_offset())
            || form.has(Effect::ReturnsFromTrap)
            || form.has(Effect::Forks)
    }

    pub fn reads_pc(&self) -> bool {
        self.form.has(Effect::ReadsPc)
    }

    /// Whether it is a call, or may go to an address that is not written in it.
    pub fn is_jump(&self) -> bool {
        self.form.is(Trait::Call) || self.is_indirect()
    }

    /// Whether nothing but the next instruction can follow it.
    fn only_goes_on(&self) -> bool {
        !(self.form.is(Trait::Branch) || self.form.is(Trait::NoFallthrough) || self.is_jump())
    }
}

impl Cfg<'_> {
    fn joined_address(&self, address: Address) -> Address {
        let stretch = self.joined(address.stretch);
        Address { stretch, ..address }
    }

    /// The index of the first instruction that does not lie before an address.
    pub(super) fn first_from(&self, address: Address) -> usize {
        let address = self.joined_address(address);
        let first = self.first_from_offset(address);
        let is_before =
            |it: &Address| position(*it) == position(address) && it.stretch < address.stretch;
        match &self.addresses[first..] {
            later @ [next, ..] if is_before(next) => first + later.partition_point(is_before),
            _ => first,
        }
    }

    /// The same, whatever their stretches.
    pub(crate) fn first_from_offset(&self, address: Address) -> usize {
        (self.addresses).partition_point(|&it| position(it) < position(address))
    }

    /// The instruction at an address, or the first after the padding there.
    pub fn instruction_at(&self, address: Address) -> Option<usize> {
        let address = self.joined_address(address);
        let index = self.first_from(address);
        let found = self.instructions.get(index)?;
        let before = index
            .checked_sub(1)
            .and_then(|it| self.instructions.get(it));
        let is_within =
            before.is_some_and(|it| it.stretch == address.stretch && address.offset < it.end());
        (found.stretch == address.stretch && !is_within).then_some(index)
    }

    /// Where a direct branch or call leads.
    pub fn target_of(&self, instruction: &Instruction) -> Option<Address> {
        if !instruction.form.has_branch_offset() {
            return None;
        }
        branch_target(instruction.placed).map(|it| self.joined_address(it))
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
            let index = self.first_from_offset(label.address);
            let first = self.instructions.get(index).map(|it| it.stretch);
            let is_code = kernel.is_some()
                || label.is_function
                || first == Some(self.joined(label.address.stretch));
            if is_code && first.is_some_and(|it| it.section == label.address.stretch.section) {
                starts.push((index, Some(label), kernel));
            }
        }
        let sections = self
            .addresses
            .chunk_by(|a, b| a.stretch.section == b.stretch.section);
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
        let (form, stretch) = (instruction.form, instruction.stretch);
        if form.is(Trait::Call) {
            return [Some(Way::Out(Exit::Unknown)), None];
        }
        let is_last_stretch = |stretch| self.program.is_last(stretch);
        let onward = match self.instructions.get(index + 1) {
            _ if form.is(Trait::NoFallthrough) || form.has(Effect::ReturnsFromTrap) => None,
            Some(next) if next.stretch == stretch => Some(match is_kernel.get(index + 1) {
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
        (self.instructions).partition_point(|it| it.stretch.section <= address.stretch.section)
    }

    pub(super) fn find_blocks(&mut self) {
        let count = self.instructions.len();
        let (mut is_start, mut is_kernel) = (vec![false; count + 1], vec![false; count + 1]);
        for function in &self.functions {
            is_start[function.range.start] = true;
            is_kernel[function.range.start] = function.kernel.is_some();
        }
        let goes_on = self.by_class(Instruction::only_goes_on);
        let mut turns = Vec::new();
        for (index, instruction) in self.instructions.iter().enumerate() {
            let stretch = |at: usize| self.addresses.get(at).map(|it| it.stretch);
            if goes_on[instruction] && stretch(index) == stretch(index + 1) && !is_kernel[index + 1]
            {
                continue;
            }
            let ways = self.ways(index, instruction, &is_kernel);
            match ways {
                [Some(Way::To(_)), None] => continue,
                [_, Some(Way::To(target))] => is_start[target] = true,
                _ => {}
            }
            is_start[index + 1] = true;
            turns.push((index, ways));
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
        let mut turns = turns.into_iter().peekable();
        for block in 0..self.blocks.len() {
            let end = self.blocks[block].range.end;
            let turn = turns.next_if(|(index, _)| index + 1 == end);
            self.connect(
                block,
                turn.map_or([Some(Way::To(end)), None], |(_, ways)| ways),
            );
        }
    }

    fn connect(&mut self, block: usize, ways: [Option<Way>; 2]) {
        let range = self.blocks[block].range.clone();
        let first = &self.instructions[range.start];
        let before = range.start.checked_sub(1).map(|it| &self.instructions[it]);
        let before = before.filter(|it| it.stretch.section == first.stretch.section);
        self.blocks[block].unknown_before = match before {
            Some(before) => before.form.is(Trait::Call) || before.stretch != first.stretch,
            None => first.stretch != self.joined(Stretch::first_of(first.stretch.section)),
        };
        for way in ways.into_iter().flatten() {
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
