//! `words-mismatch`.

use std::ops::Range;

use foldhash::HashMap;
use gcnls_diagnostics::{Code, Diagnostic, Example, Rule, Severity, SourceEdit, SourceFix};
use gcnls_disasm::{Decoded, Decoder};
use gcnls_isa::bit_field::{self, BitField};
use gcnls_isa::{Syntax, Target};
use gcnls_object::{PlacedInstruction, Program, Words, encode_line};

pub static WORDS_MISMATCH: Rule = Rule {
    code: Code::WordsMismatch,
    severity: Severity::Warning,
    summary: "The words on a line of a listing are not those that its text encodes.",
    reason: "The processor runs the words, and the reader trusts the text. They differ if the text \
        was edited, if the listing is checked for the wrong processor, or if the disassembler left \
        out something that the compiler put in. Bits that the instruction does not use get only a \
        hint. What the linker fills in, the offset of a branch to a label, and a literal that is \
        printed like an inline constant are not compared.",
    example: Example {
        target: "gfx942",
        wrong: "v_mov_b32_e32 v1, 0 ; 7e000280",
        right: "v_mov_b32_e32 v1, 0 ; 7e020280",
    },
};

/// Mesa fills an operand that is not used with the constant 0.
const UNUSED_OPERAND: u32 = 0x80;
const MAX_NAMED_FIELDS: usize = 3;

pub fn check(program: &Program) -> Vec<Diagnostic> {
    if !program.is_listing() || program.target.is_none() {
        return Vec::new();
    }
    let mut decoders = HashMap::default();
    let lines = program.instructions.chunk_by(|a, b| a.origin == b.origin);
    let found = lines.filter_map(|copies| {
        let placed = copies.first()?;
        let words = program.listed_words(placed)?;
        let listed = comparable(placed, words);
        if listed == placed.bytes() {
            return None;
        }
        let target = placed.target;
        let key = (target.wave.lanes(), target.true16);
        let decoder = decoders.entry(key).or_insert_with(|| Decoder::new(target));
        report(program, placed, words, &listed, decoder.decode(&listed))
    });
    found.collect()
}

/// The listed bytes, with the text's own where the listing cannot be held to them.
fn comparable(placed: &PlacedInstruction, words: &Words) -> Vec<u8> {
    let own = placed.bytes();
    let open = match placed.inst.unresolved_operand() {
        Some(it) if it.slot.syntax == Syntax::Branch => 0..2,
        Some(_) => placed.inst.form.size().min(own.len() - 4)..own.len(),
        None => 0..0,
    };
    let mut listed = words.bytes.to_vec();
    for (at, (byte, own)) in listed.iter_mut().zip(own).enumerate() {
        let free = match open.contains(&at) || words.open >> at & 1 == 1 {
            true => 0xff,
            false => spare_wait_bits(placed)
                .to_le_bytes()
                .get(at)
                .copied()
                .unwrap_or(0),
        };
        *byte = *byte & !free | own & free;
    }
    listed
}

/// Mesa sets the counters' bits of later generations too.
fn spare_wait_bits(placed: &PlacedInstruction) -> u16 {
    match (placed.inst.form.mnemonic, placed.target.generation()) {
        ("s_waitcnt", ..=8) => 0xf080,
        ("s_waitcnt", 9) => 0x3080,
        ("s_waitcnt", 10) => 0x0080,
        ("s_waitcnt", _) => 0x0008,
        _ => 0,
    }
}

/// Whether a disassembler that spells less out could print the line's text for these words.
fn means_the_same(text: &str, placed: &PlacedInstruction, decoded: &Decoded) -> bool {
    let mut plain = decoded.text.clone();
    for (detail, without) in [("lit(", "("), ("lit64(", "("), ("_e64 ", " ")] {
        let is_spelled = text.contains(detail) || (detail == "_e64 " && text.contains("_e32 "));
        if !is_spelled {
            plain = plain.replace(detail, without);
        }
    }
    let gives = |text: &&String| {
        encode_line(text, placed.target).is_some_and(|it| it.bytes() == placed.bytes())
    };
    [&decoded.text, &plain].iter().any(gives)
}

struct Difference {
    field: BitField,
    listed: u32,
    own: u32,
}

