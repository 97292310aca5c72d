//! What each operand and modifier is for, in a few words.

use gcnls_isa::{Access, Form, Role, Slot, Syntax, Trait};

pub const SECOND_HALF: &str = "the second instruction of the pair";

pub fn purpose(form: &Form, slot: &Slot) -> &'static str {
    match slot.syntax {
        Syntax::Word(word) => of_word(word),
        Syntax::Branch => "where the branch goes",
        Syntax::Hwreg => "a hardware register, and which of its bits",
        Syntax::Sendmsg => "the message to send",
        Syntax::Waitcnt => "how many operations of each kind may still be under way",
        Syntax::Depctr => "the dependency counters to wait for",
        Syntax::Delay => "the earlier results that the next instructions wait for",
        Syntax::GprIdx => "the operands to which the index is added",
        Syntax::InterpSlot => "the parameter to read",
        Syntax::Swizzle => "the pattern by which lanes exchange values",
        _ => repurposed(form, slot).unwrap_or_else(|| of_role(form, slot.role)),
    }
}

/// Fields that a few instructions use for something other than their name says.
fn repurposed(form: &Form, slot: &Slot) -> Option<&'static str> {
    let named = |part: &str| form.mnemonic.contains(part);
    let is_mixed = named("_mix");
    Some(match slot.role {
        Role::Sdst if slot.access == Access::Reads && form.format == gcnls_isa::Format::Sopk => {
            "the scalar source"
        }
        Role::Src0 if form.mnemonic.starts_with("s_movreld") => {
            "the base of the destination: the register M0 places after it is written"
        }
        Role::Src1 if named("s_movreld") => "the source",
        Role::Vdst if named("v_movreld") || named("v_movrelsd") => {
            "the base of the destination: the index in M0 is added to its number"
        }
        Role::Src0 if named("_movrels") => {
            "the base of the source: the index in M0 is added to its number"
        }
        Role::Addr if named("ds_swizzle") => "the value that the lanes exchange",
        Role::OpSel if named("permlane16_b32") || named("permlanex16_b32") => {
            "first whether inactive lanes may be read, then `bound_ctrl`"
        }
        Role::OpSel if is_mixed => "the half that is read of each 16-bit source",
        Role::OpSelHi if is_mixed => "the sources that are 16-bit; the others are 32-bit",
        _ => return None,
    })
}

fn of_word(word: &str) -> &'static str {
    match word {
        "off" => "no register gives this part of the address",
        "offen" => "vaddr holds a byte offset into the buffer",
        "idxen" => "vaddr holds the index of a record in the buffer",
        "addr64" => "vaddr holds a 64-bit address",
        "lds" => "the data goes to or from LDS, not VGPRs",
        "gds" => "uses the global data share in place of LDS",
        "tfe" => "one more VGPR gets the status of the access",
        "done" => "this is the last export of its kind",
        "row_en" => "M0 gives the row to export",
        "[" | "]" => "a list of address registers, which need not be adjacent",
        _ => SECOND_HALF,
    }
}

