//! Tells AMDGPU assembly from the other languages that share its file extensions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Amdgpu,
    /// Plainly for another architecture.
    Foreign,
    /// The text is empty, only data, or hardly begun.
    Unclear,
}

const DIRECTIVE_PREFIXES: &[&str] = &[
    ".amdgcn_",
    ".amdgpu_",
    ".amdhsa_",
    ".end_amdgpu_",
    ".amd_kernel_code_t",
    ".hsa_code_object",
    // SP3 and CLRX, which the assembler names in its one message.
    "asic(",
    ".amdcl2",
    ".gallium",
    ".rocm",
];
const MNEMONIC_PREFIXES: &[&str] = &[
    "s_", "v_", "ds_", "flat_", "global_", "scratch_", "buffer_", "tbuffer_", "image_",
];
const FOREIGN_WORDS: &str = ".intel_syntax .att_syntax .code16 .code32 .code64 .model .syntax \
    .thumb .thumb_func .arm .arch .cpu .fpu .eabi_attribute .option .attribute .abiversion \
    .machine %macro %define %include";
const FOREIGN_REGISTERS: &str = "rax rbx rcx rdx rsi rdi rbp rsp rip eax ebx ecx edx esi edi ebp \
    esp ax bx cx dx si di al ah sp lr xzr wzr ra zero";
const FOREIGN_BANKS: &[&str] = &["r", "x", "w", "t", "xmm", "ymm", "zmm"];
/// With so many more of our lines than of others, the rest of the file is not read.
const DECISIVE_LEAD: usize = 100;

pub fn of(text: &str) -> Dialect {
    match by_lines(text) {
        Dialect::Amdgpu => Dialect::Amdgpu,
        // The text around a listing's code may look like anything.
        _ if gcnls_object::is_listing(text) => Dialect::Amdgpu,
        other => other,
    }
}

fn by_lines(text: &str) -> Dialect {
    let (mut ours, mut foreign) = (0usize, 0usize);
    // From the end, as generators put many definitions first and their directives last.
    for line in text.rsplit(['\n', '\r']) {
        let (code, comment) = split_comment(line);
        let code = without_labels(code).to_ascii_lowercase();
        let (word, operands) = code.split_once(char::is_whitespace).unwrap_or((&code, ""));
        let starts_with = |prefixes: &[&str]| prefixes.iter().any(|it| word.starts_with(it));
        let is_settled = ours > foreign + DECISIVE_LEAD;
        if is_settled || starts_with(DIRECTIVE_PREFIXES) || comment.starts_with("gcnls:") {
            return Dialect::Amdgpu;
        }
        if starts_with(MNEMONIC_PREFIXES) && !defines_data(word, operands) {
            ours += 1;
        } else if is_foreign(word, operands) {
            foreign += 1;
        }
    }
    // A stray line of either kind, such as a macro named `v_add`, does not decide.
    if foreign > 2 * ours {
        Dialect::Foreign
    } else if ours > 0 {
        Dialect::Amdgpu
    } else {
        Dialect::Unclear
    }
}

fn split_comment(line: &str) -> (&str, &str) {
    let hash = line.trim_start().starts_with('#').then_some(0);
    let marks = memchr::memchr2_iter(b';', b'/', line.as_bytes());
    let mut starts =
        marks.filter(|at| line[*at..].starts_with(';') || line[*at..].starts_with("//"));
    let (code, comment) = line.split_at(hash.or(starts.next()).unwrap_or(line.len()));
    (code, comment.trim_start_matches([';', '/', '#', ' ', '\t']))
}

fn without_labels(code: &str) -> &str {
    let mut code = code.trim();
    while let Some((label, rest)) = code.split_once(':')
        && !label.contains(char::is_whitespace)
    {
        code = rest.trim_start();
    }
    code
}

/// `buffer_size = 4` or `buffer_size equ 4`, which only begin like an instruction.
fn defines_data(word: &str, operands: &str) -> bool {
    let next = operands.split_whitespace().next().unwrap_or_default();
    word.contains('=')
        || next.starts_with('=')
        || next.starts_with("res")
        || ["equ", ".req", "db", "dw", "dd", "dq"].contains(&next)
}

fn is_foreign(word: &str, operands: &str) -> bool {
    let is_mnemonic = word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '.')
        && !defines_data(word, operands);
    let mut names = operands.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    listed(FOREIGN_WORDS, word) || is_mnemonic && names.any(is_foreign_register)
}

fn is_foreign_register(name: &str) -> bool {
    let bank = name.trim_end_matches(|it: char| it.is_ascii_digit());
    listed(FOREIGN_REGISTERS, name) || bank != name && FOREIGN_BANKS.contains(&bank)
}

fn listed(list: &str, word: &str) -> bool {
    !word.is_empty() && list.contains(word) && list.split(' ').any(|entry| entry == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(expected: Dialect, samples: &[&str]) {
        for sample in samples {
            assert_eq!(of(sample), expected, "{sample}");
        }
    }

    #[test]
    fn amdgpu_is_known_by_a_mnemonic_a_directive_or_the_comment() {
        let samples = [
            "s_endpgm",
            "loop: again:\tV_MOV_B32 v0, 0\r\n",
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"",
            "; gcnls: target=gfx942\nmov eax, 1",
            "s_nop 0\nmov eax, 1",
            ".rocm\n.arch GCN1.2",
        ];
        assert_all(Dialect::Amdgpu, &samples);
    }

    #[test]
    fn other_architectures_are_known_by_their_registers_and_directives() {
        let samples = [
            "main:\n\tpushq %rbp\n\tret",
            "buffer_size equ 64\nmov rax, buffer_size",
            "\tadd x0, x1, x2 // v_add_f32",
            ".syntax unified",
            "addi sp, sp, -16",
            "lw $t0, 4($a0)",
            "v_add xmm0, xmm1\nmov eax, 1\nmov ebx, 2\nadd eax, ebx",
        ];
        assert_all(Dialect::Foreign, &samples);
    }

    #[test]
    fn little_evidence_decides_nothing() {
        let samples = [
            "",
            ".text\n.long 1",
            "mov v0, v1",
            "; mov eax, 1",
            "x = r0",
            "load_tile x0",
            "v_a = 1",
        ];
        assert_all(Dialect::Unclear, &samples);
    }
}
