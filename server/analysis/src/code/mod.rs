//! A program as the analyses see it: instructions with their registers, in blocks and functions.

mod class;
mod data;
mod dataflow;
mod facts;
mod graph;
mod high_bits;
mod inline_blocks;
mod instruction;
mod pinned;
#[cfg(test)]
mod tests;
mod units;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use gcnls_isa::Target;
use gcnls_object::{Address, DecodedData, Label, PlacedInstruction, Program, Stretch};
use smallvec::SmallVec;

pub use class::ByClass;
pub(crate) use data::OLD_HEADER_BYTES;
pub use facts::{Fact, Facts};
pub use high_bits::HighBits;
pub use inline_blocks::inline_blocks;
pub use instruction::{Instruction, Use};
pub use pinned::Pins;
pub use units::{UnitSet, Units};

/// LLVM puts this label after the first function that it writes.
const COMPILER_LABEL: &str = ".Lfunc_end0";
const COMPILER_COMMENT: &str = "; -- End function";

pub struct Cfg<'a> {
    pub program: &'a Program,
    pub target: Target,
    /// Section by section, each in the order of its addresses.
    pub instructions: Vec<Instruction<'a>>,
    /// In the same order. None is empty.
    pub blocks: Vec<Block>,
    /// In the same order. Together they hold every instruction.
    pub functions: Vec<Function<'a>>,
    /// Whether it is one inline asm statement, which the compiler's code follows.
    pub is_fragment: bool,
    /// Whether LLVM wrote it, or it is a dump.
    pub is_compiled: bool,
    /// Once it is set, an analysis may stop and give anything.
    cancelled: Option<&'a AtomicBool>,
    /// `None` in a fragment, whose numbers may hold stand-ins for its operands.
    decoded: Option<&'a DecodedData>,
    /// The first instruction of each class.
    samples: Vec<usize>,
    /// Of the instructions, packed so that a search stays in the cache.
    addresses: Vec<Address>,
    inline: OnceLock<Vec<bool>>,
}

#[derive(Debug, Default)]
pub struct Block {
    /// Of instructions.
    pub range: Range<usize>,
    pub predecessors: SmallVec<[usize; 2]>,
    pub successors: SmallVec<[usize; 2]>,
    /// Whether it also follows something unknown: a call, unread data, a line with an error, or
    /// text that was passed over.
    pub unknown_before: bool,
    /// Where it can go besides its successors.
    pub exit: Exit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exit {
    /// Nowhere else.
    #[default]
    Flows,
    /// `s_endpgm` and its like.
    Ends,
    /// A call, an indirect branch, or on into something unknown.
    Unknown,
    /// Past the last instruction of its section, or on into a kernel.
    FallsOff,
}

#[derive(Debug)]
pub struct Function<'a> {
    /// A kernel's, a global one, or one of type `@function`. `None` for code before any such label.
    pub label: Option<Label<'a>>,
    /// Of instructions.
    pub range: Range<usize>,
    /// Its descriptor, among those of the program.
    pub kernel: Option<usize>,
}

impl<'a> Cfg<'a> {
    /// `None` if the processor is not known.
    pub fn new(program: &'a Program, is_fragment: bool) -> Option<Cfg<'a>> {
        Cfg::cancellable(program, is_fragment, None)
    }

    /// `None` also if it is cancelled.
    pub(crate) fn cancellable(
        program: &'a Program,
        is_fragment: bool,
        cancelled: Option<&'a AtomicBool>,
    ) -> Option<Cfg<'a>> {
        let target = program.target?;
        let decoded =
            (!is_fragment).then(|| program.decoded_data(|| data::decode(program, target)));
        let placed = in_address_order(program, decoded);
        let mut code = Cfg {
            program,
            target,
            instructions: Vec::with_capacity(placed.len()),
            blocks: Vec::new(),
            functions: Vec::new(),
            is_fragment,
            is_compiled: program.is_dump() || is_from_llvm(program),
            cancelled,
            decoded,
            samples: Vec::new(),
            inline: OnceLock::new(),
            addresses: Vec::with_capacity(placed.len()),
        };
        code.decode(&placed, &[])?;
        code.find_functions();
        code.find_blocks();
        if let Some(starts) = code.high_bits_by_flow() {
            (code.instructions, code.samples, code.addresses, code.blocks) = Default::default();
            code.decode(&placed, &starts)?;
            code.find_blocks();
        }
        Some(code)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.is_some_and(|it| it.load(Ordering::Relaxed))
    }

    /// The stretch of `Instruction::stretch` that one of the assembler's is part of.
    pub fn joined(&self, stretch: Stretch) -> Stretch {
        self.decoded.map_or(stretch, |it| it.joined(stretch))
    }

    /// Whether it is written as numbers, as with `.long`.
    pub fn is_written_as_data(&self, instruction: &Instruction) -> bool {
        let all = self.decoded.map_or(&[][..], |it| &it.instructions);
        (all.as_ptr_range()).contains(&std::ptr::from_ref(instruction.placed))
    }

    pub fn instructions_of(
        &self,
        block: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &Instruction<'a>)> {
        let range = self.blocks.get(block).map_or(0..0, |it| it.range.clone());
        range
            .clone()
            .zip(self.instructions.get(range).unwrap_or_default())
    }

    pub fn last_of(&self, block: usize) -> &Instruction<'a> {
        &self.instructions[self.blocks[block].range.end - 1]
    }

    /// Whether it has a call or an indirect branch, each of which ends a block.
    pub fn has_jump(&self, function: &Function) -> bool {
        (self.blocks_of(function)).any(|block| self.last_of(block).is_jump())
    }

    /// The indices of the blocks of a function.
    pub fn blocks_of(&self, function: &Function) -> Range<usize> {
        let block = |index: usize| {
            self.instructions
                .get(index)
                .map_or(self.blocks.len(), |it| it.block)
        };
        block(function.range.start)..block(function.range.end)
    }
}

/// People copy LLVM's label into their kernels, so among macros or conditions it takes the comment too.
fn is_from_llvm(program: &Program) -> bool {
    program.extent(COMPILER_LABEL).is_some()
        && (program.is_straight || program.files[0].text.contains(COMPILER_COMMENT))
}

fn in_address_order<'a>(
    program: &'a Program,
    decoded: Option<&'a DecodedData>,
) -> Vec<&'a PlacedInstruction> {
    let absorbed = decoded.map_or(&[][..], |it| &it.absorbed);
    let written = program.instructions.iter().enumerate();
    let written = written.filter(|(index, _)| absorbed.binary_search(index).is_err());
    let mut all = Vec::from_iter(written.map(|(_, it)| it));
    all.extend(decoded.into_iter().flat_map(|it| &it.instructions));
    all.sort_by_key(|it| (it.stretch.section, it.offset));
    all
}