fn of_role(form: &Form, role: Role) -> &'static str {
    use Role::*;
    let is_matrix = form.is_matrix_product();
    match role {
        Vdst if is_matrix => "the result matrix, D",
        Src0 if is_matrix => "matrix A",
        Src1 if is_matrix => "matrix B",
        Src2 if is_matrix
            && form
                .slot(Vdst)
                .is_some_and(|it| it.access == Access::Writes) =>
        {
            "matrix C, which is added to the product"
        }
        Vdst => "the destination",
        Sdst => "the scalar destination",
        Src0 => "the first source",
        Src1 => "the second source",
        Src2 => "the third source",
        Src3 => "the fourth source",
        Imm => "a constant that is always a literal",
        Implied => "a source that is spelled out although no field holds it",
        Index => "the index",
        Scale0 => "the scale of matrix A",
        Scale1 => "the scale of matrix B",
        Simm16 => "the immediate value",
        Vdata | Sdata => "the data",
        Vaddr if form.slot(Saddr).is_some() => "each lane's offset from saddr",
        Vaddr if form.format.is_buffer() => "each lane's index or offset in the buffer",
        Vaddr if form.format.is_image() => "each lane's coordinates",
        Vaddr => "each lane's address",
        Saddr => "the base address, shared by all lanes",
        Sbase if form.is(Trait::Buffer) => "the buffer descriptor",
        Sbase => "the base address",
        Srsrc => "the resource descriptor",
        Ssamp => "the sampler descriptor",
        Soffset => "an offset shared by all lanes",
        Addr => "each lane's byte address in the data share",
        Data0 => "the first data operand",
        Data1 => "the second data operand",
        Attr => "the attribute and its channel",
        Tgt => "where the export goes",
        A16 => "the address components are 16-bit",
        Abid => "the block of matrix A that is broadcast",
        BankMask => "the banks of four lanes, in each row, that are written",
        Bitop3 => "the truth table of the operation",
        Blgp if form.is(Trait::SizedByFormat) => "the number format of matrix B",
        Blgp if form.is(Trait::NegForBlgp) => "which of the three matrices are negated",
        Blgp => "how matrix B is moved between groups of lanes",
        BoundCtrl => "a lane that has no valid source reads zero",
        ByteSel => "the byte that holds the 8-bit value",
        Cbsz if form.is(Trait::SizedByFormat) => "the number format of matrix A",
        Cbsz => "to how many blocks one block of matrix A is broadcast, as a power of two",
        Clamp if form.is(Trait::IntegerClamp) => "saturates the result",
        Clamp => "limits the result to its range, 0.0 to 1.0 for a float",
        Compr => "the sources hold pairs of 16-bit values",
        Cpol if form.is(Trait::AtomicReturn) => {
            "the cache policy, which also asks for the old value"
        }
        Cpol => "the cache policy",
        D16 => "the data components are 16-bit",
        Da => "the image is an array",
        Dim => "the kind of image",
        Dmask => "the components that are transferred",
        Dpp8 => "the lane, in each group of eight, from which each lane reads src0",
        DppCtrl => "the lane from which each lane reads src0",
        DstSel => "the part of the destination that is written",
        DstUnused => "what becomes of the rest of the destination",
        Fi => "whether inactive lanes may be read",
        Format => "the format of the buffer's data",
        Gds => of_word("gds"),
        High => "uses the high half of the attribute",
        IndexKey => "the part of the index register that holds the sparsity pattern",
        Lwe => "reports a level of detail that is not resident",
        MatrixAFmt => "the number format of matrix A",
        MatrixBFmt => "the number format of matrix B",
        MatrixAReuse => "matrix A will be used again by the next instruction",
        MatrixBReuse => "matrix B will be used again by the next instruction",
        MatrixAScale => "the lanes that hold the scale of matrix A",
        MatrixBScale => "the lanes that hold the scale of matrix B",
        MatrixAScaleFmt => "the number format of the scale of matrix A",
        MatrixBScaleFmt => "the number format of the scale of matrix B",
        NegHi => "the sources that are negated for the high half",
        NegLo => "the sources that are negated for the low half",
        Offset if form.format == gcnls_isa::Format::Smem => "a constant added to the address",
        Offset => "a number of bytes added to the address",
        Offset0 => "the offset of the first element",
        Offset1 => "the offset of the second element",
        Omod => "scales the result by 2, 4 or 0.5",
        OpSel if form.slot(OpSelHi).is_some() => "the half of each source that feeds the low half",
        OpSel => "the half of each operand that is used",
        OpSelHi => "the half of each source that feeds the high half",
        R128 => "the descriptor is 128 bits; on GFX9 this bit is `a16`",
        RowMask => "the rows of 16 lanes that are written",
        ScaleSel => "the part of the scale operand that is used",
        Src0Sel => "the part of src0 that is read",
        Src1Sel => "the part of src1 that is read",
        Tfe => of_word("tfe"),
        Unorm => "the coordinates count texels, not 0.0 to 1.0",
        Vm => "EXEC says which pixels are valid",
        WaitExp => "first waits until at most this many exports or parameter loads are under way",
        WaitVaVdst | WaitVdst => {
            "first waits until at most this many vector ALU writes are under way"
        }
        WaitVmVsrc => "if 0, first waits until memory instructions have read their VGPRs",
        Word => "fixed text",
    }
}

#[cfg(test)]
mod tests {
    use gcnls_isa::{Mnemonic, Target};

    use super::*;

    #[test]
    fn a_repurposed_field_is_described_by_its_use() {
        let target: Target = "gfx1030".parse().unwrap();
        for (name, role, words) in [
            ("s_movreld_b32", Role::Src0, "is written"),
            ("ds_swizzle_b32", Role::Addr, "exchange"),
            ("v_permlane16_b32", Role::OpSel, "inactive lanes"),
            ("v_fma_mix_f32", Role::OpSelHi, "are 16-bit"),
            ("s_cmpk_eq_u32", Role::Sdst, "source"),
        ] {
            let mnemonic = Mnemonic::resolve(name, target.processor).unwrap();
            let form = mnemonic.forms_on(target).next().unwrap();
            let text = purpose(form, form.slot(role).unwrap());
            assert!(text.contains(words), "{name}: {text}");
        }
    }
}
