//! A bit that an instruction does not use changes neither its size nor its registers.

use fastrand::Rng;
use gcnls_disasm::Decoder;
use gcnls_isa::{Form, Format, Mnemonic, Register, Target, Words, bit_field};

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn registers(decoder: &mut Decoder, words: &[u32]) -> Option<Vec<Register>> {
    let (inst, _) = decoder.inst(&bytes_of(words))?;
    Some(inst.registers().collect())
}

/// With a VGPR, or else the first SGPR, for each operand.
fn plain_words(form: &Form) -> Vec<u32> {
    let (mut words, mut flips) = (form.base, Words::default());
    for slot in form.slots {
        let value = slot.class().map_or(slot.default, |_| 256);
        slot.field.place(value, &mut flips);
    }
    words.flip(&flips);
    words.as_slice().to_vec()
}

/// Gives how many bits it tried.
fn flip_each_unused_bit(form: &Form, target: Target, decoder: &mut Decoder) -> usize {
    let words = plain_words(form);
    let plain = decoder.decode(&bytes_of(&words)).clone();
    if plain.note.is_some() || plain.form.is_none_or(|it| it != form) {
        return 0;
    }
    let fields = bit_field::divide(form, target, words.len()).into_iter();
    let unused = fields.filter(|field| {
        // These choose the opcode, the size, or which operands there are.
        const CHOOSING: &str = "encoding op op.high opX opY seg nsa marker lds tfe idxen offen \
            addr64 saddr sve imm soe d16 a16 r128 acc glc sc0 th abid";
        let is_fixed_source = form.format == Format::Sop1 && field.name == "src0";
        field.slots.is_empty()
            && !is_fixed_source
            && !CHOOSING.split_whitespace().any(|it| it == field.name)
    });
    let bits = Vec::from_iter(unused.flat_map(|field| field.bits));
    for &bit in &bits {
        let mut changed = words.clone();
        changed[bit as usize / 32] ^= 1 << (bit % 32);
        let decoded = decoder.decode(&bytes_of(&changed)).clone();
        // Another instruction may have a use for the bit.
        if decoded.note.is_some() || decoded.size < plain.size {
            assert_eq!(
                (decoded.size, registers(decoder, &changed)),
                (plain.size, registers(decoder, &words)),
                "{target}, bit {bit} of `{}`: {decoded:?}",
                plain.text,
                decoded = (&decoded.text, &decoded.note),
            );
        }
    }
    bits.len()
}

#[test]
fn an_unused_bit_leaves_the_instruction_as_it_is() {
    let mut rng = Rng::with_seed(1);
    for &target in Target::representatives() {
        let forms = Mnemonic::all().iter().flat_map(|it| it.forms_on(target));
        let is_scaled = |form: &Form| form.is_matrix_product() && form.size() == 16;
        let sample = forms.filter(|form| is_scaled(form) || rng.u8(..40) == 0);
        let mut decoder = Decoder::new(target);
        let tried = sample.map(|form| flip_each_unused_bit(form, target, &mut decoder));
        assert!(tried.sum::<usize>() > 100, "{target}");
    }
}
