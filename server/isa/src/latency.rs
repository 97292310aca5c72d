//! The latencies of LLVM's scheduling models.

use crate::{Mnemonic, Processor, ProcessorSet};

impl Mnemonic {
    /// LLVM's estimate, in its model's cycles. `None` where that depends on the form or the operands.
    pub fn latency(&self, processor: &Processor) -> Option<u16> {
        let mut rows = include_str!("../data/latencies.txt").lines();
        let row = rows.find_map(|row| row.strip_prefix(self.name())?.strip_prefix(' '))?;
        row.split(' ').find_map(|word| {
            let (figure, processors) = word.split_once('=')?;
            let holds = ProcessorSet::parse(processors)?.contains(processor);
            figure.parse().ok().filter(|_| holds)
        })
    }
}
