//! Relocations as text.

use std::fmt::Write;

use crate::file::Relocation;

/// Each type's number and name; then, if an operand can ask for it, how, and the size of the literal.
const KINDS: [(u32, &str, &str, usize); 13] = [
    (1, "ABS32_LO", "@abs32@lo", 4),
    (2, "ABS32_HI", "@abs32@hi", 4),
    (3, "ABS64", "@abs64", 8),
    (4, "REL32", "", 0),
    (5, "REL64", "@rel64", 8),
    (6, "ABS32", "", 0),
    (7, "GOTPCREL", "@gotpcrel", 4),
    (8, "GOTPCREL32_LO", "@gotpcrel32@lo", 4),
    (9, "GOTPCREL32_HI", "@gotpcrel32@hi", 4),
    (10, "REL32_LO", "@rel32@lo", 4),
    (11, "REL32_HI", "@rel32@hi", 4),
    (13, "RELATIVE64", "", 0),
    (14, "REL16", "", 0),
];

impl Relocation {
    fn expression(&self, specifier: &str) -> String {
        match self.addend {
            0 => format!("{}{specifier}", self.symbol),
            addend => format!("{}{specifier}{addend:+}", self.symbol),
        }
    }

    /// As the operand that gives a literal of this size.
    pub fn as_literal(&self, size: usize) -> Option<String> {
        let (.., specifier, _) = KINDS.iter().find(|it| (it.0, it.3) == (self.kind, size))?;
        Some(self.expression(specifier))
    }

    /// A line that stands at the offset `here`.
    pub fn write_directive(&self, here: usize, out: &mut String) {
        let (ahead, value) = (self.offset - here, self.expression(""));
        let _ = match KINDS.iter().find(|it| it.0 == self.kind) {
            Some((_, name, ..)) => writeln!(out, "\t.reloc .+{ahead}, R_AMDGPU_{name}, {value}"),
            None => writeln!(
                out,
                "\t; a relocation of unknown type {} to {value}",
                self.kind
            ),
        };
    }
}
