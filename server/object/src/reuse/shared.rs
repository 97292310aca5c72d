//! Lets the programs of successive versions of a text hold each unchanged instruction once.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use gcnls_encode::SpannedInst;

use super::clean::Encoded;

/// By a hash of the line and its bytes.
#[derive(Default)]
pub struct SharedInsts(HashMap<u64, Arc<SpannedInst>>);

impl SharedInsts {
    /// Swaps the instruction for an equal one of an earlier line or program.
    pub(super) fn share(&mut self, code: &str, encoded: &mut Encoded) {
        let hash = self.0.hasher().hash_one((code, &encoded.bytes));
        let known = self.0.entry(hash).or_insert_with(|| encoded.inst.clone());
        if *known == encoded.inst {
            encoded.inst = known.clone();
        }
    }

    /// Drops those that no program holds.
    pub(super) fn prune(&mut self) {
        self.0.retain(|_, it| Arc::strong_count(it) > 1);
    }
}
