//! LLVM's list of constraints, `=v,v,~{scc}`, as LLVM IR and Triton write it.

use crate::{Clobber, ClobberList, HostOperand, Template};

/// Until the reader knows better, an operand's expression is its constraint.
pub fn read(list: &Template) -> (Vec<HostOperand>, ClobberList) {
    let (mut operands, mut clobbers) = (Vec::new(), ClobberList::default());
    let mut start = 0;
    for entry in list.text.split(',') {
        let (first, text) = (start + entry.len() - entry.trim_start().len(), entry.trim());
        start += entry.len() + 1;
        if text.is_empty() {
            continue;
        }
        let range = list.source_range(first..first + text.len());
        match text.strip_prefix('~') {
            Some(braced) => {
                let name = braced.trim_matches(['{', '}']).to_owned();
                let range = list.source_range(first + 2..first + 2 + name.len());
                clobbers.clobbers.push(Clobber { name, range });
            }
            None => operands.push(HostOperand {
                name: None,
                // `^` announces a constraint of two letters, and `*` an operand passed by address.
                constraint: text.replace(['^', '*'], ""),
                constraint_range: range.clone(),
                expression: range,
                bits: None,
                value: None,
            }),
        }
    }
    let opener = if list.text.is_empty() { "~{" } else { ",~{" };
    let end = list.pieces.last().filter(|piece| !piece.is_opaque);
    clobbers.insertion = end.map(|it| (it.source.end, opener.to_owned(), "}".to_owned()));
    (operands, clobbers)
}

pub fn is_output(operand: &HostOperand) -> bool {
    operand.constraint.starts_with('=')
}