fn differences(placed: &PlacedInstruction, listed: &[u8]) -> Vec<Difference> {
    let words =
        |bytes: &[u8]| Vec::from_iter(bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    let (listed, own) = (words(listed), words(placed.bytes()));
    let fields = bit_field::divide(placed.inst.form, placed.target, listed.len().min(own.len()));
    let all = fields.into_iter().map(|field| Difference {
        listed: field.value(&listed),
        own: field.value(&own),
        field,
    });
    all.filter(|it| it.listed != it.own).collect()
}

/// From GFX10 such an instruction names no destination, but the field must still say EXEC.
fn is_exec_field(difference: &Difference, placed: &PlacedInstruction, target: Target) -> bool {
    placed.inst.form.mnemonic.starts_with("v_cmpx_")
        && target.generation() >= 10
        && placed.inst.form.format.is_vop3()
        && difference.field.bits.start == 0
}

fn report(
    program: &Program,
    placed: &PlacedInstruction,
    words: &Words,
    listed: &[u8],
    decoded: &Decoded,
) -> Option<Diagnostic> {
    let mut differing = differences(placed, listed);
    let is_whole = decoded.size == listed.len();
    let is_same = is_whole && means_the_same(program.text_of(placed), placed, decoded);
    let has_exec = differing
        .iter()
        .any(|it| is_exec_field(it, placed, placed.target));
    let is_filler = |it: &Difference| {
        it.field.bits.len() >= 8 && it.listed ^ it.own == UNUSED_OPERAND && it.listed & it.own == 0
    };
    if is_same {
        differing.retain(|it| !is_filler(it));
        if decoded.note.is_none() || differing.is_empty() {
            return None;
        }
    }
    let is_unused = is_same && !has_exec;
    // With another opcode, the other bits have other meanings.
    let is_opcode = |it: &&Difference| {
        it.field.name == "encoding" || it.field.name.starts_with("op") && it.field.slots.is_empty()
    };
    let named = match differing.iter().rfind(is_opcode).filter(|_| !is_same) {
        Some(opcode) => std::slice::from_ref(opcode),
        None => &differing[..],
    };
    let operand = named.iter().find_map(|it| {
        let mut written = placed.inst.spans();
        written.find(|(slot, span)| it.field.is_filled_by(slot) && !span.range().is_empty())
    });
    let lead = match is_unused {
        true => "the words differ from this text in bits that it does not use",
        false => "the words differ from this text",
    };
    let message = format!(
        "{lead}: {}",
        describe(named, listed.len(), placed.bytes().len())
    );
    let span = operand.map_or(placed.mnemonic, |(_, span)| span);
    let mut diagnostic = program.diagnostic(placed.origin, WORDS_MISMATCH.at(span, message));
    if is_unused {
        diagnostic.severity = Severity::Hint;
    }
    let own = words.spell(placed.bytes());
    let held = Some(&decoded.text).filter(|_| is_whole && !is_same && decoded.note.is_none());
    let mut help = format!("the text gives `{own}`");
    help.extend(held.map(|it| format!(", and the words are `{it}`")));
    help.extend(has_exec.then_some("; the destination of `v_cmpx` must be EXEC, 0x7e"));
    diagnostic.help = Some(help);
    diagnostic
        .related
        .push((words.range.clone(), "the words".to_owned()));
    let to_text = held.map(|it| {
        fix(
            format!("Use `{it}`, as in the words"),
            placed.range.clone(),
            it,
        )
    });
    let to_words = fix("Update the words".to_owned(), words.range.clone(), &own);
    diagnostic.fix = SourceFix::any_of([to_words].into_iter().chain(to_text));
    Some(diagnostic)
}

fn describe(named: &[Difference], listed_bytes: usize, own_bytes: usize) -> String {
    let each = named.iter().take(MAX_NAMED_FIELDS).map(|it| {
        let (name, place) = (&it.field.name, it.field.place());
        let unit = if it.field.bits.len() == 1 {
            "bit"
        } else {
            "bits"
        };
        format!(
            "`{name}` ({unit} {place}) is {:#x}, not {:#x}",
            it.listed, it.own
        )
    });
    let mut parts = Vec::from_iter(each);
    match named.len() {
        0 => parts.push(format!("they have {listed_bytes} bytes, not {own_bytes}")),
        1..=MAX_NAMED_FIELDS => {}
        count => parts.push(format!("and {} more", count - MAX_NAMED_FIELDS)),
    }
    parts.join("; ")
}

fn fix(title: String, range: Range<usize>, text: &str) -> SourceFix {
    let text = text.to_owned();
    SourceFix {
        title,
        edits: vec![SourceEdit { range, text }],
        is_safe: false,
        alternatives: Vec::new(),
    }
}
