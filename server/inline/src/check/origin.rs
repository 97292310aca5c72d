//! Which architecture a template is written for.

use gcnls_isa::{Alias, Mnemonic, Suffix};

use super::subject::Subject;

/// How AMDGPU mnemonics begin, so that a misspelt one is still ours.
const FAMILIES: [&str; 12] = [
    "v_", "s_", "ds_", "buffer_", "tbuffer_", "global_", "flat_", "scratch_", "image_", "lds_",
    "tensor_", "cluster_",
];

/// Whether some processor has an instruction of this name.
pub fn is_mnemonic(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let (stem, _) = Suffix::split(&lower);
    Mnemonic::find(stem).is_some() || !Alias::named(stem).is_empty()
}

pub fn is_ours(subject: &Subject) -> bool {
    let mut mnemonics = subject.lines.iter().filter_map(|line| line.mnemonic());
    mnemonics.any(|word| {
        let lower = word.text.to_ascii_lowercase();
        FAMILIES.iter().any(|family| lower.starts_with(family))
            || lower == "exp"
            || lower == "export"
    })
}

/// A quick test that spares most statements of other architectures from being parsed.
pub fn may_be_ours(template: &str) -> bool {
    template.contains('_') || template.to_ascii_lowercase().contains("exp")
}
