//! Checks a long block at the end of the main text on a worker, while the code is read.

use std::sync::{Arc, OnceLock};

use bytestring::ByteString;
use gcnls_syntax::{Statement, parse_line};

use super::{Blocks, CheckedBlock};
use crate::workers::Workers;

/// For less, waking a worker would take as long.
const MIN_BYTES: usize = 32 << 10;
const OPENER: &str = ".amdgpu_metadata";
const CLOSER: &str = ".end_amdgpu_metadata";
/// How far from the end of the text the block may end.
const MAX_TAIL_BYTES: usize = 4096;

pub struct Job {
    text: ByteString,
    start: usize,
    result: OnceLock<Option<Arc<CheckedBlock>>>,
}

impl Job {
    /// The first thread to ask does the work, so a busy pool holds nothing up.
    pub fn result(&self) -> Option<&Arc<CheckedBlock>> {
        self.result
            .get_or_init(|| self.check().map(Arc::new))
            .as_ref()
    }

    fn check(&self) -> Option<CheckedBlock> {
        let (line, mut rescanned) = (parse_line(self.text.get(self.start..)?), 0);
        let Some(Statement::Directive(directive)) = &line.statement else {
            return None;
        };
        let directive = Some(directive).filter(|it| it.name.text == OPENER)?;
        let block = CheckedBlock::of(&line, directive, false, &mut rescanned).ok()?;
        (rescanned == 0).then_some(block)
    }
}

impl Blocks {
    pub fn start_ahead(
        &mut self,
        text: &ByteString,
        last: Option<&CheckedBlock>,
        workers: &dyn Workers,
    ) {
        let Some(start) = start_of_final_block(text.as_bytes()) else {
            return;
        };
        if last.is_some_and(|it| text[start..].starts_with(&*it.text)) {
            return;
        }
        let job = Arc::new(Job {
            text: text.clone(),
            start,
            result: OnceLock::new(),
        });
        self.ahead = Some(job.clone());
        crate::workers::spawn_guarded(workers, move || _ = job.result());
    }
}

fn start_of_final_block(text: &[u8]) -> Option<usize> {
    let tail = &text[text.len().saturating_sub(MAX_TAIL_BYTES)..];
    memchr::memmem::find(tail, CLOSER.as_bytes())?;
    let opener = memchr::memmem::find(text, OPENER.as_bytes())?;
    let start = memchr::memrchr(b'\n', &text[..opener])? + 1;
    (text.len() - start > MIN_BYTES).then_some(start)
}
